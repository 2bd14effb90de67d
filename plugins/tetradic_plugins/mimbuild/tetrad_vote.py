"""Majority votes of the indicators' correlations and tetrads."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.constraints.tetrads import crossed, pairs_of, tetrads_of
from tetradic.running.distributions import chi2_tail
from tetradic_plugins.mimbuild.latent_covariance import LatentCovariance


class Votes(Tester):
    """The answer is the median p-value, which is above alpha just when most tests pass."""

    cost = 1e-3
    most_given = 1

    def __init__(self, data: LatentCovariance) -> None:
        self._tester, self._clusters = data.tester, [np.array(c) for c in data.clusters]

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        ballots = (self._ballots(*query) for query in queries.tolist())
        return np.array([np.quantile(p, 0.5, method="lower") for p in ballots])

    def _ballots(self, x: int, y: int, given: int | None = None) -> Floats:
        pairs = crossed(self._clusters[x][:, None], self._clusters[y][:, None])
        if given is not None:
            return self._tester(tetrads_of(crossed(pairs, pairs_of(self._clusters[given]))))
        items = self._tester.surrogate
        z = np.arctanh(items.correlation[pairs[:, 0], pairs[:, 1]])
        return chi2_tail((items.n - 3) * z**2, np.ones(len(z)))
