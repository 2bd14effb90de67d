"""A BIC that counts effective parameters: tr(J⁻¹K), as Takeuchi's criterion does.

Noise in the estimated covariances lets a needless edge gain more likelihood than it would among
observed variables, and the count rises by just that factor. A family scores the difference of two
set functions, so equivalent DAGs tie.
"""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.scoring import penalties
from tetradic.scoring.scorer import Scorer
from tetradic_plugins.mimbuild.latent_covariance import LatentCovariance


class LatentRegressions(Scorer):
    def __init__(self, data: LatentCovariance) -> None:
        self.size, self._data = len(data.names), data
        self._each, self._edge = penalties(None, data.n, self.size)

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        held, gains = np.array([parents], np.intp), np.zeros(self.size)
        [score] = self._scores(variable, held)
        others = np.delete(np.arange(self.size), [variable, *parents])
        more = np.column_stack([held.repeat(len(others), axis=0), others])
        gains[others] = self._scores(variable, more) - score
        if parents:
            fewer = np.array([np.delete(held, i) for i in range(len(parents))])
            gains[parents] = self._scores(variable, fewer) - score
        return float(score), gains

    def _scores(self, variable: int, parents: Ints) -> Floats:
        """For each row of parents."""
        families = np.column_stack([parents, np.full(len(parents), variable)])
        edges: float = self._edge * parents.shape[1]
        return self._saturated(families) - self._saturated(parents) - edges

    def _saturated(self, sets: Ints) -> Floats:
        data, blocks = self._data, (sets[:, :, None], sets[:, None, :])
        inverse = np.linalg.inv(data.matrix[blocks])
        inflation = inverse @ data.scores[blocks]
        parameters = (inflation.trace(0, 1, 2) ** 2 + (inflation * inflation.mT).sum((1, 2))) / 2
        noise = (inverse.diagonal(0, 1, 2) ** 2 * data.noise_variances[sets]).sum(axis=1)
        fits = data.n / 2 * np.linalg.slogdet(inverse)[1]
        return np.asarray(fits - self._each * (parameters + data.n / 2 * noise))
