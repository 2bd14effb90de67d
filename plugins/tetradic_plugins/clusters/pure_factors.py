"""The default clustering: moves, merges, splits and purifies, judging each step by likelihood."""

from collections.abc import Iterator
from math import log, sqrt

import numpy as np

from tetradic import Covariance
from tetradic.constraints.clustering import Clustering, Clusters, Reason, members, without
from tetradic.constraints.normal_tetrads import NormalTetrads
from tetradic.constraints.tetrads import TetradTester, critical
from tetradic.running import current
from tetradic.sem.pure_measurement import PureModel, fit_pure
from tetradic_plugins.clusters.initial_clusters import doublets, spectral, twins
from tetradic_plugins.clusters.purify_pooled import Purifier
from tetradic_plugins.clusters.purify_tetrads import purify_by_tetrads
from tetradic_plugins.clusters.separable import separable_triples

LEAST = 3
ROUNDS = 4
TRIPLES_TRIED = 2
MOST_LEFT = 12
"""Among more dropped columns than this, latents are sought only by factoring them."""
UNSUPPORTED = Reason("the data do not establish its latent")


def find_clusters(tester: TetradTester, alpha: float) -> Clustering:
    data = tester.surrogate
    found = _from_guess(data, alpha, set())
    # Two items that nearly repeat each other can pass for a latent, and put the rest at fault.
    kept, strengths = members(found.clusters), np.abs(data.correlation).sum(axis=0)
    pairs = doublets(data)
    if any((a in kept) == (b in kept) for a, b in pairs) and not current().expired():
        other = _from_guess(data, alpha, {min(pair, key=strengths.__getitem__) for pair in pairs})
        found = max(found, other, key=_extent) if current().finished else found
    if tester.calibrated or not found.clusters:
        return found
    checked = purify_by_tetrads(tester, found.clusters, alpha, LEAST)
    return Clustering(checked.clusters, {**found.reasons, **checked.reasons})


def _extent(found: Clustering) -> tuple[int, int]:
    return len(found.clusters), len(members(found.clusters))


def _from_guess(data: Covariance, alpha: float, waiting: set[int]) -> Clustering:
    """The waiting columns have no say in the first clusters, and may join them later."""
    guess = spectral(data, np.setdiff1d(np.arange(len(data.names)), list(waiting)))
    search = _Search(data, alpha, len(guess))
    model = search.settled(without(guess, [], 2), waiting)
    for _ in range(ROUNDS):
        if (larger := search.extended(model)) is model:
            break
        model = larger
    return Clustering(model.clusters if model else [], search.purifier.reasons)


