"""Purifies a measurement model by score tests, at a family-wise error rate of alpha."""

from collections.abc import Iterator, Mapping
from math import erfc, sqrt

import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.clustering import (
    TOO_FEW,
    UNRELATED,
    Clustering,
    Clusters,
    Reason,
    members,
    without,
)
from tetradic.constraints.tetrads import TetradTester, critical
from tetradic.running import current
from tetradic.sem.pure_measurement import PureModel, fit_pure
from tetradic_plugins.clusters.purify_tetrads import purify_by_tetrads
from tetradic_plugins.clusters.score_tests import Misfit, explained, misfit, misfit_if_added

# Misfit this far below the worst may be its echo, and waits for the next fit.
_ECHO = 0.25


def purified(tester: TetradTester, clusters: Clusters, alpha: float, least: int) -> Clustering:
    """Drop indicators until the model is pure, and latents left with fewer than `least`."""
    if not tester.calibrated:
        return purify_by_tetrads(tester, clusters, alpha, least)
    whole = fit_pure(tester.surrogate, clusters)
    found = _settled(whole, clusters, alpha, least)
    # Two items that nearly repeat each other can pass for the latent, and put the rest at fault.
    kept, errors = members(found.clusters), dict(zip(whole.items, whole.errors, strict=True))
    suspects = [
        sorted(cluster, key=errors.__getitem__)[1]
        for cluster in clusters
        if len(cluster) > max(len(kept.intersection(cluster)) + 1, least)
    ]
    if not suspects or current().expired():
        return found
    start = fit_pure(tester.surrogate, without(clusters, suspects, least))
    other = _settled(start, clusters, alpha, least)
    return other if len(members(other.clusters)) > len(kept) and current().finished else found


def _settled(start: PureModel, clusters: Clusters, alpha: float, least: int) -> Clustering:
    """Shrink, and offer each dropped item its place again, until nothing changes."""
    purifier = Purifier(len(members(clusters)), len(clusters), alpha, least)
    model = purifier.shrunk(start)
    for _ in range(3):
        if model is None or current().expired():
            break
        homes = {
            x: latent
            for latent, kept in enumerate(model.clusters)
            for cluster in clusters
            if kept[0] in cluster
            for x in cluster
            if x not in kept
        }
        before, model = members(model.clusters), purifier.regrown(model, homes)
        if model is not None and members(model.clusters) == before:
            break
    return Clustering(model.clusters if model else [], purifier.reasons)


class Purifier:
    """Half of alpha goes to the cross-loadings and half to the correlated errors."""

    def __init__(self, size: int, latents: int, alpha: float, least: int) -> None:
        self.loading_limit = critical(alpha / 2 / (size * max(latents - 1, 1)))
        self.pair_limit = critical(alpha / max(size * (size - 1), 2))
        self.least = least
        self.reasons: dict[int, Reason] = {}

    def shrunk(self, model: PureModel | None) -> PureModel | None:
        """Drop the worst indicators and refit, until no test is significant."""
        while model is not None and not current().expired():
            current().report("Purifying", len(self.reasons), len(model.data.names))
            if not (worst := dict(self._worst(model))):
                break
            self.reasons |= worst
            model = self.dropping(model, set(worst))
        return model

    def dropping(self, model: PureModel, columns: set[int]) -> PureModel | None:
        smaller = model.without(columns, self.least)
        kept = members(smaller.clusters if smaller else [])
        self.reasons |= dict.fromkeys(members(model.clusters) - columns - kept, TOO_FEW)
        return smaller

    def regrown(self, model: PureModel, homes: Mapping[int, int]) -> PureModel | None:
        """Take in each outside column that fits the latent it is offered to, and purify again."""
        if not (fitting := self.admissible(model, homes)):
            return model
        clusters = [
            sorted(cluster + [x for x in fitting if homes[x] == latent])
            for latent, cluster in enumerate(model.clusters)
        ]
        return self.shrunk(fit_pure(model.data, clusters, model))

    def admissible(self, model: PureModel, homes: Mapping[int, int]) -> list[int]:
        """Those that pass the tests. The others' reasons are brought up to date."""
        if not homes:
            return []
        tests = misfit_if_added(model, np.array(list(homes)), np.array(list(homes.values())))
        fitting = []
        for row, column in enumerate(homes):
            if found := self._complaint(model, tests, row):
                self.reasons[column] = found
            else:
                fitting.append(column)
        return fitting

    def homes(self, model: PureModel) -> dict[int, int]:
        """For each column that some latent explains significantly, the one that does so best."""
        shares = explained(model)
        related = shares.max(axis=1) * model.data.n > self.loading_limit / 2
        self.reasons |= dict.fromkeys(np.flatnonzero(~related).tolist(), UNRELATED)
        return {x: int(shares[x].argmax()) for x in np.flatnonzero(related).tolist()}

    def _complaint(self, model: PureModel, tests: Misfit, row: int) -> Reason | None:
        latent, partner = tests.loadings[row].argmax(), tests.pairs[row].argmax()
        loading, pair = tests.loadings[row, latent], tests.pairs[row, partner]
        if max(loading - self.loading_limit, pair - self.pair_limit) <= 0:
            return None
        if loading - self.loading_limit > pair - self.pair_limit:
            other = model.clusters[latent][0]
            return Reason("it also measures {}", other, True, erfc(sqrt(loading / 2)))
        words = "it shares more than the latents with {}"
        return Reason(words, int(model.items[partner]), False, erfc(sqrt(pair / 2)))

    def _worst(self, model: PureModel) -> Iterator[tuple[int, Reason]]:
        """The columns to drop before the next fit: at most one for each cluster."""
        tests = misfit(model)
        loadings = tests.loadings.max(axis=1) - self.loading_limit
        pairs = tests.pairs.max(axis=1) - self.pair_limit
        excess, touched = np.maximum(loadings, pairs), set[int]()
        for row in np.argsort(-excess, kind="stable").tolist():
            if excess[row] <= _ECHO * max(excess.max(), 0):
                return
            ends = np.array(
                [row] if loadings[row] > pairs[row] else [row, tests.pairs[row].argmax()]
            )
            latents = set(model.owners[ends].tolist())
            if not latents & touched:
                chosen = self._more_dispensable(model, tests, ends)
                if reason := self._complaint(model, tests, chosen):
                    yield int(model.items[chosen]), reason
            touched |= latents

    def _more_dispensable(self, model: PureModel, tests: Misfit, ends: Ints) -> int:
        """Of a linked pair, spare the last of a cluster, then the one with less else against it."""
        echo = max(self.pair_limit, _ECHO * tests.pairs[ends[0]].max())

        def blame(row: int) -> tuple[float, ...]:
            crossing = tests.loadings[row].max()
            return (
                min(model.sizes[model.owners[row]], 4),
                int(np.count_nonzero(tests.pairs[row] > echo)),
                crossing if crossing > self.loading_limit else 0,
                round(model.errors[row], 9),
            )

        return int(max(ends.tolist(), key=blame))
