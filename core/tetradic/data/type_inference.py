"""Infers each column's type, and sets aside IDs, dates and free text."""

import re
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats
from tetradic.data import labels
from tetradic.data.cells import is_date
from tetradic.data.checks.counts import with_counts
from tetradic.data.checks.remarks import flag
from tetradic.data.labels import MOST_CODES
from tetradic.data.read_options import ReadOptions
from tetradic.data.selection import Marks, Selection
from tetradic.data.sheet import EXACT_WHOLE, Coded, Column, Sheet
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.running import current

MOST_LEVELS = 10_000
_MOST_UNASKED_LEVELS = 1_000
ID_NAME = re.compile(r"(?i:(.*[\W_])?id|id[\W_].*|(sub(j|ject)?|case|user|row)id)|.*[a-z]I[dD]")
_CHUNK = 1 << 16  # cells converted at a time, so that they stay in cache


class TypeInference:
    """Types a raw table. If `choosy`, columns that are no variables go to `aside`, with why."""

    def __init__(
        self,
        sheet: Sheet,
        reading: ReadOptions,
        selection: Selection,
        choosy: bool,
        questions: bool = True,
        every_row: bool = False,
    ) -> None:
        self.selection = selection = with_counts(sheet, selection)
        self.choosy, self.questions = choosy, questions
        self.decimal = {"point": ".", "comma": ",", None: ""}[reading.decimal]
        self.aside: dict[str, str] = {}
        self.sheet = sheet = _with_gaps(sheet.spelt(_labelled(sheet, selection)), selection.missing)
        if selection.weights is not None:
            self.sheet = attrs.evolve(sheet, weights=self._weights(selection.weights))
        if self.sheet.weights is not None and not (every_row or self.sheet.weights.all()):
            self.sheet = self.sheet.take(np.flatnonzero(self.sheet.weights))
        self._permutations: list[str] = []

    def table(self) -> Table:
        sheet, names, types = self.sheet, self.selection.names, self.selection.types
        if (table := self._all_codes()) is not None:
            return table
        top = sheet.block[:16]
        fractional = ((top != np.rint(top)) & (top == top)).any(axis=0).tolist()
        settled: dict[str, Column] = {}
        for name in names:
            plain = name in sheet.places and fractional[sheet.places[name]]
            if not plain or name in types or name in sheet.roles:
                settled[name] = self._settle(name)
        if len(self._permutations) == 1:  # several such columns are ranks
            self.aside[self._permutations[0]] = "id"
        names = [name for name in names if name not in self.aside]
        coded = {n: c for n, c in settled.items() if isinstance(c, Coded) and n not in self.aside}
        codes = np.empty((len(coded), sheet.rows), np.int16)
        for row, (name, column) in zip(codes, coded.items(), strict=True):
            if len(column.labels) > MOST_LEVELS:
                raise InputError(
                    f"'{name}' has {len(column.labels):,} categories, and the limit is "
                    f"{MOST_LEVELS:,}. Leave it out with {flag('drop', [name])}.",
                    sheet.source,
                )
            row[:] = column.codes
        return Table(
            tuple(names),
            tuple([tuple(coded[name].labels) if name in coded else None for name in names]),
            self._numbers([name for name in names if name not in coded], settled),
            codes,
            sheet.weights,
            frozenset(name for name in coded if self._type(name) == "ordinal"),
        )

    def _type(self, name: str) -> str:
        return self.selection.types.get(name) or self.sheet.roles.get(name, "")

    def _numbers(self, names: list[str], settled: dict[str, Column]) -> Floats:
        sheet = self.sheet
        order = list(sheet.places)
        first = sheet.places.get(names[0], 0) if names else 0
        if names == order[first : first + len(names)]:
            block = sheet.block[:, first : first + len(names)]
            if len(names) == len(order) or block.flags.f_contiguous:
                return block.astype(np.float64, copy=False)
        numbers = np.empty((sheet.rows, len(names)), order="F")

        def fill(places: range) -> None:
            for place in places:
                name = names[place]
                numbers[:, place] = settled[name] if name in settled else sheet.column(name)

        parts = 4 if numbers.size > 100 * _CHUNK else 1
        current().map(fill, [range(part, len(names), parts) for part in range(parts)])
        return numbers

    def _all_codes(self) -> Table | None:
        """The table, in a few passes, if the sheet is one block of small codes."""
        sheet, names = self.sheet, self.selection.names
        if sheet.block.dtype.kind not in "iu" or sheet.coded or sheet.roles or not sheet.rows:
            return None
        if any(kind != "discrete" for kind in self.selection.types.values()) or not names:
            return None
        chosen = slice(None) if len(names) == len(sheet.names) else [sheet.places[n] for n in names]
        codes = np.empty((len(names), sheet.rows), np.int16)
        step = max(_CHUNK // len(names), 64) if sheet.block.flags.c_contiguous else 1 << 14
        for start in range(0, sheet.rows, step):
            chunk = sheet.block[start : start + step, chosen]
            if not 0 <= np.bitwise_or.reduce(chunk, axis=None) < 16:
                return None
            codes[:, start : start + step] = chunk.astype(np.int8).T
        levels = []
        for name, row, top in zip(names, codes, codes.max(axis=1).tolist(), strict=True):
            seen = int(np.bitwise_or.reduce(1 << row[:1024].view(np.uint16)))
            if seen != (2 << top) - 1:
                seen = int(np.bitwise_or.reduce(1 << row.view(np.uint16)))
            levels.append([value for value in range(top + 1) if seen >> value & 1])
            if len(levels[-1]) > MOST_CODES and name not in self.selection.types:
                return None
            for value in reversed(range(top)):
                if not seen >> value & 1:
                    row -= row > value
        return attrs.evolve(Table.discrete(names, levels, codes), weights=sheet.weights)

    def _settle(self, name: str) -> Column:
        column, kind = self.sheet.column(name), self._type(name)
        role = self.sheet.roles.get(name, "")
        if role in ("date", "index", "nested") and self._set_aside(name, role):
            return column
        if isinstance(column, Coded):
            column = self._read_labels(name, column)
        if not isinstance(column, Coded):
            if role not in ("continuous", "ordinal") and self._is_no_variable(name, column):
                return column
            if kind in ("discrete", "ordinal"):
                column = Coded.of_numbers(column)
            elif kind != "continuous":
                column = _codes_or_numbers(column)
        if isinstance(column, Coded) and kind == "ordinal":
            given = self.selection.orders.get(name, [])
            worded = any(isinstance(label, str) for label in column.labels)
            if given or (worded and role != "ordinal"):
                return labels.in_order(name, column, given, self.sheet.source)
        return column

    def _set_aside(self, name: str, reason: str) -> bool:
        if self.choosy and name not in self.selection.named:
            self.aside[name] = reason
        return name in self.aside

    def _read_labels(self, name: str, column: Coded) -> Column:
        """The numbers that a column of text shows, or else its categories."""
        sheet, kind, role = self.sheet, self._type(name), self.sheet.roles.get(name)
        declared, written = role in ("discrete", "ordinal"), len(column.labels)
        column = labels.cleaned(column, self.selection.missing.within(name), declared)
        if declared and kind != "continuous":
            if len(column.labels) > 10 and sheet.weights is None:
                used = np.count_nonzero(column.counts)
                if used > max(0.9 * sheet.rows, 10) or ID_NAME.fullmatch(name):
                    self._set_aside(name, "id")
            return column
        values = labels.label_values(sheet, name, column, self.decimal)
        if not np.isnan(values).any():
            return self._numbers_or_labels(name, column, values, written)
        if not all(isinstance(label, str) for label in column.labels):  # 1 beside "1" and "2+"
            column = labels.as_text(column)
            values = labels.label_values(sheet, name, column, self.decimal)
        if name in self.selection.named and kind in ("discrete", "ordinal"):
            return column
        if kind == "continuous" and (name in self.selection.named or role == "continuous"):
            raise labels.stray_error(sheet, name, column, values)
        if (reason := self._no_category(name, column, values)) and self._set_aside(name, reason):
            return column
        if labels.has_strays(column, values):
            raise labels.stray_error(sheet, name, column, values)
        if reason and self.choosy:
            raise InputError(
                f"'{name}' holds {'dates' if reason == 'date' else 'free text or IDs'}. Leave it "
                f"out, or take each value as a category with {flag('discrete', [name])}.",
                sheet.source,
            )
        if self.questions:
            labels.refuse_respellings(sheet, name, column)
        return column

    def _numbers_or_labels(self, name: str, column: Coded, values: Floats, written: int) -> Column:
        """A column whose every label shows a number. As categories, no label may change."""
        kind, numbers = self._type(name), np.append(values, np.nan)[column.codes]
        # Text that a frame declares is categories, even if the categories are digits.
        most = 20 if kind == "text" and written == len(values) else MOST_CODES
        few = 0 < len(values) <= most and bool((values == np.rint(values)).all())
        long = bool((np.abs(values) >= EXACT_WHOLE).any())
        if kind == "continuous":
            as_text = False
        elif kind == "ordinal" and name not in self.selection.orders:
            as_text = labels.merge_as_numbers(column, values)
        elif kind in ("discrete", "ordinal"):
            as_text = labels.change_as_numbers(column, values) and np.isfinite(values).all().item()
        elif few:
            as_text = long or any(re.fullmatch(r"0\d+", str(label)) for label in column.labels)
        else:
            as_text = long and labels.merge_as_numbers(column, values)
        if as_text:
            if long and len(values) > most:
                self._set_aside(name, "id")
            elif not few:
                self._is_no_variable(name, numbers)
            return labels.by_value(column)
        if few and kind != "continuous" and _whole(values):
            levels = [int(value) for value in values]
            return column.relabelled(levels, sorted(set(levels)))
        return np.asarray(numbers)

    def _no_category(self, name: str, column: Coded, values: Floats) -> str:
        """Why text is not a set of categories, if it is not."""
        distinct, sample = len(column.labels), column.labels[:: len(column.labels) // 200 + 1]
        if sum(is_date(str(label)) for label in sample) > 0.8 * len(sample):
            return "date"
        if distinct > MOST_CODES and ID_NAME.fullmatch(name):
            return "id"
        if distinct < 5 or labels.has_strays(column, values):
            return ""
        present = column.codes >= 0
        cases = (present if self.sheet.weights is None else self.sheet.weights[present]).sum()
        many = distinct > min(max(cases / 2, 10), _MOST_UNASKED_LEVELS) or distinct == cases
        return "text" if many else ""

    def _is_no_variable(self, name: str, numbers: NDArray[Any]) -> bool:
        """Sets aside whole numbers that count the rows, are called IDs, or are dates (20200131)."""
        if (
            not self.choosy
            or name in self.selection.named
            or not _whole(sample := _sample(numbers))
        ):
            return False
        distinct = len(set(sample.tolist()))
        if distinct > MOST_CODES and ID_NAME.fullmatch(name):
            return self._set_aside(name, "id")
        if distinct and 19000000 < sample.min() <= sample.max() < 21000000:
            days, months = sample % 100, sample // 100 % 100
            if ((days >= 1) & (days <= 31) & (months >= 1) & (months <= 12)).all():
                return self._set_aside(name, "date")
        if distinct == len(sample) >= 10 and self.sheet.weights is None:
            numbers = numbers[numbers == numbers].astype(np.float64)
            steps = np.diff(numbers)
            dense = len(numbers) >= 20 and np.ptp(numbers) < 2 * len(numbers) and _whole(numbers)
            if (steps == 1).all() or (dense and (steps > 0).all()):
                return self._set_aside(name, "id")
            if dense and np.diff(np.sort(numbers)).all():
                self._permutations.append(name)
        return False

    def numeric(self, name: str) -> Floats:
        """A column that has to hold numbers."""
        column = self.sheet.column(name)
        if not isinstance(column, Coded):
            return column.astype(np.float64)
        column = labels.cleaned(column, self.selection.missing.within(name), declared=False)
        values = labels.label_values(self.sheet, name, column, self.decimal)
        if np.isnan(values).any():
            raise labels.stray_error(self.sheet, name, column, values)
        numbers: Floats = np.append(values, np.nan)[column.codes]
        return numbers

    def _weights(self, name: str) -> Floats:
        if self.sheet.weights is not None:
            raise InputError("these data have counts already. Leave out --weights.")
        return counts_in(self.sheet, name, self.numeric(name))


def _labelled(sheet: Sheet, selection: Selection) -> list[str]:
    """The columns whose spelling matters: categories, and numbers too long for a float."""
    if sheet.reread is None:
        return []
    top = np.abs(sheet.block[:: sheet.rows // 16 + 1])
    long = ((top >= EXACT_WHOLE) & (top < 1e40)).any(axis=0).tolist()
    return [
        name
        for name in selection.names
        if selection.types.get(name) != "continuous"
        and (name in selection.types or (name in sheet.places and long[sheet.places[name]]))
    ]


def _with_gaps(sheet: Sheet, marks: Marks) -> Sheet:
    if not marks:
        return sheet
    block = np.array(sheet.block, np.float64, order="F")
    for name, place in sheet.places.items():
        block[np.isin(block[:, place], marks.numbers(name)), place] = np.nan
    return attrs.evolve(sheet, block=block)


def counts_in(sheet: Sheet, name: str, weights: Floats) -> Floats:
    """Frequency weights, checked."""
    if not (valid := (weights >= 0) & (weights < 1e15) & (weights == np.rint(weights))).all():
        row = np.argmin(valid)
        found = "missing" if np.isnan(weights[row]) else f"{weights[row]:g}"
        raise sheet.error(
            f"a weight counts cases, so it is a whole number, 0 or more; this one is {found}. "
            "Correct it. Survey weights are not counts, and cannot be used.",
            name,
            row,
        )
    return weights


def _sample(numbers: NDArray[Any]) -> NDArray[Any]:
    sample = numbers[:: len(numbers) // 256 + 1]
    return np.asarray(sample[sample == sample])


def _codes_or_numbers(numbers: NDArray[Any]) -> Column:
    """Whole numbers with few values are codes."""
    if _whole(sample := _sample(numbers)) and len(set(sample.tolist())) <= MOST_CODES:
        coded = Coded.of_numbers(numbers)
        if 0 < len(coded.labels) <= MOST_CODES and _whole(np.array(coded.labels, np.float64)):
            return coded
    return numbers


def _whole(numbers: NDArray[Any]) -> bool:
    return bool(((np.abs(numbers) < 2.0**63) & (numbers == np.rint(numbers))).all())
