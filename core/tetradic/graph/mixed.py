"""The one graph type: DAGs, cyclic and ancestral graphs, patterns (CPDAGs) and POIPGs (PAGs)."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tetradic.arrays import Ints
from tetradic.errors import InputError, unknown
from tetradic.graph.classes import CLASSES, Coding, Kind, allows_latents
from tetradic.graph.lags import Lags
from tetradic.graph.marks import ARROW, CIRCLE, CONNECTORS, SPELLINGS, TAIL, Mark
from tetradic.graph.origin import Found, Origin
from tetradic.graph.relatives import Relatives

if TYPE_CHECKING:
    from tetradic.graph.separation import Separation

__all__ = ["ARROW", "CIRCLE", "CONNECTORS", "SPELLINGS", "TAIL", "Edge", "Graph", "Mark", "Origin"]

NOTES = ("contested", "arbitrary")
"""Why a direction is doubtful: the tests conflict over it, or a fit had to choose one."""

Notes = Mapping[frozenset[str], str]


class Edge(NamedTuple):
    """An edge as it is printed. A single arrowhead is always at `b`, and a single circle at `a`."""

    a: str
    connector: str
    b: str

    def __str__(self) -> str:
        return " ".join(self)


class Graph(Relatives):
    """An immutable mixed graph. A pair may have several edges, as in `a --> b` with `a <-> b`.

    An edge is `(a, connector, b)`, or `(cause, effect)`. Nodes that edges name need no listing.

    Example:
        >>> graph = tetradic.Graph(edges=[("rain", "flood"), ("flood", "<->", "damage")])
        >>> graph.kind, graph.parents("flood")
        ('mixed', ('rain',))
    """

    latents: tuple[str, ...]
    selected: tuple[str, ...]
    """Selection variables: a case is in the sample only if each of them has a certain value."""
    notes: Notes
    """One of `NOTES` for each pair whose direction is doubtful. Equality ignores them."""
    stated: Kind | None
    """The class that it says it is of, if it says."""
    reasons: Notes
    """What directs the edge of each pair, where a search or a file says."""
    finished: bool
    """False if its search was stopped early, so that its edges are not to be relied on."""
    found: Found | None
    """The search and the data that gave it, if any did."""

    def __init__(
        self,
        nodes: Iterable[str] = (),
        edges: Iterable[Sequence[str]] = (),
        latents: Iterable[str] = (),
        coefficients: Mapping[tuple[str, str], float] | None = None,
        origin: Origin | None = None,
        *,
        kind: Kind | None = None,
        directed_by: Mapping[Any, str] | None = None,
        notes: Notes | None = None,
        selected: Iterable[str] = (),
        selection: bool = False,
        finished: bool = True,
        found: Found | None = None,
    ) -> None:
        """`kind` states its class. `directed_by` gives, for some pairs, what directs their edge.

        `selected` names selection variables, and `selection` allows for some that it does not name.
        """
        self.stated, self.notes = kind, dict(notes or {})
        self.finished, self.found, self._selection = finished, found, selection
        self.reasons = {frozenset(pair): why for pair, why in (directed_by or {}).items()}
        index = {name: i for i, name in enumerate(dict.fromkeys(nodes))}
        self.coefficients = dict(coefficients or {})
        self.origin = origin or Origin()
        rows = set()
        for edge in edges:
            a, connector, b = (edge[0], "-->", edge[1]) if len(edge) == 2 else edge
            where = self.origin.lines.get((a, b), "")
            if connector not in CONNECTORS:
                raise unknown("kind of edge", connector, CONNECTORS, where)
            if a == b:
                raise InputError(f"an edge joins '{a}' to itself. Remove it.", where)
            i, j = index.setdefault(a, len(index)), index.setdefault(b, len(index))
            at_i, at_j = CONNECTORS[connector]
            rows.add((i, j, at_i, at_j) if i < j else (j, i, at_j, at_i))
        hidden, chosen = dict.fromkeys(latents), dict.fromkeys(selected)
        self.nodes = tuple(index | hidden | chosen)
        self.latents = tuple(name for name in self.nodes if name in hidden and name not in chosen)
        self.selected = tuple(name for name in self.nodes if name in chosen)
        table = np.array(list(rows), np.int64).reshape(-1, 4)
        self._store(table[:, :2], table[:, 2:])
        self._check_class()

    @classmethod
    def from_arrays(
        cls,
        nodes: Sequence[str],
        pairs: Ints,
        marks: Ints | None = None,
        latents: Iterable[str] = (),
        *,
        kind: Kind | None = None,
        selection: bool = False,
    ) -> "Graph":
        """A graph from distinct edges by node number. Without marks, pairs are cause and effect."""
        graph = cls(nodes, latents=latents, selection=selection)
        pairs = np.asarray(pairs, np.int64).reshape(-1, 2)
        marks = np.tile([TAIL, ARROW], (len(pairs), 1)) if marks is None else marks
        graph._store(pairs, np.asarray(marks).reshape(-1, 2))
        return graph.with_kind(kind) if kind else graph

    def _store(self, pairs: Ints, marks: Ints) -> None:
        (a, b), (at_a, at_b) = pairs.T, marks.T
        mirrored = np.where(at_a == at_b, a > b, (at_a == ARROW) | (at_b == CIRCLE))[:, None]
        pairs = np.where(mirrored, pairs[:, ::-1], pairs)
        marks = np.where(mirrored, marks[:, ::-1], marks)
        order = np.lexsort((*marks.T, pairs[:, 0], np.maximum(a, b), np.minimum(a, b)))
        self.pairs, self.marks = pairs[order], marks[order].astype(np.int8)

    def _check_class(self) -> None:
        if self.stated is None:
            return
        if self.stated not in CLASSES:
            raise unknown("class of graph", self.stated, CLASSES)
        own = CLASSES[self.stated]
        fits = np.zeros((4, 4), bool)
        fits[tuple(zip(*map(CONNECTORS.__getitem__, own.connectors), strict=True))] = True
        if len(odd := np.flatnonzero(~fits[tuple(self.marks.T)])):
            edge = self.edges[odd[0]]
            where = self.origin.lines.get((edge.a, edge.b), "")
            raise InputError(f"no {own.title} has the edge {edge}. Change it, or the kind.", where)
        if self.stated in ("dag", "ancestral"):
            self.causal_order()
        for a, connector, b in self.edges if self.stated == "ancestral" else ():
            if connector == "<->" and (a in self.ancestors(b) or b in self.ancestors(a)):
                raise InputError(
                    f"in an ancestral graph, neither end of {a} <-> {b} causes the other."
                )

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        nodes = self.nodes
        return tuple(
            Edge(nodes[a], SPELLINGS[at_a, at_b], nodes[b])
            for a, b, at_a, at_b in np.hstack([self.pairs, self.marks]).tolist()
        )

    @property
    def measured(self) -> tuple[str, ...]:
        hidden = {*self.latents, *self.selected}
        return tuple(name for name in self.nodes if name not in hidden)

    def evolve(self, **changes: Any) -> "Graph":
        """The same graph, but for these arguments of the constructor."""
        parts: dict[str, Any] = {
            "nodes": self.nodes, "edges": self.edges, "latents": self.latents,
            "coefficients": self.coefficients, "origin": self.origin, "kind": self.stated,
            "directed_by": self.reasons, "notes": self.notes, "selected": self.selected,
            "selection": self._selection, "finished": self.finished, "found": self.found,
        }  # fmt: skip
        return Graph(**parts | changes)

    def with_latents(self, latents: Iterable[str]) -> "Graph":
        hidden = tuple(latents)
        lapses = hidden and self.stated == "pattern"  # its marks then say what it is
        origin, kind = Origin(self.origin.lines), None if lapses else self.stated
        return self.evolve(latents=hidden, origin=origin, kind=kind)

    def with_kind(self, kind: Kind) -> "Graph":
        """The same graph, stating this class. It is an InputError if its edges do not fit that."""
        graph = copy.copy(self)
        graph.stated = kind
        graph._check_class()
        return graph

    def with_search(self, found: Found | None, finished: bool) -> "Graph":
        """The same graph, saying which search found it, and whether that ran to its end."""
        graph = copy.copy(self)
        graph.found, graph.finished = found, finished
        return graph

    def with_reasons(self, reason: str, edges: Iterable[Sequence[str]]) -> "Graph":
        """The same graph, saying that this directs these edges."""
        graph = copy.copy(self)
        graph.reasons = {
            **self.reasons,
            **{frozenset((edge[0], edge[-1])): reason for edge in edges},
        }
        return graph

    def directed_by(self, a: str, b: str) -> str | None:
        """What directs the edge between two variables; None if it has no arrowhead, or none says.

        Unless a search gave its own reason, such as "knowledge", an equivalence class has
        "collider" for the edges of unshielded colliders, and "rule" for what follows from those.
        """
        if (reason := self.reasons.get(frozenset((a, b)))) or self.kind not in (
            "pattern",
            "poipg",
            "cyclic-pag",
        ):
            return reason
        x, y, lists = self.number(a), self.number(b), self.lists
        heads = [(v, w) for v, w in ((x, y), (y, x)) if v in lists.pointing_in[w]]
        for v, w in heads:
            if any(u != v and u not in lists.neighbours[v] for u in lists.pointing_in[w]):
                return "collider"
        return "rule" if heads else None

    def with_notes(self, note: str, edges: Iterable[Sequence[str]]) -> "Graph":
        """The same graph, with this note on these edges."""
        graph = copy.copy(self)
        graph.notes = {**self.notes, **{frozenset((edge[0], edge[-1])): note for edge in edges}}
        return graph

    def note(self, a: str, b: str) -> str | None:
        return self.notes.get(frozenset((a, b)))

    def noted(self, note: str) -> tuple[Edge, ...]:
        """The edges that have this note."""
        return tuple(e for e in self.edges if self.note(e.a, e.b) == note) if self.notes else ()

    @cached_property
    def separation(self) -> "Separation":
        """Answers separation queries by node number."""
        from tetradic.graph.separation import Separation

        return Separation(self)

    @property
    def kind(self) -> Kind:
        """The class that it states, or else the one that its marks show."""
        return self.stated or self.apparent_kind

    @cached_property
    def apparent_kind(self) -> Kind:
        """A POIPG has circles, a pattern `---`, and a mixed graph `<->` but no directed cycle."""
        if (self.marks == CIRCLE).any():
            return "poipg"
        if (self.marks[:, 1] == TAIL).any():
            return "pattern"
        if not self.lists.acyclic:
            return "cyclic"
        return "mixed" if (self.marks[:, 0] == ARROW).any() else "dag"

    @property
    def unmarked_kind(self) -> Kind | None:
        """The class that it states, if a file has to say so because the marks do not.

        Marks never show that a DAG is meant as one, and not as a fully directed pattern.
        """
        return (
            self.stated
            if self.stated in ("dag", None) or self.stated != self.apparent_kind
            else None
        )

    @property
    def selection(self) -> bool:
        """Whether its marks allow for a selected sample: a tail may then point to the selection."""
        return self._selection or self._shows_selection

    @property
    def _shows_selection(self) -> bool:
        return bool((self.marks[:, 1] == TAIL).any()) and allows_latents(self.kind)

    @property
    def unmarked_selection(self) -> bool:
        """Whether a file has to say that it allows for selection, because no edge shows that."""
        return self._selection and not self._shows_selection

    @cached_property
    def lags(self) -> Lags:
        """Its lagged variables, if it is a dynamic graph: one that has their present values too."""
        lags = Lags.named(self.nodes)
        return lags if all(series in self.index for series, _ in lags.past.values()) else Lags()

    def to_networkx(self) -> Any:
        """A DiGraph, or a MultiDiGraph if need be, with one arc for each edge.

        Nodes have the attribute `latent`; arcs have `connector`, and a coefficient as `weight`.
        """
        from tetradic.graph.networkx_graphs import to_networkx

        return to_networkx(self)

    @staticmethod
    def from_networkx(source: Any) -> "Graph":
        """The reverse of `to_networkx`. An edge with no `connector` is `-->`, or else `---`."""
        from tetradic.graph.networkx_graphs import from_networkx

        return from_networkx(source)

    @staticmethod
    def from_matrix(matrix: Any, coding: Coding, names: Sequence[str] | None = None) -> "Graph":
        """The graph of another program's adjacency matrix. By default, names are x1, x2, ..."""
        from tetradic.graph.matrices import from_matrix

        return from_matrix(matrix, coding, names)

    @cached_property
    def _identity(self) -> tuple[frozenset[Any], ...]:
        edges = (frozenset(zip((a, b), CONNECTORS[c], strict=True)) for a, c, b in self.edges)
        return tuple(map(frozenset, (self.nodes, self.latents, self.selected, edges)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"<Graph: {len(self.nodes)} nodes, {len(self.pairs)} edges>"

    def __str__(self) -> str:
        return "\n".join(map(str, self.edges))

    def _repr_mimebundle_(self, **_: object) -> Any:
        from tetradic.results.notebook import bundle

        return bundle(self)

    def to_dict(self) -> dict[str, Any]:
        edges = [list(edge) for edge in self.edges]
        parts: dict[str, Any] = {
            "nodes": list(self.nodes),
            "latents": list(self.latents),
            "edges": edges,
        }
        reasons = [
            [a, b, self.reasons[pair]]
            for a, _, b in (self.edges if self.reasons else ())
            if (pair := frozenset((a, b))) in self.reasons
        ]
        extras = {
            "selected": list(self.selected),
            "selection": self.unmarked_selection,
            "kind": self.unmarked_kind,
            "directed_by": reasons,
            "unfinished": not self.finished,
        }
        return parts | {key: value for key, value in extras.items() if value}

    def essence(self) -> tuple[object, ...]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return self.to_dict(), self.coefficients
