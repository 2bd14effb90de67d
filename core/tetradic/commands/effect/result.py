"""The result of Effect, and its text."""

from __future__ import annotations

from typing import Any

import attrs

from tetradic.graph.identification.adjustment import MOST_MINIMAL_SETS, AdjustmentSets
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs

_SETS_PRINTED = 10


@attrs.frozen(kw_only=True)
class Effect:
    """One possibility. Without data it has no figures, unless it is 0."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None
    adjust: tuple[str, ...] | None = None
    """None if the effect does not come by adjustment."""
    formula: str
    expression: dict[str, Any]
    """The formula as a tree."""
    assuming: str = ""
    sets: AdjustmentSets | None = None
    distribution: dict[str, dict[str, dict[str, float]]] | None = None
    linear: bool = False
    """Whether the estimate takes the relations to be linear."""

    @property
    def absent(self) -> bool:
        """Whether the graph itself makes the effect 0."""
        return self.adjust is None and self.estimate == 0 and "|" not in self.formula


@attrs.frozen
class Spread:
    """The range of the effect over searches of resamples. A bound is None if there is none."""

    low: float | None
    high: float | None
    runs: int
    unidentified: int


@attrs.frozen(kw_only=True, eq=False, repr=False)
class EffectResult(Result):
    cause: str
    outcome: str
    identified: bool
    """Whether the graph allows exactly one effect."""
    effects: tuple[Effect, ...]
    reason: str
    """Why it is not identified."""
    measure: str
    """What the estimates are."""
    groups: dict[str, int]
    """The number of cases with each compared value of a discrete cause."""
    graph: Graph
    bootstrap: Spread | None = None

    @property
    def product(self) -> Inputs:
        return Inputs(graph=self.graph)

    def __str__(self) -> str:
        verdict = "identified." if self.identified else f"not identified.\n{self.reason}"
        heading = f"The effect of {self.cause} on {self.outcome} is {verdict}"
        if not self.identified:
            return paragraphs(heading, self._figures(), self._spread())
        effect = self.effects[0]
        formula = f"P({self.outcome} | do({self.cause})) = {effect.formula}"
        if effect.absent:
            formula += f"\nNo directed path leads from {self.cause} to {self.outcome}."
        return paragraphs(
            heading, formula, _sets(effect.sets), self._figures(), self._spread(), self._table()
        )

    def _figures(self) -> str:
        if not self.effects or (self.identified and not self.measure):
            return ""
        if self.identified and self.effects[0].absent and self.bootstrap is None:
            return (
                "The effect is 0 if the graph is right. That is no estimate, so it has no interval."
            )
        header = ["Estimate", "Low", "High", "Adjusted for", "" if self.identified else "If"]
        rows = [
            [e.estimate, *self._interval(e), "" if e.adjust is None else _set(e.adjust), e.assuming]
            for e in self.effects
        ]
        if not self.measure:
            return columns(["Formula", "If"], ([e.formula, e.assuming] for e in self.effects))
        shown = [i for i in range(5) if i < 3 or any(row[i] for row in rows)]
        table = columns([header[i] for i in shown], ([row[i] for i in shown] for row in rows))
        level = f"{self.settings.get('confidence', 0.95) * 100:g}%"
        lines = [f"{self.measure}, with its {level} interval:", table]
        if self.groups:
            sizes = (f"{n} with {self.cause} = {value}" for value, n in self.groups.items())
            lines.append(f"Cases: {', '.join(sizes)}.")
        if any(e.linear and not e.absent for e in self.effects):
            lines.append(
                "Estimated by linear regression, which assumes additive, linear relations."
            )
        return "\n".join(lines)

    def _interval(self, effect: Effect) -> tuple[float | None, float | None]:
        exact = effect.absent and self.bootstrap is None
        return (None, None) if exact else (effect.low, effect.high)

    def _spread(self) -> str:
        if (spread := self.bootstrap) is None:
            return ""
        if spread.low is None or spread.high is None:
            return (
                f"In {spread.unidentified} of {spread.runs} resamples the search left the effect "
                "unidentified, so no interval holds."
            )
        return (
            f"Searches of {spread.runs} resamples allow {spread.low:.4f} to {spread.high:.4f}. "
            "The intervals include that range."
        )

    def _table(self) -> str:
        if (distribution := self.effects[0].distribution) is None:
            return ""
        rows = [[x, y, *p.values()] for x, row in distribution.items() for y, p in row.items()]
        return columns([f"do({self.cause})", self.outcome, "Probability", "Low", "High"], rows)


def _set(names: tuple[str, ...]) -> str:
    return "{" + ", ".join(names) + "}"


def _sets(sets: AdjustmentSets | None) -> str:
    if sets is None:
        return ""
    minimal = [_set(names) for names in sets.minimal[:_SETS_PRINTED]]
    if (more := len(sets.minimal) - _SETS_PRINTED) > 0:
        minimal.append(f"and {'at least ' * (len(sets.minimal) == MOST_MINIMAL_SETS)}{more} more")
    lines = [
        ("optimal", _set(sets.optimal)),
        ("minimal", " ".join(minimal)),
        ("valid", _set(sets.valid)),
    ]
    return "Adjustment sets:\n" + "\n".join(f"  {kind:<8} {text}" for kind, text in lines)
