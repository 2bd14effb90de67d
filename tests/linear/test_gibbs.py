"""The posterior, against calibration, closed forms, quadrature and maximum likelihood."""

import threading

import numpy as np
import pytest
from scipy import signal, special, stats

import tetradic
from tests.linear.calibration import uniformity
from tests.linear.generated import alienation, by_place, generated
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Covariance, InputError, Inputs, Table
from tetradic.sem.priors import Prior, PriorLine
from tetradic_plugins.gibbs.diagnostics import diagnose
from tetradic_plugins.gibbs.posterior import Posterior
from tetradic_plugins.statwriter.lavaan_syntax import parse

LEAD = EXAMPLES / "lead.dat", EXAMPLES / "lead-errors.dat"


def gibbs(*inputs, priors=None, **options):
    lines = tuple(PriorLine(*line) for line in (priors or {}).items())
    inputs = (*inputs, Inputs(priors=lines)) if lines else inputs
    return tetradic.estimate(*inputs, estimator="gibbs", **options)


def evidence(result):
    return result.fit["log_marginal_likelihood"], result.fit["log_marginal_likelihood_se"]


@pytest.mark.study
def test_simulation_based_calibration():
    assert min(uniformity(300, seed=0, thin=4).values()) > 0.01 / 10


def test_a_conjugate_regression_with_its_marginal_likelihood():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(40, 2)) * [1, 3]
    rows = np.column_stack([causes, causes @ [0.5, -1] + 2 * rng.normal(size=40)]) + 7
    model = parse("y ~ a + b; y ~~ 4*y; a ~~ 1*a + 0*b; b ~~ 9*b")
    table = Table.continuous("aby", rows)
    result = gibbs(table, model, priors={"coefficients": Prior(0.2, 0.5)}, draws=4000)

    contrasts = np.linalg.svd(np.ones((40, 1)))[0][:, 1:].T @ rows
    x, y = contrasts[:, :2], contrasts[:, 2]
    covariance = np.linalg.inv(x.T @ x / 4 + np.eye(2) / 0.25)
    mean, sd = covariance @ (x.T @ y / 4 + 0.2 / 0.25), np.sqrt(covariance.diagonal())
    for row, m, s in zip(result.parameters, mean, sd, strict=False):
        assert (row.estimate, row.se) == pytest.approx((m, s), abs=0.03 * s)
        assert (row.low, row.high) == pytest.approx((m - 1.96 * s, m + 1.96 * s), abs=0.1 * s)
    exact = stats.multivariate_normal(x @ [0.2, 0.2], 4 * np.eye(39) + 0.25 * x @ x.T).logpdf(y)
    exact += stats.norm(0, [1, 3]).logpdf(x).sum()
    found, error = evidence(result)
    assert error < 0.01 and found == pytest.approx(exact, abs=4 * error)


def test_flat_priors_give_the_inverse_wishart():
    matrix, n = np.array([[4, 1.5], [1.5, 1]]), 25
    result = gibbs(Covariance("ab", matrix, n), parse("a ~~ b"), draws=4000)
    exact = stats.invwishart(n - 1 - 3, (n - 1) * matrix).rvs(100_000, random_state=0)
    for name, (i, j) in {"a ~~ a": (0, 0), "a ~~ b": (0, 1), "b ~~ b": (1, 1)}.items():
        assert stats.ks_2samp(result.draws[name].ravel(), exact[:, i, j]).statistic < 0.02


