"""Patterns: their DAGs counted, listed, picked and recognised, under knowledge."""

from itertools import combinations, islice, permutations
from math import factorial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetradic
from tests.graphs.truth import graph_of, independencies, random_dag
from tests.support.brute import colliders, summary
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import names
from tetradic import Graph, InputError, Knowledge

seeds = st.integers(0, 2**32 - 1)


def arrows_of(dag):
    return frozenset((a, b) for a, _, b in dag.edges)


def class_by_reversals(arrows):
    """Reversing covered edges reaches every equivalent DAG (Chickering 1995)."""
    found = [frozenset(arrows)]
    seen = set(found)
    for dag in found:
        for a, b in dag:
            covered = {c for c, d in dag if d == b} == {c for c, d in dag if d == a} | {a}
            if covered and (other := dag - {(a, b)} | {(b, a)}) not in seen:
                seen.add(other)
                found.append(other)
    return seen


def mostly_chordal(rng):
    """A DAG with few colliders, and so with a large class."""
    nodes = rng.permutation(names(rng.integers(2, 9))).tolist()
    arrows = []
    for i, node in enumerate(nodes[1:], 1):
        anchor = nodes[rng.integers(i)]
        causes = {anchor} | {a for a, b in arrows if b == anchor and rng.random() < 0.8}
        if rng.random() < 0.1:
            causes.add(nodes[rng.integers(i)])
        arrows += [(cause, node) for cause in sorted(causes)]
    return sorted(nodes), arrows


def test_the_manuals_equiv_g():
    printed = run_json("equivalent", EXAMPLES / "equiv.g", "--list")
    assert Graph(edges=printed["graph"]["edges"]) == graph_of("x1 --- x2, x2 x4, x3 x4")
    assert printed["count"] == 2
    both = {graph_of("x1 x2, x2 x4, x3 x4"), graph_of("x2 x1, x2 x4, x3 x4")}
    assert {Graph(edges=dag["edges"]) for dag in printed["dags"]} == both
    assert set(tetradic.equivalent(EXAMPLES / "equiv.g")) == both


@pytest.mark.parametrize("share", [0, 0.1, 0.3])
def test_count_list_pick_and_membership_agree_with_enumeration(share):
    rng = np.random.default_rng(0)
    for _ in range(150):
        nodes, arrows = mostly_chordal(rng)
        everything = sorted(class_by_reversals(arrows), key=sorted)
        known = [
            a for a in sorted(everything[rng.integers(len(everything))]) if rng.random() < share
        ]
        knowledge = Knowledge(required=known[::2], forbidden=[(b, a) for a, b in known[1::2]])
        wanted = [dag for dag in everything if dag >= set(known)]
        other = everything[rng.integers(len(everything))]
        result = tetradic.equivalent(
            Graph(nodes, arrows), knowledge=knowledge, pick=True, contains=Graph(nodes, other)
        )
        assert result.graph == summary(nodes, list(map(set, wanted)))
        assert result.count == len(wanted)
        assert sorted(map(arrows_of, result), key=sorted) == wanted
        assert arrows_of(result.picked) in wanted
        assert result.belongs == (other in wanted)


@given(seeds)
def test_any_dag_on_the_same_edges_belongs_just_if_it_has_the_same_colliders(seed):
    rng = np.random.default_rng(seed)
    nodes, arrows = mostly_chordal(rng)
    place = dict(zip(nodes, rng.permutation(len(nodes)), strict=True))
    other = [tuple(sorted(arrow, key=place.get)) for arrow in arrows]
    result = tetradic.equivalent(Graph(nodes, arrows), contains=Graph(nodes, other))
    assert result.belongs == (colliders(arrows) == colliders(other))


def test_huge_classes_are_counted_and_listed_lazily():
    nodes = names(40)
    complete = Graph(nodes, combinations(nodes, 2))
    result = tetradic.equivalent(complete)
    assert result.count == factorial(40)
    assert len(set(islice(result, 5))) == 5
    tiers = Knowledge([nodes[:10], nodes[10:25]])
    assert tetradic.equivalent(complete, knowledge=tiers).count == (
        factorial(40) // factorial(25) * factorial(10) * factorial(15)
    )
    assert tetradic.equivalent(Graph.from_networkx(nx.path_graph(3000))).count == 3000


