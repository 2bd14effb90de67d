"""The searches for clusters, impure models, and the criteria that score them."""

import subprocess
import sys
from collections import Counter
from itertools import pairwise

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetradic
from tests.latent.models import Known, measurement, questionnaire, tally
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, ROOT
from tetradic import Covariance, Graph, InputError, Registry, Search, TetradTest
from tetradic.commands.compare.cluster_errors import cluster_errors
from tetradic_plugins.tetrad_tests import Wishart

SEARCHES = ["pure-factors", "bpc", "fofc", "fa", "purified-fa"]
SURVEY = EXAMPLES / "survey.dat"


@pytest.mark.parametrize(("latents", "each", "impurities"), [(5, 6, 3), (12, 8, 6)])
@pytest.mark.parametrize("form", ["sample", "graded"])
@pytest.mark.study
def test_accuracy(latents, each, impurities, form):
    total = Counter()
    for seed in range(500, 520):
        known = questionnaire(latents, each, impurities, seed)
        total += tally(tetradic.cluster(getattr(known, form)()).clusters, known.graph, each)
    assert total["found"] >= 0.95 * total["latents"]
    assert total["spurious"] <= 0.2 * 20
    assert total["kept"] >= 0.85 * total["pure"]
    assert total["removed"] >= 0.9 * total["impurities"]


@pytest.mark.parametrize("search", SEARCHES)
def test_each_search_recovers_a_pure_model(search):
    data = questionnaire(3, 5, 0, 1).population(20_000)
    expected = [[f"x{5 * a + i}" for i in range(1, 6)] for a in range(3)]
    assert tetradic.cluster(data, search=search).clusters == expected


@pytest.mark.parametrize("search", ["pure-factors", "bpc", "fofc", "purified-fa"])
def test_impurities_go(search):
    known = questionnaire(4, 6, 3, 3)
    counts = tally(
        tetradic.cluster(known.population(20_000), search=search).clusters, known.graph, 6
    )
    assert (counts["found"], counts["spurious"], counts["removed"]) == (4, 0, 3)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.integers(0, 999), st.sampled_from(SEARCHES), st.sampled_from([40, 200, 2000]), st.booleans()
)
def test_order_units_and_signs_of_columns_do_not_matter(seed, search, n, impure):
    data, rng = questionnaire(3, 5, 3, seed).sample(n), np.random.default_rng(seed)
    units = 2.0 ** rng.integers(-8, 8, 15) * rng.choice([-1, 1], 15)
    other = Covariance(data.names, data.matrix * np.outer(units, units), n)
    other = other.select(rng.permutation(data.names).tolist())
    first, second = (tetradic.cluster(d, search=search, impure=impure) for d in (data, other))
    assert first.graph == second.graph
    assert sorted(sum(first.clusters, first.dropped)) == sorted(data.names)


def test_noise_holds_no_latent():
    for seed in range(20):
        result = tetradic.cluster(np.random.default_rng(seed).standard_normal((500, 20)))
        assert result.clusters == []
    assert "No latent was found" in str(result)


def test_two_latents_that_correlate_highly_stay_apart():
    loadings = np.kron(np.eye(2), np.full((5, 1), 0.7))
    matrix = loadings @ [[1, 0.9], [0.9, 1]] @ loadings.T + 0.51 * np.eye(10)
    clusters = tetradic.cluster(Covariance("abcdefghij", matrix, 2000)).clusters
    assert clusters == [list("abcde"), list("fghij")]


