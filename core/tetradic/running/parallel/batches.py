"""The job that a worker process is sent, and how it runs a batch of items."""

import os
import pickle
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import Context
from typing import Any, NamedTuple

import attrs

from tetradic.interfaces import INTERFACES, Plugin
from tetradic.registry import Registry
from tetradic.running import Run, Stopped, current, started


class Outcome(NamedTuple):
    item: Any
    value: Any
    warnings: list[str]


@attrs.frozen
class Job:
    """The work, and the plugins that it may ask for by name."""

    work: Callable[[Any], Any]
    registry: Registry
    key: str = attrs.Factory(lambda: os.urandom(16).hex())

    def run(self, items: Sequence[Any], **changes: Any) -> list[Outcome]:
        """The outcomes of as many of the items as there is time for."""
        outcomes = []
        for item in items:
            hooks = {"registry": self.registry, "progress": _notices(current())}
            with started(**hooks, **changes) as run, suppress(Stopped):
                value = None if run.expired() else self.work(item)
            if not run.finished:
                break
            outcomes.append(Outcome(item, value, run.warnings))
        return outcomes

    def packed(self) -> bytes:
        """The job as bytes. Classes that a worker could not import travel whole."""
        import cloudpickle

        plugins: list[type[Plugin]] = [p for kind in INTERFACES for p in self.registry.all(kind)]
        return bytes(cloudpickle.dumps((self.work, plugins)))


def _notices(run: Run) -> Callable[[Any], None] | None:
    """Passes on notices, such as of compiling, but not the progress within one item."""
    if run.progress is None:
        return None
    return lambda progress: run.report(progress.stage) if progress.total is None else None


_held: dict[str, Job] = {}


def run_batch(
    key: str, parcel: Job | bytes | None, items: Sequence[Any], seconds: float
) -> list[Outcome] | None:
    """Run items in a worker. None if it neither holds the job nor is sent it."""
    job = parcel if isinstance(parcel, Job) else _held.get(key)
    if job is None:
        if not isinstance(parcel, bytes):
            return None
        work, plugins = pickle.loads(parcel)
        _held.clear()
        job = _held[key] = Job(work, Registry(*plugins, installed=False), key)
    # A host's forked worker would otherwise inherit the caller's run, and call its callbacks.
    return Context().run(job.run, items, jobs=1, deadline=time.monotonic() + seconds)
