"""The kernel of the adaptive score: a regression in which each parent is a line or a curve.

It works on the family's own correlations with the sweep operator (Goodnight 1979).
"""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import in_place
from tetradic.scoring.scorer import score_family

RIDGE = 1e-10  # added to each variance, so that an exact relation has a finite score


class Additive(NamedTuple):
    columns: Ints
    correlation: Floats
    lines: Ints
    """Where each variable's own columns begin."""
    curves: Ints
    """Where the columns of each variable's curve begin, after all the lines."""
    costs: Floats
    """[effect, cause]: of a line."""
    charges: Floats
    """[effect, cause]: of each further column of a curve."""
    n: float
    members: Ints
    """The family's columns: the variable's, its parents' lines, and their curves."""
    spans: Ints
    """Where each parent's line and curve begin and end among the members, and if it is curved."""
    swept: Floats
    block: Ints
    room: Floats
    sums: Floats
    directions: Floats


LINE, LINE_END, CURVE, CURVE_END, CURVED = range(5)


def additive(
    correlation: Floats, lines: Ints, curves: Ints, costs: Floats, charges: Floats, n: float
) -> Additive:
    size, widest = len(costs), 2 * int(np.diff(lines).max()) + int(np.diff(curves).max())
    most = min(len(correlation), max(512, 4 * widest))
    return Additive(
        np.arange(size), correlation, lines, curves, costs, charges, float(n),
        np.zeros(most, np.int64), np.zeros((size, 5), np.int64), np.empty((most, most)),
        np.zeros(widest, np.int64), np.empty((widest, widest)), np.zeros((4, len(correlation))),
        np.empty((widest, most)),
    )  # fmt: skip


@in_place
def _sweep(a: Floats, size: int, first: int, last: int) -> None:
    """Regress on these members too. One that adds nothing to the others is left out."""
    for k in range(first, last):
        scale = 1 / a[k, k] if a[k, k] > 10 * RIDGE else 0.0
        for i in range(size):
            if i != k:
                slope = a[i, k] * scale
                for j in range(size):
                    a[i, j] -= slope * a[k, j]
                a[i, k] = slope
        for j in range(size):
            a[k, j] *= scale
        a[k, k] = -scale


@in_place
def _left(w: Additive, own: int, first: int, last: int, start: int, end: int) -> float:
    """log det of the residuals' covariance, if two runs of members were added or dropped."""
    size, a, volume = last - first + end - start, w.room, 0.0
    for i in range(size + own):
        member = first + i if i < last - first else start + i - (last - first)
        w.block[i] = member if i < size else i - size
        for j in range(i + 1):
            a[i, j] = w.swept[w.block[i], w.block[j]]
    for k in range(size + own):
        if k >= size:
            volume += math.log(max(a[k, k], RIDGE))
        scale = 1 / a[k, k] if abs(a[k, k]) > 10 * RIDGE else 0.0
        for i in range(k + 1, size + own):
            slope = a[i, k] * scale
            for j in range(k + 1, i + 1):
                a[i, j] -= slope * a[j, k]
    return volume


@in_place
def _enlist(w: Additive, starts: Ints, u: int, size: int) -> int:
    for column in range(starts[u], starts[u + 1]):
        if size < len(w.members):
            w.members[size] = column
        size += 1
    return size


