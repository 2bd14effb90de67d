"""Splits delimited text into rows of cells, and finds its separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from tetradic.data.cells import is_number
from tetradic.errors import InputError

SEPARATORS = "\t;|, :"
"""In order of preference. A space stands for any run of spaces and tabs."""
_SAMPLE_ROWS = 120
SAMPLE_COLUMNS = 24
_REMARK = re.compile(r"\s*(//|```|sep=.\W*$)")


class Row(NamedTuple):
    line: int
    """The number of its last line."""
    cells: list[str]


def split_rows(text: str, separator: str, first: int, source: str) -> Iterator[Row]:
    """The rows that hold anything. `first` is the number of the text's first line."""
    lines = text.split("\n")
    if "//" in text or "```" in text or "sep=" in text:
        lines = ["" if _REMARK.match(line) else line for line in lines]
    rows: Iterator[tuple[int, list[str]]]
    if '"' not in text:
        rows = enumerate((x.split(None if separator == " " else separator) for x in lines), first)
    else:
        rows = _split_quoted(lines, separator, first, source)
    return (Row(line, cells) for line, cells in rows if any(map(str.strip, cells)))


def _split_quoted(
    lines: list[str], separator: str, first: int, source: str
) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    ended = (f"{line}\n" for line in [*lines, ""])
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
    begun = first
    try:
        for cells in reader:
            if cells and reader.line_num > len(lines):
                raise csv.Error
            yield first + reader.line_num - 1, cells
            begun = first + reader.line_num
    except csv.Error:
        raise InputError(
            'a quotation mark (") opens a cell that never ends. Close or remove it.',
            f"{source}, line {begun}",
        ) from None


def first_rows(text: str, separator: str) -> list[Row]:
    """A sample, which stops short of any cell that the end of the text cuts in two."""
    rows: list[Row] = []
    try:
        for row in islice(split_rows(text, separator, 1, ""), _SAMPLE_ROWS):
            rows.append(row)
    except InputError:
        pass
    return rows


def separator_of(text: str) -> str:
    """The one that gives rows of the most even length, and the cleanest cells."""
    if stated := re.match(r'"?sep=([\t;|,: ])', text):
        return stated[1]
    present = [separator for separator in SEPARATORS if separator in text] or [","]
    return present[0] if len(present) == 1 else max(present, key=lambda s: _merit(text, s))


def _merit(text: str, separator: str) -> float:
    rows = [row.cells for row in first_rows(text, separator)]
    if not rows or max(map(len, rows)) < 2:
        return 0
    width = usual_width(rows)
    even = 1.0 if is_triangular(rows) else sum(len(cells) == width for cells in rows) / len(rows)
    cells = [cell.strip() for cells in rows[:2] + rows[2:][-6:] for cell in cells[:SAMPLE_COLUMNS]]
    clean = sum(not re.search("[\t;|,]", cell) or is_number(cell) for cell in cells) / len(cells)
    # Text holds spaces and colons too often for a narrow lead to count.
    return (even + clean) * (width > 1 or is_triangular(rows)) - 0.01 * (separator in " :")


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width))


def is_triangular(rows: Sequence[Sequence[str]]) -> bool:
    body = rows[1:]
    if len(body) > 2 and len(body[0]) > len(body[1]):  # names below a sample size
        body = body[1:]
    return (
        len(body) > 1 and len(body[0]) < 3 and {len(b) - len(a) for a, b in pairwise(body)} == {1}
    )
