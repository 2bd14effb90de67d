"""The test that removed each edge, by name, for reports."""

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.commands.build.evidence import by_width
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.tester import Tester
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.graph.separation import implied_queries
from tetradic.running import current


@attrs.frozen
class Removal:
    x: str
    y: str
    given: tuple[str, ...]
    statistic: float
    p: float


def removals(skeleton: Skeleton) -> tuple[Removal, ...]:
    """Smaller sets first. The marginal tests were not stored, and are asked again."""
    problem, names, test = skeleton.problem, skeleton.problem.names, skeleton.problem.test
    marginal = ~skeleton.adjacent
    for queries, _ in skeleton.separations:
        marginal[queries[:, 0], queries[:, 1]] = marginal[queries[:, 1], queries[:, 0]] = False
    batches = list(skeleton.separations)
    pairs = np.argwhere(np.triu(marginal, 1)).astype(np.int32)
    if len(pairs) and (test.threadsafe or current().finished):
        p = test(pairs)
        batches.append((pairs[p > problem.alpha], p[p > problem.alpha]))
    return _named(batches, test, names)


def implied(graph: Graph, test: Tester | None) -> tuple[Removal, ...]:
    """For a search that removed no edges by test: a test of what each missing edge implies."""
    try:
        _ = graph.separation
    except InputError:  # no DAG fits it, as with a bare skeleton, so it implies nothing
        return ()
    if test is None or graph.kind == "cyclic":
        return ()
    queries = (
        [v for v in row if v >= 0] for block in implied_queries(graph) for row in block.tolist()
    )
    lags, names = graph.lags, graph.nodes
    queries = (q for q in queries if not (names[q[0]] in lags.past and names[q[1]] in lags.past))
    batches = [
        (batch, test(batch))
        for _, batch in by_width(queries)
        if batch.shape[1] - 2 <= test.most_given and not current().expired()
    ]
    return _named(batches, test, names)


def _named(
    batches: list[tuple[Ints, Floats]], test: Tester, names: tuple[str, ...]
) -> tuple[Removal, ...]:
    rows = [
        (len(given), min(x, y), max(x, y), sorted(given), statistic, value)
        for queries, p in batches
        for (x, y, *given), statistic, value in zip(
            queries.tolist(), test.statistics(queries).tolist(), p.tolist(), strict=True
        )
    ]
    return tuple(
        Removal(names[x], names[y], tuple(names[z] for z in given), statistic, p)
        for _, x, y, given, statistic, p in sorted(rows)
    )
