"""Does a graph fit? Tests the independencies that it implies."""

from __future__ import annotations

from collections.abc import Iterator

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.commands.request import Request, suited
from tetradic.constraints.tester import Tester, as_tester
from tetradic.data import Data
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import Edge, Graph
from tetradic.graph.separation import implied_queries
from tetradic.interfaces import IndependenceTest
from tetradic.results.text import columns, paragraphs
from tetradic.running import current, started
from tetradic.scoring.additive_tester import AdditiveTester

_MOST_PRINTED = 15
_AT_A_TIME = 2**15


@attrs.frozen
class Failure:
    x: str
    y: str
    given: tuple[str, ...]
    statistic: float
    p: float
    adjusted_p: float
    mend: Edge
    """The edge with which the graph would no longer imply this independence."""


@attrs.frozen
class GraphFit:
    fits: bool
    test: str
    alpha: float
    tested: int
    untestable: int
    """Implied independencies for which the data are too few."""
    failures: tuple[Failure, ...]
    """Worst first."""

    def __str__(self) -> str:
        method = f"{self.test}, with Holm's correction at {self.alpha:.4g}"
        skipped = f"{self.untestable} more could not be tested." if self.untestable else ""
        if not self.tested:
            return "The graph implies no independence that these data can test."
        if self.fits:
            verdict = f"The graph fits: its {self.tested} implied independencies hold ({method})."
            return paragraphs(verdict, skipped)
        verdict = (
            f"The graph does not fit: {len(self.failures)} of its {self.tested} implied "
            f"independencies fail ({method})."
        )
        rows = [
            (f"{f.x}, {f.y}", listed(f.given, 6), f"{f.adjusted_p:.2g}", f.mend)
            for f in self.failures[:_MOST_PRINTED]
        ]
        table = columns(["Dependent", "Given", "Adjusted p", "Mended by"], rows)
        return paragraphs(verdict, table, skipped)

    def to_dict(self) -> dict[str, object]:
        return attrs.asdict(self)


def graph_fit(
    request: Request,
    data: Data,
    test: str | IndependenceTest | None = None,
    alpha: float | None = None,
) -> GraphFit:
    graph, alpha = request.graph(), alpha or 0.05
    if lacking := [name for name in graph.measured if name not in data.names]:
        raise InputError(f"the graph has variables that were left out: {listed(lacking)}.")
    plugin, data, tester = _bound(request, data.select(graph.measured), test)
    run, total, untestable, passing = current(), 0, 0, 0
    places = np.zeros(len(graph.nodes), np.int32)
    places[[graph.index[name] for name in data.names]] = range(len(data.names))
    suspects: list[tuple[float, float, list[int], float]] = []
    for queries in _by_size(graph):
        p, statistics = _answers(tester, places[queries])
        if isinstance(tester, AdditiveTester):  # an additive model's own misfit is no failure
            for row in np.flatnonzero(p * (passing + 1) <= alpha).tolist():
                if not run.expired():
                    p[row] = max(p[row], tester.robust(places[queries[row]].tolist()))
        total, untestable = total + len(p), untestable + int(np.isnan(p).sum())
        # Holm's correction multiplies a failing p by more than the number that pass.
        passing += int((p > alpha).sum())
        low = np.flatnonzero(p * (passing + 1) <= alpha)
        suspects += zip(
            p[low].tolist(), (-np.abs(np.nan_to_num(statistics[low]))).tolist(),
            queries[low].tolist(), statistics[low].tolist(), strict=True,
        )  # fmt: skip
    if not run.finished:
        run.warn("Stopped early: some of the graph's independencies were not tested.")
    failures, adjusted, tested = [], 0.0, total - untestable
    for place, (value, _, query, statistic) in enumerate(sorted(suspects)):
        if (adjusted := max(adjusted, value * (tested - place))) > alpha:
            break
        x, y, *given = (graph.nodes[v] for v in query)
        failures.append(Failure(x, y, tuple(given), statistic, value, adjusted, _mend(graph, x, y)))
    return GraphFit(not failures, plugin.name, alpha, tested, untestable, tuple(failures))


def _bound(
    request: Request, data: Data, test: str | IndependenceTest | None
) -> tuple[IndependenceTest, Data, Tester]:
    """The test that was named; or else the nonlinear one, if the data show curves or skew."""
    for own in request.run.registry.all(IndependenceTest) if test is None else ():
        if own.name == "nonlinear" and data.kind in own.accepts:
            with started() as trial:
                tester = as_tester(own().bind(data), own.name)
            if isinstance(tester, AdditiveTester) and not tester.plain:
                request.run.warnings += trial.warnings
                return request.plugin(IndependenceTest, own.name, data.kind), data, tester
    plugin = request.plugin(IndependenceTest, test, data.kind)
    data = suited(data, plugin)
    return plugin, data, as_tester(plugin.bind(data), plugin.name)


def _by_size(graph: Graph) -> Iterator[Ints]:
    """The implied independencies, in blocks whose conditioning sets are of one size."""
    run, waiting = current(), dict[int, list[Ints]]()
    count = 0
    for block in implied_queries(graph):
        if run.expired():
            return
        widths = (block >= 0).sum(axis=1)
        for width in set(widths.tolist()):
            waiting.setdefault(width, []).append(block[widths == width, :width])
        if (count := count + len(block)) > _AT_A_TIME:
            run.report("Testing the graph", block[0, 0], len(graph.nodes))
            yield from map(np.concatenate, waiting.values())
            waiting, count = {}, 0
    yield from map(np.concatenate, waiting.values())


def _answers(tester: Tester, queries: Ints) -> Floats:
    """The p-values and statistics; NaN where there was no test."""
    answers, start = np.full((2, len(queries)), np.nan), 0
    while start < len(queries) and not current().expired():
        batch = slice(start, start := start + tester.batch)
        statistics = tester.statistics(queries[batch])
        tested = np.isfinite(statistics) | (not tester.statistic)
        answers[:, batch] = np.where(tested, tester(queries[batch]), np.nan), statistics
    return answers


def _mend(graph: Graph, x: str, y: str) -> Edge:
    for cause, effect in ((x, y), (y, x)):
        earlier = graph.lags.lag(cause) > graph.lags.lag(effect)
        if earlier or graph.lists.ancestor_bits[graph.index[effect]] >> graph.index[cause] & 1:
            return Edge(cause, "-->", effect)
    return Edge(x, "o-o" if graph.kind == "poipg" else "---", y)
