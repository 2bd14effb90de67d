"""What a fit needs of one group's data, whichever discrepancy it minimises.

The constant 1 is a measured variable, the last. Intercepts are paths from it, so the algebra of
covariances serves for means too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.sem.ram import Equations, Vectors

ONE = ""
"""The name of the constant."""

_FEW_UNITS = 30
_BLOCK_BYTES = 250_000_000


class Rows(NamedTuple):
    values: Floats
    """Rows × variables, NaN where missing."""
    weights: Floats
    units: Ints | None = None

    def take(self, rows: Ints) -> Rows:
        units = None if self.units is None else self.units[rows]
        return Rows(self.values[rows], self.weights[rows], units)

    def outer_sum(self, pulls: Callable[[Ints], Floats], row_bytes: int) -> Floats:
        """Σ ggᵀ over the cases, or the units' totals. `pulls` gives some rows' g in columns."""
        count, step = len(self.weights), max(_BLOCK_BYTES // row_bytes, 1)
        if self.units is None:
            total = None
            for start in range(0, count, step):
                keep_going()
                block = pulls(rows := np.arange(start, min(start + step, count)))
                if (self.weights != 1).any():
                    block *= np.sqrt(self.weights[rows])
                total = block @ block.T if total is None else total + block @ block.T
            assert total is not None
            return total
        units = np.unique(self.units, return_inverse=True)[1]
        order, size = np.argsort(units, kind="stable"), int(units.max()) + 1
        sums = np.zeros((len(pulls(order[:1])), size))
        for start in range(0, count, step):
            keep_going()
            block = pulls(rows := order[start : start + step])
            block *= self.weights[rows]
            own, firsts = np.unique(units[rows], return_index=True)
            sums[:, own] += np.add.reduceat(block, firsts, axis=1)
        return sums @ sums.T * (size / (size - 1))


def counted_units(rows: Rows) -> int:
    """How many units there are, or 0 if the rows have none. Too few are refused."""
    count = 0 if rows.units is None else len(np.unique(rows.units))
    if 0 < count < 5:
        raise InputError(f"{count} units are too few to estimate errors. Leave out --unit.")
    if 0 < count < _FEW_UNITS:
        current().warn(f"With only {count} units, the errors and tests are rough.")
    return count


def keep_going() -> None:
    """Half a fit is no result, so running out of time is an error."""
    if current().expired():
        raise InputError("stopped before the fit converged.")


class Block(NamedTuple):
    """One group's model. Its values are those of the equations, then thresholds, then scales."""

    equations: Equations
    free: Ints
    centred: bool
    """Whether its intercepts are those of the data less their means."""


class State(Protocol):
    """A group's model at some values. Derivatives are by the block's free values."""

    @property
    def values(self) -> Floats: ...

    @property
    def discrepancy(self) -> float:
        """In units of χ², and 0 where the model reproduces the sample."""

    def derivatives(self, more: Vectors | None = None) -> tuple[Floats, Floats]:
        """The gradient and the expected Hessian, with any further parameters last."""

    def hessian(self, expected: Floats) -> Floats:
        """The actual second derivatives."""

    def meat(self) -> Floats:
        """The sampling covariance of the gradient, as the rows show it."""

    def reproduced(self) -> Sample:
        """A like sample that this model fits exactly."""


class Sample(Protocol):
    @property
    def rows(self) -> Rows: ...

    @property
    def n(self) -> float: ...

    @property
    def means(self) -> Floats: ...

    @property
    def covariance(self) -> Floats:
        """Of the measured variables, as no model restricts them."""

    @property
    def size(self) -> int:
        """How many statistics it has."""

    def at(self, block: Block, values: Floats) -> State:
        """Raises LinAlgError if the values are impossible."""


def joined(a: Vectors, b: Vectors | None) -> Vectors:
    if b is None:
        return a
    return Vectors(np.append(a.u, b.u), np.append(a.v, b.v), np.append(a.weights, b.weights))
