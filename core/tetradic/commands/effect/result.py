"""The result of Effect."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs

from tetradic.errors import InputError
from tetradic.graph.identification.adjustment import AdjustmentSets
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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
    method: str = ""
    population: str = "all"
    """Whom it averages over: "all", "treated", or "overlap" where both compared values occur."""
    supposed: bool = False
    """Whether a found graph has no causal path, so that the estimate supposes an edge."""
    levels: list[dict[str, Any]] | None = None
    """For each value of the cause: the outcome's mean, and the effect against the baseline."""
    subgroups: list[dict[str, Any]] | None = None
    parts: list[dict[str, Any]] | None = None
    """For several continuous causes: the effect of each, with the others held fixed."""
    mediation: dict[str, dict[str, float]] | None = None
    first_stage_f: float | None = None
    overlap: dict[str, Any] | None = None
    sensitivity: dict[str, float] | None = None

    @property
    def absent(self) -> bool:
        """Whether the graph itself makes the effect 0."""
        return self.adjust is None and self.estimate is not None and "|" not in self.formula


@attrs.frozen
class Spread:
    """The range of the effect over searches of resamples. A bound is None if there is none."""

    low: float | None
    high: float | None
    runs: int
    unidentified: int


def _sole(key: str) -> Any:
    """A field that repeats the effect's, if there is just one effect."""

    def value(result: EffectResult) -> Any:
        return getattr(result.effects[0], key) if len(result.effects) == 1 else None

    return attrs.field(init=False, default=attrs.Factory(value, takes_self=True))


@attrs.frozen(kw_only=True, eq=False, repr=False)
class EffectResult(Result):
    cause: str
    outcome: str
    identified: bool
    """Whether the graph allows exactly one effect."""
    effects: tuple[Effect, ...]
    estimate: float | None = _sole("estimate")
    low: float | None = _sole("low")
    high: float | None = _sole("high")
    overlap: dict[str, Any] | None = _sole("overlap")
    sensitivity: dict[str, float] | None = _sole("sensitivity")
    reason: str
    """Why it is not identified."""
    measure: str
    """What the estimates are."""
    groups: dict[str, int]
    """The number of cases with each compared value of a discrete cause."""
    graph: Graph
    among: str | None = None
    by: str | None = None
    instruments: dict[str, tuple[str, ...]] | None = None
    """Where it is not identified: the `names` of any instruments, valid `given` others."""
    bootstrap: Spread | None = None
    _curve: bool = False

    @property
    def product(self) -> Inputs:
        """The graph; or with a dose-response curve, the curve, to save as a plot."""
        return Inputs(result=self) if self._curve else Inputs(graph=self.graph)

    def plot(self) -> Figure:
        """The outcome's mean at each value of the cause, with its intervals."""
        from tetradic.commands.effect.plot import response_plot

        if len(self.effects) != 1 or not self.effects[0].levels:
            raise InputError("a plot needs one effect, of a discrete cause or with --at.")
        return response_plot(self.effects[0].levels, self.cause, self.outcome, self._curve)

    def __str__(self) -> str:
        from tetradic.commands.effect.text import described

        return described(self)
