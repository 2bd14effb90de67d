"""Hands an identified effect to an estimator, with the columns and rows that it needs."""

from __future__ import annotations

import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.identification.adjustment import AdjustmentSets
from tetradic.graph.identification.formula import probabilities
from tetradic.graph.identification.question import EffectQuestion, EffectSize
from tetradic.interfaces import EffectEstimator
from tetradic.running import current


def adjustment_set(
    chosen: EffectEstimator | None,
    data: Table | Covariance,
    question: EffectQuestion,
    sets: AdjustmentSets,
) -> tuple[str, ...]:
    """The valid set that the estimator prefers."""
    estimator = chosen or _default(data.select([question.cause, question.outcome, *sets.optimal]))
    return tuple(estimator.adjustment_set(data, question, sets))


def estimated(
    chosen: EffectEstimator | None, data: Table | Covariance, question: EffectQuestion
) -> EffectSize:
    """The effect by the chosen estimator, or else by the default for the variables in use."""
    ends, others = [question.cause, question.outcome], list(question.adjust)
    if question.formula is not None:
        used = {name for term in probabilities(question.formula) for name in term.free}
        others = sorted(used.difference(ends))
    data = data.select(ends + others)
    estimator = chosen or _default(data)
    current().settings["effect_estimator"] = estimator.name
    if question.formula is not None and "formulas" not in estimator.handles:
        raise InputError(
            f"no adjustment gives this effect, and '{estimator.name}' takes no other formula. "
            "Leave out --estimator."
        )
    if isinstance(data, Table) and "complete" in estimator.needs:
        data = _complete(data, question)
    if data.kind not in estimator.accepts:
        takes = " or ".join(sorted(estimator.accepts))
        raise InputError(
            f"'{estimator.name}' takes {takes} input, and {listed(data.names)} are {data.kind}. "
            "Choose another estimator."
        )
    return estimator.estimate(data, question)


def _default(data: Table | Covariance) -> EffectEstimator:
    return current().registry.default(EffectEstimator, data.kind)()


def _complete(table: Table, question: EffectQuestion) -> Table:
    """The rows without gaps, which must hold both of the values compared."""
    if not table.complete:
        whole = table.take(np.flatnonzero(table.whole_rows))
        lost = table.n - whole.n
        current().warn(f"Left out {lost} of {table.n} cases, which have missing values.")
        table = whole
    if table.n < 4:
        raise InputError(f"only {table.n} cases have all of {listed(table.names)}. Give more.")
    if levels := table.levels[0]:
        cases = np.bincount(table.codes[0], table.weights, len(levels))
        for code in (question.control, question.treated):
            if code is not None and not cases[code]:
                raise InputError(f"no usable case has {question.cause} = {levels[code]}.")
    return table
