"""Tests by regression, for variables of several columns and for tables with gaps."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.data.covariance import covariance_of
from tetradic.data.encoding import Design, embed
from tetradic.data.table import Table
from tetradic.running.distributions import chi2_tail
from tetradic.running.kernels import kernel, reassociating, sized
from tetradic_plugins.fisher_z.partial_correlation import PartialCorrelations

_DETERMINED = 1e-11  # a share of a column's sum of squares that is rounding error


class Regressions(NamedTuple):
    """For each query, how x's and y's residuals are related, on the rows complete for it."""

    wilks: Floats
    """Λ: the share of y's generalised residual variance that x leaves unexplained."""
    sign: Floats
    x_rank: Floats
    y_rank: Floats
    freedom: Floats
    """The number of cases, less 1 for the mean and less the rank of the given columns."""


class RegressionTester(Tester):
    """Each query starts from the whole table's cross-products and takes out its rows with gaps."""

    threadsafe = True

    def __init__(self, embedding: Design) -> None:
        table, self._starts, _ = embedding
        self.most_given = table.n - 4
        size = len(table.names)
        # A last column of ones carries the means and the number of cases.
        if table.complete:
            self._columns, missing = np.empty((0, 0)), np.empty((len(self._starts) - 1, 0), bool)
            self._products = np.pad(table.moments[2], (0, 1))
            self._products[size, size] = table.n
        else:
            self._columns, gaps = _zero_filled(table)
            self._products = self._columns @ self._columns.T
            missing = gaps[self._starts[:-1]]
        self._gap_starts = np.cumsum([0, *missing.sum(axis=1)])
        self._gap_rows = np.nonzero(missing)[1].astype(np.int32)
        variables = len(self._starts) - 1
        self._width, self._gaps = size / variables, len(self._gap_rows) / variables
        self.cost = 5e-8 * self._width**2 * (1 + self._gaps / 5)

    @abstractmethod
    def chi2(self, found: Regressions) -> tuple[Floats, Floats]:
        """The statistic and its degrees of freedom. With none, the query cannot be tested."""

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        statistic, df = self.chi2(self.regress(queries))
        p = chi2_tail(statistic, df)
        # An untestable query removes no edge, but a pair with no marginal evidence gets none.
        return p * (df > 0) if queries.shape[1] > 2 else p

    def association(self, pairs: Ints) -> tuple[Floats, Floats]:
        statistic, df = self.chi2(self.regress(pairs))
        return chi2_tail(statistic, df), np.where(df > 0, statistic, np.nan)

    def regress(self, queries: Ints) -> Regressions:
        answers = np.empty((5, len(queries)))
        width = queries.shape[1] * self._width + 1
        steps = width**2 * (width / 3 + self._gaps * queries.shape[1] / 2)
        sized(_regress, len(queries) * steps)(
            self._products, self._columns, self._starts, self._gap_starts, self._gap_rows,
            np.ascontiguousarray(queries, np.int32), answers,
        )  # fmt: skip
        return Regressions(*answers)


def _zero_filled(table: Table) -> tuple[Floats, np.ndarray]:
    """The standardised columns, with 0 in the gaps and weights built in; and where the gaps are."""
    columns = np.ones((len(table.names) + 1, table.rows))
    values, gaps = columns[:-1], np.isnan(table.numbers.T)
    np.copyto(values, table.numbers.T)
    values[gaps] = 0
    values -= (values.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1))[:, None]
    values[gaps] = 0
    values /= np.maximum(np.abs(values).max(axis=1), 1e-300)[:, None]
    if table.weights is not None:
        columns *= np.sqrt(table.weights)
    return columns, gaps


class _TestwiseCorrelations(RegressionTester):
    statistic = PartialCorrelations.statistic

    def chi2(self, found: Regressions) -> tuple[Floats, Floats]:
        r = np.sqrt(1 - found.wilks)
        z = 0.5 * np.log((1 + r) ** 2 / found.wilks)
        return z * z * (found.freedom - 2), found.x_rank * found.y_rank * (found.freedom > 2)

    def statistics(self, queries: Ints) -> Floats:
        found = self.regress(queries)
        return np.where(self.chi2(found)[1], found.sign * np.sqrt(1 - found.wilks), np.nan)


