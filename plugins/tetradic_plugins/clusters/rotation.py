"""Varimax and promax, and the clusters that they suggest."""

import numpy as np

from tetradic import Covariance
from tetradic.arrays import Floats
from tetradic.constraints.clustering import Clustering, Reason, without
from tetradic_plugins.clusters.efa import factors

SALIENT = 0.2


def by_largest_loading(data: Covariance, count: int | None) -> Clustering:
    loadings = factors(data.correlation, data.n, count)[0]
    sizes = np.abs(promax(loadings) if loadings.shape[1] > 1 else loadings)
    largest = sizes.max(axis=1, initial=0)
    clusters = [np.flatnonzero((own == largest) & (own >= SALIENT)).tolist() for own in sizes.T]
    weak, alone = Reason(f"it has no loading of {SALIENT}"), Reason("it is alone on its factor")
    reasons = {x: weak if size < SALIENT else alone for x, size in enumerate(largest)}
    return Clustering(without(clusters, [], 2), reasons)


def promax(loadings: Floats) -> Floats:
    """The oblique pattern nearest to the fourth powers of the varimax loadings."""
    rotated = varimax(loadings)
    turn = np.linalg.lstsq(rotated, rotated * np.abs(rotated) ** 3, rcond=None)[0]
    return np.asarray(rotated @ turn * np.sqrt(np.diag(np.linalg.pinv(turn.T @ turn))))


def varimax(loadings: Floats) -> Floats:
    """With Kaiser's normalisation."""
    rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    turn, reached = np.eye(loadings.shape[1]), 0.0
    for _ in range(500):
        rotated = rows @ turn
        slope = rows.T @ (rotated * (rotated**2 - (rotated**2).mean(axis=0)))
        left, values, right = np.linalg.svd(slope)
        turn = left @ right
        if values.sum() < reached * (1 + 1e-8):
            break
        reached = values.sum()
    return np.asarray(loadings @ turn)
