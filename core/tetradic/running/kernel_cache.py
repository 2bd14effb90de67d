"""Compiled kernels on disk, each in a file named by all that it depends on.

numba's own cache numbers its files and writes their index first. Processes that compile at once,
or one that stops between the two writes, can leave the index pointing at other or older code.
"""

import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from tetradic.running import kernels


def attach(dispatcher: Any) -> None:
    """Cache what this dispatcher compiles, if there is a folder in which that may be written.

    A numba that has moved its private names keeps its own cache.
    """
    with suppress(RuntimeError, OSError):
        dispatcher.enable_caching()
        with suppress(AttributeError, ImportError):
            from numba.core.runtime import rtsys
            from numba.core.serialize import dumps

            store = dispatcher._cache
            store._cache_file = _Files(Path(store.cache_path), dispatcher.py_func, dumps)
            load, start_runtime = store._load_overload, rtsys.initialize

            def load_alone(signature: Any, context: Any) -> Any:
                """numba would first import its whole compiler, which is slower than most jobs."""
                start_runtime(context)
                return load(signature, context)

            store.load_overload = load_alone


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def sources(module: str) -> set[str]:
    """A module, and those from which it imports kernels, at any remove."""
    imported = {v.__module__ for v in vars(sys.modules[module]).values() if kernels.is_kernel(v)}
    return {module}.union(*map(sources, imported - {module}))


@cache
def _version(module: str) -> str:
    """Of a module's kernels, and of the file that says how they are compiled."""
    paths = (sys.modules[name].__file__ for name in (*sorted(sources(module)), kernels.__name__))
    return _digest(b"".join(Path(path).read_bytes() for path in paths if path))


class _Files:
    def __init__(
        self, folder: Path, function: Callable[..., Any], dumps: Callable[[Any], bytes]
    ) -> None:
        source = function.__code__.co_filename
        self._folder, self._dumps = folder, dumps
        self._stem = f"{Path(source).stem}.{function.__name__}"
        self._version = _version(function.__module__)

    def _path(self, key: Any) -> Path:
        # A named tuple among the arguments brings its file's forms of generic kernels.
        tuples = (t.instance_class for t in key[0] if isinstance(t, numba.types.BaseNamedTuple))
        brought = [_version(kind.__module__) for kind in tuples]
        variant = _digest(repr((key, brought, numba.__version__, sys.version)).encode())
        return self._folder / f"{self._stem}.{self._version}.{variant}.kernel"

    def load(self, key: object) -> Any:
        try:
            return pickle.loads(self._path(key).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None

    def save(self, key: object, code: Any) -> None:
        """A full disk costs only another compilation."""
        temporary = self._folder / f"{os.urandom(8).hex()}.tmp"
        with suppress(OSError):
            try:
                for old in self._folder.glob(f"{self._stem}.*.kernel"):
                    if self._version not in old.name:
                        old.unlink(missing_ok=True)
                temporary.write_bytes(self._dumps(code))
                temporary.replace(self._path(key))
            finally:
                temporary.unlink(missing_ok=True)
