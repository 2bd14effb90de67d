"""The one place where a file's bytes become text."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, AnyStr

from tetradic.errors import InputError
from tetradic.running import current

MOST_TEXT_BYTES = 2 << 30
MOST_LINE_BYTES = 64 << 20


def read_text(path: Path) -> str:
    """The text of a file, with `\\n` for any line end."""
    if path.stat().st_size > MOST_TEXT_BYTES:
        raise InputError("it is over 2 GB. Save so large a table as CSV or Parquet.", str(path))
    return "".join(decoded(block, path) for block in blocks(path, 1 << 24))


def head(path: Path) -> str:
    """The first lines of a file, by which to recognise it."""
    return decoded(next(blocks(path, 1 << 16), b""), path)


def blocks(path: Path, size: int) -> Iterator[bytes]:
    """Whole lines, about `size` bytes at a time, for `decoded` or for a parser of UTF-8."""
    with path.open("rb") as file:
        start = file.read(1 << 12)
        encoding = json.detect_encoding(start)  # by the byte-order mark: UTF-8, 16 or 32
        narrow = encoding.startswith("utf-8")
        if start.startswith((b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1", b"%PDF")):
            raise InputError("it is not text. Unpack it, or give it its proper ending.", str(path))
        file.seek(3 if encoding == "utf-8-sig" else 0)
        if narrow and b"\n" in start and b"\r" not in start.replace(b"\r\n", b"")[:-1]:
            while True:  # finding the end first saves joining two pieces
                begun = file.tell()
                file.seek(size, io.SEEK_CUR)
                length = size + len(_rest_of_line(file, path))
                file.seek(begun)
                if not (block := file.read(length)):
                    return
                yield block
        # Latin-1 passes bytes through unchanged while their line ends are translated.
        with io.TextIOWrapper(file, "latin-1" if narrow else encoding, "replace") as text:
            while lines := text.read(size):
                yield (lines + _rest_of_line(text, path)).encode("latin-1" if narrow else "utf-8")


def _rest_of_line(file: IO[AnyStr], path: Path) -> AnyStr:
    if len(rest := file.readline(MOST_LINE_BYTES)) == MOST_LINE_BYTES:
        raise InputError("a line is over 64 MB long. Check the file.", str(path))
    return rest


def decoded(block: bytes, path: Path) -> str:
    text = block.decode() if block.isascii() else _beyond_ascii(block, path)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _beyond_ascii(block: bytes, path: Path) -> str:
    from bs4 import UnicodeDammit  # slow to load, for a small job

    found = UnicodeDammit(block, ["utf-8", "windows-1252", "latin-1"])
    if found.original_encoding != "utf-8":
        current().warn(
            f"{path} is not UTF-8, and was read as Windows-1252. "
            "If names look wrong, save it as UTF-8."
        )
    return found.unicode_markup or ""
