"""A raw table: columns as they were read, before their types are inferred."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import attrs
import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats, Ints
from tetradic.data.table import Level, Table
from tetradic.errors import InputError

Role: TypeAlias = Literal["continuous", "discrete", "ordinal", "text", "date", "index", "nested"]

EXACT_WHOLE = 2**53
"""From here on, a float cannot tell neighbouring whole numbers apart."""
LINES_PER_FILE = 2**32


class Coded(NamedTuple):
    """A column as its distinct values, and each row's place among them. −1 is missing."""

    labels: Sequence[Level]
    codes: Ints

    @classmethod
    def of_cells(cls, cells: Sequence[Any]) -> Coded:
        """From Python values, of which None is missing."""
        labels = [cell for cell in dict.fromkeys(cells) if cell is not None and cell == cell]
        places = {label: place for place, label in enumerate(labels)}
        return cls(labels, np.array([places.get(cell, -1) for cell in cells], np.int32))

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> Coded:
        """With the labels in order, and whole numbers as integers."""
        # A few rows nearly always show all the values, which saves sorting the rest.
        numbers = np.ascontiguousarray(numbers)
        labels = _distinct(numbers[:: len(numbers) // 512 + 1])
        codes = np.full(len(numbers), -1, np.int16)
        for place, label in enumerate(labels[:8], 1):
            codes += (numbers == label) * np.int16(place)
        places: Ints = codes
        if len(unseen := _distinct(numbers[codes < 0])):
            labels = np.union1d(labels, unseen)
            places = np.where(numbers == numbers, np.searchsorted(labels, numbers), -1)
        return cls([whole(label) for label in labels.tolist()], places)

    def relabelled(self, labels: Sequence[Level | None], order: Sequence[Level]) -> Coded:
        """Each label renamed, and coded by its place in `order`. None becomes missing."""
        places: dict[Level | None, int] = {label: place for place, label in enumerate(order)}
        recoding = [places.get(label, -1) for label in labels]
        if recoding == list(range(len(order))):
            return Coded(order, self.codes)
        narrow = np.min_scalar_type(-len(order) - 1)
        return Coded(order, np.array([*recoding, -1], narrow).take(self.codes))

    @property
    def counts(self) -> Ints:
        return np.bincount(np.add(self.codes, 1, dtype=np.intp), minlength=len(self.labels) + 1)[1:]


Column: TypeAlias = NDArray[Any] | Coded


def whole(number: float) -> int | float:
    """A number as a level: 2, not 2.0."""
    exact = isinstance(number, float) and number.is_integer() and abs(number) < 2**63
    return int(number) if exact else number


def _distinct(numbers: NDArray[Any]) -> NDArray[Any]:
    ordered = np.sort(numbers[numbers == numbers])  # np.unique would load numpy.ma
    return np.concatenate([ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]])


@attrs.frozen(eq=False, slots=False, repr=False)
class Sheet:
    """Named columns. Every command takes one, and types it by its own options."""

    names: tuple[str, ...]
    block: NDArray[Any]
    """Rows × the columns that hold only numbers. NaN is missing."""
    coded: Mapping[int, Coded] = attrs.Factory(dict)
    """The other columns, by position."""
    roles: Mapping[str, Role] = attrs.Factory(dict)
    """What the frame or the file declares a column to be."""
    source: str = ""
    lines: Ints | None = None
    """The line of the file on which each row stands."""
    decimal: str = ""
    """The decimal mark that the file uses, if it shows one."""
    weights: Floats | None = None
    notes: tuple[str, ...] = ()
    """What the reader has to tell, such as the lines that it skipped."""
    order: Sequence[str] = ()
    """The names of the block's columns, if they are not in the order of `names`."""
    value_labels: Mapping[str, Mapping[float, str]] = attrs.Factory(dict)
    """What the file says that a column's codes mean."""
    empty_lines: tuple[int, ...] = ()
    """The lines of the rows that were skipped because every cell is empty."""
    reread: Callable[[Collection[str], bool], Sheet | None] | None = None
    """Reads the file again with these columns as text. Told that they hold only small whole
    numbers, it gives None unless some may have leading zeros."""
    files: tuple[str, ...] = ()
    """If it joins several files, their names. Each has `LINES_PER_FILE` of the line numbers."""
    kind = "mixed"

    @classmethod
    def of_columns(cls, names: Sequence[str], columns: Sequence[Column], **fields: Any) -> Sheet:
        coded = {i: column for i, column in enumerate(columns) if isinstance(column, Coded)}
        numeric = [column for column in columns if not isinstance(column, Coded)]
        rows = len(next(iter(coded.values())).codes) if coded else 0
        block = np.array(numeric, np.float64).T if numeric else np.empty((rows, 0))
        return cls(tuple(names), block, coded, **fields)

    @classmethod
    def of_table(cls, table: Table) -> Sheet:
        """A table whose types count as declared, so that options can override them."""
        coded: dict[int, Coded] = {}
        roles: dict[str, Role] = dict.fromkeys(table.names, "continuous")
        for i, (name, levels) in enumerate(zip(table.names, table.levels, strict=True)):
            if levels is not None:
                coded[i] = Coded(levels, table.codes[table.places[i]])
                roles[name] = "ordinal" if name in table.ordinal else "discrete"
        return cls(table.names, table.numbers, coded, roles, weights=table.weights)

    def __repr__(self) -> str:
        return f"<Sheet: {self.rows} rows of {len(self.names)} columns>"

    @property
    def rows(self) -> int:
        return len(self.block)

    @cached_property
    def places(self) -> dict[str, int]:
        """Where in the block each column of numbers lies."""
        numeric = (name for i, name in enumerate(self.names) if i not in self.coded)
        return {name: place for place, name in enumerate(self.order or numeric)}

    @cached_property
    def labelled(self) -> dict[str, Coded]:
        """The other columns, by name."""
        return {self.names[i]: column for i, column in self.coded.items()}

    def column(self, name: str) -> Column:
        return self.block[:, self.places[name]] if name in self.places else self.labelled[name]

    def spelt(self, names: Collection[str]) -> Sheet:
        """With these columns as the file spells them, since 1.1 and 1.10 are different labels."""
        if self.reread is None or self.lines is None:
            return self
        numbers = {}
        for name in set(self.names).intersection(names):
            if isinstance(column := self.column(name), Coded):
                column = np.array([x for x in column.labels if not isinstance(x, str)], np.float64)
            if len(column):
                numbers[name] = column
        plain = not any(
            ((np.abs(x - np.rint(x)) > 0) | (np.abs(x) >= EXACT_WHOLE)).any()
            for x in numbers.values()
        )
        if not numbers or (again := self.reread(numbers.keys(), plain)) is None:
            return self
        if again.rows != self.rows and again.lines is not None:
            again = again.take(np.searchsorted(again.lines, self.lines))
        known = {name: again.labelled[name] for name in numbers if name in again.labelled}
        texts = {i: known[name] for i, name in enumerate(self.names) if name in known}
        order = [name for name in self.places if name not in known]
        block = self.block[:, [self.places[name] for name in order]]
        return attrs.evolve(self, block=block, order=order, coded={**self.coded, **texts})

    def take(self, rows: Ints) -> Sheet:
        """These rows."""
        return attrs.evolve(
            self,
            block=self.block[rows],
            coded={i: Coded(labels, codes[rows]) for i, (labels, codes) in self.coded.items()},
            lines=None if self.lines is None else self.lines[rows],
            weights=None if self.weights is None else self.weights[rows],
        )

    def error(self, message: str, name: str, row: int | np.integer[Any]) -> InputError:
        """An error that names a cell."""
        source, line = self.source, f"row {row + 1}"
        if self.lines is not None:
            file, number = divmod(int(self.lines[row]), LINES_PER_FILE)
            source, line = self.files[file] if self.files else source, f"line {number}"
        return InputError(message, ", ".join(filter(None, [source, line, f"column '{name}'"])))


def numbered(count: int) -> tuple[str, ...]:
    """Names for columns that have none."""
    return tuple([f"x{i}" for i in range(1, count + 1)])
