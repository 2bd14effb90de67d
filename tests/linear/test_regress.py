"""Regress: published regressions, raw data, and the choice of regressors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import population, random_weights
from tetradic import Covariance, InputError

AFQT = EXAMPLES / "afqt.dat"


def column(result, field):
    return [getattr(row, field) for row in result.parameters]


def test_afqt():
    rows = run_json("regress", AFQT, "--target", "afqt")["parameters"]
    assert [row["rhs"] for row in rows] == ["no", "wk", "ar", "mk", "ei", "mc", "gs"]
    coefficients = [0.240, 1.175, 1.031, -0.244, -0.031, 0.030, -0.132]
    assert [row["estimate"] for row in rows] == pytest.approx(coefficients, abs=5e-4)
    t = [10.80, 40.46, 36.38, -8.66, -1.30, 1.27, -4.58]
    assert [row["t"] for row in rows] == pytest.approx(t, abs=5e-3)


def test_timberlake_and_williams():
    result = tetradic.regress(EXAMPLES / "tw.dat", target="po")
    assert column(result, "estimate") == pytest.approx([0.228, -0.176, 0.881], abs=5e-4)
    assert column(result, "t") == pytest.approx([3.89, -2.95, 14.38], abs=5e-3)


def test_lead_and_iq():
    result = tetradic.regress(EXAMPLES / "lead.dat", target="ciq")
    found = [*column(result, "estimate"), result.r2]
    assert found == pytest.approx([-0.177, 0.251, 0.253, 0.243], abs=1e-3)


def test_raw_data_agree_with_scipy_and_lose_only_rows_that_matter():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(50, 3, (30, 3)), columns=["x", "y", "unused"])
    frame.loc[:4, "unused"] = frame.loc[29, "x"] = np.nan
    result = tetradic.regress(frame, target="y", regressors="x")
    expected = stats.linregress(frame.x[:29], frame.y[:29])
    (slope,), intercept = result.parameters, result.intercept
    assert (slope.estimate, slope.se, slope.p, result.r2) == pytest.approx(
        (expected.slope, expected.stderr, expected.pvalue, expected.rvalue**2)
    )
    assert (intercept.estimate, intercept.se) == pytest.approx(
        (expected.intercept, expected.intercept_stderr)
    )


def test_p_is_uniform_for_a_regressor_without_effect():
    rng = np.random.default_rng(0)
    mixing = np.array([[1, 0.7, 0], [0, 1, 0], [0, 0, 1]]) @ [[1, 0, 1], [0, 1, 0], [0, 0, 1]]
    samples = (rng.normal(size=(8, 3)) @ mixing for _ in range(400))
    p = [tetradic.regress(rows, target="x3").parameters[1].p for rows in samples]
    assert stats.kstest(p, "uniform").pvalue > 0.01


def section_5_9_3():
    names = ["x1", "x2", "x3", "x4", "x5", "y", "T"]
    weights = np.zeros((7, 7))
    for a, b in [
        ["x2", "x1"],
        ("x4", "x1"),
        ("x1", "y"),
        ("x5", "y"),
        ("x2", "x3"),
        ("T", "x3"),
        ("T", "y"),
    ]:
        weights[names.index(a), names.index(b)] = 0.8
    return Covariance(names[:6], population(weights).matrix[:6, :6], 100_000)


def test_regression_misleads_where_build_does_not():
    data = section_5_9_3()
    full = tetradic.regress(data, target="y")
    assert [row.rhs for row in full.parameters if row.p < 0.01] == ["x1", "x2", "x3", "x5"]
    causes = tetradic.regress(data, target="y", select="causes")
    assert (causes.certain, causes.possible, causes.confounded) == (("x1",), ("x5",), ("x3",))
    assert column(causes, "estimate") == pytest.approx([0.8, 0.8])
    blanket = tetradic.regress(data, target="y", select="blanket")
    assert column(blanket, "rhs") == ["x1", "x2", "x3", "x5"]
    assert blanket.r2 == pytest.approx(full.r2)


@pytest.mark.parametrize("seed", range(15))
def test_the_blanket_is_the_regressors_with_weight(seed):
    whole = population(random_weights(10, 2.5, np.random.default_rng(seed)), n=10**14)
    data = whole.select(whole.names[:8])
    weighty = np.flatnonzero(abs(np.linalg.inv(data.matrix)[0]) > 1e-9)[1:]
    result = tetradic.regress(data, target="x1", select="blanket", alpha=0.05)
    assert column(result, "rhs") == [data.names[v] for v in weighty]


def test_the_components_of_afqt():
    by_tests = ("regress", AFQT, "--target", "afqt", "--select", "causes", "--alpha", 0.05)
    found = run_json(*by_tests, "--no-latents", "--drop", "ei")
    assert (found["certain"], found["possible"]) == (["no", "wk", "ar"], [])
    text = run(*by_tests).stdout
    possible = [line.split()[0] for line in text.split("\n") if line.endswith("possible")]
    assert possible == ["no", "wk", "ar"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "--target"),
        ({"target": "afq"}, "Did you mean 'afqt'"),
        ({"target": "afqt", "regressors": ["no", "afqt"]}, "cannot be a regressor"),
        ({"target": "afqt", "drop": "afqt"}, "afqt"),
        ({"target": "afqt", "alpha": 0.1}, "only with --select"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(InputError, match=message):
        tetradic.regress(AFQT, **options)


def test_too_few_cases_and_exact_dependence_are_refused():
    rows = np.random.default_rng(0).normal(size=(30, 8))
    with pytest.raises(InputError, match="too few"):
        tetradic.regress(rows[:6], target="x1")
    rows[:, 3] = rows[:, 1] - rows[:, 2]
    with pytest.raises(InputError, match="x4"):
        tetradic.regress(rows, target="x1")
