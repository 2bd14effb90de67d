"""The best order score search (BOSS), alone or followed by FCI's tests and rules."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, Score, Search, hookimpl, option
from tetradic.interfaces import TABLES, Plugin
from tetradic.options import Count, Whole

if TYPE_CHECKING:
    from tetradic import Finding, Graph, Problem


STARTS_HELP = "How many independent order searches to run, side by side on all cores."
RESTARTS_HELP = (
    "How often each order search perturbs its best order and climbs again. By default boss "
    "spends a share of its work on that, and boss-fci does it 10 times."
)


@attrs.frozen
class Boss(Search):
    """The best order score search: the most accurate pattern, assuming no latent common causes."""

    accepts = TABLES | {"covariance"}
    uses = (Score,)
    priority = 1

    starts: Count = option(2, STARTS_HELP)
    restarts: Whole | None = option(None, RESTARTS_HELP)

    def run(self, problem: Problem) -> Graph:
        from tetradic.scoring.canonical_order import CanonicalOrder
        from tetradic_plugins.boss.order_search import best_dag

        ranked = CanonicalOrder(problem)
        return ranked.pattern(best_dag(ranked, self.starts, self.restarts))


@attrs.frozen
class BossFci(Search):
    """The order search's graph, pruned by tests: the most accurate POIPG, allowing latents."""

    accepts = TABLES | {"covariance"}
    returns = "poipg"
    uses = (Score, IndependenceTest)

    starts: Count = option(2, STARTS_HELP)
    restarts: Whole = option(10, RESTARTS_HELP)

    def run(self, problem: Problem) -> Finding:
        from tetradic.scoring.canonical_order import CanonicalOrder
        from tetradic_plugins.boss.gfci_pruning import Pruned
        from tetradic_plugins.boss.order_search import best_dag

        ranked = CanonicalOrder(problem, latents=True)
        return Pruned(ranked, best_dag(ranked, self.starts, self.restarts)).oriented()


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Boss, BossFci]
