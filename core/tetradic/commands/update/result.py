"""The results of Update, and their text."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats
from tetradic.data.table import Table
from tetradic.errors import listed
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs

CASES_PRINTED = 20


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Posteriors(Result):
    posteriors: dict[str, dict[str, float]]
    """The probability of each value; in a linear model, the `mean` and `sd`."""
    evidence: dict[str, object]
    do: dict[str, object]
    joint: dict[str, Any] | None = None
    log_evidence: float | None = None
    """The log-probability of the evidence, in a Bayes network."""
    standard_errors: dict[str, dict[str, float]] | None = None
    effective_samples: float | None = None
    counterfactual: bool = False
    """Whether `evidence` is what happened, and `do` what would have been set instead."""
    possibilities: list[dict[str, Any]] = attrs.Factory(list)
    """For what rests on arbitrary directions: its `posteriors` and `joint`, `assuming` each."""
    _unrolled: Any = None

    @property
    def product(self) -> Inputs | None:
        return None if self._unrolled is None else Inputs(model=self._unrolled)

    def __str__(self) -> str:
        setting = "Had it been set" if self.counterfactual else "Set"
        lines = [
            f"{title}: {listed((f'{name} = {value}' for name, value in values.items()), 30)}"
            for title, values in (("Evidence", self.evidence), (setting, self.do))
            if values
        ]
        if self.evidence and self.log_evidence is not None:
            lines.append(f"Log-probability of the evidence: {self.log_evidence:.4f}")
        if self.effective_samples is not None:
            lines.append(f"Likelihood weighting: {self.effective_samples:,.0f} effective samples")
        blocks = ["\n".join(lines) or "No evidence.", self._margins(), self._joint()]
        for one in self.possibilities:
            own = attrs.evolve(
                self, posteriors=one["posteriors"], joint=one["joint"], standard_errors=None,
                possibilities=[],
            )  # fmt: skip
            blocks += [f"If {one['assuming']}:\n{own._margins()}", own._joint()]
        return paragraphs(*blocks)

    def _margins(self) -> str:
        known = () if self.counterfactual else self.evidence.keys() | self.do.keys()
        shown = {v: p for v, p in self.posteriors.items() if v not in known}
        if not (shown := shown or ({} if self.possibilities else self.posteriors)):
            return ""
        if self.log_evidence is None:
            return columns(["Variable", "Mean", "SD"], ([v, *p.values()] for v, p in shown.items()))
        errors = self.standard_errors
        rows = [
            ["" if i else name, value, p, *([errors[name][value]] if errors else [])]
            for name, distribution in shown.items()
            for i, (value, p) in enumerate(distribution.items())
        ]
        return columns(["Variable", "Value", "Probability", "SE"][: len(rows[0])], rows)

    def _joint(self) -> str:
        if self.joint is None:
            return ""
        names = self.joint["variables"]
        if "covariance" in self.joint:
            matrix = zip(names, self.joint["mean"], self.joint["covariance"], strict=True)
            rows = [[name, mean, *row] for name, mean, row in matrix]
            return "Joint means and covariances:\n" + columns(["", "Mean", *names], rows)
        rows = [[*row["values"], *list(row.values())[1:]] for row in self.joint["rows"]]
        return "Joint posterior:\n" + columns([*names, "Probability", "SE"][: len(rows[0])], rows)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Predictions(Result):
    predictions: dict[str, NDArray[Any]]
    """Each target's likeliest value, or its mean, in each case."""
    posteriors: dict[str, dict[str, Floats]]
    """As for one query, with a figure for each case."""
    accuracy: dict[str, float]
    """For targets that the table holds: the share classified correctly."""
    rmse: dict[str, float]
    """The same for a linear model: the root mean squared error."""
    _table: Table

    @property
    def product(self) -> Inputs:
        return Inputs(self._table)

    def __str__(self) -> str:
        table = self._table
        top = table.take(np.arange(min(table.rows, CASES_PRINTED)))
        cells: list[list[Any]] = [
            top.numbers[:, place].tolist()
            if levels is None
            else [str(levels[code]) if code >= 0 else "" for code in top.codes[place]]
            for levels, place in zip(top.levels, top.places, strict=True)
        ]
        rows = zip(range(1, top.rows + 1), *cells, strict=True)
        more = table.rows - top.rows
        scores = [f"{name}: {share:.2%} correct" for name, share in self.accuracy.items()]
        scores += [f"{name}: root mean squared error {e:.4g}" for name, e in self.rmse.items()]
        return paragraphs(
            columns(["Case", *table.names], rows),
            f"... and {more} more; see --json or -o." if more else "",
            "\n".join(scores),
        )
