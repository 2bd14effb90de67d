"""The covariances of latents, as a pure measurement model estimates them."""

from collections.abc import Sequence

import numpy as np

from tetradic.constraints.clustering import Clusters
from tetradic.constraints.tetrads import TetradTester
from tetradic.data.covariance import Covariance
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.sem.pure_measurement import fit_pure

LATENTS = "latents"
"""What a test or score that needs a `LatentCovariance` names in `accepts`."""

_LEAST_EIGENVALUE = 0.01


class LatentCovariance(Covariance):
    """To a search it is a covariance matrix. A test or score can also see how uncertain it is.

    The estimate is `scores` less a diagonal of measurement noise. `scores` varies as a sample
    covariance matrix does, and the noise independently of it, with `noise_variances`.
    """

    def __init__(self, names: Sequence[str], tester: TetradTester, clusters: Clusters) -> None:
        self.tester, self.clusters = tester, clusters
        model = fit_pure(tester.surrogate, clusters)
        variances = np.diag(model.latents)
        if variances.min() < 0.01:
            raise InputError(
                f"the indicators of {names[int(variances.argmin())]} have next to nothing in "
                "common. Leave that latent out, or run purify first."
            )
        scale = np.sqrt(np.outer(variances, variances))
        self.scores, self.estimate = model.scores / scale, model.latents / scale
        self.noise_variances = model.noise_variances / variances**2
        # Searches and scores need a matrix that is positive definite.
        shortfall = max(_LEAST_EIGENVALUE - np.linalg.eigvalsh(self.estimate)[0], 0)
        if shortfall:
            current().warn(
                "The latents' estimated correlations are close to singular, so two of them may "
                "be one. Distrust the edges among those that correlate most."
            )
        super().__init__(names, self.estimate + shortfall * np.eye(len(names)), model.data.n)


def latent_covariance(data: object, plugin: str) -> LatentCovariance:
    if not isinstance(data, LatentCovariance):
        raise InputError(f"'{plugin}' works only on the latents of mimbuild. Choose another.")
    return data
