"""The kernels of greedy equivalence search (Chickering 2002).

Every operator picks a DAG in the class by the parents that it gives one variable, which are its
parents in the pattern and a clique of its undirected neighbours, and then adds or drops one parent.

`marks[a, b]` is what b is to a. `near[a, :degree[a]]` lists the variables adjacent to a.
"""

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.running.kernels import in_place

PARENT, CHILD, NEIGHBOUR = 1, 2, 3

MOST_CLIQUES = 4096
"""For one variable. They are all tried unless it has more than 12 undirected edges."""


@in_place
def list_families(
    marks: Ints, near: Ints, degree: Ints, known: Bools, variables: Ints, starts: Ints,
    members: Ints,
) -> tuple[int, int]:  # fmt: skip
    """Write out the families of as many variables as surely fit, smallest first for each.

    Return the numbers of variables and of families.
    """
    rows = 0
    for done, y in enumerate(variables):
        first, end = rows, int(starts[rows])
        if done and (rows > 256 or end + MOST_CLIQUES * (degree[y] + 1) > len(members)):
            return done, rows
        members[end] = y
        for z in near[y, : degree[y]]:
            if marks[y, z] == PARENT or known[y, z]:
                end += 1
                members[end] = z
        fixed, smaller = end + 1 - starts[rows], rows
        rows += 1
        starts[rows] = end + 1
        while smaller < rows:
            start, end = int(starts[smaller]), int(starts[smaller + 1])
            for z in near[y, : degree[y]]:
                fits = marks[y, z] == NEIGHBOUR and not (known[y, z] or known[z, y])
                for i in range(start + 1, end if fits else 0):
                    fits &= marks[z, members[i]] != 0 and (i < start + fixed or members[i] < z)
                if fits and rows - first < MOST_CLIQUES:
                    for i in range(end - start):
                        members[starts[rows] + i] = members[start + i]
                    starts[rows + 1] = starts[rows] + end - start + 1
                    members[starts[rows + 1] - 1] = z
                    rows += 1
            smaller += 1
    return len(variables), rows


@in_place
def _downstream(marks: Ints, near: Ints, degree: Ints, family: Ints, work: Ints) -> None:
    """Set `work[0]` to 1 for the family's parents, and 2 for what it can lead to around them."""
    seen, stack, top = work[0], work[1], 1
    for v in range(len(seen)):
        seen[v] = 0
    for v in family:
        seen[v] = 1
    stack[0], seen[family[0]] = family[0], 2
    while top:
        top -= 1
        v = stack[top]
        for i in range(degree[v]):
            w = near[v, i]
            if not seen[w] and marks[v, w] != PARENT:
                seen[w], stack[top] = 2, w
                top += 1


@in_place
def _precedes(marks: Ints, known: Bools, within: Ints, y: int, x: int, a: int, b: int) -> bool:
    """Whether a must come before b, which is adjacent to it or else is y."""
    if marks[a, b] != NEIGHBOUR:
        return bool(marks[a, b] == CHILD or (a == x and b == y))
    return bool(known[b, a] or (b == y and within[a]) or (a == y and not within[b]))


@in_place
def _find_member(
    marks: Ints, near: Ints, degree: Ints, known: Bools, family: Ints, x: int, work: Ints
) -> bool:
    """Whether a DAG in the class, true to the knowledge, has this family and x before its variable.

    If so, `work[0]` holds each variable's place in a causal order, counting from 1. Sinks are
    taken off one at a time, as by Dor and Tarsi (1992).
    """
    place, stack, within, later, stacked = work[0], work[1], work[2], work[3], work[4]
    size, y, top = len(degree), int(family[0]), 0
    for v in range(size):
        place[v] = within[v] = 0
    for v in family:
        within[v] = 1
    apart = x != y and not marks[x, y]
    for v in range(size):
        later[v] = apart and v == x
        for i in range(degree[v]):
            later[v] += _precedes(marks, known, within, y, x, v, int(near[v, i]))
        stacked[v], stack[top] = not later[v], v
        top += stacked[v]
    while top:
        top -= 1
        v = int(stack[top])
        stacked[v], sink = 0, True
        for i in range(degree[v]):
            a = near[v, i]
            if marks[v, a] == NEIGHBOUR and not place[a]:
                for j in range(degree[v]):
                    sink &= i == j or place[near[v, j]] != 0 or marks[a, near[v, j]] != 0
        if sink:
            place[v], size = size, size - 1
            for i in range(degree[v] + (apart and v == y)):
                a = near[v, i] if i < degree[v] else x
                later[a] -= _precedes(marks, known, within, y, x, int(a), v)
                if not (later[a] or place[a] or stacked[a]):
                    stacked[a], stack[top] = 1, a
                    top += 1
    return not size


