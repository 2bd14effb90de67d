"""The maximum-likelihood discrepancy between sample and implied covariances, and its derivatives.

The derivative of C by any one parameter is uvᵀ + vuᵀ (halved for a variance), where u and v are
columns of [T C]. So gradients and Hessians are look-ups in a few small matrices.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from tetradic.arrays import Floats
from tetradic.running import current
from tetradic.sem.ram import Equations, Vectors, implied_moments


class Point:
    """The moments that some parameter values imply. Raises LinAlgError unless positive definite."""

    def __init__(self, equations: Equations, values: Floats) -> None:
        self.values = values
        self.paths, self.errors = equations.matrices(values)
        self.totals, self.implied = implied_moments(self.paths, self.errors)
        p = equations.measured
        self.log_determinant = log_determinant(self.implied[:p, :p])
        if not math.isfinite(self.log_determinant):
            raise np.linalg.LinAlgError("the covariances overflow")
        self.precision = np.linalg.inv(self.implied[:p, :p])

    def discrepancy(self, sample: Floats) -> float:
        """log|Σ| + tr(SΣ⁻¹), which maximum likelihood minimises."""
        return self.log_determinant + float(np.vdot(sample, self.precision))

    @cached_property
    def basis(self) -> Floats:
        p = len(self.precision)
        return np.concatenate([self.totals[:p], self.implied[:p]], axis=1)

    @cached_property
    def products(self) -> Floats:
        return self.basis.T @ self.precision @ self.basis

    def misfit(self, sample: Floats) -> Floats:
        """The matrix from which `gradient` and `curvature` read."""
        weighted = self.precision @ self.basis
        p = len(sample)
        found: Floats = weighted.T @ (self.implied[:p, :p] - sample) @ weighted
        return found

    def information(self, a: Vectors, b: Vectors) -> Floats:
        """The expected second derivatives of the discrepancy."""
        by_u, by_v = self.products.take(a.u, 0), self.products.take(a.v, 0)
        total = expected_information(
            by_u.take(b.u, 1), by_v.take(b.v, 1), by_u.take(b.v, 1), by_v.take(b.u, 1)
        )
        total *= b.weights
        total *= a.weights[:, None]
        return total

    def curvature(self, misfit: Floats, a: Vectors) -> Floats:
        """What the actual second derivatives add to the expected ones."""
        return 2 * paired(bending(self.totals, self.implied) - self.products, misfit, a)


def bending(totals: Floats, implied: Floats) -> Floats:
    """Paired with the misfit, it gives half the part of a Hessian due to C's own curvature."""
    size = len(totals)
    change = np.zeros((2 * size, 2 * size))
    change[size:, :size], change[:size, size:], change[size:, size:] = totals, totals.T, implied
    return change


def paired(first: Floats, second: Floats, a: Vectors) -> Floats:
    """tr(∂C·P·∂C·Q) for every two parameters, given P and Q in the basis [T C]."""
    first_u, first_v = first.take(a.u, 0), first.take(a.v, 0)
    second_u, second_v = second.take(a.u, 0), second.take(a.v, 0)
    crossed = first_u.take(a.v, 1) * second_v.take(a.u, 1)
    total = first_u.take(a.u, 1) * second_v.take(a.v, 1)
    total += first_v.take(a.v, 1) * second_u.take(a.u, 1)
    total += crossed + crossed.T
    total *= a.weights
    total *= a.weights[:, None]
    return total


def expected_information(uu: Floats, vv: Floats, uv: Floats, vu: Floats) -> Floats:
    """From the products aᵀΣ⁻¹b of two parameters' vectors: u with u, v with v, and crosswise."""
    total = uu * vv
    total += uv * vu
    total *= 2
    return total


def gradient(misfit: Floats, a: Vectors) -> Floats:
    """The first derivatives of the discrepancy."""
    return 2 * a.weights * misfit[a.u, a.v]


def tied(matrix: Floats, ties: Floats | None) -> Floats:
    """Second derivatives by the distinct parameters."""
    return matrix if ties is None else ties.T @ matrix @ ties


def log_determinant(matrix: Floats) -> float:
    return 2 * float(np.log(np.linalg.cholesky(matrix).diagonal()).sum())


def point_at(equations: Equations, values: Floats) -> Point | None:
    try:
        return Point(equations, values)
    except np.linalg.LinAlgError:
        return None


_NEAR = 0.2  # the predicted fall below which Newton's steps take over
_RIDGE = 1e-11  # keeps a singular information matrix solvable


def scoring_step(
    slope: Floats,
    hessian: Floats,
    exact: Callable[[], Floats],
    ties: Floats | None,
    last_fall: float,
) -> tuple[Floats, float]:
    """A step in the free parameters and its predicted fall: Newton's near the end, if it can be."""
    diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
    diagonal += _RIDGE * diagonal + 1e-30
    if last_fall < _NEAR:
        with suppress(np.linalg.LinAlgError):  # Newton's step needs a definite Hessian
            np.linalg.cholesky(newton := exact())
            hessian = newton
    try:
        step = np.asarray(np.linalg.solve(hessian, slope), np.float64)
    except np.linalg.LinAlgError:
        return slope, math.nan
    return -(step if ties is None else ties @ step), float(step @ slope)


class Likelihood:
    """A point and the sample, as the optimiser sees them."""

    def __init__(self, equations: Equations, sample: Floats, ties: Floats | None, point: Point):
        self._equations, self._sample, self._ties, self.point = equations, sample, ties, point
        self.discrepancy = point.discrepancy(sample)

    def step(self, last_fall: float) -> tuple[Floats, float]:
        point, ties, vectors = self.point, self._ties, self._equations.vectors
        misfit = point.misfit(self._sample)
        slope = gradient(misfit, vectors)
        slope = slope if ties is None else slope @ ties
        expected = tied(point.information(vectors, vectors), ties)
        return scoring_step(
            slope,
            expected,
            (lambda: expected + tied(point.curvature(misfit, vectors), ties)),
            ties,
            last_fall,
        )

    def moved(self, step: Floats) -> Likelihood | None:
        values = self.point.values.copy()
        values[self._equations.free] += step
        point = None if current().expired() else point_at(self._equations, values)
        if point is None:
            return None
        return Likelihood(self._equations, self._sample, self._ties, point)
