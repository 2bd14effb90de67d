"""Graphs as other Python libraries hold them."""

import sys
from collections.abc import Collection, Mapping
from typing import Any

from tetradic.errors import InputError
from tetradic.graph.mixed import CONNECTORS, Graph


def as_graph(source: Any) -> Graph | None:
    """A networkx graph or a list of edges as a Graph. None for anything else."""
    if (nx := sys.modules.get("networkx")) and isinstance(source, nx.Graph):
        return Graph.from_networkx(source)
    if isinstance(source, list | tuple | set | frozenset) and source and _named_edges(source):
        return from_edges(source if isinstance(source, list | tuple) else sorted(source, key=str))
    return None


def _named_edges(rows: Collection[Any]) -> bool:
    return all(
        isinstance(row, list | tuple)
        and len(row) in (2, 3)
        and all(isinstance(name, str) for name in row[:2])
        for row in rows
    )


def from_edges(rows: Collection[Any]) -> Graph:
    """Each edge is `(cause, effect)`, `(cause, effect, coefficient)` or `(a, connector, b)`."""
    edges, coefficients = [], {}
    for row in rows:
        match row:
            case [a, b]:
                edges.append((a, "-->", b))
            case [a, connector, str(b)] if connector in CONNECTORS:
                edges.append((a, connector, b))
            case [a, b, int(value) | float(value)] if abs(value) < 1e308:
                edges.append((a, "-->", b))
                coefficients[a, b] = float(value)
            case _:
                forms = "(cause, effect), (cause, effect, coefficient) or (a, '<->', b)"
                raise InputError(f"the edge {row!r} is not {forms}.")
    return Graph(edges=edges, coefficients=coefficients)


def says(attributes: Mapping[str, Any], key: str) -> bool | None:
    """An attribute of a node as yes or no, however a file spells that. None if it is absent."""
    if (value := attributes.get(key)) is None or value == "":
        return None
    return str(value).lower() not in ("0", "0.0", "false", "no")


def is_latent(attributes: Mapping[str, Any]) -> bool | None:
    """By `latent`, or by DoWhy's `observed`. None if a node has neither."""
    observed = says(attributes, "observed")
    return (
        says(attributes, "latent")
        if observed is None
        else not observed or bool(says(attributes, "latent"))
    )
