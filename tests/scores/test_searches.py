"""What the score-based searches find, against known models and exhaustive search."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.benchmarks.harness import from_port, shd, true_pattern
from tests.scores.reference import from_flop, hide, latent_sample, linear_bic, optimum, total
from tests.support import brute
from tests.support.simulate import (
    dag_of,
    linear_data,
    population,
    random_weights,
)
from tetradic import Knowledge
from tetradic_plugins.boss import order_search as orders

HUGE = 10**12  # cases, so that no dependence in these models is too weak to count


def small_model(seed, most=6):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(3, most + 1))
    return random_weights(size, rng.uniform(1, min(size - 1, 4)), rng)


def arrows_of(dag):
    return [(a, b) for a, _, b in dag.edges]


def test_ges_finds_the_true_pattern_from_population_covariances():
    for seed in range(150):
        weights = small_model(seed)
        dag = dag_of(weights)
        if len(dag.pairs):
            found = tetradic.build(population(weights, HUGE), search="ges").graph
            assert found == brute.true_pattern(dag.nodes, arrows_of(dag)), seed
    for seed in range(10):
        weights = random_weights(25, 3, np.random.default_rng(seed))
        found = tetradic.build(population(weights, HUGE), search="ges").graph
        assert found == true_pattern(dag_of(weights)), seed


@pytest.mark.parametrize("source", ["population", "sample"])
def test_boss_matches_the_exhaustive_optimum(source):
    matches = 0
    for seed in range(200):
        data = population(small_model(seed), 10**6)
        if source == "sample":
            rows = np.random.default_rng(seed).multivariate_normal(
                0 * data.deviations, data.matrix, 200
            )
            data = tetradic.Covariance(data.names, np.cov(rows.T), 200)
        score = linear_bic(data.matrix, data.n, 2)
        found = tetradic.build(data, search="boss", penalty=2).graph
        matches += total(score, found) > optimum(score, len(data.names)) - 1e-4
    assert matches >= 198


@pytest.mark.parametrize("search", ["ges", "boss"])
def test_true_knowledge_gives_the_true_pattern_under_it(search):
    right = 0
    for seed in range(60):
        weights, rng = small_model(seed), np.random.default_rng(seed)
        dag = dag_of(weights)
        graph = nx.DiGraph(arrows := arrows_of(dag))
        graph.add_nodes_from(dag.nodes)
        order = list(nx.topological_sort(graph))
        cut = int(rng.integers(len(order)))
        required = [edge for edge in arrows if rng.random() < 0.2]
        forbidden = [(b, a) for a in order[:cut] for b in order[cut:]]
        knowledge = Knowledge([order[:cut], order[cut:]], required=required)
        found = tetradic.build(population(weights, HUGE), search=search, knowledge=knowledge).graph
        right += found == brute.true_pattern(dag.nodes, arrows, forbidden, required)
    assert right >= 59


def test_ges_stops_where_no_dag_in_its_class_gains_from_one_edge():
    for seed in range(25):
        data, _ = linear_data(7, 4, seed, rows=150)
        score = linear_bic(np.cov(data.T), 150, 1)
        found = tetradic.build(data, search="ges", penalty=1).graph
        for arrows in brute.dags_in(found):
            dag = nx.DiGraph([(found.index[a], found.index[b]) for a, b in arrows])
            dag.add_nodes_from(range(7))
            for v in dag:
                parents = set(dag.pred[v])
                for u in set(dag) - nx.descendants(dag, v) - {v}:
                    assert score(v, parents ^ {u}) < score(v, parents) + 1e-5


def test_boss_makes_few_errors_on_a_hundred_variables():
    errors = []
    for seed in range(5):
        data, dag = linear_data(100, 4, seed)
        errors.append(shd(tetradic.build(data, search="boss").graph, true_pattern(dag)))
    assert np.mean(errors) < 7


def test_boss_scores_at_least_as_well_as_flop():
    flopsearch = pytest.importorskip("flopsearch")
    for seed in range(3):
        data, dag = linear_data(50, 4, seed)
        score = linear_bic(np.cov(data.T), 2000, 2)
        theirs = from_flop(flopsearch.flop(data, 2.0, restarts=0), dag.nodes)
        ours = tetradic.build(data, search="boss", penalty=2).graph
        assert total(score, ours) > total(score, theirs) - 1e-4


def test_boss_goes_on_when_its_store_of_families_fills(monkeypatch):
    data, dag = linear_data(60, 5, 0)
    expected = tetradic.build(data, search="boss").graph
    monkeypatch.setattr(orders, "_MOST_ITEMS", 2**9)
    found = tetradic.build(data, search="boss").graph
    assert shd(found, true_pattern(dag)) <= shd(expected, true_pattern(dag)) + 4


@pytest.mark.parametrize("search", ["ges", "boss"])
@pytest.mark.parametrize("score", ["discrete-bic", "bdeu", "mixed-bic"])
def test_discrete_networks_are_recovered(search, score):
    """Each parent that is 1 adds its own amount to the chance of a 1, so every score suits."""
    rng = np.random.default_rng(0)
    dag = tetradic.Graph("abcdefg", ["ac", "bc", "cd", "ce", "df", "ef", "ag"])
    frame = pd.DataFrame(index=range(20_000))
    for name in dag.nodes:
        parents = frame[[a for a, _, b in dag.edges if b == name]].to_numpy()
        chance = 0.15 + parents @ np.array([0.5, 0.2][: parents.shape[1]])
        frame[name] = (rng.random(len(frame)) < chance).astype(int)
    found = tetradic.build(frame, search=search, score=score).graph
    assert found == brute.true_pattern(dag.nodes, arrows_of(dag))


def test_boss_fci_finds_most_true_poipgs_from_population_covariances():
    right = 0
    for seed in range(100):
        weights = random_weights(10, 3, rng := np.random.default_rng(seed))
        truth = hide(dag_of(weights), 2, rng)
        data = population(weights, 10**11).select(truth.nodes)
        right += tetradic.build(data, search="boss-fci", alpha=1e-4).graph == truth
    assert right >= 95


def test_boss_fci_shows_a_hidden_common_cause():
    weights = np.zeros((5, 5))
    weights[[0, 4, 4, 3], [1, 1, 2, 2]] = 0.8
    data = population(weights, 2000).select(["x1", "x2", "x3", "x4"])
    found = tetradic.build(data, search="boss-fci", latents=True).graph
    assert set(map(str, found.edges)) == {"x1 o-> x2", "x2 <-> x3", "x4 o-> x3"}


def test_boss_fci_errs_less_than_fci_and_the_port():
    port = pytest.importorskip("tetrad_port")
    errors = np.zeros(3)
    for seed in range(100, 110):
        frame, truth = latent_sample(50, 5, seed)
        theirs = port.TetradPort().run_boss_fci(frame, alpha=0.01, penalty_discount=2.0)
        graphs = [
            tetradic.build(frame, search="boss-fci", alpha=0.01, penalty=2).graph,
            tetradic.build(frame, search="fci", alpha=0.01).graph,
            from_port(theirs, truth.nodes),
        ]
        errors += [shd(graph, truth) for graph in graphs]
    assert errors[0] < 0.8 * errors[1:].min()
