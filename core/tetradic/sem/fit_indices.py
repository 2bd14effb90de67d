"""Indices of a model's fit, from its χ² or its residuals."""

import math

import numpy as np

from tetradic.arrays import Floats
from tetradic.running.distributions import chi2_p
from tetradic.sem.discrepancy import log_determinant
from tetradic.sem.moments import Scaled


def rmsea(chi2: float, df: int, n: int) -> float:
    """The root mean square error of approximation."""
    return math.sqrt(max(chi2 - df, 0) / (df * (n - 1))) if df > 0 else 0.0


def baseline(scaled: Scaled) -> tuple[float, int]:
    """The χ² and degrees of freedom of the model in which only the covariates covary."""
    equations = scaled.equations
    given = [equations.index[name] for name in equations.specification.covariates]
    kept = log_determinant(scaled.sample[np.ix_(given, given)]) if given else 0.0
    df = math.comb(len(scaled.sample), 2) - math.comb(len(given), 2)
    return (scaled.n - 1) * (kept - scaled.log_determinant), df


def cfi(chi2: float, df: int, baseline_chi2: float, baseline_df: int) -> float:
    """The comparative fit index."""
    excess = max(chi2 - df, 0.0)
    most = max(baseline_chi2 - baseline_df, excess)
    return 1 - excess / most if most > 1e-9 else 1.0


def srmr(residuals: Floats, of_means: Floats | None = None) -> float:
    """The root mean square of the standardised residuals, over the lower triangle and any means."""
    squares, p = residuals**2, len(residuals)
    more = np.empty(0) if of_means is None else of_means**2
    total = squares.sum() + squares.trace() + 2 * more.sum()
    return math.sqrt(total / (p * (p + 1) + 2 * len(more)))


def of_test(
    chi2: float, df: int, baseline: tuple[float, int], cases: float, n: int
) -> dict[str, float]:
    """The indices that follow from a χ². `cases` is what multiplies one group's discrepancy."""
    excesses = (max(chi2 - df, 0), _noncentrality(chi2, df, 0.95), _noncentrality(chi2, df, 0.05))
    point, low, high = (math.sqrt(x / (df * cases)) if df > 0 else 0.0 for x in excesses)
    worst = baseline[0] / baseline[1] - 1 if baseline[1] else 0
    return {
        "chi2": chi2,
        "df": df,
        "p": chi2_p(chi2, df),
        "rmsea": point,
        "rmsea_low": low,
        "rmsea_high": high,
        "cfi": cfi(chi2, df, *baseline),
        "tli": 1 - (chi2 / df - 1) / worst if df > 0 and worst else 1.0,
        "bic": chi2 - df * math.log(n),
        "n": n,
    }


def of_likelihood(log_likelihood: float | None, parameters: int) -> dict[str, float | None]:
    aic = None if log_likelihood is None else 2 * (parameters - log_likelihood)
    return {"log_likelihood": log_likelihood, "aic": aic}


def _noncentrality(chi2: float, df: int, below: float) -> float:
    """The noncentrality at which so much of the distribution lies below this χ².

    That distribution is a Poisson mixture of central ones, with 2 more df for each count.
    """
    if df <= 0 or 1 - chi2_p(chi2, df) <= below:
        return 0.0
    middle, reach = max(chi2 - df, 0) / 2, 10 * math.sqrt(chi2) + 40
    if middle > 1e7:  # the normal approximation is then exact to the digits shown
        return 2 * middle - math.copysign(1.644854, below - 0.5) * math.sqrt(4 * chi2 - 2 * df)
    counts = np.arange(max(int(middle - reach), 0), middle + reach)
    falls = _poisson(counts + df / 2, chi2 / 2)
    central = 1 - chi2_p(chi2, df + 2 * int(counts[0])) - falls.cumsum() + falls
    low, high, mean = 0.0, middle + reach / 2, middle + 1
    for _ in range(60):  # Newton's method, kept within the bracket
        weights = _poisson(counts, mean)
        if abs(gap := float(weights @ central) - below) < 1e-7:
            break
        low, high = (mean, high) if gap > 0 else (low, mean)
        mean += gap / max(float(weights @ falls), 1e-300)
        mean = mean if low < mean < high else (low + high) / 2
    return 2 * mean


def _poisson(counts: Floats, mean: float) -> Floats:
    """The probabilities of consecutive counts, which may be halves."""
    first = counts[0] * math.log(mean) - mean - math.lgamma(counts[0] + 1)
    return np.asarray(np.exp(np.append(first, np.log(mean / counts[1:])).cumsum()))
