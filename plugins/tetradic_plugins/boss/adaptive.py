"""The order search on the footing that fits best: lines or curves, values or normal scores."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Ints
from tetradic.graph.traversal import closure
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.scoring.canonical_order import CanonicalOrder
from tetradic.scoring.shaped import ShapedScorer
from tetradic_plugins.boss.order_search import best_dag
from tetradic_plugins.boss.shapes import Dag, Likelihood, climb

_WEAK = 0.01, 0.03
"""Where the model does not fit, an edge must explain a share of the residual variance as large as
half the misfit, within these limits."""

_SLIGHT = 2.0  # a gain in log-likelihood that one false edge in 20 has
_AS_WELL = 0.9  # of the score
_MISFIT = 1e-4  # the p below which residuals count as dependent on the parents

# What normal scores must gain, for each case and skewed variable, to be tried and to be certain.
_LIKELY, _CERTAIN = 0.02, 0.1


class Model(NamedTuple):
    likelihood: Likelihood
    ranked: CanonicalOrder
    dag: Dag

    @property
    def scorer(self) -> ShapedScorer:
        return self.likelihood.scorer

    @property
    def shaped(self) -> bool:
        """Whether the data are anything but linear and normal."""
        scorer = self.scorer
        return bool(scorer.curved or scorer.skewed.any() or not scorer.continuous)

    @property
    def total(self) -> float:
        """The log-likelihood for each case, less the costs."""
        return round(float(self.likelihood.of(self.dag).sum()) / self.scorer.cases, 7)

    @property
    def rough_total(self) -> float:
        return round(float(self.likelihood.roughly(self.dag).sum()), 7)

    @property
    def arrows(self) -> Ints:
        """Rows of cause and effect, by column."""
        rows = [(a, b) for b, parents in enumerate(self.dag) for a in sorted(parents)]
        return np.array(rows, np.int64).reshape(-1, 2)


class Adaptation:
    """Finds the `model`. Each step is taken only if the data call for it."""

    def __init__(
        self, problem: Problem, scorer: ShapedScorer, starts: int, kicks: int | None, latents: bool
    ) -> None:
        self._problem, self._effort, self._latents = problem, (starts, kicks), latents
        self.model = self._search(scorer.refitted(np.zeros(scorer.size, bool), curved=False))
        if not current().expired():
            self.model = _best([self._bent(line) for line in self._scales(self.model)])
        if self.model.shaped and not current().expired():
            self.model = self._without_outliers(self._without_misfit(self.model))

    def _search(self, scorer: ShapedScorer) -> Model:
        ranked = CanonicalOrder(self._problem, scorer, latents=self._latents)
        parents: list[list[int]] = [[] for _ in range(scorer.size)]
        for a, b in ranked.columns[best_dag(ranked, *self._effort)].tolist():
            parents[b].append(a)
        return Model(Likelihood(scorer), ranked, list(map(frozenset, parents)))

    def _climbed(self, model: Model) -> Model:
        if self._latents or not model.shaped:
            return model
        return model._replace(dag=climb(model.likelihood, model.dag, model.ranked))

    def _scales(self, raw: Model) -> list[Model]:
        """The linear models that are worth going on from: of the values, or of normal scores."""
        skewed = raw.scorer.skewed
        if not skewed.any():
            return [raw]
        scores = self._search(raw.scorer.refitted(skewed, curved=False))
        if current().expired():
            return [raw]
        gains = scores.likelihood.roughly(scores.dag) - raw.likelihood.roughly(scores.dag)
        causes, effects = scores.arrows.T
        own = gains + np.bincount(causes, gains[effects], len(gains))
        families = np.bincount(causes, minlength=len(gains)) + (gains != 0)
        some = skewed & (own > _CERTAIN * families)
        if 0 < some.sum() < skewed.sum():
            mixed = self._search(raw.scorer.refitted(some, curved=False))
            scores = max(scores, mixed, key=lambda model: model.total)
        elif (scores.rough_total - raw.rough_total) / skewed.sum() < _LIKELY:
            return [raw]
        gain = scores.total - raw.total
        likely = bool(gain > _LIKELY * scores.scorer.transformed.sum())
        return [raw] * int(gain < _CERTAIN * skewed.sum()) + [scores] * likely

    def _bent(self, lines: Model) -> Model:
        """The best model on this scale, with curves if the lines leave any."""
        lines = self._climbed(lines)
        scorer = lines.scorer.refitted(lines.scorer.transformed, curved=True)
        if not scorer.curved or current().expired():
            return lines
        bent = lines._replace(likelihood=Likelihood(scorer))
        # A line that points the wrong way can hide a curve. Only the climb would reverse it.
        if not self._latents and not _leaves_a_curve(bent):
            bent = self._climbed(bent)
            if bent.dag == lines.dag:
                return bent
        # Curves can predict a variable that is not normal from its effects. So the search with
        # them may reverse edges that the lines had right, and both graphs must compete.
        searched = self._search(scorer)._replace(likelihood=bent.likelihood)
        return self._climbed(_best([bent, self._climbed(searched)]))

    def _without_misfit(self, model: Model) -> Model:
        """In a large sample no model is exact, and the BIC would add edges to patch it."""
        scorer, run = model.scorer, current()
        if not scorer.floored(np.full(scorer.size, _WEAK[0])):
            return model

        @cache
        def share(v: int) -> float:
            if not model.dag[v] or run.expired():
                return 0.0
            size, p = model.likelihood.misfit(v, model.dag[v])
            return float(np.clip(size / 2, *_WEAK)) if p < _MISFIT / scorer.size else 0.0

        def is_weak(a: int, b: int) -> bool:
            explained = -math.expm1(-2 * model.likelihood.gain(a, b, model.dag[b]) / scorer.cases)
            return explained < _WEAK[1] and explained < max(share(a), share(b))

        if not any(is_weak(a, b) for a, b in model.arrows.tolist() if not run.expired()):
            return model
        shares = np.array(list(map(share, range(scorer.size))))
        if not (floored := scorer.floored(shares)) or run.expired():
            return model
        likelihood = Likelihood(floored)
        shrunk = self._climbed(self._shrunk(model, likelihood)._replace(likelihood=likelihood))
        searched = self._climbed(self._search(floored)._replace(likelihood=likelihood))
        model = _best([shrunk, searched])
        if scorer.transformed.any() and not run.expired():
            # Effects that add up in the values do not in their scores, and edges would patch that.
            raw = scorer.refitted(np.zeros(scorer.size, bool), curved=True)
            model = self._shrunk(model, Likelihood(raw.floored(shares) or raw), shares > 0)
        return model

    def _without_outliers(self, model: Model) -> Model:
        """With heavy tails, one extreme row can make an edge. A true one shows in the ranks too."""
        scorer, required = model.scorer, self._problem.knowledge.required
        raw, dag = scorer.skewed & ~scorer.transformed, list(model.dag)
        if not raw.any():
            return model
        ranks, rank = (
            Likelihood(scorer.refitted(scorer.skewed, True)),
            model.ranked.columns.argsort(),
        )
        for a, b in sorted(model.arrows.tolist(), key=lambda pair: rank[pair].tolist()):
            if current().expired():
                break
            if (raw[a] or raw[b]) and not required[a, b] and ranks.gain(a, b, dag[b]) < _SLIGHT:
                dag[b] -= {a}
        return model._replace(dag=dag)

    def _shrunk(self, model: Model, judge: Likelihood, among: Bools | None = None) -> Model:
        """Without the parents that do not pay by another likelihood, where that fits as well."""
        required, dag = self._problem.knowledge.required, list(model.dag)
        for v, parents in enumerate(dag):
            own, other = (x.fit(v, parents).score for x in (model.likelihood, judge))
            if among is None or (among[v] and other > _AS_WELL * own):
                dag[v] = judge.shrunk(v, parents, np.flatnonzero(required[:, v]).tolist())
        return model._replace(dag=dag)


def _best(models: list[Model]) -> Model:
    """The likeliest. Once time is up, the first, since a later one may be unfinished."""
    if len(models) == 1 or current().expired():
        return models[0]
    return max(models, key=lambda model: model.total)


def _leaves_a_curve(model: Model) -> bool:
    """Whether some parent is better as a curve, or some curve can be added."""
    ancestors = closure(list(map(list, model.dag)))
    fits = (model.likelihood.fit(v, parents) for v, parents in enumerate(model.dag))
    return any(
        fit.curved or any(not ancestors[u] >> v & 1 for u in fit.wanted)
        for v, fit in enumerate(fits)
    )
