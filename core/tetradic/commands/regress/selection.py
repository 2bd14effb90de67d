"""Chooses regressors from a graph: the target's Markov blanket, or its direct causes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import attrs

from tetradic.commands.build import build
from tetradic.commands.request import Request
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.mixed import ARROW, CONNECTORS, Graph
from tetradic.inputs import Inputs

if TYPE_CHECKING:
    from tetradic.data import Data


def regressable(data: Data, needed: Sequence[str]) -> Table | Covariance:
    if not isinstance(data, Table | Covariance):
        raise InputError("a regression needs a table or a covariance matrix.")
    for name in needed:
        if name not in data.names:
            raise InputError(f"'{name}' has been left out of the data, but is needed here.")
    return data


class Selection(NamedTuple):
    graph: Graph
    regressors: list[str]
    certain: tuple[str, ...] | None = None
    possible: tuple[str, ...] | None = None
    confounded: tuple[str, ...] | None = None


def selected(
    request: Request,
    data: Table | Covariance,
    required: Graph | None,
    target: str,
    select: str,
    alpha: float | None,
    latents: bool,
) -> Selection:
    """Run Build, and read the regressors from its graph."""
    names, given = set(data.names), request.inputs
    edges = [edge for edge in (required.edges if required else ()) if {edge.a, edge.b} <= names]
    # The knowledge may name variables that are not in use. As latents, they are known to Build.
    unused = [name for name in getattr(given.data, "names", ()) if name not in names]
    data = attrs.evolve(data, units=None) if isinstance(data, Table) else data
    required, knowledge = Graph(data.names, edges, unused), given.knowledge
    found = build(Inputs(data, required, knowledge), alpha=alpha, latents=latents, removed=False)
    for warning in found.warnings:
        request.run.warn(warning)
    request.run.settings |= {key: found.settings.get(key) for key in ("search", "test", "alpha")}
    graph = found.graph
    if select == "blanket":
        blanket = markov_blanket(graph, target)
        return Selection(graph, [name for name in data.names if name in blanket])

    marks, column = _marks(graph), data.names.index(target)
    forbidden = request.knowledge(data.names).forbidden[:, column]
    allowed = {name for name, barred in zip(data.names, forbidden, strict=True) if not barred}
    # Where the tests conflict at either end of an edge, its arrowhead rules nothing out.
    doubtful = {name for edge in found.contested for name in (edge.a, edge.b)}
    neighbours = allowed.intersection(marks[target])
    causes = {
        name for name in neighbours if {name, target} & doubtful or marks[name][target] != ARROW
    }
    arrows = [(a, b) for a, connector, b in graph.edges if connector == "-->"]
    direct = found.direct_causes if latents else arrows
    certain = {a for a, b in direct if b == target and (a, "-->", b) not in found.contested}
    confounded = {name for name in neighbours - causes if marks[target][name] == ARROW}
    return Selection(
        graph,
        [name for name in data.names if name in causes],
        tuple(name for name in data.names if name in certain),
        tuple(name for name in data.names if name in causes - certain),
        tuple(name for name in data.names if name in confounded),
    )


def _marks(graph: Graph) -> dict[str, dict[str, int]]:
    """At each variable, the mark of its edge to each neighbour."""
    marks: dict[str, dict[str, int]] = {name: {} for name in graph.nodes}
    for a, connector, b in graph.edges:
        marks[a][b], marks[b][a] = CONNECTORS[connector]
    return marks


def markov_blanket(graph: Graph, target: str) -> set[str]:
    """The variables joined to the target by a path on which all between are colliders."""
    marks = _marks(graph)
    waiting = [name for name in marks[target] if marks[name][target] == ARROW]
    blanket, colliders = set(marks[target]), set(waiting)
    while waiting:
        collider = waiting.pop()
        for other in (name for name, mark in marks[collider].items() if mark == ARROW):
            blanket.add(other)
            if marks[other][collider] == ARROW and other != target and other not in colliders:
                colliders.add(other)
                waiting.append(other)
    return blanket - {target}
