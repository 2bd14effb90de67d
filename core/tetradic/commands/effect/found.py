"""What to adjust for when a search found the graph, and may have missed some of its edges."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from tetradic.commands.effect.asked import Asked
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.graph.identification.estimands import Estimand
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import Graph

CASES_PER_EXTRA = 20
MOST_EXTRAS = 30
"""How many variables are adjusted for beyond those that the graph asks for."""


class Doubt(NamedTuple):
    """What is certain about the order of a found graph's variables."""

    excluded: bool
    """Whether time order or knowledge rules out an edge from the cause to the outcome."""
    later: frozenset[str]
    """The variables that are known to come after the cause."""

    @classmethod
    def of(cls, graph: Graph, known: Background, asked: Asked) -> Doubt:
        causes, y = list(map(graph.number, asked.causes)), graph.number(asked.outcome)
        after = known.tiers > known.tiers[causes].min()
        later = {
            v for v, x in zip(graph.nodes, after, strict=True) if x or graph.lags.lag(v) < asked.lag
        }
        past = graph.lags.lag(asked.outcome) > asked.lag
        return cls(past or bool(known.forbidden[causes, y].all()), frozenset(later))


def generous_set(
    data: Table | Covariance, asked: Asked, estimand: Estimand, doubt: Doubt
) -> tuple[str, ...]:
    """All that precedes the cause in the graph, which is valid whichever edges were missed.

    If those are too many, it keeps the ones that the graph needs, and the best related others.
    """
    sets, back_door = estimand.sets, estimand.back_door
    assert sets is not None
    assert back_door is not None
    extras = sorted(back_door.earlier - doubt.later - {*sets.optimal})
    if isinstance(data, Table) and not data.complete:  # each gap would cost a case
        extras = [v for v in extras if v in sets.valid or data.select([v]).complete]
    if len(extras) > (room := min(max(data.n // CASES_PER_EXTRA, 3), MOST_EXTRAS)):
        ties = _ties(data, [*asked.causes, asked.outcome], list(sets.optimal), extras)
        extras = [extras[i] for i in np.argsort(-ties, kind="stable")[:room]]
    names = tuple(sorted([*sets.optimal, *extras]))
    return names if back_door.admits(names) else sets.optimal


def _ties(
    data: Table | Covariance, ends: list[str], given: list[str], others: list[str]
) -> np.ndarray:
    """For each other variable, the product of its partial correlations with the ends."""
    data = data.select([*given, *ends, *others])
    if isinstance(data, Table):
        matrix = data.take(np.flatnonzero(data.whole_rows)).moments[2]
    else:
        matrix = data.correlation
    k, m = len(given), len(given) + len(ends)
    slopes = np.linalg.pinv(matrix[:k, :k]) @ matrix[:k, m:]
    left = np.maximum(1 - (matrix[:k, m:] * slopes).sum(axis=0), 1e-12)
    shared = np.abs(matrix[k:m, m:] - matrix[k:m, :k] @ slopes)
    return np.asarray(shared[:-1].max(axis=0) * shared[-1] / left)
