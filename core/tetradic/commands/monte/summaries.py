"""Covariances and cell counts of complete rows that arrive in blocks."""

import math
from collections.abc import Iterable

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError

MOST_CODES_HELD = 2**27


def covariance_in(blocks: Iterable[Table]) -> Covariance:
    """Values are taken from the first row, so that large means cost no precision."""
    n = 0
    for block in blocks:
        values = block.as_continuous().numbers
        if not n:
            first, sums, products = values[0], np.zeros(len(values[0])), np.zeros(1)
        shifted = values - first
        with np.errstate(over="ignore", invalid="ignore"):
            n, sums, products = (
                n + block.rows,
                sums + shifted.sum(0),
                products + shifted.T @ shifted,
            )
    with np.errstate(over="ignore", invalid="ignore"):
        return Covariance(block.names, (products - np.outer(sums, sums) / n) / (n - 1), n)


def cell_counts(blocks: Iterable[Table]) -> Table:
    """The distinct rows of discrete data, in order, each weighted by its number of cases."""
    held: list[Table] = []
    waiting = 0
    for block in blocks:
        held.append(block)
        waiting += block.rows
        if waiting > held[0].rows:  # merging only then keeps the total work near one sort
            held, waiting = [_merged(held)], 0
    return _merged(held)


def _merged(tables: list[Table]) -> Table:
    codes = np.hstack([table.codes for table in tables])
    weights = np.concatenate([np.ones(t.rows) if t.weights is None else t.weights for t in tables])
    sizes = [len(levels or ()) for levels in tables[0].levels]
    if math.prod(sizes) < 2**62 and len(sizes) < 32:
        keys = np.ravel_multi_index(tuple(codes), sizes)
    else:
        keys = np.ascontiguousarray(codes.T, ">i2").view(f"V{2 * len(codes)}").ravel()
    _, first, cell = np.unique(keys, return_index=True, return_inverse=True)
    if len(first) * len(codes) > MOST_CODES_HELD:
        raise InputError("there are too many different cells to count. Ask for raw rows.")
    counts = np.bincount(cell, weights).astype(np.float64)
    numbers, codes = np.empty((len(first), 0)), codes.take(first, axis=1)
    return attrs.evolve(tables[0], numbers=numbers, codes=codes, weights=counts)
