"""Tests of conditional independence that see curves."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, PValues, hookimpl
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class Nonlinear(IndependenceTest):
    """Partial correlation of lines and splines, on normal scores if those fit better."""

    accepts = ("continuous", "mixed")

    def bind(self, data: Data) -> PValues:
        from tetradic.data.table import Table
        from tetradic.scoring.additive_tester import AdditiveTester
        from tetradic.scoring.expansion import Source, expand

        assert isinstance(data, Table)
        source = Source(data)
        return AdditiveTester(expand(source, source.likely_scale(), curved=True))


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Nonlinear]
