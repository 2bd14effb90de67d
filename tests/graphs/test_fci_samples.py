"""FCI on the manual's examples, and what it promises on any sample."""

import time
from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetradic
from tests.graphs.truth import graph_of, is_ancestral, marks_of, true_mag, true_poipg
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import discrete_data, linear_data, names
from tetradic import Covariance, Facts, Graph, Knowledge
from tetradic.graph.equivalence.classes import member, poipg_of
from tetradic.graph.equivalence.path_claims import path_claims
from tetradic.graph.marks import CIRCLE

seeds = st.integers(0, 2**32 - 1)
searches = st.sampled_from(["fci", "fci-heuristic"])

LUNG = (
    "hd <-> cd, hd <-> lung, hd --> mbd, inc o-> smo, psmo o-> smo, smo --> cd, cd --> lung, "
    "cd --> mbd, lung --> mbd"
)


@pytest.mark.parametrize(
    ("file", "alpha", "edges"),
    [
        ("lung.dat", 0.05, LUNG),
        ("tw.dat", 0.05, "po o-o en, po o-> cv, fi o-> cv"),
        ("tw.dat", 0.15, "po o-o en, po o-> cv, en o-> fi, fi <-> cv"),
    ],
)
def test_the_manuals_data(file, alpha, edges):
    assert tetradic.build(EXAMPLES / file, latents=True, alpha=alpha).graph == graph_of(edges)
    printed = run_json("build", EXAMPLES / file, "--latents", "--alpha", alpha)
    assert Graph(edges=printed["graph"]["edges"]) == graph_of(edges)


def population(dag):
    weights = np.zeros((len(dag.nodes),) * 2)
    weights[*dag.pairs.T] = np.random.default_rng(0).uniform(0.5, 0.9, len(dag.pairs))
    total = np.linalg.inv(np.eye(len(weights)) - weights)
    kept = [dag.index[name] for name in dag.measured]
    return Covariance(dag.measured, (total.T @ total)[np.ix_(kept, kept)], 10**6)


@pytest.mark.parametrize("search", ["fci", "fci-heuristic"])
def test_figure_5_13(search):
    result = tetradic.build(population(tetradic.read(EXAMPLES / "build3.g").graph), search=search)
    assert result.graph == graph_of("x1 o-o x2, x2 o-> x3, x3 --> x6, x3 <-> x4, x5 o-> x4")
    assert result.directed_paths == result.direct_causes == (("x3", "x6"),)
    printed = "14 15 24 25 31 32 34 35 61 62 63 64 65 41 42 43 46 45 51 52 53 56"
    assert sorted(result.no_directed_paths) == sorted(
        (f"x{a}", f"x{b}") for a, b in printed.split()
    )


def test_the_text_has_the_lists_and_a_legend():
    text = run("build", EXAMPLES / "build3.g", "--latents").stdout
    assert "Directed paths:\nx3 to x6\n" in text
    assert "x1 to x4, x5\n" in text
    assert "a o-> b   b does not cause a." in text
    assert run_json("build", EXAMPLES / "build3.g", "--heuristic")["directed_paths"] == [
        ["x3", "x6"]
    ]


def test_section_5_9_3_where_regression_misleads():
    dag = graph_of("x2 x1, x4 x1, x1 y, x5 y, x2 x3, T x3, T y", ["T"])
    graph = tetradic.build(population(dag), latents=True).graph
    into_y = Graph(edges=[edge for edge in graph.edges if "y" in edge])
    assert into_y == graph_of("x1 --> y, x3 <-> y, x5 o-> y")


def test_an_edge_beside_another_possible_path_is_not_certainly_direct():
    result = tetradic.build(EXAMPLES / "lung.dat", latents=True)
    assert ("cd", "mbd") in result.directed_paths
    assert ("cd", "mbd") not in result.direct_causes


def noisy_sample(rng, discrete=False, most=12):
    """Few rows of a dense model with two hidden columns, so that the tests conflict."""
    size, seed = int(rng.integers(6, most + 1)), int(rng.integers(2**32))
    data, dag = (discrete_data if discrete else linear_data)(size, 3, seed, rows=200)
    return pd.DataFrame(data, columns=dag.nodes).iloc[:, 2:]


def assert_valid(poipg):
    """It is the POIPG of a maximal ancestral graph."""
    mag = member(poipg)
    assert true_mag(mag)[0] == marks_of(mag)
    assert poipg == (true_poipg(mag) if len(mag.edges) < 10 else poipg_of(mag))


@given(seeds, st.booleans(), st.sampled_from([0.01, 0.2, 0.5]))
def test_any_sample_gives_a_valid_poipg(seed, discrete, alpha):
    frame = noisy_sample(np.random.default_rng(seed), discrete)
    assert_valid(tetradic.build(frame, latents=True, alpha=alpha).graph)


def arbitrary_facts(rng, nodes):
    facts = [
        (x, y, [z for z in nodes if z not in (x, y) and rng.random() < 0.25])
        for x, y in combinations(nodes, 2)
        if rng.random() < 0.75
    ]
    return Facts(nodes, facts)


@given(seeds)
def test_even_arbitrary_facts_give_a_valid_poipg(seed):
    facts = arbitrary_facts(np.random.default_rng(seed), names(7))
    assert_valid(tetradic.build(facts, latents=True).graph)
    assert is_ancestral(marks_of(tetradic.build(facts, heuristic=True).graph))


