"""Diagonally weighted least squares, in the delta parameterisation and given the covariates.

An item is a normal variable cut at thresholds. Its error variance is no parameter: it is whatever
makes that variable's variance 1/δ², where the scale δ is 1 unless groups are compared.
"""

from __future__ import annotations

import math
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Floats
from tetradic.sem.discrepancy import bending, paired
from tetradic.sem.ram import Vectors
from tetradic.sem.survey.samples import Block, joined

if TYPE_CHECKING:
    from tetradic.sem.survey.ordinal import OrdinalSample


class LeastSquares:
    """A group's model at some values."""

    def __init__(self, sample: OrdinalSample, block: Block, values: Floats) -> None:
        self.sample, self._block, equations = sample, block, block.equations
        count, items, p = len(equations.fixed), sample.items, equations.measured
        paths, errors = equations.matrices(values[:count])
        sources = [*sample.given, p - 1]
        paths[sources] = errors[sources] = errors[items, items] = 0
        self._scales = np.ones(p)
        self._scales[items] = values[len(values) - len(items) :]
        if self._scales.min() <= 0:
            raise np.linalg.LinAlgError("a scale is not positive")
        self._totals = totals = np.asarray(np.linalg.inv(np.eye(len(paths)) - paths), np.float64)
        explained = np.einsum("ij,ij->i", totals[items] @ errors, totals[items])
        self._shares = totals[np.ix_(items, items)] ** 2
        errors[items, items] = np.linalg.solve(self._shares, self._scales[items] ** -2 - explained)
        self._implied = totals @ errors @ totals.T
        self._basis = np.concatenate([totals[:p], self._implied[:p]], axis=1)
        self.values = values.copy()
        own = np.flatnonzero(equations.is_variance & np.isin(equations.cells.rows, items))
        self.values[own] = errors.diagonal()[equations.cells.rows[own]]

        first, second, linear = sample.first, sample.second, sample.linear
        raw = self._basis[first, second + len(totals) * (np.arange(len(first)) >= linear)]
        raw[sample.cuts] = values[count : count + len(sample.cuts)] - raw[sample.cuts]
        self._multiples = self._scales[first] * self._scales[second]
        self._statistics = raw * self._multiples
        self.residuals = sample.roots * (self._statistics - sample.statistics)
        self.discrepancy = float(self.residuals @ self.residuals)
        if not math.isfinite(self.discrepancy):
            raise np.linalg.LinAlgError("the statistics overflow")

    def _raw_slopes(self, a: Vectors) -> tuple[Floats, Floats]:
        """The derivatives of the unscaled statistics, and of the items' variances."""
        sample, size = self.sample, len(self._totals)
        u, v = self._basis[:, a.u] * a.weights, self._basis[:, a.v]
        effects = np.where(a.v >= size, self._totals[a.v % size, : len(u)].T, 0)
        first, second, linear = sample.first, sample.second, sample.linear
        slopes = u[first]
        slopes[:linear] *= effects[second[:linear]]
        slopes[linear:] *= v[second[linear:]]
        slopes[linear:] += u[second[linear:]] * v[first[linear:]]
        return slopes, 2 * u[sample.items] * v[sample.items]

    def _jacobian(self, more: Vectors | None) -> Floats:
        sample, (equations, free, _) = self.sample, self._block
        items, cuts, count, own = (
            sample.items,
            sample.cuts,
            len(equations.fixed),
            len(equations.free),
        )
        thresholds = free[(free >= count) & (free < count + len(cuts))] - count
        scaled = free[free >= count + len(cuts)] - count - len(cuts)
        slopes, variances = self._raw_slopes(joined(equations.vectors, more))
        ends = (sample.first[:, None] == items[scaled]) | (sample.second[:, None] == items[scaled])
        scales = self._scales[items[scaled]]
        by_scale = ends * (self._statistics / self._multiples)[:, None] / scales
        if np.count_nonzero(self._totals[: len(self._scales), items]) > len(items):
            # An item has effects, so its error variance, which others fix, enters the statistics.
            by_error = self._raw_slopes(Vectors(items, items, np.full(len(items), 0.5)))[0]
            through = by_error @ np.linalg.inv(self._shares)
            slopes -= through @ variances
            by_scale -= 2 * through[:, scaled] / scales**3
        slopes[cuts] *= -1
        by_threshold = np.zeros((len(slopes), len(thresholds)))
        by_threshold[cuts[thresholds], np.arange(len(thresholds))] = 1
        found = np.hstack([slopes[:, :own], by_threshold, by_scale, slopes[:, own:]])
        found *= (self._multiples * sample.roots)[:, None]
        return found

    @cached_property
    def jacobian(self) -> Floats:
        """Of the weighted residuals."""
        return self._jacobian(None)

    def derivatives(self, more: Vectors | None = None) -> tuple[Floats, Floats]:
        jacobian = self.jacobian if more is None else self._jacobian(more)
        return 2 * self.residuals @ jacobian, 2 * (jacobian.T @ jacobian)

    def hessian(self, expected: Floats) -> Floats:
        """Only the covariances' curvature is added, which is enough to speed the last steps."""
        sample, a, rest = (
            self.sample,
            self._block.equations.vectors,
            slice(self.sample.linear, None),
        )
        slope = np.zeros((len(self._basis),) * 2)
        pulls = self.residuals * sample.roots * self._multiples
        slope[sample.first[rest], sample.second[rest]] = pulls[rest]
        misfit = self._basis.T @ (slope + slope.T) @ self._basis
        found = expected.copy()
        found[: len(a.u), : len(a.u)] += 2 * paired(bending(self._totals, self._implied), misfit, a)
        return found

    @cached_property
    def spread(self) -> Floats:
        """The covariance of the weighted statistics, times the Jacobian."""
        gamma = self.sample.gamma
        return (gamma @ self.jacobian.astype(gamma.dtype)).astype(np.float64)

    def meat(self) -> Floats:
        return 4 * (self.jacobian.T @ self.spread)

    def reproduced(self) -> OrdinalSample:
        return self.sample.like(self._statistics)
