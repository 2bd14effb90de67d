"""FCI's orientation phase for a sample that may have been selected."""

from collections.abc import Callable

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.finding import Finding
from tetradic.constraints.pag_orientation import orient_edges
from tetradic.graph.equivalence.pag import Collides
from tetradic.graph.equivalence.selection import orient_under_selection, selecting
from tetradic.graph.knowledge import Knowledge
from tetradic.graph.mixed import Graph
from tetradic.graph.triples import unshielded_triples
from tetradic.running import current


def orient_selected(
    skeleton: Skeleton, weigh: Callable[[Ints], Floats], collides: Collides
) -> Finding:
    """`weigh` and `collides` give the tests' verdicts, by column."""
    problem, columns, names = skeleton.problem, skeleton.columns, skeleton.problem.names
    place, contested = columns.tolist(), set[frozenset[str]]()
    if not current().finished:  # surplus edges would pass for selection
        found = orient_edges(problem, columns, skeleton.pairs, weigh, collides)
        return attrs.evolve(found, graph=found.graph.evolve(selection=True), skeleton=skeleton)
    pairs = np.unique(skeleton.rank[skeleton.pairs], axis=0)  # by rank, as are all ties below
    triples = unshielded_triples(len(names), pairs).nodes
    weights = weigh(columns[triples])
    by_ends = {(x, y, z): w for (x, y, z), w in zip(triples.tolist(), weights, strict=True)}
    causes = selecting(
        len(names), pairs, triples[weights > 0], lambda *nodes: collides(*(place[v] for v in nodes))
    )

    def weighed(rows: Ints) -> Floats:
        """A triple that is not the skeleton's own runs through a cause of the selection."""
        return np.array([by_ends.get(tuple(row), -1.0) for row in skeleton.rank[rows].tolist()])

    def orient(joined: Ints, required: Ints) -> Graph:
        edges = [(names[a], names[b]) for a, b in columns[required].tolist()]
        known = attrs.evolve(problem, knowledge=Knowledge(required=edges).resolve(names))
        found = orient_edges(known, columns, columns[joined], weighed, collides)
        contested.update(frozenset(edge[::2]) for edge in found.contested)
        return found.graph.evolve(nodes=[names[column] for column in place])

    draft = orient_under_selection(pairs, causes, orient)
    graph = draft.to_graph(names, columns)
    doubtful = tuple(edge for edge in graph.edges if frozenset(edge[::2]) in contested)
    return Finding(graph, doubtful, skeleton, draft.explained(names, columns))
