"""Turns weighed triples into arrowheads, the strongest evidence first, with no cycle."""

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.graph.triples import Triples
from tetradic.running.kernels import kernel, sized


def place_arrowheads(
    size: int, pairs: Ints, triples: Triples, weights: Floats, known: Bools
) -> Bools:
    """Both ends of each edge: whether it gets an arrowhead. The `known` ones form no cycle.

    A triple's verdict stands if it, and all that it implies through the non-colliders accepted
    before it, can be had. Otherwise the opposite verdict is taken.
    """
    nodes = pairs.ravel().astype(np.int64)
    heads = np.zeros(len(nodes), bool)
    sized(_place, 40 * (len(weights) + len(pairs)))(
        nodes, triples.ends, np.argsort(-np.abs(weights), kind="stable"), weights > 0,
        np.flatnonzero(known), *_grouped(nodes, size), *_grouped(triples.ends.ravel(), len(nodes)),
        heads,
    )  # fmt: skip
    return heads.reshape(-1, 2)


def _grouped(keys: Ints, count: int) -> tuple[Ints, Ints]:
    """The positions that hold each key, end to end, and where each key's begin."""
    starts = np.zeros(count + 1, np.int64)
    np.cumsum(np.bincount(keys, minlength=count), out=starts[1:])
    return np.argsort(keys * len(keys) + np.arange(len(keys))), starts


@kernel
def _place(
    nodes: Ints,
    ends: Ints,
    by_weight: Ints,
    collides: Bools,
    known: Ints,
    node_ends: Ints,
    node_starts: Ints,
    end_slots: Ints,
    end_starts: Ints,
    heads: Bools,
) -> None:
    # An end's opposite is end ^ 1. `order` is kept topological and `place` is its inverse.
    size = len(node_starts) - 1
    order, place = np.arange(size), np.arange(size)
    stack, visited = np.empty(size, np.int64), np.zeros(size, np.bool_)
    noncollider = np.zeros(len(ends), np.bool_)
    pending, trail = np.empty(2 * len(ends) + 2, np.int64), np.empty(len(nodes), np.int64)
    for step in range(len(known) + len(ends)):
        triple = by_weight[step - len(known)] if step >= len(known) else -1
        for attempt in range(1 if triple < 0 else 2):
            count = 0
            if triple < 0:
                pending[0], count = known[step], 1
            elif collides[triple] == (attempt == 0):
                pending[0], pending[1], count = ends[triple, 0], ends[triple, 1], 2
            else:
                noncollider[triple] = True
                for side in range(2):
                    if heads[ends[triple, side]]:
                        pending[0], count = ends[triple, 1 - side] ^ 1, 1
            placed, possible = 0, True
            while count and possible:
                count -= 1
                end = pending[count]
                if heads[end]:
                    continue
                possible = not heads[end ^ 1] and (
                    place[nodes[end ^ 1]] < place[nodes[end]]
                    or _reorder(
                        end, nodes, node_ends, node_starts, heads, order, place, stack, visited
                    )
                )
                if possible:
                    heads[end], trail[placed] = True, end
                    placed += 1
                    for i in range(end_starts[end], end_starts[end + 1]):
                        other, side = end_slots[i] // 2, end_slots[i] % 2
                        if noncollider[other]:
                            pending[count] = ends[other, 1 - side] ^ 1
                            count += 1
            if possible:
                break
            noncollider[triple] = False
            for i in range(placed):
                heads[trail[i]] = False


@kernel
def _reorder(
    end: int,
    nodes: Ints,
    node_ends: Ints,
    node_starts: Ints,
    heads: Bools,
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
            if heads[far] and not visited[child] and place[child] <= place[cause]:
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
