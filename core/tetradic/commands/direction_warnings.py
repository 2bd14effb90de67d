"""Warns when an answer rests on arbitrary or contested directions."""

from collections.abc import Collection

from tetradic.errors import listed
from tetradic.graph.mixed import Graph
from tetradic.graph.uncertain_directions import arbitrary_for, contested_for
from tetradic.running import current


def warn_of_directions(graph: Graph, causes: Collection[str], outcomes: Collection[str]) -> None:
    if edges := arbitrary_for(graph, causes, outcomes):
        remedy = "Use `effect` with the data and the graph that the model was fitted to."
        if not set(causes).isdisjoint(graph.latents):
            remedy = "Settle them with knowledge, and fit the model again."
        chosen = listed(edges)
        current().warn(
            f"The answer depends on directions that were chosen arbitrarily: {chosen}. {remedy}"
        )
    warn_of_contested(graph, causes, outcomes)


def warn_of_contested(graph: Graph, causes: Collection[str], outcomes: Collection[str]) -> None:
    if edges := contested_for(graph, causes, outcomes):
        current().warn(
            f"The answer rests on contested directions, so do not rely on it: {listed(edges)}. "
            "Settle them with knowledge, and search again."
        )
