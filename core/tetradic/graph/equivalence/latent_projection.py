"""Latent projection: the maximal ancestral graph (MAG) over a graph's measured variables."""

from itertools import combinations

import numpy as np

from tetradic.graph.equivalence.mag import confounded_pairs
from tetradic.graph.marks import ARROW, TAIL
from tetradic.graph.mixed import Graph
from tetradic.graph.traversal import bits_of, nodes_in, reach_bits
from tetradic.running import current


def project(graph: Graph) -> tuple[list[int], list[int]]:
    """For each measured node, the bits of its measured parents and siblings once latents go."""
    lists, hidden = graph.lists, {graph.index[name] for name in graph.latents}
    shows = [1 << v for v in range(len(graph.nodes))]  # the first measured nodes on paths from v
    parents, siblings = [0] * len(shows), [0] * len(shows)
    for v in reversed(lists.causal_order()):
        effects = 0
        for child in lists.children[v]:
            effects |= shows[child]
        if v in hidden:
            shows[v] = effects
        else:
            for effect in nodes_in(effects):
                parents[effect] |= 1 << v
    for v, others in enumerate(lists.siblings):
        partners = shows[v]
        for other in others:
            partners |= shows[other]
        for w in nodes_in(shows[v]):
            siblings[w] |= partners & ~(1 << w)
    return parents, siblings


def mag_of(graph: Graph) -> Graph:
    """Joins each pair that no measured set separates: `-->` from an ancestor, else `<->`."""
    if graph.selection:
        return graph
    if graph.selected:
        return _selected_mag(graph)
    parents, siblings = project(graph)
    ancestors = graph.lists.ancestor_bits
    measured = [graph.index[name] for name in graph.measured]
    rows = [(a, b, ARROW, ARROW) for a, b in confounded_pairs(siblings, ancestors)]
    for b in measured:
        causes = district = reach_bits(1 << b, siblings, ancestors[b])
        for v in nodes_in(district):
            causes |= parents[v]
        rows += [(a, b, TAIL, ARROW) for a in nodes_in(causes & ~(1 << b))]
    table = np.array(rows, np.int64).reshape(-1, 4)
    return Graph.from_arrays(graph.measured, np.searchsorted(measured, table[:, :2]), table[:, 2:])


def _selected_mag(graph: Graph) -> Graph:
    """The same given the selection variables. A tail is at a cause of the other end, or of those.

    Two nodes are joined if a path of colliders, all such causes, joins them (Richardson and
    Spirtes 2002).
    """
    parents, siblings = project(graph)
    ancestors, run = graph.lists.ancestor_bits, current()
    selecting = reach_bits(bits_of(map(graph.number, graph.selected)), ancestors)
    families = [1 << v for v in range(len(parents))]
    for child, bits in enumerate(parents):
        for parent in nodes_in(bits):
            families[parent] |= 1 << child
    rows = []
    for count, ((i, a), (j, b)) in enumerate(
        combinations(enumerate(map(graph.number, graph.measured)), 2), 1
    ):
        if not count % 1024:
            run.check_time()
        above_a, above_b = ancestors[a] | selecting, ancestors[b] | selecting
        within = above_a | above_b
        if reach_bits(families[a] & within, siblings, within) & families[b]:
            marks = (TAIL if above >> v & 1 else ARROW for v, above in ((a, above_b), (b, above_a)))
            rows.append((i, j, *marks))
    table = np.array(rows, np.int64).reshape(-1, 4)
    return Graph.from_arrays(
        graph.measured, table[:, :2], table[:, 2:], kind="ancestral", selection=True
    )
