"""Tells a column that counts each row's cases from one that measures something."""

import math
import re
from collections.abc import Collection, Sequence

import attrs
import numpy as np

from tetradic.data.checks.remarks import flag
from tetradic.data.labels import MOST_CODES
from tetradic.data.selection import Selection
from tetradic.data.sheet import Coded, Sheet
from tetradic.errors import InputError

CELL_COUNT = "cell_count"
"""The column in which a saved table of cells keeps its counts. A biologist may use the name too."""
ROW_CASES = "cases_in_row"
"""The column in which any other saved table keeps its weights."""

_COUNT_NAMES = {"count", "counts", "freq", "frequency", "n", "cases", "weight", "weights"}
_LARGEST_CODE = 20


def with_counts(sheet: Sheet, selection: Selection) -> Selection:
    """The selection, with the counts of a saved table as its weights."""
    if selection.weights is not None or sheet.weights is not None:
        return selection
    for name in (ROW_CASES, CELL_COUNT):
        if name in sheet.names and name not in selection.settled:
            others = [other for other in sheet.names if other != name]
            if name == ROW_CASES or (_is_count(sheet, name) and are_cells(sheet, others)):
                names = [other for other in selection.names if other != name]
                return attrs.evolve(selection, weights=name, names=names)
    return selection


def refuse_unweighted(sheet: Sheet, selection: Selection) -> None:
    """Ask about a likely count. All the columns are evidence, whichever of them are in use."""
    if sheet.weights is not None:
        return
    for name in sheet.names:
        suspect = name == CELL_COUNT or name.lower() in _COUNT_NAMES
        if not suspect or name in selection.settled or not _is_count(sheet, name):
            continue
        if name == CELL_COUNT:
            doubt = f"'{name}' may count each row's cases, or be a measurement"
        elif any(_is_cross_table(sheet, {name, *more}) for more in ((), selection.dropped)):
            doubt = f"each row is a different cell, and '{name}' looks like its count"
        else:
            continue
        raise InputError(
            f"{doubt}. Use {flag('weights', [name])}, "
            f"or {flag('continuous', [name])} if it is no count of cases.",
            sheet.source,
        )


def are_cells(sheet: Sheet, names: Sequence[str]) -> bool:
    """Whether these columns hold categories, with no combination twice."""
    columns = [_categories(sheet, name) for name in names]
    codes = [column.codes for column in columns if column is not None]
    return 0 < len(codes) == len(names) and np.unique(codes, axis=1).shape[1] == sheet.rows


def _is_cross_table(sheet: Sheet, apart: Collection[str]) -> bool:
    """Whether the rows are a good share of all combinations. Row names and gaps do not count."""
    sizes = {}
    for name in (name for name in sheet.names if name not in apart):
        column = sheet.column(name)
        coded = column if isinstance(column, Coded) else Coded.of_numbers(column)
        if any(isinstance(label, float) for label in coded.labels):
            return False
        if 1 < len(coded.labels) < sheet.rows:
            sizes[name] = len(coded.labels)
    full = len(sizes) > 1 and math.prod(sizes.values()) <= 20 * sheet.rows
    return full and are_cells(sheet, list(sizes))


def _categories(sheet: Sheet, name: str) -> Coded | None:
    column = sheet.column(name)
    coded = column if isinstance(column, Coded) else Coded.of_numbers(column)
    numbers = [label for label in coded.labels if not isinstance(label, str)]
    small = len(numbers) <= MOST_CODES or max(map(abs, numbers)) <= _LARGEST_CODE
    return coded if small and all(isinstance(number, int) for number in numbers) else None


def _is_count(sheet: Sheet, name: str) -> bool:
    if isinstance(column := sheet.column(name), Coded):
        return all(re.fullmatch(r"[\d\s,.']+", str(label)) for label in column.labels)
    return bool((column == np.abs(np.rint(column))).all())