def test_a_count_too_long_for_json_is_given_as_text():
    pairs = np.arange(30_000).reshape(-1, 2)
    result = tetradic.equivalent(Graph.from_arrays(names(30_000), pairs))
    assert result.count == 2**15_000
    assert result.to_dict()["count"] == "2.817961e+4515"


def test_it_says_when_knowledge_makes_counting_infeasible(monkeypatch):
    monkeypatch.setattr("tetradic.graph.equivalence.counting.MOST_PARTIAL_ORDERS", 2000)
    nodes = names(24)
    zigzag = [(nodes[i], nodes[j]) for i in range(12) for j in (12 + i, 12 + (i + 1) % 12)]
    complete = Graph(nodes, combinations(nodes, 2))
    result = tetradic.equivalent(complete, knowledge=Knowledge(required=zigzag), pick=True)
    assert result.count is None
    assert "infeasible" in result.warnings[0]
    assert arrows_of(result.picked) >= set(zigzag)


def test_a_long_listing_says_where_it_stops():
    result = tetradic.equivalent(Graph(edges=combinations("abcd", 2)), list=True, most_dags=5)
    assert (len(result.dags), result.count) == (5, 24)
    assert "first 5" in result.warnings[0]


@given(seeds)
def test_a_member_of_a_poipg_implies_the_same_independencies(seed):
    rng = np.random.default_rng(seed)
    dag, other = random_dag(rng, 5, 2, 0.3), random_dag(rng, 5, 1, 0.6)
    result = tetradic.equivalent(dag, pick=True, contains=other)
    assert result.count is None
    assert independencies(result.picked) == independencies(dag)
    assert result.belongs == (independencies(other) == independencies(dag))
    assert tetradic.equivalent(result.graph, contains=dag).belongs


def test_membership_of_a_poipg_respects_knowledge():
    dag, tiers = graph_of("L a, L b", ["L"]), Knowledge(["a", "b"])
    verdicts = [
        tetradic.equivalent(dag, knowledge=tiers, contains=graph_of(" ".join(edge))).belongs
        for edge in permutations("ab")
    ]
    assert verdicts == [True, False]


def test_a_picked_dag_is_saved_and_belongs(tmp_path):
    run("equivalent", EXAMPLES / "equiv.g", "--pick", "-o", tmp_path / "one.g")
    assert tetradic.read(tmp_path / "one.g").graph.kind == "dag"
    assert run_json("equivalent", EXAMPLES / "equiv.g", "--contains", tmp_path / "one.g")["belongs"]


@pytest.mark.parametrize(
    ("edges", "keywords", "message"),
    [
        ("a b, b c, c a", {}, "cycle a --> b --> c --> a.*cequiv"),
        ("a --- b, b --- c, c --- d, d --- a", {}, "new collider"),
        ("a --- b, a --> b", {}, "two edges"),
        ("a b, c b", {"knowledge": Knowledge(["b", "a"])}, "no equivalent graph"),
        ("a b, b c", {"knowledge": Knowledge(required=["ab", "cb"])}, "no equivalent graph"),
        ("a b, b c", {"knowledge": Knowledge(required=["ac"])}, "none has an edge"),
        ("a b, b c", {"knowledge": Knowledge(forbidden=["ab", "ba"])}, "no equivalent graph"),
        ("a b, b <-> c", {"knowledge": Knowledge(required=["ba"])}, "no equivalent graph"),
        ("a <-> b", {"list": True}, "endlessly many"),
    ],
)
def test_bad_input_is_named(edges, keywords, message):
    with pytest.raises(InputError, match=message):
        tetradic.equivalent(graph_of(edges), **keywords)


def test_a_star_has_one_dag_for_each_root():
    result = tetradic.equivalent(Graph(edges=[("hub", leaf) for leaf in names(1500)]), pick=True)
    assert result.count == 1501
    assert result.picked.in_degree("hub") <= 1
