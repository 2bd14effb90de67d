"""MIMbuild, with its tests and its score."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import tetradic
from tests.latent.models import Known, adjacencies, measurement, questionnaire
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, real
from tetradic import Graph, InputError, Knowledge
from tetradic.constraints.tetrads import bind_tetrads
from tetradic_plugins.fisher_z import FisherZ
from tetradic_plugins.mimbuild import LatentBic, LatentWald
from tetradic_plugins.mimbuild.latent_covariance import LatentCovariance
from tetradic_plugins.mimbuild.unsettled import unsettled_edges
from tetradic_plugins.tetrad_tests import Wishart

Y = [("F1", "F3"), ("F2", "F3"), ("F3", "F4")]
DIAMOND = [("F1", "F2"), ("F1", "F3"), ("F2", "F4"), ("F3", "F4")]


def latents_of(data):
    clusters = np.arange(16).reshape(4, 4).tolist()
    return LatentCovariance(["F1", "F2", "F3", "F4"], bind_tetrads(Wishart(), data), clusters)


@pytest.mark.parametrize(("latents", "each", "impurities"), [(5, 6, 3), (12, 8, 6)])
@pytest.mark.study
def test_accuracy_from_items_alone(latents, each, impurities):
    total = Counter()
    for seed in range(500, 520):
        known = questionnaire(latents, each, impurities, seed)
        total += adjacencies(tetradic.mimbuild(known.sample()), known.graph, each)
    assert total["right"] >= 0.9 * max(total["found"], total["true"])


@pytest.mark.parametrize(
    "options",
    [{}, {"search": "pc"}, {"search": "ges"}, {"search": "boss"}, {"test": "tetrad-vote"}],
    ids=str,
)
def test_any_search_finds_the_pattern(options):
    known = Known(measurement(4, 3, Y), 1)
    result = tetradic.mimbuild(known.population(), measurement(4, 3), **options)
    assert result.graph == known.graph
    assert result.fit["chi2"] == pytest.approx(0, abs=1e-3)


def test_the_wald_test_holds_its_level_where_fishers_z_does_not():
    known, query = Known(measurement(4, 4, DIAMOND), 5), np.array([[0, 3, 1, 2]])
    samples = [latents_of(known.sample(1000, draw)) for draw in range(500)]
    wald, naive = (
        np.array([t.bind(s)(query)[0] for s in samples]) for t in (LatentWald(), FisherZ())
    )
    assert 0.025 < np.mean(wald < 0.05) < 0.075
    assert stats.kstest(wald, "uniform").pvalue > 0.001
    assert np.mean(naive < 0.05) > 0.2


def test_the_score_ties_equivalent_dags():
    score = LatentBic().bind(latents_of(Known(measurement(4, 4, DIAMOND), 0).sample()))
    assert score(1, [0]) + score(2, [0, 1]) == pytest.approx(score(2, [0]) + score(1, [2, 0]))


def test_voting_marks_the_edge_that_only_two_latents_remove():
    known = Known(measurement(4, 3, DIAMOND), 1)
    voted = tetradic.mimbuild(known.population(10**7), measurement(4, 3), test="tetrad-vote")
    assert ("F1", "F4") in [(a, b) for a, _, b in voted.unsettled]
    assert "F4 ?" in str(voted)
    assert len(tetradic.mimbuild(known.population(10**7), measurement(4, 3)).structure.edges) == 4


def test_edges_on_no_cycle_or_only_on_colliding_ones_are_settled():
    assert unsettled_edges(Graph((), Y)) == []
    unsettled = unsettled_edges(Graph((), [*DIAMOND, ("F1", "F4")]))
    assert ("F1", "-->", "F4") in unsettled
    assert ("F1", "-->", "F2") not in unsettled


def test_knowledge_names_latents():
    known = Known(measurement(2, 3, [("F1", "F2")]), 1)
    result = tetradic.mimbuild(known.sample(), known.graph, knowledge=Knowledge(tiers=["F2", "F1"]))
    assert result.structure.edges == (("F2", "-->", "F1"),)


def test_column_order_does_not_matter():
    data = questionnaire(5, 5, 3, 7).sample(300)
    other = data.select(data.names[::-1])
    assert tetradic.mimbuild(data).to_dict() == tetradic.mimbuild(other).to_dict()


def test_the_saved_pattern_has_the_reported_fit(tmp_path):
    result = run_json("mimbuild", EXAMPLES / "survey.dat", "-o", tmp_path / "model.g")
    assert len(result["structure"]["edges"]) == 2
    fit = run_json("estimate", EXAMPLES / "survey.dat", tmp_path / "model.g")["fit"]
    assert fit["chi2"] == pytest.approx(result["fit"]["chi2"], abs=1e-3)
    assert "does not fit" in run("mimbuild", EXAMPLES / "survey.dat", EXAMPLES / "survey.g").stderr


def test_stress_depression_and_coping_from_table_to_structural_model():
    scales = {"STR": 21, "DEP": 20, "COP": 20}
    items = [f"{scale}{i + 1}" for scale, count in scales.items() for i in range(count)]
    path = real("depressioncoping.continuous.dat")
    result = tetradic.mimbuild(path, keep=items)
    themes = {
        latent: Counter(name[:3] for name in cluster).most_common(1)[0][0]
        for latent, cluster in zip(result.latents, result.clusters, strict=True)
    }
    assert set(themes.values()) == set(scales)
    assert {"STR", "DEP"} in [{themes[a], themes[b]} for a, _, b in result.structure.edges]
    assert tetradic.estimate(path, result).to_dict()["fit"]["df"] == result.fit["df"]


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (measurement(2, 3, extra=[("F1", "x4")]), {}, "Run purify first"),
        (
            Graph((), [("A", "x1"), ("B", "x2"), ("B", "x3"), ("B", "x4")], "AB"),
            {},
            "two indicators",
        ),
        (measurement(2, 3), {"search": "bpc"}, "--clustering"),
        (measurement(2, 3), {"clustering": "bpc"}, "already gives"),
        (measurement(2, 3), {"test": "g2"}, "needs rows"),
    ],
)
def test_refusals(graph, options, message):
    with pytest.raises(InputError, match=message):
        tetradic.mimbuild(Known(measurement(2, 3, [("F1", "F2")]), 0).sample(), graph, **options)
