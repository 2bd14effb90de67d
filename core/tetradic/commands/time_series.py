"""Gives a command the lagged form of its time series."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import combinations

import attrs

from tetradic.commands.request import Request, requirements
from tetradic.data.preparation import announced, inspect
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.data.sheet import Sheet
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.dynamic import widened
from tetradic.graph.informing import informed
from tetradic.graph.knowledge import Knowledge
from tetradic.graph.lagged_knowledge import lagged_knowledge
from tetradic.graph.lags import Lags
from tetradic.graph.mixed import Edge, Graph, Origin
from tetradic.graph.validation import refuse_selection
from tetradic.options import as_names
from tetradic.results import Result

CASES_PER_CELL = 10
"""What a full table of the past needs."""


def add_lags(request: Request, lags: int, group: str | None = None) -> None:
    """For a search: the lagged table, with time order added to the knowledge."""
    given, knowledge, only = request.inputs, request.inputs.knowledge or Knowledge(), None
    if given.data is not None and given.has_graph:
        refuse_selection(graph := given.main_graph())
        only = series_of(graph)
        if not Lags.named(graph.nodes):
            graph = request.graph()
        knowledge += Knowledge(statements=requirements(graph))
    table = lagged_table(request, lags, only, group)
    request.inputs = attrs.evolve(given, knowledge=knowledge)
    add_time_order(request, table.names, table.lags)
    request.settle(table, graph=None, model=None)


def series_of(graph: Graph) -> set[str]:
    """The series that a graph names, at any lag."""
    return set(map(Lags.named(graph.nodes).series, graph.nodes))


def add_time_order(request: Request, names: Collection[str], lags: Lags) -> None:
    """Make the knowledge about variables into knowledge about them and all their lags."""
    given, bases = request.inputs, [name for name in names if name not in lags.past]
    unused = [name for name in getattr(given.data, "names", ()) if name not in names]
    knowledge = lagged_knowledge(given.knowledge or Knowledge(), bases, lags.depth, unused)
    request.inputs = attrs.evolve(given, knowledge=knowledge)


def informed_in_time(request: Request, graph: Graph, window: int) -> Graph:
    """A dynamic graph over a window, checked against any knowledge and directed by it.

    Call it while the request still has the table as it was given.
    """
    graph, given = widened(graph, window), request.inputs
    if given.knowledge is None:
        return graph
    add_time_order(request, graph.nodes, graph.lags)
    known, request.inputs = request.knowledge(graph.nodes), given
    return informed(graph, known)


def graph_lags(request: Request) -> int:
    """The longest lag that the graph names and that has to be made from the data."""
    given = request.inputs
    if not given.has_graph or given.data is None:
        return 0
    return Lags.named(given.main_graph().nodes, set(given.data.names)).depth


def follow_lags(request: Request, tables: bool = False) -> None:
    """For a fit: if the graph is lagged and the data are not, make them so.

    The past variables are left free to depend on each other, as their causes are out of sight.
    With `tables`, for an estimate, a discrete graph stays fit for a Bayes network.
    """
    if not (lags := graph_lags(request)):
        return
    from tetradic.graph.equivalence.classes import member

    given = request.inputs
    graph = given.main_graph()
    table = lagged_table(request, lags, series_of(graph))
    if given.knowledge is not None:
        directed = informed_in_time(request, graph, lags)
        graph = directed if graph.apparent_kind == "pattern" else graph
        if tables:  # it has been applied, and says nothing of the start that is added below
            request.inputs = attrs.evolve(given, knowledge=None)
    if given.kind not in ("graph", "bayes", "linear"):  # a specification says all for itself
        request.settle(table)
        return
    past = [name for name in reversed(table.names) if name in table.lags.past]
    cells = math.prod(len(levels or ()) for levels in table.select(past).levels)
    edges = list(graph.edges)
    if not tables or table.kind != "discrete" or given.kind == "linear":
        edges = [edge for edge in member(graph).edges if not {edge.a, edge.b} <= {*past}]
        if chosen := [edge for edge in edges if edge not in graph.edges]:
            request.run.warn(f"These directions are arbitrary: {listed(chosen)}.")
            graph = graph.with_notes("arbitrary", chosen)
        edges += [Edge(a, "<->", b) for a, b in combinations(past, 2)]
    elif cells * CASES_PER_CELL <= table.n:
        edges = [edge for edge in edges if not {edge.a, edge.b} <= {*past}]
        edges += [Edge(a, "-->", b) for a, b in combinations(past, 2)]
    else:
        request.run.warn(
            "The lagged variables have too many combinations to tabulate, so their own "
            "distribution is approximate. Give them as evidence, or use several --steps."
        )
    latents = set(graph.latents) - graph.origin.presumed
    origin, kind = Origin(graph.origin.lines), graph.stated if graph.stated == "poipg" else None
    notes = {pair: note for pair, note in graph.notes.items() if not pair <= {*past}}
    nodes = [*table.names, *graph.nodes]
    graph = Graph(
        nodes, edges, latents, origin=origin, kind=kind, notes=notes,
        selected=graph.selected, selection=graph.selection,
        finished=graph.finished, found=graph.found,
    )  # fmt: skip
    request.settle(table, graph=graph, model=None)


def lagged_table(
    request: Request, lags: int, only: Collection[str] | None, group: str | None = None
) -> Table:
    """The rows that have `lags` others before them, beside those others."""
    from tetradic.data.lagging import earlier_rows, shifted

    raw, series = request.inputs.data, request.take(Series)
    if not isinstance(raw, Sheet | Table):
        raise InputError("lags need a table with a row for each time step.")
    if series == Series() and isinstance(given := request.inputs.result, Result):
        _, unit, time = given.provenance  # a graph fresh from Build knows how its series lay
        series = Series(**{k: v for k, v in (("unit", unit), ("time", time)) if v in raw.names})
    request.run.provenance = request.run.provenance._replace(unit=series.unit, time=series.time)
    reading, labels = request.take(ReadOptions), {"units": series.unit, "time": series.time}
    rows = earlier_rows(
        raw, attrs.evolve(series, unit=series.unit or group), lags, as_names(reading.drop)
    )
    table = announced(inspect(raw, reading, only, labels=labels | {"groups": group}))
    if not isinstance(table, Table) or table.weights is not None:
        raise InputError("counts and covariances have no order in time. Give the rows themselves.")
    if taken := list(Lags.named(table.names).past):
        raise InputError(f"'{taken[0]}' is named like a lagged variable. Rename it, or --drop it.")
    whole = rows[:, rows[-1] >= 0]
    if whole.shape[1] < 4:
        raise InputError(f"only {whole.shape[1]} rows have {lags} before them. Ask for fewer lags.")
    request.run.settings["lags"] = lags
    return shifted(table, whole)
