"""Separation, open paths, minimal separators and implied independencies."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetradic
from tests.graphs.truth import digraph, graph_of, independencies, random_dag, separated
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import names
from tetradic import Graph, InputError
from tetradic.graph.equivalence.classes import equivalence_class

seeds = st.integers(0, 2**32 - 1)


def any_graph(rng, size=7):
    """With cycles, double-headed edges and a latent."""
    nodes = names(size)
    edges = [arrow for arrow in permutations(nodes, 2) if rng.random() < 0.15]
    edges += [(a, "<->", b) for a, b in combinations(nodes, 2) if rng.random() < 0.08]
    return Graph(nodes, edges, nodes[:1])


def question(rng, nodes, most=1):
    order = rng.permutation(nodes).tolist()
    i, j, k = np.cumsum([rng.integers(1, most + 1), rng.integers(1, most + 1), rng.integers(4)])
    return {"x": order[:i], "y": order[i:j], "given": order[j:k]}


def assert_open(path, graph, asked):
    nodes, connectors, network = path[::2], path[1::2], digraph(graph)
    assert nodes[0] in asked["x"] and nodes[-1] in asked["y"]
    assert len(set(nodes)) == len(nodes)
    for edge in zip(nodes, connectors, nodes[1:], strict=False):
        assert Graph(graph.nodes, [edge]).edges[0] in graph.edges
    for before, node, after in zip(connectors, nodes[1:], connectors[1:], strict=False):
        if before[-1] + after[0] == "><":
            assert any(nx.has_path(network, node, z) for z in asked["given"])
        else:
            assert node not in asked["given"]


@given(seeds)
def test_it_agrees_with_networkx_on_sets(seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, 14, 2, 0.12)
    for _ in range(10):
        asked = question(rng, dag.nodes, 3)
        result = tetradic.dsep(dag, **asked)
        assert result.separated == nx.is_d_separator(digraph(dag), *map(set, asked.values()))
        if not result:
            assert_open(result.path, dag, asked)


@given(seeds)
def test_cycles_and_double_headed_edges(seed):
    rng = np.random.default_rng(seed)
    graph = any_graph(rng)
    for _ in range(10):
        asked = question(rng, graph.nodes)
        result = tetradic.dsep(graph, **asked)
        assert result.separated == separated(
            digraph(graph).pred, *asked["x"], *asked["y"], asked["given"]
        )
        if not result:
            assert_open(result.path, graph, asked)


@given(seeds)
def test_a_minimal_separator_is_found_whenever_there_is_one(seed):
    rng = np.random.default_rng(seed)
    graph = any_graph(rng, 8)
    asked, parents = question(rng, graph.measured, 2), digraph(graph).pred
    free = sorted(set(graph.measured).difference(*asked.values()))
    good = [
        {*asked["given"], *more}
        for size in range(len(free) + 1)
        for more in combinations(free, size)
        if all(
            separated(parents, x, y, [*asked["given"], *more])
            for x in asked["x"]
            for y in asked["y"]
        )
    ]
    result = tetradic.dsep(graph, **asked, minimal=True)
    assert result.separated == bool(good)
    if good:
        assert set(result.separator) in good
        assert not any(other < set(result.separator) for other in good)


@given(seeds)
def test_the_listing_has_one_true_independence_for_each_separable_pair(seed):
    graph = any_graph(np.random.default_rng(seed), 6)
    truth, listed = independencies(graph), tetradic.dsep(graph).independencies
    assert set(listed) <= truth
    assert sorted(fact[:2] for fact in listed) == sorted({fact[:2] for fact in truth})


@given(seeds, st.integers(0, 2))
def test_a_pattern_or_poipg_separates_as_its_dags_do(seed, latents):
    rng = np.random.default_rng(seed)
    dag = random_dag(rng, 7, latents, 0.25)
    summary = equivalence_class(dag)
    for _ in range(10):
        asked = question(rng, dag.measured)
        result = tetradic.dsep(summary, **asked)
        assert result.separated == nx.is_d_separator(digraph(dag), *map(set, asked.values()))


def test_a_long_chain_needs_no_recursion():
    chain = Graph.from_networkx(nx.path_graph(20_000, nx.DiGraph))
    assert len(tetradic.dsep(chain, x="0", y="19999").path) == 39_999
    assert tetradic.dsep(chain, x="0", y="19999", given="777").separated


def test_the_command_line():
    ask = "dsep", EXAMPLES / "build3.g", "--x", "x1,x2", "--y", "x5"
    assert run_json(*ask)["separated"] is True
    assert "Open path: x2 --> x3 <-- T --> x4 <-- x5" in run(*ask, "--given", "x4,x6").stdout
    listing = run_json("dsep", EXAMPLES / "equiv.g")["independencies"]
    assert {"x": "x1", "y": "x4", "given": ["x2"]} in listing
    hopeless = run("dsep", EXAMPLES / "build3.g", "--x", "x3", "--y", "x4", "--minimal").stdout
    assert "nor given any further measured variables" in hopeless


def test_a_path_in_a_pattern_keeps_its_marks():
    path = tetradic.dsep(graph_of("a --- b, b c, d c"), x="c", y="a").path
    assert " ".join(path) == "c <-- b --- a"


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"x": "smoke"}, "each need a variable"),
        ({"x": "smok", "y": "tar"}, "Did you mean 'smoke'"),
        ({"x": "smoke", "y": "tar", "given": "tar"}, "y and given both hold tar"),
    ],
)
def test_bad_questions_are_named(keywords, message):
    with pytest.raises(InputError, match=message):
        tetradic.dsep(graph_of("smoke tar"), **keywords)
