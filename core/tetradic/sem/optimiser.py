"""Fisher scoring with step halving, for any discrepancy that can propose its own steps."""

import math
from typing import NamedTuple, Protocol, Self, TypeVar

from tetradic.arrays import Floats


class Iterate(Protocol):
    """A model at some values of its parameters."""

    @property
    def discrepancy(self) -> float: ...

    def step(self, last_fall: float) -> tuple[Floats, float]:
        """The scoring step, and the fall in the discrepancy that it predicts; NaN to give up."""

    def moved(self, step: Floats) -> Self | None:
        """The model after a step, or None if those values are impossible."""


class Schedule(NamedTuple):
    """When to stop, and how to shorten a step. Falls are in units of the discrepancy."""

    tolerance: float
    """A smaller predicted fall is convergence."""
    most_steps: int
    shrink: float = 0.5
    tries: int = 30
    armijo: float = 0.1
    """The share of its predicted fall that a step must achieve."""
    rounding: float = 0.0
    """A step that predicts less is taken on trust, since its fall cannot be measured."""
    least_fall: float = -math.inf
    """A step that achieves no more ends the descent."""


# Steps that must be shortened again and again mean that some estimate is running away.
_MOST_SHORTENINGS = 150

T = TypeVar("T", bound=Iterate)


def minimise(point: T, schedule: Schedule) -> tuple[T, bool]:
    """The last point, and whether it is a minimum."""
    fall, shortened = math.inf, 0
    for _ in range(schedule.most_steps):
        step, fall = point.step(fall)
        if abs(fall) < schedule.tolerance:
            return point, True
        if not 0 < fall < math.inf or shortened > _MOST_SHORTENINGS:
            break
        for tries in range(schedule.tries):
            share = schedule.shrink**tries
            if (trial := point.moved(share * step)) is not None:
                gain = point.discrepancy - trial.discrepancy
                if gain > schedule.armijo * share * fall or fall < schedule.rounding:
                    break
        else:
            break
        assert trial is not None
        if gain <= schedule.least_fall:
            break
        point, shortened = trial, shortened + tries
    return point, False
