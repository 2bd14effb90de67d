"""A score that also knows the rows, and so the shapes of relations and of their noise."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.constraints.tester import Tester
from tetradic.scoring.scorer import Scorer


class Fit(NamedTuple):
    """A variable regressed on its parents."""

    score: float
    cost: float
    """What the score charges for the parents as lines."""
    curved: tuple[int, ...]
    """The parents that enter as curves."""
    surplus: int | None
    """The parent whose loss would gain most, if any would."""
    wanted: list[int]
    """The other variables that would seem to gain as parents."""


class ShapedScorer(Scorer):
    """Each parent is a line or a curve, and each variable is on the scale that suits it."""

    continuous: bool
    """Whether all variables are."""
    skewed: Bools
    """Which variables are clearly not normal."""

    @property
    @abstractmethod
    def cases(self) -> float: ...

    @property
    @abstractmethod
    def curved(self) -> bool:
        """Whether any relation may be a curve."""

    @property
    @abstractmethod
    def transformed(self) -> Bools:
        """Which variables are taken as their normal scores."""

    @property
    @abstractmethod
    def ties(self) -> Floats:
        """The share of each variable's rows that its commonest value has; 1 for categories."""

    @cached_property
    def measured(self) -> Bools:
        """Which variables are fine enough for the shape of their noise to mean something."""
        return self.ties < 1 / 6

    @abstractmethod
    def fit(self, variable: int, parents: Collection[int]) -> Fit: ...

    @abstractmethod
    def residuals(self, variable: int, parents: Collection[int]) -> Floats:
        """Of the variable's first column, with variance 1 before the fit. NaN at any gap."""

    @abstractmethod
    def values(self, variable: int) -> Floats:
        """The variable's own columns, as rows."""

    @abstractmethod
    def tester(self) -> Tester:
        """A test of independence on the same scales and curves."""

    def rows_with(self, variables: Collection[int]) -> int:
        """How many of the rows have all these variables."""
        return int(np.isfinite(sum(self.values(v)[0] for v in variables)).sum())

    @abstractmethod
    def refitted(self, transformed: Bools, curved: bool) -> ShapedScorer:
        """The score with these skewed variables as normal scores, and with curves or without."""

    @abstractmethod
    def floored(self, shares: Floats) -> ShapedScorer | None:
        """The score in which an edge must explain the larger of its two variables' shares.

        None if it asks as much already.
        """
