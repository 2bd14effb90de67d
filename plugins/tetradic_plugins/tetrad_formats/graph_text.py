"""Tetrad's graph text: a block of nodes, a block of edges, and blocks that are skipped."""

import re
from pathlib import Path

from tetradic.data.cells import tidy
from tetradic.errors import InputError, unknown
from tetradic.graph.classes import Kind
from tetradic.graph.mixed import CONNECTORS, Graph, Origin
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic_plugins.tetrad_formats.words import starts_with_section

_HEADING = re.compile(r"(?i)(graph (?:nodes|edges|[\w ]*attributes)|[\w ]+ triples\b.*?) ?:(.*)")
_OF_A_PAG = re.compile(r"-> \S+ +(dd|pd|nl|pl)\b")
"""Tetrad's remarks on whether an edge is direct, or may be confounded."""
_KINDS: dict[str, Kind] = {"Kind: POIPG": "poipg", "Kind: ANCESTRAL": "ancestral"}


def recognises(head: str) -> bool:
    """causal-cmd puts its parameters first."""
    return bool(re.search(r"(?im)^[^\S\n]*graph nodes ?:", head)) and not starts_with_section(head)


def read(path: Path) -> Inputs:
    places: dict[tuple[str, ...], str] = {}
    nodes: dict[str, str] = {}  # with their brackets: () if latent, [] if selected
    edges, block, selection = [], "", False
    kind: Kind | None = None
    for count, text in enumerate(read_text(path).split("\n"), 1):
        line, where = tidy(text), f"{path}, line {count}"
        if heading := _HEADING.fullmatch(line):
            block, line = heading[1].lower(), heading[2].strip()
            if block == "graph nodes" and nodes:
                raise InputError("a second graph starts here. Keep one.", where)
        if block == "graph nodes":
            for word in filter(None, map(str.strip, re.split("[;,]", line))):
                brackets = word[0] + word[-1] if re.fullmatch(r"\(.+\)|\[.+\]", word) else ""
                nodes[name := word[1:-1] if brackets else word] = brackets
                places[name,] = where
        elif block == "graph edges" and line and not line.startswith(("//", "```")):
            edges.append(edge := _edge(line, nodes, where))
            places[edge[0], edge[2]] = where
            if _OF_A_PAG.search(line):
                kind = "poipg"
        if block == "graph attributes":
            kind, selection = _KINDS.get(line, kind), selection or line == "Sample: SELECTED"
    latents, selected = ([name for name in nodes if nodes[name] == x] for x in ("()", "[]"))
    graph = Graph(
        nodes, edges, latents, origin=Origin(places), kind=kind,
        selected=selected, selection=selection,
    )  # fmt: skip
    return Inputs(graph=graph)


def _edge(line: str, nodes: dict[str, str], where: str) -> tuple[str, str, str]:
    """What follows the edge, such as `dd nl` or bootstrap shares, is left out."""
    words = line.split()
    if re.fullmatch(r"\d+\.", words[0]) and (words[2:3] and words[1] not in CONNECTORS):
        del words[0]
    at = next((i for i, w in enumerate(words[1:-1], 1) if re.fullmatch("[-<o]-[->o]", w)), None)
    if at is None:
        raise InputError("expected an edge, as in '1. a --> b'.", where)
    a = " ".join(words[:at])
    ends = [" ".join(words[at + 1 : end]) for end in range(min(len(words), at + 20), at + 1, -1)]
    b = next((name for name in ends if name in nodes), ends[-1])
    for name in (a, b):
        if name not in nodes:
            raise unknown("variable", name, nodes, where)
    return a, words[at], b
