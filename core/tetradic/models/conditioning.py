"""Gaussian conditioning in a linear model."""

from collections.abc import Sequence

import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.models.linear import LinearModel

_NEGLIGIBLE = 1e-12
"""A variance this small, as a share of what it was, is rounding error."""

_WELL_CONDITIONED = 1e-6


class Conditional:
    """The targets' distribution, given values for the observed variables."""

    def __init__(self, model: LinearModel, observed: Sequence[int], targets: Sequence[int]) -> None:
        self._model, self._seen, self._wanted = model, list(observed), list(targets)
        seen, wanted, covariance = self._seen, self._wanted, model.covariance
        scale = np.sqrt(np.diag(covariance))[seen]
        self._scale = scale = np.where(scale > 0, scale, np.maximum(np.abs(model.mean[seen]), 1))
        spread, axes = np.linalg.eigh(covariance[np.ix_(seen, seen)] / np.outer(scale, scale))
        varying = spread > _NEGLIGIBLE
        self._fixed, self._whitening = axes[:, ~varying], axes[:, varying] / spread[varying] ** 0.5
        self._loadings = covariance[np.ix_(wanted, seen)] / scale @ self._whitening
        self._slopes = self._loadings @ self._whitening.T
        regular = (spread > _WELL_CONDITIONED).all()
        self._precision = self._whitening @ self._whitening.T if regular else None
        before = np.diag(covariance)[wanted]
        after = before - (self._loadings**2).sum(axis=1)
        self._variances: Floats = np.where(after <= _NEGLIGIBLE * before, 0, after)

    def margins(self, cases: Floats) -> tuple[Floats, Floats, Bools]:
        """Each case's means, the variances, and whether each case is possible.

        The cases may have gaps, if all have the same ones.
        """
        gaps, mean, variances = np.isnan(cases[0]), self._model.mean, self._variances
        scores = (cases - mean[self._seen]) / self._scale
        if gaps.any():
            if self._precision is None or gaps.mean() > 0.5:
                seen = np.compress(~gaps, self._seen).tolist()
                return Conditional(self._model, seen, self._wanted).margins(cases[:, ~gaps])
            # Each gap takes its own conditional mean, and passes on its uncertainty.
            rows, slopes = self._precision[gaps], self._slopes[:, gaps]
            uncertainty = np.linalg.inv(rows[:, gaps])
            scores[:, gaps] = -scores[:, ~gaps] @ rows[:, ~gaps].T @ uncertainty
            variances = variances + (slopes @ uncertainty * slopes).sum(axis=1)
        possible = (np.abs(scores @ self._fixed) < 1e-5).all(axis=1)
        return mean[self._wanted] + scores @ self._slopes.T, variances, possible

    def covariance(self, among: slice) -> Floats:
        """Of some of the targets, in a case with no gaps."""
        wanted, loadings = self._wanted[among], self._loadings[among]
        after: Floats = self._model.covariance[np.ix_(wanted, wanted)] - loadings @ loadings.T
        known = self._variances[among] == 0
        after[known] = after[:, known] = 0
        return (after + after.T) / 2
