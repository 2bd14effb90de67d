"""What a picture shows, before it is laid out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.commands.stability import Bootstrap
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import NOTES, Edge, Graph
from tetradic.inputs import Inputs
from tetradic.io.exporting import graph_of
from tetradic.options import as_names
from tetradic.results.text import printable, rounded
from tetradic.running import current
from tetradic_plugins.pictures.view import View

MOST_NODES, MOST_EDGES = 500, 1000
"""The largest graph that is laid out whole."""
_EXCERPT = 40  # variables drawn of a larger one

_MEANINGS = {
    "-->": "A causes B",
    "---": "one causes the other; which is not known",
    "o->": "A causes B, and/or a latent causes both",
    "o-o": "one causes the other, and/or a latent causes both",
    "<->": "a latent causes both",
}
_WITH_FEEDBACK = {
    "-->": "A causes B, directly or not",
    "---": "each causes the other",
    "o--": "B causes A, and A may cause B",
    "o->": "B does not cause A",
    "o-o": "one causes the other, or each does",
}
_UNDER_SELECTION = {
    "-->": "A causes B or the selection; B causes neither",
    "---": "both bear on the selection",
    "o--": "B causes A or the selection",
    "o->": "B causes neither A nor the selection",
    "o-o": "causes, latents or the selection join them",
    "<->": "a latent causes both",
}
_NOTES = {
    "contested": "the tests conflict over this edge's direction",
    "arbitrary": "this edge's direction was chosen arbitrarily",
    "shape": "directed by curves or non-normal noise",
}


class Key(NamedTuple):
    """A line of the legend."""

    sample: str
    """A connector, the note on a doubtful edge, "latent", or nothing."""
    meaning: str


@attrs.frozen(kw_only=True, eq=False)
class Picture:
    graph: Graph
    labels: Mapping[Edge, str] = attrs.Factory(dict)
    label_meaning: str = ""
    strengths: Mapping[Edge, float] = attrs.Factory(dict)
    """From 0 to 1. Stronger edges are drawn thicker."""
    notes: Mapping[Edge, str] = attrs.Factory(dict)
    """The note on each edge whose direction is doubtful, or else rests on shape."""
    tiers: Sequence[Sequence[str]] = ()
    """The variables of each tier, earliest first."""
    centres: frozenset[str] = frozenset()
    beyond: Mapping[str, int] = attrs.Factory(dict)
    """How many of a variable's edges lead out of the picture."""
    caption: str = ""
    view: View = View()

    @classmethod
    def of(cls, content: Inputs, view: View) -> Picture:
        """The whole graph, with what its result or knowledge adds, cut to the chosen part."""
        graph, result = graph_of(content), content.result
        whole = cls(
            graph=graph,
            notes=_shaped(graph) | {edge: note for note in NOTES for edge in graph.noted(note)},
            tiers=getattr(result, "tiers", None) or _tiers(content, graph),
            view=view,
        )._labelled(content)
        if centres := as_names(view.around):
            return whole._around(centres, graph.neighbourhood(centres, view.radius))
        return whole

    def _labelled(self, content: Inputs) -> Picture:
        choice = self.view.edge_labels
        if choice in ("auto", "frequencies") and (shares := _frequencies(content, self.graph)):
            labels = {edge: f"{share:.0%}" for edge, share in shares.items()}
            meaning = "Numbers: the share of resamples with this same edge."
            return attrs.evolve(self, labels=labels, strengths=shares, label_meaning=meaning)
        if choice in ("auto", "coefficients") and (values := _coefficients(content, self.graph)):
            labels = {edge: rounded(value) for edge, value in values.items()}
            joint = any(edge.connector == "<->" for edge in labels)
            meaning = "Numbers: coefficients" + (", and covariances of errors." if joint else ".")
            return attrs.evolve(self, labels=labels, label_meaning=meaning)
        if choice not in ("auto", "none") and len(self.graph.pairs):
            source = "build --bootstrap" if choice == "frequencies" else "estimate"
            raise InputError(f"there are no {choice} to write. Draw them with {source} -o.")
        return self

    def _around(self, centres: list[str], kept: Iterable[int]) -> Picture:
        graph = self.graph
        inside = np.zeros(len(graph.nodes), bool)
        inside[list(kept)] = True
        ends = inside[graph.pairs]
        within, nodes = ends[:, 0] & ends[:, 1], [graph.nodes[v] for v in np.flatnonzero(inside)]
        pairs = (np.cumsum(inside) - 1)[graph.pairs[within]]
        part = Graph.from_arrays(nodes, pairs, graph.marks[within], {*graph.latents} & {*nodes})
        part = part.evolve(selected={*graph.selected} & {*nodes}, selection=graph.selection)
        part = part.with_kind(graph.kind) if graph.kind == "cyclic-pag" else part
        cut, counts = np.unique(graph.pairs[ends & ~within[:, None]], return_counts=True)
        return attrs.evolve(
            self,
            graph=part,
            centres=frozenset(centres),
            beyond={graph.nodes[v]: int(count) for v, count in zip(cut, counts, strict=True)},
            caption=f"Around {listed(centres, 4)}: {len(nodes)} of {len(inside):,} variables.",
        )

    @property
    def fits(self) -> bool:
        """Whether it is small enough to lay out."""
        return len(self.graph.nodes) <= MOST_NODES and len(self.graph.pairs) <= MOST_EDGES

    def drawable(self) -> Picture:
        """Itself or, if it is too large to lay out, the part around its busiest variable."""
        graph = self.graph
        if self.fits:
            return self
        if self.centres:
            raise InputError(
                f"this neighbourhood has {len(graph.nodes):,} variables and {len(graph.pairs):,} "
                f"edges, and a picture holds {MOST_NODES} and {MOST_EDGES:,}. "
                "Lower --radius, or save as .dot."
            )
        degrees = np.bincount(graph.pairs.ravel(), minlength=len(graph.nodes))
        hub = min(graph.nodes[v] for v in np.flatnonzero(degrees == degrees.max()))
        current().warn(
            f"The graph is too large to draw whole, so the picture shows the part around {hub}. "
            "Choose another with export --around."
        )
        return self._around([hub], graph.neighbourhood([hub], 2)[:_EXCERPT])

    @property
    def keys(self) -> list[Key]:
        """The legend: only what the picture uses."""
        keys = []
        if self.view.legend:
            used = {edge.connector for edge in self.graph.edges}
            meanings = _UNDER_SELECTION if self.graph.selection else _MEANINGS
            meanings = _WITH_FEEDBACK if self.graph.kind == "cyclic-pag" else meanings
            keys = [Key(c, meaning) for c, meaning in meanings.items() if c in used]
            notes = set(map(self.notes.get, self.graph.edges))
            keys += [Key(note, meaning) for note, meaning in _NOTES.items() if note in notes]
            if self.graph.latents:
                keys.append(Key("latent", "not measured"))
            if selected := self.graph.selected:
                keys.append(Key("", f"The sample is selected on {listed(selected)}."))
            if any(edge in self.labels for edge in self.graph.edges):
                keys.append(Key("", self.label_meaning))
            if self.beyond:
                keys.append(Key("", "+n: edges to variables outside the picture."))
        return [*keys, Key("", self.caption)] if self.caption else keys

    def lines(self, name: str) -> list[str]:
        """The text in a variable's box."""
        return (
            [printable(name), f"+{self.beyond[name]}"] if name in self.beyond else [printable(name)]
        )


