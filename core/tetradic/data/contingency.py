"""Contingency tables in batches: by bitsets while they are small, by rows once they are large."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats, Ints
from tetradic.data.table import Table
from tetradic.running.kernels import compiled, kernel, worth_compiling

Words = NDArray[np.uint64]

MOST_BITSET_CELLS = 1024
_BLOCK = 320  # words counted at a time, so that the intersections stay in cache


class Counter:
    """Counts the rows of a discrete table. A row with a gap counts only in tables without it."""

    def __init__(self, table: Table) -> None:
        self.sizes = np.array([len(levels or ()) for levels in table.levels], np.int64)
        self.codes = np.ascontiguousarray(table.codes)
        self.weights = np.empty(0) if table.weights is None else table.weights
        self.gaps = self.codes.min(axis=1, initial=0) < 0
        self.first = np.cumsum(self.sizes) - self.sizes

    @cached_property
    def bitsets(self) -> Words:
        """For each level of each variable, the rows that have it."""
        rows = self.codes.shape[1]
        words = _aligned(int(self.sizes.sum()), -(-rows // 512) * 8)
        words[:] = 0
        packed = words.view(np.uint8)
        for level in range(self.sizes.max()):
            having = np.flatnonzero(self.sizes > level)
            codes = self.codes if len(having) == len(self.sizes) else self.codes[having]
            packed[self.first[having] + level, : -(-rows // 8)] = np.packbits(codes == level, 1)
        return words

    def count(self, variables: Ints) -> tuple[Floats, Ints]:
        """One table for each row of column numbers, end to end in C order, and where each starts.

        Consecutive rows that differ only in their last columns share most of the work.
        """
        variables = np.ascontiguousarray(variables, np.int32)
        cells = np.ones(len(variables), np.int64)
        for column in variables.T:
            cells *= self.sizes[column]
        starts = np.zeros(len(cells) + 1, np.int64)
        np.cumsum(cells, out=starts[1:])
        counts = np.zeros(starts[-1])
        by_rows, rest = count_by_rows, np.arange(len(cells))
        if worth_compiling(variables.size * (20 + self.codes.shape[1] / 40)):
            if not len(self.weights) and variables.shape[1] > 1:
                small = cells <= MOST_BITSET_CELLS
                compiled(count_by_bitsets)(
                    self.bitsets, self.first, self.sizes, self.gaps,
                    variables, rest[small], starts, counts,
                )  # fmt: skip
                rest = rest[~small]
            by_rows = compiled(count_by_rows)
        if len(rest):
            by_rows(
                self.codes, self.weights, self.sizes, self.gaps, variables, rest, starts, counts
            )
        return counts, starts


@kernel
def count_by_rows(
    codes: Ints,
    weights: Floats,
    sizes: Ints,
    gaps: NDArray[np.bool_],
    variables: Ints,
    tables: Ints,
    starts: Ints,
    counts: Floats,
) -> None:
    # Whole-column operations keep this fast when it is interpreted too.
    for table in tables:
        cells = starts[table + 1] - starts[table]
        cell = np.zeros(codes.shape[1], np.int64)
        for v in variables[table]:
            cell = cell * sizes[v] + codes[v]
        for v in variables[table]:
            if gaps[v]:
                cell = cell + (codes[v] < 0) * (cells - cell)
        tally = np.bincount(cell, weights) if len(weights) else np.bincount(cell).astype(np.float64)
        for i in range(min(cells, len(tally))):
            counts[starts[table] + i] = tally[i]


@kernel
def _aligned(count: int, words: int) -> Words:
    """Room for bitsets that start on cache lines, where vector loads are twice as fast."""
    room = np.empty(count * words + 8, np.uint64)
    skip = 8 - np.int64(room.ctypes.data) % 64 // 8
    return room[skip : skip + count * words].reshape(count, words)


@kernel
def _population(word: np.uint64) -> np.uint64:
    # LLVM recognises this idiom and emits the processor's own instruction.
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@kernel
def count_by_bitsets(
    bitsets: Words,
    first: Ints,
    sizes: Ints,
    gaps: NDArray[np.bool_],
    variables: Ints,
    tables: Ints,
    starts: Ints,
    counts: Floats,
) -> None:
    # Layer d holds the rows of each occupied cell of the first d variables.
    last = variables.shape[1] - 1
    room = 1
    for table in tables:
        room = max(room, (starts[table + 1] - starts[table]) // sizes[variables[table, last]])
    rows = _aligned(1 + last * room, _BLOCK)
    cell = np.zeros(len(rows), np.int64)
    total = np.zeros(len(rows), np.int64)
    layer = np.zeros(last + 2, np.int64)
    layer[1] = 1
    for w in range(_BLOCK):
        rows[0, w] = ~np.uint64(0)
    for offset in range(0, bitsets.shape[1], _BLOCK):
        words = min(_BLOCK, bitsets.shape[1] - offset)
        previous = -1
        for table in tables:
            shared = 0
            while (
                previous >= 0
                and shared < last
                and variables[table, shared] == variables[previous, shared]
            ):
                shared += 1
            previous = table
            for d in range(shared, last):
                v, new = variables[table, d], layer[d + 1]
                for old in range(layer[d], layer[d + 1]):
                    for level in range(sizes[v]):
                        found = np.uint64(0)
                        having = first[v] + level
                        for w in range(words):
                            both = rows[old, w] & bitsets[having, np.uint64(offset + w)]
                            rows[new, w] = both
                            found += _population(both)
                        if found:
                            cell[new], total[new] = cell[old] * sizes[v] + level, found
                            new += 1
                layer[d + 2] = new
            v = variables[table, last]
            counted = sizes[v] if gaps[v] else sizes[v] - 1
            for old in range(layer[last], layer[last + 1]):
                at, left = starts[table] + cell[old] * sizes[v], total[old]
                for level in range(counted):
                    found = np.uint64(0)
                    having = first[v] + level
                    for w in range(words):
                        found += _population(rows[old, w] & bitsets[having, np.uint64(offset + w)])
                    counts[at + level] += found
                    left -= np.int64(found)
                if not gaps[v]:
                    counts[at + counted] += left
