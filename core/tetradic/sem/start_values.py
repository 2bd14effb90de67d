"""Starting values for a fit, in units in which every variable has a variance near 1."""

from __future__ import annotations

import math

import numpy as np

from tetradic.arrays import Floats
from tetradic.sem.discrepancy import Point, point_at
from tetradic.sem.ram import Equations

# How well a latent is guessed to correlate with the first component of its indicators.
_VALIDITY = 0.9


def guessed_moments(
    equations: Equations, correlation: Floats, deviations: Floats
) -> tuple[Floats, Floats]:
    """Correlations and scales of all variables. A latent's scale may be negative."""
    p, size = equations.measured, equations.size
    if p == size:
        return correlation, deviations
    paths = equations.paths_by(equations.cells.columns)
    effects = equations.cells.rows.tolist()
    weights = np.eye(size, p)
    known, waiting = set(range(p)), list(range(p, size))
    order = []
    while ready := [v for v in waiting if any(effects[at] in known for at in paths.get(v, ()))]:
        for latent in ready:
            children = [effects[at] for at in paths[latent] if effects[at] in known]
            own = [child for child in children if len(equations.paths_into[child]) == 1]
            parts = weights[own if len(own) > 1 else children]
            values, vectors = np.linalg.eigh(parts @ correlation @ parts.T)
            weights[latent] = vectors[:, -1] @ parts * (_VALIDITY / math.sqrt(values[-1]))
        known.update(ready)
        order += ready
        waiting = [latent for latent in waiting if latent not in known]
    guess = weights @ correlation @ weights.T
    np.fill_diagonal(guess, 1)

    scales = np.concatenate([deviations, np.ones(size - p)])
    variances = equations.matrices(equations.fixed)[1].diagonal()
    for latent in order:
        marker = next((at for at in paths[latent] if equations.fixed[at]), None)
        child = effects[paths[latent][0] if marker is None else marker]
        loading = math.copysign(max(abs(guess[child, latent]), 0.2), guess[child, latent])
        if marker is not None:
            scales[latent] = loading * scales[child] / equations.fixed[marker]
        elif variances[latent] > 0:
            scales[latent] = math.copysign(math.sqrt(variances[latent]), loading * scales[child])
    return guess, scales


def regressed(equations: Equations, correlation: Floats) -> Floats:
    """Each variable's regression on its parents. For a DAG this is the maximum likelihood."""
    by_count: dict[int, list[list[int]]] = {}
    for paths in equations.paths_into.values():
        by_count.setdefault(len(paths), []).append(paths)
    rows, columns, is_path = equations.cells
    values = np.zeros(len(rows))
    unexplained = np.ones(equations.size)
    for group in map(np.array, by_count.values()):
        parents, effects = columns[group], rows[group[:, :1]]
        with_effect = correlation[parents, effects]
        among = correlation[parents[:, :, None], parents[:, None, :]]
        values[group] = slopes = np.linalg.solve(among, with_effect[..., None])[..., 0]
        unexplained[effects[:, 0]] -= (slopes * with_effect).sum(axis=1)
    exogenous = np.ones(equations.size, bool)
    exogenous[list(equations.paths_into)] = False
    values = np.where(
        ~is_path & exogenous[rows] & exogenous[columns], correlation[rows, columns], values
    )
    return np.where(equations.is_variance, unexplained[rows], values)


def constrained(equations: Equations, values: Floats, factors: Floats) -> Floats:
    """The nearest values that respect what is fixed and what is equal."""
    free = values[equations.free]
    if (ties := equations.ties(factors)) is not None:
        free = ties @ (free @ ties / (ties * ties).sum(axis=0))
    values = equations.fixed * factors
    values[equations.free] = free
    return values


def feasible(equations: Equations, values: Floats, factors: Floats) -> Point | None:
    """A point near these values that implies proper covariances, if one is found."""
    for _ in range(40):
        values = constrained(equations, values, factors)
        point = point_at(equations, values)
        if point is not None and definite(point.errors, equations):
            return point
        values = np.where(equations.is_variance, 1.3 * np.abs(values) + 0.01, 0.7 * values)
    return point


def definite(errors: Floats, equations: Equations, slack: float = 0.0) -> bool:
    """Whether the errors that covary have a positive definite matrix."""
    joined = equations.joined
    try:
        np.linalg.cholesky(errors[joined[:, None], joined] + slack * np.eye(len(joined)))
    except np.linalg.LinAlgError:
        return False
    return True


def scattered(equations: Equations, values: Floats, rng: np.random.Generator) -> Floats:
    """Other values to start from, in which some variables have changed sign."""
    signs = rng.choice([-1.0, 1.0, 1.0], equations.size)
    rows, columns, _ = equations.cells
    moved = values * rng.uniform(0.3, 1.5, len(values)) * signs[rows] * signs[columns]
    shaken: Floats = moved + rng.normal(0, 0.1, len(values))
    return np.where(equations.is_variance, np.abs(moved), shaken)
