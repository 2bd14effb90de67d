"""The sepsets: for each pair without an edge, the set that separated it."""

import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.adjacency import Skeleton


class Separators:
    """By rank, not by column. A pair with no stored set has the empty one."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._size = size = len(skeleton.rank)
        batches = [queries for queries, _ in skeleton.separations]
        width = max((queries.shape[1] for queries in batches), default=2)
        table = np.full((sum(map(len, batches)) + 1, width), -1, np.int32)
        table[-1, :2], row = size, 0  # a last row that no pair matches
        for queries in batches:
            table[row : row + len(queries), : queries.shape[1]] = skeleton.rank[queries]
            row += len(queries)
        keys = self._keys_of(table[:, 0], table[:, 1])
        self._rows = np.argsort(keys)
        self._keys, self._table = keys[self._rows], table
        self._known: dict[int, list[int]] = {}

    def _keys_of(self, x: Ints, y: Ints) -> Ints:
        return np.asarray(np.minimum(x, y).astype(np.int64) * self._size + np.maximum(x, y))

    def rows(self, x: Ints, y: Ints) -> Ints:
        """The set of each pair, padded with -1."""
        keys = self._keys_of(x, y)
        places = self._keys.searchsorted(keys)
        return self._table[np.where(self._keys[places] == keys, self._rows[places], -1), 2:]

    def of(self, x: int, y: int) -> list[int]:
        key = x * self._size + y if x < y else y * self._size + x
        if key not in self._known:
            place = self._keys.searchsorted(key)
            row = self._table[self._rows[place], 2:].tolist() if self._keys[place] == key else ()
            self._known[key] = [z for z in row if z >= 0]
        return self._known[key]
