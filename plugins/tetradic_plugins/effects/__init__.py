"""Estimators of an identified causal effect."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import attrs

from tetradic import EffectEstimator, hookimpl, option
from tetradic.interfaces import TABLES, Plugin

if TYPE_CHECKING:
    from tetradic import Covariance, EffectQuestion, EffectSize, Table
    from tetradic.graph.identification.adjustment import AdjustmentSets
    from tetradic_plugins.effects.analysis import Method


_ON_ROWS = ("units", "time", "missing", "ratios", "treated")


@attrs.frozen
class Linear(EffectEstimator):
    """Least squares with robust errors. It assumes additive, linear relations."""

    accepts = TABLES | {"covariance"}
    handles = (*_ON_ROWS, "formulas", "curves", "mediators", "instruments")

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        from tetradic_plugins.effects.linear import by_moments, needs_moments

        if needs_moments(data, question):
            return by_moments(data, question)
        return _analyse(data, question, "linear")


@attrs.frozen
class DoublyRobust(EffectEstimator):
    """Cross-fitted models of both the cause and the outcome, of which one must be right."""

    handles = (*_ON_ROWS, "curves", "mediators")

    regressor: object = option(None, "A scikit-learn regressor, for continuous variables.")
    classifier: object = option(None, "A scikit-learn classifier, for discrete variables.")

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        return _analyse(data, question, "doubly-robust", self.regressor, self.classifier)


@attrs.frozen
class Ipw(EffectEstimator):
    """Inverse-probability weighting, with cross-fitted propensities, for a discrete cause."""

    accepts = ("discrete", "mixed")
    handles = _ON_ROWS

    classifier: object = option(None, "A scikit-learn classifier, for discrete variables.")

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        return _analyse(data, question, "ipw", None, self.classifier)


@attrs.frozen
class Standardisation(EffectEstimator):
    """The average over strata of the outcome's frequencies, for discrete variables."""

    accepts = ("discrete",)
    needs = ("complete",)
    handles = ("formulas", "ratios", "treated")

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


@attrs.frozen
class Auto(EffectEstimator):
    """Doubly robust, unless the data bear out a plain regression or are too few for more."""

    accepts = Linear.accepts
    handles = Linear.handles
    priority = 2

    def estimate(self, data: Table | Covariance, question: EffectQuestion) -> EffectSize:
        from tetradic_plugins.effects.linear import by_moments, needs_moments
        from tetradic_plugins.effects.standardisation import tabulated

        if (table := tabulated(data, question)) is not None:
            return Standardisation().estimate(table, question)
        if needs_moments(data, question):
            return by_moments(data, question)
        return _analyse(data, question, "auto")

    def adjustment_set(
        self, data: Table | Covariance, question: EffectQuestion, sets: AdjustmentSets
    ) -> tuple[str, ...]:
        return Standardisation().adjustment_set(data, question, sets)


def _analyse(
    data: Table | Covariance, question: EffectQuestion, method: Method, *learners: object
) -> EffectSize:
    from tetradic import Table
    from tetradic_plugins.effects.analysis import analyse

    assert isinstance(data, Table)
    return analyse(data, question, method, *learners)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Auto, DoublyRobust, Ipw, Linear, Standardisation]
