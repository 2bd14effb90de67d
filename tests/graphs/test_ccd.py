"""Cyclic Causal Discovery, against every directed graph on four variables and larger samples."""

from collections import defaultdict
from itertools import combinations, compress, permutations, product

import networkx as nx
import numpy as np
import pytest

import tetradic
from tests.graphs.truth import digraph, graph_of, independencies, marks_of
from tests.support.cli import run
from tetradic import Graph, InputError, Knowledge
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.models.linear import LinearModel, Normal

LOOP = graph_of("a --> x, b --> y, x --> y, y --> x")
"""Richardson's example."""
LOOP_PAG = graph_of("a --> x, a --> y, b --> x, b --> y, x --- y")


def ccd(*inputs, **options):
    return tetradic.build(*inputs, search="ccd", **options)


def true_marks(graph):
    """For each pair, the mark that is at the second if they are adjacent."""
    network = digraph(graph)
    above = {v: nx.ancestors(network, v) for v in graph.nodes}
    return {(a, b): TAIL if b in above[a] else ARROW for a, b in permutations(graph.nodes, 2)}


def inseparable(graph, facts):
    pairs = set(combinations(sorted(graph.nodes), 2)) - {fact[:2] for fact in facts}
    return pairs | {pair[::-1] for pair in pairs}


def test_every_class_on_four_variables_gets_the_marks_that_its_members_share():
    arcs, classes = list(permutations("abcd", 2)), defaultdict(list)
    for chosen in product([False, True], repeat=len(arcs)):
        graph = Graph("abcd", compress(arcs, chosen))
        classes[independencies(graph)].append(graph)
    incomplete = []
    for facts, members in classes.items():
        found, each = marks_of(ccd(members[0]).graph), list(map(true_marks, members))
        shared = {
            end: each[0][end] if len({marks[end] for marks in each}) == 1 else CIRCLE
            for end in inseparable(members[0], facts)
        }
        if found != shared:
            assert found == dict.fromkeys(shared, CIRCLE)
            incomplete.append(members[0])
    assert len(classes) == 194
    # No step of CCD applies to a bare loop of all four, which has no collider.
    assert len(incomplete) == 3
    assert all(len(g.edges) == 4 == len(g.ancestors("a")) + 1 for g in incomplete)


@pytest.mark.parametrize("seed", range(40))
def test_with_the_oracle_every_edge_and_mark_is_true(seed):
    rng, names = np.random.default_rng(seed), "abcdefg"
    graph = Graph(names, [arc for arc in permutations(names, 2) if rng.random() < 0.18])
    result, true = ccd(graph), true_marks(graph)
    found = marks_of(result.graph)
    assert found.keys() == inseparable(graph, independencies(graph))
    assert all(mark in (CIRCLE, true[end]) for end, mark in found.items())
    assert not result.contested


def test_a_loop_is_found_in_a_sample_and_saved(tmp_path):
    slopes = dict(zip((edge[::2] for edge in LOOP.edges), (0.8, 0.6, 0.5, 0.7), strict=True))
    data = tetradic.monte(
        LinearModel(LOOP.evolve(coefficients=slopes), (Normal(),) * 4),
        n=3000,
        seed=1,
    )
    found = ccd(data, alpha=0.001)
    assert found.graph == ccd(LOOP).graph == LOOP_PAG
    for ending in ".g", ".json":
        tetradic.write(found, path := tmp_path / f"found{ending}")
        assert tetradic.read(path).graph.kind == "cyclic-pag"
    with pytest.raises(InputError, match="allows for feedback"):
        tetradic.write(found, tmp_path / "found.dagitty")


def test_knowledge_settles_marks():
    chain = graph_of("a --> b, b --> c")
    assert ccd(chain).graph == graph_of("a o-o b, b o-o c")
    assert ccd(chain, Knowledge(tiers=["a", "b"])).graph == chain
    assert ccd(LOOP, Knowledge(required=[("x", "y")])).graph == LOOP_PAG


@pytest.mark.parametrize("command", ["dsep", "equivalent", "check", "estimate", "effect"])
def test_commands_that_need_its_members_refuse_a_cyclic_pag(tmp_path, command):
    tetradic.write(ccd(LOOP), path := tmp_path / "found.g")
    rows = np.random.default_rng(0).standard_normal((50, 4))
    tetradic.write(tetradic.Table.continuous("abxy", rows), data := tmp_path / "data.csv")
    inputs = [path] if command in ("dsep", "equivalent") else [data, path]
    inputs += ["--cause", "a", "--outcome", "x"] if command == "effect" else []
    assert "a cyclic PAG says" in run(command, *inputs, code=2).stderr
