"""Expands variables into columns: normal scores for skew, and natural splines for curves."""

from functools import cache, lru_cache
from statistics import NormalDist

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.table import Table

KNOTS = np.array([0.01, 0.12, 0.3, 0.5, 0.7, 0.88, 0.99])
"""As quantiles of a variable's distinct values."""

CURVES = len(KNOTS) - 2
"""How many columns a curve has beyond its line."""


def standardised(columns: Floats, weights: Floats | None = None) -> Floats:
    """Each row with mean 0 and variance 1 over what is not NaN. A constant becomes 0."""
    gaps = np.isnan(columns)
    gappy = bool(gaps.any())
    out = np.where(gaps, 0, columns) if gappy else np.array(columns, order="C")
    weights = np.ones(out.shape[1]) if weights is None else weights
    cases = np.maximum(~gaps @ weights if gappy else weights.sum(), 1e-300)
    out /= np.maximum(np.maximum(out.max(axis=1), -out.min(axis=1)), 1e-300)[:, None]
    out -= (out @ weights / cases)[:, None]
    if gappy:
        out[gaps] = 0
    spread = np.sqrt(np.einsum("ij,ij,j->i", out, out, weights) / cases)
    out /= np.where(spread > 1e-14, spread, np.inf)[:, None]
    if gappy:
        out[gaps] = np.nan
    return np.asarray(out)


@lru_cache(4)
def _untied_scores(size: int) -> Floats:
    return _normal_quantiles(np.arange(1.0, size + 1), size)


def _normal_quantiles(ranks: Floats, cases: float) -> Floats:
    shares = (ranks / (cases + 1)).tolist()
    return np.fromiter(map(NormalDist().inv_cdf, shares), float, len(shares))


def normal_scores(columns: Floats, weights: Floats | None = None) -> Floats:
    """Van der Waerden's scores: the normal quantile of each value's rank in its row."""
    scores, size = np.full(columns.shape, np.nan), columns.shape[1]
    for values, out in zip(columns, scores, strict=True):
        values = np.ascontiguousarray(values)
        order = np.argsort(values)[: np.count_nonzero(values == values)]  # NaN sorts last
        ascending = values[order]
        group = np.concatenate([[0], np.cumsum(ascending[1:] != ascending[:-1])])
        if weights is None and group[-1] == size - 1:
            out[order] = _untied_scores(size)
        elif len(order):
            cases = np.bincount(group, None if weights is None else weights[order])
            out[order] = _normal_quantiles(cases.cumsum() - (cases - 1) / 2, cases.sum())[group]
    return scores


def curve_columns(x: Floats, quantiles: Floats = KNOTS) -> Floats:
    """Rows that, with the standardised x and a constant, span its natural cubic splines.

    They have variance 1, and are uncorrelated with x and each other. Few values give fewer rows.
    """
    seen = x == x
    known = x if seen.all() else x[seen]
    ascending = np.sort(known)
    distinct = ascending[np.concatenate([[True], ascending[1:] > ascending[:-1]])[: len(known)]]
    if len(distinct) < 3 or len(known) < 4 * len(quantiles):
        return np.empty((0, len(x)))
    at = quantiles * (len(distinct) - 1)
    below = at.astype(int)
    knots = distinct[below] + (at - below) * (distinct[below + 1] - distinct[below])
    inside = known.clip(knots[0], knots[-1])
    hinges = np.maximum(inside - knots[:-1, None], 0)
    # Each cubic goes on along its tangent, so that outliers have no more pull than on a line.
    cubics = hinges + 3 * np.maximum(known - inside, 0)
    cubics *= hinges
    cubics *= hinges
    cubics /= (knots[-1] - knots[:-1])[:, None]
    raw = np.empty((len(quantiles), len(known)))
    raw[0], raw[1] = 1, known
    np.subtract(cubics[:-1], cubics[-1], out=raw[2:])
    products = raw @ raw.T / len(known)
    slopes = np.linalg.solve(products[:2, :2], products[:2, 2:])
    sizes = np.sqrt(np.maximum(products.diagonal()[2:], 1e-300))
    rest = (products[2:, 2:] - products[2:, :2] @ slopes) / np.outer(sizes, sizes)
    variances, axes = np.linalg.eigh(rest)
    kept = variances > 1e-11
    axes = axes[:, kept] / np.sqrt(variances[kept]) / sizes[:, None]
    found = np.vstack([-slopes @ axes, axes]).T @ raw
    if len(known) == len(x):
        return np.asarray(found)
    columns = np.full((len(found), len(x)), np.nan)
    columns[:, seen] = found
    return columns


def _waves(x: Floats, out: Floats) -> Floats:
    np.square(x, out=out[0])
    np.cos(2.5 * x, out=out[1])
    np.sin(1.5 * x, out=out[2])
    np.sin(3 * x, out=out[3])
    return out


@cache
def _for_normals() -> Floats:
    """The weights of 1, x and the waves that make those orthonormal for a standard normal x."""
    x = np.linspace(-8, 8, 321)
    density = np.exp(-x * x / 2) / np.exp(-x * x / 2).sum()
    terms = np.vstack([np.ones(len(x)), x, _waves(x, np.empty((4, len(x))))])
    return np.linalg.inv(np.linalg.cholesky((terms * density) @ terms.T))[2:]


def rough_products(columns: Floats, targets: Floats) -> Floats:
    """The sums of products of four quick curves of each column with each of the targets.

    The curves stand in for the splines of a normal variable. The result is columns × 4 × targets.
    """
    x, against = columns.astype(np.float32), targets.astype(np.float32).T
    terms = np.empty((5, *x.shape), np.float32)
    terms[0] = x
    _waves(x, terms[1:])  # type: ignore[arg-type]
    products = (terms.reshape(-1, x.shape[1]) @ against).reshape(5, len(x), -1)
    weights = _for_normals()
    found = np.tensordot(weights[:, 1:], products, 1) + weights[:, :1, None] * against.sum(axis=0)
    return np.asarray(found.transpose(1, 0, 2))


def sample_rows(table: Table, columns: Floats, starts: Ints, most: int) -> Ints | slice:
    """At most so many rows, each standing for as many cases. No order of the table changes them.

    `columns` are the table's, standardised. Variable v begins at `starts[v]`.
    """
    if table.weights is None and table.rows <= most:
        return slice(None)
    key = np.zeros(table.rows)
    for v, place in enumerate(table.places.tolist()):
        if table.type_of(v) == "discrete":  # by how rare each category is, whatever its code
            codes = table.codes[place] + 1
            key += np.sqrt(np.bincount(codes, table.weights) / table.n)[codes]
        else:
            key += np.nan_to_num(np.abs(columns[starts[v]]))
    order = np.argsort(key.round(9), kind="stable")
    ends = np.cumsum(np.ones(table.rows) if table.weights is None else table.weights[order])
    count = min(most, table.n)
    return np.asarray(order[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)])
