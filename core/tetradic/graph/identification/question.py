"""What an effect estimator is asked, and what it answers."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import attrs

if TYPE_CHECKING:
    from tetradic.graph.identification.formula import Formula

Scale = Literal["difference", "ratio", "odds"]


@attrs.frozen
class EffectQuestion:
    """Which effect is wanted. A category is its position among its variable's `levels`."""

    cause: str
    outcome: str
    control: int | None
    treated: int | None
    """With `control`, the two values compared. None for a continuous cause: one unit more."""
    event: int | None
    """The value whose probability changes. None for a continuous outcome: its mean."""
    confidence: float
    seed: int
    adjust: tuple[str, ...] = ()
    """The variables to adjust for."""
    formula: Formula | None = None
    """Where no adjustment gives the effect: P(outcome | do(cause)) in observed probabilities."""
    scale: Scale = "difference"
    on_treated: bool = False
    """Whether to average over just the cases that had the treated value."""
    at: tuple[float, ...] = ()
    """Values of a continuous cause: the outcome's mean at each, and the last against the first."""
    mediators: tuple[str, ...] = ()
    instruments: tuple[str, ...] = ()
    """Where the cause is confounded: instruments that are valid given `adjust`."""

    @property
    def tails(self) -> list[float]:
        """The probabilities at the ends of the interval."""
        return [(1 - self.confidence) / 2, (1 + self.confidence) / 2]

    @property
    def variables(self) -> list[str]:
        """The cause, the outcome, and then the other variables that it uses."""
        from tetradic.graph.identification.formula import probabilities

        terms = () if self.formula is None else probabilities(self.formula)
        used = sorted({name for term in terms for name in term.free})
        names = [self.cause, self.outcome, *self.adjust, *self.mediators, *self.instruments, *used]
        return list(dict.fromkeys(names))

    @property
    def demands(self) -> list[str]:
        """What an estimator must list in `handles` to be asked this."""
        asked = {
            "formulas": self.formula is not None,
            "ratios": self.scale != "difference",
            "treated": self.on_treated,
            "curves": self.at,
            "mediators": self.mediators,
            "instruments": self.instruments,
        }
        return [name for name, wanted in asked.items() if wanted]


@attrs.frozen
class EffectSize:
    """An estimate and its interval. An end that the data do not bound is infinite."""

    estimate: float
    low: float
    high: float
    distribution: dict[str, dict[str, dict[str, float]]] | None = None
    """P(outcome | do(cause)), by the value of the cause and then of the outcome."""
    linear: bool = False
    """Whether the estimate takes the relations to be linear."""
    method: str = ""
    """How it was estimated, if the estimator's name does not say."""
    population: Literal["all", "treated", "overlap"] = "all"
    """Whom it averages over. "overlap" is the cases in which both compared values occur."""
    levels: list[dict[str, Any]] | None = None
    """For each value of the cause: the outcome's mean, and the effect against the baseline."""
    overlap: dict[str, Any] | None = None
    sensitivity: dict[str, float] | None = None
    mediation: dict[str, dict[str, float]] | None = None
    first_stage_f: float | None = None
    """The strength of the instruments."""
