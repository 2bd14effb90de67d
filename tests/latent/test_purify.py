"""Purify, and the fit and score tests beneath it."""

import numpy as np
import pytest

import tetradic
from tests.latent.models import Known, measurement, questionnaire
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError
from tetradic.sem.fitting import fit
from tetradic.sem.pure_measurement import fit_pure
from tetradic.sem.specification import Specification
from tetradic_plugins.clusters.score_tests import misfit

CHAIN = [("F1", "F2"), ("F2", "F3")]
GIVEN = measurement(3, 5, CHAIN)
WAYS = pytest.mark.parametrize("one_by_one", [False, True])


def test_the_pure_fit_and_its_score_tests_match_general_maximum_likelihood():
    data = Known(GIVEN, 1).sample(500)
    ours = fit_pure(data, np.arange(15).reshape(3, 5).tolist()).fitted(1e-9)
    general = fit(Specification.of(measurement(3, 5, [*CHAIN, ("F1", "F3")])), data)
    assert ours.chi_square()[:2] == pytest.approx((general.chi2, general.df), abs=1e-3)
    tests = misfit(ours)
    edges = [("F2", "-->", "x1"), ("F1", "-->", "x13"), ("x2", "<->", "x4"), ("x3", "<->", "x9")]
    expected = general.modification_indices(edges)[1]
    found = [tests.loadings[0, 1], tests.loadings[12, 0], tests.pairs[1, 3], tests.pairs[2, 8]]
    assert found[:3] == pytest.approx(expected[:3], rel=1e-2)
    assert 0.8 * expected[3] < found[3] <= expected[3]  # across clusters it errs on the safe side


@WAYS
@pytest.mark.parametrize(
    ("extra", "choices"),
    [
        ([], [[]]),
        ([("F3", "x2")], [["x2"]]),
        ([("x1", "<->", "x2")], [["x1"], ["x2"]]),
        ([("x1", "<->", "x12")], [["x1"], ["x12"]]),
        ([("x7", "x13")], [["x13"]]),
        ([("x1", "<->", "x6"), ("x1", "<->", "x11"), ("x1", "<->", "x12")], [["x1"]]),
    ],
)
def test_it_drops_as_few_as_it_can(extra, choices, one_by_one):
    data = Known(measurement(3, 5, CHAIN, extra), 2).population()
    assert tetradic.purify(data, GIVEN, one_by_one=one_by_one).dropped in choices


@WAYS
def test_chance_does_not_eat_good_indicators(one_by_one):
    models = (questionnaire(3, 5, 0, seed) for seed in range(120))
    eaten = [
        bool(tetradic.purify(k.sample(), k.graph, one_by_one=one_by_one).dropped) for k in models
    ]
    assert np.mean(eaten) <= 0.08


def test_nor_does_it_among_skewed_five_point_items():
    models = (questionnaire(3, 5, 0, seed) for seed in range(100))
    assert np.mean([bool(tetradic.purify(k.graded(), k.graph).dropped) for k in models]) <= 0.1


def test_it_says_why():
    data = Known(measurement(3, 5, CHAIN, [("F3", "x2"), ("x6", "<->", "x11")]), 2).population()
    reasons = tetradic.purify(data, GIVEN).reasons
    assert reasons.pop("x2").startswith("it also measures F")
    ((name, reason),) = reasons.items()
    assert {name, reason.split()[7]} == {"x6", "x11"}


def test_what_the_model_itself_calls_impure_goes_first():
    graph = measurement(3, 5, CHAIN, [("F3", "x2"), ("x6", "<->", "x7"), ("x1", "x15")])
    reasons = tetradic.purify(Known(graph, 0).population(), graph).reasons
    assert reasons == {
        "x2": "the model gives it F1 and F3",
        "x7": "the model links it to x6",
        "x15": "the model has the edge x1 --> x15",
    }


def test_a_latent_for_a_correlated_error_is_no_cluster():
    graph = Graph((), [*GIVEN.edges, ("E", "x1"), ("E", "x6")], [*GIVEN.latents, "E"])
    result = tetradic.purify(Known(graph, 0).population(), graph)
    assert (result.latents, result.dropped) == (["F1", "F2", "F3"], ["x6"])


def test_the_product_keeps_the_structure_and_feeds_estimate(tmp_path):
    data, saved = EXAMPLES / "survey.dat", tmp_path / "pure.g"
    result = run_json("purify", data, EXAMPLES / "survey.g", "-o", saved)
    assert len(result["dropped"]) == 2
    assert ["Stress", "-->", "Mood"] in result["graph"]["edges"]
    assert run_json("estimate", data, saved)["fit"]["p"] > 0.05
    assert "Because" in run("purify", data, EXAMPLES / "survey.g").stdout


def test_a_graph_without_latents_is_refused():
    with pytest.raises(InputError, match="no latent"):
        tetradic.purify(EXAMPLES / "build.dat", Graph((), [("x1", "x2"), ("x3", "x4")]))
