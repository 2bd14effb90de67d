"""Fisher's z test of partial correlations, from a correlation matrix."""

import math

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.running.distributions import normal_quantile
from tetradic.running.kernels import kernel, sized

_DETERMINED = 1e-12  # a residual variance that is rounding error


class PartialCorrelations(Tester):
    """z = √(n − |given| − 3) · atanh(r). With no degrees of freedom left, a pair is dependent."""

    cost = 1e-8
    threadsafe = True
    statistic = "Corr."

    def __init__(self, correlation: Floats, n: float) -> None:
        self._correlation, self._n = np.ascontiguousarray(correlation), n
        self.most_given = math.ceil(n - 4)

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        freedom = self._n - queries.shape[1] - 1
        if freedom <= 0:
            return np.zeros(len(queries))
        return self._solve(queries, self._critical(floor, freedom), freedom)

    def statistics(self, queries: Ints) -> Floats:
        if queries.shape[1] - 2 > self.most_given:
            return super().statistics(queries)
        return self._solve(queries, 1.0, 0)

    def _solve(self, queries: Ints, critical: float, freedom: float) -> Floats:
        answers = np.empty(len(queries))
        sized(_partial_correlations, len(queries) * (8 + queries.shape[1] ** 2))(
            self._correlation, np.ascontiguousarray(queries, np.int32),
            critical, math.sqrt(freedom / 2), answers,
        )  # fmt: skip
        return answers

    @staticmethod
    def _critical(alpha: float, freedom: float) -> float:
        """The |r| whose p-value is alpha."""
        return math.tanh(normal_quantile(alpha) / math.sqrt(freedom)) if alpha else 1.0

    def association(self, pairs: Ints) -> tuple[Floats, Floats]:
        return self(pairs), np.abs(self._correlation[pairs[:, 0], pairs[:, 1]])

    def dependent(self, size: int, alpha: float) -> tuple[Ints, Floats]:
        critical = self._critical(alpha, self._n - 3) if self._n > 3 else 0.0
        pairs, step = [], max(1, 2**16 // size)
        for start in range(0, size, step):  # blocks of the upper triangle that fit the cache
            block = np.abs(self._correlation[start : start + step, start:]) >= critical
            x, y = np.divmod(np.flatnonzero(block), size - start)
            above = x < y
            pairs.append(np.array([x[above], y[above]]) + start)
        x, y = ends = np.concatenate(pairs, axis=1)
        return ends.T, np.abs(self._correlation[x, y])


@kernel
def _partial_correlations(
    r: Floats, queries: Ints, critical: float, scale: float, answers: Floats
) -> None:
    """Each query's p-value, 0 beyond the critical |r|; or with a scale of 0, r itself.

    The given variables are swept out one at a time (an LDL' factorisation), so a query redoes only
    the steps from the first variable in which it differs from the one before.
    """
    size = queries.shape[1] - 2
    swept = np.empty((size + 1, size + 1))  # [k, j]: given k with given j, given those before j
    with_x, with_y, inverse = np.empty(size + 1), np.empty(size + 1), np.empty(size + 1)
    xx, yy, xy = np.ones(size + 1), np.ones(size + 1), np.empty(size + 1)
    for row in range(len(queries)):
        x, y = queries[row, 0], queries[row, 1]
        shared = 0
        if row and x == queries[row - 1, 0] and y == queries[row - 1, 1]:
            while shared < size - 1 and queries[row, 2 + shared] == queries[row - 1, 2 + shared]:
                shared += 1
        else:
            xy[0] = r[x, y]
        for k in range(shared, size):
            z = queries[row, 2 + k]
            zz, zx, zy = 1.0, r[x, z], r[y, z]
            for j in range(k):
                c = r[queries[row, 2 + j], z]
                for i in range(j):
                    c -= swept[k, i] * swept[j, i] * inverse[i]
                swept[k, j] = c
                slope = c * inverse[j]
                zz -= slope * c
                zx -= slope * with_x[j]
                zy -= slope * with_y[j]
            pivot = 1 / zz if zz > _DETERMINED else 0.0
            with_x[k], with_y[k], inverse[k] = zx, zy, pivot
            xx[k + 1] = xx[k] - zx * zx * pivot
            yy[k + 1] = yy[k] - zy * zy * pivot
            xy[k + 1] = xy[k] - zx * zy * pivot
        covariance, variances = xy[size], xx[size] * yy[size]
        if min(xx[size], yy[size]) <= _DETERMINED:  # nothing is left to test: keep the edge
            answers[row] = 0.0 if scale else math.nan
        elif not scale:
            answers[row] = covariance / math.sqrt(variances)
        elif covariance * covariance >= critical * critical * variances:
            answers[row] = 0.0
        else:
            spread, size_of = math.sqrt(variances), abs(covariance)
            ratio = (spread + size_of) / max(spread - size_of, 1e-300)
            answers[row] = math.erfc(0.5 * scale * math.log(ratio))
