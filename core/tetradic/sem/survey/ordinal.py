"""The statistics of one group's ordinal data, and their sampling covariance."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.sem.survey.least_squares import LeastSquares
from tetradic.sem.survey.margins import Margin, continuous_margin, ordinal_margin
from tetradic.sem.survey.pairs import from_rows, from_tables
from tetradic.sem.survey.samples import Block, Rows

MOST_STATISTICS = 12_000
MOST_ROWS_BY_PAIRS = 200_000_000
"""Over the pairs that cannot be reduced to a table of counts."""

_MOST_TABULATED = 15
_SINGLE = 1e9  # beyond so many multiplications, sampling covariances are in single precision


class OrdinalSample:
    """Thresholds, means and slopes come first; then variances; then the pairs' covariances.

    Each is about the variables `first` and `second`, of which the latter may be the constant.
    """

    def __init__(
        self, rows: Rows, names: Sequence[str], levels: Mapping[int, int], given: Sequence[int]
    ) -> None:
        """`levels` counts those of each item, whose column holds codes. `given` are covariates."""
        self.rows, self.n, self._names = rows, float(rows.weights.sum()), names
        self.items, self.given = np.array(sorted(levels), np.intp), np.array(given, np.intp)
        own = np.setdiff1d(np.arange(len(names)), self.given)
        self._margins = {v: self._margin(v, levels.get(v, 0)) for v in own.tolist()}
        one, places = len(names), []
        for v, margin in self._margins.items():
            places += [(v, one)] * max(margin.levels - 1, 1) + [(v, x) for x in given]
            places += [(v, v)] * (not margin.levels)
        marginal = np.array(places, np.intp)
        self._order = np.argsort(marginal[:, 0] == marginal[:, 1], kind="stable")
        self.linear = int(np.count_nonzero(marginal[:, 0] != marginal[:, 1]))
        self.marginal = len(marginal)
        pairs, found = self._correlations(own[np.column_stack(np.triu_indices(len(own), 1))])
        self.first, self.second = np.concatenate([marginal[self._order], pairs]).T
        estimates = np.concatenate([margin.estimates for margin in self._margins.values()])
        self.statistics = np.concatenate([estimates[self._order], found])
        self.size = len(self.statistics)
        self.cuts = np.flatnonzero((self.second == one) & np.isin(self.first, self.items))
        self._single = self.size**2 * len(rows.weights) > _SINGLE
        self._weigh()

    def _margin(self, v: int, levels: int) -> Margin:
        values, x, weights = (
            self.rows.values[:, v],
            self.rows.values[:, self.given],
            self.rows.weights,
        )
        try:
            if not levels:
                return continuous_margin(values, x, weights)
            codes = np.where(np.isnan(values), levels, values).astype(np.intp)
            return ordinal_margin(codes, levels, x, weights)
        except np.linalg.LinAlgError:
            raise InputError(
                f"'{self._names[v]}' cannot be regressed on the covariates: they predict some of "
                "its values perfectly, or one is constant. Merge rare levels, or leave one out."
            ) from None

    def _correlations(self, pairs: Ints) -> tuple[Ints, Floats]:
        """The pairs that some rows have, those that are tabulated first, and their covariances."""
        margins, weights = self._margins, self.rows.weights
        seen = (~np.isnan(self.rows.values)).astype(np.float32)
        pairs = pairs[(seen.T @ seen)[pairs[:, 0], pairs[:, 1]] > 1]
        simple = [v for v, m in margins.items() if 0 < m.levels <= _MOST_TABULATED]
        tabulated = np.isin(pairs, [] if len(self.given) else simple).all(axis=1)
        self._tabulated, others = pairs[tabulated], pairs[~tabulated]
        if len(pairs) + self.marginal > MOST_STATISTICS:
            raise InputError(
                f"the items have {len(pairs) + self.marginal:,} thresholds and correlations, and "
                f"the limit is {MOST_STATISTICS:,}. Fit a part of the model."
            )
        if len(others) * len(weights) > MOST_ROWS_BY_PAIRS:
            raise InputError(
                "with covariates or continuous variables, rows × pairs of variables may be at "
                f"most {MOST_ROWS_BY_PAIRS:,}. Fit a part of the model."
            )
        found, self._tables = np.empty(0), np.empty((0, 1, 1))
        if tabulated.any():
            a, b = np.searchsorted(simple, self._tabulated.T)
            found, self._tables = from_tables([margins[v] for v in simple], a, b, weights)
        self._by_row = np.empty((len(others), len(weights)), np.float32)
        covariances = np.empty(len(others))
        for at, pair in enumerate(others.tolist()):
            current().report("Correlations", at, len(others))
            value, influence = from_rows(margins[pair[0]], margins[pair[1]], weights)
            for margin in (margins[v] for v in pair if not margins[v].levels):
                deviation = margin.estimates[-1] ** 0.5
                influence = influence * deviation + value * margin.influence[:, -1] / (
                    2 * deviation
                )
                value *= deviation
            covariances[at], self._by_row[at] = value, influence
        return np.concatenate([self._tabulated, others]), np.concatenate([found, covariances])

    def _influences(self, rows: Ints) -> Floats:
        """Statistics × rows: what a case adds to each."""
        found = np.empty((self.size, len(rows)), np.float32 if self._single else np.float64)
        parts = [m.influence.T.take(m.kinds[rows], 1) for m in self._margins.values()]
        found[: self.marginal] = np.concatenate(parts)[self._order]
        size, tables = self._tables.shape[1], self._tables.astype(found.dtype)
        kinds = {v: margin.kinds[rows] for v, margin in self._margins.items()}
        scaled = {v: size * own for v, own in kinds.items()}
        for out, table, (a, b) in zip(
            found[self.marginal :], tables, self._tabulated.tolist(), strict=False
        ):
            table.take(scaled[a] + kinds[b], out=out, mode="clip")
        found[self.size - len(self._by_row) :] = self._by_row[:, rows]
        return found

    def _weigh(self) -> None:
        """Each statistic is weighted by its precision among independent rows."""
        row_bytes = self.size * (4 if self._single else 8)
        gamma = self.rows._replace(units=None).outer_sum(self._influences, row_bytes)
        variances = gamma.diagonal().astype(np.float64)
        if len(lost := np.flatnonzero(~((variances > 0) & (variances < np.inf)))):
            a, b = ((*self._names, "its mean")[v[lost[0]]] for v in (self.first, self.second))
            raise InputError(f"too few rows tell how '{a}' goes with '{b}'. Leave one out.")
        if self.rows.units is not None:
            gamma = self.rows.outer_sum(self._influences, row_bytes)
        scale = (variances**-0.5).astype(gamma.dtype)
        gamma *= scale
        gamma *= scale[:, None]
        self.gamma = gamma
        """The covariances of the weighted statistics."""
        self.roots = np.sqrt((self.n - 1) / self.n / variances)
        """The square roots of the weights."""

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        """Of the items' underlying normal variables, and of the others."""
        size, x, weights = len(self._names), self.rows.values[:, self.given], self.rows.weights
        table = np.zeros((size, size + 1))
        table[self.first, self.second] = self.statistics
        table[self.items, self.items], table[self.items, -1] = 1, 0
        slopes, constants = table[:, self.given], table[:, -1]
        slopes[self.given, np.arange(len(self.given))], table[:, self.given] = 1, 0
        errors = table[:, :-1] + np.triu(table[:, :-1], 1).T
        mean = weights @ x / self.n
        spread = ((x - mean).T * weights) @ (x - mean) / self.n
        return constants + slopes @ mean, errors + slopes @ spread @ slopes.T

    @property
    def means(self) -> Floats:
        return self._moments[0]

    @property
    def covariance(self) -> Floats:
        return self._moments[1]

    def like(self, statistics: Floats) -> Self:
        other = copy(self)
        other.statistics = statistics
        return other

    def at(self, block: Block, values: Floats) -> LeastSquares:
        return LeastSquares(self, block, values)
