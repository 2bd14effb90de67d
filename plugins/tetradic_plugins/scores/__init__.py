"""Decomposable scores of a DAG: the BIC for each kind of data, and BDeu."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Score, hookimpl, option
from tetradic.interfaces import LINEAR, TABLES, LocalScore, Plugin
from tetradic.options import NonNegative, Positive

if TYPE_CHECKING:
    from tetradic.data import Data


PENALTY_HELP = (
    "A multiple of the BIC's own penalty; more gives fewer edges. By default the BIC's own, "
    "plus a cost for each edge that grows with the number of variables."
)


@attrs.frozen
class GaussianBic(Score):
    """The BIC of a linear model, for continuous variables or their covariances."""

    accepts = LINEAR
    priority = 1

    penalty: Positive | None = option(None, PENALTY_HELP)

    def bind(self, data: Data) -> LocalScore:
        from tetradic.scoring import penalties
        from tetradic.scoring.moments import moments_of
        from tetradic_plugins.scores.gaussian import Regressions

        correlation, n, scarcity = moments_of(data)
        cost = sum(penalties(self.penalty, n, len(data.names)))
        return Regressions(correlation, n, cost * scarcity)


@attrs.frozen
class DiscreteBic(Score):
    """The BIC of a Bayes network, for discrete variables."""

    accepts = ("discrete",)
    priority = 1

    penalty: Positive | None = option(None, PENALTY_HELP)

    def bind(self, data: Data) -> LocalScore:
        from tetradic.data.table import Table
        from tetradic.scoring import penalties
        from tetradic.scoring.moments import complete_rows
        from tetradic_plugins.scores.discrete import Multinomials

        assert isinstance(data, Table)
        table = complete_rows(data)
        return Multinomials(table, *penalties(self.penalty, table.n, len(table.names)))


@attrs.frozen
class Bdeu(Score):
    """The Bayesian Dirichlet score with a uniform prior, for discrete variables."""

    accepts = ("discrete",)

    prior_cases: Positive = option(1.0, "The prior's equivalent sample size.")
    edge_cost: NonNegative | None = option(
        None, "The log prior odds against each edge. By default, the log of the variables' number."
    )

    def bind(self, data: Data) -> LocalScore:
        from tetradic.data.table import Table
        from tetradic.scoring import penalties
        from tetradic.scoring.moments import complete_rows
        from tetradic_plugins.scores.discrete import Multinomials

        assert isinstance(data, Table)
        _, per_edge = penalties(None, data.n, len(data.names))
        cost = per_edge if self.edge_cost is None else self.edge_cost
        return Multinomials(complete_rows(data), 0.0, cost, self.prior_cases)


@attrs.frozen
class MixedBic(Score):
    """The degenerate Gaussian BIC, for any mix of variables: categories become indicators."""

    accepts = TABLES

    penalty: Positive | None = option(None, PENALTY_HELP)

    def bind(self, data: Data) -> LocalScore:
        from tetradic.data.table import Table
        from tetradic_plugins.scores.mixed import BlockRegressions

        assert isinstance(data, Table)
        return BlockRegressions(data, self.penalty)


@attrs.frozen
class AdaptiveBic(Score):
    """The BIC with each parent as a line or a curve, and normal scores where they fit better."""

    accepts = ("continuous", "mixed")
    priority = -1

    penalty: Positive | None = option(None, PENALTY_HELP)

    def bind(self, data: Data) -> LocalScore:
        from tetradic.data.table import Table
        from tetradic.scoring.expansion import Source
        from tetradic_plugins.scores.adaptive import AdditiveRegressions

        assert isinstance(data, Table)
        return AdditiveRegressions(Source(data), self.penalty)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [GaussianBic, DiscreteBic, Bdeu, MixedBic, AdaptiveBic]
