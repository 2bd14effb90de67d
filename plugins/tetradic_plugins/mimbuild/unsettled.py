"""Finds edges that a set of two or more latents might remove, when only single ones were tried."""

from collections.abc import Iterator, Mapping
from itertools import islice

import networkx as nx

from tetradic.graph.mixed import Edge, Graph

MOST_PATHS = 2000
"""An edge whose ends have more paths than this counts as unsettled."""


def unsettled_edges(pattern: Graph) -> list[Edge]:
    """The edges that MIMbuild marks with `?` (Causation, Prediction, and Search, chapter 10)."""
    skeleton = nx.Graph([(a, b) for a, _, b in pattern.edges])
    arrows = {(a, b) for a, connector, b in pattern.edges if connector[-1] == ">"}
    arrows |= {(b, a) for a, connector, b in pattern.edges if connector[0] == "<"}
    # Every path between the ends of an edge stays within that edge's biconnected component.
    blocks = [nx.Graph(skeleton.subgraph(nodes)) for nodes in nx.biconnected_components(skeleton)]
    return [
        edge
        for edge in pattern.edges
        for block in blocks
        if block.has_edge(edge.a, edge.b) and not _settled(block, arrows, edge)
    ]


def _settled(block: "nx.Graph[str]", arrows: set[tuple[str, str]], edge: Edge) -> bool:
    """Whether the other paths all have a collider, or share a non-collider or three vertices."""
    shared: set[object] | None = None
    others = (path for path in nx.shortest_simple_paths(block, edge.a, edge.b) if len(path) > 2)
    for path in islice(others, MOST_PATHS):
        traits = set(_traits(path, block.adj, arrows))
        if not (shared := traits if shared is None else shared & traits):
            return False
    return next(others, None) is None


def _traits(
    path: list[str], adjacent: Mapping[str, Mapping[str, object]], arrows: set[tuple[str, str]]
) -> Iterator[object]:
    for a, b, c in zip(path, path[1:], path[2:], strict=False):
        yield a, b, c
        if (a, b) in arrows and (c, b) in arrows:
            yield "a collider", None
        elif (b, a) in arrows or (b, c) in arrows or c not in adjacent[a]:
            yield b
