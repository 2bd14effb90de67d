"""The uncertainty of a found graph's directions, by averaging over all causal orders.

Each order of the variables around the cause is weighted by the BIC of all the linear DAGs that
agree with it, as in Koivisto and Sood's dynamic programme. An order gives the effect by adjusting
for whatever precedes the cause. A set of variables is the bits of an integer.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints

MOST_VARIABLES = 12
EDGE_ODDS = 0.15
"""The prior odds of an edge."""
_WINDOW = 0.15
"""Occam's window: a set that is less probable than this share of the best one is left out."""
_POINTS = 201


class Neighbourhood(NamedTuple):
    """Variables are rows of `correlation`. The `free` ones end with the cause and the outcome."""

    correlation: Floats
    n: int
    free: list[int]
    parents: list[list[int]]
    """For each free variable, its parents outside them, which it keeps."""
    precedes: Bools
    """Free × free: the orders that are settled."""
    forbidden: Bools
    """Free × free: the edges that are ruled out."""


def _residual(correlation: Floats, kept: Sequence[int], given: Sequence[int]) -> Floats:
    across = correlation[np.ix_(given, kept)]
    slopes = np.linalg.lstsq(correlation[np.ix_(given, given)], across)[0]
    return np.asarray(correlation[np.ix_(kept, kept)] - across.T @ slopes)


def _given_each_subset(matrix: Floats, last: int) -> Floats:
    """The covariance of the last variables, given each subset of the others."""
    stack = matrix[None]
    while stack.shape[1] > last:
        pivot, rest = np.maximum(stack[:, :1, :1], 1e-9), stack[:, 1:, 1:]
        stack = np.concatenate([rest, rest - stack[:, 1:, :1] * stack[:, :1, 1:] / pivot])
    return stack


def _bits(members: Bools) -> int:
    return sum(1 << int(v) for v in np.flatnonzero(members))


def _placings(around: Neighbourhood, sets: Ints, sizes: Ints) -> Floats:
    """Variables × sets: the log weight of a variable's coming straight after just that set."""
    free, n = around.free, around.n
    weights = np.full((len(free), len(sets)), -np.inf)
    for v, own in enumerate(weights):
        matrix = _residual(
            around.correlation, [*free[:v], *free[v + 1 :], free[v]], around.parents[v]
        )
        left, others = _given_each_subset(matrix, 1)[:, 0, 0], sets[sets >> v & 1 == 0]
        own[others] = -n / 2 * np.log(np.maximum(left, 1e-12))
        own += sizes * np.log(EDGE_ODDS / n**0.5)
        own[sets & _bits(around.forbidden[:, v]) > 0] = -np.inf
        for u in range(len(free)):  # the parents are any subset
            halves = own.reshape(-1, 2, 1 << u)
            halves[:, 1] = np.logaddexp(halves[:, 0], halves[:, 1])
        needed = _bits(around.precedes[:, v])
        own[(sets & needed != needed) | (sets >> v & 1 == 1)] = -np.inf
    return weights


def predecessors(around: Neighbourhood) -> Floats:
    """For each set without the cause, the probability that just those variables precede it."""
    count = len(around.free)
    sets, each = np.arange(1 << count), np.arange(count)[:, None]
    sizes = (sets >> each & 1).sum(axis=0)
    placings, (first, rest) = _placings(around, sets, sizes), np.full((2, len(sets)), -np.inf)
    first[0] = rest[-1] = 0
    for size in range(count):
        grown, shrunk = sets[sizes == size + 1], sets[sizes == count - size - 1]
        fewer = grown ^ 1 << each
        first[grown] = np.logaddexp.reduce(first[fewer] + placings[each, fewer])
        rest[shrunk] = np.logaddexp.reduce(placings[each, shrunk] + rest[shrunk | 1 << each])
    cause = 1 << count - 2
    before = sets[sets & cause == 0]
    return np.asarray(np.exp(first[before] + placings[-2, before] + rest[before | cause] - rest[0]))


def _slopes(blocks: Floats, n: int) -> tuple[Floats, Floats]:
    """With their standard errors, from the 2 × 2 covariances of cause and outcome."""
    spread = np.maximum(blocks[:, 0, 0], 1e-12)
    slopes = blocks[:, 0, 1] / spread
    return slopes, np.sqrt(np.maximum(blocks[:, 1, 1] / spread - slopes**2, 0) / n)


def _limits(weights: Floats, slopes: Floats, errors: Floats, tails: Sequence[float]) -> Floats:
    """The quantiles of a mixture of normal distributions."""
    top = np.argsort(-weights, kind="stable")[:300]
    grid = np.array([NormalDist().inv_cdf((k + 0.5) / _POINTS) for k in range(_POINTS)])
    points = (slopes[top, None] + errors[top, None] * grid).ravel()
    order = np.argsort(points)
    mass = np.repeat(weights[top], _POINTS)[order].cumsum()
    return np.asarray(points[order[np.searchsorted(mass, np.multiply(tails, mass[-1]))]])


def over_orders(
    around: Neighbourhood, given: Sequence[int], tails: Sequence[float], own: Floats
) -> Floats:
    """The limits of the standardised slope over all orders, always adjusting for `given`.

    `own` has a row of limits for each effect that the graph allows. An order counts towards the
    nearest of them.
    """
    blocks = _given_each_subset(_residual(around.correlation, around.free, given), 2)
    # In the second half of the sets the outcome comes first, so there is no effect.
    slopes, errors = (np.append(x, 0 * x) for x in _slopes(blocks, around.n))
    weights = predecessors(around)
    likely = np.flatnonzero(weights >= _WINDOW * weights.max())
    nearest, limits = np.abs(slopes[likely, None] - own.mean(axis=1)).argmin(axis=1), own.copy()
    for row in set(nearest.tolist()):
        sets = likely[nearest == row]
        limits[row] = _limits(weights[sets], slopes[sets], errors[sets], tails)
    return limits


def in_one_order(around: Neighbourhood, given: Sequence[int], tails: Sequence[float]) -> Floats:
    """The limits of the standardised slope, adjusting for just these."""
    block = _residual(around.correlation, around.free[-2:], given)
    return _limits(np.ones(1), *_slopes(block[None], around.n), tails)
