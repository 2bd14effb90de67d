"""First guesses at clusters, which the search then tests."""

import numpy as np

from tetradic import Covariance
from tetradic.arrays import Floats, Ints
from tetradic.sem.pure_measurement import PureModel
from tetradic_plugins.clusters.efa import factors


def spectral(data: Covariance, columns: Ints, count: int | None = None) -> list[list[int]]:
    """Groups of these columns, one a factor.

    However a pure model's latents correlate, an orthonormal basis of its scaled loadings puts the
    items of different latents at right angles. Pivoting finds one item for each direction.
    """
    basis = _basis(data, columns, count)
    if not basis.shape[1]:
        return []
    axes = _nearest_rotation(basis[_pivots(basis)].T)
    for _ in range(5):
        along = basis @ axes
        own = np.abs(along) == np.abs(along).max(axis=1, keepdims=True)
        axes = _nearest_rotation(basis.T @ (along * own))
    labels = np.abs(basis @ axes).argmax(axis=1)
    return [columns[labels == label].tolist() for label in np.unique(labels)]


def doublets(data: Covariance) -> list[list[int]]:
    """The pairs that hold a factor almost alone, as a correlated error makes them do."""
    basis = _basis(data, np.arange(len(data.names)), None)
    return [list(map(int, pair)) for pair in np.argwhere(np.triu(abs(basis @ basis.T), 1) > 0.35)]


def twins(model: PureModel) -> list[tuple[int, int]]:
    """The pairs of latents whose correlation may be 1, likeliest first."""
    variances = np.maximum(np.diag(model.latents), 1e-6)
    correlation = np.abs(model.latents) / np.sqrt(np.outer(variances, variances))
    noise = model.noise / variances
    errors = np.sqrt(model.noise_variances / variances**2 + noise**2 / model.data.n)
    distance = (1 - correlation) / (errors[:, None] + errors)
    pairs = np.argwhere(np.triu((distance < 5) & (correlation > 0.5), 1)).tolist()
    return sorted(((a, b) for a, b in pairs), key=lambda pair: -correlation[pair])


def _basis(data: Covariance, columns: Ints, count: int | None) -> Floats:
    loadings, errors = factors(data.correlation[np.ix_(columns, columns)], data.n, count)
    return np.asarray(np.linalg.qr(loadings / np.sqrt(errors)[:, None])[0])


def _pivots(basis: Floats) -> list[int]:
    left, chosen = basis.copy(), []
    for _ in range(basis.shape[1]):
        chosen.append(int((left**2).sum(axis=1).argmax()))
        direction = left[chosen[-1]] / np.linalg.norm(left[chosen[-1]])
        left -= np.outer(left @ direction, direction)
    return chosen


def _nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
