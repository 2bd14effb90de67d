"""Indices of a model's fit, from its χ² or its residuals."""

import math

import numpy as np

from tetradic.arrays import Floats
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


def srmr(residuals: Floats) -> float:
    """The root mean square of the standardised residuals, over the lower triangle."""
    squares, p = residuals**2, len(residuals)
    return math.sqrt((squares.sum() + squares.trace()) / (p * (p + 1)))
