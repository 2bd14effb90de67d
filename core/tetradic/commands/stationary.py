"""Searches a lagged table for one structure that holds in every time slice."""

from collections.abc import Collection, Iterable, Iterator

import attrs
import numpy as np

from tetradic.constraints.finding import Finding
from tetradic.data.series import lagged_name, lags_of, split_name
from tetradic.graph.mixed import NOTES, Edge, Graph
from tetradic.interfaces import Search
from tetradic.problem import Problem


@attrs.frozen
class Stationary(Search):
    """Runs a search for the edges that touch the present, and repeats them in earlier slices.

    Only the present has all its causes in the table, so only its edges can be trusted.
    """

    search: Search

    @property
    def returns(self) -> str:  # type: ignore[override]
        return self.search.returns

    @property
    def accepts(self) -> Collection[str]:  # type: ignore[override]
        return self.search.accepts

    def run(self, problem: Problem) -> Finding:
        names, lags = problem.names, lags_of(problem.names)
        if self.search.returns == "pattern":  # Edges within the past bear on no others.
            past = np.array([split_name(name)[1] > 0 for name in names])
            within, known = past[:, None] & past, problem.knowledge
            known = attrs.evolve(
                known, forbidden=known.forbidden | within, required=known.required & ~within
            )
            problem = attrs.evolve(problem, knowledge=known)
        finding = Finding.of(self.search.run(problem))
        graph = Graph(
            names, repeated(finding.graph.edges, lags), poipg=self.search.returns == "poipg"
        )
        contested = Graph(names, repeated(finding.contested, lags)).edges
        index, reasons = graph.index, {}
        for (a, b), reason in finding.reasons.items():
            for x, _, y in repeated([Edge(names[a], "", names[b])], lags):
                reasons[index[x], index[y]] = reason
        return attrs.evolve(finding, graph=graph, contested=contested, reasons=reasons)


def repeated(edges: Iterable[Edge], lags: int) -> Iterator[Edge]:
    """The edges that touch the present, each with its copies in the slices before."""
    for a, connector, b in edges:
        (x, i), (y, j) = split_name(a), split_name(b)
        for back in range(0 if i and j else lags - max(i, j) + 1):
            yield Edge(lagged_name(x, i + back), connector, lagged_name(y, j + back))


def widened(graph: Graph, window: int) -> Graph:
    """A dynamic graph over a longer stretch of time."""
    bases = dict.fromkeys(split_name(name)[0] for name in graph.nodes)
    hidden = {split_name(name)[0] for name in set(graph.latents) - graph.origin.presumed}
    nodes = [lagged_name(base, lag) for lag in range(window + 1) for base in bases]
    latents = [name for name in nodes if split_name(name)[0] in hidden]
    wide = Graph(nodes, repeated(graph.edges, window), latents, poipg=graph.hidden_poipg)
    for note in NOTES:
        wide = wide.with_notes(note, repeated(graph.noted(note), window))
    return wide
