"""Finds a graph's equivalence class, and counts, lists or tests its members."""

from __future__ import annotations

import attrs
import numpy as np

from tetradic.commands.equivalent.result import EquivalentResult
from tetradic.commands.listing import first_of
from tetradic.commands.request import Request, graph_of
from tetradic.commands.time_series import add_time_order
from tetradic.errors import InputError
from tetradic.graph.dynamic import widened
from tetradic.graph.equivalence.classes import member, noted_member, poipg_of
from tetradic.graph.equivalence.counting import Infeasible, count_dags
from tetradic.graph.equivalence.latent_projection import project
from tetradic.graph.equivalence.members import has_latents, pattern_under, poipg_under, why_outside
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import Graph
from tetradic.graph.validation import refuse_selection
from tetradic.inputs import Source


def solve(
    request: Request, most: int | None, pick: bool, contains: Source | None
) -> EquivalentResult:
    graph = request.graph(selection=True)
    if graph.kind == "cyclic":
        try:
            graph.causal_order()
        except InputError as error:
            raise InputError(f"{error} To compare graphs with cycles, use cequiv.") from None
    if graph.selected and graph.kind in ("pattern", "poipg"):
        raise InputError("with selection variables this takes a DAG. Direct the open edges.")
    if contains is not None or graph.lags:
        refuse_selection(graph)
    if lags := graph.lags.depth:
        if has_latents(graph := _present(graph, lags)):
            raise InputError("this takes no time series with latents. Use estimate or effect.")
        add_time_order(request, graph.nodes, graph.lags)
    latents = has_latents(graph)
    knowledge = request.knowledge(graph.measured if latents else graph.nodes)
    if lags:
        knowledge = knowledge.outside(np.array([name in graph.lags.past for name in graph.nodes]))
    asked = None if contains is None else graph_of(contains, request)
    request.finish()
    if latents:
        result = EquivalentResult(graph=poipg_under(graph, knowledge), latents=True)
    else:
        draft = pattern_under(graph, knowledge)
        try:
            count = count_dags(draft)
        except Infeasible as why:
            count = None
            request.run.warn(f"The DAGs were not counted: {why}.")
        pattern = draft.to_graph(graph.nodes, latents=graph.latents).with_kind("pattern")
        result = EquivalentResult(graph=pattern, count=count)
    result = attrs.evolve(result, graph=result.graph.with_search(graph.found, graph.finished))
    if asked is not None:
        pattern, asked = result.graph, _present(asked, lags) if lags else asked
        reason = _why_not(asked, graph, knowledge) if latents else why_outside(asked, pattern)
        result = attrs.evolve(result, belongs=not reason, reason=reason)
    dags = None if most is None else first_of(result, most, "DAGs")
    picked = noted_member(result.graph) if pick else None
    return attrs.evolve(result, dags=dags, picked=picked)


def _present(graph: Graph, lags: int) -> Graph:
    """Of a time series, the edges that touch the present. The others only repeat those."""
    graph = widened(graph, lags)
    edges = [e for e in graph.edges if not (e.a in graph.lags.past and e.b in graph.lags.past)]
    return Graph(graph.nodes, edges, graph.latents).with_search(graph.found, graph.finished)


def _why_not(dag: Graph, graph: Graph, knowledge: Background) -> str:
    """Why a DAG, which may have latents, is outside the class of a graph with latents."""
    if dag.apparent_kind not in ("dag", "mixed") or dag.kind == "poipg":
        return "it is not a DAG"
    if poipg_of(dag) != poipg_of(member(graph)):
        return "it implies other independencies among the measured variables"
    names = graph.measured
    for a, connector, b in poipg_under(graph, knowledge).edges:
        if connector.endswith(">") and b in dag.ancestors(a):
            return f"it makes {b} a cause of {a}"
        if connector == "<->" and a in dag.ancestors(b):
            return f"it makes {a} a cause of {b}"
        if connector == "-->" and a not in dag.ancestors(b):
            return f"it does not make {a} a cause of {b}"
    if not knowledge.empty:
        parents, _ = project(dag)
        for i, j in zip(*(knowledge.forbidden | knowledge.required).nonzero(), strict=True):
            a, b = names[i], names[j]
            if bool(parents[dag.index[b]] >> dag.index[a] & 1) != knowledge.required[i, j]:
                return f"it goes against the knowledge about {a} --> {b}"
    return ""
