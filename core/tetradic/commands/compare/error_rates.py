"""How far a found graph is from the true one."""

from collections.abc import Mapping
from typing import NamedTuple

from tetradic.graph.marks import ARROW
from tetradic.graph.mixed import CONNECTORS, Graph

Pair = tuple[str, str]


class Rate(NamedTuple):
    """A count, and the most that it could have been."""

    cases: int
    possible: int

    @property
    def share(self) -> float | None:
        return self.cases / self.possible if self.possible else None


class Tally(NamedTuple):
    differing: list[Pair]
    """The pairs whose edges differ in any way. Their number is the structural Hamming distance."""
    rates: Mapping[str, Rate]


def tally(found: Graph, true: Graph) -> Tally:
    """The errors of omission and commission, precision and recall.

    Arrowhead errors are counted on the edges that both graphs have, as in the TETRAD manual.
    Arrowhead precision and recall count every arrowhead.
    """
    ours, theirs = _marks(found), _marks(true)
    shared = ours.keys() & theirs.keys()
    heads, true_heads = _arrowheads(ours), _arrowheads(theirs)
    right = len(heads & true_heads)
    put, due = (sum(pair in shared for pair, _ in ends) for ends in (heads, true_heads))
    size = len({*found.nodes, *true.nodes})
    rates = {
        "edge_omission": Rate(len(theirs) - len(shared), len(theirs)),
        "edge_commission": Rate(len(ours) - len(shared), size * (size - 1) // 2 - len(theirs)),
        "arrow_omission": Rate(due - right, due),
        "arrow_commission": Rate(put - right, 2 * len(shared) - due),
        "edge_precision": Rate(len(shared), len(ours)),
        "edge_recall": Rate(len(shared), len(theirs)),
        "arrow_precision": Rate(right, len(heads)),
        "arrow_recall": Rate(right, len(true_heads)),
    }
    return Tally([pair for pair in theirs | ours if ours.get(pair) != theirs.get(pair)], rates)


def _marks(graph: Graph) -> dict[Pair, set[tuple[int, int]]]:
    """For each adjacent pair, in order of name, the marks of each of its edges."""
    marks: dict[Pair, set[tuple[int, int]]] = {}
    for a, connector, b in graph.edges:
        at_a, at_b = CONNECTORS[connector]
        marks.setdefault((min(a, b), max(a, b)), set()).add((at_a, at_b) if a < b else (at_b, at_a))
    return marks


def _arrowheads(marks: dict[Pair, set[tuple[int, int]]]) -> set[tuple[Pair, int]]:
    return {
        (pair, end)
        for pair, edges in marks.items()
        for edge in edges
        for end in (0, 1)
        if edge[end] == ARROW
    }
