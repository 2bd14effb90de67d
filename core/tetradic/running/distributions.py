"""Tail probabilities for hot paths, where importing scipy would cost more than a small job."""

import math
from functools import cache

import numpy as np

from tetradic.arrays import Floats
from tetradic.running.kernels import kernel, sized


def chi2_tail(statistic: Floats, df: Floats) -> Floats:
    """P(χ² ≥ statistic) for whole degrees of freedom; 1 where there are none."""
    p = np.empty(len(statistic))
    sized(_chi2_tail, 20 * len(p))(statistic, df, p)
    return p


def chi2_p(statistic: float, df: int) -> float:
    """The tail for one statistic."""
    return float(chi2_tail(np.array([statistic]), np.array([float(df)]))[0])


@cache
def normal_quantile(alpha: float) -> float:
    """The z with two-sided p-value alpha."""
    from statistics import NormalDist

    return -NormalDist().inv_cdf(max(alpha / 2, 5e-324))


@kernel
def _chi2_tail(statistic: Floats, df: Floats, p: Floats) -> None:
    # The terms exp(-h) h^k / k! below k = df/2 sum to the upper tail, the rest to the lower.
    for i in range(len(p)):
        h, k = statistic[i] / 2, df[i] / 2
        if h <= 0 or k <= 0:
            p[i] = 1.0
            continue
        if h == math.inf:
            p[i] = 0.0
            continue
        term = math.exp(k * math.log(h) - h - math.lgamma(k + 1))
        total = 0.0
        if h < k:
            while term > 1e-17 * total:
                total += term
                k += 1
                term *= h / k
            p[i] = 1 - total
        else:
            while k >= 1 and term > 1e-17 * total:
                term *= k / h
                total += term
                k -= 1
            p[i] = total + (math.erfc(math.sqrt(h)) if df[i] % 2 == 1 else 0.0)
