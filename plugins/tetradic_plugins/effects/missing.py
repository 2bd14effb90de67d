"""Weights for the complete rows, where values are missing at random."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tetradic import Table
from tetradic.arrays import Floats, Ints
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic_plugins.effects import terms
from tetradic_plugins.effects.sample import absorbed, encoded, raw

_LEAST_CHANCE = 0.01


class Completeness:
    """Models whether a row is complete in the `needed` variables, by those that have no gaps."""

    def __init__(self, table: Table, needed: Sequence[str], rows: Ints) -> None:
        self.whole = table.select(needed).whole_rows[rows]
        self.weights = np.ones(int(self.whole.sum()))
        self._scores: Floats | None = None
        if self.whole.all():
            return
        always = [name for name in sorted(table.names) if not np.isnan(raw(table, name)).any()]
        while wide := absorbed(table, always):
            always.remove(wide)
        columns = [column for name in always for column in encoded(table, name, rows)]
        seen, ones = self.whole.astype(np.float64), np.ones(len(rows))
        matrix = terms.design(terms.select(columns, seen, ones, True), columns, len(rows))
        score = matrix @ terms.fitted(matrix, seen, ones, True)
        level = np.full(len(rows), np.log(seen.mean() / (1 - seen.mean())))
        gain = terms.deviance(level, seen, ones, True) - terms.deviance(score, seen, ones, True)
        lost = f"Left out {(~self.whole).sum()} of {len(rows)} cases, which have missing values."
        if chi2_p(gain, matrix.shape[1] - 1) > 0.1:
            current().warn(lost)
            return
        current().warn(f"{lost} The rest are weighted to stand for them, as missing at random.")
        chance = terms.expit(score)
        self.weights = 1 / np.maximum(chance[self.whole], _LEAST_CHANCE)
        self._scores = matrix * (seen - chance)[:, None]

    def spread(self, influence: Floats) -> Floats:
        """The influence of every row, allowing for the weights having been estimated."""
        if self.whole.all():
            return influence
        full = np.zeros((len(self.whole), influence.shape[1]))
        full[self.whole] = influence
        if self._scores is None:
            return full
        return full - self._scores @ np.linalg.lstsq(self._scores, full)[0]
