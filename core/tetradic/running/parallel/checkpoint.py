"""A file of finished runs: a line that identifies the study, then a line of JSON for each run."""

import json
from pathlib import Path
from typing import Any

from tetradic.errors import InputError
from tetradic.running.parallel.batches import Outcome
from tetradic.running.parallel.fingerprint import fingerprint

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
                    what = "the checkpoint of other inputs, settings, plugin code or version"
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
