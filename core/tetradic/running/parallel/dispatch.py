"""Hands items to the chosen workers, and gathers and records what comes back."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from tetradic.errors import InputError
from tetradic.running import current
from tetradic.running.parallel import Parallel
from tetradic.running.parallel.batches import Job, Outcome, run_batch
from tetradic.running.parallel.checkpoint import Checkpoint
from tetradic.running.parallel.local import on_this_machine

T = TypeVar("T")
R = TypeVar("R")

_MOST_BATCHES = 500
_MOST_WARNINGS = 3
_PATIENCE = 10
"""Seconds to wait for a scheduler to answer."""


def dispatch(how: Parallel, work: Callable[[T], R], items: Sequence[T], stage: str) -> dict[T, R]:
    run = current()
    checkpoint = None if how.checkpoint is None else Checkpoint(Path(how.checkpoint), work)
    done = {item: found for item in items if checkpoint and (found := checkpoint.recall(item))}
    if left := [item for item in items if item not in done]:
        with closing(_outcomes(how, Job(work, run.registry), left)) as batches:
            for outcomes in batches:
                if checkpoint:
                    checkpoint.record(outcomes)
                done |= {outcome.item: outcome for outcome in outcomes}
                run.report(stage, len(done), len(items))
    if len(done) < len(items):
        run.finished = False
    ordered = [done[item] for item in items if item in done]
    warnings = dict.fromkeys(text for outcome in ordered for text in outcome.warnings)
    for text in list(warnings)[:_MOST_WARNINGS]:
        run.warn(text)
    return {outcome.item: outcome.value for outcome in ordered}


def _outcomes(how: Parallel, job: Job, items: list[Any]) -> Generator[list[Outcome]]:
    size = 1 if how.checkpoint else -(-len(items) // _MOST_BATCHES)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    if how.scheduler is not None:
        with _cluster(how.scheduler, _packed(job)) as (executor, parcel):
            yield from _on_executor(executor, job.key, parcel, batches)
    elif how.executor is not None:
        parcel = job if isinstance(how.executor, ThreadPoolExecutor) else _packed(job)
        yield from _on_executor(how.executor, job.key, parcel, batches)
    else:
        yield from on_this_machine(job, items)


def _packed(job: Job) -> bytes:
    try:
        return job.packed()
    except Exception as error:
        message = f"a plugin cannot be sent to other processes ({error}). Run it on this machine."
        raise InputError(message) from None


def _on_executor(
    executor: Executor, key: str, parcel: Any, batches: list[list[Any]]
) -> Iterator[list[Outcome]]:
    run, futures = current(), list[Future[Any]]()
    ready: SimpleQueue[Future[Any]] = SimpleQueue()
    try:
        for batch in batches:
            seconds = run.deadline - time.monotonic()
            futures.append(executor.submit(run_batch, key, parcel, batch, seconds))
            futures[-1].add_done_callback(ready.put)
        left = len(futures)
        while left and not (ready.empty() and run.expired()):
            try:
                future = ready.get(timeout=0.1)
            except Empty:
                continue
            left -= 1
            if future.cancelled():
                raise InputError("the workers dropped a run. Use --checkpoint, and start again.")
            yield future.result()
    finally:
        for future in futures:
            future.cancel()


@contextmanager
def _cluster(address: str, packed: bytes) -> Iterator[tuple[Executor, object]]:
    """An executor on a Dask cluster, and a handle on the job, which is sent to it just once."""
    try:
        import dask.config
        from distributed import Client, KilledWorker
        from distributed.comm import get_address_host
    except ImportError:
        raise InputError("--scheduler needs Dask. Install 'tetradic[dask]'.") from None
    try:
        get_address_host(address)  # Client would hang on an address of the wrong form
        client = Client(address, timeout=_PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers there ({error}).", address) from None
    try:
        if not client.nthreads():
            current().report("Waiting for the cluster to have a worker.")
        # As a task, unlike scattered data, it outlives the workers that hold it.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": 2**62}):
            parcel = client.submit(bytes, packed, pure=False)
        yield client.get_executor(pure=False), parcel
    except (CancelledError, KilledWorker, OSError, ImportError) as error:
        remedy = "Check that its workers have enough memory, and tetradic with the same plugins"
        raise InputError(f"the cluster failed ({error}). {remedy}.", address) from None
    finally:
        client.close()
