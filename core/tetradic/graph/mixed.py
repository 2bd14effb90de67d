"""The one graph type: DAGs, cyclic graphs, patterns and POIPGs."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.errors import InputError, unknown
from tetradic.graph.adjacency_lists import AdjacencyLists, simple_paths
from tetradic.graph.marks import ARROW, CIRCLE, CONNECTORS, SPELLINGS, TAIL, Mark
from tetradic.graph.traversal import reach

if TYPE_CHECKING:
    from tetradic.graph.separation import Separation

__all__ = ["ARROW", "CIRCLE", "CONNECTORS", "TAIL", "Edge", "Graph", "Mark", "Origin"]

NOTES = ("contested", "arbitrary")
"""Why a direction is doubtful: the tests conflict over it, or a fit had to choose one."""

Notes = Mapping[frozenset[str], str]


class Edge(NamedTuple):
    """An edge as it is printed. A single arrowhead is always at `b`."""

    a: str
    connector: str
    b: str

    def __str__(self) -> str:
        return " ".join(self)


@attrs.frozen
class Origin:
    """Where a graph was read from, for messages."""

    lines: Mapping[tuple[str, ...], str] = attrs.Factory(dict)
    """The place of each `(node,)` and each `(a, b)`."""
    presumed: frozenset[str] = frozenset()
    """Latents that only their capital letter marks as such. Data overrule that."""

    def essence(self) -> tuple[()]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return ()


class Graph:
    """An immutable mixed graph. A pair may have several edges, as in `a --> b` with `a <-> b`.

    An edge is `(a, connector, b)`, or `(cause, effect)`. Nodes that edges name need no listing.
    """

    nodes: tuple[str, ...]
    latents: tuple[str, ...]
    pairs: Ints
    """The node numbers at the two ends of each edge, in the order of `edges`."""
    marks: Ints
    """The marks at those ends."""
    notes: Notes
    """One of `NOTES` for each pair whose direction is doubtful. Equality ignores them."""

    def __init__(
        self,
        nodes: Iterable[str] = (),
        edges: Iterable[Sequence[str]] = (),
        latents: Iterable[str] = (),
        coefficients: Mapping[tuple[str, str], float] | None = None,
        origin: Origin | None = None,
        *,
        poipg: bool = False,
        notes: Notes | None = None,
    ) -> None:
        """`poipg` says that it is one, for when no circle shows that."""
        self._poipg, self.notes = poipg, dict(notes or {})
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
        hidden = dict.fromkeys(latents)
        self.nodes = (*index, *(name for name in hidden if name not in index))
        self.latents = tuple(name for name in self.nodes if name in hidden)
        table = np.array(list(rows), np.int64).reshape(-1, 4)
        self._store(table[:, :2], table[:, 2:])

    @classmethod
    def from_arrays(
        cls,
        nodes: Sequence[str],
        pairs: Ints,
        marks: Ints | None = None,
        latents: Iterable[str] = (),
        *,
        poipg: bool = False,
    ) -> "Graph":
        """A graph from distinct edges by node number. Without marks, pairs are cause and effect."""
        graph = cls(nodes, latents=latents, poipg=poipg)
        pairs = np.asarray(pairs, np.int64).reshape(-1, 2)
        marks = np.tile([TAIL, ARROW], (len(pairs), 1)) if marks is None else marks
        graph._store(pairs, np.asarray(marks).reshape(-1, 2))
        return graph

    def _store(self, pairs: Ints, marks: Ints) -> None:
        (a, b), (at_a, at_b) = pairs.T, marks.T
        mirrored = np.where(at_a == at_b, a > b, at_a == ARROW)[:, None]
        pairs = np.where(mirrored, pairs[:, ::-1], pairs)
        marks = np.where(mirrored, marks[:, ::-1], marks)
        order = np.lexsort((*marks.T, pairs[:, 0], np.maximum(a, b), np.minimum(a, b)))
        self.pairs, self.marks = pairs[order], marks[order].astype(np.int8)

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        nodes = self.nodes
        return tuple(
            Edge(nodes[a], SPELLINGS[at_a, at_b], nodes[b])
            for a, b, at_a, at_b in np.hstack([self.pairs, self.marks]).tolist()
        )

    @cached_property
    def index(self) -> dict[str, int]:
        """Each node's number."""
        return {name: i for i, name in enumerate(self.nodes)}

    def number(self, name: str) -> int:
        """A node's number, or an error that suggests the nearest name."""
        if name not in self.index:
            raise unknown("variable", name, self.nodes)
        return self.index[name]

    @property
    def measured(self) -> tuple[str, ...]:
        hidden = set(self.latents)
        return tuple(name for name in self.nodes if name not in hidden)

    def with_latents(self, latents: Iterable[str]) -> "Graph":
        origin = Origin(self.origin.lines)
        parts = (self.nodes, self.edges, latents, self.coefficients, origin)
        return Graph(*parts, poipg=self._poipg, notes=self.notes)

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
    def lists(self) -> AdjacencyLists:
        """Parents, children and neighbours by node number."""
        return AdjacencyLists(self)

    @cached_property
    def separation(self) -> "Separation":
        """Answers separation queries by node number."""
        from tetradic.graph.separation import Separation

        return Separation(self)

    @cached_property
    def kind(self) -> Literal["dag", "mixed", "cyclic", "pattern", "poipg"]:
        """A POIPG has circles, a pattern `---`, and a mixed graph `<->` but no directed cycle."""
        if self.hidden_poipg or (self.marks == CIRCLE).any():
            return "poipg"
        if (self.marks[:, 1] == TAIL).any():
            return "pattern"
        if not self.lists.acyclic:
            return "cyclic"
        return "mixed" if (self.marks[:, 0] == ARROW).any() else "dag"

    @property
    def hidden_poipg(self) -> bool:
        """Whether it is a POIPG that its marks would pass off as a DAG, so that files must say."""
        return self._poipg and len(self.marks) > 0 and not (self.marks == CIRCLE).any()

    def _named(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.nodes[v] for v in numbers)

    def parents(self, name: str) -> tuple[str, ...]:
        """The nodes with an edge `-->` into this one, in the order of `nodes`."""
        return self._named(self.lists.parents[self.number(name)])

    def children(self, name: str) -> tuple[str, ...]:
        return self._named(self.lists.children[self.number(name)])

    def neighbours(self, name: str) -> tuple[str, ...]:
        """The nodes that any kind of edge joins to this one."""
        return self._named(self.lists.neighbours[self.number(name)])

    def ancestors(self, name: str) -> tuple[str, ...]:
        """The other nodes with a directed path to this one."""
        return self._reached(self.number(name), self.lists.parents)

    def descendants(self, name: str) -> tuple[str, ...]:
        return self._reached(self.number(name), self.lists.children)

    def _reached(self, start: int, steps: list[list[int]]) -> tuple[str, ...]:
        return self._named(sorted(reach([start], steps.__getitem__) - {start}))

    def neighbourhood(self, centres: list[str], radius: int) -> list[int]:
        """The numbers of the nodes within so many edges of the centres, nearest first."""
        reached = list(dict.fromkeys(self.number(name) for name in centres))
        seen = np.zeros(len(self.nodes), bool)
        for _ in range(radius):
            seen[reached] = True
            ends = np.unique(self.pairs[seen[self.pairs].any(axis=1)])
            if seen[ends].all():
                break
            reached += sorted(ends[~seen[ends]].tolist(), key=self.nodes.__getitem__)
        return reached

    def degree(self, name: str) -> int:
        return len(self.neighbours(name))

    def in_degree(self, name: str) -> int:
        return len(self.parents(name))

    def out_degree(self, name: str) -> int:
        return len(self.children(name))

    def paths(self, start: str, end: str, *, directed: bool = True) -> Iterator[tuple[str, ...]]:
        """The directed paths from one node to another, or all paths, lazily."""
        lists = self.lists
        steps = (
            (lists.children, lists.parents) if directed else (lists.neighbours, lists.neighbours)
        )
        return map(self._named, simple_paths(self.number(start), self.number(end), *steps))

    def causal_order(self) -> tuple[str, ...]:
        """The nodes with every parent before its children. A directed cycle is an InputError."""
        return self._named(self.lists.causal_order())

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

    @cached_property
    def _identity(self) -> tuple[frozenset[Any], ...]:
        edges = (frozenset(zip((a, b), CONNECTORS[c], strict=True)) for a, c, b in self.edges)
        return frozenset(self.nodes), frozenset(self.latents), frozenset(edges)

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
        kind = {"kind": "poipg"} if self.hidden_poipg else {}
        return {"nodes": list(self.nodes), "latents": list(self.latents), "edges": edges, **kind}

    def essence(self) -> tuple[object, ...]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return self.to_dict(), self.coefficients
