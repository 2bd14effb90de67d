"""Checks a graph against background knowledge about its nodes."""

import numpy as np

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
    required = (Edge(names[a], "-->", names[b]) for a, b in np.argwhere(knowledge.required))
    return next((edge for edge in required if edge not in edges), None)
