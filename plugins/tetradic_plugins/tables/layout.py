"""Works out from its first lines how a delimited table is laid out."""

import re
from collections.abc import Sequence
from itertools import chain, islice, pairwise
from typing import NamedTuple

from tetradic.data.cells import MISSING, decimal_mark, is_number, number_in, tidy
from tetradic.data.labels import MOST_CODES
from tetradic.data.sheet import numbered
from tetradic.errors import InputError
from tetradic.io.rows import (
    SAMPLE_COLUMNS,
    Row,
    first_rows,
    is_triangular,
    separator_of,
    split_rows,
    usual_width,
)
from tetradic.running import current

_UNIT = re.compile(r"\(.*\)|\[.*\]")


class Layout(NamedTuple):
    separator: str
    names: tuple[str, ...]
    """An index column has the empty name."""
    header: list[str]
    """The header's cells as they stand, since joined files repeat them."""
    skip: int
    """The number of lines above the first row of data."""
    decimal: str
    worded: frozenset[int]
    """The columns that hold more than plain numbers in the first rows."""
    few: frozenset[int]
    """The columns that have few values in the first rows, and so are likely codes."""
    digits: frozenset[int]
    """Those of them that hold single digits."""
    marks: frozenset[str]
    """The marks of missing values in the first rows."""
    triangular: bool
    """Whether each row is one cell longer than the last, as in half a matrix."""


def layout_of(text: str, source: str, separator: str = "") -> Layout:
    """The header is the first full row; titles above it and units below it are skipped."""
    separator = separator or separator_of(text)
    rows = [Row(line, [*map(tidy, cells)]) for line, cells in first_rows(text, separator)]
    if not rows:
        list(split_rows(text, separator, 1, source))  # says so if a quotation mark is the cause
        raise InputError("it is empty. Check that the file was saved.", source)
    if triangular := is_triangular([row.cells for row in rows]):
        names, top, start = rows[0].cells, 0, 1
        width = len(names) + (len(rows[1].cells) == 2 and bool(names[0]) and len(rows) > len(names))
    else:
        width = usual_width([row.cells for row in rows[len(rows) > 2 :]])
        names, top, start = _header(rows, width, source)
    body = [row.cells for row in rows[start:]]
    if len(names) == width - 1 and any(len(cells) == width and cells[-1] for cells in body):
        firsts = [cells[0] for cells in body]
        if len(set(firsts)) < len(firsts) or any("." in x and is_number(x) for x in firsts):
            raise InputError(
                f"the header has {len(names)} names, but the rows have {width} cells. Add the "
                "missing name; with decimal commas, separate the cells by semicolons.",
                f"{source}, line {rows[top].line}",
            )
        names = ["", *names]  # as R writes row names
    elif len(names) > 1 and not names[-1] and len(names) == width + 1:
        names = names[:-1]
    if top:
        current().warn(f"Skipped {_span(rows[:top])} of {source}, above the header.")
    if start > top + 1:
        current().warn(f"Skipped {_span(rows[top + 1 : start])} of {source}, as units or labels.")
    cells = [cell for cells in body for cell in cells[:SAMPLE_COLUMNS]]
    commas = any("," in cell and is_number(cell) for cell in cells)
    decimal = "." if not commas and separator != ";" else decimal_mark(cells)
    plain = re.compile(rf"[-+]?(?!0\d)(\d+[{decimal} ]?\d*|[{decimal} ]\d+)([eE][-+]?\d+)?")
    worded = {
        i for cells in body for i, x in enumerate(cells) if not (x in MISSING or plain.fullmatch(x))
    }
    header = rows[top].cells if start > top else []
    skip = rows[start - 1].line if start else 0
    values = [set(column) - MISSING for column in zip(*body, strict=False)]
    few = frozenset(i for i, own in enumerate(values) if len(own) <= MOST_CODES)
    digits = frozenset(i for i in few if values[i] and values[i] <= set("0123456789"))
    marks = MISSING.intersection(chain.from_iterable(body)) - {""}
    return Layout(
        separator,
        tuple(names),
        header,
        skip,
        decimal,
        frozenset(worded),
        few,
        digits,
        marks,
        triangular,
    )


def column_names(layout: Layout) -> list[str]:
    """Only the first column can do without a name, as an index."""
    return [name or (f"column {i + 1}" if i else "") for i, name in enumerate(layout.names)]


def _span(rows: Sequence[Row]) -> str:
    return f"line {rows[0].line}" if len(rows) == 1 else f"lines {rows[0].line} to {rows[-1].line}"


