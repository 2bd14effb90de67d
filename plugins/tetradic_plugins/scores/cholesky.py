"""A Cholesky factor that grows by one regressor at a time."""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import in_place

RIDGE = 1e-10
"""Added to each variance, so that an exact relation has a large score, not an infinite one."""


class Factor(NamedTuple):
    """Of the columns last regressed on. The next set shares its first rows."""

    correlation: Floats
    members: Ints
    """Ended by −1."""
    rows: Floats
    """Each column's covariance with each member's standardised residual."""
    inverse: Floats
    """Of the factor itself."""


def empty_factor(correlation: Floats, most_members: int) -> Factor:
    room = most_members + 1
    members, rows = np.full(room, -1, np.int32), aligned(room, len(correlation))
    return Factor(np.ascontiguousarray(correlation), members, rows, np.zeros((room, room)))


def aligned(rows: int, columns: int) -> Floats:
    """Rows at least this long, each starting a cache line, so that no vector load spans two."""
    columns += -columns % 8
    room = np.empty(rows * columns + 8)
    start = -room.ctypes.data % 64 // 8
    return room[start : start + rows * columns].reshape(rows, columns)


@in_place
def extend(f: Factor, k: int, parent: int) -> None:
    """Make `parent` the factor's member number k."""
    r, rows, inverse = f.correlation, f.rows, f.inverse
    size, left = len(r), 1 + RIDGE
    for j in range(k):
        left -= rows[j, parent] ** 2
    scale = 1 / math.sqrt(max(left, RIDGE))
    new = rows[k]
    for u in range(size):
        new[u] = r[parent, u] * scale
    for j in range(0, k - 3, 4):
        a, b = rows[j, parent] * scale, rows[j + 1, parent] * scale
        c, d = rows[j + 2, parent] * scale, rows[j + 3, parent] * scale
        for u in range(size):
            new[u] -= a * rows[j, u] + b * rows[j + 1, u] + c * rows[j + 2, u] + d * rows[j + 3, u]
    for j in range(k - k % 4, k):
        a = rows[j, parent] * scale
        for u in range(size):
            new[u] -= a * rows[j, u]
    for i in range(k):
        total = 0.0
        for j in range(i, k):
            total += rows[j, parent] * inverse[j, i]
        inverse[k, i] = -total * scale
    inverse[k, k] = scale
    f.members[k], f.members[k + 1] = parent, -1
