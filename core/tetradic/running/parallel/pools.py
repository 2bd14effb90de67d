"""Worker processes on this machine.

A fork starts at once, with its kernels loaded, but is safe only on Linux and with no other Python
thread running. Elsewhere workers start afresh, and are kept for a while in case of another call.
"""

import atexit
import gc
import os
import signal
import sys
import threading
import time
import warnings
from typing import Any

from tetradic.running.parallel.batches import Job, hold

_IDLE = 30
"""Seconds after which a worker without work exits."""

_THREAD_LIMITS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

_kept: dict[int, tuple[Any, float]] = {}
"""By size: each pool that is not in use, and when its workers will exit."""


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


def is_quick(workers: int) -> bool:
    """Whether this many workers can be had without a wait."""
    return can_fork() or time.monotonic() < _kept.get(workers, (None, 0))[1]


def forked(workers: int, job: Job) -> Any:
    """An executor whose workers already hold the job."""
    from multiprocessing import get_context

    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        workers, context=get_context("fork"), initializer=_start, initargs=(os.getpid(), job)
    )
    with warnings.catch_warnings():
        # Python warns of libraries' idle threads. The caller takes over from a worker they block.
        warnings.simplefilter("ignore", DeprecationWarning)
        pool.submit(int)
    return pool


def fresh(workers: int) -> Any:
    """An executor that, unlike Python's own, does not run the caller's script again."""
    from loky import ProcessPoolExecutor

    return _kept.pop(workers, (None,))[0] or ProcessPoolExecutor(
        workers,
        timeout=_IDLE,
        initializer=_start,
        initargs=(os.getpid(), None),
        env=dict.fromkeys(_THREAD_LIMITS, "1"),
    )


def keep(pool: Any, workers: int) -> None:
    if _kept.setdefault(workers, (pool, time.monotonic() + _IDLE))[0] is not pool:
        close(pool)


def close(pool: Any) -> None:
    pool.shutdown(wait=True, kill_workers=True)


@atexit.register
def close_kept() -> None:
    while _kept:
        close(_kept.popitem()[1][0])


def _start(parent: int, job: Job | None) -> None:
    """Leave Ctrl-C to the caller, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent or sys.platform == "win32":
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
    gc.freeze()  # collecting would copy the memory that a fork shares
    if job is not None:
        hold(job)