def _shaped(graph: Graph) -> dict[Edge, str]:
    reasons = graph.reasons
    return (
        {e: "shape" for e in graph.edges if reasons.get(frozenset(e[::2])) == "shape"}
        if reasons
        else {}
    )


def _tiers(content: Inputs, graph: Graph) -> list[list[str]]:
    if content.knowledge is None:
        return []
    # The knowledge may cover variables that this graph leaves out.
    drawn = {name.casefold() for name in graph.nodes}
    named = (name for s in content.knowledge.statements for name in s.names)
    others = [name for name in named if "*" not in name and name.casefold() not in drawn]
    known = getattr(content.data, "names", others)
    tiers = content.knowledge.resolve(graph.nodes, known).tiers
    return [list(compress(graph.nodes, tiers == t)) for t in np.unique(tiers[~np.isnan(tiers)])]


def _frequencies(content: Inputs, graph: Graph) -> dict[Edge, float]:
    bootstrap = getattr(content.result, "bootstrap", None)
    if not (isinstance(bootstrap, Bootstrap) and bootstrap.resamples):
        return {}
    return {edge: bootstrap.frequency(edge.a, edge.b, edge.connector) for edge in graph.edges}


def _coefficients(content: Inputs, graph: Graph) -> dict[Edge, float]:
    joint = getattr(content.model, "covariances", {})
    values = {Edge(a, "-->", b): value for (a, b), value in graph.coefficients.items()}
    return values | {Edge(a, "<->", b): value for (a, b), value in joint.items()}
