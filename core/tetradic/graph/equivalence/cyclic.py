"""Richardson's criterion: what directed graphs share, cycles allowed, just when equivalent.

Two nodes are p-adjacent if no set separates them. Of a chain within a cycle only the two nodes at
each end matter, so there are polynomially many features.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations

from tetradic.graph.mixed import Graph
from tetradic.graph.traversal import bits_of, closure, nodes_in, reach_bits

Features = dict[tuple[int, ...], int]
"""For some nodes, the bits of the further nodes with which a statement holds of them."""

_STATEMENTS = {
    "inseparable": "no set separates {0} from {1}",
    "conductors": "{2} is an ancestor of {0} or {1}, and lies between them",
    "perfect": "{2} lies between {0} and {1}, and is or descends from a common child of theirs",
    "chains": "a chain {0}, {2}, ..., {3}, {1} runs through a cycle that leads to neither end",
    "descents": "{2} is an ancestor of {3}, and both connect {0} and {1} only by way of a cycle",
}


def difference(first: Graph, second: Graph) -> str:
    """A feature that only one of two directed graphs on the same nodes has; empty if none."""
    names = first.nodes
    sides = _Digraph(first), _Digraph(Graph(names, second.edges))
    for feature, statement in _STATEMENTS.items():
        one, other = (getattr(side, feature) for side in sides)
        for key in sorted(one.keys() | other.keys()):
            for last in nodes_in(one.get(key, 0) ^ other.get(key, 0)):
                which = "first" if one.get(key, 0) >> last & 1 else "second"
                words = statement.format(*(names[v] for v in (*key, last)))
                return f"In the {which} graph only, {words}."
    return ""


class _Digraph:
    def __init__(self, graph: Graph) -> None:
        lists = graph.lists
        self._below, self._above = closure(lists.children), lists.ancestor_bits
        self._children = [bits_of(children) for children in lists.children]
        self._near = near = [bits_of(others) for others in lists.neighbours]
        for child, parents in enumerate(lists.parents):
            everyone = bits_of(parents)
            looping = everyone & self._below[child]
            for parent in parents:
                near[parent] |= (everyone if looping >> parent & 1 else looping) & ~(1 << parent)

    @property
    def inseparable(self) -> Features:
        return {(v,): near for v, near in enumerate(self._near)}

    @cached_property
    def _middles(self) -> Features:
        """For a < c that are not p-adjacent, the nodes that are p-adjacent to both."""
        near = self._near
        ends = {pair for others in near for pair in combinations(nodes_in(others), 2)}
        return {(a, c): near[a] & near[c] for a, c in ends if not near[a] >> c & 1}

    @cached_property
    def conductors(self) -> Features:
        above = self._above
        return {(a, c): bits & (above[a] | above[c]) for (a, c), bits in self._middles.items()}

    @cached_property
    def perfect(self) -> Features:
        found: dict[tuple[int, ...], int] = {}
        for (a, c), bits in self._middles.items():
            below = 0
            for child in nodes_in(self._children[a] & self._children[c]):
                below |= self._below[child]
            found[a, c] = bits & below
        return found

    @cached_property
    def chains(self) -> Features:
        """For ends a < d and the node b next to a, each c that can be next to d."""
        near, found = self._near, dict[tuple[int, ...], int]()
        cycles = {up & down for up, down in zip(self._above, self._below, strict=True)}
        for cycle in (bits for bits in cycles if bits.bit_count() > 1):
            fringe = 0
            for v in nodes_in(cycle):
                fringe |= near[v] & ~self._below[v]
            for a, d in combinations(nodes_in(fringe), 2):
                if not near[a] >> d & 1:
                    for b, lasts in self._chain_ends(cycle, a, d):
                        found[a, d, b] = lasts
        return found

    def _chain_ends(self, cycle: int, a: int, d: int) -> Iterator[tuple[int, int]]:
        near = self._near
        inside, lasts = cycle & ~near[a] & ~near[d], cycle & near[d] & ~near[a]
        for b in nodes_in(cycle & near[a] & ~near[d] if lasts else 0):
            reached = reach_bits(1 << b, near, inside)
            if ends := bits_of(c for c in nodes_in(lasts) if near[c] & reached):
                yield b, ends

    @property
    def descents(self) -> Features:
        """Which imperfect non-conductors descend from each other one, or from a chain's start."""
        imperfect = {
            ends: bits & ~self.conductors[ends] & ~self.perfect[ends]
            for ends, bits in self._middles.items()
        }
        starts = [(*ends, b) for ends, bits in imperfect.items() for b in nodes_in(bits)]
        return {
            (a, d, b): self._below[b] & imperfect.get((a, d), 0)
            for a, d, b in (*starts, *self.chains)
        }
