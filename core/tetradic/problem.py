"""What a search is given, and the one way to run it."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeVar, cast

import attrs
import numpy as np

from tetradic.constraints.finding import Finding
from tetradic.constraints.tester import Tester, as_tester
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.classes import Kind, allows_latents
from tetradic.graph.dynamic import copies, repeated
from tetradic.graph.knowledge import Background, Knowledge
from tetradic.graph.mixed import ARROW, Graph
from tetradic.graph.origin import Found
from tetradic.graph.validation import forbidden_edge, missing_edge
from tetradic.interfaces import IndependenceTest, LocalScore, Plugin, Score, Search
from tetradic.running import current

if TYPE_CHECKING:
    from tetradic.data import Data

P = TypeVar("P", bound=Plugin)

FINGERPRINT_COLUMNS = 16


@attrs.frozen(eq=False, slots=False)
class Problem:
    """Data, knowledge and the plugins that a search consumes. Variables are column numbers."""

    data: Data
    parts: Mapping[type[Plugin], Plugin]
    """One plugin for each interface in the search's `uses`."""
    knowledge: Background = attrs.Factory(
        lambda self: Knowledge().resolve(self.data.names), takes_self=True
    )
    alpha: float = attrs.Factory(lambda self: min(0.05, 1 / len(self.data.names)), takes_self=True)
    depth: int | None = None
    """The largest conditioning set."""
    seed: int = 0
    model: Any = None
    """The model to start from, for searches that elaborate one."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.data.names

    def part(self, interface: type[P]) -> P:
        return cast(P, self.parts[interface])

    @cached_property
    def test(self) -> Tester:
        """The independence test, bound to the data."""
        plugin = self.part(IndependenceTest)
        return as_tester(plugin.bind(self.data), plugin.name)

    @cached_property
    def score(self) -> LocalScore:
        """The score, bound to the data."""
        return self.part(Score).bind(self.data)

    def solve(self, search: Search) -> Finding:
        """Run a search for a graph, and check the graph against its class and the knowledge.

        In a time series only the present has all its causes in the table. So the edges that touch
        the present are kept, and repeated in each earlier slice.
        """
        if not (lags := self.data.lags):
            return self._checked(search)
        problem, names = self, self.names
        if not allows_latents(search.returns):  # edges within the past then bear on no others
            past = np.array([name in lags.past for name in names])
            problem = attrs.evolve(self, knowledge=self.knowledge.outside(past))
        finding = problem._checked(search)
        graph = repeated(finding.graph.with_notes("contested", finding.contested), lags, lags.depth)
        reasons = {
            (graph.index[x], graph.index[y]): reason
            for (a, b), reason in finding.reasons.items()
            for x, y in copies(names[a], names[b], lags, lags.depth)
        }
        contested = graph.noted("contested")
        return attrs.evolve(finding, graph=graph, contested=contested, reasons=reasons)

    def _checked(self, search: Search) -> Finding:
        found = search.run(self)
        try:
            if not isinstance(found, Graph | Finding):
                raise InputError(f"it gave a {type(found).__name__}, not a Graph.")
            finding = Finding(found) if isinstance(found, Graph) else found
            graph = self._valid(finding.graph, search.returns)
        except InputError as error:
            fault = f"the search '{search.name}' is at fault, so choose another"
            raise InputError(f"{fault}: {error}") from None
        source = Found(search.name, digest) if (digest := fingerprint(self.data)) else None
        return attrs.evolve(finding, graph=graph.with_search(source, current().finished))

    def _valid(self, graph: Graph, returns: str) -> Graph:
        """The graph over the columns in their order, with its class and what knowledge directs."""
        if graph.nodes != self.names:
            graph = graph.evolve(nodes=self.names)
            if strays := graph.nodes[len(self.names) :]:
                raise InputError(f"its graph has '{strays[0]}', which the data lack.")
        if graph.stated not in (None, returns):
            raise InputError(f"it declares that it returns a {returns}, and gave a {graph.stated}.")
        graph, known = graph.with_kind(cast(Kind, returns)), self.knowledge
        if known.empty:
            return graph
        if edge := forbidden_edge(graph, known):
            raise InputError(f"its graph has {edge}, against {known.cite(edge.a, edge.b)}.")
        if current().finished and (edge := missing_edge(graph, known)):
            raise InputError(f"its graph lacks {edge}, against {known.cite(edge.a, edge.b)}.")
        a, b = graph.pairs.T
        settled = (
            known.tiers[a] < known.tiers[b] if allows_latents(returns) else known.forbidden[b, a]
        )
        rows = (settled | known.required[a, b]) & (graph.marks[:, 1] == ARROW)
        return graph.with_reasons("knowledge", compress(graph.edges, rows))


def fingerprint(data: object) -> str | None:
    """A digest of the whole rows, whatever the order of rows and columns. None if not a sample."""
    if not isinstance(data, Table | Covariance):
        return None
    part = data.select(sorted(data.names)[:FINGERPRINT_COLUMNS])
    if isinstance(part, Covariance):
        values = part.matrix
    else:
        assert isinstance(data, Table)
        values = part.values if data.complete else part.values[data.whole_rows]
        if data.weights is not None:
            values = values * data.weights[... if data.complete else data.whole_rows, None]
    bits = (values.astype(np.float64, copy=False) + 0.0).view(np.uint64)
    sums = (bits ^ (bits >> np.uint64(32))).sum(axis=0)  # of integers, so exact in any order
    return hashlib.sha256(repr([len(values), *sums.tolist()]).encode()).hexdigest()[:16]


def found_in(graph: Graph, data: object) -> bool:
    """Whether a search found the graph in these data, which may have further columns."""
    if graph.found is None or not isinstance(data, Table | Covariance):
        return False
    shared = set(graph.measured).intersection(data.names)
    return bool(shared) and fingerprint(data.select(sorted(shared))) == graph.found.data
