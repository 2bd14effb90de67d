"""Equivalence of directed graphs with cycles, against every separation."""

from collections import defaultdict
from itertools import combinations, compress, permutations, product

import numpy as np
import pytest

import tetradic
from tests.graphs.truth import graph_of, independencies, random_dag
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import names
from tetradic import Graph, InputError
from tetradic.graph.equivalence.cyclic import difference


def inseparable(facts, nodes):
    return frozenset(combinations(sorted(nodes), 2)) - {fact[:2] for fact in facts}


def test_all_digraphs_on_four_vertices():
    arrows, classes = list(permutations("abcd", 2)), defaultdict(list)
    for chosen in product([0, 1], repeat=12):
        graph = Graph("abcd", compress(arrows, chosen))
        classes[independencies(graph)].append(graph)
    assert len(classes) == 194
    for first, *others in classes.values():
        assert not any(difference(first, other) for other in others)
    for one, other in combinations(classes.values(), 2):
        assert difference(one[0], other[-1])


@pytest.mark.parametrize(("size", "walks"), [(5, 40), (6, 25), (7, 10)])
def test_larger_digraphs_that_differ_little(size, walks):
    """Walks among graphs with the same inseparable pairs, where the finer conditions decide."""
    rng, nodes, verdicts = np.random.default_rng(size), names(size), []
    for _ in range(walks):
        arrows = {arrow for arrow in permutations(nodes, 2) if rng.random() < 1.4 / size}
        graph = Graph(nodes, arrows)
        facts = independencies(graph)
        ends = [end for pair in sorted(inseparable(facts, nodes)) for end in (pair, pair[::-1])]
        for _ in range(25 if ends else 0):
            changed = arrows ^ {ends[k] for k in rng.integers(len(ends), size=rng.integers(1, 4))}
            other = Graph(nodes[::-1], changed)
            theirs = independencies(other)
            verdicts.append(tetradic.cequiv(graph, other).equivalent)
            assert verdicts[-1] == (facts == theirs)
            if inseparable(facts, nodes) == inseparable(theirs, nodes):
                arrows, graph, facts = changed, other, theirs
    assert 0.05 < np.mean(verdicts) < 0.95


def test_the_two_cycle_and_its_mirror_image():
    files = EXAMPLES / "cycle1.g", EXAMPLES / "cycle2.g"
    assert run_json("cequiv", *files)["equivalent"] is True
    assert "are equivalent" in run("cequiv", *files).stdout


def test_the_difference_is_named():
    result = tetradic.cequiv(graph_of("a b, b c"), graph_of("a b, c b"))
    assert not result
    assert "first graph only, b is an ancestor of a or c" in result.difference


def test_a_long_cycle_takes_polynomial_time():
    nodes = names(300)
    ring = list(zip(nodes, nodes[1:] + nodes[:1], strict=True))
    assert tetradic.cequiv(Graph(edges=ring), Graph(edges=[arrow[::-1] for arrow in ring]))


def test_acyclic_graphs_may_have_latents():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(100):
        one, other = random_dag(rng, 3, 1, 0.3), random_dag(rng, 3, rng.integers(2), 0.5)
        verdicts.add(verdict := tetradic.cequiv(one, other).equivalent)
        assert verdict == (independencies(one) == independencies(other))
    assert verdicts == {True, False}


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        (["a b"], "two graphs, not 1"),
        (["a b", "a c"], "only one of the graphs has b, c"),
        (["a b, b a", "a <-> b"], "only if neither has latents"),
    ],
)
def test_bad_input_is_named(graphs, message):
    with pytest.raises(InputError, match=message):
        tetradic.cequiv(*map(graph_of, graphs))


def test_a_file_without_a_graph_is_named():
    assert "build.dat" in run("cequiv", EXAMPLES / "equiv.g", EXAMPLES / "build.dat", code=2).stderr
