"""Tests of vanishing tetrad differences: Wishart's, Bollen's and a polychoric one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import PValues, TetradTest, hookimpl, option
from tetradic.interfaces import TABLES, Plugin

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class Wishart(TetradTest):
    """Wishart's test of a tetrad difference, allowing for gaps and heavy tails."""

    priority = 2

    def bind(self, data: Data) -> PValues:
        from tetradic.constraints.normal_tetrads import NormalTetrads
        from tetradic.sem.survey.normality import effective_covariance

        return NormalTetrads.wishart(effective_covariance(data))


@attrs.frozen
class Bollen(TetradTest):
    """Bollen's delta test, of one tetrad difference or of several at once."""

    priority = 1

    distribution_free: bool = option(False, "Use the rows' fourth moments, not normal theory.")

    def bind(self, data: Data) -> PValues:
        from tetradic_plugins.tetrad_tests.bollen import DistributionFree, NormalDelta

        return DistributionFree(data) if self.distribution_free else NormalDelta(data)


@attrs.frozen
class Polychoric(TetradTest):
    """Tetrads of polychoric correlations, for ordinal and binary items."""

    accepts = TABLES

    def bind(self, data: Data) -> PValues:
        from tetradic_plugins.tetrad_tests.polychoric import PolychoricTetrads

        return PolychoricTetrads(data)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Wishart, Bollen, Polychoric]