class _Search:
    def __init__(self, data: Covariance, alpha: float, latents: int) -> None:
        self.data, self.alpha = data, alpha
        self.purifier = Purifier(len(data.names), latents, alpha, LEAST)

    def settled(self, guess: Clusters, waiting: set[int]) -> PureModel | None:
        """The pure model that a guess leads to."""
        model = fit_pure(self.data, guess) if guess else None
        for least in (2, LEAST):
            homes = self.purifier.homes(model) if model else {}
            placed = {x: latent for x, latent in homes.items() if x not in waiting}
            model = model and self._regrouped(model, placed, least)
        return self._stable(model and self.purifier.shrunk(self._split(self._merged(model))))

    def extended(self, model: PureModel | None) -> PureModel | None:
        """With any further latent that a cluster or the dropped columns hide."""
        clusters, reasons = model.clusters if model else [], dict(self.purifier.reasons)
        for guess in self._further(model):
            larger = self.purifier.shrunk(guess)
            if larger and len(larger.clusters) > len(clusters):
                larger = self._stable(larger)
            if larger and len(larger.clusters) > len(clusters) and not current().expired():
                return larger
            self.purifier.reasons = dict(reasons)
        return model

    def _further(self, model: PureModel | None) -> Iterator[PureModel]:
        clusters = model.clusters if model else []
        left = sorted(set(range(len(self.data.names))) - members(clusters))
        if model and (split := self._split(model)) is not model:
            yield split
        if len(left) < LEAST - 1 or current().expired():
            return
        if model and (new := without(spectral(self.data, np.array(left)), [], LEAST)):
            yield fit_pure(self.data, clusters + new, model)
        if len(left) <= MOST_LEFT:
            tester = NormalTetrads.wishart(self.data)
            for triple in separable_triples(tester, clusters, left, self.alpha)[:TRIPLES_TRIED]:
                yield fit_pure(self.data, [*without(clusters, triple, LEAST), triple], model)

    def _stable(self, model: PureModel | None) -> PureModel | None:
        seen: list[Clusters] = []
        while model and model.clusters not in seen and len(seen) < ROUNDS:
            seen.append(model.clusters)
            model = self._refined(model)
        return model and self._pruned(model)

    def _regrouped(self, model: PureModel, homes: dict[int, int], least: int) -> PureModel | None:
        clusters: list[list[int]] = [[] for _ in model.clusters]
        for column, latent in homes.items():
            clusters[latent].append(column)
        if (clusters := without(clusters, [], least)) == model.clusters:
            return model
        return fit_pure(self.data, clusters, model) if clusters else None

    def _refined(self, model: PureModel) -> PureModel | None:
        """Merge, prune, move the items, and take in the outsiders that fit."""
        if (pruned := self._pruned(self._merged(model))) is None or current().expired():
            return pruned
        homes, inside = self.purifier.homes(pruned), members(pruned.clusters)
        outside = {x: latent for x, latent in homes.items() if x not in inside}
        inside |= set(self.purifier.admissible(pruned, outside))
        moved = self._regrouped(pruned, {x: homes[x] for x in homes if x in inside}, LEAST)
        return moved if moved is model else self.purifier.shrunk(moved)

    def _distinct(self, apart: PureModel, together: PureModel, size: int) -> bool:
        """Whether two latents fit better than one by more than the best of many splits would."""
        df, surprise = len(together.clusters), size * log(2) / 2 - log(self.alpha)
        gain = self.data.n * (together.discrepancy - apart.discrepancy)
        return gain > df + 2 * sqrt(df * surprise) + 2 * surprise  # Laurent and Massart's bound

    def _merged(self, model: PureModel) -> PureModel:
        for a, b in twins(model):
            if current().expired():
                break
            union = sorted(model.clusters[a] + model.clusters[b])
            rest = without(model.clusters, set(union), 1)
            together = fit_pure(self.data, [*rest, union], model)
            if not self._distinct(model, together, len(union)):
                return self._merged(together)
        return model

    def _split(self, model: PureModel) -> PureModel:
        for cluster in model.clusters:
            if len(cluster) < 2 * LEAST or current().expired():
                continue
            places = np.isin(model.items, cluster)
            loadings, deviations = model.standardised[places], np.sqrt(model.errors[places])
            residual = model.sample[np.ix_(places, places)] - np.outer(loadings, loadings)
            largest = np.linalg.eigvalsh(residual / np.outer(deviations, deviations))[-1]
            if largest < (1 + sqrt(len(cluster) / self.data.n)) ** 2:
                continue
            halves = without(spectral(self.data, np.array(cluster), 2), [], LEAST)
            if len(halves) == 2:
                rest = without(model.clusters, set(cluster), 1)
                apart = fit_pure(self.data, rest + halves, model)
                if self._distinct(apart, model, len(cluster)):
                    model = apart
        return model

    def _pruned(self, model: PureModel) -> PureModel | None:
        """Without the latents that no test supports, or that one correlated error accounts for."""
        related = np.abs(model.scores - np.eye(len(model.sizes))).max(axis=0) ** 2 * self.data.n
        isolated = related < critical(self.alpha / len(related))
        for latent in np.argsort(-model.noise).tolist():
            cluster = model.clusters[latent]
            if current().expired():
                break
            if (
                model.noise[latent] > 0.9
                or (len(cluster) == LEAST and isolated[latent])
                or (len(cluster) <= LEAST + 1 and self._needless(model, cluster))
            ):
                self.purifier.reasons |= dict.fromkeys(cluster, UNSUPPORTED)
                smaller = model.without(cluster, LEAST)
                return smaller and self._pruned(smaller)
        return model

    def _needless(self, model: PureModel, cluster: list[int]) -> bool:
        """Whether all but one of a cluster's items are pure indicators of other latents."""
        if (rest := model.without(cluster, LEAST)) is None:
            return False
        trial = Purifier(len(self.data.names), len(model.sizes), self.alpha, LEAST)
        homes = {x: latent for x, latent in trial.homes(rest).items() if x in cluster}
        if len(trial.admissible(rest, homes)) < len(cluster) - 1:
            return False
        regrown = trial.regrown(rest, homes)
        return regrown is not None and len(regrown.items) >= len(model.items) - 1
