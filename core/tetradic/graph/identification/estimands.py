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
    back_door: BackDoor | None = None
    """With `sets`: it judges any other set."""
    supposed: bool = False
    """Whether the graph has no causal path, so that an edge was supposed."""


def estimands(
    graph: Graph,
    cause: str,
    outcome: str,
    *,
    poipg: bool = False,
    adjust: Collection[str] | None = None,
    confounded: Collection[str] = (),
    suppose: bool = False,
) -> list[Estimand]:
    """One estimand for each distinct effect that the graph allows, or else NotIdentifiedError.

    `adjust` is a set to check. The `confounded` variables have a common cause outside the graph.
    With `suppose`, a missing edge from the cause to the outcome is not taken as proof of no effect.
    """
    for name in (cause, outcome, *(adjust or ())):
        if name in graph.selected:
            raise InputError(f"'{name}' selects the sample, so it does not vary in it.")
        if graph.nodes[graph.number(name)] in graph.latents:
            raise InputError(
                f"'{name}' is latent. Name a measured variable. In a linear model, `estimate` and "
                "then `update --do` give effects among latents."
            )
    forbidden: set[str] = set()
    if poipg := poipg or allows_latents(graph.kind):
        partial = PartialGraph(graph, cause, outcome)
        if not partial.may_cause and (not suppose or outcome in graph.neighbours(cause)):
            return [Estimand()]
        diagrams, forbidden = [(partial.diagram(), "")], partial.forbidden
        poipg = partial.may_cause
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
        if supposed := not poipg and cause not in diagram.ancestors([outcome]):
            if not suppose or outcome in diagram.ancestors([cause]):
                found.append(Estimand(assuming=assuming))
                continue
            edges = [*diagram.edges, (cause, "-->", outcome)]
            diagram = Diagram(diagram.nodes, edges, diagram.latents)
        back_door = BackDoor(diagram, cause, outcome, forbidden.union(graph.selected))
        if adjust is not None and not back_door.admits(adjust):
            raise InputError(
                f"adjusting for {listed(adjust) or 'nothing'} does not give this effect"
                f"{assuming and ' if '}{assuming}. Leave out --adjust."
            )
        if (sets := back_door.sets()) is not None:
            found.append(Estimand(sets, None, assuming, back_door, supposed))
        elif supposed:
            found.append(Estimand(assuming=assuming))
        elif poipg:
            raise NotIdentifiedError(
                "No set of variables blocks every back-door path in all members of the POIPG."
            )
        else:
            found.append(Estimand(formula=identify(diagram, [cause], [outcome]), assuming=assuming))
    return found


def check_selection(graph: Graph, cause: str, outcome: str, used: Collection[str]) -> None:
    """NotIdentifiedError, unless selection leaves P(outcome | cause, used) and P(used) alone."""
    selected, others = (list(map(graph.number, names)) for names in (graph.selected, used))
    if selected and not (
        graph.separation.separated(
            selected, [graph.number(outcome)], [graph.number(cause), *others]
        )
        and (not others or graph.separation.separated(selected, others, []))
    ):
        raise NotIdentifiedError(
            f"The sample was selected by {listed(graph.selected)}, which depends on the outcome or "
            "on what must be adjusted for. The effect in it need not be that in the population."
        )


def merged(graph: Graph, causes: Collection[str], name: str, poipg: bool) -> Graph:
    """The graph in which causes that are set together are one node."""
    undirected = [e for e in graph.edges if e.connector == "---" and {e.a, e.b} & {*causes}]
    if poipg or allows_latents(graph.kind) or undirected:
        raise NotIdentifiedError(
            "Several causes need a graph that directs all their edges, and that is no POIPG."
        )
    dag = member(graph) if graph.kind == "pattern" else graph
    dag.causal_order()  # refuses a cycle
    node = {v: name if v in causes else v for v in graph.nodes}
    edges = [(node[a], c, node[b]) for a, c, b in dag.edges if node[a] != node[b]]
    joint = Graph(node.values(), edges, graph.latents, selected=graph.selected)
    if joint.kind == "cyclic":
        between = set(joint.ancestors(name)).intersection(joint.descendants(name))
        raise NotIdentifiedError(
            f"One cause acts on another through {listed(sorted(between))}, so no adjustment gives "
            "their joint effect. Use `estimate` and then `update --do`."
        )
    return joint.with_search(graph.found, graph.finished)