@score_family.register(Additive)
@in_place
def regress(w: Additive, v: int, parents: Ints, gains: Floats) -> float:
    """With no room for `gains`, it only fits. The gains from further parents are estimates."""
    target, count, spans, a = int(w.columns[v]), len(parents), w.spans, w.swept
    size = own = _enlist(w, w.lines, target, count - count)
    for i in range(count):
        spans[i, LINE] = size
        spans[i, LINE_END] = size = _enlist(w, w.lines, int(w.columns[parents[i]]), size)
    used = size
    for i in range(count):
        spans[i, CURVE], spans[i, CURVED] = size, 0
        spans[i, CURVE_END] = size = _enlist(w, w.curves, int(w.columns[parents[i]]), size)
    for u in range(len(gains)):
        gains[u] = 0.0
    if size > len(w.members):
        return -1e15
    for i in range(size):
        for j in range(size):
            a[i, j] = w.correlation[w.members[i], w.members[j]]
        a[i, i] = 1 + RIDGE
    _sweep(a, size, own, used)
    left, cost = _left(w, own, own, own, own, own), 0.0
    while True:  # bend the line that gains most, while any gains
        best, most, after = -1, 0.0, left
        for i in range(count):
            first, last = spans[i, CURVE], spans[i, CURVE_END]
            if last > first and not spans[i, CURVED] and 4 * (used + last - first) < w.n:
                tried = _left(w, own, first, last, own, own)
                charge = (last - first) * w.charges[target, w.columns[parents[i]]]
                if w.n / 2 * (left - tried) - charge > most:
                    best, most, after = i, w.n / 2 * (left - tried) - charge, tried
        if best < 0:
            break
        _sweep(a, size, spans[best, CURVE], spans[best, CURVE_END])
        spans[best, CURVED], left = 1, after
        used += spans[best, CURVE_END] - spans[best, CURVE]
    if len(gains):
        _try_adding(w, v, own, size, used, gains)
    for i in range(count):
        u, first = w.columns[parents[i]], spans[i, CURVE]
        last = spans[i, CURVE_END] if spans[i, CURVED] else first
        charge = w.costs[target, u] + (last - first) * w.charges[target, u]
        cost += charge
        if len(gains):
            tried = _left(w, own, spans[i, LINE], spans[i, LINE_END], first, last)
            gains[parents[i]] = charge - w.n / 2 * (tried - left)
    return float(-w.n / 2 * left - cost)


@in_place
def _try_adding(w: Additive, v: int, own: int, size: int, used: int, gains: Floats) -> None:
    """Estimate each variable's gain from its columns' correlations with the residuals."""
    a, r, target = w.swept, w.correlation, int(w.columns[v])
    shared, explained, free, partial = w.sums[0], w.sums[1], w.sums[2], w.sums[3]
    width, lines = w.curves[-1], w.lines[-1]
    for c in range(width):
        explained[c], free[c] = 0.0, 1.0
    for j in range(own, size):
        if a[j, j] < 0:  # swept
            row = r[w.members[j]]
            for c in range(lines):
                partial[c] = a[j, j] * row[c]
            for i in range(own, j):
                if a[i, i] < 0:
                    slope, other = 2 * a[j, i], r[w.members[i]]
                    for c in range(lines):
                        partial[c] += slope * other[c]
            for c in range(lines):
                free[c] += partial[c] * row[c]
    for t in range(own):
        for j in range(t):  # so that the residuals of a variable's columns are uncorrelated
            w.room[t, j] = a[t, j]
            for k in range(j):
                w.room[t, j] -= w.room[t, k] * w.room[j, k] * w.room[k, k]
        variance = a[t, t]
        for c in range(size):
            partial[c] = (c == t) * 1.0 if c < own else -a[t, c] * (a[c, c] < 0)
        for j in range(t):
            slope = w.room[t, j] * w.room[j, j]
            variance -= slope * w.room[t, j]
            for c in range(size):
                partial[c] -= slope * w.directions[j, c]
        w.room[t, t] = 1 / variance if variance > 10 * RIDGE else 0.0
        for c in range(width):
            shared[c] = 0.0
        for j in range(size):
            slope = w.directions[t, j] = partial[j]
            if slope != 0:
                row = r[w.members[j]]
                for c in range(width):
                    shared[c] += slope * row[c]
        slope = w.room[t, t]
        for c in range(width):
            explained[c] += slope * shared[c] * shared[c]
    for i in range(len(gains)):
        u = w.columns[i]
        line = curve = room = 0.0
        for c in range(w.lines[u], w.lines[u + 1]):
            line += explained[c]
            room += free[c]
        for c in range(w.curves[u], w.curves[u + 1]):
            curve += explained[c]
        count = w.lines[u + 1] - w.lines[u]
        room = max(room / count, 10 * RIDGE)
        line, curve = line / room, curve / math.sqrt(max(room, 0.01))
        cost = w.costs[target, u]
        bend = (w.curves[u + 1] - w.curves[u]) * w.charges[target, u]
        if i != v and w.n * (line + curve) > cost and 2 * (used + count) <= max(w.n, 4):
            gains[i] = max(_gain(w.n, own, line), _gain(w.n, own, line + curve) - bend) - cost


@in_place
def _gain(n: float, own: int, explained: float) -> float:
    share = explained if explained < 0.9 else 1 - 0.01 / (explained - 0.8)  # it may pass 1
    return -n / 2 * (math.log1p(-share) if own == 1 else math.log1p(-share) - explained + share)
