"""Standard output and error that work on any code page, and fail with a message."""

import codecs
import errno
import io
import os
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SIGNS = {
    "Σ": "sum", "∑": "sum", "∫": "integral", "−": "-", "–": "-", "—": "--", "×": "x", "·": "*",
    "≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "±": "+/-", "→": "->", "←": "<-", "⊥": "_||_",
    "²": "2", "↔": "<->", "…": "...", "√": "sqrt", "∞": "inf",
}  # fmt: skip
_UNWRITABLE = (errno.ENOSPC, errno.EFBIG, errno.EIO, getattr(errno, "EDQUOT", errno.ENOSPC))


def _spelt(character: str) -> str:
    """In ASCII: a sign or a Greek letter in words, and any other character by its number."""
    if (name := unicodedata.name(character, "")).startswith("GREEK SMALL LETTER "):
        return name.split(maxsplit=3)[3].lower()
    return _SIGNS.get(character) or character.encode("ascii", "backslashreplace").decode()


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    return "".join(map(_spelt, error.object[error.start : error.end])), error.end


@contextmanager
def standard_streams() -> Iterator[None]:
    codecs.register_error("tetradic", _spell_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="tetradic")
    try:
        yield
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        with suppress(OSError):
            os.write(2, f"Error: cannot write the output: {error.strerror}.\n".encode())
        for descriptor in (1, 2):  # or Python would try again as it exits
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        sys.exit(2)
