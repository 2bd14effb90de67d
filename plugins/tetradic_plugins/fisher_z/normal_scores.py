"""Van der Waerden's normal scores."""

import numpy as np
from scipy.special import ndtri

from tetradic.arrays import Floats
from tetradic.data.table import Table


def normal_scores(table: Table) -> Floats:
    """Each value as the normal quantile of its rank among its column's cases. Ties share one."""
    scores = np.full(table.numbers.shape, np.nan, order="F")
    untied = ndtri(np.arange(1, table.rows + 1) / (table.rows + 1))
    for values, out in zip(table.numbers.T, scores.T, strict=True):
        values = np.ascontiguousarray(values)
        order = np.argsort(values)[: np.count_nonzero(values == values)]  # NaN sorts last
        ascending = values[order]
        group = np.concatenate([[0], np.cumsum(ascending[1:] != ascending[:-1])])
        if table.weights is None and group[-1] == table.rows - 1:
            out[order] = untied
        elif len(order):
            cases = np.bincount(group, None if table.weights is None else table.weights[order])
            ranks = cases.cumsum() - (cases - 1) / 2
            out[order] = ndtri(ranks / (cases.sum() + 1))[group]
    return scores
