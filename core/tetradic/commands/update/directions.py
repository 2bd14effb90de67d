"""The models that fit the data as well as one whose directions were partly arbitrary."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from copy import copy

import attrs
import numpy as np

from tetradic.commands.update.query import ancestral_part
from tetradic.graph.equivalence.classes import member
from tetradic.graph.mixed import ARROW, CIRCLE, Graph
from tetradic.graph.orientation import MEEK, Draft, apply_rules
from tetradic.models.bayes import BayesNetwork
from tetradic.models.junction import JunctionTree
from tetradic.models.linear import LinearModel, Normal
from tetradic.running import current

MOST_POSSIBILITIES = 64


def equivalents(
    model: BayesNetwork | LinearModel, causes: Collection[str]
) -> Iterator[tuple[str, BayesNetwork | LinearModel]]:
    """A model for each way to direct the arbitrary edges at the causes, with those directions.

    There are none if they are too many, or if the model is no member of a pattern.
    """
    graph = model.graph
    loose = set(graph.noted("arbitrary"))
    colliding = any(set(graph.parents(b)) - {a, *graph.neighbours(a)} for a, _, b in loose)
    if graph.kind != "dag" or graph.lags or colliding:
        return
    pattern = Graph(graph.nodes, [(e.a, "---", e.b) if e in loose else e for e in graph.edges])
    names, settled = graph.nodes, list[tuple[Draft, list[str]]]()
    stack: list[tuple[Draft, list[str]]] = [(Draft.of(pattern, latents=False), [])]
    while stack:
        draft, assumed = stack.pop()
        apply_rules(draft, MEEK)
        ends = ((x, v) for x in map(graph.number, causes) for v in sorted(draft.at[x]))
        pair = next(((x, v) for x, v in ends if draft.at[x][v] == draft.at[v][x] == CIRCLE), None)
        if pair is None:
            settled.append((draft, assumed))
            continue
        if len(settled) + len(stack) + 2 > MOST_POSSIBILITIES:
            return
        for a, b in (pair[::-1], pair):
            branch = copy(draft)
            branch.at = [dict(marks) for marks in draft.at]
            branch.put(a, b, ARROW, ("assumed",))
            stack.append((branch, [*assumed, f"{names[a]} --> {names[b]}"]))
    for draft, assumed in settled:
        current().check_time()
        dag = member(draft.to_graph(names))
        refitted = _linear(model, dag) if isinstance(model, LinearModel) else _network(model, dag)
        yield ", ".join(assumed), refitted


def _turned(graph: Graph, dag: Graph) -> Iterator[tuple[int, list[int]]]:
    """Each variable whose parents differ in the DAG, with those."""
    for v, name in enumerate(graph.nodes):
        if set(parents := dag.parents(name)) != set(graph.parents(name)):
            yield v, list(map(graph.number, parents))


def _linear(model: LinearModel, dag: Graph) -> LinearModel:
    """The same means and covariances, in another DAG."""
    names, errors, slopes = model.names, list(model.errors), dict(model.graph.coefficients)
    for v, parents in _turned(model.graph, dag):
        across = model.covariance[parents, v]
        found = np.linalg.lstsq(model.covariance[np.ix_(parents, parents)], across)[0]
        left = max(model.covariance[v, v] - found @ across, 0)
        errors[v] = Normal(model.mean[v] - found @ model.mean[parents], left)
        slopes |= {(names[u], names[v]): float(b) for u, b in zip(parents, found, strict=True)}
    slopes = {(a, b): slopes[a, b] for a, _, b in dag.edges}
    graph = Graph(names, slopes, model.graph.latents, slopes)
    return attrs.evolve(model, graph=graph, errors=tuple(errors))


def _network(model: BayesNetwork, dag: Graph) -> BayesNetwork:
    """The same distribution, in another DAG."""
    families, tables = list(model.parents), list(model.tables)
    for v, parents in _turned(model.graph, dag):
        part = ancestral_part(model, family := [model.names[u] for u in (*parents, v)])
        tree = JunctionTree(part, joint=list(map(part.graph.number, family)))
        joint = tree.joint(tree.case({})) + 1e-300
        families[v], tables[v] = tuple(parents), joint / joint.sum(axis=-1, keepdims=True)
    return attrs.evolve(model, parents=tuple(families), tables=tuple(tables), notes={})
