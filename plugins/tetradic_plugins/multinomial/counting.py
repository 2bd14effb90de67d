"""Counts each variable's table given its parents. Small tables share one pass."""

import math
from collections.abc import Sequence

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.models.bayes import MOST_CELLS
from tetradic.running import current

Family = tuple[int, ...]
"""A variable's parents and then itself, as columns."""

_SHARED_CELLS = 2**15 - 1  # so that a cell's number fits the type of a code
_BLOCK = 2**18  # rows at a time, so that their cells stay in cache


def count_families(data: Table, families: Sequence[Family]) -> list[Floats]:
    """Each family's table, from the rows that are complete in it."""
    sizes = [len(levels or ()) for levels in data.levels]
    cells = [math.prod(sizes[v] for v in family) for family in families]
    if max(cells) > MOST_CELLS or sum(cells) > 4 * MOST_CELLS:
        *parents, child = (data.names[v] for v in families[cells.index(max(cells))])
        raise InputError(
            f"the table of '{child}' given {listed(parents, 40)} would have {max(cells):,} cells, "
            "too many to hold. Remove parents or merge categories."
        )
    room = min(_SHARED_CELLS, data.rows // 16) if data.complete else 0
    groups: list[tuple[list[int], list[int]]] = []  # columns, and the families that they serve
    for i in sorted(range(len(families)), key=lambda i: -cells[i]):
        for columns, served in sorted(groups[-16:], key=lambda g: len({*families[i]} - {*g[0]})):
            if math.prod(sizes[v] for v in {*columns, *families[i]}) <= room:
                columns += [v for v in families[i] if v not in columns]
                served.append(i)
                break
        else:
            groups.append((list(families[i]), [i]))

    def count(group: tuple[list[int], list[int]]) -> dict[int, Floats]:
        columns, served = group
        table = _tally(data, columns, [sizes[v] for v in columns])
        margins = {}
        for i in served:
            axes = [columns.index(v) for v in families[i]]
            moved = np.moveaxis(table, axes, range(len(axes)))
            margins[i] = moved.reshape(*moved.shape[: len(axes)], -1).sum(axis=-1)
        return margins

    parts = current().map(count, groups) if data.rows > _BLOCK else map(count, groups)
    found = {i: table for part in parts for i, table in part.items()}
    return [found[i] for i in range(len(families))]


def _tally(data: Table, columns: list[int], shape: list[int]) -> Floats:
    counts = np.zeros(math.prod(shape))
    step = max(_BLOCK, len(counts))
    for start in range(0, data.rows, step):
        rows = slice(start, start + step)
        cell = data.codes[columns[0], rows].astype("i2" if len(counts) <= _SHARED_CELLS else "i4")
        for v, size in zip(columns[1:], shape[1:], strict=True):
            cell *= size
            cell += data.codes[v, rows]
        weights = None if data.weights is None else data.weights[rows]
        if not data.complete:
            whole = (data.codes[columns, rows] >= 0).all(axis=0)
            cell, weights = cell[whole], None if weights is None else weights[whole]
        counts += np.bincount(cell, weights, len(counts))
    return counts.reshape(shape)
