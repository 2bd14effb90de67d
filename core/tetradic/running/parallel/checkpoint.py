"""A file of finished runs: a line that identifies the study, then a line of JSON for each run."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Set
from functools import partial
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from tetradic import __version__
from tetradic.errors import InputError
from tetradic.running.parallel.batches import Outcome

_START = b'{"tetradic_checkpoint": '


class Checkpoint:
    """Only ever appended to, so that a crash costs at most the line being written."""

    def __init__(self, path: Path, work: object) -> None:
        self._path = path
        header = _START + f'"{fingerprint(work)}"}}\n'.encode()
        self._runs: dict[str, tuple[Any, list[str]]] = {}
        try:
            with path.open("a+b") as file:
                file.seek(0)
                first = file.readline(len(header))
                if first != header and (first or path.stat().st_size):
                    what = "the checkpoint of other inputs, settings or version"
                    what = what if first.startswith(_START) else "not a checkpoint"
                    raise InputError(f"this is {what}. Choose another name.", str(path))
                lines = file.readlines()
                torn = bool(lines) and not lines[-1].endswith(b"\n")
                file.write(b"\n" if torn else b"" if first else header)
        except OSError as error:
            raise self._unwritable(error) from None
        for line in lines:
            try:
                item, value, warnings = json.loads(line)
            except (ValueError, TypeError):
                continue  # a line that was cut off: its run is repeated
            self._runs[json.dumps(item)] = value, warnings

    def recall(self, item: Any) -> Outcome | None:
        found = self._runs.get(json.dumps(item))
        return found and Outcome(item, *found)

    def record(self, outcomes: list[Outcome]) -> None:
        try:
            with self._path.open("ab") as file:
                file.write("".join(f"{json.dumps(outcome)}\n" for outcome in outcomes).encode())
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(f"cannot write it: {error.strerror or error}.", str(self._path))


def fingerprint(value: object) -> str:
    """A digest that is the same in every process for the same data, plugins and settings."""
    digest = hashlib.sha256(__version__.encode())
    for piece in _pieces(value):
        digest.update(piece if isinstance(piece, bytes) else f"{piece}\0".encode())
    return digest.hexdigest()


def _pieces(value: Any) -> Iterator[object]:
    """All that a value consists of. One with a method `essence` says for itself what that is."""
    parts: Any = ()
    yield type(value).__qualname__
    if isinstance(value, np.ndarray):
        yield from (value.shape, value.dtype, value.tobytes())
    elif isinstance(value, str | bytes | int | float | np.generic | Path):
        yield value
    elif hasattr(type(value), "essence"):
        parts = value.essence()
    elif isinstance(value, partial):
        parts = value.func, value.args, value.keywords
    elif hasattr(value, "__qualname__"):
        yield value.__qualname__
    elif attrs.has(type(value)):
        parts = attrs.astuple(value, recurse=False)
    elif isinstance(value, Mapping):
        parts = value.items()
    elif isinstance(value, list | tuple | Set):
        parts = sorted(value, key=str) if isinstance(value, Set) else value
    else:
        parts = getattr(value, "__dict__", {}).items()
    yield len(parts)
    for part in parts:
        yield from _pieces(part)
