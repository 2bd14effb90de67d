"""The degenerate Gaussian score (Andrews and others 2019): each variable is a block of columns."""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.encoding import embed
from tetradic.data.table import Table
from tetradic.running.kernels import in_place, sized
from tetradic.scoring import penalties
from tetradic.scoring.moments import moments_of, whiten
from tetradic.scoring.scorer import Scorer, score_family
from tetradic_plugins.scores.cholesky import RIDGE, Factor, empty_factor, extend


class Blocks(NamedTuple):
    columns: Ints
    factor: Factor
    starts: Ints
    """Where each variable's block begins among the factor's columns."""
    costs: Floats
    n: float
    room: Floats


class BlockRegressions(Scorer):
    """n times the normal mutual information of a variable and its parents, less the costs."""

    def __init__(self, table: Table, penalty: float | None) -> None:
        numbers, starts, _ = embed(table)
        correlation, n, scarcity = moments_of(numbers, starts, table.names)
        self.size, self._n = len(table.names), float(n)
        self._starts, widths = starts, np.diff(starts)
        self.tolerance = 1e-6 + 1e-12 * self._n
        per_parameter, per_edge = penalties(penalty, self._n, self.size)
        self._costs = (per_parameter * np.outer(widths, widths) + per_edge) * scarcity
        self._r = correlation.copy()
        whiten(self._r, starts)
        self._own = self.workspace(0)

    def workspace(self, most_parents: int) -> Blocks:
        factor, widest = empty_factor(self._r, len(self._r)), np.diff(self._starts).max()
        room = np.empty((widest, widest))
        return Blocks(np.arange(self.size), factor, self._starts, self._costs, self._n, room)

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        gains, area = np.empty(self.size), int(np.square(np.diff(self._starts)).sum())
        score = sized(_score, 10 * area * (len(parents) + 2))
        return score(self._own, variable, np.array(parents, np.uint16), gains), gains


@score_family.register(Blocks)
@in_place
def _score(b: Blocks, v: int, parents: Ints, gains: Floats) -> float:
    f, starts, costs = b.factor, b.starts, b.costs[b.columns[v]]
    given = held = 0
    for i in range(len(parents) + 1):
        member, given = b.columns[int(parents[i]) if i < len(parents) else v], held
        for column in range(starts[member], starts[member + 1]):
            if f.members[held] != column:
                extend(f, held, column)
            held += 1
    for u in range(len(gains)):
        first, last = int(starts[b.columns[u]]), int(starts[b.columns[u] + 1])
        gains[u] = 0
        if u != v and 2 * (held + last - first) <= max(b.n, 4):  # or too few cases to fit
            gained = _log_volume(f.rows, given, first, last, -1.0, b.room)
            gained -= _log_volume(f.rows, held, first, last, -1.0, b.room)
            gains[u] = b.n / 2 * gained - costs[b.columns[u]]
    score, last = 0.0, 0
    for parent in parents:
        member, first = b.columns[parent], last
        last += int(starts[member + 1] - starts[member])
        lost = _log_volume(f.inverse, held, first, last, 1.0, b.room)
        lost -= _log_volume(f.inverse, given, first, last, 1.0, b.room)
        gains[parent] = costs[member] - b.n / 2 * lost
        score -= costs[member]
    for j in range(given, held):
        score += b.n * math.log(f.inverse[j, j])
    return float(score)


@in_place
def _log_volume(
    rows: Floats, count: int, first: int, last: int, sign: float, root: Floats
) -> float:
    """log det of BᵀB, or with a negative sign of I − BᵀB, where B is `rows[:count, first:last]`."""
    volume = 0.0
    for i in range(last - first):
        for j in range(i + 1):
            left = 1 + RIDGE if i == j and sign < 0 else 0.0
            for row in range(count):
                left += sign * rows[row, first + i] * rows[row, first + j]
            for k in range(j):
                left -= root[i, k] * root[j, k]
            if i > j:
                root[i, j] = left * root[j, j]
            else:  # the diagonal holds reciprocals, and 0 where only rounding error is left
                root[i, i] = 1 / math.sqrt(left) if left > RIDGE else 0.0
                volume += math.log(max(left, RIDGE))
    return volume
