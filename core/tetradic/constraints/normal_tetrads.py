"""Tetrad tests whose variances follow from the correlations alone, as they do for normal data."""

import math

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tetrads import TetradTester
from tetradic.data.covariance import Covariance
from tetradic.running.kernels import kernel, sized


class NormalTetrads(TetradTester):
    """With D the foursome's determinant, the variance of t is u·Dab·Dcd − v·D + w·t²."""

    def __init__(self, covariance: Covariance, u: float, v: float, w: float) -> None:
        self.surrogate, self._weights = covariance, (u, v, w)
        self.correlation = np.ascontiguousarray(covariance.correlation)

    @staticmethod
    def wishart(covariance: Covariance) -> "NormalTetrads":
        n = covariance.n
        return NormalTetrads(covariance, (n + 1) / (n - 1) / (n - 2), 1 / (n - 2), 0.0)

    def __call__(self, tetrads: Ints) -> Floats:
        p = np.empty(len(tetrads))
        rows = np.ascontiguousarray(tetrads, np.int32)
        sized(_pvalues, 30 * len(p))(self.correlation, rows, *self._weights, p)
        return p


@kernel
def _pvalues(r: Floats, tetrads: Ints, u: float, v: float, w: float, p: Floats) -> None:
    for row in range(len(p)):
        a, b, c, d = tetrads[row, 0], tetrads[row, 1], tetrads[row, 2], tetrads[row, 3]
        ab, cd, ac, ad, bc, bd = r[a, b], r[c, d], r[a, c], r[a, d], r[b, c], r[b, d]
        t = ac * bd - ad * bc
        within = (1 - ab * ab) * (1 - cd * cd)
        whole = within + t * t - (ac * ac + ad * ad + bc * bc + bd * bd)
        whole += 2 * (ab * (ac * bc + ad * bd) + cd * (ac * ad + bc * bd))
        whole -= 2 * ab * cd * (ac * bd + ad * bc)
        variance = u * within - v * whole + w * t * t
        p[row] = math.erfc(abs(t) / math.sqrt(2 * max(variance, 1e-30)))
