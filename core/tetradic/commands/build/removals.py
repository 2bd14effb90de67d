"""The test that removed each edge, by name, for reports."""

import attrs
import numpy as np

from tetradic.constraints.adjacency import Skeleton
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
