"""Foresees an adjacency search that cannot end, and says so with the remedies."""

from __future__ import annotations

import math
import threading
import time
from typing import TYPE_CHECKING

import numpy as np

from tetradic.errors import InputError
from tetradic.running import current

if TYPE_CHECKING:
    from tetradic.constraints.adjacency import Skeleton

PATIENCE = 1.5
"""Seconds of testing between forecasts. A forecast may take as long."""
LONG, TOO_LONG = 20.0, 1800.0
"""Seconds to come that bring a notice, and with no time limit a refusal."""
_EDGES = 24  # that are followed


class Forecast:
    """Times the tests, and now and then estimates how many are to come."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._lock, self._said = skeleton, threading.Lock(), False
        self._since, self._tests, self._wait = time.monotonic(), 0, PATIENCE

    def count(self, tests: int, size: int) -> None:
        """Note a batch of tests given sets of this size. With no time limit, it may refuse."""
        with self._lock:
            if not self._tests:  # the first batch may have had to compile
                self._since = time.monotonic()
            self._tests += tests
            if (spent := time.monotonic() - self._since) < self._wait:
                return
            if (seconds := self._seconds_left(size, spent / self._tests)) > LONG:
                self._say(seconds)
            self._tests, self._wait = 0, 2 * self._wait

    def _seconds_left(self, size: int, cost: float) -> float:
        """Follow a few edges, each time adding the neighbour that most nearly separates the ends.

        The share that lasts to each size of set tells how many edges and neighbours will be left.
        """
        skeleton, stop = self._skeleton, time.monotonic() + PATIENCE
        test, alpha = skeleton.problem.test, skeleton.problem.alpha
        pairs, (starts, members) = skeleton.removable(), skeleton.pools
        degrees = np.diff(starts)[pairs]
        affordable = int(PATIENCE / cost / max(degrees.sum(axis=1).mean(), 1) / 4)
        count = min(_EDGES, len(pairs), max(affordable, 4))
        order = np.lexsort(skeleton.rank[pairs].T)
        chosen = pairs[order[(np.arange(count) * 2 + 1) * len(pairs) // (2 * count)]].tolist()
        lengths, counts = np.unique(degrees, return_counts=True)
        seconds, live, share = 0.0, chosen, 1.0
        for given in range(1, skeleton.depth + 1):
            if live and time.monotonic() < stop:
                lasting = []
                for query in live:
                    near = {
                        z for v in query[:2] for z in members[starts[v] : starts[v + 1]].tolist()
                    }
                    if tried := [[*query, z] for z in sorted(near.difference(query))]:
                        p = test(np.array(tried, np.int32))
                        lasting += [tried[p.argmax()]] if p.max() <= alpha else []
                share, live = len(lasting) / count, lasting
            else:
                share *= (len(live) / count) ** (1 / (given - 1)) if given > 1 else 0
            if given >= size:
                pools = (lengths * share).astype(int).tolist()
                subsets = [min(math.comb(max(d - 1, 0), given), 10**30) for d in pools]
                each = cost * (given + 2) / (size + 2)  # larger sets take longer
                seconds += each * share * float(np.array(subsets, float) @ counts)
            if seconds > TOO_LONG or not share:
                break
        return seconds

    def _say(self, seconds: float) -> None:
        skeleton, run = self._skeleton, current()
        degrees, names = np.diff(skeleton.pools.starts), skeleton.problem.names
        span = (
            "half an hour, and perhaps years"
            if seconds > TOO_LONG
            else "twenty seconds, and perhaps many minutes"
        )
        text = (
            f"his search would need over {span}: {names[degrees.argmax()]} has {degrees.max()} "
            "neighbours, and few tests remove any. Use --search boss, or boss-fci with latents, or "
            "limit the sets with --depth 2. If the variables share hidden causes, try cluster."
        )
        if seconds > TOO_LONG and run.deadline == math.inf:
            raise InputError(f"t{text} To run it anyway, set --time-limit.")
        if not self._said:
            self._said = True
            run.report(f"T{text}")
