"""The edges that may be added to a model, and the model with some added."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import attrs
import networkx as nx

from tetradic.constraints.tetrads import critical
from tetradic.data.covariance import Covariance
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import Edge
from tetradic.sem.fitting import Fit, fit
from tetradic.sem.specification import Parameter, Specification


class Elaboration(NamedTuple):
    """The start model with some edges added. A higher score is better."""

    added: tuple[Edge, ...]
    score: float
    fit: Fit | None = None
    """Its fit, if the search has made one."""


def possible_edges(
    start: Specification, added: Iterable[Edge], knowledge: Background
) -> list[Edge]:
    """The absent edges that close no new cycle and that the knowledge allows, by name.

    The knowledge is about `start.names`.
    """
    model = start.adding(added)
    taken = {parameter.place for parameter in model.parameters}
    arrows = nx.DiGraph([(a, b) for a, connector, b in model.graph.edges if connector == "-->"])
    arrows.add_nodes_from(model.names)
    number, edges = {name: i for i, name in enumerate(start.names)}, []
    for a in sorted(number):
        ancestors = nx.ancestors(arrows, a)
        for b in sorted(number):
            if a < b and not knowledge.no_common[number[a], number[b]]:
                edges.append(Edge(a, "<->", b))
            if a != b and b not in ancestors and not knowledge.forbidden[number[a], number[b]]:
                edges.append(Edge(a, "-->", b))
    return [edge for edge in edges if Parameter.of(edge).place not in taken]


def tied(a: float, b: float) -> bool:
    """Whether two scores differ only by rounding, or by where a fit happened to stop."""
    return abs(a - b) <= 1e-4 + 1e-12 * abs(a)


def edge_price(start: Specification, knowledge: Background, n: int, risk: float = 0.5) -> float:
    """The χ² that an edge must gain: as in the BIC, or more where chance has many edges to try.

    Chance alone brings about `risk` edges above it.
    """
    return max(math.log(n), critical(risk / max(len(possible_edges(start, (), knowledge)), 1)))


def fit_with(
    start: Specification, added: Sequence[Edge], data: Covariance, earlier: Fit | None
) -> Fit:
    """Fit an elaboration, beginning where a like model ended."""
    model = start.adding(added)
    targets = {edge.b for edge in added if edge.connector == "-->"}
    parameters = list(model.parameters)
    # With a new cause, an indicator's loading may be near zero, and so unfit to set a scale.
    for latent in model.latents:
        own = [at for at, p in enumerate(parameters) if p.op == "=~" and p.lhs == latent]
        fixed = [at for at in own if parameters[at].value]
        others = [
            at for at in own if parameters[at].rhs not in targets and parameters[at].value != 0
        ]
        if len(fixed) == 1 and others and fixed[0] not in others and only_scale(model, latent):
            parameters[others[0]] = parameters[others[0]]._replace(value=1.0)
            parameters[fixed[0]], earlier = parameters[fixed[0]]._replace(value=None), None
    return fit(attrs.evolve(model, parameters=tuple(parameters)), data, earlier, 0 if added else 3)


def only_scale(model: Specification, latent: str) -> bool:
    """Whether one fixed value is all that depends on the latent's scale."""
    own = [p for p in model.parameters if latent in (p.lhs, p.rhs)]
    return sum(bool(p.value) for p in own) == 1 and not any(p.label for p in own)
