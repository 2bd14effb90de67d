"""Gaussian conditioning in a linear model."""

from collections.abc import Sequence
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.graph.traversal import reach
from tetradic.models.linear import LinearModel

if TYPE_CHECKING:
    from tetradic.models.sparse_moments import SparseMoments

MOST_DENSE = 1500
"""A model of more variables is conditioned without its whole covariance matrix."""

_NEGLIGIBLE = 1e-12
"""A variance this small, as a share of what it was, is rounding error."""

_WELL_CONDITIONED = 1e-6


class _DenseMoments:
    def __init__(self, model: LinearModel) -> None:
        self._model = model

    def means(self, variables: Sequence[int]) -> Floats:
        return self._model.mean[list(variables)]

    def variances(self, variables: Sequence[int]) -> Floats:
        return np.diag(self._model.covariance)[list(variables)]

    def covariance(self, rows: Sequence[int], columns: Sequence[int]) -> Floats:
        return self._model.covariance[np.ix_(rows, columns)]


def _relevant(model: LinearModel, observed: Sequence[int], targets: Sequence[int]) -> Bools:
    """Which observations bear on the targets, or could be impossible (Shachter's Bayes ball)."""
    lists, seen = model.graph.lists, set(observed)

    def steps(state: tuple[int, bool]) -> list[tuple[int, bool]]:
        v, from_above = state
        onward = [] if v in seen else [(w, True) for w in lists.children[v]]
        if from_above == (v in seen):
            onward += [(w, False) for w in lists.parents[v]]
            onward += [(w, True) for w in lists.siblings[v]]
        return onward

    exact = [(v, True) for v in observed if not model.errors[v].variance]
    reached = {v for v, _ in reach([*((v, False) for v in targets), *exact], steps)}
    return np.array([v in reached for v in observed], bool)


class Conditional:
    """The targets' distribution, given values for the observed variables."""

    def __init__(
        self,
        model: LinearModel,
        observed: Sequence[int],
        targets: Sequence[int],
        moments: "_DenseMoments | SparseMoments | None" = None,
    ) -> None:
        self._model, self._observed, self._wanted = model, list(observed), list(targets)
        self._moments = moments or _DenseMoments(model)
        self._used = np.ones(len(observed), bool)
        if len(model.names) > MOST_DENSE:
            from tetradic.models.sparse_moments import SparseMoments

            self._moments = moments or SparseMoments(model)
            self._used = _relevant(model, observed, targets)
        seen, wanted, moments = list(compress(observed, self._used)), self._wanted, self._moments
        self._seen_means, self._means = moments.means(seen), moments.means(wanted)
        covariance = moments.covariance(seen, seen)
        scale = np.sqrt(np.diag(covariance))
        self._scale = scale = np.where(scale > 0, scale, np.maximum(np.abs(self._seen_means), 1))
        spread, axes = np.linalg.eigh(covariance / np.outer(scale, scale))
        varying = spread > _NEGLIGIBLE
        self._fixed, self._whitening = axes[:, ~varying], axes[:, varying] / spread[varying] ** 0.5
        self._loadings = moments.covariance(wanted, seen) / scale @ self._whitening
        self._slopes = self._loadings @ self._whitening.T
        regular = (spread > _WELL_CONDITIONED).all()
        self._precision = self._whitening @ self._whitening.T if regular else None
        before = moments.variances(wanted)
        after = before - (self._loadings**2).sum(axis=1)
        self._variances: Floats = np.where(after <= _NEGLIGIBLE * before, 0, after)

    def margins(self, cases: Floats) -> tuple[Floats, Floats, Bools]:
        """Each case's means, the variances, and whether each case is possible.

        The cases may have gaps, if all have the same ones.
        """
        known, variances = ~np.isnan(cases[0]), self._variances
        scores = (cases[:, self._used] - self._seen_means) / self._scale
        if (gaps := ~known[self._used]).any():
            if self._precision is None or gaps.mean() > 0.5 or not self._used.all():
                seen = list(compress(self._observed, known))
                fewer = Conditional(self._model, seen, self._wanted, self._moments)
                return fewer.margins(cases[:, known])
            # Each gap takes its own conditional mean, and passes on its uncertainty.
            rows, slopes = self._precision[gaps], self._slopes[:, gaps]
            uncertainty = np.linalg.inv(rows[:, gaps])
            scores[:, gaps] = -scores[:, ~gaps] @ rows[:, ~gaps].T @ uncertainty
            variances = variances + (slopes @ uncertainty * slopes).sum(axis=1)
        possible = (np.abs(scores @ self._fixed) < 1e-5).all(axis=1)
        return self._means + scores @ self._slopes.T, variances, possible

    def covariance(self, among: slice) -> Floats:
        """Of some of the targets, in a case with no gaps."""
        wanted, loadings = self._wanted[among], self._loadings[among]
        after: Floats = self._moments.covariance(wanted, wanted) - loadings @ loadings.T
        known = self._variances[among] == 0
        after[known] = after[:, known] = 0
        return (after + after.T) / 2
