"""Tetrad's covariance file: its /covariance line is optional, and it may have any separator."""

import re
from itertools import islice

from tetradic.data.cells import is_number, tidy
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io.rows import first_rows, separator_of, split_rows
from tetradic_plugins.tetrad_formats import sections
from tetradic_plugins.tetrad_formats.words import quote

_END = r'(?:[ \t,;]|"")*+\n'
_OPENING = re.compile(
    rf'(?i)(?:\s*+(?://|```).*\n)*+\s*+("?/covariance"?{_END}\s*+)?"?(\d+)"?{_END}'
)


def recognises(head: str) -> bool:
    """A sample size, names, and then half a matrix or a square one; not a year above a table."""
    if not (opening := _OPENING.match(head)):
        return False
    body = head[opening.end() :]
    rows = [_filled(cells) for _, cells in first_rows(body, separator_of(body))]
    numeric = [cells for cells in rows[1:] if all(map(is_number, cells))]
    triangle = bool(opening[1]) or len(rows) < 2 or len(rows[1]) == 1
    return triangle or 0 < len(numeric) <= len(rows[0])


def of_text(text: str, source: str) -> Inputs:
    """Rewrites it, line for line, as a plain /covariance section."""
    if not (opening := _OPENING.match(text)):
        raise InputError("a covariance file begins with the sample size.", source)
    body, above = text[opening.end() :], opening[0].count("\n")
    lines = body.split("\n")
    separator = _separator(lines)
    if separator != " ":
        rows = [(n, _filled(cells)) for n, cells in split_rows(body, separator, above + 1, source)]
        size = sum(all(map(is_number, cells)) for _, cells in rows[1:])
        lines = [""] * len(lines)
        for i, (line, cells) in enumerate(rows):
            named = i == 0 and len(cells) == size
            lines[line - above - 1] = " ".join(map(quote, cells) if named else cells)
    lines = [
        row.replace(",", ".") if "," in row and all(map(is_number, row.split())) else row
        for row in lines
    ]
    return sections.of_text(f"/covariance {opening[2]}" + "\n" * above + "\n".join(lines), source)


def _filled(cells: list[str]) -> list[str]:
    return [tidy(cell) for cell in cells if cell.strip()]


def _separator(lines: list[str]) -> str:
    """What stands between the first two numbers of the matrix's second row."""
    row = next(islice(filter(str.strip, lines), 2, None), "").strip()
    words = row.split()
    if "\t" not in row and len(words) > 1 and all(map(is_number, words)):
        return " "
    numeric = re.fullmatch(r'[-+−\d.,;eE"*\s]+', row)
    return next((separator for separator in "\t;," if numeric and separator in row), " ")
