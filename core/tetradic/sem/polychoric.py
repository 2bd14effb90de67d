"""Polychoric correlations in two steps (Olsson 1979), and how far one case moves each.

Arrays run over pairs. `x` and `y` hold each item's thresholds, with ±FAR at the ends.
"""

import numpy as np
from scipy.special import ndtr

from tetradic.arrays import Floats

FAR = 12.0
LIMIT = 0.995
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def estimate(counts: Floats, x: Floats, y: Floats, start: Floats) -> Floats:
    """The correlation that makes each table of counts likeliest, by Fisher scoring."""
    rho, left = np.clip(start, -0.9, 0.9), np.arange(len(counts))
    shares = counts / counts.sum(axis=(1, 2), keepdims=True)
    for _ in range(60):
        scores, information = _scores(rho[left], x[left], y[left])
        step = (shares[left] * scores).sum(axis=(1, 2)) / information
        room = (1 - np.abs(rho[left])) / 2
        moved = np.clip(rho[left] + np.clip(step, -room, room), -LIMIT, LIMIT)
        unsettled = np.abs(moved - rho[left]) > 1e-6
        rho[left], left = moved, left[unsettled]
        if not len(left):
            break
    return rho


def influence(rho: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """n times what a case adds to the estimate by its cell, and takes back by its two levels."""
    scores, information = _scores(rho, x, y)
    scores = scores / information[:, None, None]
    return scores, _through_thresholds(scores, rho, x, y), _through_thresholds(scores.mT, rho, y, x)


def _through_thresholds(scores: Floats, rho: Floats, x: Floats, y: Floats) -> Floats:
    """The part of the score that a case in each row of the table takes back by moving `x`."""
    inner = x[:, 1:-1]
    slopes = -(np.diff(scores, axis=1) * along(rho, x, y)).sum(axis=2) * (inner < FAR)
    below = np.arange(scores.shape[1])[:, None] <= np.arange(inner.shape[1])
    return np.asarray(slopes @ below.T - (slopes * ndtr(inner)).sum(axis=1, keepdims=True))


def normal_density(x: Floats) -> Floats:
    return np.asarray(np.exp(-x * x / 2) / np.sqrt(2 * np.pi))


def along(rho: Floats, x: Floats, y: Floats) -> Floats:
    """The chance of each level of the second item, where the first is at each inner threshold."""
    r = rho[:, None, None]
    return np.diff(ndtr((y[:, None, :] - r * x[:, 1:-1, None]) / np.sqrt(1 - r * r)), axis=2)


def _scores(rho: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The slope of each cell's log probability, and the information in one case."""
    cells, scores = cells_and_scores(rho, x, y)
    return scores, np.maximum((scores * scores * cells).sum(axis=(1, 2)), 1e-12)


def cells_and_scores(rho: Floats, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each cell's probability, and the slope of its logarithm in the correlation."""
    a, b, angle = x[:, 1:-1, None], y[:, None, 1:-1], np.arcsin(rho)[:, None, None]
    squares, products = (a * a + b * b) / 2, a * b

    def density(at: Floats) -> Floats:
        exponent = (products * np.sin(at) - squares) / np.cos(at) ** 2
        return np.asarray(np.exp(np.maximum(exponent, -200)) / (2 * np.pi))

    corners = ndtr(x)[:, :, None] * ndtr(y)[:, None, :]
    slopes = np.zeros_like(corners)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        corners[:, 1:-1, 1:-1] += density(angle * (node + 1) / 2) * (angle * weight / 2)
    slopes[:, 1:-1, 1:-1] = density(angle) / np.cos(angle)
    cells, slopes = (np.diff(np.diff(table, axis=1), axis=2) for table in (corners, slopes))
    cells = np.maximum(cells, 1e-12)
    return cells, slopes / cells
