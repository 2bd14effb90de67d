"""Simulation-based calibration: a true value's rank among the posterior's draws is uniform."""

import numpy as np
from scipy import stats

import tetradic
from tetradic import Covariance, Inputs
from tetradic.sem.priors import Prior, PriorLine
from tetradic_plugins.statwriter.lavaan_syntax import parse

MODEL = parse("F =~ a + k*b + k*c; F ~ x; y ~ F; b ~~ y")
PRIORS = Inputs(
    priors=(
        PriorLine("coefficients", Prior(0.5, 0.5)),
        PriorLine("k", Prior(0.8, 0.4, high=1.5)),
        PriorLine("variances", Prior(0.7, 0.5)),
        PriorLine("covariances", Prior(low=-1, high=1)),
    )
)
NAMES = ["F =~ b", "F ~ x", "y ~ F", "b ~~ y", *(f"{v} ~~ {v}" for v in "abcyxF")]


def from_the_prior(rng, n):
    while True:
        k, (g, h), link = rng.normal(0.8, 0.4), rng.normal(0.5, 0.5, 2), rng.uniform(-1, 1)
        variances = rng.normal(0.7, 0.5, 6)
        if k < 1.5 and variances.min() > 0 and link**2 < variances[1] * variances[3]:
            break
    errors = np.diag(variances)
    errors[1, 3] = errors[3, 1] = link
    a, b, c, y, x, f = rng.multivariate_normal(np.zeros(6), errors, n).T
    f = f + g * x
    matrix = np.cov([a + f, b + k * f, c + k * f, y + h * f, x])
    return [k, g, h, link, *variances], Covariance("abcyx", matrix, n)


def uniformity(runs, seed, thin, n=30):
    """For each parameter, the p-value of a χ² test that its ranks fill ten bins evenly.

    The test assumes independent draws, so the more runs, the more the chains must be thinned.
    """
    rng, ranks = np.random.default_rng(seed), []
    for run in range(runs):
        truth, data = from_the_prior(rng, n)
        options = {"chains": 1, "draws": 99, "warmup": 100, "thin": thin, "seed": run}
        draws = tetradic.estimate(data, MODEL, PRIORS, estimator="gibbs", **options).draws
        ranks.append(
            [(draws[name] < value).sum() for name, value in zip(NAMES, truth, strict=True)]
        )
    counts = [np.bincount(column // 10, minlength=10) for column in np.array(ranks).T]
    return dict(zip(NAMES, stats.chisquare(counts, axis=1).pvalue.tolist(), strict=True))
