"""Identifies an effect in a DAG, a pattern (CPDAG) or a POIPG (PAG), giving its estimands."""

from collections.abc import Collection

import attrs

from tetradic.errors import InputError, listed
from tetradic.graph.classes import allows_latents
from tetradic.graph.equivalence.classes import member
from tetradic.graph.identification.adjustment import AdjustmentSets, BackDoor
from tetradic.graph.identification.diagram import Diagram
from tetradic.graph.identification.formula import Formula
from tetradic.graph.identification.id_algorithm import NotIdentifiedError, identify
from tetradic.graph.identification.partial_graphs import PartialGraph, possible_diagrams
from tetradic.graph.mixed import Graph


@attrs.frozen
class Estimand:
    """How to compute an effect: by adjustment, or else by a formula. With neither, it is 0."""

    sets: AdjustmentSets | None = None
    formula: Formula | None = None
    assuming: str = ""
    """The directions of a pattern's edges on which it rests."""


def estimands(
    graph: Graph,
    cause: str,
    outcome: str,
    *,
    poipg: bool = False,
    adjust: Collection[str] | None = None,
    confounded: Collection[str] = (),
) -> list[Estimand]:
    """One estimand for each distinct effect that the graph allows, or else NotIdentifiedError.

    `adjust` is a set to check. The `confounded` variables have a common cause outside the graph.
    """
    for name in (cause, outcome, *(adjust or ())):
        if graph.nodes[graph.number(name)] in graph.latents:
            raise InputError(
                f"'{name}' is latent. Name a measured variable. In a linear model, `estimate` and "
                "then `update --do` give effects among latents."
            )
    forbidden: set[str] = set()
    if poipg := poipg or allows_latents(graph.kind):
        partial = PartialGraph(graph, cause, outcome)
        if not partial.may_cause:
            return [Estimand()]
        diagrams, forbidden = [(partial.diagram(), "")], partial.forbidden
    elif graph.kind == "pattern":
        if double := [edge for edge in graph.edges if edge.connector == "<->"]:
            raise NotIdentifiedError(
                f"The pattern has the edge {double[0]}, so no DAG fits it. Search with --latents."
            )
        member(graph)  # refuses a pattern that has none
        diagrams = list(possible_diagrams(graph, cause, outcome))
    else:
        graph.causal_order()  # refuses a cycle
        diagrams = [(Diagram(graph.nodes, graph.edges, graph.latents), "")]
    found = []
    for plain, assuming in diagrams:
        diagram = plain.confounded(confounded)
        if not poipg and cause not in diagram.ancestors([outcome]):
            found.append(Estimand(assuming=assuming))
            continue
        back_door = BackDoor(diagram, cause, outcome, forbidden)
        if adjust is not None and not back_door.admits(adjust):
            raise InputError(
                f"adjusting for {listed(adjust) or 'nothing'} does not give this effect"
                f"{assuming and ' if '}{assuming}. Leave out --adjust."
            )
        if (sets := back_door.sets()) is not None:
            found.append(Estimand(sets, assuming=assuming))
        elif poipg:
            raise NotIdentifiedError(
                "No set of variables blocks every back-door path in all members of the POIPG."
            )
        else:
            found.append(Estimand(formula=identify(diagram, [cause], [outcome]), assuming=assuming))
    return found