def test_the_marginal_likelihood_of_a_correlated_error_matches_quadrature():
    matrix, n = np.array([[2, 0.7], [0.7, 1.2]]), 20
    priors = {"variances": Prior(1, 1.5, 0.1, 6), "covariances": Prior(low=-3, high=2)}
    grid = (np.arange(120) + 0.5) / 120
    a, b, c = np.meshgrid(0.1 + 5.9 * grid, 0.1 + 5.9 * grid, 5 * grid - 3, sparse=True)
    for text, link in [("a ~~ b", c), ("a ~~ 0*b", 0 * c)]:
        determinant = a * b - link**2
        weights = stats.norm.pdf(a, 1, 1.5) * stats.norm.pdf(b, 1, 1.5) * (determinant > 0)
        determinant = np.where(determinant > 0, determinant, 1)
        trace = abs(matrix[0, 0] * b + matrix[1, 1] * a - 2 * matrix[0, 1] * link) / determinant
        levels = -(n - 1) / 2 * (2 * np.log(2 * np.pi) + np.log(determinant) + trace)
        exact = special.logsumexp(levels, b=weights / weights.sum())
        found, error = evidence(gibbs(Covariance("ab", matrix, n), parse(text), priors=priors))
        assert error < 0.02 and found == pytest.approx(exact, abs=4 * error + 0.002)


WIDE = {"coefficients": Prior(0, 10), "variances": Prior(0, 300), "covariances": Prior(0, 5)}


def test_the_marginal_likelihood_prefers_the_correlated_errors_and_knows_its_error():
    runs = np.array([evidence(gibbs(*alienation(), priors=WIDE, seed=s)) for s in range(10)])
    assert 0.4 < runs[:, 0].std(ddof=1) / runs[:, 1].mean() < 2
    assert runs[0, 0] > evidence(gibbs(EXAMPLES / "alienation.dat", priors=WIDE))[0] + 15


def test_alienation_agrees_with_maximum_likelihood():
    result, likeliest = gibbs(*alienation()), tetradic.estimate(*alienation())
    assert result.mixed and not result.warnings and evidence(result) == (None, None)
    for ours, theirs in zip(result.parameters, likeliest.parameters, strict=True):
        assert ours.median == pytest.approx(theirs.estimate, abs=0.25 * theirs.se)
        assert ours.se == pytest.approx(theirs.se, rel=0.12)
    # In large samples the observed discrepancy is χ² plus a χ² on the 17 parameters.
    rng = np.random.default_rng(0)
    expected = np.mean(rng.chisquare(21, 100_000) > 4.73 + rng.chisquare(17, 100_000))
    assert result.fit["p"] == pytest.approx(expected, abs=0.04)
    assert gibbs(EXAMPLES / "alienation.dat").fit["p"] < 0.005


@pytest.mark.parametrize("seed", range(10))
def test_every_family_mixes_with_a_right_gradient(seed):
    text, covariance = generated(seed)
    result, likeliest = gibbs(covariance, parse(text)), tetradic.estimate(covariance, parse(text))
    assert result.mixed
    for ours, theirs in zip(result.parameters, likeliest.parameters, strict=True):
        assert ours.median == pytest.approx(theirs.estimate, abs=0.6 * theirs.se)
    lines = [
        PriorLine("coefficients", Prior(0, 1, high=9)),
        PriorLine("variances", Prior(1, 2, 0, 50)),
    ]
    posterior = Posterior(parse(text), covariance, lines)
    position = posterior.approximation()[0] + 0.02
    steps = 1e-6 * np.eye(len(position))
    slopes = (
        posterior.evaluate(position + steps)[0] - posterior.evaluate(position - steps)[0]
    ) / 2e-6
    assert posterior.evaluate(position[None])[1] == pytest.approx(slopes, rel=1e-4, abs=1e-3)


def test_lead_and_iq():
    found = run_json("estimate", *LEAD, "--estimator", "gibbs")
    (row,) = [r for r in found["parameters"] if (r["lhs"], r["rhs"]) == ("Exposure", "ciq")]
    assert found["mixed"] and row["median"] == pytest.approx(-0.21, abs=0.025)
    assert row["low"] == pytest.approx(-0.41, abs=0.05) and abs(row["high"] + 0.038) < 0.05
    assert np.shape(found["draws"]["Exposure =~ ciq"]) == (4, 1000)
    refusal = run("estimate", *LEAD, code=2).stderr
    assert "not identified" in refusal and "lead ~~ lead" in refusal


