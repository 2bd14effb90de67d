"""Greedy equivalence search (GES; Chickering 2002)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Score, Search, hookimpl
from tetradic.interfaces import TABLES, Plugin

if TYPE_CHECKING:
    from tetradic import Graph, Problem


@attrs.frozen
class GES(Search):
    """Greedy equivalence search: the pattern by score, assuming no latent common causes."""

    accepts = TABLES | {"covariance"}
    uses = (Score,)

    def run(self, problem: Problem) -> Graph:
        from tetradic.scoring.canonical_order import CanonicalOrder
        from tetradic_plugins.ges.search import Greedy

        ranked = CanonicalOrder(problem)
        return ranked.pattern(Greedy(ranked).search())


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [GES]
