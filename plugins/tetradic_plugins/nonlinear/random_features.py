"""The randomised conditional correlation test (Strobl, Zhang and Visweswaran 2019)."""

import zlib
from functools import lru_cache

import numpy as np
from scipy.special import gammaincc

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.data.table import Table
from tetradic.scoring.basis import curve_columns, normal_scores, sample_rows, standardised

_MOST_ROWS = 20_000
_OWN = 4  # features of each of the two variables
_ROWS_PER_FEATURE = 10


class RandomFeatures(Tester):
    """Are waves of x and of y correlated, once waves of the given variables are regressed out?

    All are waves of normal scores. Each variable's frequencies follow from its name and the seed.
    The given variables' splines are regressed out too, which keeps the level under additive curves.
    """

    statistic = "χ²"

    def __init__(self, table: Table, features: int, seed: int) -> None:
        scores = standardised(normal_scores(table.values.T, table.weights), table.weights)
        self._scores = scores[:, sample_rows(table, scores, np.arange(len(scores) + 1), _MOST_ROWS)]
        self._rows = rows = self._scores.shape[1]
        self._count = min(features, rows // _ROWS_PER_FEATURE)
        self.cost, self.most_given = 1e-6 * rows, rows // 20
        streams = [np.random.default_rng([seed, zlib.crc32(x.encode())]) for x in table.names]
        # One frequency from each stretch, so that no seed leaves a variable with only slow waves.
        self._own = np.array([(np.arange(2) + rng.uniform(0.5, 1, 2)) * 0.7 for rng in streams])
        self._frequencies = np.array([rng.standard_normal(self._count // 2) for rng in streams])
        self._waves = lru_cache(2**22 // rows)(self._waves_of)
        self._curves = lru_cache(2**22 // rows)(lambda v: curve_columns(self._scores[v]))

    def _waves_of(self, v: int) -> Floats:
        angles = np.outer(self._own[v], self._scores[v])
        return standardised(np.vstack([np.cos(angles), np.sin(angles)]))

    def _regressors(self, given: tuple[int, ...]) -> Floats:
        z = self._scores[[*given]]
        parts = [np.ones((1, self._rows)), z, *map(self._curves, given)]
        if given:
            frequencies = self._frequencies[[*given]].T[: 10 * len(given) ** 2]
            angles = frequencies @ z * (1.5 / len(given) ** 0.5)
            parts += np.cos(angles), np.sin(angles)
        return np.vstack(parts)

    def _answers(self, queries: Ints) -> Floats:
        answers, by_set = np.empty((2, len(queries))), dict[tuple[int, ...], list[int]]()
        for row, given in enumerate(np.sort(queries[:, 2:]).tolist()):
            by_set.setdefault(tuple(given), []).append(row)
        for given, rows in by_set.items():
            z = self._regressors(given)
            inverse = np.linalg.inv(z @ z.T + 1e-6 * self._rows * np.eye(len(z)))
            left = {}
            for v in np.unique(queries[rows, :2]).tolist():
                waves = self._waves(v)
                left[v] = waves - waves @ z.T @ inverse @ z
            for row in rows:
                x, y = queries[row, :2].tolist()
                answers[:, row] = _uncorrelated(left[x], left[y], self._rows - len(z))
        return answers

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        return np.asarray(self._answers(queries)[0])

    def statistics(self, queries: Ints) -> Floats:
        return np.asarray(self._answers(queries)[1])


def _uncorrelated(x: Floats, y: Floats, freedom: int) -> tuple[float, float]:
    """The p and the χ² that matches a weighted sum in three moments (Hall, Buckley, Eagleson)."""
    rows = x.shape[1]
    products = (x[:, None] * y).reshape(_OWN * _OWN, rows)
    means = products.mean(axis=1)
    spread = products @ products.T / rows - np.outer(means, means)
    squared = spread @ spread
    first, second, third = spread.trace(), squared.trace(), (squared * spread).sum()
    if freedom < 4 or not third > 1e-100:
        return 1.0, np.nan
    df = second**3 / third**2
    chi2 = max((freedom * (means @ means) - first) * np.sqrt(df / second) + df, 0.0)
    return float(gammaincc(df / 2, chi2 / 2)), float(chi2)
