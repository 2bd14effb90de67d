"""Adjacency matrices, in the codings of the programs that make them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tetradic.errors import InputError, unknown
from tetradic.graph.classes import Coding, Kind
from tetradic.graph.mixed import ARROW, CIRCLE, SPELLINGS, TAIL, Graph

Cells = Mapping[tuple[int, int], float]
"""The entries that are not 0, by row and column."""


class Scheme(NamedTuple):
    edges: Mapping[tuple[float, float], str]
    """For the cells `[a, b]` and `[b, a]`, the connector from a to b."""
    legend: str
    kind: Kind | None = None


def _marked(codes: Mapping[int, int], at_row: bool) -> dict[tuple[float, float], str]:
    return {
        (codes[a], codes[b]) if at_row else (codes[b], codes[a]): c
        for (a, b), c in SPELLINGS.items()
    }


ROW_CAUSES = Scheme({(1, 0): "-->", (0, 1): "<--", (1, 1): "---"}, "1 if the row causes the column")
MARKS = Scheme(
    _marked({CIRCLE: 1, ARROW: 2, TAIL: 3}, at_row=False),
    "1 for a circle, 2 for an arrowhead and 3 for a tail",
)
_SCHEMES = {
    "cause": ROW_CAUSES,
    "mark": MARKS,
    "pcalg-cpdag": Scheme(
        {(0, 1): "-->", (1, 0): "<--", (1, 1): "---", (2, 2): "<->"},
        "1 if the column causes the row",
    ),
    "pcalg-pag": MARKS._replace(kind="poipg"),
    "causal-learn": Scheme(
        _marked({TAIL: -1, ARROW: 1, CIRCLE: 2}, at_row=True),
        "-1 for a tail, 1 for an arrowhead and 2 for a circle",
    ),
}
CODINGS = (*_SCHEMES, "tetradic", "pcalg", "lingam", "gcastle")


def from_matrix(matrix: ArrayLike, coding: Coding, names: Sequence[str] | None = None) -> Graph:
    try:
        values = np.asarray(matrix, float)
    except (TypeError, ValueError):
        raise InputError("an adjacency matrix holds numbers.") from None
    if names is None:
        names = getattr(matrix, "columns", [f"x{i + 1}" for i in range(len(np.atleast_1d(values)))])
    if values.shape != (len(names), len(names)) or len(set(map(str, names))) < len(names):
        raise InputError("an adjacency matrix is square, with one name for each row.")
    cells = {(a, b): float(values[a, b]) for a, b in np.argwhere(values).tolist()}
    return from_cells(list(map(str, names)), cells, coding)


def from_cells(names: Sequence[str], cells: Cells, coding: str, where: str = "") -> Graph:
    if coding not in CODINGS:
        raise unknown("coding", coding, CODINGS, where)
    if loops := [names[a] for a, b in cells if a == b]:
        raise InputError(f"an edge joins '{loops[0]}' to itself. Put 0 there.", where)
    codes = set(cells.values())
    if coding == "tetradic":
        coding = "mark" if {1} != codes <= {1, 2, 3} else "cause"
    if coding == "pcalg":
        coding = _pcalg_type(cells, where)
    if coding == "lingam":
        return _weighted(names, {(b, a): value for (a, b), value in cells.items()}, where)
    if coding in ("gcastle", "cause") and codes - {1}:
        return _weighted(names, cells, where)
    scheme, edges = _SCHEMES.get(coding, ROW_CAUSES), []
    for (a, b), value in cells.items():
        if (pair := (value, cells.get((b, a), 0))) not in scheme.edges:
            raise InputError(
                f"the cells {pair[0]:g} and {pair[1]:g} for '{names[a]}' and '{names[b]}' are no "
                f"kind of edge. The coding '{coding}' has {scheme.legend}.",
                where,
            )
        edges.append((names[a], scheme.edges[pair], names[b]))
    return Graph(names, edges, kind=scheme.kind)


def _pcalg_type(cells: Cells, where: str) -> str:
    """A PAG has both cells of each edge filled, and a CPDAG has a 2 only opposite a 2."""
    pairs = {(value, cells.get((b, a), 0)) for (a, b), value in cells.items()}
    if not pairs or any(0 in pair for pair in pairs):
        return "pcalg-cpdag"
    if pairs <= {(1, 1), (2, 2)}:
        remedy = "Give --coding pcalg-cpdag or pcalg-pag."
        raise InputError(f"this could be either of pcalg's two kinds of matrix. {remedy}", where)
    return "pcalg-pag"


def _weighted(names: Sequence[str], cells: Cells, where: str) -> Graph:
    """The row causes the column. NaN both ways is a latent common cause, as LiNGAM has it."""
    weights, confounded = {}, []
    for (a, b), value in cells.items():
        if np.isfinite(value):
            weights[names[a], names[b]] = value
        elif np.isnan(value) and np.isnan(cells.get((b, a), 0)):
            confounded.append((names[a], "<->", names[b]))
        else:
            raise InputError(f"the cell for '{names[a]}' and '{names[b]}' is not a number.", where)
    bare = set(weights.values()) == {1}
    return Graph(names, [*weights, *confounded], coefficients=None if bare else weights)
