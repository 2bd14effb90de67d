"""The one way in: from a path, a frame, an array or a result to `Inputs`."""

import os
import stat
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import cast

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.facts import Facts, TrueGraph
from tetradic.data.sheet import Sheet
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.foreign import as_graph
from tetradic.graph.knowledge import Knowledge
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs, Source
from tetradic.interfaces import Reader
from tetradic.io import frames, text
from tetradic.io.exporting import TextReader
from tetradic.registry import Registry
from tetradic.running import current, started

MOST_BYTES = 20 << 30

_PARTS: dict[str, type | tuple[type, ...]] = {
    "data": (Sheet, Table, Covariance, Facts, TrueGraph),
    "graph": Graph,
    "knowledge": Knowledge,
}


def read(
    *sources: Source, reader: str | Reader | None = None, registry: Registry | None = None
) -> Inputs:
    """Read any number of files, frames, arrays or results, and merge what they hold.

    A file's ending selects its reader, or failing that its content. A `reader` that is named takes
    the files that it recognises, or else the first. Files may be gzipped, and `-` is standard
    input.

    Example:
        >>> tetradic.read("docs/examples/build.dat").data
        <Covariance: 6 variables, n = 2000>
    """
    return merged(read_each(sources, reader, registry or current().registry, lambda kind: kind()))


def read_each(
    sources: Sequence[Source],
    reader: str | Reader | None,
    registry: Registry,
    make: Callable[[type[Reader]], Reader],
) -> list[Inputs]:
    """What each source holds. `make` gives each reader its options."""
    if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
        raise InputError("standard input (-) is given twice. Leave one out.")
    sources = [_parsed(s, registry, make) if isinstance(s, str) else s for s in sources]
    sources = [_plain_file(s) if isinstance(s, str | os.PathLike) else s for s in sources]
    paths = [source for source in sources if isinstance(source, Path)]
    named = make(registry.get(Reader, reader)) if isinstance(reader, str) else reader
    if named is not None and not paths:
        raise InputError("a reader is for files, and none was given. Leave it out.")
    forced = [] if named is None else [p for p in paths if _takes(type(named), p)] or paths[:1]

    def choose(path: Path) -> Reader:
        return named if named and path in forced else make(reader_for(path, registry))

    return [_read_file(s, choose) if isinstance(s, Path) else _held(s) for s in sources]


def merged(contents: Sequence[Inputs]) -> Inputs:
    apart = [content for content in contents if content.data is None]
    if any(content.graph is not None for content in apart):
        contents = [_without_own_graph(content) for content in contents]
    elif any(content.model is not None for content in apart):
        contents = [_without_own_graph(c) if c.kind == "specification" else c for c in contents]
    return reduce(Inputs.merged, contents or [Inputs()])


def reader_for(path: Path, registry: Registry) -> type[Reader]:
    """The reader of highest priority that takes the file's ending, or else its content."""
    readers = sorted(registry.all(Reader), key=lambda reader: -reader.priority)
    if by_ending := [reader for reader in readers if path.suffix.lower() in reader.endings]:
        return by_ending[0]
    if path.suffix.lower() in (".svg", ".png", ".pdf"):
        raise InputError("a picture does not read back. Save the graph as .g or .json.", str(path))
    head = text.head(path)
    for reader in readers:
        if reader.recognises(head):
            return reader
    raise InputError("no reader takes this file. Name one with --reader.", str(path))


def _takes(reader: type[Reader], path: Path) -> bool:
    if path.suffix.lower() in reader.endings:
        return True
    try:
        return path.is_file() and reader.priority >= 0 and reader.recognises(text.head(path))
    except (InputError, OSError):  # it is not text
        return False


def _without_own_graph(content: Inputs) -> Inputs:
    """A data file often holds a starting graph. One that is given apart takes its place."""
    if content.data is None or content.graph is None:
        return content
    current().warn(f"The graph in {listed(content.files) or 'the data'} gives way to the other.")
    model = None if content.kind == "specification" else content.model
    return attrs.evolve(content, graph=None, model=model)


def _held(source: object, where: str = "") -> Inputs:
    """What an object in memory holds."""
    if isinstance(source, Inputs):
        return source
    if isinstance(source, np.ndarray):
        return Inputs(frames.of_array(source))
    for part, types in _PARTS.items():
        if isinstance(source, types):
            return Inputs(**{part: source})  # type: ignore[arg-type]
    if isinstance(product := getattr(source, "product", None), Inputs):
        return product
    if (graph := as_graph(source)) is not None:
        return Inputs(graph=graph)
    if hasattr(source, "collect") or hasattr(source, "columns"):
        return Inputs(frames.of_frame(source, where))
    from tetradic.models import Model
    from tetradic.sem.specification import Specification

    if isinstance(source, Model | Specification):
        return Inputs(model=source)
    raise InputError(
        f"cannot read a {type(source).__name__}. Give a path, a frame, an array, a result, "
        "or a tetradic.Graph or tetradic.Knowledge."
    )


def _parsed(source: str, registry: Registry, make: Callable[[type[Reader]], Reader]) -> Source:
    """A graph that is given as its text, such as `dag { a -> b }`. Any other string is a path."""
    if ("->" in source or "{" in source) and not os.path.lexists(source):
        for kind in registry.all(Reader):
            if issubclass(kind, TextReader) and kind.priority == 0 and kind.recognises(source):
                return cast(TextReader, make(kind)).parse(source, "the text")
    return source


def _plain_file(source: str | os.PathLike[str]) -> Path:
    """The path of a regular file that is not compressed. `-` is standard input."""
    path = Path(source)
    try:
        if source == "-":
            from tetradic.io.unpacking import standard_input

            path = standard_input(MOST_BYTES)
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("it is a folder. Give a file.", str(path))
        if not stat.S_ISREG(status.st_mode):
            message = "it is a pipe or a device. Give a file, or - for standard input."
            raise InputError(message, str(path))
        if status.st_size > MOST_BYTES:
            raise InputError("it is over 20 GB, the limit. Save fewer rows or columns.", str(path))
        with path.open("rb") as file:
            if file.read(2) != b"\x1f\x8b":
                return path
        from tetradic.io.unpacking import unzipped

        return unzipped(path, MOST_BYTES)
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}.", str(path)) from None


def _read_file(path: Path, choose: Callable[[Path], Reader]) -> Inputs:
    try:
        reader = choose(path)
        with started() as reading:
            content = _held(reader.read(path), str(path))
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}.", str(path)) from None
    except MemoryError:
        raise InputError("it does not fit in memory. Save a part of it.", str(path)) from None
    for warning in reading.warnings:
        current().warn(warning)
    if isinstance(content.data, Sheet):  # so that a later command, given this, tells them too
        notes = tuple(reading.warnings)
        content = attrs.evolve(content, data=attrs.evolve(content.data, notes=notes))
    return attrs.evolve(content, files=(str(path),))
