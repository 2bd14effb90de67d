"""Exploratory factor analysis, unrotated."""

import numpy as np

from tetradic.arrays import Floats
from tetradic.running import current


def factors(correlation: Floats, n: int, count: int | None = None) -> tuple[Floats, Floats]:
    """Loadings [variable, factor] and error variances, by iterating the likelihood equations.

    Without a count, it keeps the factors that stand above the largest eigenvalue that sampling
    noise alone would give (the Marchenko–Pastur edge), as parallel analysis does.
    """
    size = len(correlation)
    edge = (1 + np.sqrt(size / n)) ** 2
    # The start is each variable's residual given the rest, corrected for overfitting.
    ridge = max(size / n - 0.5, 1e-6) * np.eye(size)
    errors = 1 / np.diag(np.linalg.inv(correlation + ridge)) / max(1 - size / n, 0.5)
    errors = np.clip(errors, 0.02, 1)
    # More factors than Ledermann's bound are not identified.
    most = max(int((2 * size + 1 - np.sqrt(8 * size + 1)) / 2), 1)
    for _ in range(8):
        deviations = np.sqrt(errors)
        values, vectors = np.linalg.eigh(correlation / np.outer(deviations, deviations))
        first = size - min(np.count_nonzero(values > edge) if count is None else count, most)
        strengths = np.sqrt(np.maximum(values[first:] - 1, 1e-6))
        loadings = (deviations[:, None] * vectors[:, first:] * strengths)[:, ::-1]
        before, errors = errors, np.maximum(1 - (loadings**2).sum(axis=1), 0.02)
        if np.abs(errors / before - 1).max() < 0.01 or current().expired():
            break
    return loadings, errors
