"""Triangulation: an order in which to eliminate variables, and the cliques that it makes."""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import kernel, sized


class Cliques(NamedTuple):
    """Clique i is `members[starts[i]:starts[i + 1]]`, led by the i-th variable eliminated."""

    starts: Ints
    members: Ints
    cells: float
    """In all cliques together."""


def eliminate(sizes: Ints, starts: Ints, members: Ints, free: Ints, most_cells: float) -> Cliques:
    """Eliminate the free variables of some factors, by least weighted fill-in.

    It stops at the clique that takes the total past `most_cells`.
    """
    steps = 60 * len(members) + len(free) ** 2
    return Cliques(*sized(_eliminate, steps)(sizes, starts, members, free, float(most_cells)))


@kernel
def _eliminate(
    sizes: Ints, starts: Ints, members: Ints, free: Ints, most_cells: float
) -> tuple[Ints, Ints, float]:
    # Neighbours are linked lists: link k leads to variable links[2k], and links[2k + 1] is next.
    count = len(sizes)
    first = np.full(count, -1, np.int64)
    links: Ints = np.zeros(8 * len(members) + 8, np.int64)
    seen = np.zeros(count, np.int64)
    left = np.zeros(count, np.int64)
    fill = np.zeros(count)
    weight = np.zeros(count)
    for v in free:
        left[v], weight[v] = 1, math.log(sizes[v])
    used = end = 0
    for f in range(len(starts) - 1):
        links = _roomy(links, 2 * (used + (starts[f + 1] - starts[f]) ** 2))
        used = _complete(members, starts[f], starts[f + 1], sizes, first, links, used, seen, left,
                         fill, weight)  # fmt: skip
    clique_starts = np.zeros(len(free) + 1, np.int64)
    cliques: Ints = np.zeros(4 * len(free) + 4, np.int64)
    total = 0.0
    for step in range(len(free)):
        v, least, lightest = -1, math.inf, math.inf
        for u in free:
            if fill[u] <= least and (fill[u] < least or weight[u] < lightest - 1e-9):
                v, least, lightest = u, fill[u], weight[u]
        cliques = _roomy(cliques, end + len(free) - step)
        begin, cells = end, float(sizes[v])
        cliques[end] = v
        end += 1
        k = first[v]
        while k >= 0:
            if left[links[2 * k]]:
                cliques[end] = links[2 * k]
                cells *= sizes[links[2 * k]]
                end += 1
            k = links[2 * k + 1]
        clique_starts[step + 1] = end
        total += cells
        if total > most_cells:
            return clique_starts[: step + 2], cliques[:end], total
        if fill[v] > 0:
            links = _roomy(links, 2 * (used + (end - begin) ** 2))
            used = _complete(cliques, begin + 1, end, sizes, first, links, used, seen, left, fill,
                             weight)  # fmt: skip
        left[v], fill[v], weight[v] = 0, math.inf, math.inf
        inside = 0
        for i in range(begin + 1, end):
            inside += sizes[cliques[i]]
        for i in range(begin + 1, end):
            a = cliques[i]
            outside = _mark(a, sizes, first, links, seen, left, 0) - inside + sizes[a]
            fill[a] -= sizes[v] * outside
            weight[a] -= math.log(sizes[v])
    return clique_starts, cliques[:end], total


@kernel
def _roomy(array: Ints, length: int) -> Ints:
    if length <= len(array):
        return array
    longer = np.zeros(2 * length, np.int64)
    for i in range(len(array)):
        longer[i] = array[i]
    return longer


@kernel
def _mark(a: int, sizes: Ints, first: Ints, links: Ints, seen: Ints, left: Ints, stamp: int) -> int:
    """Stamp the remaining neighbours of a variable, and add up their sizes."""
    total, k = 0, first[a]
    while k >= 0:
        if left[links[2 * k]]:
            seen[links[2 * k]] = stamp
            total += sizes[links[2 * k]]
        k = links[2 * k + 1]
    return total


@kernel
def _complete(
    group: Ints,
    begin: int,
    end: int,
    sizes: Ints,
    first: Ints,
    links: Ints,
    used: int,
    seen: Ints,
    left: Ints,
    fill: Floats,
    weight: Floats,
) -> int:
    """Join all pairs of a group, keeping each variable's weight and fill-in up to date."""
    for i in range(begin, end - 1):
        a = group[i]
        if not left[a]:
            continue
        around = _mark(a, sizes, first, links, seen, left, a + 1)
        for j in range(i + 1, end):
            b = group[j]
            if not left[b] or seen[b] == a + 1:
                continue
            shared = apart = 0
            k = first[b]
            while k >= 0:
                c = links[2 * k]
                if left[c] and seen[c] == a + 1:
                    shared += sizes[c]
                    fill[c] -= sizes[a] * sizes[b]
                elif left[c]:
                    apart += sizes[c]
                k = links[2 * k + 1]
            fill[a] += sizes[b] * (around - shared)
            fill[b] += sizes[a] * apart
            weight[a] += math.log(sizes[b])
            weight[b] += math.log(sizes[a])
            links[2 * used], links[2 * used + 1], first[a] = b, first[a], used
            links[2 * used + 2], links[2 * used + 3], first[b] = a, first[b], used + 1
            used += 2
            seen[b] = a + 1
            around += sizes[b]
    return used
