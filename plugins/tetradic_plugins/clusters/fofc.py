"""FindOneFactorClusters, with each triple tested at alpha as a whole."""

from itertools import combinations

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.clustering import Clustering, Reason
from tetradic.constraints.tetrads import TetradTester, crossed, pairs_of
from tetradic.running import current

_FIRST_TRIED = 4


def find_one_factor_clusters(tester: TetradTester, alpha: float) -> Clustering:
    size = len(tester.correlation)
    strengths = np.abs(tester.correlation - np.eye(size))
    triples = _pure_triples(tester, strengths, alpha)
    reasons = dict.fromkeys(range(size), Reason("it is in no pure triple"))
    reasons |= dict.fromkeys(np.unique(triples).tolist(), Reason("it joins none of the clusters"))
    weakest = strengths[triples, np.roll(triples, 1, axis=1)].min(axis=1)
    candidates = _grown(triples[np.argsort(-weakest, kind="stable")], size)
    clusters = []
    while candidates := [cluster for cluster in candidates if len(cluster) >= 3]:
        clusters.append(best := max(candidates, key=len))
        candidates = [cluster - best for cluster in candidates]
    return Clustering([sorted(cluster) for cluster in clusters], reasons)


def _pure_triples(tester: TetradTester, strengths: Floats, alpha: float) -> Ints:
    """The correlated triples whose tetrads vanish with every other variable."""
    size, run = len(strengths), current()
    found: list[Ints] = [np.empty((0, 3), np.int64)]
    joined, level = tester.correlated(alpha / size), alpha / (3 * size)
    nearest = np.argsort(-strengths, axis=1, kind="stable")[:, :_FIRST_TRIED]

    def passes(foursomes: Ints) -> Bools:
        repeated: Bools = (foursomes[:, :3] == foursomes[:, 3:]).any(axis=1)
        repeated[~repeated] = tester.one_factor(foursomes[~repeated], level)
        return repeated

    for x in range(size):
        run.report("Testing triples", x, size)
        pairs = pairs_of(x + np.flatnonzero(joined[x, x:]))
        candidates = crossed(np.array([[x]]), pairs[joined[pairs[:, 0], pairs[:, 1]]])
        for start in range(0, len(candidates), tester.batch):
            triples = candidates[start : start + tester.batch]
            # A mixed triple fails soonest beside a member's nearest neighbour.
            for rank, member in np.ndindex(nearest.shape[1], 3):
                fourth = nearest[triples[:, member], rank]
                triples = triples[passes(np.column_stack([triples, fourth]))]
            step = max(tester.batch // size, 1)
            for first in range(0, len(triples), step):
                if run.expired():
                    return np.vstack(found)
                some = triples[first : first + step]
                held = passes(crossed(some, np.arange(size)[:, None]))
                found.append(some[held.reshape(-1, size).all(axis=1)])
    return np.vstack(found)


def _grown(triples: Ints, size: int) -> list[set[int]]:
    """Each unused triple, grown by variables that make pure triples with half of its pairs."""
    thirds: dict[frozenset[int], list[int]] = {}
    for triple in triples.tolist():
        for x in triple:
            thirds.setdefault(frozenset(triple) - {x}, []).append(x)
    clusters: list[set[int]] = []
    unused = triples
    while len(unused) and not (clusters and current().expired()):
        cluster, votes = unused[0].tolist(), np.zeros(size)
        pairs = list(combinations(cluster, 2))
        while pairs:
            for pair in pairs:
                votes[thirds.get(frozenset(pair), [])] += 1
            votes[cluster] = 0
            best, pairs = int(votes.argmax()), []
            if 4 * votes[best] >= len(cluster) * (len(cluster) - 1):
                pairs = [(best, x) for x in cluster]
                cluster.append(best)
        clusters.append(set(cluster))
        unused = unused[~np.isin(unused, cluster).all(axis=1)]
    return clusters
