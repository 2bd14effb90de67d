"""The first step for ordinal data (Muthén 1984): each variable's regression on the covariates.

That is a probit regression for an ordinal item, and a linear one otherwise. As in lavaan,
information is estimated by the outer products of the rows' scores.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from tetradic.arrays import Bools, Floats, Ints
from tetradic.sem.polychoric import FAR, normal_density
from tetradic.sem.survey.samples import keep_going


class Margin(NamedTuple):
    """Arrays run over kinds of row: an item's levels and then its gaps, or else the rows."""

    estimates: Floats
    """Thresholds and slopes; or the intercept, slopes and variance."""
    levels: int
    """0 if it is continuous."""
    kinds: Ints
    """Each row's kind."""
    seen: Bools
    """Which rows have a value."""
    place: Floats
    """2 × kinds: the bounds on the standard normal error; or else the error and its log scale."""
    jacobians: Floats
    """2 × kinds × estimates: the derivatives of `place`."""
    influence: Floats
    """Kinds × estimates: what one case adds to each."""


def ordinal_margin(codes: Ints, levels: int, x: Floats, weights: Floats) -> Margin:
    """Gaps have the code `levels`. Raises LinAlgError if the estimates do not exist."""
    seen, cases = codes < levels, np.bincount(codes, weights, levels + 1)
    below = cases[:-1].cumsum()
    estimates = np.concatenate([ndtri(below[:-1] / below[-1]), np.zeros(x.shape[1])])
    kinds: Ints = np.arange(len(codes))
    level = codes
    if not x.shape[1]:
        kinds, level = codes, np.arange(levels + 1)
        x, weights = np.empty((levels + 1, 0)), np.asarray(cases, np.float64)
    weights = weights * (level < levels)
    inner = np.array([(level > 0) & (level < levels), level < levels - 1])
    jacobians = np.array(
        [np.hstack([level[:, None] == np.arange(1, levels) - k, -x]) for k in (0, 1)]
    )
    jacobians = jacobians * inner[:, :, None]
    for _ in range(100):
        place = np.where(inner, (jacobians @ estimates).clip(-FAR, FAR), [[-FAR], [FAR]])
        pulls = normal_density(place) * [[-1], [1]] / interval(place)
        scores = np.einsum("ck,cke->ke", pulls, jacobians)
        outer = (scores.T * weights) @ scores
        if not x.shape[1]:
            break
        keep_going()
        hessian = outer + ((jacobians.mT * (weights * pulls * place)[:, None]) @ jacobians).sum(0)
        step = np.linalg.solve(hessian, weights @ scores)
        if np.abs(step).max() < 1e-9:
            break
        while (np.diff((estimates + step)[: levels - 1]) <= 0).any():
            step /= 2
        estimates = estimates + step
    else:
        raise np.linalg.LinAlgError("the covariates separate the levels")
    influence = scores @ np.linalg.inv(outer) * (level < levels)[:, None]
    return Margin(estimates, levels, kinds, seen, place, jacobians, influence)


def interval(bounds: Floats) -> Floats:
    """The normal probability between two bounds, from the tail in which it is accurate."""
    sign = np.where(bounds[0] > 0, -1.0, 1.0)
    return np.asarray(np.maximum(sign * (ndtr(sign * bounds[1]) - ndtr(sign * bounds[0])), 1e-40))


def continuous_margin(values: Floats, x: Floats, weights: Floats) -> Margin:
    seen = ~np.isnan(values)
    design, weights = np.column_stack([np.ones(len(x)), x]), weights * seen
    values = np.where(seen, values, 0)
    slopes = np.linalg.solve((design.T * weights) @ design, (design.T * weights) @ values)
    residuals = (values - design @ slopes) * seen
    variance = weights @ residuals**2 / weights.sum()
    z = residuals / np.sqrt(variance)
    jacobians = np.zeros((2, len(z), len(slopes) + 1))
    jacobians[0] = np.column_stack([-design / np.sqrt(variance), -z / (2 * variance)])
    jacobians[1, :, -1] = 1 / (2 * variance)
    scores = -(z[:, None] * jacobians[0] + jacobians[1]) * seen[:, None]
    influence = scores @ np.linalg.inv((scores.T * weights) @ scores)
    place = np.array([z, np.full(len(z), np.log(variance) / 2)])
    estimates = np.append(slopes, variance)
    return Margin(estimates, 0, np.arange(len(z)), seen, place, jacobians, influence)
