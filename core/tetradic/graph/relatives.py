"""Who is related to whom in a graph, by name."""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np

from tetradic.arrays import Ints
from tetradic.errors import unknown
from tetradic.graph.adjacency_lists import AdjacencyLists, simple_paths
from tetradic.graph.origin import Origin
from tetradic.graph.traversal import reach


class Relatives:
    """The part of `Graph` that answers questions about nodes and paths."""

    nodes: tuple[str, ...]
    pairs: Ints
    """The node numbers at the two ends of each edge, in the order of `edges`."""
    marks: Ints
    """The marks at those ends."""
    origin: Origin

    @cached_property
    def index(self) -> dict[str, int]:
        """Each node's number."""
        return {name: i for i, name in enumerate(self.nodes)}

    def number(self, name: str) -> int:
        """A node's number, or an error that suggests the nearest name."""
        if name not in self.index:
            raise unknown("variable", name, self.nodes)
        return self.index[name]

    @cached_property
    def lists(self) -> AdjacencyLists:
        """Parents, children and neighbours by node number."""
        return AdjacencyLists(self)

    def _named(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.nodes[v] for v in numbers)

    def parents(self, name: str) -> tuple[str, ...]:
        """The nodes with an edge `-->` into this one, in the order of `nodes`."""
        return self._named(self.lists.parents[self.number(name)])

    def children(self, name: str) -> tuple[str, ...]:
        return self._named(self.lists.children[self.number(name)])

    def neighbours(self, name: str) -> tuple[str, ...]:
        """The nodes that any kind of edge joins to this one."""
        return self._named(self.lists.neighbours[self.number(name)])

    def ancestors(self, name: str) -> tuple[str, ...]:
        """The other nodes with a directed path to this one."""
        return self._reached(self.number(name), self.lists.parents)

    def descendants(self, name: str) -> tuple[str, ...]:
        return self._reached(self.number(name), self.lists.children)

    def _reached(self, start: int, steps: list[list[int]]) -> tuple[str, ...]:
        return self._named(sorted(reach([start], steps.__getitem__) - {start}))

    def neighbourhood(self, centres: list[str], radius: int) -> list[int]:
        """The numbers of the nodes within so many edges of the centres, nearest first."""
        reached = list(dict.fromkeys(self.number(name) for name in centres))
        seen = np.zeros(len(self.nodes), bool)
        for _ in range(radius):
            seen[reached] = True
            ends = np.unique(self.pairs[seen[self.pairs].any(axis=1)])
            if seen[ends].all():
                break
            reached += sorted(ends[~seen[ends]].tolist(), key=self.nodes.__getitem__)
        return reached

    def degree(self, name: str) -> int:
        return len(self.neighbours(name))

    def in_degree(self, name: str) -> int:
        return len(self.parents(name))

    def out_degree(self, name: str) -> int:
        return len(self.children(name))

    def paths(self, start: str, end: str, *, directed: bool = True) -> Iterator[tuple[str, ...]]:
        """The directed paths from one node to another, or all paths, lazily."""
        lists = self.lists
        steps = (
            (lists.children, lists.parents) if directed else (lists.neighbours, lists.neighbours)
        )
        return map(self._named, simple_paths(self.number(start), self.number(end), *steps))

    def causal_order(self) -> tuple[str, ...]:
        """The nodes with every parent before its children. A directed cycle is an InputError."""
        return self._named(self.lists.causal_order())
