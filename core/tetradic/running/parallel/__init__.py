"""Many independent runs: on this machine's cores, any executor or a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

import attrs

from tetradic.errors import InputError
from tetradic.options import option

if TYPE_CHECKING:
    from concurrent.futures import Executor
    from pathlib import Path

T = TypeVar("T")
R = TypeVar("R")


@attrs.frozen(kw_only=True)
class Parallel:
    """The options of a command that repeats a search many times."""

    scheduler: str | None = option(None, "Run on the Dask cluster with this scheduler address.")
    checkpoint: str | Path | None = option(
        None, "Record each finished run in this file. The same command then resumes from it."
    )
    executor: Executor | None = option(None, "Run on this concurrent.futures.Executor.")

    def __attrs_post_init__(self) -> None:
        if self.executor is not None and not hasattr(self.executor, "submit"):
            raise InputError("executor must be a concurrent.futures.Executor.")
        if self.executor is not None and self.scheduler is not None:
            raise InputError("give a scheduler or an executor, not both.")

    def map(self, work: Callable[[T], R], items: Sequence[T], stage: str) -> dict[T, R]:
        """What `work` gives for each item, in order, less any that a time limit or Ctrl-C cut off.

        Items are distinct. For a checkpoint, they and the results must be plain JSON values, and
        `work` an attrs instance or a `partial` that holds all else on which the results depend.
        """
        from tetradic.running.parallel.dispatch import dispatch

        return dispatch(self, work, items, stage)
