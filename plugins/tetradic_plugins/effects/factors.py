"""Evaluates an identification formula by variable elimination, for discrete or normal data."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula, Probability, Ratio

MOST_CELLS = 2**22


class Factor(NamedTuple):
    """A function of some variables. The first axis of `values` runs over the distributions."""

    names: tuple[str, ...]
    values: Floats


class Algebra(ABC):
    """Evaluates formulas, given how to multiply factors and to sum out a variable."""

    def __init__(self) -> None:
        self._known: dict[Formula, Factor] = {}

    @abstractmethod
    def probability(self, heads: list[str], given: list[str]) -> Factor: ...

    @abstractmethod
    def multiply(self, factors: Sequence[Factor]) -> Factor: ...

    @abstractmethod
    def invert(self, factor: Factor) -> Factor: ...

    @abstractmethod
    def sum_out(self, factor: Factor, name: str) -> Factor: ...

    def value(self, formula: Formula) -> Factor:
        if formula not in self._known:
            self._known[formula] = self._compute(formula)
        return self._known[formula]

    def _compute(self, formula: Formula) -> Factor:
        if isinstance(formula, Probability):
            return self.probability(sorted(formula.heads), sorted(formula.given))
        if isinstance(formula, Ratio):
            return self.multiply([self.value(formula.top), self.invert(self.value(formula.bottom))])
        factors, over = [self.value(factor) for factor in formula.factors], sorted(formula.over)
        while over:
            name = min(over, key=lambda v: len(_names([f for f in factors if v in f.names])))
            over.remove(name)
            summed = self.sum_out(self.multiply([f for f in factors if name in f.names]), name)
            factors = [*(f for f in factors if name not in f.names), summed]
        return self.multiply(factors)


def _names(factors: Sequence[Factor]) -> tuple[str, ...]:
    return tuple(sorted({name for factor in factors for name in factor.names}))


class Frequencies(Algebra):
    """Probability tables from a complete table, under each of several sets of row weights.

    Where no case meets a condition, its distribution is uniform, or drawn at random given `rng`.
    """

    def __init__(self, table: Table, weights: Floats, rng: np.random.Generator | None) -> None:
        super().__init__()
        self._codes = dict(zip(table.names, table.codes, strict=True))
        self._sizes = {v: len(k or ()) for v, k in zip(table.names, table.levels, strict=True)}
        self._weights, self._rng = weights, rng
        self.largest = 1
        """The most cells that any factor has had."""
        self.unseen: set[str] = set()
        """The variables with a condition that no case meets."""

    def _shape(self, names: Sequence[str]) -> list[int]:
        shape = [self._sizes[name] for name in names]
        self.largest = max(self.largest, math.prod(shape))
        if self.largest > MOST_CELLS:
            raise InputError(
                f"the formula needs a table of {listed(names, 40)}, with more than "
                f"{MOST_CELLS:,} cells. Merge categories."
            )
        return shape

    def probability(self, heads: list[str], given: list[str]) -> Factor:
        names, weights = (*given, *heads), self._weights
        shape = self._shape(names)
        size, cells = math.prod(shape), np.ravel_multi_index([self._codes[v] for v in names], shape)
        cells = cells + size * np.arange(len(weights))[:, None]
        counts = np.bincount(cells.ravel(), weights.ravel(), size * len(weights))
        rows = counts.reshape(-1, math.prod(shape[len(given) :])).astype(np.float64)
        if (empty := ~rows.any(axis=1)).any():
            self.unseen.update(heads)
            rows[empty] = 1 if self._rng is None else self._rng.gamma(0.5, size=rows[empty].shape)
        return Factor(names, (rows / rows.sum(axis=1, keepdims=True)).reshape(-1, *shape))

    def multiply(self, factors: Sequence[Factor]) -> Factor:
        names = _names(factors)
        values = np.ones((len(self._weights), *self._shape(names)))
        for own, table in factors:
            shape = [self._sizes[name] if name in own else 1 for name in names]
            axes = [1 + own.index(name) for name in names if name in own]
            values *= table.transpose(0, *axes).reshape(-1, *shape)
        return Factor(names, values)

    def invert(self, factor: Factor) -> Factor:
        return Factor(factor.names, 1 / np.where(factor.values > 0, factor.values, np.inf))

    def sum_out(self, factor: Factor, name: str) -> Factor:
        rest = tuple(other for other in factor.names if other != name)
        return Factor(rest, factor.values.sum(axis=1 + factor.names.index(name)))


class Normals(Algebra):
    """Centred normal densities under each of several covariance matrices, as precision matrices."""

    def __init__(self, names: Sequence[str], covariances: Floats) -> None:
        super().__init__()
        self._all = Factor(tuple(names), covariances)

    def _precision(self, names: list[str]) -> Factor:
        places = [self._all.names.index(name) for name in names]
        block = self._all.values[:, places][:, :, places]
        return Factor(tuple(names), np.asarray(np.linalg.inv(block), np.float64))

    def probability(self, heads: list[str], given: list[str]) -> Factor:
        return self.multiply([self._precision(heads + given), self.invert(self._precision(given))])

    def multiply(self, factors: Sequence[Factor]) -> Factor:
        names = _names(factors)
        values = np.zeros((len(self._all.values), len(names), len(names)))
        for own, precision in factors:
            places = np.array([names.index(name) for name in own], np.intp)
            values[:, places[:, None], places] += precision
        return Factor(names, values)

    def invert(self, factor: Factor) -> Factor:
        return Factor(factor.names, -factor.values)

    def sum_out(self, factor: Factor, name: str) -> Factor:
        v, k = factor.names.index(name), factor.values
        rest = [i for i in range(len(factor.names)) if i != v]
        k = k - k[:, :, [v]] * k[:, [v]] / k[:, v, v, None, None]
        return Factor(tuple(factor.names[i] for i in rest), k[:, rest][:, :, rest])


DRAWS = 2000
"""Behind the interval of an effect that no adjustment gives."""


def batches(cells: int) -> list[int]:
    """`DRAWS`, split so that each batch fits in memory."""
    step = max(1, MOST_CELLS // cells)
    return [min(step, DRAWS - start) for start in range(0, DRAWS, step)]
