"""The state of one call: its deadline, progress, warnings and threads."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple, Protocol, TypeVar

import attrs

from tetradic.errors import InputError
from tetradic.inputs import Provenance
from tetradic.registry import Registry, installed

T = TypeVar("T")
R = TypeVar("R")


class Progress(NamedTuple):
    """What a progress callback receives. A notice, such as of compiling, has no total."""

    stage: str
    done: float = 0
    total: float | None = None


ProgressCallback = Callable[[Progress], object]


class Cancel(Protocol):
    """Anything like `threading.Event`."""

    def is_set(self) -> bool: ...


class Stopped(InputError):
    """Time ran out in work that has no partial result to give."""


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@attrs.define
class Run:
    """Code at any depth reaches the run that it is part of through `current()`."""

    jobs: int = attrs.field(factory=_cores)
    deadline: float = float("inf")
    progress: ProgressCallback | None = None
    cancel: Cancel | None = None
    registry: Registry = attrs.field(factory=installed)
    warnings: list[str] = attrs.field(factory=list)
    settings: dict[str, Any] = attrs.field(factory=dict)
    """A record of the call, for its result. Nothing reads it back."""
    options: Mapping[str, Any] = attrs.field(factory=dict)
    """The value of each option that the command itself declares."""
    given: Collection[str] = ()
    """The keywords that the caller passed."""
    provenance: Provenance = Provenance()
    finished: bool = True
    """False once any work has been cut short."""
    _abandoned: bool = False
    _outer: Run | None = None

    def limit(self, seconds: float) -> None:
        self.deadline = min(self.deadline, time.monotonic() + seconds)

    def pause(self) -> Callable[[], None]:
        """Stop the clock of this run and of those around it, until the result is called."""
        left, self.deadline = self.deadline - time.monotonic(), float("inf")
        resume_outer = self._outer.pause() if self._outer else lambda: None

        def resume() -> None:
            self.limit(left)
            resume_outer()

        return resume

    def expired(self) -> bool:
        """Whether to stop now. Ask often, and only when there is work left to skip."""
        cancelled = self._abandoned or (self.cancel is not None and self.cancel.is_set())
        if cancelled or time.monotonic() >= self.deadline:
            self.finished = False
        return not self.finished

    def check_time(self) -> None:
        """Like `expired`, for work that is of no use until it is whole."""
        if self.expired():
            raise Stopped("the work was stopped before it had a result. Allow more time.")

    def report(self, stage: str, done: float = 0, total: float | None = None) -> None:
        if self.progress is not None:
            self.progress(Progress(stage, done, total))

    def warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)

    def map(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """Apply `work` to each item on up to `jobs` threads. It pays for nogil kernels."""
        if min(self.jobs, len(items)) < 2:
            return [work(item) for item in items]
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(self.jobs, len(items))) as pool:
            try:
                futures = [pool.submit(copy_context().run, work, item) for item in items]
                return [future.result() for future in futures]
            except BaseException:
                self._abandoned = True
                pool.shutdown(cancel_futures=True)
                raise
            finally:
                self._abandoned = False


_current: ContextVar[Run] = ContextVar("tetradic_run")


def current() -> Run:
    """The run in progress, or a fresh one outside any command.

    Example:
        >>> tetradic.running.current().expired()
        False
    """
    return _current.get(None) or Run()


@contextmanager
def started(**changes: Any) -> Iterator[Run]:
    """Start a run with its own warnings and settings. It inherits the rest from the current one."""
    outer = _current.get(None)
    fresh: dict[str, Any] = {"warnings": [], "settings": {}, "finished": True, **changes}
    run = Run(**fresh) if outer is None else attrs.evolve(outer, outer=outer, **fresh)
    token = _current.set(run)
    try:
        yield run
    finally:
        _current.reset(token)
