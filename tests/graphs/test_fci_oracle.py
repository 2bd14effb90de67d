"""FCI when every test is right."""

from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest

import tetradic
from tests.graphs.truth import digraph, graph_of, marks_of, random_dag, true_mag, true_poipg
from tetradic import Graph, Knowledge
from tetradic.graph.equivalence.classes import member, poipg_of
from tetradic.graph.marks import ARROW, CIRCLE, TAIL

# Only {u, v, z} separates x from y, and z is adjacent to neither.
FAR_SEPARATOR = "z u, z v, u y, v x, x <-> u, y <-> v"


def assert_claims_hold(result, dag):
    network = digraph(dag)
    for a, b in result.directed_paths:
        assert nx.has_path(network, a, b)
    for a, b in result.no_directed_paths:
        assert not nx.has_path(network, a, b)
    for a, b in result.direct_causes:
        assert nx.has_path(network.subgraph([a, b, *dag.latents]), a, b)


@pytest.mark.parametrize(
    "hundred", [0, 1, *(pytest.param(k, marks=pytest.mark.study) for k in range(2, 10))]
)
def test_exact_fci_gives_the_true_poipg_and_true_claims(hundred):
    rng = np.random.default_rng(hundred)
    for _ in range(100):
        size = int(rng.integers(4, 9))
        dag = random_dag(rng, size, rng.integers(1, 4), rng.uniform(1, 2) / size)
        result, truth = tetradic.build(dag, latents=True, removed=False), true_poipg(dag)
        assert result.graph == truth
        assert not result.contested
        assert tetradic.equivalent(dag).graph == truth
        assert_claims_hold(result, dag)


def test_only_the_exact_algorithm_finds_a_separator_beyond_the_neighbours():
    dag = graph_of(FAR_SEPARATOR)
    exact, heuristic = tetradic.build(dag, latents=True), tetradic.build(dag, heuristic=True)
    assert exact.graph == true_poipg(dag)
    assert "y" not in exact.graph.neighbours("x")
    assert "y" in heuristic.graph.neighbours("x")
    assert [set(r.given) for r in exact.removed if {r.x, r.y} == {"x", "y"}] == [{"u", "v", "z"}]


def test_depth_bounds_the_far_separators_too():
    graph = tetradic.build(graph_of(FAR_SEPARATOR), latents=True, depth=2).graph
    assert "y" in graph.neighbours("x")


def with_far_separators(rng, size):
    """Overlapping copies of that structure, and some other edges."""
    names = [f"x{i}" for i in rng.permutation(size)]
    edges = [pair for pair in combinations(names, 2) if rng.random() < 0.6 / size]
    for _ in range(rng.integers(1, 4)):
        z, u, v, x, y = (names[i] for i in np.sort(rng.choice(size, 5, replace=False)))
        top = [(z, rng.choice(["-->", "-->", "<->"]), u), (z, v)]
        edges += [*top, (u, y), (v, x), (x, "<->", u), (y, "<->", v)]
    return Graph(sorted(names), edges)


@pytest.mark.study
def test_exact_fci_finds_far_separators_of_many_shapes():
    rng, needed = np.random.default_rng(0), 0
    for _ in range(150):
        dag = with_far_separators(rng, int(rng.integers(6, 14)))
        found = tetradic.build(dag, latents=True, removed=False).graph
        assert marks_of(found).keys() == true_mag(dag)[0].keys()
        assert found == poipg_of(dag)
        needed += len(tetradic.build(dag, heuristic=True).graph.edges) > len(found.edges)
    assert needed > 20


def test_tiers_lose_no_far_separator():
    rng = np.random.default_rng(3)
    for _ in range(150):
        dag = with_far_separators(rng, int(rng.integers(6, 12)))
        order, known = dag.causal_order(), rng.choice([0.6, 1])
        cuts = np.split(np.array(order), np.sort(rng.integers(len(order), size=4)))
        tiers = [[str(v) for v in part if rng.random() < known] for part in cuts]
        found = tetradic.build(dag, latents=True, knowledge=Knowledge(tiers), removed=False).graph
        assert marks_of(found).keys() == true_mag(dag)[0].keys()


