"""The columns that the adaptive score works on: each variable's line, and curves as needed."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.data.encoding import embed
from tetradic.data.table import Table
from tetradic.running import current
from tetradic.scoring.basis import CURVES, curve_columns, normal_scores, sample_rows, standardised
from tetradic.scoring.moments import Moments, moments_of, whiten
from tetradic.scoring.negentropy import negentropy, non_normality

_MOST_ROWS, _MOST_CELLS = 50_000, 2**24  # of the sample from which shapes are judged
_NEIGHBOURS, _MOST_JUDGED = 6, 50
_CLEARLY = 0.12  # what normal scores must gain for each case; chance gave up to half of it
_MOST_CURVED = 500  # variables


class Source:
    """A table as standardised columns, with a sample of its rows."""

    def __init__(self, table: Table) -> None:
        numbers, self.lines, _ = embed(table)
        self.table, self.size = table, len(table.names)
        self.whole = standardised(numbers.values.T, table.weights)
        most = min(max(_MOST_CELLS // (len(self.whole) + CURVES * self.size), 2000), _MOST_ROWS)
        self.rows = sample_rows(table, self.whole, self.lines, most)
        self.skewed, self.measured, self.untied = np.zeros((3, self.size), bool)
        for v in np.flatnonzero(~table.is_discrete).tolist():
            known = self.whole[self.lines[v], self.rows]
            known = known if table.complete else known[known == known]
            self.skewed[v] = non_normality(known) > math.log(self.size) / 2
            ascending = np.sort(known)
            self.measured[v], self.untied[v] = (_ties_under(ascending, x) for x in (1 / 6, 1 / 50))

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
            return self.skewed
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


def _ties_under(ascending: Floats, share: float) -> bool:
    """Whether no value is this common, as one is after coarse rounding or at a detection limit."""
    run = max(int(len(ascending) * share), 1)
    return not (ascending[run:] == ascending[:-run]).any()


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


def expand(source: Source, transformed: Bools, curved: bool) -> Expansion:
    """The columns, with normal scores for the transformed variables."""
    table, lines, whole = source.table, source.lines, source.whole
    if transformed.any():
        whole = whole.copy()
        whole[lines[:-1][transformed]] = source.scores[transformed[source.skewed]]
    columns = whole[:, source.rows]
    ordered = [v for v in range(source.size) if table.type_of(v) != "discrete"]
    bends = _curves(columns, lines, ordered) if curved else {}
    curves = lines[-1] + np.cumsum([0, *(len(bends.get(v, ())) for v in range(source.size))])
    if bends:
        columns = np.vstack([columns, *(bends[v] for v in sorted(bends))])
    values, weights = (columns, None) if bends else (whole, table.weights)
    if table.complete:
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
    products = (values if weights is None else values * weights) @ values.T
    scale = 1 / np.sqrt(np.maximum(products.diagonal() - means**2, 1e-300))
    for row, mean, own in zip(products, means, scale, strict=True):  # with no second matrix
        row -= mean * means
        row *= own * scale
    np.fill_diagonal(products, 1)
    return Moments(products, n, 1.0)


def _curves(columns: Floats, lines: Ints, ordered: list[int]) -> dict[int, Floats]:
    """The curves that bear on some other variable, alone or given the lines of all the rest."""
    width, rows = columns.shape
    targets = np.where(columns == columns, columns, 0)
    if 2 * width < rows:
        precision = np.linalg.inv(targets @ targets.T / rows + 1e-8 * np.eye(width))
        rest = (precision / np.sqrt(precision.diagonal())[:, None]) @ targets
        targets = np.vstack([targets, rest], dtype=np.float32)
    targets, owners = targets.astype(np.float32), np.repeat(range(len(lines) - 1), np.diff(lines))
    found: dict[int, tuple[float, Floats]] = {}
    for start in range(0, len(ordered), 32):
        if current().expired():
            break
        some = ordered[start : start + 32]
        bends = [curve_columns(columns[lines[v]]) for v in some]
        stacked = np.vstack(bends, dtype=np.float32)
        stacked[np.isnan(stacked)] = 0
        chi2, end = (stacked @ targets.T) ** 2 / rows, 0
        for v, bend in zip(some, bends, strict=True):
            own = chi2[end : (end := end + len(bend))].sum(axis=0).reshape(-1, width)
            strength = float(own[:, owners != v].max())
            if len(bend) and strength > len(bend) * math.log(rows) + math.log(len(lines)):
                found[v] = strength, bend
        for v in sorted(found, key=lambda v: -found[v][0])[_MOST_CURVED:]:
            del found[v]
    return {v: bend for v, (_, bend) in found.items()}
