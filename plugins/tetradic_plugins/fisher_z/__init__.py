"""Tests of vanishing partial correlation: Fisher's z, and its rank and mixed-data forms."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, PValues, hookimpl
from tetradic.interfaces import LINEAR, Plugin

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class FisherZ(IndependenceTest):
    """Vanishing partial correlation, for linear relations among continuous variables."""

    accepts = LINEAR
    priority = 2
    misled_by = ("skew",)

    def bind(self, data: Data) -> PValues:
        from tetradic.data.covariance import covariance_of
        from tetradic.data.table import Table
        from tetradic_plugins.fisher_z.partial_correlation import PartialCorrelations
        from tetradic_plugins.fisher_z.regressions import fisher_z

        if isinstance(data, Table):
            return fisher_z(data)
        covariance = covariance_of(data)
        return PartialCorrelations(covariance.correlation, covariance.n)


@attrs.frozen
class Rank(IndependenceTest):
    """Fisher's z on the normal scores of the ranks, for skewed or heavy-tailed variables."""

    accepts = ("continuous",)

    def bind(self, data: Data) -> PValues:
        from tetradic.data.table import Table
        from tetradic.scoring.basis import normal_scores
        from tetradic_plugins.fisher_z.regressions import fisher_z

        assert isinstance(data, Table)
        return fisher_z(attrs.evolve(data, numbers=normal_scores(data.numbers.T, data.weights).T))


@attrs.frozen
class DegenerateGaussian(IndependenceTest):
    """A likelihood ratio for mixed data, with categories as indicator columns."""

    priority = 1
    misled_by = ("skew",)

    def bind(self, data: Data) -> PValues:
        from tetradic.data.encoding import embed
        from tetradic.data.table import Table
        from tetradic_plugins.fisher_z.wilks import WilksTester

        assert isinstance(data, Table)
        return WilksTester(embed(data))


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [FisherZ, Rank, DegenerateGaussian]
