"""Score tests of a fitted pure model: each is a χ² on one degree of freedom.

Each pools the evidence of all the tetrads that one cross-loading or correlated error would break.
"""

from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.sem.pure_measurement import Blocks, PureModel

# In a larger cluster, refitting absorbs too little of one correlated error to matter.
_LARGEST_ADJUSTED = 60


class Misfit(NamedTuple):
    loadings: Floats
    """[variable, latent]: for a cross-loading."""
    pairs: Floats
    """[variable, item]: for a correlated error."""


def misfit(model: PureModel) -> Misfit:
    """Of the model's own items."""
    q, p = _parts(model)
    leftover, owners = model.leftover, model.owners
    across = (leftover @ model.inverse_scores)[:, owners] * model.weights
    slopes = _sandwich(model) - q + across + across.T
    whole = q + p
    bare = np.outer(np.diag(whole), np.diag(whole)) + whole**2
    on_pairs = bare - np.outer(np.diag(p), np.diag(p)) - p**2
    on_loadings = np.outer(np.diag(q), np.diag(model.predicted))
    floor = 1e-4 * on_loadings + 1e-12
    for blocks in model.blocks():
        inverse, places = np.asarray(np.linalg.inv(blocks.information), float), blocks.places
        on_loadings[places] -= _absorbed_by_loadings(model, blocks, inverse)
        if places.shape[1] <= _LARGEST_ADJUSTED:
            on_pairs[places[:, :, None], places[:, None, :]] -= _absorbed(model, blocks, inverse)
    loadings = _statistics(model, leftover @ model.regression, on_loadings, floor)
    pairs = _statistics(model, slopes, on_pairs, 1e-5 * bare)
    loadings[np.arange(len(owners)), owners] = 0
    np.fill_diagonal(pairs, 0)
    return Misfit(loadings, pairs)


def explained(model: PureModel) -> Floats:
    """[column, latent]: the share of any column that a latent explains, as other items show it."""
    with_latents, variances = _with_predictions(model), np.diag(model.predicted)
    variances = np.tile(variances, (len(with_latents), 1))
    inverse = np.add(*_parts(model))
    pulls = model.weights[:, None] * model.regression[model.owners]
    own = pulls / np.diag(inverse)[:, None]
    with_latents[model.items] -= (model.sample * inverse).sum(axis=1)[:, None] * own
    variances[model.items] -= pulls * own
    return np.asarray(with_latents**2 / np.maximum(variances, 1e-4))


def misfit_if_added(model: PureModel, columns: Ints, homes: Ints) -> Misfit:
    """About what the tests would be for outside columns, if each measured its latent in `homes`."""
    inverse, predicted = np.add(*_parts(model)), model.predicted
    with_latents = _with_predictions(model)[columns]
    variances = np.maximum(np.diag(predicted), 1e-9)[homes, None]
    slopes = with_latents[np.arange(len(columns)), homes, None] / variances
    residual = np.maximum(1 - slopes**2 * variances, 0.01)

    def partial(observed: Floats, expected: Floats, own: Floats) -> Floats:
        left = residual * (own - expected**2 / variances)
        return _statistics(model, observed - slopes * expected, left, 1e-6 * np.abs(own))

    pulls = (model.weights[:, None] * model.regression[model.owners]).T[homes]
    rows = model.data.correlation[np.ix_(columns, model.items)]
    # Taking out what the sample leaves of the prediction spares the tests its sampling error.
    rows = rows - slopes * (model.leftover @ model.regression * model.errors[:, None]).T[homes]
    return Misfit(
        partial(with_latents, predicted[homes], np.diag(predicted)),
        partial(rows @ inverse, pulls, np.diag(inverse)),
    )


def _with_predictions(model: PureModel) -> Floats:
    return model.pooled(model.data.correlation[:, model.items] * model.weights) @ model.regression


def _parts(model: PureModel) -> tuple[Floats, Floats]:
    """Q and B T⁻¹ B'."""
    owners, outer = model.owners, np.outer(model.weights, model.weights)
    q = np.diag(1 / model.errors) - outer * (owners[:, None] == owners) / model.noise[owners]
    return q, outer * model.inverse_scores[owners][:, owners]


def _sandwich(model: PureModel) -> Floats:
    """Q S Q."""
    scaled = model.loadings / model.errors
    half = (
        model.sample / model.errors[:, None] - model.with_scores.T[model.owners] * scaled[:, None]
    )
    return np.asarray(half / model.errors - model.leftover[:, model.owners] * scaled)


def _absorbed_by_loadings(model: PureModel, blocks: Blocks, inverse: Floats) -> Floats:
    """The information on each cross-loading that refitting its cluster would take up."""
    size, own = blocks.places.shape[1], blocks.latents
    sides = blocks.q, blocks.q * model.weights[blocks.places][:, None, :]
    factors = model.predicted[own][:, None, :], model.regression[own][:, None, :]
    halves = slice(0, size), slice(size, None)
    terms = [
        (sides[i] @ inverse[:, halves[i], halves[j]] * sides[j]).sum(axis=2, keepdims=True)
        * (factors[i] * factors[j])
        for i in range(2)
        for j in range(2)
    ]
    return np.asarray(sum(terms))


def _absorbed(model: PureModel, blocks: Blocks, inverse: Floats) -> Floats:
    """The same for each correlated error within a cluster."""
    own, places, q, p, _ = blocks
    pulls = model.weights[places] * model.regression[own, own, None]
    with_loadings = q[:, :, None, :] * pulls[:, None, :, None]
    with_errors = q[:, :, None, :] * (q / 2 + p)[:, None, :, :]
    shared = np.concatenate([with_loadings, with_errors], axis=3)
    shared = shared + shared.transpose(0, 2, 1, 3)
    return np.asarray((shared @ inverse[:, None] * shared).sum(axis=3))


def _statistics(model: PureModel, slopes: Floats, information: Floats, floor: Floats) -> Floats:
    """Where next to no information is left, the parameter is not identified: there is no test."""
    usable = information > floor
    return np.asarray((model.data.n - 1) * slopes**2 * usable / np.where(usable, information, 1))
