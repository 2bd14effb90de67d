"""Estimators of an identified causal effect."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import attrs

from tetradic import EffectEstimator, hookimpl
from tetradic.interfaces import TABLES, Plugin

if TYPE_CHECKING:
    from tetradic import Covariance, EffectQuestion, EffectSize, Table
    from tetradic.graph.identification.adjustment import AdjustmentSets


@attrs.frozen
class Linear(EffectEstimator):
    """Least squares, with categories as indicators. It assumes additive, linear relations."""

    accepts = TABLES | {"covariance"}
    needs = ("complete",)
    handles = ("formulas",)
    priority = 1

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        from tetradic_plugins.effects.linear import by_formula, by_regression

        if question.formula is None:
            return by_regression(data, question)
        return by_formula(data, question, question.formula)


@attrs.frozen
class Standardisation(EffectEstimator):
    """The average over strata of the outcome's frequencies, for discrete variables."""

    accepts = ("discrete",)
    needs = ("complete",)
    handles = ("formulas",)
    priority = 2

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        from tetradic import Table
        from tetradic_plugins.effects.standardisation import plug_in, standardise

        assert isinstance(data, Table)
        if question.formula is None:
            return standardise(data, question)
        return plug_in(data, question, question.formula)

    def adjustment_set(
        self, data: Table | Covariance, question: EffectQuestion, sets: AdjustmentSets
    ) -> tuple[str, ...]:
        """The optimal set, unless a smaller one fills its strata better."""
        from tetradic_plugins.effects.standardisation import share_unmatched

        unmatched = partial(share_unmatched, data, question)
        if not unmatched(sets.optimal):
            return sets.optimal
        return min([sets.optimal, *sets.minimal[:10]], key=unmatched)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Linear, Standardisation]
