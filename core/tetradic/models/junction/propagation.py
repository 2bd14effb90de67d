"""Propagation in a junction tree, for any number of cases at a time.

There is one clique for each free variable, in the order of elimination. Its axes are in that order
too, so its own variable comes first and the rest are its separator. Each table, and each clique's
message, is a link into the clique of its first variable to be eliminated. A link reaches cell
`high × width + low` of that clique through two short lists of offsets, one for each part.
"""

import math

import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import kernel

# The rows of `tree`, which has a column for each clique.
VARIABLE, CELL, CELLS, MESSAGE, WIDTH, FIRST_LINK = range(6)
# The rows of `links`, which has a column for each table and then for each clique.
HOME, NEXT_LINK, OFFSETS = range(3)

SMALLEST = 1e-250
"""Where a product could fall below this, the case is worked in logarithms."""


@kernel
def connect(
    sizes: Ints, starts: Ints, members: Ints, clique_starts: Ints, cliques: Ints
) -> tuple[Ints, Ints, Ints]:
    """Lay out the cliques, and link the tables and messages into them."""
    tables, count = len(starts) - 1, len(clique_starts) - 1
    tree = np.zeros((6, count + 1), np.int64)
    links = np.zeros((3, tables + count + 1), np.int64)
    place = np.full(len(sizes), count, np.int64)
    for c in range(count):
        tree[VARIABLE, c], tree[FIRST_LINK, c] = cliques[clique_starts[c]], -1
        place[tree[VARIABLE, c]] = c
    tree[FIRST_LINK, count], tree[WIDTH, count] = -1, 1
    for c in range(count):
        for i in range(clique_starts[c] + 1, clique_starts[c + 1]):
            while place[cliques[i]] < place[cliques[i - 1]]:
                cliques[i], cliques[i - 1] = cliques[i - 1], cliques[i]
                i -= 1
        cells = width = 1
        for i in range(clique_starts[c + 1] - 1, clique_starts[c] - 1, -1):
            cells *= sizes[cliques[i]]
            if width < 64:
                width = cells
        tree[CELLS, c], tree[WIDTH, c] = cells, width
        tree[CELL, c + 1] = tree[CELL, c] + cells
        tree[MESSAGE, c + 1] = tree[MESSAGE, c] + cells // sizes[tree[VARIABLE, c]]
    for link in range(tables + count):
        home = count
        for v in _scope(link, starts, members, clique_starts, cliques):
            home = min(home, place[v])
        links[HOME, link], links[NEXT_LINK, link] = home, tree[FIRST_LINK, home]
        tree[FIRST_LINK, home] = link
        length = tree[WIDTH, home] + tree[CELLS, home] // tree[WIDTH, home]
        links[OFFSETS, link + 1] = links[OFFSETS, link] + length
    offsets = np.zeros(links[OFFSETS, tables + count], np.int64)
    stride = np.zeros(len(sizes), np.int64)
    for link in range(tables + count):
        home, scope = links[HOME, link], _scope(link, starts, members, clique_starts, cliques)
        if home == count:
            continue
        step = 1
        for i in range(len(scope) - 1, -1, -1):
            stride[scope[i]] = step
            step *= sizes[scope[i]]
        at, filled = links[OFFSETS, link], 1
        for i in range(clique_starts[home + 1] - 1, clique_starts[home] - 1, -1):
            v = cliques[i]
            for j in range(at + filled, at + filled * sizes[v]):
                offsets[j] = offsets[j - filled] + stride[v]
            filled *= sizes[v]
            if at == links[OFFSETS, link] and filled == tree[WIDTH, home] > 1:
                at, filled = at + filled, 1
        for v in scope:
            stride[v] = 0
    return tree, links, offsets


@kernel
def _scope(link: int, starts: Ints, members: Ints, clique_starts: Ints, cliques: Ints) -> Ints:
    c = link - (len(starts) - 1)
    if c < 0:
        return members[starts[link] : starts[link + 1]]
    return cliques[clique_starts[c] + 1 : clique_starts[c + 1]]


