"""/graph: a line is `name`, `(latent)`, `cause effect [coefficient]` or `a connector b`.

A line with a connector may end in a note, and then in `by` and what directs the edge. A line
that starts with one of `_KEYS` says something of the whole graph.
"""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from tetradic.errors import InputError, unknown
from tetradic.graph.classes import Kind
from tetradic.graph.mixed import CONNECTORS, NOTES, Graph, Origin
from tetradic.graph.origin import Found
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.words import Line, Quoted, Section, number, quote

_DECIMAL = r"[-+]?\d*\.\d+([eE][-+]?\d+)?"
_KEYS = {
    "kind:": ("kind: pattern", r"\S+"),
    "selected:": ("selected: admitted", r"(?s).*"),
    "sample:": ("sample: selected", "selected"),
    "found:": ("found: pc 0123456789abcdef", r"(?s).+ [0-9a-f]+"),
    "search:": ("search: unfinished", "unfinished"),
}
"""For each, an example, and the pattern of what follows it."""


def read(section: Section) -> Inputs:
    places: dict[tuple[str, ...], str] = {}
    edges, coefficients, latents, quoted = [], {}, set(), set()
    notes: dict[frozenset[str], str] = {}
    reasons: dict[frozenset[str], str] = {}
    about: dict[str, list[str]] = {key: [] for key in _KEYS}
    for (key, *words), where in filter(_is_about_graph, section.lines):
        example, pattern = _KEYS[key]
        if not re.fullmatch(pattern, " ".join(words)):
            raise InputError(f"expected a line like '{example}'.", where)
        about[key] += map(str, words)
    for words, where in _unwrapped([line for line in section.lines if not _is_about_graph(line)]):
        if len(words) == 3 and [w for w in words[::2] if not isinstance(w, Quoted)] == ["(", ")"]:
            latents.add(str(words[1]))
            words = [Quoted(words[1])]
        connector, note, reason = "-->", "", ""
        if len(words) > 2 and words[1] in CONNECTORS and not isinstance(words[1], Quoted):
            connector = words.pop(1)
            if len(words) > 3 and words[-2] == "by":
                reason, words = str(words[-1]), words[:-2]
            note = str(words.pop()) if len(words) > 2 and words[-1] in NOTES else ""
        if len(words) > 3 or (len(words) == 3 and connector != "-->"):
            raise InputError("expected 'cause effect', or that and a coefficient.", where)
        names = []
        for word in words[:2]:
            if isinstance(word, Quoted):
                quoted.add(word)
            elif word[0] + word[-1] == "()" and len(word) > 2:
                word = word[1:-1]
                latents.add(word)
            names.append(str(word))
            places.setdefault((names[-1],), where)
        if len(names) == 2:
            edges.append((names[0], connector, names[1]))
            places[names[0], names[1]] = where
        if note:
            notes[frozenset(names)] = note
        if reason:
            reasons[frozenset(names)] = reason
        if len(words) == 3:
            coefficients[names[0], names[1]] = number(words[2], where)
    nodes = [key[0] for key in places if len(key) == 1]
    if strays := [name for name in about["selected:"] if name not in nodes]:
        raise unknown("selection variable", strays[0], nodes, section.where)
    presumed = frozenset(() if latents else _by_capitals(nodes)) - quoted - {*about["selected:"]}
    graph = Graph(
        nodes, edges, latents | presumed, coefficients, Origin(places, presumed),
        kind=cast(Kind | None, next(iter(about["kind:"]), None)), directed_by=reasons, notes=notes,
        selected=about["selected:"], selection=bool(about["sample:"]),
        finished=not about["search:"],
        found=Found(*about["found:"][:2]) if about["found:"] else None,
    )  # fmt: skip
    return Inputs(graph=graph)


def _is_about_graph(line: Line) -> bool:
    return len(line.words) > 1 and line.words[0] in _KEYS and not isinstance(line.words[0], Quoted)


def _unwrapped(lines: Sequence[Line]) -> list[Line]:
    """A coefficient may have slipped onto the line after its edge."""
    joined: list[Line] = []
    for words, where in lines:
        lone = len(words) == 1 and not isinstance(words[0], Quoted)
        if lone and joined and len(joined[-1].words) == 2 and re.fullmatch(_DECIMAL, words[0]):
            joined[-1].words.append(words[0])
        else:
            joined.append(Line(list(words), where))
    return joined


def _by_capitals(nodes: Sequence[str]) -> list[str]:
    """TETRAD's convention: beside names in lower case, a capital marks a latent."""
    capitals = [name for name in nodes if name[:1].isupper()]
    return capitals if any(name[:1].islower() for name in nodes) else []


def lines(graph: Graph) -> Iterator[str]:
    latents = set(graph.latents)
    misleading = set() if latents else set(_by_capitals(graph.nodes))
    words = {name: quote(name, always=name in misleading) for name in graph.nodes}
    yield "/graph"
    if graph.unmarked_kind:
        yield f"kind: {graph.unmarked_kind}"
    if graph.found:
        yield f"found: {quote(graph.found.search)} {graph.found.data}"
    if not graph.finished:
        yield "search: unfinished"
    if graph.unmarked_selection:
        yield "sample: selected"
    if graph.selected:
        yield " ".join(["selected:", *map(words.__getitem__, graph.selected)])
    yield from (f"( {word} )" if name in latents else word for name, word in words.items())
    for a, connector, b in graph.edges:
        value = graph.coefficients.get((a, b)) if connector == "-->" else None
        reason = graph.reasons.get(frozenset((a, b)))
        coefficient = None if value is None else repr(float(value))
        extras = (coefficient, graph.note(a, b), reason and f"by {quote(reason)}")
        yield " ".join([words[a], connector, words[b], *filter(None, extras)])
