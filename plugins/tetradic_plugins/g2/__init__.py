"""The G² test of conditional independence, for discrete variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, PValues, hookimpl, option
from tetradic.interfaces import Plugin
from tetradic.options import NonNegative

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class G2(IndependenceTest):
    """The likelihood-ratio test on contingency tables, for discrete variables."""

    accepts = ("discrete",)
    priority = 2
    misled_by = ("sparse",)

    cases_per_df: NonNegative = option(
        5.0,
        "A conditional table with fewer cases than this for each degree of freedom is too sparse "
        "to test, and its pair counts as dependent.",
    )

    def bind(self, data: Data) -> PValues:
        from tetradic.data.table import Table
        from tetradic_plugins.g2.tester import LikelihoodRatios

        assert isinstance(data, Table)
        return LikelihoodRatios(data, self.cases_per_df)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [G2]
