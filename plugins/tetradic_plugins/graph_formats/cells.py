"""Splits the text of a small table into cells, for adjacency matrices and lists of edges."""

import csv
import re
from collections.abc import Iterator

from tetradic.errors import InputError


def rows_of(text: str, source: str) -> Iterator[tuple[list[str], str]]:
    """The rows that are not blank, each with its place. The first shows what parts the cells."""
    lines = text.split("\n")
    first = next((n for n, line in enumerate(lines) if line.strip() and line[0] != "#"), len(lines))
    header = re.sub(r'"[^"]*"', "", "\n".join(lines[first : first + 1000])).partition("\n")[0]
    delimiter = max(",;\t", key=header.count)
    reader = csv.reader(
        (line.strip(" ") + "\n" for line in lines[first:]),
        delimiter=delimiter if delimiter in header else " ",
        skipinitialspace=True,
    )
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield row, f"{source}, line {first + reader.line_num}"
    except csv.Error as error:
        raise InputError(f"it is not a table: {error}.", source) from None


def as_number(cell: str) -> float | None:
    """A comma that is left within a cell is a decimal one."""
    word = cell.strip().lower().replace(",", ".").replace("−", "-")
    try:
        return float({"": "0", "false": "0", "true": "1", "na": "nan"}.get(word, word))
    except ValueError:
        return None
