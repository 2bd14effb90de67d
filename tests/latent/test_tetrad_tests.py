"""The tetrad tests: their values, and their error rates under the null."""

import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats

import tetradic
from tests.latent.models import Known, measurement
from tetradic import Covariance, InputError, Table
from tetradic.constraints.tetrads import bind_tetrads
from tetradic_plugins.tetrad_tests import Bollen, Polychoric, Wishart

TWO_FACTORS = Known(measurement(2, 2, [("F1", "F2")]), 4)
ONE_FACTOR = Known(measurement(1, 4), 3)
FIRST, TWO = np.array([[0, 1, 2, 3]]), np.array([[0, 1, 2, 3], [0, 2, 1, 3]])


def bound(test, rows):
    return bind_tetrads(test, Table.continuous(ONE_FACTOR.names, rows.astype(float)))


def test_wishart_follows_its_formula_on_covariances():
    data = TWO_FACTORS.sample(150)
    s, n, det = data.matrix, data.n, np.linalg.det
    variance = (det(s[:2, :2]) * det(s[2:, 2:]) * (n + 1) / (n - 1) - det(s)) / (n - 2)
    expected = 2 * stats.norm.sf(abs(det(s[:2, 2:])) / np.sqrt(variance))
    assert bind_tetrads(Wishart(), data)(FIRST) == pytest.approx([expected])


@pytest.mark.parametrize("test", [Bollen(), Bollen(distribution_free=True), Polychoric()], ids=repr)
def test_a_joint_test_of_one_tetrad_is_the_single_test(test):
    tester = bound(test, TWO_FACTORS.graded(300))
    for tetrad in TWO[:, None]:
        assert tester.joint(tetrad).p == pytest.approx(tester(tetrad)[0], rel=1e-3)


def heavy_tailed(draw):
    scales = np.sqrt(np.random.default_rng(draw).chisquare(10, (1000, 1)) / 10)
    return ONE_FACTOR.rows(1000, draw) / scales


@pytest.mark.parametrize(
    ("test", "rows"),
    [
        (Wishart(), lambda draw: ONE_FACTOR.rows(1000, draw)),
        (Bollen(), lambda draw: ONE_FACTOR.rows(1000, draw)),
        (Bollen(distribution_free=True), heavy_tailed),
        (Polychoric(), lambda draw: ONE_FACTOR.graded(1000, draw)),
        (Polychoric(), lambda draw: ONE_FACTOR.graded(1000, draw, levels=2)),
    ],
    ids=["wishart", "bollen", "distribution-free", "five-point", "binary"],
)
def test_error_rate(test, rows):
    testers = [bound(test, rows(draw)) for draw in range(600)]
    samples = [[tester(FIRST)[0] for tester in testers]]
    if test.name != "wishart":
        samples.append([tester.joint(TWO).p for tester in testers])
    for p in samples:
        assert 0.025 < np.mean(np.less(p, 0.05)) < 0.075
        assert stats.kstest(p, "uniform").pvalue > 0.001


def test_normal_theory_fails_on_the_heavy_tails_that_the_free_test_survives():
    p = [bound(Bollen(), heavy_tailed(draw)).joint(TWO).p for draw in range(600)]
    assert np.mean(np.less(p, 0.05)) > 0.075


@pytest.mark.parametrize("test", [Wishart(), Bollen(), Bollen(True), Polychoric()], ids=repr)
def test_power(test):
    assert bound(test, TWO_FACTORS.graded(20_000))(TWO)[1] < 1e-4


def test_polychoric_correlations_recover_the_hidden_ones():
    found = bound(Polychoric(), ONE_FACTOR.graded(200_000, levels=3)).correlation
    assert found == pytest.approx(ONE_FACTOR.population().correlation, abs=0.01)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_polychoric_correlations_and_their_covariance_match_lavaan(tmp_path):
    rows = np.minimum(ONE_FACTOR.graded(50_000), [5, 5, 4, 4])
    np.savetxt(tmp_path / "items.csv", rows, "%d", ",", header="a,b,c,d", comments="")
    script = (
        "suppressMessages(library(lavaan)); d <- read.csv('items.csv');"
        "f <- cfa('F =~ a + b + c + d', d, ordered = names(d)); r <- lavInspect(f, 'sampstat')$cov;"
        "cat(r[lower.tri(r)], tail(lavInspect(f, 'gamma'), c(6, 6)))"
    )
    printed = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path)
    theirs, tester = np.array(printed.split(), float), bound(Polychoric(), rows)
    pairs = np.column_stack(np.triu_indices(4, 1))
    assert tester.correlation[tuple(pairs.T)] == pytest.approx(theirs[:6], abs=1e-4)
    assert 50_000 * tester.sampling(pairs).ravel() == pytest.approx(theirs[6:], rel=0.03, abs=0.01)


@pytest.mark.parametrize("test", [Bollen(True), Polychoric()], ids=repr)
def test_counts_stand_for_their_rows(test):
    rows = ONE_FACTOR.graded(500, levels=3).astype(float)
    cells, counts = np.unique(rows, axis=0, return_counts=True)
    table = Table(
        ONE_FACTOR.names, (None,) * 4, cells, np.empty((0, len(cells)), "i2"), counts * 1.0
    )
    assert bind_tetrads(test, table)(TWO) == pytest.approx(bound(test, rows)(TWO), rel=1e-3)


def test_the_default_suits_the_data():
    def chosen(data):
        return tetradic.tetrads(data).settings["test"]

    assert chosen(ONE_FACTOR.rows(200)) == chosen(ONE_FACTOR.sample()) == "wishart"
    assert (
        chosen(ONE_FACTOR.graded(200)) == chosen(ONE_FACTOR.graded(500, levels=7)) == "polychoric"
    )


@pytest.mark.parametrize(
    "options", [{"test": "polychoric"}, {"test": "bollen", "distribution_free": True}]
)
def test_a_matrix_is_refused_where_rows_are_needed(options):
    with pytest.raises(InputError, match=r"rows|covariance"):
        tetradic.tetrads(Covariance("abcd", np.eye(4), 100), **options)
