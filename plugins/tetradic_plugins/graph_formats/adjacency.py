"""A square table with a row and a column for each variable. Its corner cell names the coding.

- `cause`: 1 if the row causes the column, and 1 both ways for an undirected edge.
- `mark`: the mark at the column's end of the edge: 1 circle, 2 arrowhead, 3 tail.
- `poipg`, `ancestral`: as `mark`, for a graph of that class whose marks do not show it.
- The name of another program: its coding.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import compress
from typing import cast

from tetradic.errors import InputError
from tetradic.graph.classes import Kind, allows_latents
from tetradic.graph.matrices import CODINGS, MARKS, ROW_CAUSES, from_cells
from tetradic.graph.mixed import Graph
from tetradic.running import current
from tetradic_plugins.graph_formats.cells import as_number, rows_of

# An apostrophe keeps a name from being taken for a formula or a latent, or losing its spaces.
_GUARDED = re.compile(r"\A[-=+@'(\s]|\A\Z")

_AS_TETRAD_WRITES = re.compile(r'("[^"\n]+" )+(\n"[^"\n]+" ([0-3] )+)+\n*')


def lines(graph: Graph) -> Iterator[str]:
    for pair, count in Counter(frozenset((a, b)) for a, _, b in graph.edges).items():
        if count > 1:
            raise InputError(
                f"an adjacency table cannot hold {count} edges between "
                f"{' and '.join(sorted(pair))}. Save as .dagitty or .json."
            )
    causal = not allows_latents(graph.kind) and all(
        e.connector in ROW_CAUSES.edges.values() for e in graph.edges
    )
    coding = {c: codes for codes, c in (ROW_CAUSES if causal else MARKS).edges.items()}
    rows: list[list[tuple[int, int]]] = [[] for _ in graph.nodes]
    for (a, b), edge in zip(graph.pairs.tolist(), graph.edges, strict=True):
        at_b, at_a = map(int, coding[edge.connector])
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


def parse(text: str, source: str, coding: str | None) -> Graph:
    corner, labels, rows = _table(text, source)
    hidden = [label[:1] + label[-1:] == "()" for label in labels]
    names = [s[1:-1] if h else s.removeprefix("'") for s, h in zip(labels, hidden, strict=True)]
    if len(set(names)) < len(names) or not (labels or corner == "cause"):
        raise InputError("expected a corner cell, then each variable's name once.", source)
    cells, number = {}, {label: i for i, label in enumerate(labels)}
    for row, where in rows:
        if row[0] not in number or len(row) != len(labels) + 1:
            what = f"a name from the first line, not used before, and {len(labels)} numbers"
            raise InputError(f"expected {what}.", where)
        a = number.pop(row[0])
        for b, cell in enumerate(row, -1):
            if cell != "0" and b >= 0 and (value := as_number(cell)) != 0:
                if value is None:
                    raise InputError(f"the cell '{cell}' is not a number.", where)
                if a == b:
                    raise InputError(f"an edge joins '{row[0]}' to itself. Put 0 there.", where)
                cells[a, b] = value
    if number:
        raise InputError(f"'{next(iter(number))}' has a column but no row. Add it.", source)
    kind = cast(Kind, corner) if allows_latents(corner) else None
    if kind or corner in CODINGS:
        coding = "mark" if kind else corner
    elif coding is None and _AS_TETRAD_WRITES.fullmatch(text):
        current().warn(f"{source} is laid out as Tetrad saves it, so it has pcalg's coding.")
        coding = "pcalg"
    elif coding is None and cells:
        raise InputError(
            "programs differ in which way such a matrix runs, and this one does not say. Give "
            "--coding pcalg, causal-learn, lingam, gcastle or tetradic (the row causes the "
            "column), or write that word in its corner cell.",
            source,
        )
    graph = from_cells(names, cells, coding or "cause", source)
    return graph.evolve(latents=compress(names, hidden), kind=kind or graph.stated)


def _table(text: str, source: str) -> tuple[str, list[str], list[tuple[list[str], str]]]:
    """The corner, the labels, and the rows with a label first. A bare matrix gets x1, x2, ..."""
    rows = list(rows_of(text, source))
    if not rows:
        raise InputError("the file is empty.", source)
    first, size = rows[0][0], len(rows) - 1
    if len(first) == len(rows) and first[0] and None not in map(as_number, first):
        labels = [f"x{i + 1}" for i in range(len(rows))]
    elif len(first) == size and (first[0] or size == 1) and first[0].lower() not in CODINGS:
        labels, rows = first, rows[1:]
    else:
        return first[0].strip().lower(), first[1:], rows[1:]
    if len(rows[0][0]) == len(labels):
        rows = [([x, *row], where) for x, (row, where) in zip(labels, rows, strict=True)]
    return "", labels, rows