def over(sizes, extra):
    items = iter(f"x{i}" for i in range(1, 99))
    loadings = [(f"L{a}", next(items)) for a, size in enumerate(sizes, 1) for _ in range(size)]
    latents = [f"L{a + 1}" for a in range(len(sizes))]
    return Graph((), [*loadings, *pairwise(latents), *extra], latents)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "graph",
    [
        over([3, 3, 4], [("x6", "<->", "x7"), ("x1", "<->", "x8")]),
        over([3, 3], [("x3", "<->", "x4")]),
        over([5, 5, 5], [("L3", "x8"), ("x2", "<->", "x12")]),
    ],
    ids=["pairwise-separable", "weakly-separable", "cross-loading"],
)
def test_impure_models_are_recovered_whole(graph, seed):
    data = Known(graph, seed).population(20_000)
    result = tetradic.cluster(data, impure=True)
    errors = cluster_errors(result.graph, graph)
    assert attrs.astuple(errors)[:4] == (0, 0, 0, 0)
    assert len(result.impurities) == len(graph.edges) - len(graph.nodes) + 1
    assert tetradic.estimate(data, result).to_dict()["fit"]["chi2"] < 0.01


def test_criteria():
    true = measurement(3, 4, [("F1", "F2")], [("x1", "<->", "x5"), ("F3", "x2")])
    clusters = {"A": "x1 x2 x3", "B": "x5 x6 x7 x4", "C": "x8 x9 y"}
    found = Graph((), [(a, x) for a, own in clusters.items() for x in own.split()], clusters)
    errors = cluster_errors(found, true)
    assert errors.matches == {"A": "F1", "B": "F2"}
    assert errors.latent_omission == errors.latent_commission == pytest.approx(1 / 3)
    assert errors.indicator_omission == pytest.approx(6 / 9)  # all but x3, x6 and x7
    assert errors.indicator_commission == pytest.approx(6 / 10)  # x2, x4, x5 and all of C


def test_the_command_line_saves_a_model_that_feeds_estimate_and_export(tmp_path):
    for flags in ([], ["--impure"]):
        result = run_json("cluster", SURVEY, *flags, "-o", tmp_path / "found.g")
        assert (len(result["clusters"]), len(result["dropped"])) == (3, 0 if flags else 2)
        fit = run_json("estimate", SURVEY, tmp_path / "found.g")["fit"]
        assert fit["chi2"] == pytest.approx(result["fit"]["chi2"], abs=0.01)
        assert "L1 =~" in run("export", SURVEY, tmp_path / "found.g", "--to", "lavaan").stdout


def test_latents_are_not_named_after_columns():
    data = questionnaire(2, 4, 0, 1).population()
    result = tetradic.cluster(Covariance(["L1", "l2", *"cdefgh"], data.matrix, data.n))
    assert result.latents == ["L3", "L4"]


@attrs.frozen
class Plain(TetradTest):
    def bind(self, data):
        return Wishart().bind(data).__call__


@attrs.frozen
class Halves(Search):
    accepts, returns, uses = ("covariance",), "clusters", ()
    overlap: int = 0

    def run(self, problem):
        return [range(4), range(4 - self.overlap, 8)]


def test_plugins_need_only_plain_functions_and_lists():
    registry, data = Registry(Plain, Halves), questionnaire(2, 4, 0, 1).population()
    expected = [["x1", "x2", "x3", "x4"], ["x5", "x6", "x7", "x8"]]
    for options in ({"test": "plain"}, {"test": "plain", "search": "bpc"}, {"search": "halves"}):
        assert tetradic.cluster(data, registry=registry, **options).clusters == expected
    with pytest.raises(InputError, match="disjoint"):
        tetradic.cluster(data, search=Halves(1))


@pytest.mark.parametrize("search", SEARCHES)
def test_a_time_limit_leaves_an_unfinished_result(search):
    result = tetradic.cluster(SURVEY, search=search, time_limit=0, impure=True)
    assert not result.finished
    assert "stopped early" in result.warnings[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
def test_500_items_fit_in_a_gigabyte():
    script = (
        "import tetradic; from tests.latent.models import *;"
        "known = questionnaire(50, 10, 24, 0); found = tetradic.cluster(known.rows()).clusters;"
        "status = open('/proc/self/status').read();"
        "print(tally(found, known.graph, 10)['found'], status.split('VmHWM:')[1].split()[0])"
    )
    latents, kilobytes = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split()
    assert int(latents) >= 48
    assert int(kilobytes) < 2**20
