"""A score bound to data, as searches see it."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.interfaces import LocalScore
from tetradic.running import current
from tetradic.running.kernels import generic


class OutOfTime(Exception):
    """Raised by a scorer that is asked for slow work after the run has expired."""


def check_time() -> None:
    if current().expired():
        raise OutOfTime


class Scorer(ABC):
    """Scores a family together with all its neighbours. A score's `bind` may return one."""

    size: int
    """The number of variables."""

    tolerance: float = 1e-6
    """A smaller difference between two scores is rounding error."""

    most_parents: int = 2**30

    @abstractmethod
    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        """The local score, and its gain from adding or dropping each variable as a parent.

        A gain that is not positive may be given as 0.
        """

    def __call__(self, variable: int, parents: list[int]) -> float:
        return self.family(variable, parents)[0]

    def gains(self, starts: Ints, members: Ints) -> Floats:
        """A row of gains for each family. Families lie end to end, each with its variable first."""
        flat, gains = members.tolist(), np.empty((len(starts) - 1, self.size))
        for row, (start, end) in enumerate(pairwise(starts.tolist())):
            check_time()
            gains[row] = self.family(flat[start], flat[start + 1 : end])[1]
        return gains

    def strengths(self) -> Floats:
        """For each variable, some measure of how much the others, taken singly, tell about it."""
        variables = np.arange(self.size + 1)
        return np.asarray(self.gains(variables, variables).clip(-1e4).sum(axis=1))

    def select(self, columns: Ints) -> Scorer:
        """The same score, with variable i standing for `columns[i]`."""
        return _Renumbered(self, columns)

    def workspace(self, most_parents: int) -> Any:
        """A named tuple for which `score_family` has a kernel, for one thread's use, or None.

        Unless the scorer has its own `select`, the field `columns` must map variables to columns.
        """
        return None


@generic
def score_family(workspace: Any, variable: int, parents: Ints, gains: Floats) -> float:
    """`Scorer.family` for kernels. The gains need only have the right signs and order."""
    score, gains[:] = workspace.family(variable, parents.tolist())
    return float(score)


class _Renumbered(Scorer):
    """It also remembers recent families, which several starts and passes have in common."""

    def __init__(self, scorer: Scorer, columns: Ints) -> None:
        self._scorer, self._columns = scorer, columns
        self.size, self.tolerance = scorer.size, scorer.tolerance
        self.most_parents = scorer.most_parents
        self._recall = lru_cache(2**22 // (self.size + 64))(self._family)

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        return self._recall(variable, *sorted(parents))

    def _family(self, variable: int, *parents: int) -> tuple[float, Floats]:
        columns = self._columns
        score, gains = self._scorer.family(int(columns[variable]), columns[[*parents]].tolist())
        return score, gains[columns]

    def workspace(self, most_parents: int) -> Any:
        own = self._scorer.workspace(most_parents)
        return own and own._replace(columns=self._columns)


class _Plain(Scorer):
    """A plain function. Its answers are checked and remembered."""

    def __init__(self, score: LocalScore, name: str, names: Sequence[str]) -> None:
        self._score, self._name, self._names = score, name, names
        self.size = len(names)
        self._ask = lru_cache(2**18)(self._checked)

    def _checked(self, variable: int, parents: tuple[int, ...]) -> float:
        check_time()
        score = float(self._score(variable, list(parents)))
        if not (math.isfinite(score) or (parents and score < 0)):
            given = ", ".join(self._names[v] for v in parents) or "no parents"
            raise InputError(
                f"the score '{self._name}' gave {score} for {self._names[variable]} given {given}. "
                "It must give a number, or -inf to rule out some parents."
            )
        return max(score, -1e30)

    def family(self, variable: int, parents: list[int]) -> tuple[float, Floats]:
        score, held = self._ask(variable, tuple(sorted(parents))), set(parents)
        others = [
            score if v == variable else self._ask(variable, tuple(sorted(held ^ {v})))
            for v in range(self.size)
        ]
        return score, np.array(others) - score


def as_scorer(score: LocalScore, name: str, names: Sequence[str]) -> Scorer:
    return score if isinstance(score, Scorer) else _Plain(score, name, names)
