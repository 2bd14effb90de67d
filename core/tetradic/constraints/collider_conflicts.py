"""Resolves conflicts among colliders, for patterns (CPDAGs) and POIPGs (PAGs) alike.

Each unshielded triple is a collider or not, as its tests say, the weightiest first. A verdict
stands if it and all that follows from it leave the graph ancestral; if not, the opposite is tried.

End 2e + s of the edges is the one at `pairs[e, s]`, so the opposite of an end is `end ^ 1`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.graph.triples import Triples
from tetradic.running.kernels import kernel, sized

_TAIL, _ARROW, _CIRCLE = 1, 2, 3  # as in `Mark`


class Latents(NamedTuple):
    """What is known where there may be latent common causes."""

    unconfounded: Bools
    """The edges whose ends have none, so that an arrowhead implies a tail opposite."""
    tiers: Floats
    """No node is an ancestor of one in an earlier tier."""
    wanted: Sequence[tuple[int, int]] = ()
    """Ends and their marks, to try before any triple."""


def resolve_colliders(
    size: int, pairs: Ints, triples: Triples, weights: Floats, known: Ints, latents: Latents | None
) -> Ints:
    """Both marks of each edge. A weight is positive for a collider; the `known` marks stay."""
    nodes = pairs.ravel().astype(np.int64)
    unconfounded, tiers, wanted = latents or (np.ones(len(pairs), bool), np.empty(0), ())
    settled = np.flatnonzero(known != _CIRCLE)
    first = np.column_stack([settled, known.ravel()[settled]])
    first = np.vstack([first, np.array(wanted, np.int64).reshape(-1, 2)])
    marks = np.full(len(nodes), _CIRCLE, np.int64)
    sized(_resolve, 40 * (len(weights) + len(pairs)))(
        nodes, triples.ends, np.argsort(-np.abs(weights), kind="stable"), weights > 0,
        first, len(settled), unconfounded, tiers,
        *_grouped(nodes, size), *_grouped(triples.ends.ravel(), len(nodes)), marks,
    )  # fmt: skip
    return marks.reshape(-1, 2)


def _grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """The positions that hold each key, end to end, and where each key's begin."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(keys, minlength=count), out=starts[1:])
    return np.argsort(keys * len(keys) + np.arange(len(keys))), starts