def test_the_heuristic_is_sound_where_its_adjacencies_are_right():
    rng = np.random.default_rng(1)
    for _ in range(100):
        dag = random_dag(rng, 7, 2, 0.25)
        found, truth = marks_of(tetradic.build(dag, heuristic=True).graph), marks_of(poipg_of(dag))
        if found.keys() == truth.keys():
            assert all(mark in (CIRCLE, truth[end]) for end, mark in found.items())


def true_knowledge(rng, dag):
    network, names = digraph(dag), dag.measured
    order = [v for v in nx.topological_sort(network) if v in names]
    tiers = [[v for v in part if rng.random() < 0.5] for part in np.array_split(order, 3)]
    pairs = list(permutations(names, 2))
    direct = [p for p in pairs if nx.has_path(network.subgraph([*p, *dag.latents]), *p)]
    confounded = {p for v in dag.latents for p in permutations(nx.descendants(network, v), 2)}
    share = rng.choice([0.1, 0.5])
    return Knowledge(
        [[str(v) for v in tier] for tier in tiers] if rng.random() < 0.6 else (),
        forbidden=[p for p in pairs if p not in direct and rng.random() < share],
        required=[p for p in direct if rng.random() < 0.15],
        no_common=[p for p in pairs if p not in confounded and rng.random() < 0.1],
    )


def test_true_knowledge_never_overclaims():
    rng = np.random.default_rng(2)
    for _ in range(300):
        dag = random_dag(rng, int(rng.integers(4, 9)), rng.integers(1, 4), 0.3)
        knowledge = true_knowledge(rng, dag)
        result = tetradic.build(dag, latents=True, knowledge=knowledge, removed=False)
        truth, plain = true_mag(dag)[0], marks_of(poipg_of(dag))
        for end, mark in marks_of(result.graph).items():
            assert mark in (CIRCLE, truth[end])
            assert mark == ARROW or plain[end] != ARROW
        assert not result.contested
        assert_claims_hold(result, dag)
        assert tetradic.equivalent(dag, knowledge=knowledge).graph == result.graph
        chosen = marks_of(member(result.graph))
        assert set(chosen.values()) <= {TAIL, ARROW}


@pytest.mark.parametrize(
    ("knowledge", "edges"),
    [
        ({}, ["a o-o b"]),
        ({"tiers": ["a", "b"]}, ["a o-> b"]),
        ({"forbidden": ["ab"]}, ["b o-> a"]),
        ({"forbidden": ["ab", "ba"]}, ["a <-> b"]),
        ({"no_common": ["ab"]}, ["a o-o b"]),
        ({"tiers": ["a", "b"], "no_common": ["ab"]}, ["a --> b"]),
        ({"required": ["ba"]}, ["b --> a"]),
        ({"forbidden": ["ab", "ba"], "no_common": ["ab"]}, []),
    ],
)
@pytest.mark.parametrize("search", ["fci", "fci-heuristic"])
def test_what_each_kind_of_knowledge_marks(knowledge, edges, search):
    result = tetradic.build(graph_of("a b"), search=search, knowledge=Knowledge(**knowledge))
    assert list(map(str, result.graph.edges)) == edges


def test_a_forbidden_edge_may_still_stand_for_an_indirect_cause():
    dag, knowledge = graph_of("a c, c b, c <-> b"), Knowledge(forbidden=["ab"])
    result = tetradic.build(dag, latents=True, knowledge=knowledge)
    assert ("a", "b") not in result.no_directed_paths


def test_a_poipg_with_no_circle_is_still_no_dag():
    knowledge = Knowledge(required=["ab"])
    graph = tetradic.build(graph_of("a b"), latents=True, knowledge=knowledge).graph
    assert graph.kind == graph.to_dict()["kind"] == "poipg"
    assert Graph.from_networkx(graph.to_networkx()).kind == "poipg"
    assert tetradic.equivalent(graph).count is None
    assert member(graph).kind == "dag"
