"""The delta method on a partial covariance, which is u'Φv for two residuals u and v."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.running.distributions import chi2_tail
from tetradic_plugins.mimbuild.latent_covariance import LatentCovariance


class Wald(Tester):
    cost = 1e-5

    def __init__(self, data: LatentCovariance) -> None:
        self._data = data

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        data, block = self._data, (queries[:, :, None], queries[:, None, :])
        estimate, definite = data.estimate[block], data.matrix[block]
        slopes = np.linalg.solve(definite[:, 2:, 2:], definite[:, 2:, :2])
        residuals = np.concatenate([np.tile(np.eye(2), (len(queries), 1, 1)), -slopes], axis=1)
        u, v = residuals[:, :, 0], residuals[:, :, 1]
        partial = np.einsum("qi,qij,qj->q", u, estimate, v)
        scores = residuals.transpose(0, 2, 1) @ data.scores[block] @ residuals
        variance = (scores[:, 0, 0] * scores[:, 1, 1] + scores[:, 0, 1] ** 2) / (data.n - 1)
        variance += ((u * v) ** 2 * data.noise_variances[queries]).sum(axis=1)
        return chi2_tail(partial**2 / variance, np.ones(len(queries)))
