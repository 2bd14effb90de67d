"""The BIC of linear Gaussian models, from a correlation matrix."""

from __future__ import annotations

import copy
import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import in_place, sized
from tetradic.scoring.scorer import Scorer, score_family
from tetradic_plugins.scores.cholesky import RIDGE, Factor, aligned, empty_factor, extend


class Linear(NamedTuple):
    factor: Factor
    keep: Floats
    """A parent must leave less than this share of the variance. One row may serve for all."""
    n: float
    sums: Floats
    """Scratch space, as `flags` is."""
    flags: Ints


class Regressions(Scorer):
    """−n/2 · log(share of variance left unexplained), less a cost for each parent."""

    def __init__(self, correlation: Floats, n: float, costs: Floats | float) -> None:
        """`costs` is one number, or a symmetric matrix with one for each edge."""
        self.size, self._n = len(correlation), float(n)
        self.tolerance = 1e-6 + 1e-12 * n
        self.most_parents = max(int(n) // 2 - 1, 1)
        self._correlation = correlation
        self._keep = np.exp(-np.minimum(2 * np.asarray(costs) / n, 20))
        self._own = self.workspace(0)

    def workspace(self, most_parents: int) -> Linear:
        size, factor = self.size, empty_factor(self._correlation, most_parents)
        keep = self._keep if self._keep.ndim else np.full((1, size), self._keep)
        return Linear(factor, keep, self._n, aligned(2, size), np.zeros(size, np.int8))

    def _regress(self, starts: Ints, members: Ints) -> tuple[Floats, Floats]:
        most = int((starts[1:] - starts[:-1]).max())
        if most > len(self._own.factor.members):
            self._own = self.workspace(min(2 * most, self.size))
        scores, gains = np.empty(len(starts) - 1), np.empty((len(starts) - 1, self.size))
        sized(_regress_all, 4 * len(members) * self.size)(
            self._own, starts.astype(np.int32, copy=False),
            members.astype(np.int32, copy=False), scores, gains,
        )  # fmt: skip
        return scores, gains

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        members = np.array([variable, *parents])
        scores, gains = self._regress(np.array([0, len(members)]), members)
        return float(scores[0]), gains[0]

    def gains(self, starts: Ints, members: Ints) -> Floats:
        return self._regress(starts, members)[1]

    def strengths(self) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", self._correlation, self._correlation))

    def select(self, columns: Ints) -> Regressions:
        other = copy.copy(self)
        other._correlation = self._correlation.take(columns, 0).take(columns, 1)
        other._keep = self._keep[np.ix_(columns, columns)] if self._keep.ndim else self._keep
        other._own = other.workspace(0)
        return other


@score_family.register(Linear)
@in_place
def _regress(w: Linear, v: int, parents: Ints, gains: Floats) -> float:
    """A gain g is given as exp(2g/n) − 1, to save logarithms."""
    f, flags = w.factor, w.flags
    rows, members, size, k = f.rows, f.members, len(gains), 0
    for i in range(len(parents)):
        flags[parents[i]] = 1
    while members[k] >= 0 and flags[members[k]]:
        flags[members[k]] = 0
        k += 1
    for i in range(len(parents)):
        if flags[parents[i]]:
            flags[parents[i]] = 0
            extend(f, k, int(parents[i]))
            k += 1
    shared, own, keep = w.sums[0], w.sums[1], w.keep[v % len(w.keep)]
    for u in range(size):
        shared[u], own[u] = f.correlation[v, u], 1 + RIDGE
    for j in range(0, k - 1, 2):
        a, b = rows[j, v], rows[j + 1, v]
        for u in range(size):
            x, y = rows[j, u], rows[j + 1, u]
            shared[u] -= a * x + b * y
            own[u] -= x * x + y * y
    if k % 2:
        a = rows[k - 1, v]
        for u in range(size):
            x = rows[k - 1, u]
            shared[u] -= a * x
            own[u] -= x * x
    left = charged = max(own[v], RIDGE)
    for u in range(size):
        variance = max(own[u], RIDGE)
        after = max(left * variance - shared[u] * shared[u], RIDGE * variance)
        gains[u] = keep[u] * left * variance / after - 1
    for i in range(k):
        slope = precision = 0.0
        for j in range(i, k):
            slope += f.inverse[j, i] * rows[j, v]
            precision += f.inverse[j, i] ** 2
        gains[members[i]] = left / ((left + slope * slope / precision) * keep[members[i]]) - 1
        charged /= keep[members[i]]
    gains[v] = 0.0
    return -0.5 * w.n * math.log(charged)


@in_place
def _regress_all(w: Linear, starts: Ints, members: Ints, scores: Floats, gains: Floats) -> None:
    """The scores and the true gains of a batch of families."""
    for i in range(len(scores)):
        family = members[starts[i] : starts[i + 1]]
        scores[i] = _regress(w, int(family[0]), family[1:], gains[i])
        for u in range(gains.shape[1]):
            gains[i, u] = 0.5 * w.n * math.log1p(gains[i, u]) if gains[i, u] > 0 else 0.0
