"""A specification in RAM form: a matrix of paths B, and one of error covariances Ω.

The total effects are T = (I − B)⁻¹, and the implied covariances C = TΩTᵀ.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.sem.specification import Specification


class Cells(NamedTuple):
    """Places in B or Ω. A path's row is its effect."""

    rows: Ints
    columns: Ints
    is_path: Bools

    @classmethod
    def of(cls, edges: Iterable[tuple[str, str, str]], index: Mapping[str, int]) -> Cells:
        """The places of some `-->` and `<->` edges."""
        table = np.array([(index[b], index[a], connector == "-->") for a, connector, b in edges])
        return cls(table[:, 0], table[:, 1], table[:, 2].astype(bool))

    def take(self, chosen: Ints | slice) -> Cells:
        return Cells(self.rows[chosen], self.columns[chosen], self.is_path[chosen])

    def factors(self, scales: Floats) -> Floats:
        """What each value is multiplied by when each variable is divided by its scale."""
        own = scales[self.columns]
        return np.where(self.is_path, own, 1 / own) / scales[self.rows]

    def vectors(self, size: int) -> Vectors:
        halves = np.where(self.rows == self.columns, 0.5, 1.0)
        return Vectors(self.rows, self.columns + size * self.is_path, halves)


class Vectors(NamedTuple):
    """For some parameters, the columns of [T C] that make up the derivative, and its weight."""

    u: Ints
    v: Ints
    weights: Floats


class Equations:
    """Arrays run over the specification's parameters. Measured variables are numbered first."""

    def __init__(self, specification: Specification) -> None:
        self.specification = specification
        self.index = index = {name: i for i, name in enumerate(specification.names)}
        self.size, self.measured = len(index), len(specification.measured)
        slots: dict[str | int, int] = {}
        table, fixed = [], []
        for at, (lhs, op, rhs, value, label) in enumerate(specification.parameters):
            row, column = (rhs, lhs) if op == "=~" else (lhs, rhs)
            slot = slots.setdefault(label or at, len(slots)) if value is None else -1
            table.append((index[row], index[column], op != "~~", slot))
            fixed.append(value or 0.0)
        rows, columns, is_path, self.slots = np.array(table, np.intp).reshape(-1, 4).T.copy()
        self.cells = Cells(rows, columns, is_path.astype(bool))
        self.fixed = np.array(fixed, np.float64)
        self.free = np.flatnonzero(self.slots >= 0)
        self.count = len(slots)
        """The number of distinct free parameters."""
        self.vectors = self.cells.take(self.free).vectors(self.size)
        self.is_variance = rows == columns
        self.is_covariance = ~(self.cells.is_path | self.is_variance)
        layer = (1 - is_path) * self.size**2
        self._places = layer + rows * self.size + columns
        self._mirrors = np.where(is_path, self._places, layer + columns * self.size + rows)

    @property
    def df(self) -> int:
        return self.measured * (self.measured + 1) // 2 - self.count

    @cached_property
    def firsts(self) -> Ints:
        """The first parameter of each set of equal ones."""
        return self.free[np.unique(self.slots[self.free], return_index=True)[1]]

    @cached_property
    def present(self) -> Bools:
        """Which parameters are not fixed at zero."""
        found: Bools = (self.slots >= 0) | (self.fixed != 0)
        return found

    @cached_property
    def paths_into(self) -> dict[int, list[int]]:
        """The parameters of the paths into each variable that has any."""
        return self.paths_by(self.cells.rows)

    def paths_by(self, ends: Ints) -> dict[int, list[int]]:
        paths = np.flatnonzero(self.cells.is_path & self.present)
        found: dict[int, list[int]] = {}
        for at, end in zip(paths.tolist(), ends[paths].tolist(), strict=True):
            found.setdefault(end, []).append(at)
        return found

    @cached_property
    def acyclic(self) -> bool:
        causes = self.cells.columns.tolist()
        parents = {row: [causes[at] for at in paths] for row, paths in self.paths_into.items()}
        try:
            TopologicalSorter(parents).prepare()
        except CycleError:
            return False
        return True

    @cached_property
    def joined(self) -> Ints:
        """The variables whose errors covary with another's."""
        chosen = self.is_covariance & self.present
        ends = {*self.cells.rows[chosen].tolist(), *self.cells.columns[chosen].tolist()}
        return np.array(sorted(ends), np.intp)

    @cached_property
    def plain(self) -> bool:
        """Whether it is acyclic and has no latents, fixed values or equalities."""
        unconstrained = self.count == self.present.sum() and self.present[self.is_variance].all()
        return bool(self.size == self.measured and unconstrained and self.acyclic)

    def ties(self, factors: Floats) -> Floats | None:
        """Free parameters × distinct ones, in rescaled units. None if no two are equal."""
        if self.count == len(self.free):
            return None
        slots = self.slots[self.free]
        ties = np.zeros((len(self.free), self.count))
        ties[np.arange(len(slots)), slots] = factors[self.free] / factors[self.firsts[slots]]
        return ties

    def matrices(self, values: Floats) -> Floats:
        """B and Ω."""
        both = np.zeros(2 * self.size**2)
        both[self._places] = both[self._mirrors] = values
        return both.reshape(2, self.size, self.size)

    @np.errstate(invalid="ignore", divide="ignore")  # a variance may be negative
    def standardised(
        self, values: Floats, errors: Floats, implied: Floats, scales: Floats
    ) -> Floats:
        """With every variable at unit variance, and error covariances as correlations."""
        total, own = (
            self.cells.factors(np.sign(scales) * np.sqrt(x.diagonal())) for x in (implied, errors)
        )
        return values * np.where(self.is_covariance, own, total)

    def values(self, paths: Floats, errors: Floats) -> Floats:
        """The parameters' values in B and Ω."""
        found: Floats = np.concatenate([paths, errors], axis=None)[self._places]
        return found


def implied_moments(paths: Floats, errors: Floats) -> tuple[Floats, Floats]:
    """T and C, for one model or a stack of them. Raises LinAlgError if a cycle has no solution."""
    totals = np.asarray(np.linalg.inv(np.eye(paths.shape[-1]) - paths), np.float64)
    return totals, totals @ errors @ totals.mT
