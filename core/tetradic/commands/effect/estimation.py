"""Hands an identified effect to an estimator, with the columns and rows that it needs."""

from __future__ import annotations

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table, complete_rows
from tetradic.errors import InputError, listed
from tetradic.graph.identification.adjustment import AdjustmentSets
from tetradic.graph.identification.question import EffectQuestion, EffectSize
from tetradic.graph.identification.sensitivity import robustness_values
from tetradic.interfaces import EffectEstimator
from tetradic.running import current
from tetradic.running.distributions import normal_quantile

MOST_AUXILIARY = 50
"""How many further variables may help to explain which values are missing."""

_REFUSALS = {
    "formulas": "no adjustment gives this effect, and '{}' takes no other formula",
    "ratios": "'{}' gives no ratios",
    "treated": "'{}' gives no effect on the treated",
    "curves": "'{}' gives no dose-response curve",
    "mediators": "'{}' cannot split an effect by its mediators",
    "instruments": "only an instrument gives this effect, and '{}' takes none",
}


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
    chosen: EffectEstimator | None, whole: Table | Covariance, question: EffectQuestion
) -> EffectSize:
    """The effect by the chosen estimator, or else by the default for the variables in use."""
    data = whole.select(question.variables)
    estimator = chosen or _default(data)
    current().settings["effect_estimator"] = estimator.name
    for demand in question.demands:
        if demand not in estimator.handles:
            raise InputError(f"{_REFUSALS[demand].format(estimator.name)}. Leave out --estimator.")
    if data.kind not in estimator.accepts:
        takes = " or ".join(sorted(estimator.accepts))
        raise InputError(
            f"'{estimator.name}' takes {takes} input, and {listed(data.names)} are {data.kind}. "
            "Choose another estimator."
        )
    if isinstance(data, Table) and isinstance(whole, Table):
        complete = _complete(data, question)
        for label in ("units", "time"):
            if getattr(data, label) is not None and label not in (
                *estimator.needs,
                *estimator.handles,
            ):
                current().warn(
                    f"'{estimator.name}' takes the rows as independent, and they are not."
                )
        if "complete" in estimator.needs:
            data = complete_rows(data)
        elif "missing" in estimator.handles and complete is not data:
            others = sorted(set(whole.names).difference(data.names))[:MOST_AUXILIARY]
            data = whole.select([*data.names, *others])
    size = estimator.estimate(data, question)
    if size.sensitivity is None and question.demands in ([], ["treated"]):
        error = (size.high - size.low) / 2 / normal_quantile(1 - question.confidence)
        scale = error * max(data.n - len(data.names), 1) ** 0.5
        found = robustness_values(size.estimate, size.low, size.high, scale)
        size = attrs.evolve(size, sensitivity=found)
    return size


def _default(data: Table | Covariance) -> EffectEstimator:
    return current().registry.default(EffectEstimator, data.kind)()


def _complete(table: Table, question: EffectQuestion) -> Table:
    """The rows without gaps, which must hold both of the values compared."""
    if not table.complete:
        table = table.take(np.flatnonzero(table.whole_rows))
    if table.n < 4:
        raise InputError(f"only {table.n} cases have all of {listed(table.names)}. Give more.")
    if levels := table.levels[0]:
        cases = np.bincount(table.codes[0], table.weights, len(levels))
        for code in (question.control, question.treated):
            if code is not None and not cases[code]:
                raise InputError(f"no usable case has {question.cause} = {levels[code]}.")
    elif not np.ptp(doses := table.numbers[:, 0]):
        raise InputError(f"'{question.cause}' is constant in the rows that are used.")
    elif question.at and not doses.min() <= min(question.at) <= max(question.at) <= doses.max():
        raise InputError(
            f"the data have '{question.cause}' from {doses.min():g} to {doses.max():g}, and say "
            "nothing of doses beyond. Keep --at within those."
        )
    return table
