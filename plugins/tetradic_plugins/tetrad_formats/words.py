"""Splits a TETRAD file into sections of lines of words, and quotes names for writing."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tetradic.data.cells import tidy
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph

_PIECE = re.compile(r'"((?:[^"]|"")*)"|(\{)|(?://|#).*|[^\s{]+')
_SPECIAL = re.compile(r'["{#]|//')
_BARE = re.compile(r"[^\W\d][\w.\-]*")
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", '"': '""'}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


class Quoted(str):
    """A word that stood in double quotes, and so is a name whatever it looks like."""


class Line(NamedTuple):
    words: list[str]
    where: str


class Section(NamedTuple):
    name: str
    where: str
    lines: list[Line]
    """Without comments and blank lines."""
    graph: Graph | None = None
    """The file's /graph, for sections that add to it."""
    variables: Sequence[Line] = ()
    """The lines of the file's /variables, for sections of rows."""


def quote(name: str, always: bool = False) -> str:
    """A name as one word that reads back unchanged."""
    if _BARE.fullmatch(name) and name not in ("o-o", "o--") and name == tidy(name) and not always:
        return name
    return '"' + name.translate(str.maketrans(_ESCAPES)) + '"'


def unquote(inside: str) -> str:
    """The name that `quote` wrote, from what stands between its quotation marks."""
    return re.sub(r'\\[\\nr]|""', lambda escape: _UNESCAPES[escape[0]], inside)


def number(word: str, where: str) -> float:
    try:
        if math.isfinite(value := float(word.replace("−", "-"))) and "_" not in word:
            return value
    except ValueError:
        pass
    raise InputError(f"expected a number, but found '{word}'.", where)


def _lines(texts: Iterable[str], source: str) -> Iterator[Line]:
    opened = ""  # where the { comment that is still open began
    for count, text in enumerate(texts, 1):
        where = f"{source}, line {count}"
        if text.startswith("```"):  # the fence of a copied code block
            continue
        words = [] if opened or _SPECIAL.search(text) else text.split()
        at = len(text) if words else 0
        while at < len(text):
            if opened:
                if not (at := text.find("}", at) + 1):
                    break
                opened = ""
            if not (piece := _PIECE.search(text, at)) or piece[0].startswith(("//", "#")):
                break
            at = piece.end()
            if piece[2]:
                opened = where
            elif piece[1] is None:
                words.append(piece[0])
            else:
                words.append(Quoted(unquote(piece[1])))
        if not (text.isascii() and text.isprintable()):
            words = [w if isinstance(w, Quoted) else tidy(w) for w in words]
            words = [word for word in words if word or isinstance(word, Quoted)]
        if words:
            yield Line(words, where)
    if opened:
        raise InputError("this { comment is never closed. Add a }.", opened)


def _is_header(word: str) -> bool:
    return word.startswith("/") and word[1:].isalpha() and not isinstance(word, Quoted)


def starts_with_section(head: str) -> bool:
    try:
        first = next(_lines(head.split("\n"), ""), None)
    except InputError:  # a comment that is longer than the head
        return True
    return first is not None and _is_header(first.words[0])


def split_sections(text: str, source: str) -> list[Section]:
    sections: list[Section] = []
    for words, where in _lines(text.split("\n"), source):
        if _is_header(words[0]):
            sections.append(Section(words.pop(0)[1:].lower(), where, []))
        if words and not sections:
            raise InputError("expected a section, such as /covariance or /graph.", where)
        if words:
            sections[-1].lines.append(Line(words, where))
    return sections
