"""Tests of independence in an additive model, from the correlations of an expansion's columns."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.running.distributions import chi2_p, chi2_tail
from tetradic.scoring.basis import curve_columns, standardised
from tetradic.scoring.expansion import Expansion

_RIDGE = 1e-8
_CURVE_SHARE = 0.25  # of alpha, for each of the two directions
_MOST_CROSSED, _MOST_PRODUCTS = 5, 30
_CELLS = 2**21  # of the matrices that are solved at once


class AdditiveTester(Tester):
    """Given the curves of the others, is x related to y by a line, or is one a curve in the other?

    Each of the three questions is Wilks's Λ, and Bonferroni's rule joins them.
    """

    statistic = "χ²"
    cost = 1e-5

    def __init__(self, expansion: Expansion) -> None:
        self._x = x = expansion
        self.plain = bool(x.curves[-1] == x.curves[0] and not x.transformed.any())
        """Whether the data showed neither curves nor skew, so that a linear test would do."""
        self._last: tuple[Ints, Floats] = np.empty((0, 0), int), np.empty((4, 0))
        self._lines, self._curves = _padded(x.lines), _padded(x.curves)
        seen = np.isfinite(x.columns[x.lines[:-1]])
        self._seen = None if seen.all() else np.packbits(seen, axis=1)

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        return np.asarray(self._answers(queries)[0])

    def statistics(self, queries: Ints) -> Floats:
        return np.asarray(self._answers(queries)[1])

    def association(self, pairs: Ints) -> tuple[Floats, Floats]:
        p, chi2, strength, _ = self._answers(pairs)
        return p, np.where(chi2 == chi2, np.abs(strength), np.nan)

    def relations(self, queries: Ints) -> tuple[Floats, Floats, list[str | None]]:
        p, _, strength, curved = self._answers(queries)
        return p, strength, ["curve" if flag else "line" for flag in curved.tolist()]

    def robust(self, query: list[int]) -> float:
        """A p from the rows, which allows for unequal spread, heavy tails and some interactions.

        It is a score test of the products of residuals (Shah and Peters 2020). 0 if too large.
        """
        rows = self._x.columns
        x, x_curve, y, y_curve, lines, curves = (
            rows[table[own][table[own] >= 0]]
            for own in ([query[0]], [query[1]], query[2:])
            for table in (self._lines, self._curves)
        )
        seen = np.isfinite(x[0] + y[0] + lines.sum(axis=0))
        x, x_curve, y, y_curve, lines, curves = (
            part[:, seen] for part in (x, x_curve, y, y_curve, lines, curves)
        )
        given = np.vstack([np.ones(x.shape[1]), lines, curves])
        if len(query) > 3:
            fitted = standardised(
                np.vstack([x[0], y[0]]) - _residuals(np.vstack([x[0], y[0]]), given)
            )
            some = np.vstack([fitted, lines[:_MOST_CROSSED]])
            first, second = np.triu_indices(len(some), 1)
            given = np.vstack([given, *map(curve_columns, fitted), some[first] * some[second]])
        if len(x) * len(y) > _MOST_PRODUCTS or 3 * len(given) > given.shape[1]:
            return 0.0
        x, x_curve, y, y_curve = (_residuals(part, given) for part in (x, x_curve, y, y_curve))
        p = [_unrelated(x, y) / (1 - _CURVE_SHARE * (bool(len(x_curve)) + bool(len(y_curve))))]
        for a, curve, b in ((x, x_curve, y), (y, y_curve, x)):
            if len(curve):
                p.append(_unrelated(np.vstack([a, curve]), b) / _CURVE_SHARE)
        return min(*p, 1.0)

    def _answers(self, queries: Ints) -> Floats:
        """Rows of p, χ², strength, and whether a curve gave them."""
        if np.array_equal((last := self._last)[0], queries):  # a statistic is asked for after its p
            return last[1].copy()
        width = queries.shape[1] * (self._lines.shape[1] + self._curves.shape[1])
        step = max(_CELLS // width**2, 1)
        blocks = [self._block(queries[i : i + step]) for i in range(0, len(queries), step)]
        self._last = last = queries.copy(), np.hstack([np.empty((4, 0)), *blocks])
        return last[1].copy()

    def _cases(self, queries: Ints) -> Floats:
        """With gaps, only the rows that have all of a query's variables count."""
        if self._seen is None:
            return np.full(len(queries), float(self._x.n))
        whole = np.unpackbits(np.bitwise_and.reduce(self._seen[queries], axis=1), axis=1)
        return np.asarray(whole.sum(axis=1) * (self._x.n / self._x.columns.shape[1]))

    def _block(self, queries: Ints) -> Floats:
        count, rest = len(queries), queries[:, 2:]
        given = np.concatenate([self._lines[rest], self._curves[rest]], axis=2).reshape(count, -1)
        own = [table[queries[:, end]] for end in (0, 1) for table in (self._lines, self._curves)]
        parts = [_trimmed(part) for part in (*own, given)]
        columns, ends = np.hstack(parts), np.cumsum([0, *(part.shape[1] for part in parts)])
        real, k = columns >= 0, ends[4]
        r = self._x.correlation[columns[:, :, None], columns[:, None, :]]
        r *= real[:, :, None] & real[:, None, :]
        r[:, range(ends[5]), range(ends[5])] = 1 + _RIDGE
        left = r[:, :k, :k]
        if ends[5] > k:
            left = left - r[:, :k, k:] @ np.linalg.solve(r[:, k:, k:], r[:, k:, :k])
        x, x_curve, y, y_curve = (np.arange(ends[i], ends[i + 1]) for i in range(4))
        cases = self._cases(queries)
        freedom = cases - 1 - real[:, k:].sum(axis=1)

        def volume(block: Ints) -> Floats:
            return np.asarray(np.linalg.slogdet(left[:, block[:, None], block])[1])

        def wilks(a: Ints, b: Ints) -> Floats:
            lost = np.maximum(volume(a) + volume(b) - volume(np.concatenate([a, b])), 0)
            ranks = real[:, a].sum(axis=1), real[:, b].sum(axis=1)
            df = ranks[0] * ranks[1] * (freedom > sum(ranks))
            chi2 = np.maximum(freedom - (sum(ranks) + 1) / 2, 0) * lost
            return np.array([chi2_tail(chi2, df.astype(float)), chi2, lost, df])

        p, chi2, lost, df = line = wilks(x, y)
        bends = [(real[:, x_curve].any(axis=1), np.r_[x, x_curve], y)]
        bends += [(real[:, y_curve].any(axis=1), x, np.r_[y, y_curve])]
        p = p / (1 - _CURVE_SHARE * (1.0 * bends[0][0] + bends[1][0]))
        curved, best = np.zeros(count, bool), np.zeros(count)
        for has, a, b in bends:
            if has.any():
                curve = wilks(a, b)
                p = np.where(has, np.minimum(p, curve[0] / _CURVE_SHARE), p)
                gain = curve[1] - line[1] - (curve[3] - df) * np.log(np.maximum(cases, 2))
                better = has & (gain > best) & (curve[3] > 0)
                chi2, lost, best = np.where(better, [*curve[1:3], gain], [chi2, lost, best])
                curved |= better
        signed = ~curved & (df == 1) & (left[:, 0, ends[2]] < 0)
        strength = np.sqrt(-np.expm1(-lost)) * np.where(signed, -1, 1)
        return np.array([np.minimum(p, 1), np.where(df, chi2, np.nan), strength, curved])


def _residuals(rows: Floats, given: Floats) -> Floats:
    products = given @ given.T
    products += 1e-9 * np.diag(products.diagonal() + 1)
    return np.asarray(rows - np.linalg.solve(products, given @ rows.T).T @ given)


def _unrelated(x: Floats, y: Floats) -> float:
    products = (x[:, None] * y).reshape(-1, x.shape[1])
    ones = np.ones((1, x.shape[1]))
    return chi2_p(float((ones - _residuals(ones, products)).sum()), len(products))


def _padded(starts: Ints) -> Ints:
    """Each variable's columns, filled out with −1."""
    columns = starts[:-1, None] + np.arange(np.diff(starts).max())
    return np.where(columns < starts[1:, None], columns, -1)


def _trimmed(columns: Ints) -> Ints:
    most = int((columns >= 0).sum(axis=1).max())
    return np.asarray(-np.sort(-columns, axis=1)[:, :most])
