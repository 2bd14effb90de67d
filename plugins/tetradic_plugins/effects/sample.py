"""A table's rows as the arrays that the estimators work on."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property

import attrs
import numpy as np

from tetradic import EffectQuestion, Table
from tetradic.arrays import Floats, Ints

MOST_INDICATORS = 100
"""A category with more levels, or with many thin ones, enters by the means within its levels."""


@attrs.frozen(eq=False, slots=False)
class Sample:
    """Complete rows, in a random order that depends on the seed and not on the table's order."""

    x: Floats
    """The cause: its value, or the number of its arm."""
    arms: tuple[int, ...]
    """The level of a discrete cause that each arm stands for. The control is first."""
    y: Floats
    binary: bool
    """Whether the outcome is an event."""
    z: list[Floats]
    """The other variables, standardised, with categories as indicators."""
    owners: list[str]
    """The variable behind each of those columns."""
    weights: Floats
    """With mean 1. They make up for rows that were left out."""
    clusters: Ints | None = None
    """Numbered from 0. Rows in different clusters are independent."""
    crossed: bool = False
    """Whether the clusters are adjusted for, so that a model must see some rows of each."""

    @property
    def n(self) -> int:
        return len(self.y)

    @cached_property
    def causes(self) -> list[Floats]:
        """The cause as columns: itself, or an indicator for each arm but the control."""
        return self.causes_at(self.x)

    def causes_at(self, x: Floats) -> list[Floats]:
        return [(x == arm) * 1.0 for arm in range(1, len(self.arms))] if self.arms else [x]

    def columns(self, names: Collection[str]) -> list[Floats]:
        return [z for z, owner in zip(self.z, self.owners, strict=True) if owner in names]

    def without(self, names: Collection[str]) -> Sample:
        owners = [owner for owner in self.owners if owner not in names]
        return attrs.evolve(self, z=self.columns(set(owners)), owners=owners)

    def head(self, rows: int) -> Sample:
        """A random part of the rows."""
        if rows >= self.n:
            return self
        clusters = None if self.clusters is None else numbered(self.clusters[:rows])
        return attrs.evolve(
            self, x=self.x[:rows], y=self.y[:rows], z=[z[:rows] for z in self.z],
            weights=self.weights[:rows], clusters=clusters,
        )  # fmt: skip

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values / self.weights.sum())


def numbered(labels: Ints) -> Ints:
    return np.unique(labels, return_inverse=True)[1]


def totals(rows: Floats, clusters: Ints | None) -> Floats:
    """The sums of a matrix's columns within each cluster."""
    return rows if clusters is None else np.stack([np.bincount(clusters, c) for c in rows.T], 1)


def raw(table: Table, name: str) -> Floats:
    """A variable's values, or its codes. NaN is missing."""
    v = table.names.index(name)
    if table.levels[v] is None:
        return table.numbers[:, table.places[v]]
    codes = table.codes[table.places[v]]
    return np.where(codes < 0, np.nan, codes.astype(np.float64))


def shuffled_rows(table: Table, seed: int) -> Ints:
    """One entry for each case, in an order that the values and the seed decide."""
    key = np.zeros(table.rows, np.uint64)
    labels = [x.codes.astype(np.float64) for x in (table.units, table.time) if x is not None]
    for column in (*(raw(table, name) for name in sorted(table.names)), *labels):
        key = (key ^ np.nan_to_num(column + 0.0, nan=0.5).view(np.uint64)) * np.uint64(0x9E3779B1)
        key ^= key >> np.uint64(29)
    order = np.lexsort((key, raw(table, table.names[1])))
    if table.weights is not None:
        order = np.repeat(order, np.rint(table.weights[order]).astype(np.int64))
    return np.random.default_rng(seed).permutation(order)


def standardised(column: Floats) -> Floats:
    column = column - column.mean()
    column /= np.abs(column).max() or 1  # so that the squares stay in range
    return np.asarray(column / (column.std() or 1))


def encoded(table: Table, name: str, rows: Ints) -> list[Floats]:
    """A variable as standardised columns. A category's commonest level has none."""
    values = raw(table, name)[rows]
    if table.levels[table.names.index(name)] is None:
        return [standardised(values)] if np.ptp(values) else []
    levels, counts = np.unique(values, return_counts=True)
    return [standardised((values == k) * 1.0) for k in np.delete(levels, counts.argmax())]


def absorbed(table: Table, names: Collection[str]) -> str | None:
    """The category, if any, with too many levels for an indicator each."""
    sizes = {v: len(k or ()) for v, k in zip(table.names, table.levels, strict=True) if v in names}
    name = max(sorted(sizes), key=sizes.__getitem__, default=None)
    thin = name is not None and sizes[name] > min(max(30, table.n / 50), MOST_INDICATORS)
    return name if thin else None


def clusters_of(table: Table, question: EffectQuestion) -> Ints | None:
    """The units; or else blocks of time, which are long enough to be nearly independent."""
    if table.units is not None:
        return table.units.codes
    if name := absorbed(table, question.adjust):
        return np.asarray(table.codes[table.places[table.names.index(name)]], np.int64)
    if table.time is None:
        return None
    steps = numbered(table.time.codes)
    count = int(steps.max()) + 1
    return steps * int(np.clip(0.8 * count**0.5, 10, 60)) // count


def dependence(table: Table, question: EffectQuestion) -> str:
    """What `clusters_of` allows for, in words that follow a method's."""
    if name := table.units.name if table.units else absorbed(table, question.adjust):
        return f"; the errors are clustered by {name}"
    return "; the errors allow for rows that form a time series" if table.time else ""


def sample_of(table: Table, question: EffectQuestion, rows: Ints, weights: Floats) -> Sample:
    """These rows, which have no gaps in the variables that the question names."""
    x, y, arms = raw(table, question.cause)[rows], raw(table, question.outcome)[rows], []
    if question.control is not None and question.treated is not None:
        codes = x.astype(np.int64)
        seen = np.flatnonzero(np.bincount(codes)).tolist()
        arms = list(dict.fromkeys([question.control, question.treated, *seen]))
        places = np.zeros(max(arms) + 1)
        places[arms] = range(len(arms))
        x = places[codes]
    if question.event is not None:
        y = (y == question.event) * 1.0
    names = [*question.adjust, *question.mediators, *question.instruments]
    wide, clusters = absorbed(table, question.adjust), clusters_of(table, question)
    parts = [(name, z) for name in names if name != wide for z in encoded(table, name, rows)]
    sample = Sample(
        x, tuple(arms), y, question.event is not None, [z for _, z in parts],
        [name for name, _ in parts], weights / weights.mean(),
        None if clusters is None else numbered(clusters[rows]),
        wide is None and table.units is not None and table.units.name in question.adjust,
    )  # fmt: skip
    return sample if wide is None else _with_means(sample, wide, raw(table, wide)[rows])


def _with_means(sample: Sample, name: str, labels: Floats) -> Sample:
    """Mundlak's device: in a regression, these means do the work of the levels' indicators."""
    groups, w = numbered(labels.astype(np.int64)), sample.weights
    means = [np.bincount(groups, w * c) / np.bincount(groups, w) for c in sample.causes + sample.z]
    more = [standardised(m[groups]) for m in means if np.ptp(m) > 1e-9 * np.abs(m).max()]
    return attrs.evolve(sample, z=sample.z + more, owners=sample.owners + [name] * len(more))
