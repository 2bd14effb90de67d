"""Maximum likelihood for a pure measurement model whose latents covary freely.

Given loadings and error variances, the latents' covariances have a closed form. What is left of
the information matrix then has one block a cluster, so a fit costs little more than a product of
matrices. With B the Bartlett weights and T the covariances of their scores, the model's inverse
is Q + B T⁻¹ B', where Q too has one block a cluster.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.clustering import Clusters
from tetradic.constraints.tetrads import ChiSquare
from tetradic.data.covariance import Covariance
from tetradic.sem.optimiser import Schedule, minimise

LEAST_ERROR = 0.002
"""The floor on an error variance, as a share of the indicator's variance."""


class Blocks(NamedTuple):
    """The clusters of one size, stacked."""

    latents: Ints
    places: Ints
    q: Floats
    """Q's blocks."""
    p: Floats
    """The blocks of B T⁻¹ B'."""
    information: Floats
    """From one case, on the loadings and then the error variances."""


class PureModel:
    """The model at some loadings and error variances. Arrays run over `items`, or over latents."""

    def __init__(self, data: Covariance, clusters: Clusters, loadings: Floats, errors: Floats):
        self.data, self.clusters = data, [list(cluster) for cluster in clusters]
        self.sizes = np.array([len(cluster) for cluster in clusters])
        self.items = np.concatenate(self.clusters)
        self.owners = np.repeat(np.arange(len(clusters)), self.sizes)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self.sample = data.correlation.take(self.items, axis=0).take(self.items, axis=1)
        precision = np.add.reduceat(loadings**2 / errors, self._starts)
        weights = loadings / errors / precision[self.owners]
        with_scores = self.pooled(self.sample * weights)
        scores = self.pooled(with_scores.T * weights)
        scale = np.sqrt(np.diag(scores))
        self.loadings, self.errors = loadings * scale[self.owners], errors
        self.weights = weights / scale[self.owners]
        self.with_scores = with_scores / scale
        """Each item's covariance with each Bartlett score. The scores have variance 1."""
        self.scores = scores / np.outer(scale, scale)
        self.noise = 1 / (precision * scale**2)
        """The error variance of each score."""
        self.latents = self.scores - np.diag(self.noise)
        self.discrepancy = float(
            np.log(errors).sum() - np.log(self.noise).sum() + np.linalg.slogdet(self.scores)[1]
        ) + float((1 / errors).sum() - (1 / self.noise).sum() + len(clusters))

    def pooled(self, matrix: Floats) -> Floats:
        """Columns summed by cluster."""
        return np.add.reduceat(matrix, self._starts, axis=1)

    @cached_property
    def inverse_scores(self) -> Floats:
        return np.linalg.inv(self.scores + 1e-12 * np.eye(len(self.scores)))

    @cached_property
    def regression(self) -> Floats:
        """[score, latent]: the best prediction of each latent."""
        return np.asarray(self.inverse_scores @ self.latents)

    @cached_property
    def predicted(self) -> Floats:
        """The covariances of those predictions."""
        return np.asarray(self.latents @ self.regression)

    @cached_property
    def leftover(self) -> Floats:
        """Q S B: the residual covariance of each item with each Bartlett score."""
        expected = self.loadings[:, None] * self.scores[self.owners]
        return np.asarray((self.with_scores - expected) / self.errors[:, None])

    def blocks(self) -> Iterator[Blocks]:
        for size in np.unique(self.sizes):
            own = np.flatnonzero(self.sizes == size)
            places, cell = self._starts[own, None] + np.arange(size), (own, own, None, None)
            b = self.weights[places]
            outer = b[:, :, None] * b[:, None, :]
            scaling = outer / self.noise[own, None, None]
            q = np.eye(size) / self.errors[places][:, None, :] - scaling
            p = outer * self.inverse_scores[cell]
            information = np.empty((len(own), 2 * size, 2 * size))
            # The latent's scale is arbitrary; `scaling` holds it still.
            information[:, :size, :size] = q * self.predicted[cell] + scaling
            information[:, :size, size:] = mixed = q * b[:, None, :] * self.regression[cell]
            information[:, size:, :size] = mixed.transpose(0, 2, 1)
            information[:, size:, size:] = q * (q / 2 + p)
            yield Blocks(own, places, q, p, information + 1e-7 * np.eye(2 * size))

    def step(self, last_fall: float) -> tuple[Floats, float]:
        """Fisher scoring's change to the loadings and errors, and the fall that it predicts."""
        mine = np.arange(len(self.items)), self.owners
        loadings, errors = self.loadings, self.errors
        residual = 1 - 2 * loadings * self.with_scores[mine] + loadings**2
        unexplained = (residual - errors + loadings**2 * self.noise[self.owners]) / errors**2
        across = (self.leftover @ self.inverse_scores)[mine] * self.weights
        slopes = np.array([(self.leftover @ self.regression)[mine], unexplained / 2 + across])
        held = np.array([errors < 0, (errors <= LEAST_ERROR) & (slopes[1] < 0)])
        change = np.empty_like(slopes)
        for _, places, _, _, information in self.blocks():
            walls = 1e12 * np.hstack(list(held[:, places]))[:, None] * np.eye(information.shape[1])
            solved = np.linalg.solve(
                information + walls, np.hstack(list(slopes[:, places]))[..., None]
            )
            change[:, places] = np.split(solved[..., 0], 2, axis=1)
        fall = float((change * slopes).sum())
        # A cluster that the data barely determine must not hold the others back.
        longest = np.maximum.reduceat(np.abs(change).max(axis=0), self._starts)
        return change / np.maximum(longest / 0.25, 1)[self.owners], fall

    def moved(self, step: Floats) -> PureModel:
        errors = np.maximum(self.errors + step[1], LEAST_ERROR)
        return PureModel(self.data, self.clusters, self.loadings + step[0], errors)

    def fitted(self, tolerance: float = 0.02) -> PureModel:
        """The maximum, to within about this much χ²."""
        least = tolerance / self.data.n
        schedule = Schedule(least, 60, shrink=0.4, tries=7, armijo=0, least_fall=least / 10)
        return minimise(self, schedule)[0]

    def without(self, items: Collection[int], least: int) -> PureModel | None:
        """Refitted without these items, and without the clusters left with fewer than `least`."""
        clusters = [[x for x in cluster if x not in items] for cluster in self.clusters]
        if not (clusters := [cluster for cluster in clusters if len(cluster) >= least]):
            return None
        return fit_pure(self.data, clusters, self)

    @cached_property
    def noise_variances(self) -> Floats:
        """The sampling variance of `noise`, which is independent of `scores`."""
        variances = np.empty(len(self.sizes))
        for own, places, _, _, information in self.blocks():
            slopes = np.hstack([np.zeros(places.shape), self.weights[places] ** 2])[..., None]
            variances[own] = (slopes * np.linalg.solve(information, slopes)).sum(axis=(1, 2))
        return variances / self.data.n

    @property
    def standardised(self) -> Floats:
        """The loadings on latents of variance 1."""
        return np.asarray(self.loadings * np.sqrt(np.maximum(1 - self.noise, 0))[self.owners])

    def chi_square(self) -> ChiSquare | None:
        """The likelihood-ratio test of the model, where there is one."""
        size, count = len(self.items), len(self.sizes)
        df = size * (size + 1) // 2 - 2 * size - count * (count - 1) // 2
        if df < 1 or size >= self.data.n:
            return None
        saturated = np.linalg.slogdet(self.sample)[1] + size
        return ChiSquare.of((self.data.n - 1) * (self.discrepancy - saturated), df)


def fit_pure(data: Covariance, clusters: Clusters, start: PureModel | None = None) -> PureModel:
    """Fit clusters of two or more columns. A part of one of `start`'s begins from its estimates."""
    owners, values = np.full(len(data.names), -1), np.empty((2, len(data.names)))
    if start is not None:
        owners[start.items], values[:, start.items] = start.owners, (start.loadings, start.errors)
    for cluster in map(list, clusters):
        if not owners[cluster].max() == owners[cluster].min() >= 0:
            values[:, cluster] = _principal_axis(data.correlation[np.ix_(cluster, cluster)])
    loadings, errors = values[:, np.concatenate(clusters)]
    return PureModel(data, clusters, loadings, errors).fitted()


def _principal_axis(block: Floats) -> tuple[Floats, Floats]:
    np.fill_diagonal(block, 0)
    np.fill_diagonal(block, np.abs(block).max(axis=0) + 1e-3)
    values, vectors = np.linalg.eigh(block)
    loadings = vectors[:, -1] * np.sqrt(values[-1])
    return loadings, np.maximum(1 - loadings**2, 0.1)
