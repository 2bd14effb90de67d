"""Turns standard input and gzip files into plain files, so that every reader takes them."""

import gzip
import os
import shutil
import sys
import weakref
import zlib
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, TYPE_CHECKING

from tetradic.errors import InputError
from tetradic.running import current

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class _Copy(_Path):
    """A temporary file that messages call by its original's name. It lasts as long as this."""

    shown = ""

    def __str__(self) -> str:
        return self.shown or super().__str__()

    def __fspath__(self) -> str:
        return super().__str__()


def standard_input(most: int) -> Path:
    if sys.stdin is None:
        raise InputError("standard input is closed. Give a file.")
    return copied(sys.stdin.buffer, "input", "standard input", most)


def unzipped(path: Path, most: int) -> Path:
    """The file's content, under its name less any `.gz`."""
    name = path.stem if path.suffix.lower() == ".gz" else path.name
    try:
        with gzip.open(os.fspath(path)) as packed:
            return copied(packed, name, str(path), most)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"it is a damaged gzip file ({error}). Get it again.", str(path)) from None


def copied(stream: IO[bytes] | gzip.GzipFile, name: str, shown: str, most: int) -> Path:
    """A temporary file of this name, which messages call `shown`."""
    copy = _Copy(folder := mkdtemp(prefix="tetradic-"), name)
    copy.shown = shown
    remove = weakref.finalize(copy, shutil.rmtree, folder, ignore_errors=True)
    try:
        with copy.open("wb") as file:
            while block := stream.read(1 << 22):
                if file.tell() + len(block) > most:
                    raise InputError(f"it holds over {most >> 30} GB, the limit.", shown)
                if file.tell() and current().expired():
                    raise InputError("the run was stopped before this was read.", shown)
                file.write(block)
    except BaseException:
        remove()
        raise
    return copy
