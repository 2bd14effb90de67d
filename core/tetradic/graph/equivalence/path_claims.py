"""Which causal paths a POIPG (PAG) shows to exist, and which it rules out."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from tetradic.arrays import Bools
from tetradic.graph.knowledge import Background, Pair
from tetradic.graph.mixed import CIRCLE, Graph
from tetradic.graph.traversal import Steps, closure, reach

LEGEND = """\
a --> b   a causes b, directly or not.
a <-> b   Neither causes the other; they have a latent common cause.
a o-> b   b does not cause a. Either a causes b, or they have a latent common cause, or both.
a o-o b   One causes the other, or they have a latent common cause, or both."""

_UNDER_SELECTION = """\
A tail at a means that a causes the other end, or the sample's selection, directly or not.
An arrowhead at a means that a causes neither. A circle leaves that open.
a --- b   Both bear on the selection."""

_WITH_FEEDBACK = """\
a --> b   a causes b, directly or not, and b does not cause a.
a --- b   Each causes the other: they lie on a cycle.
a o-- b   b causes a, and a may cause b too.
a o-o b   One causes the other, or each does."""


def legend(graph: Graph) -> str:
    """What the marks of a POIPG or a cyclic PAG mean."""
    if graph.kind == "cyclic-pag":
        return _WITH_FEEDBACK
    return _UNDER_SELECTION if graph.selection else LEGEND


class PathClaims:
    """Pairs of cause and effect. Contested edges bear out nothing. Lists are made when read."""

    def __init__(self, graph: Graph, knowledge: Background | None = None) -> None:
        selection = graph.selection
        if contested := set(graph.noted("contested")):
            marks = np.where([[edge in contested] for edge in graph.edges], CIRCLE, graph.marks)
            graph = Graph.from_arrays(graph.nodes, graph.pairs, marks)
        self._graph, self._knowledge = graph, knowledge
        lists = graph.lists
        self._effects = [
            children if heads or not selection else []  # else it may only cause the selection
            for children, heads in zip(lists.children, lists.pointing_in, strict=True)
        ]

    @cached_property
    def directed_paths(self) -> tuple[Pair, ...]:
        """The first is certainly a cause of the second."""
        return self._pairs(_reachable(self._effects))

    @cached_property
    def no_directed_paths(self) -> tuple[Pair, ...]:
        """The first is certainly no cause of the second: an arrowhead bars every path."""
        impossible = ~_reachable(self._graph.lists.possible_children)
        if self._knowledge is not None:
            impossible |= self._knowledge.tiers[:, None] > self._knowledge.tiers
        return self._pairs(impossible)

    @cached_property
    def direct_causes(self) -> tuple[Pair, ...]:
        """The edges `-->` beside which no other path could be directed."""
        lists, names = self._graph.lists, self._graph.nodes
        return tuple(
            (names[a], names[b])
            for a, children in enumerate(self._effects)
            for b in children
            if not _has_detour(lists.possible_children, a, b)
        )

    def _pairs(self, matrix: Bools) -> tuple[Pair, ...]:
        np.fill_diagonal(matrix, False)
        names = np.array(self._graph.nodes, object)
        return tuple((a, b) for a, row in zip(names, matrix, strict=True) for b in names[row])


def path_claims(graph: Graph, knowledge: Background | None = None) -> PathClaims:
    """The claims of a POIPG or a pattern. Tiers in the knowledge rule out further paths."""
    return PathClaims(graph, knowledge)


def _reachable(steps: Steps) -> Bools:
    size, width = len(steps), (len(steps) + 7) // 8
    packed = b"".join(bits.to_bytes(width, "little") for bits in closure(steps))
    rows = np.frombuffer(packed, np.uint8).reshape(size, width)
    return np.unpackbits(rows, axis=1, count=size, bitorder="little").view(bool)


def _has_detour(steps: Steps, a: int, b: int) -> bool:
    return b in reach((v for v in steps[a] if v != b), lambda v: () if v == a else steps[v])
