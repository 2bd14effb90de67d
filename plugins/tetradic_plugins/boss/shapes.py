"""Judges a DAG by its residuals, and climbs to one whose noise is more nearly independent.

Normal likelihood cannot tell a line from its reverse. Adding each residual's negentropy can, if
the noise is not normal (Shimizu and others 2006; Hyvärinen and Smith 2013).
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.graph.traversal import reach
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic.scoring.canonical_order import CanonicalOrder
from tetradic.scoring.negentropy import even_spread, negentropy, non_normality
from tetradic.scoring.shaped import ShapedScorer

Parents = frozenset[int]
Dag = list[Parents]
"""Each column's parents."""

_FEW_TIES = 0.02  # with more, a narrow kernel would find peaks that only rounding made
_MOST_SWEEPS = 20
_LEAST_GAIN = 1e-3


class Likelihood:
    """The score of a family with noise of any shape, less that of its variable alone.

    That estimates their mutual information, so it can be compared between scales.
    """

    def __init__(self, scorer: ShapedScorer) -> None:
        self.scorer = scorer
        self._rough = cache(self._rough_of)
        self.fit, self._shape = cache(scorer.fit), cache(lambda *family: self._noise(*family)[0])

    def _noise(self, v: int, parents: Parents) -> tuple[float, Floats, list[Floats]]:
        """What the noise's shape gains; the noise, with its spread evened; and its predictors."""
        scorer = self.scorer
        noise, sharp = scorer.residuals(v, parents), bool(scorer.ties[v] < _FEW_TIES)
        others = [own[0] for u in parents if len(own := scorer.values(u)) == 1]
        if len(parents) > min(len(others), 1):
            others.append(scorer.values(v)[0] - noise)
        if np.isnan(noise.sum()):
            seen = noise == noise
            noise, others = noise[seen], [other[seen] for other in others]
            if len(noise) < 2:
                return 0.0, noise, others
            noise = noise - noise.mean()
        gain = non_normality(noise, sharp)
        evened = even_spread(noise, others) if others else None
        if evened and (more := evened[0] + non_normality(evened[1], sharp)) > gain:
            gain, noise = more, evened[1]
        return gain * scorer.cases / len(noise), noise, others

    def __call__(self, v: int, parents: Parents) -> float:
        score = self.fit(v, parents).score
        if not parents or not self.scorer.measured[v]:
            return score
        return score + self._shape(v, parents) - self._shape(v, frozenset())

    def roughly(self, dag: Dag) -> Floats:
        """For each family and case, with an even spread and a wide kernel."""
        return np.array([self._rough(v, parents) for v, parents in enumerate(dag)])

    def _rough_of(self, v: int, parents: Parents) -> float:
        scorer = self.scorer
        if not parents:
            return 0.0
        gain = scorer(v, sorted(parents)) / scorer.cases
        if scorer.measured[v]:
            noise, own = scorer.residuals(v, parents), scorer.values(v)[0]
            if np.isnan(noise.sum()):
                noise, own = (x[noise == noise] for x in (noise, own))
                noise, own = (x - x.sum() / max(len(x), 1) for x in (noise, own))
            gain += negentropy(noise) - negentropy(own)
        return gain

    def of(self, dag: Dag) -> Floats:
        return np.array([self(v, parents) for v, parents in enumerate(dag)])

    def gain(self, a: int, v: int, parents: Parents) -> float:
        """The normal log-likelihood that one of the parents adds, before its cost as a line."""
        whole, rest = self.fit(v, parents), self.fit(v, parents - {a})
        return max(whole.score + whole.cost - rest.score - rest.cost, 0.0)

    def misfit(self, v: int, parents: Parents) -> tuple[float, float]:
        """How much the residuals depend on the parents and on the fitted values, and the p."""
        _, noise, others = self._noise(v, parents)
        return dependence(noise, others)

    def shrunk(self, v: int, parents: Parents, kept: Iterable[int] = ()) -> Parents:
        """The parents less those that do not pay their cost."""
        while (u := self.fit(v, parents).surplus) is not None and u not in kept:
            parents -= {u}
        return parents


def climb(likelihood: Likelihood, dag: Dag, ranked: CanonicalOrder) -> Dag:
    """Reverse edges while that gains. No move adds an edge, so misfit cannot buy one."""
    dag, known, run = list(dag), ranked.problem.knowledge, current()
    rank, measured = np.argsort(ranked.columns).tolist(), likelihood.scorer.measured

    def reversed_(a: int, b: int) -> tuple[float, Parents, Parents]:
        pool = (dag[a] | dag[b]) - {a}
        new = []
        for v, parents in ((a, pool | {b}), (b, pool)):
            if not known.empty:
                parents = frozenset(u for u in parents if not known.forbidden[u, v])
            required = [u for u in parents if known.required[u, v]]
            new.append(likelihood.shrunk(v, parents, required))
        sizes = list(map(len, new))
        if sum(sizes) > len(dag[a]) + len(dag[b]) or max(sizes) > ranked.most_parents:
            return 0.0, dag[a], dag[b]
        before = likelihood(a, dag[a]) + likelihood(b, dag[b])
        return likelihood(a, new[0]) + likelihood(b, new[1]) - before, new[0], new[1]

    for _ in range(_MOST_SWEEPS):
        moves = []
        for b, parents in enumerate(dag):
            if run.expired():
                return dag
            for a in parents:
                free = measured[a] and measured[b] and len(dag[a] ^ parents) <= 4
                if free and not (known.required[a, b] or known.forbidden[b, a]):
                    moves.append((-round(reversed_(a, b)[0], 4), rank[a], rank[b], a, b))
        moved = False
        for loss, _, _, a, b in sorted(moves):
            if -loss > _LEAST_GAIN and a in dag[b]:
                gain, *new = reversed_(a, b)
                if gain > _LEAST_GAIN and a not in reach(dag[b] - {a}, dag.__getitem__):
                    (dag[a], dag[b]), moved = new, True
        if not moved:
            break
    return dag


def dependence(noise: Floats, others: Iterable[Floats]) -> tuple[float, float]:
    """The most that the noise depends on any of the others: as χ² for each case, and its p.

    The tables are of quantiles, so a change in spread or in skew counts as one in the mean does.
    """
    most, least, count = 0.0, 1.0, 0
    seen = noise == noise
    bins = 3 if seen.sum() < 200 else 5
    if seen.sum() < 10:
        return most, least
    own = _quantile_codes(noise[seen], bins)
    for other in others:
        cells = own * bins + _quantile_codes(other[seen], bins)
        table = np.bincount(cells, minlength=bins * bins).reshape(bins, bins)
        rows, columns = table.sum(axis=1), table.sum(axis=0)
        expected = np.outer(rows, columns) / len(own)
        chi2 = float(((table - expected) ** 2 / np.maximum(expected, 1e-9)).sum())
        df = (np.count_nonzero(rows) - 1) * (np.count_nonzero(columns) - 1)
        most, least, count = (
            max(most, (chi2 - df) / len(own)),
            min(least, chi2_p(chi2, int(df))),
            count + 1,
        )
    return most, min(least * max(count, 1), 1.0)


def _quantile_codes(values: Floats, bins: int) -> Ints:
    """Tied values go to the bin of their middle rank."""
    ascending, codes = np.sort(values), np.zeros(len(values), np.intp)
    for k in range(1, bins):
        place = k * len(values) / bins
        edge = ascending[int(place)]
        first, last = np.searchsorted(ascending, [edge - 1e-9, edge + 1e-9]).tolist()
        codes += values > (edge - 1e-9 if first + last > 2 * place else edge + 1e-9)
    return codes
