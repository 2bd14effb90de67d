"""The evidence about each pair of variables, gathered from every analysis."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tetradic.commands.build.explanation import Explanation
from tetradic.data.encoding import coding, indicator_name
from tetradic.graph.mixed import CONNECTORS, Edge, Graph
from tetradic_plugins.report.analysis import Account, Analysis

Key = frozenset[str]

RIVAL = 0.2
"""The share of resamples from which a pair without an edge is worth showing."""
_SPELLINGS = {marks: connector for connector, marks in CONNECTORS.items()}


class Evidence(NamedTuple):
    """About one pair, from one search. Connectors read from `x` to `y`, and "" is no edge."""

    connector: str
    contested: bool
    explanation: Explanation
    shares: dict[str, float]
    """Of resamples, for each connector."""
    levels: dict[float, str]
    """The connector at each significance level."""

    @property
    def notable(self) -> bool:
        """Whether the pair has an edge, or nearly had one."""
        rival = bool(self.shares) and 1 - self.shares.get("", 0) >= RIVAL - 1e-9
        return rival or any([self.connector, *self.levels.values()])


class Pair(NamedTuple):
    number: int
    x: str
    y: str
    evidence: dict[bool, Evidence]
    """By whether latents are allowed."""


class Coefficient(NamedTuple):
    edge: Edge
    row: Any
    arbitrary: bool
    """Whether it depends on how the pattern's undirected edges were directed."""


def key_of(edge: Edge) -> Key:
    return frozenset((edge.a, edge.b))


def pairs_of(analysis: Analysis, drawn: Iterable[Graph], most: int) -> dict[Key, Pair]:
    """Every pair with a drawn edge; then, while there is room, the other edges and their rivals."""
    ends: dict[Key, tuple[str, str]] = {}
    for edge in (edge for graph in drawn for edge in graph.edges):
        ends.setdefault(key_of(edge), (edge.a, edge.b))
    for x, y in _candidates(analysis):
        if len(ends) < most:
            ends.setdefault(frozenset((x, y)), (x, y))
    pairs = {key: Pair(n, x, y, {}) for n, (key, (x, y)) in enumerate(ends.items(), 1)}
    for account in sorted(analysis.accounts, key=lambda account: account.latents):
        sweep = account.sweep.value
        graphs = zip(sweep.alphas, sweep.graphs, strict=True) if sweep else ()
        levels = {alpha: _connectors(graph) for alpha, graph in graphs}
        own, contested = _connectors(account.found.graph), set(map(key_of, account.found.contested))
        for key, (_, x, y, evidence) in pairs.items():
            evidence[account.latents] = Evidence(
                own.get((x, y), ""),
                key in contested,
                account.found.explain(x, y),
                _shares(account, x, y),
                {alpha: connectors.get((x, y), "") for alpha, connectors in levels.items()},
            )
    return pairs


def _candidates(analysis: Analysis) -> Iterable[tuple[str, str]]:
    for account in analysis.accounts:
        yield from ((a, b) for a, _, b in account.found.graph.edges)
    for account in analysis.accounts:
        if resampled := account.bootstrap.value:
            yield from ((pair.x, pair.y) for pair in resampled.pairs if pair.adjacent >= RIVAL)
        if sweep := account.sweep.value:
            yield from ((a, b) for graph in sweep.graphs for a, _, b in graph.edges)


def _connectors(graph: Graph) -> dict[tuple[str, str], str]:
    found = {}
    for a, connector, b in graph.edges:
        at_a, at_b = CONNECTORS[connector]
        found[a, b], found[b, a] = connector, _SPELLINGS[at_b, at_a]
    return found


def _shares(account: Account, x: str, y: str) -> dict[str, float]:
    if not (resampled := account.bootstrap.value):
        return {}
    shares = {connector: resampled.frequency(x, y, connector) for connector in CONNECTORS}
    shares[""] = 1 - resampled.frequency(x, y)
    return {c: share for c, share in sorted(shares.items(), key=lambda s: -s[1]) if share > 1e-9}


def coefficients_of(analysis: Analysis) -> dict[Key, Coefficient]:
    """The linear model's estimate for each of the pattern's edges, or of their indicators."""
    pattern, fitted = analysis.account(latents=False), analysis.estimates.value
    edges = {key_of(edge): edge for edge in pattern.found.graph.edges} if pattern else {}
    unsettled = {end for a, connector, b in edges.values() if connector == "---" for end in (a, b)}
    source = {indicator_name(v, x): v for v, levels in _categories(fitted).items() for x in levels}
    found = {}
    for row in getattr(fitted, "parameters", ()):
        edge = Edge(row.rhs, "-->" if row.op == "~" else "<->", row.lhs)
        a, b = source.get(edge.a, edge.a), source.get(edge.b, edge.b)
        if frozenset((a, b)) in edges:
            found[key_of(edge)] = Coefficient(edge, row, b in unsettled)
    return found


def coding_of(analysis: Analysis) -> list[str]:
    """How the linear model took text categories."""
    fitted = analysis.estimates.value
    return list(coding(_categories(fitted), fitted.graph.index)) if fitted else []


def _categories(fitted: Any) -> Any:
    return getattr(fitted and fitted.product and fitted.product.model, "categories", {})
