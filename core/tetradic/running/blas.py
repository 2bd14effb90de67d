"""Limits BLAS to one thread. Its idle threads spin, and would slow our own."""

import sys
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import Any

from tetradic.running.kernels import worth_compiling

_BRIEF = 10**8  # multiplications, which take a few milliseconds

_lock = threading.Lock()
_holders, _limit = 0, None


@lru_cache(1)
def _libraries(modules: int) -> Any:
    """Looking for them is slow, so it is repeated only when more modules have loaded."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """The setting is the process's, so the last of several callers puts it back."""
    global _holders, _limit
    with _lock:
        _limit = _limit or _libraries(len(sys.modules)).limit(limits=1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders and _limit:
                _limit.restore_original_limits()
                _limit = None


def sparing(multiplications: int) -> AbstractContextManager[None]:
    """One thread for brief work, in a process whose kernels may want the other cores next."""
    return one_thread() if multiplications < _BRIEF and worth_compiling(0) else nullcontext()
