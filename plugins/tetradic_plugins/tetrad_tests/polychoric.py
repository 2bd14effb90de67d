"""The delta test on polychoric correlations, with their own sampling covariance."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from tetradic import InputError
from tetradic.arrays import Floats, Ints
from tetradic.constraints.tetrads import TetradTester, pairs_of
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.table import Table
from tetradic.running import current
from tetradic.running.kernels import reassociating, sized
from tetradic.sem.polychoric import FAR, LIMIT, estimate, influence
from tetradic.sem.survey.normality import cases_of_pairs

if TYPE_CHECKING:
    from tetradic.data import Data

MOST_LEVELS = 11


class PolychoricTetrads(TetradTester):
    def __init__(self, data: Data) -> None:
        assert isinstance(data, Table)
        table = data.as_continuous()
        weights = np.ones(table.rows) if table.weights is None else table.weights
        self._n, self._shares = table.n, weights / weights.sum()
        self._codes = np.array([_grades(item, self._shares) for item in table.values.T])
        seen = self._codes < MOST_LEVELS
        self._levels = levels = int(self._codes[seen].max()) + 1
        self._codes[~seen] = levels
        # The share of the cases that have both items. Each correlation uses all of those.
        self._together = (
            np.ones((len(seen),) * 2) if table.complete else (seen * self._shares) @ seen.T
        )
        if self._together.min() * table.n < 3.5:
            a, b = (table.names[v] for v in divmod(int(self._together.argmin()), len(seen)))
            raise InputError(f"too few rows have both '{a}' and '{b}'. Leave one out.")
        cases = table.n if table.complete else cases_of_pairs(self._together * table.n)
        margins = np.array(
            [np.bincount(item, self._shares, levels)[:levels] for item in self._codes]
        )
        margins = margins / margins.sum(axis=1, keepdims=True)
        below = np.pad(margins.cumsum(axis=1), ((0, 0), (1, 0)))
        self._cuts = np.clip(ndtri(np.where(below > 1 - 1e-12, 1, below)), -FAR, FAR)
        self.batch = max(2**23 // len(weights), 1)

        # An item's best linear scoring is the hidden normal variable plus noise. Putting that
        # noise back leaves the tetrads as they are, and gives about the right sampling error.
        heights = np.diff(np.exp(-(self._cuts**2) / 2)) / math.sqrt(2 * math.pi)
        validity = np.sqrt((heights**2 / np.maximum(margins, 1e-12)).sum(axis=1))
        self._attenuation = np.outer(validity, validity)
        filled = np.where(seen.T, table.values, np.nanmean(table.values, axis=0))
        pearson = covariance_of(
            table if table.complete else table.with_numbers(table.names, filled)
        )
        self.correlation = self._estimate(pearson.correlation / self._attenuation)
        surrogate = _definite(self.correlation * self._attenuation, cases)
        self.surrogate = Covariance(table.names, surrogate, cases)

    def _blocks(self) -> Iterator[Ints]:
        pairs, step = pairs_of(np.arange(len(self._codes))), 2**16 // self._levels**2
        for start in range(0, len(pairs), step):
            current().report("Polychoric correlations", start, len(pairs))
            yield pairs[start : start + step].T

    def _estimate(self, start: Floats) -> Floats:
        size, levels, rho = len(start), self._levels, np.clip(start, -LIMIT, LIMIT)
        np.fill_diagonal(rho, 1)
        counts = np.zeros((size * levels,) * 2, np.float32)
        for first in range(0, len(self._shares), 1024):
            rows = slice(first, first + 1024)
            marks = self._codes[:, None, rows] == np.arange(levels)[:, None]
            weights = np.sqrt(self._shares[rows] / self._shares.max()).astype(np.float32)
            block = marks.reshape(size * levels, -1) * weights
            counts += block @ block.T
        tables = counts.reshape(size, levels, size, levels)
        for a, b in self._blocks():
            if current().expired():  # the starting values are rough estimates
                break
            found = estimate(
                tables[a, :, b].astype(float), self._cuts[a], self._cuts[b], start[a, b]
            )
            rho[a, b] = rho[b, a] = found
        return rho

    @cached_property
    def _influence(self) -> NDArray[np.float32]:
        """[item, item, level, level], with a last level for gaps."""
        size, shares = len(self._codes), self._together[:, :, None]
        tables = np.zeros((size, size, self._levels + 1, self._levels + 1), np.float32)
        for a, b in self._blocks():
            direct, by_a, by_b = influence(self.correlation[a, b], *self._cuts[[a, b]])
            found = np.pad(direct / shares[a, b, :, None], ((0, 0), (0, 1), (0, 1)))
            found[:, :-1] -= (by_a / shares[a, a])[:, :, None]
            found[:, :, :-1] -= (by_b / shares[b, b])[:, None, :]
            tables[a, b] = found
            tables[b, a] = found.transpose(0, 2, 1)
        return tables

    def __call__(self, tetrads: Ints) -> Floats:
        p = np.empty(len(tetrads))
        sized(_pvalues, 12 * len(p) * len(self._shares))(
            self.correlation, self._influence, self._codes, self._shares, float(self._n),
            np.ascontiguousarray(tetrads, np.int32), p,
        )  # fmt: skip
        return p

    def sampling(self, pairs: Ints) -> Floats:
        a, b = pairs.T
        pulls = self._influence[a[:, None], b[:, None], self._codes[a], self._codes[b]]
        return np.asarray((pulls * self._shares) @ pulls.T / self._n)


def _grades(values: Floats, shares: Floats) -> NDArray[np.uint8]:
    """An item's levels in order. One with very many is cut into groups of about equal size.

    A gap has the code `MOST_LEVELS`.
    """
    if (gaps := np.isnan(values)).any():
        grades = np.full(len(values), MOST_LEVELS, np.uint8)
        grades[~gaps] = _grades(values[~gaps], shares[~gaps] / shares[~gaps].sum())
        return grades
    codes = np.unique(values, return_inverse=True)[1]
    if codes.max() >= MOST_LEVELS:
        margin = np.bincount(codes, shares)
        groups = ((margin.cumsum() - margin / 2) * MOST_LEVELS).astype(int)
        codes = np.unique(groups, return_inverse=True)[1][codes]
    return codes.astype(np.uint8)


def _definite(matrix: Floats, n: int) -> Floats:
    """Correlations estimated pair by pair can be impossible together; more noise mends that."""
    np.fill_diagonal(matrix, 1)
    if (least := np.linalg.eigvalsh(matrix)[0]) < 1e-3:
        matrix += np.eye(len(matrix)) * (n**-0.5 - least)
    return np.asarray(matrix / matrix[0, 0])


@reassociating
def _pvalues(
    r: Floats, pulls: NDArray[Any], codes: Ints, shares: Floats, n: float, tetrads: Ints, p: Floats
) -> None:
    for row in range(len(p)):
        a, b, c, d = tetrads[row, 0], tetrads[row, 1], tetrads[row, 2], tetrads[row, 3]
        ac, ad, bc, bd = r[a, c], r[a, d], r[b, c], r[b, d]
        on_ac, on_ad, on_bc, on_bd = pulls[a, c], pulls[a, d], pulls[b, c], pulls[b, d]
        xa, xb, xc, xd = codes[a], codes[b], codes[c], codes[d]
        variance = 0.0
        for i in range(len(shares)):
            pull = bd * on_ac[xa[i], xc[i]] + ac * on_bd[xb[i], xd[i]]
            pull -= bc * on_ad[xa[i], xd[i]] + ad * on_bc[xb[i], xc[i]]
            variance += shares[i] * pull * pull
        p[row] = math.erfc(abs(ac * bd - ad * bc) * math.sqrt(n / (2 * max(variance, 1e-30))))
