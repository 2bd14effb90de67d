from functools import partial

import numpy as np
import polars as pl
import pytest
from scipy import stats

import tetradic
from tests.bayes import coverage
from tests.bayes.coverage import GRAPHS, discrete_sample, graph_of, linear_sample
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, real
from tetradic import Graph, InputError

CONFOUNDED = graph_of("z>x z>y x>y")


def test_college_plans():
    files = real("college-plans.discrete.txt"), EXAMPLES / "shaw.g"
    flags = "--cause", "pe", "--outcome", "cp", "--event", 1
    (found,) = run_json("effect", *files, *flags)["effects"]
    plans = [found["distribution"][pe]["1"]["estimate"] for pe in "12"]
    assert plans == pytest.approx([0.0951, 0.4842], abs=5e-5)
    assert (found["adjust"], found["estimate"]) == (["iq", "ses"], pytest.approx(0.3891, abs=1e-4))
    assert "P(cp = 1) from pe = 1 to pe = 2" in run("effect", *files, *flags).stdout


@pytest.mark.parametrize("sample", [linear_sample, discrete_sample])
@pytest.mark.parametrize("name", ["back door", "front door", "napkin"])
def test_intervals_cover_at_their_rate(name, sample):
    assert 0.91 <= coverage.coverage(name, sample, runs=250, seed=0) <= 0.985


def test_the_interval_from_a_covariance_is_that_of_least_squares():
    data, _ = linear_sample(graph_of("x>y"), 20, np.random.default_rng(0))
    line = stats.linregress(data["x"], data["y"])
    matrix = tetradic.Covariance(("x", "y"), np.cov(data["x"], data["y"]), 20)
    (found,) = tetradic.effect(
        matrix, Graph((), ["xy"]), cause="x", outcome="y", confidence=0.9
    ).effects
    assert (found.low, found.high) == pytest.approx(
        stats.t.interval(0.9, 18, line.slope, line.stderr)
    )


def test_with_no_graph_it_searches_and_the_bootstrap_widens_the_interval():
    done = run("effect", EXAMPLES / "build.dat", "--cause", "x2", "--outcome", "x4")
    assert "2 different effects" in done.stdout
    flags = "--cause", "x4", "--outcome", "x6"
    (plain,) = run_json("effect", EXAMPLES / "build.dat", *flags)["effects"]
    result = run_json("effect", EXAMPLES / "build.dat", *flags, "--bootstrap", 40)
    (wide,) = result["effects"]
    assert wide["low"] <= plain["low"] < plain["high"] <= wide["high"]
    assert (result["bootstrap"]["runs"], result["warnings"]) == (40, [])


@pytest.mark.study
def test_the_bootstrap_covers_the_effect_in_small_samples():
    assert coverage.coverage_after_search(40, 0, 100, bootstrap=40) >= 0.9


def test_strata_without_a_treated_case_widen_the_interval_to_the_bounds():
    rng = np.random.default_rng(0)
    z = rng.integers(2, size=40_000)
    x = z * rng.integers(2, size=len(z))
    data = pl.DataFrame({"z": z, "x": x, "y": rng.random(len(z)) < 0.3 + 0.4 * x})
    result = tetradic.effect(data, CONFOUNDED, cause="x", outcome="y")
    bounds = [0.5 * 0.7 - 0.3, 0.5 * 0.7 + 0.5 - 0.3]
    assert [result.effects[0].low, result.effects[0].high] == pytest.approx(bounds, abs=0.025)
    assert any("lack a compared value" in warning for warning in result.warnings)


def test_categories_adjust_a_continuous_outcome_and_gaps_are_left_out():
    rng = np.random.default_rng(1)
    z = rng.integers(3, size=20_000)
    x = np.where(rng.random(len(z)) < 0.5, z, rng.integers(3, size=len(z)))
    y = np.array([0, 5, 1])[z] + np.array([0, 2, -1])[x] + rng.standard_normal(len(z))
    y[::10] = np.nan
    data = pl.DataFrame({"z": np.array(list("pqr"))[z], "x": np.array(list("abc"))[x], "y": y})
    for options, truth in [({}, -1), ({"treated": "b"}, 2), ({"control": "c"}, 3)]:
        result = tetradic.effect(data, CONFOUNDED, cause="x", outcome="y", **options)
        assert result.effects[0].estimate == pytest.approx(truth, abs=0.06)
        assert any("Left out 2000" in warning for warning in result.warnings)


@pytest.mark.parametrize("sample", [linear_sample, discrete_sample])
def test_the_order_of_columns_and_nodes_changes_nothing(sample):
    graph = graph_of(GRAPHS["fumigant"])
    data, _ = sample(graph, 500, np.random.default_rng(2))
    turned = data.select(data.columns[::-1]), Graph(graph.nodes[::-1], graph.edges, graph.latents)
    first, second = (
        tetradic.effect(*given, cause="x", outcome="y") for given in ((data, graph), turned)
    )
    assert str(first) == str(second)


def test_a_search_result_with_latents_is_read_as_a_poipg_even_without_circles():
    data, _ = linear_sample(graph_of("x>y"), 500, np.random.default_rng(0))
    assert not tetradic.effect(
        data, Graph((), ["xy"]), cause="x", outcome="y", latents=True
    ).identified
    assert not tetradic.effect(data, cause="x", outcome="y", latents=True).identified


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": None}, "two different variables"),
        ({"cause": "xx"}, "Did you mean 'x'"),
        ({"cause": "U"}, "latent"),
        ({"treated": 1}, "is continuous"),
        ({"bootstrap": 10}, "when no graph is given"),
        ({"drop": "m"}, "the graph needs 'm'"),
    ],
)
def test_bad_questions_are_named(options, message):
    graph = graph_of(GRAPHS["front door"])
    data, _ = linear_sample(graph, 50, np.random.default_rng(0))
    with pytest.raises(InputError, match=message):
        tetradic.effect(data, graph, **{"cause": "x", "outcome": "y"} | options)


def test_the_bootstrap_resumes_from_a_checkpoint(tmp_path):
    flags = "--cause", "x4", "--outcome", "x6", "--bootstrap", 40
    ask = partial(run_json, "effect", EXAMPLES / "build.dat", *flags)
    first = ask("--checkpoint", path := tmp_path / "runs")
    recorded = path.read_bytes()
    assert first["effects"] == ask("--checkpoint", path)["effects"] == ask()["effects"]
    assert path.read_bytes() == recorded != b""
