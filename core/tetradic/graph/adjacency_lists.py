"""A graph's adjacency lists by node number, its topological order and its paths."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import heappop, heappush
from itertools import pairwise
from typing import TYPE_CHECKING

from tetradic.errors import InputError
from tetradic.graph.marks import ARROW, TAIL
from tetradic.graph.traversal import Steps, closure

if TYPE_CHECKING:
    from tetradic.graph.relatives import Relatives


class AdjacencyLists:
    """Parents, children and neighbours, each in rising order. Only `-->` makes a parent."""

    def __init__(self, graph: Relatives) -> None:
        self._names, self._lines = graph.nodes, graph.origin.lines
        self._edges = list(zip(graph.pairs.tolist(), graph.marks.tolist(), strict=True))
        arrows = [(a, b) for (a, b), marks in self._edges if marks == [TAIL, ARROW]]
        self.children = self._lists(arrows)
        self.parents = self._lists((b, a) for a, b in arrows)

    def _lists(self, pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
        lists: list[list[int]] = [[] for _ in self._names]
        for a, b in sorted(set(pairs)):
            lists[a].append(b)
        return lists

    def _ends(self) -> Iterator[tuple[int, int, int, int]]:
        for (a, b), (at_a, at_b) in self._edges:
            yield a, b, at_a, at_b
            yield b, a, at_b, at_a

    @cached_property
    def neighbours(self) -> list[list[int]]:
        return self._lists((a, b) for a, b, _, _ in self._ends())

    @cached_property
    def siblings(self) -> list[list[int]]:
        """Those joined by `<->`."""
        return self._lists((a, b) for a, b, at_a, at_b in self._ends() if at_a == at_b == ARROW)

    @cached_property
    def pointing_in(self) -> list[list[int]]:
        """Those joined by an edge with an arrowhead at the node itself."""
        return self._lists((a, b) for a, b, at_a, _ in self._ends() if at_a == ARROW)

    @cached_property
    def possible_children(self) -> list[list[int]]:
        """Those joined by an edge with no arrowhead at the node itself."""
        return self._lists((a, b) for a, b, at_a, _ in self._ends() if at_a != ARROW)

    @cached_property
    def ancestor_bits(self) -> list[int]:
        """Each node counts as its own ancestor here."""
        return closure(self.parents)

    @cached_property
    def _sorted(self) -> list[int]:
        """The nodes that no cycle leads to, causes first, and otherwise by number."""
        waiting = [len(parents) for parents in self.parents]
        ready, order = [v for v, count in enumerate(waiting) if not count], []
        while ready:
            order.append(heappop(ready))
            for child in self.children[order[-1]]:
                waiting[child] -= 1
                if not waiting[child]:
                    heappush(ready, child)
        return order

    @property
    def acyclic(self) -> bool:
        return len(self._sorted) == len(self._names)

    def causal_order(self) -> list[int]:
        """Causes first, or an error that names a directed cycle."""
        if self.acyclic:
            return list(self._sorted)
        left = set(range(len(self._names))).difference(self._sorted)
        node, visits = min(left), dict[int, int]()
        while node not in visits:
            visits[node] = len(visits)
            node = min(left.intersection(self.parents[node]))
        cycle = [self._names[v] for v in (node, *reversed(list(visits)[visits[node] :]))]
        places = [self._lines[edge] for edge in pairwise(cycle) if edge in self._lines]
        raise InputError(
            f"the graph has the cycle {' --> '.join(cycle)}. Remove one of its edges.",
            places[-1] if places else "",
        )


def simple_paths(start: int, end: int, forward: Steps, backward: Steps) -> Iterator[list[int]]:
    """Every path, lazily. Dead ends are never entered, so each next one comes in good time."""

    def options() -> Iterator[int]:
        useful, queue = {end}, deque([end])
        while queue:
            new = set(backward[queue.popleft()]).difference(useful, path)
            useful |= new
            queue += new
        return iter([node for node in forward[path[-1]] if node in useful])

    path = [start]
    stack = [options()] if start != end else []
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
            path.pop()
        elif node == end:
            yield [*path, end]
        else:
            path.append(node)
            stack.append(options())
