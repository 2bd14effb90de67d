"""The adaptive BIC: each parent is a line or a curve, on a scale that suits the data."""

from __future__ import annotations

import copy
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.running.kernels import sized
from tetradic.scoring import penalties
from tetradic.scoring.additive_tester import AdditiveTester
from tetradic.scoring.expansion import Expansion, Source
from tetradic.scoring.scorer import Scorer, score_family
from tetradic.scoring.shaped import Fit, ShapedScorer
from tetradic_plugins.scores.additive import CURVED, Additive, additive, regress
from tetradic_plugins.scores.gaussian import Regressions


class AdditiveRegressions(ShapedScorer):
    """n times the normal mutual information of a variable and its parents, less the costs."""

    def __init__(
        self,
        source: Source,
        penalty: float | None,
        transformed: Bools | None = None,
        curved: bool = True,
    ) -> None:
        """By default on the likely scale. The columns are made when they are first needed."""
        self._source, self._penalty, self._footing = source, penalty, (transformed, curved)
        self.size, self.skewed, n = source.size, source.skewed, source.table.n
        self._columns, self.continuous = np.arange(self.size), source.table.kind == "continuous"
        self.tolerance, self.most_parents = 1e-6 + 1e-9 * n, max(n // 2 - 1, 1)

    @cached_property
    def _x(self) -> Expansion:
        scale, curved = self._footing
        return self._source.expansion(
            self._source.likely_scale() if scale is None else scale, curved
        )

    @cached_property
    def _costs(self) -> Floats:
        per_parameter, per_edge = penalties(self._penalty, self._x.n, self.size)
        widths = np.diff(self._x.lines)
        return np.asarray((per_parameter * np.outer(widths, widths) + per_edge) * self._x.scarcity)

    @cached_property
    def _charges(self) -> Floats:
        each = penalties(self._penalty, self._x.n, self.size)[0] * np.diff(self._x.lines)
        return np.asarray(np.outer(each, np.ones(self.size)) * self._x.scarcity)

    @property
    def cases(self) -> float:
        return self._x.n

    @property
    def curved(self) -> bool:
        return bool(self._x.curves[-1] > self._x.curves[0])

    @property
    def transformed(self) -> Bools:
        return self._x.transformed

    @property
    def ties(self) -> Floats:
        return self._source.ties

    def _changed(self, **changes: Any) -> AdditiveRegressions:
        other = copy.copy(self)
        vars(other).pop("_own", None)
        vars(other).update(changes)
        return other

    def refitted(self, transformed: Bools, curved: bool) -> AdditiveRegressions:
        return AdditiveRegressions(self._source, self._penalty, transformed, curved)

    def floored(self, shares: Floats) -> AdditiveRegressions | None:
        floors = -self._x.n / 2 * np.log1p(-np.maximum(shares, shares[:, None]))
        if not (floors > self._costs).any():
            return None
        return self._changed(_costs=np.maximum(floors, self._costs))

    def select(self, columns: Ints) -> Scorer:
        """With lines only, this is the linear score, whose kernel is quicker."""
        if self.curved or self._x.lines[-1] > self.size:
            return self._changed(_columns=self._columns[columns])
        costs = self._costs if np.ptp(self._costs) else self._costs[0, 0]
        lines = self._x.correlation[: self.size, : self.size]
        return Regressions(lines, self._x.n, costs).select(columns)

    def strengths(self) -> Floats:
        starts = self._x.lines
        lines = self._x.correlation[: starts[-1], : starts[-1]]
        squares = np.add.reduceat(np.einsum("ij,ij->i", lines, lines), starts[:-1])
        return np.asarray(squares - np.diff(starts) + 1)

    def workspace(self, most_parents: int) -> Additive:
        x = self._x
        own = additive(x.correlation, x.lines, self._x.curves, self._costs, self._charges, x.n)
        return own._replace(columns=self._columns)

    @cached_property
    def _own(self) -> Additive:
        return self.workspace(0)

    def _regress(self, variable: int, parents: list[int], gains: Floats) -> float:
        width = (len(parents) + 1) * self._x.curves[-1] // self.size
        steps = 3 * width**3 + 4 * width * self._x.curves[-1] * bool(len(gains))
        return sized(regress, steps)(self._own, variable, np.array(parents, np.uint16), gains)

    def __call__(self, variable: int, parents: list[int]) -> float:
        return self._regress(variable, parents, np.empty(0))

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        """Unlike the kernel's, these gains are exact."""
        gains = np.empty(self.size)
        score = self._regress(variable, parents, gains)
        for u in np.flatnonzero(gains > 0).tolist():
            gains[u] = self(variable, sorted({*parents} ^ {u})) - score
        return score, gains

    def fit(self, variable: int, parents: Collection[int]) -> Fit:
        given, gains = sorted(parents), np.empty(self.size)
        score = self._regress(variable, given, gains)
        bent = self._own.spans[: len(given), CURVED].tolist()
        drops = gains[given].tolist()
        surplus = given[drops.index(max(drops))] if max(drops, default=0) > 0 else None
        curved = tuple(u for u, flag in zip(given, bent, strict=True) if flag)
        gains[given] = 0
        cost = float(self._costs[variable, given].sum())
        return Fit(score, cost, curved, surplus, np.flatnonzero(gains > 0).tolist())

    def residuals(self, variable: int, parents: Collection[int]) -> Floats:
        x, w, given = self._x, self._own, sorted(parents)
        if not given or self(variable, given) < -1e14:
            return np.asarray(x.columns[x.lines[variable]])
        size = w.spans[len(given) - 1, CURVED - 1]
        used = np.flatnonzero(w.swept.diagonal()[:size] < 0)
        return np.asarray(x.columns[w.members[0]] - w.swept[0, used] @ x.columns[w.members[used]])

    def tester(self) -> AdditiveTester:
        return AdditiveTester(self._x)

    def values(self, variable: int) -> Floats:
        return self._x.columns[self._x.lines[variable] : self._x.lines[variable + 1]]


@score_family.register(AdditiveRegressions)
def _as_compiled(scorer: AdditiveRegressions, v: int, parents: Ints, gains: Floats) -> float:
    """An interpreted search gets the same estimates as a compiled one."""
    return scorer._regress(v, parents.tolist(), gains)
