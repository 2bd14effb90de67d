"""Residual iterative conditional fitting (Drton, Eichler and Richardson), for correlated errors."""

import numpy as np

from tetradic.arrays import Floats
from tetradic.running import current
from tetradic.sem.discrepancy import Point
from tetradic.sem.ram import Equations

_SWEEPS = 20
_TOLERANCE = 1e-4


def conditionally_fitted(equations: Equations, sample: Floats, start: Point) -> Floats:
    """Values near the maximum for a plain model. Each step is a regression and cannot lose."""
    edges, covaries = equations.matrices(equations.present.astype(float)) > 0
    np.fill_diagonal(covaries, False)
    if ((edges | edges.T) & covaries).any():  # with a bow, the regressions can be singular
        return start.values
    joined = equations.joined
    paths, errors = start.paths.copy(), start.errors.copy()
    identity = np.eye(equations.size)
    for _ in range(_SWEEPS):
        before = equations.values(paths, errors)
        inverse = np.linalg.inv(errors[np.ix_(joined, joined)])
        for at, node in enumerate(joined):
            parents, spouses = np.flatnonzero(edges[node]), np.flatnonzero(covaries[node, joined])
            others = inverse - np.outer(inverse[at], inverse[at] / inverse[at, at])
            # The other errors, decorrelated, join the parents as regressors.
            decorrelated = others[spouses] @ (identity[joined] - paths[joined])
            regressors = np.vstack([identity[parents], decorrelated])
            moments = regressors @ sample
            slopes = np.linalg.solve(moments @ regressors.T, moments[:, node])
            paths[node, parents], covariances = slopes[: len(parents)], slopes[len(parents) :]
            errors[node, joined[spouses]] = errors[joined[spouses], node] = covariances
            residual = sample[node, node] - slopes @ moments[:, node]
            column = covariances @ others[spouses]
            errors[node, node] = residual + column[spouses] @ covariances
            column[at] = -1
            inverse = others + np.outer(column, column / residual)
        if np.abs(equations.values(paths, errors) - before).max() < _TOLERANCE:
            break
        if current().expired():
            break
    return equations.values(paths, errors)
