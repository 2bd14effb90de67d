"""The test of causal sufficiency: tetrads that vanish although the pattern does not entail it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from tetradic.constraints.entailed_tetrads import Entailment
from tetradic.constraints.tetrads import Tetrad, bind_tetrads, crossed, pairs_of
from tetradic.graph.equivalence.classes import member
from tetradic.graph.mixed import Graph
from tetradic.interfaces import TetradTest
from tetradic.results.text import columns, paragraphs
from tetradic.running import current

if TYPE_CHECKING:
    from tetradic.problem import Problem

MOST_LISTED = 1000


@attrs.frozen
class HiddenCauses:
    """The tetrads that may need a latent variable."""

    tetrads: tuple[Tetrad, ...]
    """The first of them, if there are very many."""
    count: int
    finished: bool

    def to_dict(self) -> dict[str, Any]:
        tetrads = [t.to_dict() | {"variables": list(t.variables)} for t in self.tetrads]
        return {"tetrads": tetrads, "count": self.count, "finished": self.finished}

    def __str__(self) -> str:
        note = "" if self.finished else "The check for latent variables was stopped early."
        if not self.count:
            return note or "No vanishing tetrad difference calls for a latent variable."
        rows = [(str(tetrad), tetrad.residual, tetrad.p) for tetrad in self.tetrads]
        more = self.count - len(rows)
        return paragraphs(
            "These tetrad differences vanish, which the pattern does not explain. "
            "They may need a latent variable:",
            columns(["Tetrad difference", "Residual", "p"], rows),
            f"There are {more:,} more." if more else "",
            note,
        )


def hidden_causes(problem: Problem, pattern: Graph, test: TetradTest) -> HiddenCauses:
    """Find the tetrads that hold at the problem's alpha, but that the pattern does not entail.

    Products too small to tell from zero are no evidence, so their differences are passed over.
    """
    names, run, alpha = sorted(problem.names), current(), problem.alpha
    tester = bind_tetrads(test, problem.data.select(names))
    entailment = Entailment(member(pattern) if pattern.kind == "pattern" else pattern, names)
    joined = tester.correlated(alpha / len(names) ** 2)
    found: list[Tetrad] = []
    count = 0
    for a in range(len(names)):
        run.report("Testing for latents", a, len(names))
        near = a + np.flatnonzero(joined[a, a:])
        for b in a + 1 + np.flatnonzero(joined[a + 1 :, near].sum(axis=1) > 1):
            if run.expired():
                return HiddenCauses(tuple(found), count, False)
            rows = crossed(np.array([[a, b]]), pairs_of(near[joined[b, near]]))
            rows = rows[~entailment(rows)]
            p = tester(rows)
            count += int(np.count_nonzero(p > alpha))
            first = np.flatnonzero(p > alpha)[: MOST_LISTED - len(found)]
            entailed = np.zeros(len(first), bool)
            found += Tetrad.each(names, rows[first], entailed, tester, p[first], alpha)
    return HiddenCauses(tuple(found), count, True)