@kernel
def propagate(
    sizes: Ints,
    starts: Ints,
    members: Ints,
    table_starts: Ints,
    values: Floats,
    tree: Ints,
    links: Ints,
    offsets: Ints,
    cases: NDArray[np.int16],
    weights: Floats,
    targets: Ints,
    posteriors: Floats,
    expected: Floats,
) -> Floats:
    """The log-probability of each row of `cases`, in which −1 is unobserved.

    Each case's row of `posteriors` receives those of the `targets`, end to end. If `expected` is
    not empty, it gains each table's joint posterior, times the case's weight.
    """
    tables, count = len(starts) - 1, tree.shape[1] - 1
    place = np.full(len(sizes), -1, np.int64)
    for c in range(count):
        place[tree[VARIABLE, c]] = c
    cells = np.empty(tree[CELL, count])
    # The tables, then the messages. Each link has a base in it, and a least positive entry.
    pool = np.empty(len(values) + tree[MESSAGE, count])
    base, least = np.zeros(tables + count, np.int64), np.full(tables + count, 1.0)
    for t in range(tables):
        for i in range(table_starts[t], table_starts[t + 1]):
            pool[i] = values[i]
            if 0 < values[i] < least[t]:
                least[t] = values[i]
    widest = 0
    for c in range(count):
        base[tables + c] = len(values) + tree[MESSAGE, c]
        widest = max(widest, tree[MESSAGE, c + 1] - tree[MESSAGE, c])
    scratch, scale = np.empty(widest), np.empty(count)
    logs = np.empty(len(cases))
    for row in range(len(cases)):
        case = cases[row]
        for t in range(tables):
            at = 0
            for i in range(starts[t], starts[t + 1]):
                v = members[i]
                at = at * sizes[v] + (case[v] if place[v] < 0 else 0)
            base[t] = table_starts[t] + at
        logs[row] = _collect(sizes, tree, links, offsets, case, cells, pool, base, least, scale)
        if math.isnan(logs[row]):
            logs[row] = _collect_logs(sizes, tree, links, offsets, case, cells, pool, base, scale)
        if logs[row] == -math.inf:
            continue
        _distribute(sizes, tree, links, offsets, cells, pool, base, scale, scratch)
        at = 0
        for v in targets:
            c = place[v]
            for level in range(sizes[v]):
                total = 1.0 if case[v] == level else 0.0
                if case[v] < 0:
                    length = tree[CELLS, c] // sizes[v]
                    begin = tree[CELL, c] + level * length
                    for cell in cells[begin : begin + length]:
                        total += cell
                posteriors[row, at + level] = total
            at += sizes[v]
        for t in range(tables if len(expected) else 0):
            if links[HOME, t] == count:
                expected[base[t]] += weights[row]
            else:
                _project(tree, links, offsets, t, cells, expected, base[t], weights[row])
    return logs


