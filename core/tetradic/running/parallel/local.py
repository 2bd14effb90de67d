"""Runs on this machine's cores.

A search holds Python's lock for much of its time, so threads gain little. The calling process
works through the items itself, and loky's worker processes join in once that is worth their start.
"""

import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from tetradic.running import current
from tetradic.running.blas import one_thread
from tetradic.running.parallel.batches import Job, Outcome, run_batch

# All in seconds.
_WORTH_SHARING = 0.5
_BATCH = 0.04
_POLL = 0.1
_IDLE = 30
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def on_this_machine(job: Job, items: list[Any]) -> Iterator[list[Outcome]]:
    run, queue = current(), deque(items)
    workers, times = min(run.jobs, len(items) - 1) - 1, []
    with one_thread():
        while queue and not run.expired():
            start = time.monotonic()
            yield job.run([queue.popleft()])
            times.append(time.monotonic() - start)
            # The first item also pays for imports, so it says little unless it was long.
            timed = times[1:] or times[0] > 5 * _WORTH_SHARING
            if workers > 0 and timed and min(times[-2:]) * (len(queue) - 1) > _WORTH_SHARING:
                yield from _shared(job, queue, workers, min(times[-2:]))
                workers = 0


def _shared(job: Job, queue: deque[Any], workers: int, pace: float) -> Iterator[list[Outcome]]:
    """Share the queue with worker processes. What they fail to do is left in it."""
    from loky import get_reusable_executor

    run, busy, size = current(), dict[Future[Any], list[Any]](), max(1, int(_BATCH / pace))
    try:
        packed = job.packed()
        pool = get_reusable_executor(
            workers, timeout=_IDLE, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD
        )
    except Exception:  # a plugin that cannot be pickled, or a host that allows no processes
        return
    unbriefed, shares, waited = workers, 3 * (workers + 1), 0.0
    try:
        while (queue or busy) and not run.expired():
            # A batch waits behind each running one, until the queue is nearly empty.
            while len(queue) > 1 and len(busy) < workers * (1 + (len(queue) > shares)):
                count = max(1, min(size, len(queue) // shares))
                batch, parcel = [queue[i] for i in range(count)], packed if unbriefed > 0 else None
                seconds, unbriefed = run.deadline - time.monotonic(), max(unbriefed - 1, 0)
                try:
                    future = pool.submit(run_batch, job.key, parcel, batch, seconds)
                except Exception:  # a worker has died, or none could start
                    return
                busy[future] = [queue.popleft() for _ in batch]
            if queue:
                yield job.run([queue.popleft()], jobs=1)
            elif (
                not wait(busy, _POLL, FIRST_COMPLETED).done
                and (waited := waited + _POLL) > 4 * pace
            ):
                return  # the workers are slow to start, or stuck
            for future in [future for future in busy if future.done()]:
                if (
                    future.exception() is not None
                ):  # the caller repeats it, and meets any real error
                    return
                if (outcomes := future.result()) is None:  # its worker did not hold the job
                    queue.extend(busy.pop(future))
                    unbriefed += 1
                else:
                    del busy[future]
                    yield outcomes
    finally:
        queue.extend(item for batch in busy.values() for item in batch)
        if busy:
            pool.shutdown(kill_workers=True)


def _start(parent: int) -> None:
    """Leave Ctrl-C to the caller, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent or sys.platform == "win32":
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
