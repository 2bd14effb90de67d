"""What an effect estimator is asked, and what it answers."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from tetradic.graph.identification.formula import Formula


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

    @property
    def tails(self) -> list[float]:
        """The probabilities at the ends of the interval."""
        return [(1 - self.confidence) / 2, (1 + self.confidence) / 2]


@attrs.frozen
class EffectSize:
    """An estimate and its interval."""

    estimate: float
    low: float
    high: float
    distribution: dict[str, dict[str, dict[str, float]]] | None = None
    """P(outcome | do(cause)), by the value of the cause and then of the outcome."""
    linear: bool = False
    """Whether the estimate takes the relations to be linear."""
