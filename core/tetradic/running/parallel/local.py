"""Runs on this machine's cores.

A search holds Python's lock for much of its time, so threads gain little. The calling process
works through the items itself, and other processes join in once that is worth their start.
"""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import nullcontext
from typing import Any

from tetradic.running import current
from tetradic.running.blas import one_thread
from tetradic.running.parallel import pools
from tetradic.running.parallel.batches import Job, Outcome, run_batch

# All in seconds.
_WORTH_SHARING = 0.1
_WORTH_STARTING = 0.5
_BATCH = 0.04
_POLL = 0.1


def on_this_machine(job: Job, items: list[Any]) -> Iterator[list[Outcome]]:
    with one_thread() if current().jobs == 1 else nullcontext():
        yield from _in_turn(job, items)


def _in_turn(job: Job, items: list[Any]) -> Iterator[list[Outcome]]:
    run, queue = current(), deque(items)
    workers, times = min(run.jobs, len(items) - 1) - 1, []
    while queue and not run.expired():
        start = time.monotonic()
        yield job.run([queue.popleft()])
        times.append(time.monotonic() - start)
        # The first item also pays for imports, so it says little unless it was long.
        if workers > 0 and len(queue) > 1 and (times[1:] or times[0] > 5 * _WORTH_STARTING):
            pace = min(times[-2:])
            if pace * len(queue) > (_WORTH_SHARING if pools.is_quick(workers) else _WORTH_STARTING):
                yield from _shared(job, queue, workers, pace)
                workers = 0


def _shared(job: Job, queue: deque[Any], workers: int, pace: float) -> Iterator[list[Outcome]]:
    """Share the queue with other processes. What they fail to do is left in it."""
    run, slowest = current(), pace
    with one_thread():
        try:
            crew = _Crew(job, queue, workers, pace)
        except Exception:  # a plugin that cannot be pickled, or a host that allows no processes
            return
        try:
            last = time.monotonic()
            while (queue or crew.busy) and crew.sound and not run.expired():
                crew.hand_out()
                if queue:
                    start = time.monotonic()
                    yield job.run([queue.popleft()], jobs=1)
                    last = time.monotonic()
                    slowest = max(slowest, last - start)
                elif wait(crew.busy, _POLL, FIRST_COMPLETED).done:
                    last = time.monotonic()
                elif time.monotonic() - last > 4 * slowest:
                    crew.take_back()  # its worker may be slow to start, or stuck
                yield from crew.gather()
        finally:
            crew.dismiss(abandon=slowest > _POLL)


class _Crew:
    """Worker processes on one job. One that lacks the job is sent it with its next batch."""

    def __init__(self, job: Job, queue: deque[Any], workers: int, pace: float) -> None:
        self._key, self._queue, self._workers = job.key, queue, workers
        self._size = max(1, int(_BATCH / max(pace, 1e-6)))
        self._packed = None if pools.can_fork() else job.packed()
        self._pool = pools.forked(workers, job) if self._packed is None else pools.fresh(workers)
        self._unbriefed = workers
        self.busy: dict[Future[Any], list[Any]] = {}
        self.sound, self._overdue = True, False

    def hand_out(self) -> None:
        """Keep a batch waiting behind each running one, until the queue is nearly empty."""
        queue, shares = self._queue, 3 * (self._workers + 1)
        room = 0 if self._overdue else self._workers * (1 + (len(queue) > shares))
        while len(queue) > 1 and len(self.busy) < room:
            size = max(1, min(self._size, len(queue) // shares))
            batch = [queue.popleft() for _ in range(size)]
            parcel = self._packed if self._unbriefed > 0 else None
            self._unbriefed = max(0, self._unbriefed - 1)
            seconds = current().deadline - time.monotonic()
            try:
                self.busy[self._pool.submit(run_batch, self._key, parcel, batch, seconds)] = batch
            except Exception:  # a worker has died, or none could start
                queue.extend(batch)
                self.sound = False
                return

    def gather(self) -> Iterator[list[Outcome]]:
        for future in [future for future in self.busy if future.done()]:
            if future.exception() is not None:  # the caller repeats it, and meets any real error
                self.sound = False
            elif (outcomes := future.result()) is None:
                self._queue.extend(self.busy.pop(future))
                self._unbriefed += 1
            else:
                del self.busy[future]
                yield outcomes

    def take_back(self) -> None:
        """Return the latest batch to the queue. The workers carry on with the others."""
        self._queue.extend(self.busy.popitem()[1])
        self._overdue = True

    def dismiss(self, abandon: bool) -> None:
        """Take back what is unfinished. With `abandon`, workers are not left to finish it."""
        self._queue.extend(item for batch in self.busy.values() for item in batch)
        if self._packed is None or not self.sound or (abandon and (self.busy or self._overdue)):
            pools.close(self._pool)
        else:
            pools.keep(self._pool, self._workers)