@kernel
def _collect(
    sizes: Ints,
    tree: Ints,
    links: Ints,
    offsets: Ints,
    case: NDArray[np.int16],
    cells: Floats,
    pool: Floats,
    base: Ints,
    least: Floats,
    scale: Floats,
) -> float:
    """Pass messages to the roots. Returns the log-probability, or NaN if it might underflow."""
    count = tree.shape[1] - 1
    tables, log, product = len(base) - count, 0.0, 1.0
    for c in range(count):
        clique, width = cells[tree[CELL, c] : tree[CELL, c + 1]], tree[WIDTH, c]
        v, length = tree[VARIABLE, c], tree[MESSAGE, c + 1] - tree[MESSAGE, c]
        for level in range(sizes[v]):
            part = clique[level * length : (level + 1) * length]
            start = 1.0 if case[v] < 0 or case[v] == level else 0.0
            for i in range(length):
                part[i] = start
        link, bound = tree[FIRST_LINK, c], 1.0
        while link >= 0:
            bound *= least[link]
            at = links[OFFSETS, link]
            low = offsets[at : at + width]
            for high in range(len(clique) // width):
                part, origin = clique[high * width :], base[link] + offsets[at + width + high]
                for i in range(width):
                    part[i] *= pool[np.uint64(origin + low[i])]
            link = links[NEXT_LINK, link]
        if bound < SMALLEST:
            return math.nan
        message = pool[base[tables + c] :]
        for i in range(length):
            message[i] = clique[i]
        for level in range(1, sizes[v]):
            part = clique[level * length :]
            for i in range(length):
                message[i] += part[i]
        top, bottom = 0.0, math.inf
        for i in range(length):
            top = max(top, message[i])
            bottom = min(bottom, message[i] if message[i] > 0 else math.inf)
        if top == 0:
            return -math.inf
        for i in range(length):
            message[i] *= 1 / top
        scale[c], least[tables + c] = top, bottom / top
        product *= top
        if not 1e-40 < product < 1e40:
            log, product = log + math.log(product), 1.0
    link = tree[FIRST_LINK, count]
    while link >= 0:
        if pool[base[link]] == 0:
            return -math.inf
        if min(product, pool[base[link]]) < 1e-100:
            log, product = log + math.log(product), 1.0
        product *= pool[base[link]]
        link = links[NEXT_LINK, link]
    return log + math.log(product)


@kernel
def _collect_logs(
    sizes: Ints,
    tree: Ints,
    links: Ints,
    offsets: Ints,
    case: NDArray[np.int16],
    cells: Floats,
    pool: Floats,
    base: Ints,
    scale: Floats,
) -> float:
    """Collect in logarithms, leaving each clique as a conditional table with a message of ones."""
    count = tree.shape[1] - 1
    tables, log = len(base) - count, 0.0
    for c in range(count):
        v, width = tree[VARIABLE, c], tree[WIDTH, c]
        length = tree[MESSAGE, c + 1] - tree[MESSAGE, c]
        for j in range(length):
            top, total = -math.inf, 0.0
            for i in range(j, tree[CELLS, c], length):
                term = 0.0 if case[v] < 0 or case[v] == i // length else -math.inf
                link = tree[FIRST_LINK, c]
                while link >= 0:
                    at = links[OFFSETS, link]
                    at = base[link] + offsets[at + i % width] + offsets[at + width + i // width]
                    term += _log(pool[at]) if link < tables else pool[at]
                    link = links[NEXT_LINK, link]
                cells[tree[CELL, c] + i], top = term, max(top, term)
            for i in range(tree[CELL, c] + j, tree[CELL, c + 1], length):
                cells[i] = math.exp(cells[i] - top) if top > -math.inf else 0.0
                total += cells[i]
            for i in range(tree[CELL, c] + j, tree[CELL, c + 1], length):
                cells[i] /= max(total, 1.0)
            pool[base[tables + c] + j] = top + _log(total)
        scale[c] = 1.0
    link = tree[FIRST_LINK, count]
    while link >= 0:
        log += _log(pool[base[link]]) if link < tables else pool[base[link]]
        link = links[NEXT_LINK, link]
    for i in range(len(pool) - tree[MESSAGE, count], len(pool)):
        pool[i] = 1.0
    return log


@kernel
def _log(value: float) -> float:
    return math.log(value) if value > 0 else -math.inf


@kernel
def _distribute(
    sizes: Ints,
    tree: Ints,
    links: Ints,
    offsets: Ints,
    cells: Floats,
    pool: Floats,
    base: Ints,
    scale: Floats,
    scratch: Floats,
) -> None:
    """Pass back from the roots, after which each clique holds its joint posterior."""
    count = tree.shape[1] - 1
    for c in range(count - 1, -1, -1):
        link, length = len(base) - count + c, tree[MESSAGE, c + 1] - tree[MESSAGE, c]
        for i in range(length):
            scratch[i] = 0.0
        if links[HOME, link] == count:
            scratch[0] = 1.0
        else:
            _project(tree, links, offsets, link, cells, scratch, np.int64(0), 1.0)
        message, top = pool[base[link] :], scale[c]
        for i in range(length):
            scratch[i] /= max(message[i] * top, 1e-300)
        for level in range(sizes[tree[VARIABLE, c]]):
            part = cells[tree[CELL, c] + level * length :]
            for i in range(length):
                part[i] *= scratch[i]


@kernel
def _project(
    tree: Ints,
    links: Ints,
    offsets: Ints,
    link: int,
    cells: Floats,
    out: Floats,
    base: int | np.int64,
    weight: float,
) -> None:
    """Add a clique's margin over the variables of one of its links."""
    home, at = links[HOME, link], links[OFFSETS, link]
    width = tree[WIDTH, home]
    low = offsets[at : at + width]
    for high in range(tree[CELLS, home] // width):
        part, origin = cells[tree[CELL, home] + high * width :], base + offsets[at + width + high]
        for i in range(width):
            out[np.uint64(origin + low[i])] += weight * part[i]
