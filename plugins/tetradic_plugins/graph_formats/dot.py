"""Graphviz's DOT, through Graphviz's own parser."""

import math
import re
from collections.abc import Mapping
from typing import Any, cast

import pygraphviz

from tetradic.errors import InputError, listed, unknown
from tetradic.graph.classes import CLASSES, Kind
from tetradic.graph.foreign import is_latent, says
from tetradic.graph.mixed import ARROW, CIRCLE, NOTES, SPELLINGS, TAIL, Graph, Origin
from tetradic.running import current
from tetradic.running.graphviz import GRAPHVIZ

Attributes = dict[str, str]

_MARKS = {"none": TAIL, "odot": CIRCLE} | dict.fromkeys(
    ("normal", "onormal", "vee", "open", "empty"), ARROW
)
_OVALS, _BOXES = ("ellipse", "oval", "circle"), ("box", "rect", "rectangle", "square")
_OF_NODE = "label", "style", "shape", "latent", "observed", "selected"
_OF_EDGE = "dir", "style", "arrowhead", "arrowtail", "coefficient", "note", "directed_by"
_NUMBERED = re.compile(r"(n|node)?\d+")
_SKIPPED = re.compile(r'"(?:\\.|[^"\\])*"|/\*.*?\*/|(?://|^#)[^\n]*', re.DOTALL | re.MULTILINE)


def parse(text: str, source: str) -> Graph:
    about, nodes, lines, directed = _parsed(text, source)
    lines = [line for line in lines if "invis" not in line[2].get("style", "")]
    joined = {end for a, b, _ in lines for end in (a, b)}
    nodes = {
        v: own for v, own in nodes.items() if v in joined or "invis" not in own.get("style", "")
    }
    names = _names(nodes)
    edges, coefficients, notes, reasons = [], {}, {}, {}
    for tail, head, own in lines:
        a, b = names[tail], names[head]
        edges.append((a, connector := _connector(own, directed, f"{a} to {b}", source), b))
        if own.get("note") in NOTES:
            notes[frozenset((a, b))] = own["note"]
        if own.get("directed_by"):
            reasons[a, b] = own["directed_by"]
        if own.get("coefficient") and connector in ("-->", "<--"):
            coefficients[(a, b) if connector == "-->" else (b, a)] = _number(own, source)
    return Graph(
        names.values(), edges, _latents({names[v]: own for v, own in nodes.items()}), coefficients,
        Origin({(a, b): source for a, _, b in edges}), notes=notes, directed_by=reasons,
        kind=cast(Kind, about["kind"]) if about.get("kind") in CLASSES else None,
        selected=[names[v] for v, own in nodes.items() if says(own, "selected")],
        selection=bool(says(about, "selection")),
    )  # fmt: skip


def _parsed(
    text: str, source: str
) -> tuple[Attributes, dict[str, Attributes], list[tuple[str, str, Attributes]], bool]:
    """The graph's attributes, its nodes, its edges, and whether it is a digraph."""
    # Graphviz would read the first graph and ignore what follows.
    depth, ends = 0, 0
    for brace in re.findall("[{}]", _SKIPPED.sub("", text)):
        depth += 1 if brace == "{" else -1
        ends += not depth
    if ends > 1:
        raise InputError("it holds more than one graph. Keep one.", source)
    with GRAPHVIZ:
        try:
            graph: Any = pygraphviz.AGraph(string=text.replace("\0", "") or " ")
            nodes = {str(v): _given(v.attr, _OF_NODE) for v in graph.nodes()}
            lines = [(str(e[0]), str(e[1]), _given(e.attr, _OF_EDGE)) for e in graph.edges()]
        except (pygraphviz.DotError, LookupError, TypeError, ValueError):
            raise InputError("it is not valid DOT. Check it with Graphviz.", source) from None
        found = _given(graph.graph_attr, ("kind", "selection")), nodes, lines, graph.is_directed()
        graph.close()
    return found


def _given(attributes: Any, keys: tuple[str, ...]) -> Attributes:
    return {key: value for key in keys if (value := attributes.get(key))}


def _names(nodes: Mapping[str, Attributes]) -> dict[str, str]:
    """Their IDs; or their labels, where a program has only numbered the nodes."""
    labels = {v: own.get("label", r"\N").replace(r"\N", v) for v, own in nodes.items()}
    numbered = all(map(_NUMBERED.fullmatch, nodes)) and len(set(labels.values())) == len(nodes)
    return {v: (labels[v] if numbered else v).replace("\\\\", "\\") for v in nodes}


def _connector(own: Attributes, directed: bool, edge: str, source: str) -> str:
    way = own.get("dir", "forward" if directed else "none")
    if way not in (ways := ("forward", "back", "both", "none")):
        raise unknown("dir", way, ways, source)
    ends = []
    for key, drawn in (("arrowtail", ("back", "both")), ("arrowhead", ("forward", "both"))):
        # Tetrad gives both shapes and no `dir`.
        shape = own.get(key, "normal") if way in drawn else "none" if "dir" in own else own.get(key)
        if (shape := shape or "none") not in _MARKS:
            remedy = "Use normal, none or odot."
            raise InputError(f"{key}={shape}, from {edge}, is no mark of an edge. {remedy}", source)
        ends.append(_MARKS[shape])
    if (ends[0], ends[1]) not in SPELLINGS:
        raise InputError(f"the marks from {edge} are no kind of edge.", source)
    return SPELLINGS[ends[0], ends[1]]


def _number(own: Attributes, source: str) -> float:
    try:
        if math.isfinite(value := float(own["coefficient"])):
            return value
    except ValueError:
        pass
    raise InputError(f"the coefficient {own['coefficient']} is not a finite number.", source)


def _latents(nodes: Mapping[str, Attributes]) -> list[str]:
    """Those that say so, and those drawn as latents are: dashed, or as ovals among boxes."""
    shapes = {own.get("shape") for own in nodes.values()}
    path_diagram = shapes <= {*_OVALS, *_BOXES} and not shapes.isdisjoint(_BOXES)
    drawn = [
        name
        for name, own in nodes.items()
        if is_latent(own) is None
        and not says(own, "selected")
        and (
            re.search("dashed|dotted", own.get("style", ""))
            or (path_diagram and own["shape"] in _OVALS)
            or own.get("label") == "Unobserved Confounders"
        )
    ]
    if drawn:
        remedy = "add latent=false if not"
        current().warn(f"Taken as latent for how they are drawn ({remedy}): {listed(drawn)}.")
    return [*drawn, *(name for name, own in nodes.items() if is_latent(own))]
