"""Progress on standard error, and signals such as Ctrl-C."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

import click

from tetradic.running import Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET = 1.0  # seconds before progress appears
_LOG_EVERY = 5.0  # seconds between lines, where there is no terminal to redraw


class Interrupt:
    """Ctrl-C asks a search to stop with what it has. Otherwise, or if repeated, it aborts."""

    def __init__(self) -> None:
        self.pressed = False
        self._polled = False

    def is_set(self) -> bool:
        self._polled = True
        return self.pressed

    def _handle(self, *_: object) -> None:
        if self.pressed or not self._polled:
            raise KeyboardInterrupt
        self.pressed = True
        os.write(2, b"Stopping. Press Ctrl-C again to abort.\n")  # sys.stderr may be in use

    def __enter__(self) -> Self:
        self._previous = signal.signal(signal.SIGINT, self._handle)
        return self

    def __exit__(self, *_: object) -> None:
        signal.signal(signal.SIGINT, self._previous)


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """A request to terminate exits by an exception, so that temporary files are removed."""

    def leave(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        sys.exit(128 + number)

    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    fatal = [number for number in known if signal.getsignal(number) == signal.SIG_DFL]
    for number in fatal:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


class ProgressDisplay:
    """A progress callback: a bar on a terminal, and an occasional line anywhere else."""

    def __init__(self) -> None:
        self._next = time.monotonic() + _QUIET
        self._noticed: set[str] = set()
        self._bar: rich.progress.Progress | None = None
        self._lock = threading.Lock()

    def __call__(self, progress: Progress) -> None:
        stage, done, total = progress
        with self._lock:
            if total is None:
                if stage not in self._noticed:
                    self._noticed.add(stage)
                    click.echo(stage, err=True)
            elif time.monotonic() < self._next:
                return
            elif sys.stderr.isatty():
                self._draw(stage, done, total)
            else:
                self._next = time.monotonic() + _LOG_EVERY
                click.echo(f"{stage}: {done:.0f} of {total:.0f}", err=True)

    def _draw(self, stage: str, done: float, total: float) -> None:
        from rich import console, markup, progress

        if self._bar is None:
            self._bar = progress.Progress(console=console.Console(stderr=True), transient=True)
            self._bar.add_task("")
            self._bar.start()
        task = self._bar.task_ids[0]
        self._bar.update(task, description=markup.escape(stage), completed=done, total=total)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
