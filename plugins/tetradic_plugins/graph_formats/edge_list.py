"""A table with a row for each edge: two names, and perhaps a connector or a coefficient."""

import math
from itertools import islice

from tetradic.errors import InputError
from tetradic.graph.mixed import CONNECTORS, Graph, Origin
from tetradic_plugins.graph_formats.cells import as_number, rows_of

_ENDS = (("from", "to"), ("source", "target"), ("cause", "effect"), ("parent", "child"))
_EXTRAS = {"connector": "connector", "weight": "weight", "coefficient": "weight", "": ""}
_ARROWS = {c: c for c in CONNECTORS} | {"->": "-->", "<-": "<--", "--": "---"}


def recognises(head: str) -> bool:
    """A header that names the two ends, above names that are not numbers and do not repeat."""
    try:
        header, *rows = [row for row, _ in islice(rows_of(head, ""), 200)] or [[]]
        roles = _roles(header, "")
    except InputError:
        return False
    if roles is None or any(len(row) != len(roles) for row in rows):
        return False
    pairs = [(row[roles.index("a")], row[roles.index("b")]) for row in rows]
    return len(set(pairs)) == len(pairs) > 0 and all(as_number(a) is None for a, _ in pairs)


def _roles(header: list[str], where: str) -> list[str] | None:
    """What each column holds, if this row is a header."""
    words = [cell.strip().lower() for cell in header]
    for a, b in _ENDS:
        if a in words and b in words:
            known = _EXTRAS | {a: "a", b: "b"}
            if strays := [word for word in words if word not in known]:
                remedy = "Keep only the two ends, and any 'weight' or 'connector'."
                raise InputError(f"the column '{strays[0]}' has no meaning here. {remedy}", where)
            return [known[word] for word in words]
    return None


def parse(text: str, source: str) -> Graph:
    rows = list(rows_of(text, source))
    if not rows:
        raise InputError("the file is empty.", source)
    roles = _roles(*rows[0])
    edges, coefficients, places = [], {}, dict[tuple[str, ...], str]()
    for row, where in rows[bool(roles) :]:
        cells = _cells([cell.strip() for cell in row], roles, where)
        a, b, connector = cells["a"], cells["b"], cells.get("connector") or "-->"
        if (b, a) in places and not (cells.get("connector") or cells.get("weight")):
            remedy = "Write the pair once with ---, or each edge with -->."
            doubt = "which may mean feedback or an open direction"
            raise InputError(f"'{a}' and '{b}' are listed both ways, {doubt}. {remedy}", where)
        edges.append((a, connector := _ARROWS.get(connector, connector), b))
        places[a, b] = where
        if cells.get("weight") and connector in ("-->", "<--"):
            if (value := as_number(cells["weight"])) is None or not math.isfinite(value):
                raise InputError(f"expected a coefficient, but found '{cells['weight']}'.", where)
            coefficients[(a, b) if connector == "-->" else (b, a)] = value
    return Graph((), edges, (), coefficients, Origin(places))


def _cells(row: list[str], roles: list[str] | None, where: str) -> dict[str, str]:
    if roles is None:
        row = row[:-1] if row[-1] == "{}" else row  # networkx's way to say "no attributes"
        marked = len(row) > 2 and row[1] in _ARROWS
        roles = (["a", "connector", "b", "weight"] if marked else ["a", "b", "weight"])[: len(row)]
    elif len(row) == len(roles) + 1:  # R's names of rows
        row = row[1:]
    cells = dict(zip(roles, row, strict=False))
    if len(row) != len(roles) or not (cells.get("a") and cells.get("b")):
        raise InputError("expected a cause, an effect and perhaps a coefficient.", where)
    return cells
