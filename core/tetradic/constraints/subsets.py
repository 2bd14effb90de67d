"""Tests pairs of variables given subsets of their neighbours, in batches."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.running import current
from tetradic.running.kernels import foresee, kernel, sized

_WORTH_THREADS = 0.05  # seconds if every subset were tried, which few are


class Pools(NamedTuple):
    """Lists of variables to condition on, likeliest first, end to end."""

    starts: Ints
    members: Ints


Listener = Callable[[Ints, Ints, Floats], Ints | None]
"""Takes a batch's pair numbers, queries and p-values; returns the pairs that need no more."""


def ask_subsets(
    test: Tester,
    pairs: Ints,
    pools: Pools,
    size: int,
    listen: Listener,
    *,
    floor: float,
    stage: str,
) -> None:
    """Test each pair given every subset of this size of its two ends' pools.

    A pair's subsets come in one fixed order, whatever the batches and threads: those of its first
    pool, lexicographically, then the new ones of its second. It stops when the run expires.
    """
    run = current()
    pairs = np.ascontiguousarray(pairs, np.int32)
    starts, members = pools.starts.astype(np.int64), pools.members.astype(np.int32)
    lengths = (starts[1:] - starts[:-1])[pairs]
    largest = int(lengths.max(initial=0))
    if largest < size:
        return
    choose = np.array([min(math.comb(n, size), 2**52) for n in range(largest + 1)], np.float64)
    subsets = choose[lengths[:, 0]] + choose[lengths[:, 1]]
    total = float(subsets.sum())
    foresee(2 * total * (size + 6))
    # A cursor holds the positions in the pool of a pair's next subset, then its side; 2 is done.
    cursors = np.empty((len(pairs), size + 1), np.int32)
    cursors[:] = [*range(size), 0]
    variables = int(max(members.max(), pairs.max())) + 1

    def work(live: Ints) -> None:
        stamps = np.full(variables, -1, np.int32)
        quota = 1 if floor else test.batch
        while len(live):
            quota = min(max(2 * quota, test.batch // (8 * len(live))), test.batch)
            need = np.minimum(subsets[live], quota).cumsum()
            done = 0
            while done < len(live):
                if run.expired():
                    return
                before = need[done - 1] if done else 0
                upto = max(done + 1, int(need.searchsorted(before + test.batch, "right")))
                room = int(need[upto - 1] - before)
                queries, asked = np.empty((room, size + 2), np.int32), np.empty(room, np.int32)
                count = sized(_list_queries, room * (size + 6))(
                    pairs, starts, members, cursors, live[done:upto], quota, stamps,
                    queries, asked,
                )  # fmt: skip
                if count:
                    settled = listen(asked[:count], queries[:count], test(queries[:count], floor))
                    if settled is not None:
                        cursors[settled, size] = 2
                done = upto
            live = live[cursors[live, size] < 2]
            if run.progress is not None:
                run.report(stage, int((cursors[:, size] == 2).sum()), len(pairs))

    live = np.flatnonzero(subsets)
    cursors[subsets == 0, size] = 2
    if test.threadsafe and run.jobs > 1 and total * test.cost > _WORTH_THREADS:
        run.map(work, [live[share :: run.jobs].copy() for share in range(run.jobs)])
    else:
        work(live)


@kernel
def _list_queries(
    pairs: Ints,
    starts: Ints,
    members: Ints,
    cursors: Ints,
    live: Ints,
    quota: int,
    stamps: Ints,
    queries: Ints,
    asked: Ints,
) -> int:
    """Move each live pair's cursor on by `quota` subsets, writing out the ones worth asking."""
    size = cursors.shape[1] - 1
    prefix = np.empty(size, np.int32)
    row, stamped = 0, -1
    for e in live:
        x, y = pairs[e, 0], pairs[e, 1]
        steps = quota
        while steps > 0 and cursors[e, size] < 2:
            side = cursors[e, size]
            start = starts[pairs[e, side]]
            length = starts[pairs[e, side] + 1] - start
            if length >= size:
                if side == 1 and stamped != x:
                    stamped = x
                    for i in range(starts[x], starts[x + 1]):
                        stamps[members[i]] = x
                usable, seen = True, side == 1
                for k in range(size - 1):
                    z = prefix[k] = members[start + cursors[e, k]]
                    usable = usable and z != x and z != y
                    seen = seen and stamps[z] == x
                begin = cursors[e, size - 1]
                end = min(length, begin + steps)
                steps -= end - begin
                for i in range(start + begin, start + end if usable else 0):
                    z = members[i]
                    if z != x and z != y and not (seen and stamps[z] == x):
                        asked[row], queries[row, 0], queries[row, 1] = e, x, y
                        for k in range(size - 1):
                            queries[row, 2 + k] = prefix[k]
                        queries[row, size + 1] = z
                        row += 1
                cursors[e, size - 1] = end
                if end < length:
                    break
            k = size - 2
            while k >= 0 and cursors[e, k] >= length - size + k:
                k -= 1
            if k < 0:
                cursors[e, size] += 1
                cursors[e, 0] = k = 0
            else:
                cursors[e, k] += 1
            for j in range(k + 1, size):
                cursors[e, j] = cursors[e, j - 1] + 1
    return row