def fisher_z(table: Table) -> Tester:
    """Fisher's z on a continuous table. Each test uses the rows complete for its own variables."""
    if table.complete:
        return PartialCorrelations(covariance_of(table).correlation, table.n)
    return _TestwiseCorrelations(embed(table))


@kernel
def _regress(
    products: Floats,
    columns: Floats,
    starts: Ints,
    gap_starts: Ints,
    gap_rows: Ints,
    queries: Ints,
    answers: Floats,
) -> None:
    size = queries.shape[1]
    room = 1
    for q in range(len(queries)):
        width = 1
        for k in range(size):
            width += starts[queries[q, k] + 1] - starts[queries[q, k]]
        room = max(room, width)
    chosen, slopes = np.empty(room, np.int64), np.empty(room)
    a, alone = np.empty((room, room)), np.empty((room, room))
    taken, rows = np.full(columns.shape[1], -1, np.int32), np.empty(columns.shape[1], np.int32)
    block = np.empty((room, 64))
    for q in range(len(queries)):
        # The columns go in the order: ones, given, x, y.
        chosen[0], width, x_start, y_start, gaps = len(products) - 1, 1, 0, 0, 0
        for k in range(2, size + 2):
            v = queries[q, k if k < size else k - size]
            x_start, y_start = y_start, width
            for column in range(starts[v], starts[v + 1]):
                chosen[width] = column
                width += 1
            for i in range(gap_starts[v], gap_starts[v + 1]):
                if taken[gap_rows[i]] != q:
                    taken[gap_rows[i]], rows[gaps] = q, gap_rows[i]
                    gaps += 1
        for i in range(width):
            for j in range(i + 1):
                a[i, j] = products[chosen[i], chosen[j]]
        for done in range(0, gaps, 64):
            _take_out(columns, chosen, width, rows, done, min(64, gaps - done), block, a)
        cases = a[0, 0]
        given_rank = _sweep(a, 0, x_start, width, products, chosen, slopes)
        for i in range(y_start, width):
            for j in range(y_start, i + 1):
                alone[i, j] = a[i, j]
        answers[1, q] = math.copysign(1.0, a[y_start, x_start])
        answers[2, q] = _sweep(a, x_start, y_start, width, products, chosen, slopes)
        answers[3, q] = _sweep(alone, y_start, width, width, products, chosen, slopes)
        _sweep(a, y_start, width, width, products, chosen, slopes)
        wilks = 1.0
        for i in range(y_start, width):
            if alone[i, i] > 0:
                wilks *= a[i, i] / alone[i, i]
        answers[0, q] = min(max(wilks, 1e-300), 1.0)
        answers[4, q] = round(cases) - given_rank


@kernel
def _sweep(
    a: Floats, start: int, stop: int, width: int, products: Floats, chosen: Ints, slopes: Floats
) -> int:
    """Regress later columns on some, in a lower triangle. Returns their rank; the rest become 0."""
    rank = 0
    for k in range(start, stop):
        if a[k, k] <= _DETERMINED * products[chosen[k], chosen[k]]:
            a[k, k] = 0.0
            continue
        rank += 1
        inverse = 1 / a[k, k]
        for i in range(k + 1, width):
            slopes[i] = a[i, k] * inverse
            for j in range(k + 1, i + 1):
                a[i, j] -= a[i, k] * slopes[j]
    return rank


@reassociating
def _take_out(
    columns: Floats,
    chosen: Ints,
    width: int,
    rows: Ints,
    start: int,
    count: int,
    block: Floats,
    a: Floats,
) -> None:
    """Subtract some rows' cross-products."""
    for i in range(width):
        for k in range(count):
            block[i, k] = columns[chosen[i], rows[start + k]]
        for j in range(i + 1):
            total = 0.0
            for k in range(count):
                total += block[i, k] * block[j, k]
            a[i, j] -= total
