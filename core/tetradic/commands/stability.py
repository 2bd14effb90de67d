"""Edge stability: frequencies over resamples, and survival over significance levels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.mixed import CONNECTORS, Edge, Graph
from tetradic.results.text import columns, paragraphs

_LEAST_SHOWN = 0.1
_MIRRORS = {
    connector: next(other for other, marks in CONNECTORS.items() if marks == ends[::-1])
    for connector, ends in CONNECTORS.items()
}
_BY_MARKS = {4 * at_a + at_b: connector for connector, (at_a, at_b) in CONNECTORS.items()}


def _edge(x: str, connector: str, y: str) -> Edge:
    """The edge as it is printed, with a single arrowhead on the right."""
    return Edge(y, _MIRRORS[connector], x) if connector in ("<--", "<-o") else Edge(x, connector, y)


@attrs.frozen
class PairFrequency:
    """How often the resamples join two variables, and by which edges."""

    x: str
    y: str
    found: Edge | None
    """Their edge in the graph from the full data."""
    adjacent: float
    connectors: Mapping[str, float]
    """The frequency of each that occurred, read from x to y."""

    def to_dict(self) -> dict[str, Any]:
        edges = [
            {"edge": list(_edge(self.x, connector, self.y)), "frequency": frequency}
            for connector, frequency in self.connectors.items()
        ]
        found = self.found and list(self.found)
        return {"x": self.x, "y": self.y, "found": found, "adjacent": self.adjacent, "edges": edges}


@attrs.frozen(slots=False)
class Bootstrap:
    """Edge frequencies over resamples. A pair that is not listed was never joined."""

    resamples: int
    method: str
    cases: int
    """In each resample."""
    pairs: tuple[PairFrequency, ...]
    """Those of the graph from the full data, then the others, most frequent first."""

    @classmethod
    def of(
        cls, found: Graph, names: Sequence[str], graphs: Sequence[Ints], method: str, cases: int
    ) -> "Bootstrap":
        """Each of the `graphs` is a Graph's `pairs` and `marks`, side by side."""
        if not graphs:
            return cls(0, method, cases, ())
        size, (a, b, at_a, at_b) = len(names), np.concatenate(graphs).T
        keys, counts = np.unique((a * size + b) * 16 + 4 * at_a + at_b, return_counts=True)
        edges = {(edge.a, edge.b): edge for edge in found.edges}
        tallies: dict[tuple[str, str], dict[str, int]] = {pair: {} for pair in edges}
        for key, count in zip(keys.tolist(), counts.tolist(), strict=True):
            x, y, connector = names[key // 16 // size], names[key // 16 % size], _BY_MARKS[key % 16]
            if (y, x) in edges or ((x, y) not in edges and y < x):
                x, y, connector = y, x, _MIRRORS[connector]
            tallies.setdefault((x, y), {})[connector] = count
        pairs = [
            PairFrequency(
                x,
                y,
                edges.get((x, y)),
                sum(tally.values()) / len(graphs),
                {c: tally[c] / len(graphs) for c in CONNECTORS if c in tally},
            )
            for (x, y), tally in tallies.items()
        ]
        pairs[len(edges) :] = sorted(pairs[len(edges) :], key=lambda p: (-p.adjacent, p.x, p.y))
        return cls(len(graphs), method, cases, tuple(pairs))

    @cached_property
    def _by_pair(self) -> dict[frozenset[str], PairFrequency]:
        return {frozenset((pair.x, pair.y)): pair for pair in self.pairs}

    def frequency(self, x: str, y: str, connector: str | None = None) -> float:
        """The share of resamples with the edge `x connector y`; by default, with any edge."""
        if (pair := self._by_pair.get(frozenset((x, y)))) is None:
            return 0.0
        if connector is None:
            return pair.adjacent
        return pair.connectors.get(connector if x == pair.x else _MIRRORS[connector], 0.0)

    def __str__(self) -> str:
        if not self.resamples:
            return "No resample was finished."
        shown = [pair for pair in self.pairs if pair.found or pair.adjacent >= _LEAST_SHOWN]
        kinds = [c for c in CONNECTORS if any(c in pair.connectors for pair in shown)]
        rows = [
            (
                str(pair.found or f"{pair.x}     {pair.y}"),
                *(pair.connectors.get(connector, 0.0) for connector in kinds),
                1 - pair.adjacent,
            )
            for pair in shown
        ]
        title = f"Edge frequencies in {self.resamples} resamples of {self.cases} cases"
        rare = len(self.pairs) - len(shown)
        note = f"Other pairs were joined in under {_LEAST_SHOWN:.0%} of the resamples."
        table = columns(["Full data", *kinds, "no edge"], rows, digits=2)
        return paragraphs(f"{title} ({self.method}):\n{table}", note if rare else "")

    def to_dict(self) -> dict[str, Any]:
        pairs = [pair.to_dict() for pair in self.pairs]
        return attrs.asdict(self, recurse=False) | {"pairs": pairs}


@attrs.frozen
class AlphaSweep:
    """A search's graphs at several significance levels."""

    alphas: tuple[float, ...]
    graphs: tuple[Graph, ...]

    @classmethod
    def of(cls, graphs: Mapping[float, Graph]) -> "AlphaSweep":
        return cls(tuple(graphs), tuple(graphs.values()))

    def _connectors(self) -> dict[tuple[str, str], list[str]]:
        """For each pair that is ever joined, its connector at each level, or ''."""
        table: dict[tuple[str, str], list[str]] = {}
        for level, graph in enumerate(self.graphs):
            for a, connector, b in graph.edges:
                if (b, a) in table:
                    a, connector, b = b, _MIRRORS[connector], a
                table.setdefault((a, b), [""] * len(self.graphs))[level] = connector
        return table

    @property
    def surviving(self) -> tuple[Edge, ...]:
        """The edges that are the same at every level."""
        rows = self._connectors().items()
        return tuple(Edge(a, row[0], b) for (a, b), row in rows if len(set(row)) == 1)

    @property
    def adjacent(self) -> tuple[tuple[str, str], ...]:
        """The pairs that are joined at every level, by whatever edge."""
        return tuple(pair for pair, row in self._connectors().items() if all(row))

    def __str__(self) -> str:
        rows = [
            (a, b, *row, "edge" if len(set(row)) == 1 else "adjacency" if all(row) else "")
            for (a, b), row in self._connectors().items()
        ]
        header = ["From", "To", *(f"{alpha:g}" for alpha in self.alphas), "Survives all"]
        return f"Edges at each significance level:\n{columns(header, rows)}"

    def to_dict(self) -> dict[str, Any]:
        return {
            "alphas": list(self.alphas),
            "surviving": [list(edge) for edge in self.surviving],
            "adjacent": [list(pair) for pair in self.adjacent],
            "graphs": [graph.to_dict() for graph in self.graphs],
        }
