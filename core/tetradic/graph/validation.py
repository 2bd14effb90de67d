"""Checks a graph against background knowledge, and against what a format or command can take."""

from collections.abc import Collection

import numpy as np

from tetradic.errors import InputError, listed
from tetradic.graph.knowledge import Background
from tetradic.graph.marks import ARROW, TAIL
from tetradic.graph.mixed import Edge, Graph


def forbidden_edge(graph: Graph, knowledge: Background) -> Edge | None:
    """The first `-->` that is ruled out, or `---` that is ruled out both ways."""
    (a, b), (at_a, at_b) = graph.pairs.T, graph.marks.T
    ruled_out = knowledge.forbidden[a, b] & ((at_b == ARROW) | knowledge.forbidden[b, a])
    rows = np.flatnonzero(ruled_out & (at_a == TAIL))
    return graph.edges[rows[0]] if len(rows) else None


def missing_edge(graph: Graph, knowledge: Background) -> Edge | None:
    """The first required edge that the graph lacks."""
    names, edges = graph.nodes, set(graph.edges)
    if graph.kind == "cyclic-pag":  # feedback may hide the arrowhead
        edges |= {Edge(b, "-->", a) for a, c, b in graph.edges if c in ("---", "o--")}
        edges |= {Edge(a, "-->", b) for a, c, b in graph.edges if c == "---"}
    required = (Edge(names[a], "-->", names[b]) for a, b in np.argwhere(knowledge.required))
    return next((edge for edge in required if edge not in edges), None)


def check_held(graph: Graph, format: str, handles: Collection[str]) -> None:
    """Refuse a format that would lose "unfinished", "selection" or "feedback": see `handles`."""
    if not graph.finished and "unfinished" not in handles:
        raise InputError(
            f"the format '{format}' cannot say that this graph's search was stopped early. "
            "Save as .g or .json, or let the search finish."
        )
    if graph.selected and "selection" not in handles:
        raise InputError(
            f"the format '{format}' cannot mark {listed(graph.selected)} as selected on. "
            "Save as .g, .json or .dagitty."
        )
    if graph.unmarked_selection and "selection" not in handles:
        raise unmarked_selection(format)
    if graph.kind == "cyclic-pag" and "feedback" not in handles:
        raise InputError(
            f"the format '{format}' cannot say that this graph allows for feedback. "
            "Save as .g or .json."
        )


def unmarked_selection(format: str) -> InputError:
    return InputError(
        f"the format '{format}' cannot say that this graph allows for selection. "
        "Save as .g or .json."
    )


def refuse_cyclic_pag(graph: Graph) -> None:
    """For a question about its members, which its marks alone do not fix."""
    if graph.kind == "cyclic-pag":
        raise InputError(
            "a cyclic PAG says which variables cause which, and not by which edges. "
            "Give a directed graph, with each loop as its --> edges."
        )


def refuse_selection(graph: Graph) -> None:
    """For a command whose answer would be wrong in a selected sample."""
    if graph.selected:
        raise InputError(
            f"the sample is selected on {listed(graph.selected)}, and this command cannot allow "
            "for a selection variable. Use dsep, equivalent or effect, or remove the mark.",
            graph.origin.lines.get(graph.selected[:1], ""),
        )
    if graph.selection:
        raise InputError(
            "this graph allows for a selected sample, and this command cannot. Use dsep, "
            "equivalent or effect, or search without --selection."
        )
