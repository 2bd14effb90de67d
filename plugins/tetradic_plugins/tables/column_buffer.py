"""Collects a table's columns as its blocks are read, holding each number only once."""

import mmap
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.cells import MISSING
from tetradic.data.sheet import Coded, Column, Sheet


class ColumnBuffer:
    """Numbers go straight into one array. Text is kept by block, and joined at the end."""

    def __init__(self, numeric: Sequence[int]) -> None:
        """The columns that may hold numbers, in the order in which to store them."""
        self._places = {i: place for place, i in enumerate(numeric)}
        self._numbers = np.empty((len(self._places), 0))
        self._texts: dict[int, dict[int, Coded]] = defaultdict(dict)  # by column, then block
        self._lines: list[Ints] = []
        self._rows = 0

    def add(self, columns: Sequence[Column], lines: Ints, share: float) -> None:
        """`share` is how much of the file has been read, which tells how much room to make."""
        start, end = self._rows, self._rows + len(lines)
        if end > self._numbers.shape[1]:
            room = end if share >= 1 else int(end / share * 1.05)
            self._numbers, old = _allocated(len(self._places), room), self._numbers
            self._numbers[:, :start] = old[:, :start]
        for i, column in enumerate(columns):
            if isinstance(column, Coded):
                self._texts[i][len(self._lines)] = column
            else:
                self._numbers[self._places[i], start:end] = column
        self._lines.append(lines)
        self._rows = end

    def is_blank(self, i: int) -> bool:
        if i in self._texts:
            return all(str(label).strip() in MISSING for label in self._joined(i).labels)
        return bool(np.isnan(self._numbers[self._places[i], : self._rows]).all())

    def sheet(self, names: Mapping[int, str]) -> Sheet:
        """These columns, under these names."""
        coded = {position: self._joined(i) for position, i in enumerate(names) if i in self._texts}
        numeric = [i for i in self._places if i in names and i not in self._texts]
        places = [self._places[i] for i in numeric]
        rows, flat = self._rows, self._numbers.reshape(-1)
        for new, old in enumerate(places):  # closes up the spare room, in place
            flat[new * rows : (new + 1) * rows] = self._numbers[old, :rows]
        block = flat[: len(places) * rows].reshape(len(places), rows).T
        lines, order = np.concatenate(self._lines), [names[i] for i in numeric]
        return Sheet(tuple(names.values()), block, coded, lines=lines, order=order)

    def _joined(self, i: int) -> Coded:
        parts, start = [], 0
        for block, lines in enumerate(self._lines):
            if (part := self._texts[i].get(block)) is None:
                part = Coded.of_numbers(self._numbers[self._places[i], start : start + len(lines)])
            parts.append(part)
            start += len(lines)
        order = list(dict.fromkeys(label for part in parts for label in part.labels))
        places = {label: place for place, label in enumerate(order)}
        narrow = np.min_scalar_type(-len(order) - 1)
        recodings = ([*map(places.get, part.labels), -1] for part in parts)
        codes = [
            part.codes.astype(narrow)
            if recoding[:-1] == list(range(len(part.labels)))
            else np.array(recoding, narrow).take(part.codes)
            for recoding, part in zip(recodings, parts, strict=True)
        ]
        return Coded(order, np.concatenate(codes))


def _allocated(columns: int, rows: int) -> Floats:
    """A large array on ordinary pages: with numpy's huge ones, spare room costs memory and time."""
    if columns * rows < 1 << 22:
        return np.empty((columns, rows))
    pages = mmap.mmap(-1, 8 * columns * rows, access=mmap.ACCESS_COPY)
    return np.frombuffer(pages).reshape(columns, rows)
