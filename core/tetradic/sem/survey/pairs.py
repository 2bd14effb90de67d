"""The second step for ordinal data: polychoric, polyserial and Pearson correlations.

Each comes from the rows that have both variables, with what one case adds to it, directly and
through the margins.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.sem.polychoric import FAR, LIMIT, along, cells_and_scores, estimate, normal_density
from tetradic.sem.survey.margins import Margin, interval
from tetradic.sem.survey.samples import keep_going


def from_tables(
    margins: Sequence[Margin], a: Ints, b: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """For pairs of items without covariates: the correlations, and the influence of each cell.

    Influence is indexed by the pair and the two kinds of row.
    """
    size = max(margin.levels for margin in margins) + 1
    cuts, pulls = np.full((len(margins), size), FAR), np.zeros((len(margins), size, size - 2))
    for v, margin in enumerate(margins):
        cuts[v, : margin.levels] = -FAR, *margin.estimates
        pulls[v, : margin.levels + 1, : margin.levels - 1] = margin.influence
    levels = np.array([margin.levels for margin in margins])
    counts = _cross_tables(np.array([margin.kinds for margin in margins]), size, weights)
    counts *= (np.arange(size) < levels[:, None])[:, :, None, None]
    counts *= np.arange(size) < levels[:, None]
    rho, influence = np.empty(len(a)), np.zeros((len(a), size, size))
    for start in range(0, len(a), 2**16 // size**2):
        keep_going()
        own = slice(start, start + 2**16 // size**2)
        i, j = a[own], b[own]
        tables, x, y = counts[i, :-1, j, :-1], cuts[i], cuts[j]
        filled = _without_empty_cells(tables, (levels[i] == 2) & (levels[j] == 2))
        rho[own] = r = estimate(filled, x, y, _rough(filled))
        cells, scores = cells_and_scores(r, x, y)
        scores *= tables > 0
        total, per_cell = influence[own], tables * scores / cells
        total[:, :-1, :-1] = scores
        total -= pulls[i] @ _through(per_cell, r, x, y)
        total -= (pulls[j] @ _through(per_cell.mT, r, y, x)).mT
        total /= (tables * scores**2).sum(axis=(1, 2), keepdims=True)
    return rho, influence


def _cross_tables(kinds: Ints, size: int, weights: Floats) -> Floats:
    """[item, kind, item, kind]. Single precision counts whole numbers exactly."""
    counts = np.zeros((len(kinds) * size,) * 2)
    for start in range(0, len(weights), 4096):
        keep_going()
        own = weights[start : start + 4096]
        marks = kinds[:, None, start : start + 4096] == np.arange(size)[:, None]
        marks = marks.reshape(len(counts), -1)
        block = marks.astype(np.float32) if (own == 1).all() else marks * np.sqrt(own)
        counts += block @ block.T
    return counts.reshape(len(kinds), size, len(kinds), size)


def _without_empty_cells(tables: Floats, binary: np.ndarray) -> Floats:
    """A 2 × 2 table's one empty cell gets half a case, and its margins stay, as in lavaan."""
    empty = (tables[:, :2, :2] == 0) & binary[:, None, None]
    signs = np.array([[1, -1], [-1, 1]])
    shift = (empty * signs).sum(axis=(1, 2)) * (empty.sum(axis=(1, 2)) == 1) / 2
    tables = tables.copy()
    tables[:, :2, :2] += shift[:, None, None] * signs
    return np.maximum(tables, 0)


def _rough(tables: Floats) -> Floats:
    """The correlation of the levels' ranks, a little enlarged."""
    shares = tables / tables.sum(axis=(1, 2), keepdims=True)
    rows, columns = shares.sum(axis=2), shares.sum(axis=1)
    x, y = (margin.cumsum(axis=1) - margin / 2 - 0.5 for margin in (rows, columns))
    spread = np.sqrt((rows * x * x).sum(axis=1) * (columns * y * y).sum(axis=1))
    return np.asarray(1.15 * np.einsum("pi,pij,pj->p", x, shares, y) / np.maximum(spread, 1e-9))


def _through(per_cell: Floats, rho: Floats, x: Floats, y: Floats) -> Floats:
    """The summed products of the correlation's score with that of each threshold in `x`."""
    sums = (-np.diff(per_cell, axis=1) * along(rho, x, y)).sum(axis=2)
    return np.asarray(sums * normal_density(x[:, 1:-1]))[:, :, None]


def from_rows(a: Margin, b: Margin, weights: Floats) -> tuple[float, Floats]:
    """For any pair: the correlation of the errors, and each row's influence."""
    if b.levels and not a.levels:
        a, b = b, a
    rows = np.flatnonzero(a.seen & b.seen)
    x, y, weights = a.place[:, a.kinds[rows]], b.place[:, b.kinds[rows]], weights[rows]
    scores_at = _polychoric if b.levels else _polyserial if a.levels else _pearson
    limit = LIMIT if a.levels else 1 - 1e-7
    rho, last = 0.0, None
    for _ in range(100):  # the secant method, where the slope falls as it should
        keep_going()
        scores, by_x, by_y = scores_at(rho, x, y)
        slope, information = float(weights @ scores), float(weights @ scores**2)
        secant = 0 if last is None else (last[1] - slope) / (rho - last[0])
        step, room = slope / (secant if secant > 0 else information), (1 - abs(rho)) * 0.7
        moved = min(max(rho + min(max(step, -room), room), -limit), limit)
        if abs(moved - rho) < 1e-7 * room:
            break
        rho, last = moved, (rho, slope)
    influence = np.zeros(len(a.kinds))
    influence[rows] = scores
    for margin, by_place in ((a, by_x), (b, by_y)):
        jacobians = margin.jacobians[:, margin.kinds[rows]]
        products = np.einsum("cr,cre->e", by_place * (weights * scores), jacobians)
        influence -= (margin.influence @ products)[margin.kinds]
    return rho, influence / information


Scores = tuple[Floats, Floats, Floats]
"""The slopes of each row's log-likelihood: in the correlation, and in each margin's place."""


def _polychoric(rho: float, x: Floats, y: Floats) -> Scores:
    r, ends = np.full(x.shape[1], rho), ((0, 0), (1, 1))
    cuts = [np.pad(bounds.T, ends, constant_values=(-FAR, FAR)) for bounds in (x, y)]
    cell, scores = (table[:, 1, 1] for table in cells_and_scores(r, *cuts))
    by_x = along(r, *cuts)[:, :, 1].T * normal_density(x) * [[-1], [1]] / cell
    by_y = along(r, *cuts[::-1])[:, :, 1].T * normal_density(y) * [[-1], [1]] / cell
    return scores, by_x, by_y


def _polyserial(rho: float, x: Floats, y: Floats) -> Scores:
    z, left = y[0], 1 - rho * rho
    bounds = (x - rho * z) / left**0.5
    by_x = normal_density(bounds) * [[-1], [1]] / (interval(bounds) * left**0.5)
    by_y = np.array([-z - rho * by_x.sum(axis=0), -np.ones(len(z))])
    return (by_x * (rho * x - z)).sum(axis=0) / left, by_x, by_y


def _pearson(rho: float, x: Floats, y: Floats) -> Scores:
    u, v, left, ones = x[0], y[0], 1 - rho * rho, np.ones(x.shape[1])
    by_u, by_v = (rho * v - u) / left, (rho * u - v) / left
    return rho / left + by_u * by_v, np.array([by_u, -ones]), np.array([by_v, -ones])
