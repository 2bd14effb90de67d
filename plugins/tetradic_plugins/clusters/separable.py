"""Finds triples that measure a further latent, which tetrads separate from each known one."""

import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.clustering import Clusters, without
from tetradic.constraints.tetrads import TetradTester, crossed, pairs_of
from tetradic.running import current

MOST_TRIPLES = 500
"""Only so many of the most strongly correlated triples are tested."""


def separable_triples(
    tester: TetradTester, clusters: Clusters, outside: list[int], alpha: float
) -> list[list[int]]:
    """Triples that one latent explains, which is no cluster's latent. The strongest come first.

    A triple is of outside columns, but may borrow one from a cluster that can spare it.
    """
    r, size = tester.correlation, len(tester.correlation)
    level, joined = alpha / size, tester.correlated(alpha / size)
    pairs = pairs_of(np.array(outside, np.int64))
    thirds = np.array([*outside, *(x for c in clusters if len(c) > 3 for x in c)], np.int64)
    pairs = pairs[np.argsort(-np.abs(r[tuple(pairs.T)]), kind="stable")[:MOST_TRIPLES]]
    triples = np.unique(np.sort(crossed(pairs, thirds[:, None])), axis=0)
    sides = triples, np.roll(triples, 1, axis=1)
    usable = joined[sides].all(axis=1) & (r[sides].prod(axis=1) > 0)
    order = np.argsort(-np.abs(r[sides]).min(axis=1), kind="stable")
    found = []
    for triple in triples[order[usable[order]]][:MOST_TRIPLES]:
        if current().expired():
            break
        others = without(clusters, triple.tolist(), 1) or without([outside], triple.tolist(), 0)
        if all(_separable(tester, triple, np.array(other, np.int64), level) for other in others):
            found.append(triple.tolist())
    return found


def _separable(tester: TetradTester, triple: Ints, cluster: Ints, alpha: float) -> bool:
    """Whether two of the cluster see one latent behind the triple, and it is not their own."""
    clean = cluster[tester.one_factor(crossed(triple[None], cluster[:, None]), alpha)]
    foursomes = crossed(pairs_of(triple), pairs_of(clean))
    split = (tester(foursomes) > alpha) & (tester(foursomes[:, [0, 2, 1, 3]]) <= alpha)
    return bool(split.any())
