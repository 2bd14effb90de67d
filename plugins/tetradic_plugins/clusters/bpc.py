"""BuildPureClusters (Silva, Scheines, Glymour and Spirtes).

The published rules range over all sextets, which takes p⁶ tests and lets chance separate almost
any pair. Here each variable brings only the few companions that tetrads tie to it best.
"""

from collections import Counter
from itertools import islice

import networkx as nx
import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.clustering import Clustering, Reason, members, without
from tetradic.constraints.tetrads import TetradTester, crossed, pairs_of
from tetradic.running import current
from tetradic_plugins.clusters.purify_tetrads import purify_by_tetrads

LEAST = 3
MOST_CLIQUES = 5000
X1, X2, X3, Y1, Y2, Y3 = range(6)


def build_pure_clusters(tester: TetradTester, alpha: float, witnesses: int) -> Clustering:
    size = len(tester.correlation)
    joined = tester.correlated(alpha)
    companions = [_companions(tester, joined, x, alpha, witnesses) for x in range(size)]
    _separate(tester, joined, companions, alpha / size / witnesses)
    impure = _impure_pairs(tester, joined, companions, alpha / size)
    cliques = _cliques(joined, np.abs(tester.correlation) * ~impure)
    shared = {x for x, count in Counter(x for c in cliques for x in c).items() if count > 1}
    reasons = dict.fromkeys(members(cliques), Reason("its clique has too few members of its own"))
    reasons |= dict.fromkeys(shared, Reason("it lies in the cliques of two latents"))
    found = purify_by_tetrads(tester, without(cliques, shared, LEAST), alpha, LEAST)
    return Clustering(found.clusters, {**reasons, **found.reasons})


def _companions(tester: TetradTester, joined: Bools, x: int, alpha: float, count: int) -> Ints:
    """The triples `x, x2, x3` that make one-factor foursomes with most other variables."""
    r, size = tester.correlation, len(joined)
    near = np.flatnonzero(joined[x])
    near = near[np.argsort(-np.abs(r[x, near]), kind="stable")[: 3 * count]]
    triples = crossed(np.array([[x]]), pairs_of(near))
    triples = triples[joined[triples[:, 1], triples[:, 2]]]
    if current().expired():
        return triples[:0]
    current().report("Finding companions", x, size)
    foursomes = crossed(triples, np.arange(size)[:, None])
    distinct = (foursomes[:, :3] != foursomes[:, 3:]).all(axis=1)
    distinct[distinct] = tester.one_factor(foursomes[distinct], alpha / 3)
    passes = distinct.reshape(-1, size).sum(axis=1)
    return triples[np.argsort(-passes, kind="stable")[: min(count, np.count_nonzero(passes))]]


def _separate(tester: TetradTester, joined: Bools, companions: list[Ints], alpha: float) -> None:
    """Disconnect the pairs that some rule shows to share no latent parent."""
    everyone = np.vstack(companions)
    for x, own in enumerate(companions):
        current().report("Separating pairs", x, len(joined))
        for triple in own:
            if current().expired():
                return
            sextets = crossed(triple[None], everyone[joined[x, everyone[:, 0]]])
            sextets = sextets[~np.isin(sextets[:, 3:], triple).any(axis=1)]
            apart = sextets[_rules(tester, sextets, alpha), Y1]
            joined[x, apart] = joined[apart, x] = False


def _rules(tester: TetradTester, sextets: Ints, alpha: float) -> Bools:
    """Whether CS1, CS2 or CS3 separates X1 from Y1."""

    def fails(*places: int) -> Bools:
        return tester(sextets[:, places]) <= alpha

    def factors(where: Bools, *foursomes: list[int]) -> Bools:
        where = where.copy()
        for places in foursomes:
            where[where] = tester.one_factor(sextets[where][:, places], alpha)
        return where

    split = ~fails(X1, X2, Y1, Y2) & fails(X1, Y1, X2, Y2) & fails(X1, Y2, X2, Y1)
    first = factors(split, [X1, X2, X3, Y1], [X1, Y1, Y2, Y3])
    second = split & ~first
    both = np.array([[X1, X3, X2, Y2], [X2, Y2, Y1, Y3]])
    second[second] = tester.all_hold(sextets[second], both, alpha)
    third = fails(X1, Y3, X2, Y2) & ~first & ~second
    return first | second | factors(third, [X1, Y1, Y2, Y3], [X1, X2, X3, Y2], [X1, X2, X3, Y3])


def _impure_pairs(
    tester: TetradTester, joined: Bools, companions: list[Ints], alpha: float
) -> Bools:
    """The joined pairs that make a one-factor foursome with neither one's companions."""
    impure = joined.copy()
    for x, own in enumerate(companions):
        if not current().expired():
            rows = crossed(own, np.flatnonzero(joined[x])[:, None])
            pure = (rows[:, :3] == rows[:, 3:]).any(axis=1)
            pure[~pure] = tester.one_factor(rows[~pure], alpha)
            impure[x, rows[pure, 3]] = impure[rows[pure, 3], x] = False
    return impure


def _cliques(joined: Bools, weights: Floats) -> list[list[int]]:
    """The weightiest maximal clique, then the weightiest among the variables left, and so on."""
    graph = nx.from_numpy_array(joined)
    chosen: list[list[int]] = []
    while not current().expired():
        candidates = set()
        for x in graph:
            near = islice(nx.find_cliques(graph, [x]), MOST_CLIQUES // len(joined) + 1)
            candidates |= {tuple(sorted(clique)) for clique in near if len(clique) >= LEAST}
        if not candidates:
            break
        best = list(max(sorted(candidates), key=lambda c: weights[np.ix_(c, c)].sum() / len(c)))
        graph.remove_nodes_from(best)
        # A variable of an earlier clique that could join this one too belongs to neither.
        chosen.append(best + [x for x in sorted(members(chosen)) if joined[x, best].all()])
    return chosen
