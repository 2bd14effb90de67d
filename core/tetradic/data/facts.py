"""Independence that is known, not estimated: listed facts, or all that a graph entails."""

from collections.abc import Iterable, Sequence

import attrs

from tetradic.errors import InputError, unknown
from tetradic.graph.lags import Lags
from tetradic.graph.mixed import Graph

Fact = tuple[frozenset[str], frozenset[str]]


class Facts:
    """Every conditional independence among some variables, each as `(x, y, given)`."""

    kind = "facts"
    lags = Lags()
    n = 0

    def __init__(
        self, names: Sequence[str], facts: Iterable[tuple[str, str, Iterable[str]]] = ()
    ) -> None:
        self.names = tuple(names)
        self._known = frozenset(names)
        self.facts: set[Fact] = set()
        for x, y, given in facts:
            self.add(x, y, given)

    def add(self, x: str, y: str, given: Iterable[str], where: str = "") -> None:
        mentioned = [x, y, *given]
        for name in mentioned:
            if name not in self._known:
                raise unknown("variable", name, self.names, where)
            if mentioned.count(name) > 1:
                raise InputError(f"'{name}' appears twice in one fact.", where)
        self.facts.add((frozenset((x, y)), frozenset(mentioned[2:])))

    def select(self, names: Sequence[str]) -> "Facts":
        """The facts about these variables alone."""
        kept = Facts(names)
        kept.facts = {(pair, given) for pair, given in self.facts if pair | given <= kept._known}
        return kept


@attrs.frozen
class TrueGraph:
    """A graph that stands in for data. Only `names` are observed."""

    graph: Graph
    names: tuple[str, ...]
    lags: Lags = Lags()
    kind = "graph"
    n = 0

    def select(self, names: Sequence[str]) -> "TrueGraph":
        return TrueGraph(self.graph, tuple(names), self.lags.among(names))
