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
    "How often each order search perturbs its best order and climbs again. By default it "
    "spends a share of its work on that."
)


@attrs.frozen
class Boss(Search):
    """The best order score search: the most accurate pattern, assuming no latent common causes."""

    accepts = TABLES | {"covariance"}
    uses = (Score,)
    priority = 3

    starts: Count = option(2, STARTS_HELP)
    restarts: Whole | None = option(None, RESTARTS_HELP)

    def run(self, problem: Problem) -> Graph:
        from tetradic.scoring.canonical_order import CanonicalOrder
        from tetradic_plugins.boss.order_search import best_dag

        ranked = CanonicalOrder(problem)
        return ranked.pattern(best_dag(ranked, self.starts, self.restarts))


@attrs.frozen
class Adaptive(Search):
    """The order search with curves, skew and non-normal noise, which can direct further edges."""

    accepts = ("continuous", "mixed")
    uses = (Score,)
    prefers = ("adaptive-bic",)
    priority = 4

    starts: Count = option(2, STARTS_HELP)
    restarts: Whole | None = option(None, RESTARTS_HELP)

    def run(self, problem: Problem) -> Graph | Finding:
        from tetradic.scoring.canonical_order import check_size
        from tetradic.scoring.shaped import ShapedScorer
        from tetradic_plugins.boss.adaptive import Adaptation
        from tetradic_plugins.boss.directions import directed_pattern

        check_size(len(problem.names))
        if not isinstance(problem.score, ShapedScorer):
            return Boss(self.starts, self.restarts).run(problem)
        found = Adaptation(problem, problem.score, self.starts, self.restarts, latents=False)
        return directed_pattern(found.model)


@attrs.frozen
class BossFci(Search):
    """The order search's graph, pruned by tests: the most accurate POIPG, allowing latents."""

    accepts = TABLES | {"covariance"}
    returns = "poipg"
    uses = (Score, IndependenceTest)
    prefers = ("adaptive-bic", "nonlinear")
    priority = 3

    starts: Count = option(2, STARTS_HELP)
    restarts: Whole | None = option(None, RESTARTS_HELP)

    def run(self, problem: Problem) -> Finding:
        from tetradic.scoring.canonical_order import CanonicalOrder, check_size
        from tetradic.scoring.shaped import ShapedScorer
        from tetradic_plugins.boss.adaptive import Adaptation
        from tetradic_plugins.boss.gfci_pruning import Pruned
        from tetradic_plugins.boss.order_search import best_dag

        check_size(len(problem.names))
        if isinstance(problem.score, ShapedScorer):
            model = Adaptation(
                problem, problem.score, self.starts, self.restarts, latents=True
            ).model
            return Pruned(model.ranked, model.ranked.columns.argsort()[model.arrows]).oriented()
        ranked = CanonicalOrder(problem, latents=True)
        return Pruned(ranked, best_dag(ranked, self.starts, self.restarts)).oriented()


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Adaptive, Boss, BossFci]
