"""Reachability, components and transitive closure. Large sets of nodes are the bits of an int."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
Steps = Sequence[Iterable[int]]
"""For each node, the nodes that one step leads to."""


def reach(starts: Iterable[T], steps: Callable[[T], Iterable[T]]) -> set[T]:
    """The starting nodes, and every node that can be reached from them."""
    seen = set(starts)
    stack = list(seen)
    while stack:
        for node in steps(stack.pop()):
            if node not in seen:
                seen.add(node)
                stack.append(node)
    return seen


def components(
    nodes: Iterable[int], steps: Steps | Mapping[int, Iterable[int]]
) -> Iterator[set[int]]:
    """The connected parts of these nodes, where every step can be taken both ways."""
    left = set(nodes)
    for node in sorted(left):
        if node in left:
            part = reach([node], lambda v: left.intersection(steps[v]))
            left.difference_update(part)
            yield part


def finishing_order(steps: Steps) -> list[int]:
    """The nodes as depth-first search leaves them: barring cycles, each after all it leads to."""
    order, seen = [], [False] * len(steps)
    stack = [(-1, iter(range(len(steps))))]
    while stack:
        for node in stack[-1][1]:
            if not seen[node]:
                seen[node] = True
                stack.append((node, iter(steps[node])))
                break
        else:
            order.append(stack.pop()[0])
    return order[:-1]


def closure(steps: Steps) -> list[int]:
    """For each node, the bits of itself and of all that it leads to."""
    reached = [1 << node for node in range(len(steps))]
    order, changed = finishing_order(steps), True
    while changed:
        changed = False
        for node in order:
            before = reached[node]
            for other in steps[node]:
                reached[node] |= reached[other]
            changed |= reached[node] != before
        order.reverse()
    return reached


def bits_of(nodes: Iterable[int]) -> int:
    bits = 0
    for node in nodes:
        bits |= 1 << node
    return bits


def nodes_in(bits: int) -> Iterator[int]:
    """In rising order."""
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest


def reach_bits(starts: int, steps: Sequence[int], within: int = -1) -> int:
    """Like `reach`, on bits, and stepping only onto the nodes `within`."""
    seen = new = starts
    while new:
        ahead = 0
        for node in nodes_in(new):
            ahead |= steps[node]
        new = ahead & within & ~seen
        seen |= new
    return seen