def test_a_square_with_no_collider_is_contested():
    facts = Facts(list("abcd"), [("a", "c", ["b", "d"]), ("b", "d", ["a", "c"])])
    result = tetradic.build(facts, latents=True)
    assert_valid(result.graph)
    assert len(result.contested) == 2
    assert " #" in str(result)


@pytest.mark.parametrize("search", ["fci", "fci-heuristic"])
def test_no_pair_is_tested_given_what_is_later_than_both(search):
    result = tetradic.build(EXAMPLES / "pub.dat", search=search)
    tier = {name: k for k, names in enumerate(result.tiers) for name in names}
    assert any(r.given for r in result.removed)
    assert all(tier[z] <= max(tier[r.x], tier[r.y]) for r in result.removed for z in r.given)


def test_a_contested_edge_bears_out_no_claim():
    graph = graph_of("a o-> c, b o-> c, c d")
    assert path_claims(graph).direct_causes == (("c", "d"),)
    claims = path_claims(graph.with_notes("contested", [("c", "d")]))
    assert claims.direct_causes == claims.directed_paths == ()
    assert ("d", "c") not in claims.no_directed_paths


@given(seeds, searches)
def test_false_knowledge_still_holds_and_closes_no_cycle(seed, search):
    rng = np.random.default_rng(seed)
    frame = noisy_sample(rng)
    order = rng.permutation(frame.columns).tolist()
    tiers = [[str(v) for v in part if rng.random() < 0.5] for part in np.array_split(order, 3)]
    required = [pair for pair in combinations(order, 2) if rng.random() < 0.08]
    forbidden = [p for p in permutations(order, 2) if p not in required and rng.random() < 0.15]
    no_common = [pair for pair in combinations(order, 2) if rng.random() < 0.1]
    knowledge = Knowledge(tiers, forbidden, required, no_common)
    result = tetradic.build(frame, search=search, knowledge=knowledge, alpha=0.2)
    marks = marks_of(result.graph)
    assert is_ancestral(marks)
    arrows = {(a, b) for a, connector, b in result.graph.edges if connector == "-->"}
    assert arrows >= set(required)
    assert not arrows & set(forbidden)
    for early, late in combinations(tiers, 2):
        assert not {(b, a) for a in early for b in late} & set(result.directed_paths)
        assert all(marks.get((a, b), 2) == 2 for a in early for b in late)
    for edge in set(result.graph.edges) - set(result.contested):
        assert edge.connector != "<->" or not {edge[::2], edge[::-2]} & set(no_common)
    assert not set(result.directed_paths) & set(result.no_directed_paths)
    member(result.graph)


@given(seeds, searches, st.booleans())
def test_the_order_of_columns_changes_nothing(seed, search, discrete):
    rng = np.random.default_rng(seed)
    frame = noisy_sample(rng, discrete, most=20)
    shuffled = frame.iloc[:, rng.permutation(frame.shape[1])]
    first, second = (tetradic.build(f, search=search, alpha=0.2) for f in (frame, shuffled))
    assert first.graph == second.graph
    assert Graph(edges=first.contested) == Graph(edges=second.contested)


@given(seeds, searches)
def test_every_mark_but_a_circle_has_a_reason(seed, search):
    frame = noisy_sample(np.random.default_rng(seed))
    knowledge = Knowledge([frame.columns[:2], frame.columns[2:3]])
    result = tetradic.build(frame, search=search, alpha=0.2, knowledge=knowledge)
    nodes, reasons = result.graph.nodes, result._finding.reasons
    decided = {end for end, mark in marks_of(result.graph).items() if mark != CIRCLE}
    assert {(nodes[a], nodes[b]) for a, b in reasons} == decided


def test_a_wide_sample_is_ancestral_and_the_same_for_any_jobs():
    data, _ = linear_data(330, 3, 5)
    one, several = (tetradic.build(data[:, 30:], latents=True, jobs=jobs) for jobs in (1, 3))
    assert (one.graph, one.contested) == (several.graph, several.contested)
    assert is_ancestral(marks_of(one.graph))
    assert poipg_of(member(one.graph)) == one.graph
    settled = set(one.graph.edges) - set(one.contested)
    arrows = nx.DiGraph([(a, b) for a, connector, b in settled if connector == "-->"])
    assert set(one.directed_paths) == set(nx.transitive_closure_dag(arrows).edges)


@pytest.mark.parametrize("limit", [0, 0.3])
def test_the_time_limit_leaves_an_unfinished_graph_with_no_cycle(limit):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((5000, 1)) + rng.standard_normal((5000, 40))
    start = time.process_time()
    result = tetradic.build(data, latents=True, time_limit=limit, jobs=1)
    assert time.process_time() - start < 30
    assert not result.finished
    assert is_ancestral(marks_of(result.graph))


def test_a_weak_dependence_on_a_discriminating_path_invents_no_latent():
    """d, c, b, a discriminates b. The set {c} happens to pass, but so does {b, c}."""
    facts = [("d", "b", []), ("d", "a", ["c"]), ("d", "a", ["b", "c"])]
    graph = tetradic.build(Facts(list("abcd"), facts), latents=True).graph
    assert graph == graph_of("d o-> c, b o-> c, c --> a, b --> a")
    graph = tetradic.build(Facts(list("abcd"), facts[:2]), latents=True).graph
    assert graph == graph_of("d o-> c, b <-> c, c --> a, b <-> a")
