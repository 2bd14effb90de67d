"""The normal likelihood of one group's rows, with or without gaps (full information).

Rows are centred and end in the constant. Their deviance is Σ log|M| + xᵀM⁻¹x, where M holds the
second moments of the variables that the row has.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.sem.discrepancy import bending, gradient, log_determinant, paired
from tetradic.sem.ram import Vectors, implied_moments
from tetradic.sem.survey.samples import Block, Rows, joined


class Deviance(NamedTuple):
    value: float
    slope: Floats
    """Its derivative by the moments."""
    precision: Floats
    """M⁻¹; with gaps, that of each pattern."""


class NormalSample(ABC):
    def __init__(self, rows: Rows) -> None:
        self.rows, self.n = rows, float(rows.weights.sum())
        self.seen = ~np.isnan(rows.values)
        self.counts = rows.weights @ self.seen
        self.x = np.ones((len(rows.values), rows.values.shape[1] + 1))
        filled = np.where(self.seen, rows.values, 0)
        self.centre = rows.weights @ filled / self.counts
        np.multiply(filled - self.centre, self.seen, out=self.x[:, :-1])

    moments: Floats
    """The estimate of M that no model restricts."""
    size: int

    @abstractmethod
    def deviance(self, moments: Floats) -> Deviance: ...

    @abstractmethod
    def hessian(self, at: Deviance, basis: Floats, a: Vectors, expected: bool) -> Floats:
        """As if the moments were linear in the parameters."""

    @abstractmethod
    def residuals(self, at: Deviance) -> Floats:
        """M⁻¹x for each row."""

    @abstractmethod
    def traces(self, at: Deviance, basis: Floats, a: Vectors, rows: Ints) -> Floats:
        """Parameters × rows: the derivative of log|M|."""

    @abstractmethod
    def like(self, moments: Floats) -> Self:
        """The sample, had it exactly these moments."""

    @property
    @abstractmethod
    def trace(self) -> float:
        """tr(A⁻¹B) of the sandwich for `moments`. For normal rows it is about `size`."""

    @cached_property
    def best(self) -> Deviance:
        return self.deviance(self.moments)

    @property
    def means(self) -> Floats:
        return self.centre + self.moments[:-1, -1]

    @property
    def covariance(self) -> Floats:
        mean = self.moments[:-1, -1]
        return self.moments[:-1, :-1] - np.outer(mean, mean)

    @property
    def log_likelihood(self) -> float:
        """The greatest that any model can have."""
        return -(self.best.value - self.n + float(self.counts.sum()) * math.log(2 * math.pi)) / 2

    def at(self, block: Block, values: Floats) -> Likelihood:
        return Likelihood(self, block, values)


class Complete(NormalSample):
    """With `wishart`, covariances are unbiased and count as N − 1 cases, as for a matrix."""

    def __init__(self, rows: Rows, wishart: bool = False) -> None:
        super().__init__(rows)
        self._weight = self.n - wishart
        self.moments = (self.x.T * rows.weights) @ self.x / self._weight
        self.moments[-1, -1] = 1
        self.size = math.comb(len(self.moments) + 1, 2) - 1

    def deviance(self, moments: Floats) -> Deviance:
        logarithm, precision = log_determinant(moments), np.linalg.inv(moments)
        value = self._weight * (logarithm + float(np.vdot(precision, self.moments)))
        slope = self._weight * precision @ (moments - self.moments) @ precision
        return Deviance(value, slope, np.asarray(precision, np.float64))

    def hessian(self, at: Deviance, basis: Floats, a: Vectors, expected: bool) -> Floats:
        other = self._weight * at.precision - (0 if expected else 2 * at.slope)
        return paired(basis.T @ at.precision @ basis, basis.T @ other @ basis, a)

    def residuals(self, at: Deviance) -> Floats:
        return self.x @ at.precision

    def traces(self, at: Deviance, basis: Floats, a: Vectors, rows: Ints) -> Floats:
        return gradient(basis.T @ at.precision @ basis, a)[:, None]

    def like(self, moments: Floats) -> Self:
        other = copy(self)
        other.moments = moments
        other.best = other.deviance(moments)
        return other

    @cached_property
    def trace(self) -> float:
        return self.trace_at(self.moments)

    def trace_at(self, moments: Floats) -> float:
        """tr(WΓ), for normal theory's weights W at some moments and the rows' fourth moments Γ."""
        _, weights, units = self.rows
        root = np.linalg.inv(np.linalg.cholesky(moments))
        white, mean = self.x @ root.T, root @ self.moments @ root.T
        if units is None:
            lengths = np.einsum("ij,ij->i", white, white)
            return float(weights @ lengths**2 / self.n - np.vdot(mean, mean)) / 2
        order, total = np.argsort(units), 0.0
        parts = np.split(order, np.flatnonzero(np.diff(units[order])) + 1)
        for own in parts:
            excess = (white[own].T * weights[own]) @ white[own] - weights[own].sum() * mean
            total += float(np.vdot(excess, excess))
        return total / (2 * self.n) * len(parts) / max(len(parts) - 1, 1)

    @property
    def log_likelihood(self) -> float:
        p = len(self.centre)
        each = math.log(2 * math.pi * self._weight / self.n) + 1
        return -self.n * (log_determinant(self.moments) + p * each) / 2


class Likelihood:
    """A group's model at some values."""

    def __init__(self, sample: NormalSample, block: Block, values: Floats) -> None:
        self.sample, self.values, self._vectors = sample, values, block.equations.vectors
        paths, errors = block.equations.matrices(values)
        self._totals, self._implied = implied_moments(paths, errors)
        p = block.equations.measured
        totals = self._totals[:p].copy()
        if not block.centred:
            totals[:-1, p - 1] -= sample.centre
        weighted = totals @ errors
        self._basis = np.concatenate([totals, weighted @ self._totals.T], axis=1)
        self.moments = weighted @ totals.T
        self._at = sample.deviance(self.moments)
        self.discrepancy = self._at.value - sample.best.value
        if not math.isfinite(self.discrepancy):
            raise np.linalg.LinAlgError("the moments overflow")

    @cached_property
    def _misfit(self) -> Floats:
        return np.asarray(self._basis.T @ self._at.slope @ self._basis)

    def derivatives(self, more: Vectors | None = None) -> tuple[Floats, Floats]:
        a = joined(self._vectors, more)
        return gradient(self._misfit, a), self.sample.hessian(self._at, self._basis, a, True)

    def hessian(self, expected: Floats) -> Floats:
        own = paired(bending(self._totals, self._implied), self._misfit, self._vectors)
        return self.sample.hessian(self._at, self._basis, self._vectors, False) + 2 * own

    def meat(self) -> Floats:
        a, residuals = self._vectors, self.sample.residuals(self._at)

        def scores(rows: Ints) -> Floats:
            z = self._basis.T @ residuals[rows].T
            found: Floats = z[a.u] * z[a.v]
            found *= -2 * a.weights[:, None]
            found += self.sample.traces(self._at, self._basis, a, rows)
            return found

        return self.sample.rows.outer_sum(scores, 32 * (len(a.u) + len(self._totals)))

    def given(self, covariates: list[int]) -> tuple[float, Floats]:
        """For complete rows, tr(WΓ) and the meat, less the part that the covariates predict."""
        sample, a, weights = self.sample, self._vectors, self.sample.rows.weights
        own = [*covariates, -1]
        predicted = sample.x[:, own] @ np.linalg.solve(
            sample.moments[np.ix_(own, own)], sample.moments[own]
        )
        root = np.linalg.cholesky(self._at.precision)
        shift = np.append(self.moments[:-1, -1], 0)  # so that the rows vary about the model's means
        x, y, basis = (sample.x + shift) @ root, (predicted + shift) @ root, root.T @ self._basis
        mean = ((x.T * weights) @ x - (y.T * weights) @ y) / sample.n
        xx, xy, yy = (np.einsum("ij,ij->i", *pair) ** 2 for pair in ((x, x), (x, y), (y, y)))
        centre = (basis.T @ mean @ basis)[a.u, a.v]

        def scores(rows: Ints) -> Floats:
            z, w = basis.T @ x[rows].T, basis.T @ y[rows].T
            return np.asarray(
                2 * a.weights[:, None] * (z[a.u] * z[a.v] - w[a.u] * w[a.v] - centre[:, None])
            )

        trace = float(weights @ (xx - 2 * xy + yy) / sample.n - np.vdot(mean, mean)) / 2
        return trace, sample.rows.outer_sum(scores, 64 * (len(a.u) + len(self._totals)))

    def unrestricted(self) -> tuple[Floats, Floats]:
        """The sandwich's bread and meat in this model's directions, at the sample's own moments."""
        other = copy(self)
        other._at = self.sample.best
        return self.sample.hessian(other._at, self._basis, self._vectors, False), other.meat()

    def reproduced(self) -> NormalSample:
        return self.sample.like(self.moments)
