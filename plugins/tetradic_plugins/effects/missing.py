"""Augmented weighting of the complete rows, where values are missing at random."""

from __future__ import annotations

import numpy as np

from tetradic import EffectQuestion, Table
from tetradic.arrays import Floats, Ints
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic_plugins.effects import terms
from tetradic_plugins.effects.sample import absorbed, encoded, raw

_MOST_SQUARED = 6


class Completeness:
    """Models whether a row has all that a question uses, by the variables that have no gaps."""

    def __init__(self, table: Table, question: EffectQuestion, rows: Ints) -> None:
        self.whole = table.select(question.variables).whole_rows[rows]
        self.weights: Floats = np.ones(int(self.whole.sum()))
        self._known: Floats | None = None
        if self.whole.all():
            return
        always = [name for name in table.names if not np.isnan(raw(table, name)).any()]
        while wide := absorbed(table, always):
            always.remove(wide)
        columns = [column for name in always for column in encoded(table, name, rows)]
        seen, ones = self.whole.astype(np.float64), np.ones(len(rows))
        chosen = terms.select(columns, seen, ones, True)
        matrix = terms.design(chosen, columns, len(rows))
        score = matrix @ terms.fitted(matrix, seen, ones, True)
        level = np.full(len(rows), np.log(seen.mean() / (1 - seen.mean())))
        gain = terms.deviance(level, seen, ones, True) - terms.deviance(score, seen, ones, True)
        lost = f"Left out {(~self.whole).sum()} of {len(rows)} cases, which have missing values."
        if chi2_p(gain, matrix.shape[1] - 1) > 0.1:
            current().warn(lost)
            return
        current().warn(f"{lost} The rest are weighted to stand for them, as missing at random.")
        least = min(0.5 / len(rows) ** 0.5, seen.mean() / 4)
        self.weights = 1 / np.maximum(terms.expit(score)[self.whole], least)
        # A row's influence on a regression is quadratic in its values. The ends come first.
        first = terms.lines(range(min(len(columns), _MOST_SQUARED)))
        both = dict.fromkeys([*chosen, *terms.products(first, first)])
        self._known = terms.design(list(both)[: len(self.weights) // 10 + 1], columns, len(rows))

    def augmented(self, influence: Floats) -> tuple[Floats, Floats]:
        """What the incomplete rows add to each estimate, and then the influence of every row.

        A regression predicts each row's influence from what is known of it, and the weights
        correct that regression. Only one of the two need be right.
        """
        shift = np.zeros(influence.shape[1])
        if self.whole.all():
            return shift, influence
        full = np.zeros((len(self.whole), influence.shape[1]))
        if self._known is None:
            full[self.whole] = influence
            return shift, full
        known, own = self._known[self.whole], influence / self.weights[:, None]
        solver = np.linalg.pinv(known, 1e-8)
        expected = self._known @ (solver @ own)
        extra = (self._known.sum(axis=0) - self.weights @ known) @ solver
        full[:] = expected - expected.mean(axis=0)
        full[self.whole] += (self.weights + extra)[:, None] * (own - expected[self.whole])
        return extra @ own, full
