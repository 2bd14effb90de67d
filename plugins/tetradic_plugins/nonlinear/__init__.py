"""Tests of conditional independence that see curves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, PValues, hookimpl, option
from tetradic.interfaces import Plugin
from tetradic.options import Count, Whole

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class Nonlinear(IndependenceTest):
    """Partial correlation of lines and splines, on normal scores if those fit better."""

    accepts = ("continuous", "mixed")

    def bind(self, data: Data) -> PValues:
        from tetradic.data.table import Table
        from tetradic.scoring.additive_tester import AdditiveTester
        from tetradic.scoring.expansion import Source

        assert isinstance(data, Table)
        source = Source(data)
        return AdditiveTester(source.expansion(source.likely_scale(), curved=True))


@attrs.frozen
class Rcot(IndependenceTest):
    """A kernel test by random features, which sees interactions and changes in spread too."""

    accepts = ("continuous",)
    needs = ("complete",)

    features: Count = option(100, "The most random features of the given variables.")
    seed: Whole = option(0, "The seed of the features.")

    def bind(self, data: Data) -> PValues:
        from tetradic.data.table import Table
        from tetradic_plugins.nonlinear.random_features import RandomFeatures

        assert isinstance(data, Table)
        return RandomFeatures(data, self.features, self.seed)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Nonlinear, Rcot]
