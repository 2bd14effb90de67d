"""G², with each stratum's degrees of freedom counted over its occupied rows and columns."""

import math

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tester import Tester
from tetradic.data.contingency import Counter
from tetradic.data.table import Table
from tetradic.running.distributions import chi2_tail
from tetradic.running.kernels import in_place, kernel, sized

_MOST_CELLS = 2**20  # counted at a time
_MOST_LOGS = 2**15


class LikelihoodRatios(Tester):
    threadsafe = True
    statistic = "G²"

    def __init__(self, table: Table, cases_per_df: float) -> None:
        self._counter, self._n = Counter(table), table.n
        self._cases_per_df = cases_per_df
        self._logs = np.log(np.arange(min(table.n, _MOST_LOGS) + 1).clip(1))
        self.cost = 3e-7 + table.rows * (1e-10 if table.weights is None else 3e-9)
        fewest = np.sort(self._counter.sizes).astype(float)
        self.most_given = int((np.cumprod(fewest[:64]) <= self._most_df).sum())

    @property
    def _most_df(self) -> float:
        return min(self._n / max(self._cases_per_df, 1e-9), 2**24)

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        return self._test(queries)[1]

    def statistics(self, queries: Ints) -> Floats:
        return self._test(queries)[0]

    def association(self, pairs: Ints) -> tuple[Floats, Floats]:
        statistic, p = self._test(pairs)
        return p, statistic

    def _test(self, queries: Ints) -> tuple[Floats, Floats]:
        sizes = self._counter.sizes
        rows, columns, *given = sizes[queries.T].astype(float)
        strata = math.prod(given, start=np.ones(len(queries)))
        nominal = (rows - 1) * (columns - 1) * strata if given else np.zeros(len(queries))
        testable = np.flatnonzero(nominal <= self._most_df)
        cells = (rows * columns * strata)[testable].cumsum() // _MOST_CELLS
        statistic, p = np.full(len(queries), np.nan), np.zeros(len(queries))
        for part in np.split(testable, np.flatnonzero(cells[1:] != cells[:-1]) + 1):
            asked = queries.take(part, axis=0).astype(np.int32)
            counts, starts = self._counter.count(asked)
            g2, df, cases = np.empty((3, len(part)))
            sized(_g2, 6 * len(counts))(counts, starts, asked, sizes, self._logs, g2, df, cases)
            enough = cases >= self._cases_per_df * nominal[part]  # gaps may have cost some
            statistic[part] = np.where(enough if given else df > 0, g2, np.nan)
            p[part] = chi2_tail(g2, df) * enough
        return statistic, p


@kernel
def _g2(
    counts: Floats,
    starts: Ints,
    queries: Ints,
    sizes: Ints,
    logs: Floats,
    g2: Floats,
    df: Floats,
    cases: Floats,
) -> None:
    row_sums, column_sums = np.empty(sizes.max()), np.empty(sizes.max())
    for q in range(len(queries)):
        rows, columns = sizes[queries[q, 0]], sizes[queries[q, 1]]
        strata = (starts[q + 1] - starts[q]) // (rows * columns)
        g2[q] = df[q] = cases[q] = 0.0
        for first in range(starts[q], starts[q] + strata):
            total, used_rows, used_columns = 0.0, 0, 0
            for j in range(columns):
                column_sums[j] = 0.0
            for i in range(rows):
                row_sums[i] = 0.0
                for j in range(columns):
                    count = counts[first + (i * columns + j) * strata]
                    row_sums[i] += count
                    column_sums[j] += count
                total += row_sums[i]
                used_rows += row_sums[i] > 0
            for j in range(columns):
                used_columns += column_sums[j] > 0
            cases[q] += total
            if used_rows > 1 and used_columns > 1:
                df[q] += (used_rows - 1) * (used_columns - 1)
                within = _n_log_n(total, logs)
                for j in range(columns):
                    within -= _n_log_n(column_sums[j], logs)
                for i in range(rows):
                    within -= _n_log_n(row_sums[i], logs)
                    for j in range(columns):
                        within += _n_log_n(counts[first + (i * columns + j) * strata], logs)
                if within > 1e-13 * total:  # less is rounding error
                    g2[q] += 2 * within


@in_place
def _n_log_n(n: float, logs: Floats) -> float:
    whole = int(n)
    return n * (logs[whole] if whole == n and whole < len(logs) else math.log(n))