@in_place
def choose(
    marks: Ints, near: Ints, degree: Ints, known: Bools, barred: Bools, starts: Ints,
    members: Ints, gains: Floats, most_parents: int, tolerance: float, careful: bool,
    best: Floats, chosen: Ints, work: Ints,
) -> None:  # fmt: skip
    """Note each variable's best operator: its gain in `best`; x, length and family in `chosen`.

    Row 0 of `best` is for deletions and row 1 for insertions; only one is kept, a deletion first.
    Only if `careful` is it made sure that the knowledge leaves the DAG that the operator needs.
    """
    for row in range(len(gains)):
        family, gain = members[starts[row] : starts[row + 1]], gains[row]
        y = family[0]
        if not row or members[starts[row - 1]] != y:
            best[0, y] = best[1, y] = 0
        while True:
            x, kind, most = -1, 0, max(best[0, y], tolerance)
            for u in family[1:]:
                if np.float32(gain[u]) > most and not barred[y, u]:
                    x, most = u, np.float32(gain[u])
            if x < 0 and not best[0, y] and len(family) <= most_parents:
                kind, most, traced = 1, max(best[1, y], tolerance), False
                for u in range(len(gain)):
                    if np.float32(gain[u]) > most and not (marks[y, u] or barred[y, u]):
                        if not traced:
                            _downstream(marks, near, degree, family, work)
                            traced = True
                        if not work[0, u]:
                            x, most = u, np.float32(gain[u])
            if x < 0:
                break
            if not careful or _find_member(marks, near, degree, known, family, x, work):
                best[1, y], best[kind, y] = 0, most
                chosen[y, 0], chosen[y, 1] = x, len(family)
                for i in range(len(family)):
                    chosen[y, 2 + i] = family[i]
                break
            gain[x] = 0


@in_place
def _join(marks: Ints, near: Ints, degree: Ints, a: int, b: int) -> None:
    """Add b to the variables adjacent to a, or else take it out."""
    if marks[a, b]:
        degree[a] -= 1
        for i in range(degree[a]):
            if near[a, i] == b:
                near[a, i] = near[a, degree[a]]
        marks[a, b] = 0
    else:
        near[a, degree[a]], marks[a, b] = b, NEIGHBOUR
        degree[a] += 1


@in_place
def complete(marks: Ints, near: Ints, degree: Ints, work: Ints) -> None:
    """Mark the pattern of the DAG ordered by `work[0]`, and note in `work[2]` where it changed.

    This is the labelling of Chickering (1995). It stands in for Meek's rules as it takes one pass.
    """
    place, order, changed = work[0], work[1], work[2]
    for v in range(len(degree)):
        order[place[v] - 1], changed[v] = v, 0
    for y in order:
        x, compelled = -1, False
        for i in range(degree[y]):
            z = near[y, i]
            if place[z] < place[y] and (x < 0 or place[z] > place[x]):
                x = z
        if x < 0:
            continue
        for i in range(degree[x]):
            compelled |= marks[x, near[x, i]] == PARENT and not marks[y, near[x, i]]
        for i in range(degree[y]):
            compelled |= place[near[y, i]] < place[x] and not marks[x, near[y, i]]
        for i in range(degree[y]):
            z = near[y, i]
            if place[z] < place[y]:
                directed = compelled or marks[x, z] == PARENT
                if marks[y, z] != (PARENT if directed else NEIGHBOUR):
                    changed[y] = changed[z] = 1
                    marks[y, z] = PARENT if directed else NEIGHBOUR
                    marks[z, y] = CHILD if directed else NEIGHBOUR


@in_place
def apply(
    marks: Ints, near: Ints, degree: Ints, known: Bools, operator: Ints, order: Ints, work: Ints
) -> int:
    """Apply an operator if it is still valid. Return how many variables then need new ones.

    They are listed in `work[1]`, and `order` holds each variable's place in a DAG of the class.
    """
    x, family = int(operator[0]), operator[2 : 2 + operator[1]]
    y, count = int(family[0]), 0
    if not _find_member(marks, near, degree, known, family, x, work):
        return 0
    _join(marks, near, degree, x, y)
    _join(marks, near, degree, y, x)
    complete(marks, near, degree, work)
    for v in range(len(degree)):
        order[v], work[1, count] = work[0, v], v
        cliques = marks[x, v] == NEIGHBOUR and marks[y, v] != 0
        cliques |= marks[y, v] == NEIGHBOUR and marks[x, v] != 0
        count += bool(work[2, v] or v in (x, y) or cliques)
    return count
