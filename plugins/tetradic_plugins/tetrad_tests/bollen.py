"""The delta method on standardised covariances, under normality or from fourth moments."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from tetradic import InputError
from tetradic.arrays import Floats, Ints
from tetradic.constraints.normal_tetrads import NormalTetrads
from tetradic.constraints.tetrads import TetradTester
from tetradic.data.covariance import covariance_of
from tetradic.data.table import Table
from tetradic.running.kernels import reassociating, sized

if TYPE_CHECKING:
    from tetradic.data import Data


class NormalDelta(NormalTetrads):
    def __init__(self, data: Data) -> None:
        covariance = covariance_of(data)
        super().__init__(covariance, 1 / covariance.n, 1 / covariance.n, 3 / covariance.n)

    def sampling(self, pairs: Ints) -> Floats:
        (a, b), r = pairs.T, self.correlation
        products = r[np.ix_(a, a)] * r[np.ix_(b, b)] + r[np.ix_(a, b)] * r[np.ix_(b, a)]
        return np.asarray(products / self.surrogate.n)


class DistributionFree(TetradTester):
    calibrated = False

    def __init__(self, data: Data) -> None:
        if not isinstance(data, Table):
            raise InputError(
                "the distribution-free test needs rows of data, not a matrix. "
                "Give the table, or leave out --distribution-free."
            )
        self.surrogate = covariance_of(data)
        self.correlation = np.ascontiguousarray(self.surrogate.correlation)
        whole = data.whole_rows
        weights = np.ones(whole.sum()) if data.weights is None else data.weights[whole]
        self._shares = weights / weights.sum()
        centred = data.values[whole] - self._shares @ data.values[whole]
        self._scores = np.ascontiguousarray((centred / np.sqrt(self._shares @ centred**2)).T)
        self.batch = max(2**25 // len(weights), 1)

    def __call__(self, tetrads: Ints) -> Floats:
        p = np.empty(len(tetrads))
        sized(_pvalues, 10 * len(p) * len(self._shares))(
            self.correlation, self._scores, self._shares, float(self.surrogate.n),
            np.ascontiguousarray(tetrads, np.int32), p,
        )  # fmt: skip
        return p

    def sampling(self, pairs: Ints) -> Floats:
        a, b = pairs.T
        products = self._scores[a] * self._scores[b] - self.correlation[a, b][:, None]
        return np.asarray((products * self._shares) @ products.T / self.surrogate.n)


@reassociating
def _pvalues(r: Floats, z: Floats, shares: Floats, n: float, tetrads: Ints, p: Floats) -> None:
    for row in range(len(p)):
        a, b, c, d = tetrads[row, 0], tetrads[row, 1], tetrads[row, 2], tetrads[row, 3]
        ac, ad, bc, bd = r[a, c], r[a, d], r[b, c], r[b, d]
        za, zb, zc, zd = z[a], z[b], z[c], z[d]
        t, variance = ac * bd - ad * bc, 0.0
        for i in range(len(shares)):
            pull = za[i] * (bd * zc[i] - bc * zd[i]) + zb[i] * (ac * zd[i] - ad * zc[i]) - 2 * t
            variance += shares[i] * pull * pull
        p[row] = math.erfc(abs(t) * math.sqrt(n / (2 * max(variance, 1e-30))))
