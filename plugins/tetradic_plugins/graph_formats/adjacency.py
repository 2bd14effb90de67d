"""A square table with a row and a column for each variable. Its corner cell names the coding.

- `cause`: 1 if the row causes the column, and 1 both ways for an undirected edge.
- `mark`: the mark at the column's end of the edge: 1 circle, 2 arrowhead, 3 tail.
- `poipg`, `ancestral`: as `mark`, for a graph of that class whose marks do not show it.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from typing import cast

from tetradic.errors import InputError
from tetradic.graph.classes import Kind, allows_latents
from tetradic.graph.mixed import ARROW, CIRCLE, CONNECTORS, TAIL, Graph
from tetradic.inputs import Inputs
from tetradic.io.text import read_text

_CODES = {CIRCLE: 1, ARROW: 2, TAIL: 3}
_MARKED = {(_CODES[at_a], _CODES[at_b]): c for c, (at_a, at_b) in CONNECTORS.items()}
_CAUSAL = {(0, 1): "-->", (1, 0): "<--", (1, 1): "---"}
_CELLS = {"": 0, "false": 0, "true": 1} | {f"{n}{end}": n for n in range(4) for end in ("", ".0")}
# An apostrophe keeps a name from being taken for a formula or a latent, or losing its spaces.
_GUARDED = re.compile(r"\A[-=+@'(\s]|\A\Z")

Cells = dict[tuple[int, int], int]


def lines(graph: Graph) -> Iterator[str]:
    for pair, count in Counter(frozenset((a, b)) for a, _, b in graph.edges).items():
        if count > 1:
            raise InputError(
                f"an adjacency table cannot hold {count} edges between "
                f"{' and '.join(sorted(pair))}. Save as .dagitty or .json."
            )
    causal = not allows_latents(graph.kind) and all(
        e.connector in _CAUSAL.values() for e in graph.edges
    )
    coding = {c: codes for codes, c in (_CAUSAL if causal else _MARKED).items()}
    rows: list[list[tuple[int, int]]] = [[] for _ in graph.nodes]
    for (a, b), edge in zip(graph.pairs.tolist(), graph.edges, strict=True):
        at_a, at_b = coding[edge.connector]
        rows[a].append((b, at_b))
        rows[b].append((a, at_a))
    latents = set(graph.latents)
    labels = [_label(name, name in latents) for name in graph.nodes]
    corner = str(graph.unmarked_kind) if allows_latents(graph.unmarked_kind) else "mark"
    yield ",".join(["cause" if causal else corner, *labels])
    for label, entries in zip(labels, rows, strict=True):
        row = bytearray(b",0" * len(labels))
        for column, code in entries:
            row[2 * column + 1] += code
        yield label + row.decode()


def _label(name: str, latent: bool) -> str:
    text = f"({name})" if latent else f"'{name}" if _GUARDED.match(name) else name
    return text if re.fullmatch(r"[\w().]+", text) else '"' + text.replace('"', '""') + '"'


def read(path: Path) -> Inputs:
    rows = _rows(path)
    header, _ = next(rows, ([""], ""))
    corner, labels = header[0].lower(), header[1:]
    hidden = [label[:1] + label[-1:] == "()" for label in labels]
    names = [s[1:-1] if h else s.removeprefix("'") for s, h in zip(labels, hidden, strict=True)]
    cells: Cells = {}
    number = {label: i for i, label in enumerate(labels)}
    if len(set(names)) < len(names) or not (labels or corner == "cause"):
        raise InputError("expected a corner cell, then each variable's name once.", str(path))
    for row, where in rows:
        if row[0] not in number or len(row) != len(header):
            what = f"a name from the first line, not used before, and {len(labels)} numbers"
            raise InputError(f"expected {what}.", where)
        a = number.pop(row[0])
        for b, text in enumerate(row, -1):
            if text != "0" and b >= 0 and (code := _code(text, where)):
                if a == b:
                    raise InputError(f"an edge joins '{row[0]}' to itself. Put 0 there.", where)
                cells[a, b] = code
    if number:
        raise InputError(f"'{next(iter(number))}' has a column but no row. Add it.", str(path))
    kind = cast(Kind, corner) if allows_latents(corner) else None
    marked = corner in ("mark", kind) or (corner != "cause" and max(cells.values(), default=0) > 1)
    edges = _edges(names, cells, _MARKED if marked else _CAUSAL, path)
    return Inputs(graph=Graph(names, edges, compress(names, hidden), kind=kind))


def _rows(path: Path) -> Iterator[tuple[list[str], str]]:
    """The rows that are not blank, each with its place."""
    text = read_text(path).lstrip("\n")
    if not text:
        raise InputError("the file is empty.", str(path))
    header = re.sub(r'"[^"]*"', "", text[:100_000]).partition("\n")[0]
    reader = csv.reader(
        (line.rstrip(" ") + "\n" for line in text.split("\n")),
        delimiter=max(",;\t", key=header.count),
        skipinitialspace=True,
    )
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield row, f"{path}, line {reader.line_num}"
    except csv.Error as error:
        raise InputError(f"it is not a table: {error}.", str(path)) from None


def _code(text: str, where: str) -> int:
    if (code := _CELLS.get(text.strip().lower())) is None:
        raise InputError(f"the cell '{text}' is not 0, 1, 2 or 3.", where)
    return code


def _edges(
    names: list[str], cells: Cells, coding: dict[tuple[int, int], str], path: Path
) -> Iterator[tuple[str, str, str]]:
    for (a, b), at_b in cells.items():
        at_a = cells.get((b, a), 0)
        if (at_a, at_b) not in coding:
            raise InputError(
                f"the cells {at_b} and {at_a} for '{names[a]}' and '{names[b]}' are no kind of "
                "edge. Use 0 and 1, or else 1 for a circle, 2 for an arrowhead and 3 for a tail.",
                str(path),
            )
        yield names[a], coding[at_a, at_b], names[b]
