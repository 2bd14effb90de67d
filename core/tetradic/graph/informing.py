"""Brings background knowledge to bear on a graph that is given."""

from tetradic.errors import InputError
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import TAIL, Graph
from tetradic.graph.validation import forbidden_edge, missing_edge, refuse_cyclic_pag


def informed(graph: Graph, known: Background) -> Graph:
    """The graph, checked against the knowledge, and if it is a pattern, directed by it."""
    refuse_cyclic_pag(graph)
    if edge := forbidden_edge(graph, known):
        message = f"this rules out the graph's edge {edge}. Change one of the two."
        raise InputError(message, known.cite(edge.a, edge.b))
    if graph.apparent_kind == "pattern" and (graph.marks[:, 0] == TAIL).all():
        from tetradic.graph.equivalence.members import pattern_under

        directed = pattern_under(graph, known).to_graph(graph.nodes)
        same = directed.edges == graph.edges
        return graph if same else graph.evolve(edges=directed.edges, kind=None)
    if graph.kind != "poipg" and (edge := missing_edge(graph, known)):
        message = f"this requires {edge}, which the graph lacks. Change either."
        raise InputError(message, known.cite(edge.a, edge.b))
    return graph