@kernel
def _resolve(
    nodes: Ints, ends: Ints, by_weight: Ints, collides: Bools,
    first: Ints, known: int, unconfounded: Bools, tiers: Floats,
    node_ends: Ints, node_starts: Ints, end_slots: Ints, end_starts: Ints, marks: Ints,
) -> None:  # fmt: skip
    # `order` is kept topological and `place` is its inverse. With no tiers there are no latents.
    size = len(node_starts) - 1
    order, place = np.arange(size), np.arange(size)
    stack, visited = np.empty(size, np.int64), np.zeros(size, np.bool_)
    noncollider = np.zeros(len(ends), np.bool_)
    room = 2 * (len(ends) + len(nodes) + 1)
    pending, wanted = np.empty(room, np.int64), np.empty(room, np.int64)
    trail = np.empty(len(nodes), np.int64)
    for step in range(len(first) + len(ends)):
        triple = by_weight[step - len(first)] if step >= len(first) else -1
        for attempt in range(1 if triple < 0 else 2):
            count = 0
            if triple < 0:
                pending[0], wanted[0], count = first[step, 0], first[step, 1], 1
            elif collides[triple] == (attempt == 0):
                pending[0], pending[1], count = ends[triple, 0], ends[triple, 1], 2
                wanted[0] = wanted[1] = _ARROW
            else:
                noncollider[triple] = True
                for side in range(2):
                    if marks[ends[triple, side]] == _ARROW:
                        pending[0], wanted[0], count = ends[triple, 1 - side], _TAIL, 1
            placed, possible = 0, True
            while count and possible:
                count -= 1
                end, mark = pending[count], wanted[count]
                if marks[end] == mark:
                    continue
                possible = marks[end] == _CIRCLE
                if possible and mark == _TAIL and place[nodes[end]] > place[nodes[end ^ 1]]:
                    possible = _reorder(
                        end ^ 1, nodes, node_ends, node_starts, marks, order, place, stack, visited
                    )
                if possible and len(tiers):
                    possible = _stays_ancestral(
                        end, mark, nodes, node_ends, node_starts, marks, tiers, stack, visited
                    )
                if not possible:
                    break
                marks[end], trail[placed] = mark, end
                placed += 1
                if mark == _TAIL or (unconfounded[end // 2] and step >= known):
                    pending[count], wanted[count] = end ^ 1, _TAIL + _ARROW - mark
                    count += 1
                for i in range(end_starts[end], end_starts[end + 1] if mark == _ARROW else 0):
                    other, side = end_slots[i] // 2, end_slots[i] % 2
                    if noncollider[other]:
                        pending[count], wanted[count] = ends[other, 1 - side], _TAIL
                        count += 1
            if possible:
                break
            if triple >= 0:
                noncollider[triple] = False
            for i in range(placed):
                marks[trail[i]] = _CIRCLE


@kernel
def _stays_ancestral(
    end: int, mark: int, nodes: Ints, node_ends: Ints, node_starts: Ints, marks: Ints,
    tiers: Floats, stack: Ints, visited: Bools,
) -> bool:  # fmt: skip
    """Whether, with this mark, no arrowhead points at an ancestor and no cause comes later."""
    below = nodes[end ^ 1] if mark == _TAIL else nodes[end]
    count = _relatives(below, 0, nodes, node_ends, node_starts, marks, stack, 0, visited)
    total, fine = count, not visited[nodes[end ^ 1] if mark == _ARROW else nodes[end]]
    if fine and mark == _TAIL:  # every node up from this end becomes an ancestor of those below
        total = _relatives(
            nodes[end], 1, nodes, node_ends, node_starts, marks, stack, count, visited
        )
        earliest = np.inf
        for k in range(count):
            earliest = tiers[stack[k]] if tiers[stack[k]] < earliest else earliest
        for k in range(count, total):
            visited[stack[k]] = False
        for k in range(count, total):
            fine &= not tiers[stack[k]] > earliest
            for i in range(node_starts[stack[k]], node_starts[stack[k] + 1]):
                fine &= not (marks[node_ends[i]] == _ARROW and visited[nodes[node_ends[i] ^ 1]])
    for k in range(count):
        visited[stack[k]] = False
    return bool(fine)


@kernel
def _relatives(
    start: int, upward: int, nodes: Ints, node_ends: Ints, node_starts: Ints, marks: Ints,
    stack: Ints, count: int, visited: Bools,
) -> int:  # fmt: skip
    """Add a node and its descendants, or its ancestors, to the stack. Return the new height."""
    done, stack[count], visited[start] = count, start, True
    count += 1
    while done < count:
        for i in range(node_starts[stack[done]], node_starts[stack[done] + 1]):
            other = nodes[node_ends[i] ^ 1]
            if marks[node_ends[i] ^ upward] == _TAIL and not visited[other]:
                stack[count], visited[other] = other, True
                count += 1
        done += 1
    return count


@kernel
def _reorder(
    end: int,
    nodes: Ints,
    node_ends: Ints,
    node_starts: Ints,
    marks: Ints,
    order: Ints,
    place: Ints,
    stack: Ints,
    visited: Bools,
) -> bool:
    """Move a new arrow's effect and its descendants behind its cause. False if that is a cycle."""
    cause, effect = nodes[end ^ 1], nodes[end]
    stack[0], visited[effect] = effect, True
    done, count = 0, 1
    while done < count and not visited[cause]:
        for i in range(node_starts[stack[done]], node_starts[stack[done] + 1]):
            far = node_ends[i] ^ 1
            child = nodes[far]
            if marks[far ^ 1] == _TAIL and not visited[child] and place[child] <= place[cause]:
                stack[count], visited[child] = child, True
                count += 1
        done += 1
    acyclic = not visited[cause]
    if acyclic:
        at, moved = place[effect], 0
        for i in range(place[effect], place[cause] + 1):
            node = order[i]
            if visited[node]:
                stack[moved] = node
                moved += 1
            else:
                order[at], place[node] = node, at
                at += 1
        for i in range(moved):
            order[at + i], place[stack[i]] = stack[i], at + i
    for i in range(count):
        visited[stack[i]] = False
    return acyclic
