"""Purifies a measurement model by single tetrads, as in Causation, Prediction, and Search.

It asks only for p-values, so it works with any tetrad test. Bonferroni's correction applies.
"""

from collections.abc import Iterator
from itertools import combinations
from math import comb

import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.clustering import TOO_FEW, Clustering, Clusters, Reason, members, without
from tetradic.constraints.tetrads import TetradTester, crossed, pairs_of
from tetradic.running import current

# Failures beyond this many add nothing: the worst indicators go, and the rest are asked again.
_MOST_FAILURES = 1_000_000


def purify_by_tetrads(
    tester: TetradTester, clusters: Clusters, alpha: float, least: int
) -> Clustering:
    """Drop the indicator in most failing tetrads until none fails, then take back all that fit."""
    sizes, total = [len(cluster) for cluster in clusters], len(members(clusters))
    count = sum(3 * comb(m, 4) + 3 * comb(m, 3) * (total - m) for m in sizes)
    count += sum(comb(a, 2) * comb(b, 2) for a, b in combinations(sizes, 2))
    left, reasons, complete = [list(cluster) for cluster in clusters], {}, False
    while not complete:
        failing, complete = _failing(tester, left, alpha / max(count, 1))
        dropped = _cover(failing, tester)
        for column in dropped:
            own = np.count_nonzero((failing == column).any(axis=1))
            reasons[column] = Reason(f"it is in {own} of the failing tetrads")
        left = without(left, dropped, least)
    return Clustering(left, dict.fromkeys(members(clusters) - members(left), TOO_FEW) | reasons)


def _failing(tester: TetradTester, clusters: Clusters, alpha: float) -> tuple[Ints, bool]:
    """The failing tetrads, and whether there is no need to look for more."""
    found: list[Ints] = [np.empty((0, 4), np.int64)]
    count, run = 0, current()
    for block in _entailed(clusters):
        for start in range(0, len(block), tester.batch):
            if run.expired() or count > _MOST_FAILURES:
                return np.vstack(found), not run.finished
            tetrads = block[start : start + tester.batch]
            found.append(tetrads[tester(tetrads) <= alpha])
            count += len(found[-1])
    return np.vstack(found), True


def _entailed(clusters: Clusters) -> Iterator[Ints]:
    """A cluster's pair against each pair that has a third member or lies in another cluster."""
    for at, cluster in enumerate(clusters):
        current().report("Purifying", at, len(clusters))
        own = np.array(cluster)
        others = np.array(sorted(members(clusters) - set(cluster)), np.int64)
        later = [pairs_of(np.array(other)) for other in clusters[at + 1 :]]
        for a, b in pairs_of(own).tolist():
            rest = own[(own != a) & (own != b)]
            opposite = [pairs_of(rest[rest > min(a, b)]), crossed(rest[:, None], others[:, None])]
            yield crossed(np.array([[a, b]]), np.vstack(opposite + later))


def _cover(failing: Ints, tester: TetradTester) -> list[int]:
    """Few columns, such that each failing tetrad has one of them."""
    size, chosen, left = len(tester.correlation), [], failing
    weakness = 1 / (1 + np.abs(tester.correlation).sum(axis=0))  # below 1, so it only breaks ties
    while len(left):
        chosen.append(int((np.bincount(left.ravel(), minlength=size) + weakness).argmax()))
        left = left[(left != chosen[-1]).all(axis=1)]
    covers = np.isin(failing, chosen).sum(axis=1)
    for column in chosen[::-1]:
        own = (failing == column).any(axis=1)
        if covers[own].min() > 1:
            covers -= own
            chosen.remove(column)
    return chosen
