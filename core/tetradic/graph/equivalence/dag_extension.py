"""Completes a partly directed acyclic graph to a DAG (Dor and Tarsi 1992)."""

from collections.abc import Callable, Iterator

from tetradic.graph.mixed import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import Draft
from tetradic.graph.traversal import reach

Triple = tuple[int, int, int]


def causal_order(draft: Draft, cost: Callable[[Triple], float] = lambda _: 1.0) -> list[int]:
    """An order of the nodes that agrees with the arrows and, if one can, adds no collider.

    Where new unshielded colliders cannot be avoided, the ones of least cost are taken.
    """
    at = [dict(ends) for ends in draft.at]
    children = [list(ends.values()).count(TAIL) for ends in at]
    left = set(range(len(at)))
    order = []
    candidates = [v for v in left if not children[v]]
    while left:
        if candidates:
            sink = candidates.pop()
            if sink not in left or (CIRCLE in at[sink].values() and any(_new_colliders(at, sink))):
                continue
        else:
            sinks = (v for v in _conflicting_part(at, min(left)) if not children[v])
            sink = min(sinks, key=lambda v: (sum(map(cost, _new_colliders(at, v))), v))
        left.remove(sink)
        order.append(sink)
        for other in at[sink]:
            if at[other].pop(sink) == TAIL:
                children[other] -= 1
            if not children[other]:
                candidates.append(other)
    return order[::-1]


def _new_colliders(at: list[dict[int, int]], sink: int) -> Iterator[Triple]:
    """The unshielded colliders that pointing all its edges into a node would add."""
    return (
        (min(a, b), sink, max(a, b))
        for a, mark in at[sink].items()
        if mark == CIRCLE
        for b in sorted(at[sink].keys() - at[a].keys())
        if at[sink][b] == ARROW or a < b
    )


def _conflicting_part(at: list[dict[int, int]], start: int) -> set[int]:
    """A strongly connected part downstream of `start` with no way out, so the conflict is in it."""
    while True:
        ahead = reach([start], lambda v: (w for w, mark in at[v].items() if mark != ARROW))
        behind = reach([start], lambda v: (w for w in ahead & at[v].keys() if at[v][w] != TAIL))  # noqa: B023
        if ahead == behind:
            return ahead
        start = min(ahead - behind)
