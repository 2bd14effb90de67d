"""Renumbers the variables in an order that the data decide, so column order never matters."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.errors import InputError
from tetradic.graph.equivalence.cpdag import pattern_of
from tetradic.graph.mixed import Graph
from tetradic.interfaces import Score
from tetradic.scoring.scorer import OutOfTime, Scorer, as_scorer

if TYPE_CHECKING:
    from tetradic.problem import Problem

MOST_VARIABLES = 10_000


def check_size(size: int) -> None:
    if size > MOST_VARIABLES:
        raise InputError(f"{size} variables are more than {MOST_VARIABLES}. Use --keep.")


class CanonicalOrder:
    """The score and the knowledge, with variable i standing for column `columns[i]`."""

    def __init__(
        self, problem: Problem, scorer: Scorer | None = None, *, latents: bool = False
    ) -> None:
        """With latents an edge may stand for a common cause, so only time order forbids one."""
        names, knowledge = problem.names, problem.knowledge
        self.problem, self.size = problem, len(names)
        check_size(self.size)
        scorer = scorer or as_scorer(problem.score, problem.part(Score).name, names)
        self.columns = np.array(sorted(range(self.size), key=names.__getitem__))
        with suppress(OutOfTime):
            self.columns = self.columns[_strongest_first(scorer.strengths()[self.columns])]
        self.scorer = scorer.select(self.columns)
        self.most_parents = min(self.size - 1, scorer.most_parents)
        if (
            problem.depth is not None and not latents
        ):  # to add a parent is to test it given the others
            self.most_parents = min(self.most_parents, problem.depth + 1)
        self.tiers = knowledge.tiers[self.columns]
        self.required = self._by_effect(knowledge.required)
        """Indexed [effect, cause], as `forbidden` is."""
        self.forbidden = (
            self.tiers[:, None] < self.tiers if latents else self._by_effect(knowledge.forbidden)
        )

    def _by_effect(self, matrix: Bools) -> Bools:
        if self.problem.knowledge.empty:
            return np.zeros(matrix.shape, bool)
        return np.ascontiguousarray(matrix[np.ix_(self.columns, self.columns)].T)

    def pattern(self, arrows: Ints) -> Graph:
        """The pattern, under the knowledge, of a DAG given as rows of cause and effect."""
        draft = pattern_of(self.size, self.columns[arrows], self.problem.knowledge)
        return draft.to_graph(self.problem.names)


def _strongest_first(strengths: Floats) -> Ints:
    """Ties keep their order. The last bits vary with the column order, so they break none."""
    order = np.argsort(-strengths)
    falling = strengths[order]
    steps = falling[:-1] - falling[1:] > 1e-11 * np.abs(falling[1:])
    return np.asarray(order[np.lexsort((order, np.cumsum([0, *steps])))])
