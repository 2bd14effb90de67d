"""Finds the arbitrary or contested directions on which an intervention's effect depends."""

from collections.abc import Collection

from tetradic.graph.mixed import Edge, Graph
from tetradic.graph.traversal import reach


def arbitrary_for(graph: Graph, causes: Collection[str], outcomes: Collection[str]) -> list[Edge]:
    """The arbitrary edges that could begin a causal path from a cause to an outcome."""
    if not (edges := graph.noted("arbitrary")):
        return []
    leading = _possible_ancestors(graph, outcomes, {"arbitrary"}, causes)
    return [e for e in edges if any(x in causes and y in leading for x, y in (e[::2], e[::-2]))]


def contested_for(graph: Graph, causes: Collection[str], outcomes: Collection[str]) -> list[Edge]:
    """The contested edges that could lie on a causal or a back-door path."""
    if not (edges := graph.noted("contested")):
        return []
    leading = _possible_ancestors(graph, outcomes, {"arbitrary", "contested"}, ())
    return [e for e in edges if e.a in leading] if leading.intersection(causes) else []


def _possible_ancestors(
    graph: Graph, names: Collection[str], reversible: set[str], avoided: Collection[str]
) -> set[str]:
    before: dict[int, list[int]] = {v: [] for v in range(len(graph.nodes))}
    for a, connector, b in graph.edges:
        either = connector in ("---", "o-o") or graph.note(a, b) in reversible
        if a not in avoided and (either or connector != "<->"):
            before[graph.index[b]].append(graph.index[a])
        if b not in avoided and either:
            before[graph.index[a]].append(graph.index[b])
    starts = [graph.number(name) for name in names if name not in avoided]
    return {graph.nodes[v] for v in reach(starts, before.__getitem__)}