def _header(rows: Sequence[Row], width: int, source: str) -> tuple[list[str], int, int]:
    """The names, the row that holds them, and the first row of data."""
    rows = [Row(line, _uncommented(cells, width)) for line, cells in rows]
    body = [row.cells for row in rows[len(rows) // 3 + 1 :] if len(row.cells) == width]
    columns = list(islice(zip(*body, strict=True), SAMPLE_COLUMNS))
    numeric = [i for i, cells in enumerate(columns) if _mostly_numbers(cells[-30:])]
    used = sum(map(any, zip(*body, strict=True))) or width

    def words(row: Row) -> int:
        """How many of the columns of numbers hold a word here, if none holds a number."""
        cells = [row.cells[i] for i in numeric if i < len(row.cells)]
        return 0 if any(map(is_number, cells)) else sum(cell not in MISSING for cell in cells)

    def full(row: Row) -> bool:
        filled = sum(map(bool, row.cells))
        remark = len(row.cells) < width and (len(row.cells) == 1 or row.cells[0].startswith("#"))
        fits = len(row.cells) >= width - 1 and not any(row.cells[width:])
        return fits and filled > used / 2 and not remark

    top = next((i for i, row in enumerate(rows) if full(row)), 0)
    for i in range(top + 1, min(top + 12, len(rows) // 2)):  # details of an export, then a gap
        apart = rows[i].line > rows[i - 1].line + 1 and rows[i + 1].line == rows[i].line + 1
        if apart and full(rows[i]) and words(rows[i]) == len(numeric) > 0:
            top = i
            break
    if _is_data(rows[top].cells, [row.cells for row in rows[top + 1 :]], numeric):
        if top and (words(rows[top - 1]) or (not numeric and len(rows[top - 1].cells) > 1)):
            if len(rows[top - 1].cells) == width:
                return rows[top - 1].cells, top - 1, top
            raise InputError(
                f"the header has {len(rows[top - 1].cells)} names, but the rows have {width} "
                "cells. Give each column one name, in quotes if it holds the separator.",
                f"{source}, line {rows[top - 1].line}",
            )
        current().warn(f"{source} has no header, so its columns are named x1, x2 and so on.")
        return list(numbered(width)), top, top
    start = top + 1
    while start < len(rows) - 1 and start < top + 4:
        cells, names = rows[start].cells, rows[top].cells
        filled = [cell for cell in cells if cell]
        units = all(map(_UNIT.fullmatch, filled)) and not any(map(is_number, filled))
        better = _distinct(cells) == len(cells) > _distinct(names) + (not names[0])
        groups = better and not any(x in column for x, column in zip(cells, columns, strict=False))
        if groups and words(rows[start]) == len(numeric) and (numeric or _repeats(columns)):
            top = start
        elif not (units or words(rows[start]) > max(1, len(numeric) // 3)):
            break
        start += 1
    return rows[top].cells, top, start


def _uncommented(cells: list[str], width: int) -> list[str]:
    """numpy writes the header behind a #."""
    if cells[0] == "#" and len(cells) == width + 1:
        return cells[1:]
    if len(cells) == width and re.match("# (?!of )", cells[0]):
        return [cells[0][2:], *cells[1:]]
    return cells


def _distinct(cells: Sequence[str]) -> int:
    return len(set(cells) - {""})


def _repeats(columns: Sequence[Sequence[str]]) -> bool:
    return any(len(set(cells)) < len(cells) / 3 for cells in columns)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if cell not in MISSING]
    return sum(map(is_number, present)) > len(present) / 2


def _is_data(cells: list[str], below: list[list[str]], numeric: list[int]) -> bool:
    """Whether the first full row is a case, and so the table has no header."""
    below = [other for other in below if other != cells and len(other) == len(cells)]
    shown = cells[:SAMPLE_COLUMNS]
    recurs = [any(other[i] == cell for other in below) for i, cell in enumerate(shown)]
    if not numeric:
        telling = [r for i, r in enumerate(recurs) if _repeats([[other[i] for other in below]])]
        return (len(shown) > 1 and all(recurs)) or (len(telling) > 1 and all(telling))
    numeric = [i for i in numeric if i < len(cells)]
    own = [cells[i] for i in numeric if cells[i] not in MISSING]
    if not own or not all(map(is_number, own)):
        return False
    # Names can be numbers that count up, as years and pandas' own column names do.
    values = [number_in(cell) or 0 for cell in own if cell.isdecimal()]
    steps = {b - a for a, b in pairwise(values)}
    counting = len(values) == len(own) and len(steps) == 1 and min(steps) > 0
    strangers = sum(not recurs[i] for i in numeric)
    years = min(values, default=0) > 1500
    likely = len(own) > 2 and (values[:2] == [0, 1] or years or not cells[0])
    if counting and (len(own) > 5 or (strangers and (likely or values == [0, 1]))):
        return False
    # Or any whole numbers, above columns that have none.
    lower = [other[i] for other in below[:20] for i in numeric if other[i] not in MISSING]
    fractions = len(lower) > 20 and sum(map(str.isdecimal, lower)) < len(lower) / 20
    return not (fractions and len(values) == len(own) > 2)
