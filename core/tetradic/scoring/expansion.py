"""The columns that the adaptive score works on: each variable's line, and curves as needed."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.data.encoding import embed
from tetradic.data.table import Table, _gram
from tetradic.running import current
from tetradic.scoring.basis import (
    CURVES,
    curve_columns,
    normal_scores,
    rough_products,
    sample_rows,
    standardised,
)
from tetradic.scoring.moments import Moments, moments_of, whiten
from tetradic.scoring.negentropy import negentropy, non_normality

_MOST_ROWS, _MOST_CELLS = 50_000, 2**24  # of the sample from which shapes are judged
_NEIGHBOURS, _MOST_JUDGED = 6, 30
_CLEARLY = 0.12  # what normal scores must gain for each case; chance gave up to half of it
_MOST_PARTIAL = 3000  # columns, for the screen of curves given all the rest
_MOST_CURVED = 500  # variables


class Source:
    """A table as standardised columns, with a sample of its rows."""

    def __init__(self, table: Table) -> None:
        numbers, self.lines, _ = embed(table)
        self.table, self.size = table, len(table.names)
        self.whole = standardised(numbers.values.T, table.weights)
        most = min(max(_MOST_CELLS // (len(self.whole) + CURVES * self.size), 2000), _MOST_ROWS)
        self.rows = sample_rows(table, self.whole, self.lines, most)
        self._made = dict[tuple[bytes, bool], Expansion]()
        continuous, gains = np.flatnonzero(~table.is_discrete), np.zeros(self.size)
        for v in continuous[self._unusual(continuous)].tolist():
            gains[v] = non_normality(self._known(v))
        # Of many normal variables one may look skewed by chance, so the first needs more evidence.
        chance = math.log(self.size) / 2
        self.skewed = (gains > chance) & (gains.max() > 3 * chance)

    def _known(self, v: int) -> Floats:
        values = self.whole[self.lines[v], self.rows]
        return values if self.table.complete else values[values == values]

    def _unusual(self, variables: Ints) -> Bools:
        """A quick screen, by the third and fourth moments. It passes a few normal variables too."""
        if not self.table.complete:
            return np.ones(len(variables), bool)
        x = self.whole[:, self.rows]
        x = x if len(variables) == len(x) else x[self.lines[variables]]
        squares = x * x
        skew, kurtosis = (np.einsum("ij,ij->i", squares, y) / x.shape[1] for y in (x, squares))
        return np.asarray(x.shape[1] * (skew**2 / 6 + (kurtosis - 3) ** 2 / 24) > 4)

    @cached_property
    def ties(self) -> Floats:
        """The share of each variable's rows that its commonest value has; 1 for categories."""
        shares = np.ones(self.size)
        for v in np.flatnonzero(~self.table.is_discrete).tolist():
            ascending = np.sort(self._known(v))
            ends = np.flatnonzero(np.concatenate([[1], ascending[1:] > ascending[:-1], [1]]))
            shares[v] = (np.diff(ends).max() - 1) / max(len(ascending), 1)
        return shares

    def expansion(self, transformed: Bools, curved: bool) -> Expansion:
        """The columns, with normal scores for the transformed variables. The last few are kept."""
        if (key := (transformed.tobytes(), curved)) not in self._made:
            self._made = dict(list(self._made.items())[-1:])
            self._made[key] = _expand(self, transformed, curved)
        return self._made[key]

    @cached_property
    def scores(self) -> Floats:
        """The normal scores of the skewed variables."""
        weights = self.table.weights
        return standardised(
            normal_scores(self.whole[self.lines[:-1][self.skewed]], weights), weights
        )

    def likely_scale(self) -> Bools:
        """The skewed variables, if their neighbours clearly tell more of their normal scores."""
        if not self.skewed.any():
            return np.zeros(self.size, bool)
        own = self.lines[:-1][self.skewed]
        raw = np.nan_to_num(self.whole[:, self.rows])
        scores, rows = raw.copy(), raw.shape[1]
        scores[own] = np.nan_to_num(self.scores[:, self.rows])
        near = np.abs(scores[own] @ scores.T)
        near[range(len(own)), own] = -1
        gains = []
        for i in np.argsort(-near.max(axis=1).round(6), kind="stable")[:_MOST_JUDGED].tolist():
            others = np.argsort(-near[i])[: min(_NEIGHBOURS, len(raw) - 1, rows // 4)]
            gains.append(_information(scores, own[i], others) - _information(raw, own[i], others))
        return np.asarray(self.skewed & (np.mean(gains) > _CLEARLY))


def _information(columns: Floats, v: int, others: Ints) -> float:
    """The mutual information of one column with its linear prediction from others."""
    x, y = columns[others], columns[v]
    noise = y - np.linalg.solve(x @ x.T + 1e-6 * np.eye(len(x)), x @ y) @ x
    return negentropy(noise - noise.mean()) - negentropy(y) - math.log(max(noise.std(), 1e-9))


class Expansion(NamedTuple):
    columns: Floats
    """Columns × the sample's rows: every variable's line, and then the curves."""
    lines: Ints
    curves: Ints
    """Where each variable's line, and its curve, begin."""
    correlation: Floats
    n: float
    scarcity: Floats | float
    transformed: Bools


def _expand(source: Source, transformed: Bools, curved: bool) -> Expansion:
    table, lines, whole = source.table, source.lines, source.whole
    if transformed.any():
        whole = whole.copy()
        whole[lines[:-1][transformed]] = source.scores[transformed[source.skewed]]
    columns = whole[:, source.rows]
    ordered = [v for v in range(source.size) if table.type_of(v) != "discrete"]
    rough = ~(source.skewed | table.is_discrete) & table.complete
    bends = _curves(columns, lines, ordered, rough) if curved else {}
    curves = lines[-1] + np.cumsum([0, *(len(bends.get(v, ())) for v in range(source.size))])
    if bends:
        columns = np.vstack([columns, *(bends[v] for v in sorted(bends))])
    values, weights = (columns, None) if bends else (whole, table.weights)
    if table.complete and not (bends or transformed.any() or len(table.codes)):
        correlation, n, scarcity = moments_of(table)
    elif table.complete:
        correlation, n, scarcity = _products(values, weights)
    else:
        names = tuple(map(str, range(len(values))))
        expanded = Table(names, (None,) * len(names), values.T, table.codes[:0], weights)
        correlation, n, scarcity = moments_of(expanded, lines, table.names)
    if lines[-1] > source.size:
        columns = np.array(columns)
        for own, axes in whiten(correlation, lines):
            columns[own] = axes.T @ columns[own]
    return Expansion(columns, lines, curves, correlation, n, scarcity, transformed)


def _products(values: Floats, weights: Floats | None) -> Moments:
    """The correlations of columns with no gaps and means near 0."""
    n = values.shape[1] if weights is None else round(weights.sum())
    means = np.average(values, axis=1, weights=weights) * math.sqrt(n)
    products = _gram((values if weights is None else values * np.sqrt(weights)).T)
    scale = 1 / np.sqrt(np.maximum(products.diagonal() - means**2, 1e-300))
    for row, mean, own in zip(products, means, scale, strict=True):  # with no second matrix
        row -= mean * means
        row *= own * scale
    np.fill_diagonal(products, 1)
    return Moments(products, n, 1.0)


def _curves(columns: Floats, lines: Ints, ordered: list[int], normal: Bools) -> dict[int, Floats]:
    """The curves that bear on some other variable, alone or given the lines of all the rest."""
    width, rows = columns.shape
    targets: Any = columns.astype(np.float32)
    if np.isnan(targets.sum()):
        targets[np.isnan(targets)] = 0
    owners, run = np.repeat(np.arange(len(lines) - 1), np.diff(lines)), current()
    partial = None
    if 2 * width < rows and width <= _MOST_PARTIAL:
        precision = np.linalg.inv(targets @ targets.T / rows + 1e-5 * np.eye(width))
        partial = precision / np.sqrt(np.abs(precision.diagonal()))

    def strengths(products: Floats, variables: list[int]) -> Floats:
        """The highest χ² of each variable's curve with any other, over its BIC charge."""
        chi2 = np.square(products).sum(axis=1) / rows
        if partial is not None:
            given = (products.reshape(-1, width) @ partial).reshape(products.shape)
            chi2 = np.maximum(chi2, np.square(given).sum(axis=1) / rows)
        chi2[np.array(variables)[:, None] == owners] = 0
        charges = np.maximum(products.any(axis=2).sum(axis=1), 1) * math.log(rows)
        return np.asarray(chi2.max(axis=1) / (charges + math.log(len(lines))))

    found: dict[int, tuple[float, Floats]] = {}
    for start in range(0, len(ordered), 64):
        some = ordered[start : start + 64]
        if run.expired():
            break
        if quick := [v for v in some if normal[v]]:
            weak = strengths(rough_products(columns[lines[quick]], targets), quick) < 0.7
            some = sorted({*some}.difference(compress(quick, weak)))
        if not some:
            continue
        bends = [curve_columns(columns[lines[v]]) for v in some]
        stacked = np.zeros((len(some), CURVES, rows), np.float32)
        for own, bend in zip(stacked, bends, strict=True):
            own[: len(bend)] = bend
        stacked[np.isnan(stacked)] = 0
        products = (stacked.reshape(-1, rows) @ targets.T).reshape(len(some), CURVES, width)
        for v, bend, strength in zip(some, bends, strengths(products, some).tolist(), strict=True):
            if strength > 1:
                found[v] = strength, bend
        for v in sorted(found, key=lambda v: -found[v][0])[_MOST_CURVED:]:
            del found[v]
    return {v: bend for v, (_, bend) in found.items()}
