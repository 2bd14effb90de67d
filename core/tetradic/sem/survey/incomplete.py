"""Full-information likelihood. Rows with the same gaps are reduced to one matrix of products."""

from __future__ import annotations

from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.errors import InputError
from tetradic.sem.discrepancy import scoring_step
from tetradic.sem.optimiser import Schedule, minimise
from tetradic.sem.ram import Vectors
from tetradic.sem.survey.likelihood import Complete, Deviance, NormalSample
from tetradic.sem.survey.samples import Rows, keep_going

MOST_VARIABLES = 100
MOST_CELLS = 50_000_000
"""Of patterns of gaps × variables²."""

_EM_STEPS = 8
_SCHEDULE = Schedule(tolerance=1e-12, most_steps=100, rounding=1e-9)


def normal_sample(rows: Rows, wishart: bool = False) -> NormalSample:
    return Incomplete(rows) if np.isnan(rows.values).any() else Complete(rows, wishart)


def patterns_of(seen: Bools) -> tuple[Ints, Ints]:
    """One row with each pattern of gaps, and each row's pattern."""
    packed = np.ascontiguousarray(np.packbits(seen, axis=1))
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    return np.unique(keys, return_index=True, return_inverse=True)[1:]


def within_limits(seen: Bools) -> bool:
    size: int = seen.shape[1]
    return size <= MOST_VARIABLES and len(patterns_of(seen)[0]) * size**2 <= MOST_CELLS


class Incomplete(NormalSample):
    """Each pattern's matrices have the full size, with zeros for the variables that it lacks."""

    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        firsts, self._pattern = patterns_of(self.seen)
        has = np.pad(self.seen[firsts], ((0, 0), (0, 1)), constant_values=True)
        self._both, self._lacks = has[:, :, None] & has[:, None, :], np.nonzero(~has)
        self._cases = np.bincount(self._pattern, rows.weights)
        order = np.argsort(self._pattern, kind="stable")
        self._members = np.split(order, np.bincount(self._pattern).cumsum()[:-1])
        self._products = np.array(
            [(self.x[own].T * rows.weights[own]) @ self.x[own] for own in self._members]
        )
        # Two variables that no row has together give no statistic.
        self._a, self._b = np.nonzero(np.triu(self._both.any(axis=0)))
        self._halves = np.where(self._a == self._b, 0.5, 1.0)
        self.size = len(self._a) - 1
        self.moments = self._saturated()

    def deviance(self, moments: Floats) -> Deviance:
        keep_going()
        padded, (pattern, variable) = moments * self._both, self._lacks
        padded[pattern, variable, variable] = 1
        logarithms = 2 * np.log(np.linalg.cholesky(padded).diagonal(0, 1, 2)).sum(axis=1)
        precision = np.asarray(np.linalg.inv(padded), np.float64)
        precision[pattern, variable, variable] = 0
        value = float(self._cases @ logarithms + np.vdot(precision, self._products))
        flat = precision.reshape(-1, len(moments))
        slope = np.tensordot(self._cases, precision, 1)
        slope -= flat.T @ (self._products @ precision).reshape(flat.shape)
        return Deviance(value, slope, precision)

    def by_moments(self, at: Deviance, expected: bool) -> Floats:
        """Second derivatives by the moments, each taken with its mirror, so a variance twice."""
        a, b, precision = self._a, self._b, at.precision
        other = self._cases[:, None, None] * precision
        if not expected:
            other = 2 * precision @ self._products @ precision - other
        sums = np.zeros((len(a) + 1, len(a) + 1))
        sums[:-1, :-1] = precision[:, a, b].T @ other[:, a, b]
        sums += sums.T
        index = np.full(precision.shape[1:], len(a), np.int32)
        index[a, b] = index[b, a] = np.arange(len(a))
        of_a, of_b, flat = index[a], index[b], sums.reshape(-1)
        total: Floats = flat.take(of_a.take(a, 1) * len(sums) + of_b.take(b, 1))
        total += flat.take(of_a.take(b, 1) * len(sums) + of_b.take(a, 1))
        return total

    def _jacobian(self, basis: Floats, vectors: Vectors) -> Floats:
        u, v, a, b = basis[:, vectors.u] * vectors.weights, basis[:, vectors.v], self._a, self._b
        return np.asarray((u[a] * v[b] + u[b] * v[a]) * self._halves[:, None])

    def hessian(self, at: Deviance, basis: Floats, a: Vectors, expected: bool) -> Floats:
        jacobian = self._jacobian(basis, a)
        return jacobian.T @ self.by_moments(at, expected) @ jacobian

    def residuals(self, at: Deviance) -> Floats:
        found = np.empty_like(self.x)
        for own, precision in zip(self._members, at.precision, strict=True):
            found[own] = self.x[own] @ precision
        return found

    def traces(self, at: Deviance, basis: Floats, a: Vectors, rows: Ints) -> Floats:
        each = 2 * at.precision[:, self._a, self._b] @ self._jacobian(basis, a)
        return each.T[:, self._pattern[rows]]

    def like(self, moments: Floats) -> Self:
        other = copy(self)
        other.moments, other._products = moments, self._cases[:, None, None] * moments * self._both
        other.best = other.deviance(moments)
        return other

    @cached_property
    def trace(self) -> float:
        a, b, residuals = self._a, self._b, self.residuals(self.best)
        constant = np.ascontiguousarray(self.best.precision[:, a, b].T)

        def scores(rows: Ints) -> Floats:
            z = np.ascontiguousarray(residuals[rows].T)
            return np.asarray(constant.take(self._pattern[rows], 1) - z[a] * z[b])

        meat = self.rows.outer_sum(scores, 32 * len(a))
        return 2 * float(np.linalg.solve(self.by_moments(self.best, False), meat).trace())

    def _saturated(self) -> Floats:
        """EM finds the neighbourhood, and Newton's method finishes."""
        moments = np.diag(self._products.sum(axis=0).diagonal() / [*self.counts, self.n])
        try:
            for _ in range(_EM_STEPS):
                moments = moments - moments @ self.deviance(moments).slope @ moments / self.n
                moments = (moments + moments.T) / 2
            last, converged = minimise(_Unrestricted(self, moments), _SCHEDULE)
        except np.linalg.LinAlgError:
            converged = False
        if not converged:
            raise InputError(
                "the covariances cannot be estimated: too few rows have the same variables. "
                "Leave out those with the most gaps."
            )
        return last.moments


class _Unrestricted:
    """The moments themselves as parameters, for the optimiser."""

    def __init__(self, sample: Incomplete, moments: Floats) -> None:
        self._sample, self.moments, self._at = sample, moments, sample.deviance(moments)
        self.discrepancy = self._at.value / sample.n

    def step(self, last_fall: float) -> tuple[Floats, float]:
        sample, at = self._sample, self._at
        slope, expected = 2 * at.slope[sample._a, sample._b], sample.by_moments(at, True)
        step, fall = scoring_step(slope, expected, lambda: sample.by_moments(at, False), None, 0)
        return step, fall / sample.n

    def moved(self, step: Floats) -> _Unrestricted | None:
        change = np.zeros_like(self.moments)
        change[self._sample._a, self._sample._b] = step
        try:
            return _Unrestricted(self._sample, self.moments + change + change.T)
        except np.linalg.LinAlgError:
            return None
