"""Scores of discrete families, from their contingency tables."""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.data.contingency import (
    MOST_BITSET_CELLS,
    Counter,
    Words,
    count_by_bitsets,
    count_by_rows,
)
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.running.kernels import compiled, kernel, worth_compiling
from tetradic.scoring.scorer import Scorer, score_family

MOST_CELLS = 2**24
_CELLS_PER_CASE = 10  # no parent is added that would make a sparser table than this
_AT_A_TIME = 2**20
_BRIEF = 2 * 10**7  # rows × variables that bitsets count in a few milliseconds


class Tables(NamedTuple):
    """A `Counter`'s arrays, and the costs. With no bitsets, tables are counted by rows."""

    columns: Ints
    codes: Ints
    weights: Floats
    sizes: Ints
    gaps: Bools
    first: Ints
    bitsets: Words
    per_parameter: float
    per_edge: float
    prior: float
    most_cells: int


class Multinomials(Scorer):
    """The log-likelihood, or with prior cases the BDeu, less costs for parameters and edges."""

    def __init__(
        self, table: Table, per_parameter: float, per_edge: float, prior_cases: float = 0.0
    ) -> None:
        self.size, self._table, self._counter = len(table.names), table, Counter(table)
        self.tolerance = 1e-6 + 1e-12 * table.n
        self._costs = float(per_parameter), float(per_edge), float(prior_cases)

    def _tables(self, fast: bool) -> Tables:
        c, most = self._counter, min(max(_CELLS_PER_CASE * self._table.n, 1000), MOST_CELLS)
        bitsets = c.bitsets if fast and not len(c.weights) else np.empty((0, 0), np.uint64)
        arrays = c.codes, c.weights, c.sizes, c.gaps, c.first, bitsets
        return Tables(np.arange(self.size), *arrays, *self._costs, int(most))

    def workspace(self, most_parents: int) -> Tables | None:
        """None if a family takes so long that a kernel would pass the time limit."""
        counter = self._counter
        by_rows = len(counter.weights) or int(counter.sizes.max()) ** 3 > MOST_BITSET_CELLS
        brief = counter.codes.size * (30 if by_rows else 1) < _BRIEF
        return self._tables(True) if brief else None

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        cells = math.prod(self._counter.sizes[[*parents, variable]].tolist())
        if cells > MOST_CELLS:
            raise InputError(
                f"the {len(parents)} parents of '{self._table.names[variable]}' make a table of "
                f"over {MOST_CELLS} cells. Require fewer edges into it, or use --score mixed-bic."
            )
        steps = (len(parents) + 2) * (20 + self._table.rows / 40) + 15 * cells
        fast, gains = worth_compiling(self.size * steps), np.empty(self.size)
        score = compiled(_score) if fast else _score
        return score(self._tables(fast), variable, np.array(parents, np.uint16), gains), gains


@score_family.register(Tables)
@kernel
def _score(t: Tables, v: int, parents: Ints, gains: Floats) -> float:
    k, levels = len(parents), int(t.sizes[t.columns[v]])
    members = np.empty((1, k + 1), np.int32)
    for u in range(len(gains)):
        gains[u] = u != v  # until it is known, 1 marks a variable that may be added
    for i in range(k):
        members[0, i], gains[parents[i]] = t.columns[parents[i]], 0
    members[0, k] = t.columns[v]
    own = _count(t, members)[0]
    fit = _fit(own, levels, 1, t.prior)
    cost = t.per_parameter * len(own) * (1 - 1 / levels)
    done = 0
    while done < len(gains):
        done = _try_adding(t, members[0], len(own), fit, cost, done, gains)
    inner = len(own)
    for i in range(k):
        size = int(t.sizes[members[0, i]])
        inner //= size
        fewer = np.zeros(len(own) // size)
        for outer in range(len(fewer) // inner):
            for level in range(size):
                for j in range(inner):
                    fewer[outer * inner + j] += own[(outer * size + level) * inner + j]
        saved = cost * (1 - 1 / size) + t.per_edge
        gains[parents[i]] = _fit(fewer, levels, 1, t.prior) - fit + saved
    return float(fit - cost - k * t.per_edge)


@kernel
def _try_adding(
    t: Tables, members: Ints, cells: int, fit: float, cost: float, u: int, gains: Floats
) -> int:
    """Find the gains of as many variables from u on as memory allows. Return the next one."""
    tables = np.empty((len(gains), len(members) + 1), np.int32)
    tried, count, total = np.empty(len(gains), np.int64), 0, 0
    while u < len(gains) and total < _AT_A_TIME:
        size = t.sizes[t.columns[u]]
        extra = cost * (size - 1) + t.per_edge
        if gains[u] and extra < -fit and cells * size <= t.most_cells:  # no fit is above 0
            for i in range(len(members)):
                tables[count, i] = members[i]
            tables[count, len(members)], tried[count] = t.columns[u], u
            gains[u], count, total = -fit - extra, count + 1, total + cells * size
        else:
            gains[u] = 0
        u += 1
    counts, starts = _count(t, tables[:count])
    for i in range(count):
        levels, size = t.sizes[members[-1]], t.sizes[tables[i, len(members)]]
        gains[tried[i]] += _fit(counts[starts[i] : starts[i + 1]], levels, size, t.prior)
    return u


@kernel
def _count(t: Tables, tables: Ints) -> tuple[Floats, Ints]:
    starts, ways = np.zeros(len(tables) + 1, np.int64), np.empty((2, len(tables)), np.int64)
    small = large = 0
    for i in range(len(tables)):
        cells = 1
        for column in tables[i]:
            cells *= t.sizes[column]
        starts[i + 1] = starts[i] + cells
        if len(t.bitsets) and tables.shape[1] > 1 and cells <= MOST_BITSET_CELLS:
            ways[0, small], small = i, small + 1
        else:
            ways[1, large], large = i, large + 1
    counts = np.zeros(starts[-1])
    by_bitsets, by_rows = ways[0, :small], ways[1, :large]
    if small:
        count_by_bitsets(t.bitsets, t.first, t.sizes, t.gaps, tables, by_bitsets, starts, counts)
    count_by_rows(t.codes, t.weights, t.sizes, t.gaps, tables, by_rows, starts, counts)
    return counts, starts


@kernel
def _fit(counts: Floats, levels: int, step: int, prior: float) -> float:
    """How well the other variables predict the one whose levels lie `step` cells apart."""
    share, fit = prior / len(counts), 0.0
    empty_cell = math.lgamma(share) if prior else 0.0
    empty_row = math.lgamma(share * levels) if prior else 0.0
    for block in range(0, len(counts), levels * step):
        for first in range(block, block + step):
            total = row = 0.0
            for level in range(levels):
                count = counts[first + level * step]
                if count > 0:
                    total += count
                    if prior:
                        row += math.lgamma(count + share) - empty_cell
                    else:
                        row += count * math.log(count)
            if total > 0 and prior:
                fit += row - (math.lgamma(total + share * levels) - empty_row)
            elif total > 0:
                fit += row - total * math.log(total)
    return fit
