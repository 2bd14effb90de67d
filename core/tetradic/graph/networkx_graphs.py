"""Graphs to and from networkx."""

from typing import Any

import networkx as nx

from tetradic.errors import InputError
from tetradic.graph.classes import CLASSES
from tetradic.graph.mixed import Graph


def to_networkx(graph: Graph) -> Any:
    ends = [(a, b) for a, _, b in graph.edges]
    converted: Any = nx.DiGraph() if len(set(ends)) == len(ends) else nx.MultiDiGraph()
    converted.graph |= {"poipg": graph.kind == "poipg", "kind": graph.stated}
    latents = set(graph.latents)
    converted.add_nodes_from((name, {"latent": name in latents}) for name in graph.nodes)
    for a, connector, b in graph.edges:
        weight = graph.coefficients.get((a, b)) if connector == "-->" else None
        extra = {} if weight is None else {"weight": weight}
        converted.add_edge(a, b, connector=connector, **extra)
    return converted


def from_networkx(source: Any) -> Graph:
    names = {node: str(node) for node in source}
    if len(set(names.values())) < len(names):
        raise InputError("two nodes have the same name as text. Rename one.")
    plain = "-->" if source.is_directed() else "---"
    edges, coefficients = [], {}
    for a, b, about in source.edges(data=True):
        edges.append((names[a], about.get("connector", plain), names[b]))
        if edges[-1][1] == "-->" and "weight" in about:
            coefficients[names[a], names[b]] = float(about["weight"])
    latents = [names[node] for node, latent in source.nodes(data="latent") if latent]
    kind: Any = "poipg" if source.graph.get("poipg") else source.graph.get("kind")
    return Graph(
        names.values(), edges, latents, coefficients, kind=kind if kind in CLASSES else None
    )
