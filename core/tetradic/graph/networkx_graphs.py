"""Graphs to and from networkx."""

import math
from numbers import Real
from typing import Any

import networkx as nx

from tetradic.errors import InputError
from tetradic.graph.classes import CLASSES
from tetradic.graph.foreign import is_latent, says
from tetradic.graph.mixed import Graph


def to_networkx(graph: Graph) -> Any:
    ends = [(a, b) for a, _, b in graph.edges]
    converted: Any = nx.DiGraph() if len(set(ends)) == len(ends) else nx.MultiDiGraph()
    converted.graph |= {"poipg": graph.kind == "poipg", "kind": graph.stated}
    latents = set(graph.latents)
    converted.add_nodes_from((name, {"latent": name in latents}) for name in graph.nodes)
    converted.add_nodes_from(graph.selected, selected=True)
    marks = {"unfinished": not graph.finished, "selection": graph.unmarked_selection}
    converted.graph |= {key: True for key, holds in marks.items() if holds}
    for a, connector, b in graph.edges:
        weight = graph.coefficients.get((a, b)) if connector == "-->" else None
        extra = {} if weight is None else {"weight": weight}
        converted.add_edge(a, b, connector=connector, **extra)
    return converted


def from_networkx(source: Any, weight: str = "weight") -> Graph:
    """`weight` is the attribute of an edge that holds its coefficient."""
    names = {node: str(node) for node in source}
    if len(set(names.values())) < len(names):
        raise InputError("two nodes have the same name as text. Rename one.")
    plain = "-->" if source.is_directed() else "---"
    edges, coefficients = [], {}
    for tail, head, about in source.edges(data=True):
        a, connector, b = names[tail], str(about.get("connector", plain)), names[head]
        edges.append((a, connector, b))
        if connector == "-->" and (value := about.get(weight)) is not None:
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise InputError(f"the coefficient of {a} --> {b} is not a number.")
            coefficients[a, b] = float(value)
    nodes, hidden = source.nodes(data=True), getattr(source, "latents", ())  # as pgmpy has them
    kind: Any = "poipg" if source.graph.get("poipg") else source.graph.get("kind")
    return Graph(
        names.values(), edges, [names[v] for v, about in nodes if is_latent(about) or v in hidden],
        coefficients, kind=kind if kind in tuple(CLASSES) else None,
        selected=[names[v] for v, about in nodes if says(about, "selected")],
        selection=bool(source.graph.get("selection")), finished=not source.graph.get("unfinished"),
    )  # fmt: skip