def test_an_unidentified_model_needs_priors():
    graph = tetradic.read(LEAD[1]).graph
    with pytest.raises(InputError, match=r"not identified.*med ~~ med.*/priors"):
        gibbs(LEAD[0], graph)


def test_seeds_repeat_whatever_the_jobs():
    one, two, other = (gibbs(*alienation(), seed=s, jobs=j) for s, j in [(1, 1), (1, 2), (2, 1)])
    assert one.parameters == two.parameters != other.parameters


def test_chains_that_have_not_mixed_are_flagged():
    result = gibbs(*LEAD, draws=40, thin=1)
    assert not result.mixed and str(result).startswith("NOT RELIABLE")
    assert any("have not mixed" in warning for warning in result.warnings)


def test_stopping_early():
    with pytest.raises(InputError, match="stopped"):
        gibbs(*alienation(), time_limit=0)
    stop = threading.Event()

    def progress(update):
        if update.stage == "Sampling":
            stop.set()

    result = gibbs(*alienation(), draws=50_000, progress=progress, cancel=stop)
    assert not result.finished and 20 <= result.draws["Alien67 ~ Ses"].shape[1] < 50_000


def test_diagnostics_of_known_processes():
    noise = np.random.default_rng(0).normal(size=(4, 20_000, 3))
    noise[..., 0] = signal.lfilter([1], [1, -0.8], noise[..., 0])
    noise[0, :, 1] += 1
    noise[0, :, 2] *= 3
    rhat, ess = diagnose(noise)
    assert ess[0] == pytest.approx(80_000 * 0.2 / 1.8, rel=0.1)
    assert rhat[0] < 1.002 and rhat[1:].min() > 1.05


def test_arviz_takes_the_draws_and_agrees():
    arviz = pytest.importorskip("arviz")
    result = gibbs(*alienation())
    data = arviz.convert_to_dataset(result.draws)
    rhat, ess = arviz.rhat(data), arviz.ess(data)
    for row in (row for row in result.parameters if not row.fixed):
        name = f"{row.lhs} {row.op} {row.rhs}"
        assert row.rhat == pytest.approx(float(rhat[name]), abs=1e-4)
        assert row.ess == pytest.approx(float(ess[name]), rel=0.05)


def test_the_command_line_saves_the_model_or_the_chains(tmp_path):
    for name in ("model.lm", "chains.png"):
        done = run("estimate", *LEAD, "--estimator", "gibbs", "-o", tmp_path / name)
    assert "Posterior predictive p" in done.stdout
    assert (tmp_path / "chains.png").read_bytes().startswith(b"\x89PNG")
    saved = tetradic.read(tmp_path / "model.lm").model.graph.coefficients["Exposure", "ciq"]
    assert saved == pytest.approx(by_place(gibbs(*LEAD))["Exposure", "ciq"].estimate)


def test_a_latent_scaled_by_its_variance_keeps_the_mass_of_both_signs():
    loadings = np.array([0.0, 0.9, 0.8, 0.7])
    data = Covariance("abcd", np.outer(loadings, loadings) + 0.5 * np.eye(4), 300)
    model = parse("F =~ NA*a + b + c + d; F ~~ 1*F")
    priors = {"coefficients": Prior(0, 1), "variances": Prior(0, 1)}
    both = gibbs(data, model, priors=priors)
    assert both.mixed and both.parameters[0].estimate == pytest.approx(0, abs=0.005)
    # A prior that allows one sign has twice the density there, on half the likelihood's mass.
    one = gibbs(data, model, priors={**priors, model.parameters[2]: Prior(0, 1, low=0)})
    assert evidence(both)[0] == pytest.approx(evidence(one)[0], abs=0.04)
