"""The one way out: an exporter writes to a temporary file, which then takes the final name."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs, Source
from tetradic.interfaces import Exporter
from tetradic.registry import Registry, built_in
from tetradic.results import Result
from tetradic.running import current


def write(
    source: Source,
    path: str | os.PathLike[str],
    to: str | Exporter | None = None,
    registry: Registry | None = None,
) -> None:
    """Save a result, graph, model or data, in the format that the ending or `to` names.

    Example:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     tetradic.write(tetradic.Graph(edges=["ab"]), f"{folder}/graph.json")
        ...     print(tetradic.read(f"{folder}/graph.json").graph)
        a --> b
    """
    from tetradic.io.losses import check_whole
    from tetradic.io.reading import read

    if isinstance(source, Result):
        check_target(Path(path), source.provenance.files)
        if source.document is not None:
            with replacing(Path(path)) as file:
                file.write(source.document)
            return
        if source.product is None:
            raise InputError("this result has no graph, model or data to save. Keep its text.")
    content, registry = read(source), registry or current().registry
    if not isinstance(to, Exporter):
        to = (registry.get(Exporter, to) if to else exporter_for(Path(path), registry, content))()
    if content.kind not in to.accepts:
        raise InputError(f"the format '{to.name}' cannot hold {content.kind} content.", str(path))
    check_whole(content, content, to)
    with replacing(Path(path)) as file:
        to.write(content, file)


def exporter_for(path: Path, registry: Registry, content: Inputs | None = None) -> type[Exporter]:
    """The exporter that a file's ending selects."""
    able = [e for e in registry.all(Exporter) if content is None or content.kind in e.accepts]
    if named := [e for e in able if path.suffix.lower() in e.endings]:
        return max(named, key=lambda exporter: exporter.priority)
    endings = listed(sorted({ending for e in able for ending in e.endings}), 40)
    alone = " `export` can then save its graph alone." if content and content.model else ""
    message = f"its ending names no format for this result. Use {endings}.{alone}"
    raise InputError(message, str(path))


def check_target(path: Path, inputs: Iterable[str] = ()) -> None:
    """Refuse, before any work is done, a path that cannot be written or that is an input."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError("this is not a file in a folder that exists.", str(path))
    if path.exists() and any(map(path.samefile, filter(os.path.exists, inputs))):
        raise InputError("this is an input, and would be lost. Choose another name.", str(path))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file whole or not at all."""
    target = path.resolve()
    temporary = target.with_name(f".tetradic-{os.urandom(6).hex()}")
    try:
        if target.exists() and not target.is_file():  # a pipe or a device must stay what it is
            with target.open("wb") as file:
                yield file
            return
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(f"cannot write it: {error.strerror or error}.", str(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def as_text(content: Inputs, format: str) -> str:
    """The file that a built-in exporter writes, as a result's own text."""
    built_in().get(Exporter, format)().write(content, file := BytesIO())
    return file.getvalue().decode().removesuffix("\n")
