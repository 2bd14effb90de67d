"""Rows of data whose columns have been typed."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import attrs
import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Bools, Floats, Ints
from tetradic.data.checks.remarks import flag
from tetradic.errors import InputError, listed
from tetradic.graph.lags import Lags
from tetradic.running import current

Level = str | int | float | bool

ROW_LABELS = {"groups": "group", "units": "unit", "time": "time"}
"""The fields of a table that label its rows, each with the option that names its column."""


class RowLabels(NamedTuple):
    """A column that is no variable, and says how rows belong together."""

    name: str
    levels: tuple[Level, ...]
    """Its distinct values, in rising order."""
    codes: Ints
    """Each row's position among them."""

    def take(self, rows: Ints) -> "RowLabels":
        return self._replace(codes=self.codes[rows])


@attrs.frozen(eq=False, slots=False, repr=False)
class Table:
    """Continuous and discrete variables, each kind in a block of its own. Never modified."""

    names: tuple[str, ...]
    levels: tuple[tuple[Level, ...] | None, ...]
    """Each variable's categories, or None if it is continuous."""
    numbers: Floats
    """Rows × continuous variables. NaN is missing."""
    codes: NDArray[np.int16]
    """Discrete variables × rows, as positions in `levels`. −1 is missing."""
    weights: Floats | None = None
    """How many cases each row stands for."""
    ordinal: frozenset[str] = frozenset()
    """The discrete variables whose levels are ordered."""
    used_by: str = ""
    """If set, `as_continuous` warns that this method takes unordered codes as numbers."""
    categories: Mapping[str, tuple[Level, ...]] = attrs.Factory(dict)
    """Of the text variables that have become codes, or indicators with the baseline first."""
    groups: RowLabels | None = None
    """The sample that each row is from, such as an experiment or a site."""
    units: RowLabels | None = None
    """Rows that belong together, such as one subject's."""
    time: RowLabels | None = None
    lags: Lags = Lags()
    """Which variables are earlier values of others."""

    @classmethod
    def continuous(cls, names: Sequence[str], numbers: Floats) -> "Table":
        return cls(tuple(names), (None,) * len(names), numbers, np.empty((0, len(numbers)), "i2"))

    @classmethod
    def discrete(
        cls, names: Sequence[str], levels: Sequence[Sequence[Level]], codes: NDArray[np.int16]
    ) -> "Table":
        return cls(tuple(names), tuple(map(tuple, levels)), np.empty((codes.shape[1], 0)), codes)

    def __repr__(self) -> str:
        return f"<Table: {self.rows} rows of {len(self.names)} variables, {self.kind}>"

    @property
    def kind(self) -> str:
        if not len(self.codes):
            return "continuous"
        return "mixed" if self.numbers.shape[1] else "discrete"

    @property
    def rows(self) -> int:
        return len(self.numbers)

    @cached_property
    def n(self) -> int:
        """The number of cases."""
        return self.rows if self.weights is None else round(float(self.weights.sum()))

    @cached_property
    def is_discrete(self) -> Bools:
        return np.array([levels is not None for levels in self.levels], bool)

    @cached_property
    def places(self) -> Ints:
        """Where each variable lies in its block."""
        discrete = self.is_discrete
        return np.where(discrete, np.cumsum(discrete), np.cumsum(~discrete)) - 1

    @cached_property
    def complete(self) -> bool:
        """Whether no value is missing."""
        return bool(self.codes.min(initial=0) >= 0 and not np.isnan(self.numbers.min(initial=0)))

    @property
    def whole_rows(self) -> Bools:
        """Which rows have no missing value."""
        return np.asarray(~np.isnan(self.numbers).any(axis=1) & (self.codes >= 0).all(axis=0))

    @property
    def mostly_whole(self) -> bool:
        """Whether at least half the cases have no missing value."""
        return self.complete or bool(np.average(self.whole_rows, weights=self.weights) >= 0.5)

    def type_of(self, column: int) -> str:
        """Whether a variable is continuous, ordinal or discrete."""
        if self.levels[column] is None:
            return "continuous"
        return "ordinal" if self.names[column] in self.ordinal else "discrete"

    @cached_property
    def values(self) -> Floats:
        """Rows × variables, NaN where missing. A category is its number, or else its code."""
        if not len(self.codes):
            return self.numbers
        values = np.empty((self.rows, len(self.names)), order="F")
        values[:, ~self.is_discrete] = self.numbers
        for column, levels in enumerate(self.levels):
            if levels is not None:
                scale = levels if _numeric(levels) else range(len(levels))
                values[:, column] = np.array([*scale, np.nan])[self.codes[self.places[column]]]
        return values

    @property
    def nominal(self) -> list[str]:
        """The variables with three or more categories and no stated order."""
        pairs = zip(self.names, self.levels, strict=True)
        return [name for name, x in pairs if len(x or ()) > 2 and name not in self.ordinal]

    @property
    def worded(self) -> dict[str, tuple[Level, ...]]:
        """The variables whose categories are text, with those in the order of their codes."""
        pairs = zip(self.names, self.levels, strict=True)
        return {name: levels for name, levels in pairs if levels and not _numeric(levels)}

    def as_continuous(self) -> "Table":
        """The same table with numeric, binary and ordinal categories taken as numbers."""
        for name, levels in zip(self.names, self.levels, strict=True):
            if levels and len(levels) > 2 and not _numeric(levels) and name not in self.ordinal:
                raise InputError(
                    f"'{name}' has categories without an order, and this method needs numbers. "
                    f"If they have one, use {flag('ordinal', [name])}, or --ordinal '*' for all. "
                    "If not, choose another method, or leave it out of the data and of any model."
                )
        if self.used_by and (coded := listed(self.nominal)):
            current().warn(f"'{self.used_by}' takes these categories' codes as numbers: {coded}.")
        numbers = self.with_numbers(self.names, self.values)
        return attrs.evolve(numbers, categories={**self.categories, **self.worded})

    def with_numbers(self, names: Sequence[str], numbers: Floats) -> "Table":
        """The same cases, measured on other variables that are all continuous."""
        return attrs.evolve(
            Table.continuous(names, numbers), weights=self.weights, groups=self.groups,
            units=self.units, time=self.time, lags=self.lags.among(names),
        )  # fmt: skip

    def select(self, names: Sequence[str]) -> "Table":
        """These variables, in this order."""
        if tuple(names) == self.names:
            return self
        index = {name: column for column, name in enumerate(self.names)}
        chosen = np.array([index[name] for name in names], np.intp)
        discrete = self.is_discrete[chosen]
        return attrs.evolve(
            self,
            names=tuple(names),
            levels=tuple(self.levels[column] for column in chosen),
            numbers=self.numbers[:, self.places[chosen[~discrete]]],
            codes=self.codes[self.places[chosen[discrete]]],
            ordinal=self.ordinal.intersection(names),
            lags=self.lags.among(names),
        )

    def take(self, rows: Ints) -> "Table":
        """These rows."""
        weights = None if self.weights is None else self.weights[rows]
        codes = self.codes.take(rows, axis=1)
        labels = {key: x.take(rows) for key in ROW_LABELS if (x := getattr(self, key)) is not None}
        return attrs.evolve(
            self, numbers=self.numbers[rows], codes=codes, weights=weights, **labels
        )

    def samples(self) -> Iterator[tuple[Level | None, "Table"]]:
        """Each group's label and rows. Without groups, the whole table under None."""
        if self.groups is None:
            yield None, self
            return
        order = np.argsort(self.groups.codes, kind="stable")
        ends = np.bincount(self.groups.codes, minlength=len(self.groups.levels)).cumsum()
        for label, rows in zip(self.groups.levels, np.split(order, ends[:-1]), strict=True):
            if len(rows):
                yield label, self.take(rows)

    @cached_property
    def moments(self) -> tuple[Floats, Floats, Floats]:
        """The means, standard deviations and correlation matrix of `values`, if complete."""
        weights = self.weights
        means = np.average(self.values, axis=0, weights=weights)
        centred = self.values - means
        if weights is not None:
            centred *= np.sqrt(weights)[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
        if not (lengths.min() > 1e-140 and lengths.max() < 1e140):  # the squares were out of range
            lengths = np.hypot.reduce(centred, axis=0)
        centred *= 1 / np.where(lengths > 0, lengths, 1)
        correlation = _gram(centred)
        np.fill_diagonal(correlation, 1)
        return means, lengths / np.sqrt(self.n - 1), correlation


def _gram(columns: Floats) -> Floats:
    """`columns.T @ columns`. Where that takes seconds, it goes in steps that can be stopped."""
    rows, size = columns.shape
    if rows * size * size < 5e10:
        return columns.T @ columns
    gram, step = np.empty((size, size)), max(256, int(1e10 / (rows * size)))
    for start in range(0, size, step):
        current().check_time()
        part = slice(start, start + step)
        gram[part, part] = columns[:, part].T @ columns[:, part]
        gram[part, :start] = columns[:, part].T @ columns[:, :start]
        gram[:start, part] = gram[part, :start].T
    return gram


def complete_rows(table: Table) -> Table:
    """The rows without gaps, with a warning if there are others."""
    if table.complete:
        return table
    whole = table.take(np.flatnonzero(table.whole_rows))
    if whole.n < 4:
        raise InputError(f"only {whole.n} rows are complete. Use --drop on columns with gaps.")
    current().warn(f"Left out {table.n - whole.n} of {table.n} rows, which have missing values.")
    return whole


def _numeric(levels: Sequence[Level]) -> bool:
    return not any(isinstance(level, str) for level in levels)
