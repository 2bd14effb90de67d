"""The result of Reliability: its table and its plot."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

import attrs

from tetradic.commands.compare.result import label
from tetradic.commands.reliability.study import Measures, Study, Trial
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs
from tetradic.running import current

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Reliability(Result):
    rows: tuple[dict[str, Any], ...]
    """For each setting and `n`: `runs`, and each measure's mean and, with `_se`, standard error."""
    finished: bool
    _axes: tuple[str, ...]
    _measures: tuple[str, ...]

    @classmethod
    def of(
        cls, study: Study, trials: Sequence[Trial], done: Mapping[Trial, list[Measures | str]]
    ) -> Reliability:
        cells: dict[tuple[int, float | None, int], list[Measures]] = {
            (k, trial.degree, trial.n): [] for k in range(len(study.settings)) for trial in trials
        }
        failures: Counter[str] = Counter()
        for trial, outcomes in done.items():
            for k, outcome in enumerate(outcomes):
                if isinstance(outcome, str):
                    failures[outcome] += 1
                else:
                    cells[k, trial.degree, trial.n].append(outcome)
        _tell_of_losses(failures, len(done) * len(study.settings), len(done), len(trials))
        measures = dict.fromkeys(name for runs in cells.values() for run in runs for name in run)
        axes = [*study.settings[0].labels, *([] if trials[0].degree is None else ["degree"])]
        rows = []
        for (k, degree, n), runs in cells.items():
            row = study.settings[k].labels | ({} if degree is None else {"degree": degree})
            row |= {"n": n, "runs": len(runs)}
            for name in measures:
                values = [value for run in runs if (value := run.get(name)) is not None]
                row[name] = fmean(values) if values else None
                row[f"{name}_se"] = stdev(values) / math.sqrt(len(values)) if values[1:] else None
            rows.append(row)
        finished = len(done) == len(trials)
        return cls(rows=tuple(rows), finished=finished, axes=tuple(axes), measures=tuple(measures))

    @property
    def product(self) -> Inputs:
        """Saved as a table or as a plot."""
        return Inputs(result=self)

    @property
    def _errors(self) -> list[str]:
        return [name for name in self._measures if name.endswith("mission")]

    def __str__(self) -> str:
        errors = [*self._errors, *(["shd"] if "shd" in self._measures else [])]
        others = [name for name in self._measures if name not in errors]
        chosen = [(key, self.settings.get(key)) for key in ("search", "test", "score", "alpha")]
        method = [f"{label(k)}: {_short(v)}" for k, v in chosen if v and k not in self._axes]
        return paragraphs(
            "   ".join(method),
            "Means over the runs ± their standard errors. Rates are in per cent.",
            self._table(errors),
            self._table(others) if others else "",
        )

    def _table(self, measures: list[str]) -> str:
        header = [*map(label, self._axes), "n", "Runs", *map(label, measures)]
        rows = [
            [
                *(_short(row[axis]) for axis in self._axes),
                row["n"],
                row["runs"],
                *(_with_error(row, name) for name in measures),
            ]
            for row in self.rows
        ]
        return columns(header, rows)

    def plot(self) -> Figure:
        """Each error rate against the sample size, with a line for each setting."""
        from tetradic.commands.reliability.plot import reliability_panels

        if not self._errors:
            raise InputError("no run was finished, so there is nothing to plot.")
        lines: dict[str, list[dict[str, Any]]] = {}
        for row in self.rows:
            parts = [f"{axis} {_short(row[axis])}" for axis in self._axes if row[axis] is not None]
            lines.setdefault(", ".join(parts), []).append(row)
        sizes = list(dict.fromkeys(row["n"] for row in self.rows))
        rates, errors = (
            {
                label(name): {
                    line: [row[name + end] for row in rows] for line, rows in lines.items()
                }
                for name in self._errors
            }
            for end in ("", "_se")
        )
        return reliability_panels(sizes, rates, errors)


def _tell_of_losses(failures: Counter[str], searches: int, done: int, wanted: int) -> None:
    run = current()
    if failures:
        reason = failures.most_common(1)[0][0]
        if failures.total() == searches:
            raise InputError(reason)
        run.warn(f"{failures.total()} of {searches} searches failed, and are left out: {reason}")
    if done < wanted:
        run.warn(f"Stopped early: {done} of {wanted} samples were searched.")


def _short(value: object) -> str:
    return "" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)


def _with_error(row: Mapping[str, Any], name: str) -> str:
    mean, error = row[name], row[f"{name}_se"]
    scale, digits = (1, 1) if name == "shd" else (100, 2 if name == "edge_commission" else 1)
    spread = "" if error is None else f" ± {error * scale:.{digits}f}"
    return "" if mean is None else f"{mean * scale:5.{digits}f}{spread}"
