"""DirectLiNGAM (Shimizu and others 2011), with Hyvärinen and Smith's pairwise measure."""

import math
from typing import Any

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.table import Table
from tetradic.graph.mixed import Graph
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.scoring.basis import sample_rows, standardised
from tetradic.scoring.canonical_order import CanonicalOrder
from tetradic.scoring.negentropy import non_normality

_MOST_ROWS = 50_000


def direct_lingam(problem: Problem) -> Graph:
    """Order the variables, and give each the parents that the score picks from those before it."""
    table, ranked = problem.data, CanonicalOrder(problem)
    assert isinstance(table, Table)
    columns = standardised(table.values.T, table.weights)
    rows = sample_rows(table, columns, np.arange(ranked.size + 1), _MOST_ROWS)
    order, normal = _causal_order(columns[ranked.columns][:, rows], ranked)
    _, deviations, correlation = table.moments
    names, coefficients = problem.names, {}
    for place, v in enumerate(order):
        causes, effect = ranked.columns[_parents(ranked, v, order[:place])], ranked.columns[v]
        slopes = np.linalg.lstsq(correlation[np.ix_(causes, causes)], correlation[causes, effect])[
            0
        ]
        for a, slope in zip(causes, slopes * deviations[effect] / deviations[causes], strict=True):
            coefficients[names[a], names[effect]] = float(slope)
    doubtful = {names[ranked.columns[v]] for v in normal}
    if count := sum({a, b} <= doubtful for a, b in coefficients):
        current().warn(
            f"The noise passes as normal at both ends of {count} of {len(coefficients)} edges, so "
            "direct-lingam cannot tell their direction. The default search leaves such edges open."
        )
    reasons = dict.fromkeys(coefficients, "shape")
    return Graph(names, coefficients, coefficients=coefficients, directed_by=reasons)


def _negentropies(u: Floats) -> Floats:
    """Of standardised rows, by the maximum-entropy approximation."""
    ones = np.full(u.shape[1], 1 / u.shape[1], u.dtype)
    grown = np.exp(u.clip(-80, 80))
    grown += 1 / grown
    heavy = np.log(grown, out=grown) @ ones - math.log(2)
    bell = u * u
    bell *= -0.5
    skew = np.einsum("ij,ij->i", u, np.exp(bell, out=bell)) / u.shape[1]
    return np.asarray(79.047 * (heavy - 0.37457) ** 2 + 7.4129 * skew**2)


class _Doubts:
    """For pairs (a, b), the squared evidence that b comes before a."""

    def __init__(self, rest: Floats) -> None:
        self._rest: Any = rest.astype(np.float32)
        self._own, self._r = _negentropies(self._rest), rest @ rest.T / rest.shape[1]

    def __call__(self, a: Ints, b: Ints) -> Floats:
        r = self._r[a, b].astype(np.float32)[:, None]
        x, y, scale = self._rest[a], self._rest[b], 1 / np.sqrt(np.maximum(1 - r * r, 1e-7))
        forward = self._own[a] + _negentropies((y - r * x) * scale)
        backward = self._own[b] + _negentropies((x - r * y) * scale)
        return np.asarray(np.minimum(forward - backward, 0) ** 2)


def _causal_order(rest: Floats, ranked: CanonicalOrder) -> tuple[list[int], list[int]]:
    """Take the variable least in doubt as a cause of the rest, regress it out, and repeat.

    Also returns the variables whose noise passes as normal. A doubt is a sum of squares, so the
    term that was largest last time bounds it, and most candidates need no more.
    """
    run, left, accusers = current(), np.arange(ranked.size), np.arange(ranked.size)
    order: list[int] = []
    normal = []
    while len(left) and not run.expired():
        run.report("Ordering the variables", len(order), ranked.size)
        rest, tiers = standardised(rest), ranked.tiers[left]
        free = ~ranked.required[np.ix_(left, left)].any(axis=1)
        in_time = free & ~(tiers[:, None] > tiers).any(axis=1)
        ready = np.flatnonzero(in_time if in_time.any() else free)
        doubts, everyone = _Doubts(rest), np.arange(len(left))
        bounds = doubts(ready, left.searchsorted(accusers[left[ready]]).clip(max=len(left) - 1))
        first, least = int(ready[0]), math.inf
        for i in np.argsort(bounds, kind="stable").tolist():
            if bounds[i] >= least or run.expired():
                break
            terms = doubts(np.full(len(left), ready[i]), everyone)
            accusers[left[ready[i]]] = left[terms.argmax()]
            if terms.sum() < least:
                first, least = int(ready[i]), float(terms.sum())
        order.append(int(left[first]))
        noise, rest, left = rest[first], np.delete(rest, first, 0), np.delete(left, first)
        normal += [] if non_normality(noise) else order[-1:]
        rest -= np.outer(rest @ noise / len(noise), noise)
    return order, normal


def _parents(ranked: CanonicalOrder, v: int, earlier: list[int]) -> list[int]:
    """Add or drop the parent that gains most, while any gains."""
    parents, free = set(np.flatnonzero(ranked.required[v]).tolist()), np.zeros(ranked.size, bool)
    free[earlier] = True
    free &= ~(ranked.required[v] | ranked.forbidden[v])
    while not current().expired():
        gains = np.where(free, ranked.scorer.family(v, sorted(parents))[1], 0)
        if len(parents) >= ranked.most_parents:
            gains[[u for u in earlier if u not in parents]] = 0
        if gains.max() <= ranked.scorer.tolerance:
            break
        parents ^= {int(gains.argmax())}
    return sorted(parents)
