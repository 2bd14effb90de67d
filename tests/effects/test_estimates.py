"""The default estimate: its accuracy, its intervals, and the published studies."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import tetradic
from tests.effects import worlds
from tests.effects.worlds import ask, confounded
from tests.support.paths import real
from tetradic import Graph, InputError

DOUBLY_ROBUST = "doubly robust"


def sample(world, seed=0, **options):
    return world(np.random.default_rng(seed), **options)[0]


def study(name, cause, outcome, graph=None, **options):
    files = real(f"effects/{name}.csv"), real(f"effects/{graph or name + '.g'}")
    return tetradic.effect(*files, cause=cause, outcome=outcome, **options)


@pytest.mark.parametrize("world", worlds.WORLDS)
def test_each_kind_of_study_gives_the_true_effect(world):
    columns, truth = world(np.random.default_rng(0))
    result = ask(columns, confidence=0.999)
    assert result.low < truth < result.high


@pytest.mark.study
@pytest.mark.parametrize("world", worlds.WORLDS)
def test_intervals_cover_at_their_rate_without_being_wide(world):
    # The spread of a rare event's estimates takes many samples to measure.
    found = worlds.study(world, 500 if world is worlds.rare else 100, seed=1)
    assert found.coverage >= 0.88  # three standard errors below 0.95
    assert found.width < 1.35


def test_on_linear_data_the_interval_is_about_that_of_least_squares():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(30):
        columns, _ = worlds.linear(rng)
        design = np.column_stack([*(columns[name] for name in "xabcd"), np.ones(500)])
        variance = np.linalg.lstsq(design, columns["y"])[1][0] / 494
        error = (variance * np.linalg.inv(design.T @ design)[0, 0]) ** 0.5
        result = ask(columns)
        ratios.append((result.high - result.low) / (2 * stats.t.ppf(0.975, 494) * error))
    assert 0.95 < np.mean(ratios) < 1.15


def test_it_says_which_method_it_used():
    assert DOUBLY_ROBUST in str(ask(sample(worlds.curved)))
    assert "which the data bear out" in str(ask(sample(worlds.linear_dose)))
    assert "too few" in str(ask(sample(worlds.curved, n=50)))
    assert "clustered by clinic_id" in str(ask(sample(worlds.clustered)))
    assert "clustered" not in str(ask(sample(worlds.clustered), drop="clinic_id"))


def test_two_groups_get_welchs_standard_error():
    columns = sample(worlds.unequal, n=20_000)
    welch = stats.ttest_ind(*(columns["y"][columns["x"] == k] for k in (1, 0)), equal_var=False)
    result = ask(columns)
    assert [result.low, result.high] == pytest.approx(welch.confidence_interval(), abs=1e-3)


def test_no_event_in_60_cases_allows_wilsons_risk():
    x = np.repeat([0, 1], [2000, 60])
    treated = ask({"x": x, "y": (np.arange(2060) < 42) * 1}).effects[0].levels[1]
    wilson = stats.binomtest(0, 60).proportion_ci(method="wilson")
    assert (treated["mean_low"], treated["mean_high"]) == pytest.approx(wilson, abs=1e-6)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(
    st.sampled_from([worlds.curved, worlds.curved_dose, worlds.missing, worlds.clustered]),
    st.integers(0, 1000),
    st.sampled_from([1e-6, 1e6]),
)
def test_the_order_of_rows_the_units_and_the_jobs_change_nothing(world, seed, unit):
    columns = sample(world, seed, n=400)
    order = np.random.default_rng(seed).permutation(400)
    first = ask(columns, seed=seed)
    turned = {name: columns[name][order] for name in reversed(columns)}
    assert ask(turned, seed=seed, jobs=2).effects == first.effects
    assert ask(columns | {"y": columns["y"] * unit}, seed=seed).high == pytest.approx(
        first.high * unit, rel=1e-3
    )


def test_rows_sorted_by_a_variable_are_no_series():
    columns = sample(worlds.linear_dose, n=1000)
    for key in "axy":
        order = np.argsort(columns[key])
        assert ask({k: v[order] for k, v in columns.items()}).effects == ask(columns).effects


def test_a_named_time_orders_shuffled_rows():
    columns = sample(worlds.walks)
    frame = pl.DataFrame(columns).with_row_index("when").sample(fraction=1, shuffle=True, seed=0)
    result = tetradic.effect(frame, confounded(), cause="x", outcome="y", time="when")
    assert result.effects == ask(columns).effects
    steps = stats.linregress(np.diff(columns["x"]), np.diff(columns["y"]))
    assert result.estimate == pytest.approx(steps.slope, abs=0.005)


def test_counts_stand_for_their_rows():
    frame = pl.DataFrame(sample(worlds.linear_dose, n=60))
    asked = {"graph": confounded("a", "b"), "cause": "x", "outcome": "y"}
    counted = tetradic.effect(frame.with_columns(w=3), weights="w", **asked)
    repeated = tetradic.effect(pl.concat([frame] * 3), **asked)
    assert (counted.low, counted.high) == pytest.approx((repeated.low, repeated.high))


@pytest.mark.parametrize("unmatched", [0.4, 0.85])
@pytest.mark.parametrize("bend", [0, 3])
def test_without_overlap_it_gives_the_effect_that_the_data_support(unmatched, bend):
    z, chance, noise = np.random.default_rng(0).random((3, 4000))
    x = (z > unmatched) & (chance < 0.5)
    result = ask(
        {"z": z, "x": x * 1, "y": z + bend * z**2 + x * np.where(z > unmatched, 2, -5) + noise}
    )
    assert not result.overlap["supported"]
    assert result.overlap["unmatched"] == pytest.approx(unmatched, abs=0.08)
    part = result.overlap.get("supported_effect") or result.to_dict()["effects"][0]
    assert part["population"] in ("treated", "overlap")
    assert part["estimate"] == pytest.approx(2, abs=0.05)
    assert "cannot support" in str(result)


def test_a_cause_that_the_confounders_determine_is_refused():
    z, noise = np.random.default_rng(0).standard_normal((2, 1000))
    with pytest.raises(InputError, match="determine the cause"):
        ask({"z": z, "x": (z > 0) * 1, "y": z**2 + noise})


def test_scikit_learn_learners_and_weighting():
    from sklearn.ensemble import ExtraTreesRegressor
    from sklearn.linear_model import LogisticRegression

    columns = sample(worlds.linear, n=1500)
    own = {"regressor": ExtraTreesRegressor(10), "classifier": LogisticRegression()}
    first, second = (ask(columns, estimator="doubly-robust", **own) for _ in range(2))
    assert first.effects == second.effects != ask(columns, estimator="doubly-robust").effects
    for result in (first, ask(columns, estimator="ipw")):
        assert result.low < 1 < result.high < 1.6
    with pytest.raises(InputError, match="predict_proba"):
        ask(columns, estimator="doubly-robust", classifier=own["regressor"])


def test_the_robustness_value_is_cinelli_and_hazletts():
    # Their Darfur example: t = 4.18 on 783 degrees of freedom gives 13.9%, and 7.6% at 5%.
    r = 4.1844 / (4.1844**2 + 783) ** 0.5
    matrix = tetradic.Covariance(("x", "y"), np.array([[1, r], [r, 1]]), 785)
    found = tetradic.effect(matrix, confounded(), cause="x", outcome="y").sensitivity
    assert list(found.values()) == pytest.approx([0.139, 0.076], abs=1e-3)


def test_a_linear_job_loads_no_learner():
    script = (
        "import sys, numpy, tetradic; z = numpy.random.default_rng(0).normal(size=(300, 3));"
        "t = tetradic.Table.continuous('zxy', z.cumsum(axis=1));"
        "tetradic.effect(t, tetradic.Graph(edges=['zx', 'zy', 'xy']), cause='x', outcome='y');"
        "sys.exit(bool({'lightgbm', 'sklearn', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_the_published_studies():
    assert 3.2 < study("nhefs", "qsmk", "wt82_71").estimate < 3.7
    assert 8 < study("401k", "e401k", "nettfa").estimate < 10
    card = study("card", "educ", "lwage").effects[0]
    assert (round(card.estimate, 3), round(card.first_stage_f, 1)) == (0.124, 15.8)
    split = study("tal-or", "cond", "reaction", via="pmi").effects[0].mediation
    assert [round(part["estimate"], 2) for part in split.values()] == [0.25, 0.24]
    for options in ({}, {"unit": "state"}):  # Stock and Watson have −0.66, with an error of 0.29
        deaths = study("fatalities", "beertax", "frate", **options)
        assert round(deaths.estimate, 2) == -0.66
        assert 0.28 < (deaths.high - deaths.low) / 4 < 0.36


@pytest.mark.parametrize(
    ("graph", "among"), [("lalonde.g", "treated"), ("lalonde.knowledge.txt", None)]
)
def test_the_survey_controls_recover_lalondes_experiment(graph, among):
    result = study("lalonde-cps", "treat", "re78", graph, among=among)
    assert -1000 < result.low < 1794 < result.high < 4000
    assert result.effects[0].population == "treated"


def test_many_levels_are_absorbed_as_their_indicators_would_be():
    rng = np.random.default_rng(0)
    site = np.arange(600) % 150
    level, (z, e, f) = rng.standard_normal(150)[site], rng.standard_normal((3, 600))
    columns = {"site": site, "z": z, "x": level + z + e, "y": 3 * level + z + f}
    design = np.column_stack([columns["x"], z, np.eye(150)[site]])
    expected = np.linalg.lstsq(design, columns["y"])[0][0]
    assert ask(columns, estimator="linear").estimate == pytest.approx(expected)


def test_selection_and_unfinished_graphs_give_no_effect():
    frame, asked = pl.DataFrame(sample(worlds.linear_dose)), {"cause": "x", "outcome": "y"}
    biased, harmless = (
        Graph(edges=["xy", *more], selected=["s"]) for more in (["xs", "ys"], ["xs"])
    )
    assert "selected by s" in tetradic.effect(frame, biased, **asked).reason
    assert tetradic.effect(frame, biased, **asked).effects == ()
    assert tetradic.effect(frame, harmless, **asked).identified
    with pytest.raises(InputError, match="stopped early"):
        tetradic.effect(frame, tetradic.build(frame, time_limit=0), **asked)
