"""Answers a question from a table's rows, by one method or by the one that the data call for."""

from __future__ import annotations

from typing import Any, Literal

import attrs
import numpy as np

from tetradic import EffectQuestion, EffectSize, Table
from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.running.blas import one_thread
from tetradic_plugins.effects import doubly_robust, instruments
from tetradic_plugins.effects.intervals import Estimates, summary
from tetradic_plugins.effects.learners import Learners
from tetradic_plugins.effects.linear import MOST_CASES
from tetradic_plugins.effects.missing import Completeness
from tetradic_plugins.effects.regression import LeastSquares, bears_out_a_line, by_least_squares
from tetradic_plugins.effects.sample import (
    Sample,
    clusters_of,
    dependence,
    numbered,
    sample_of,
    shuffled_rows,
    totals,
)

Method = Literal["auto", "linear", "doubly-robust", "ipw"]

FEWEST_ROWS, FEWEST_IN_ARM, ROWS_PER_COLUMN = 100, 15, 5
"""What flexible learners need."""

_WORDS = {
    "linear": "linear regression, which assumes additive, linear relations",
    "doubly-robust": "cross-fitted, doubly robust learning",
    "ipw": "inverse-probability weighting",
}


def analyse(table: Table, question: EffectQuestion, method: Method, *learners: Any) -> EffectSize:
    """`learners` are the caller's regressor and classifier, if any."""
    if table.n > max(MOST_CASES, table.rows):
        raise InputError(f"this estimator takes counts of up to {MOST_CASES:,} cases in all.")
    q, rows = question, shuffled_rows(table, question.seed)
    with one_thread():  # folds run side by side, and sums must not depend on the threads
        complete = Completeness(table, q, rows)
        sample = sample_of(table, q, rows[complete.whole], complete.weights)
        if (clusters := clusters_of(table, q)) is not None:
            clusters = numbered(clusters[rows])
            if not clusters.any():
                raise InputError("all the rows are of one unit, so no interval holds.")

        def independent(influence: Floats) -> tuple[Floats, Floats]:
            shift, influence = complete.augmented(influence)
            return shift, totals(influence, clusters)

        words = _WORDS.get(method, "")
        if table.time is not None and not table.lags and method in ("auto", "linear"):
            changes = _changes(sample, table, rows[complete.whole])
            if changes is not None and not q.at:
                sample, method = changes, "linear"
                words = "linear regression of changes on changes, since the series wander"
        if q.instruments:
            size = instruments.from_rows(sample, q, independent)
            return attrs.evolve(size, method=size.method + dependence(table, q))
        if method == "auto":
            method, words = _chosen(sample, q)
        fitter = Learners(sample, q.seed, *learners)
        found = _estimates(fitter.sample.without(q.mediators), fitter, q, method)
        parts = _mediation(found, fitter, q, method) if q.mediators else None
        labels: list[Any] = [*q.at, *((table.levels[0] or ())[arm] for arm in sample.arms)]
        size = summary(found.summed(independent), q, labels)
        if parts is not None:
            parts = parts.summed(independent)
            split = {"direct": [0, 1], "indirect": [1, -1]}
            mediation = {name: parts.combination(w, q)._asdict() for name, w in split.items()}
            size = attrs.evolve(size, mediation=mediation)
    return attrs.evolve(size, linear=method == "linear", method=words + dependence(table, q))


def _chosen(sample: Sample, question: EffectQuestion) -> tuple[Method, str]:
    """Plain regression where the data bear it out or are too few for more."""
    smallest = np.bincount(sample.x.astype(np.int64))[:2].min() if sample.arms else sample.n
    if sample.arms and not sample.z:
        return "linear", "linear regression, which here compares the groups' means"
    columns = len(sample.z) + len(sample.causes)
    if sample.n < max(FEWEST_ROWS, ROWS_PER_COLUMN * columns) or smallest < FEWEST_IN_ARM:
        return "linear", "linear regression, since the cases are too few for more"
    curved = question.at or (sample.binary and sample.arms)
    models = [sample, sample.without(question.mediators)] if question.mediators else [sample]
    if not curved and all(map(bears_out_a_line, models)):
        return "linear", "linear regression, which the data bear out"
    return "doubly-robust", _WORDS["doubly-robust"]


def _estimates(
    sample: Sample, learners: Learners, question: EffectQuestion, method: Method
) -> Estimates:
    if method == "linear":
        return by_least_squares(sample, question)
    if sample.n < 20:
        raise InputError(f"{sample.n} cases are too few to cross-fit. Use --estimator linear.")
    learners = attrs.evolve(learners, sample=sample)
    if sample.arms:
        return doubly_robust.of_arms(learners, question, augmented=method != "ipw")
    if method == "ipw":
        raise InputError(f"'ipw' needs a discrete cause, and '{question.cause}' is continuous.")
    if question.at:
        return doubly_robust.of_curve(learners, question.at)
    return doubly_robust.of_slope(learners)


def _mediation(
    total: Estimates, learners: Learners, question: EffectQuestion, method: Method
) -> Estimates:
    """The total effect and the natural direct effect, jointly."""
    sample = learners.sample
    if total.population != "all" and method != "linear":
        raise InputError("the cases overlap too little to split the effect. Leave out --via.")
    weights = np.zeros(len(total.values))
    weights[:2] = (-1, 1) if sample.arms else 1
    if sample.arms and method != "linear":
        crossed, influence = doubly_robust.natural_direct(learners, question.mediators)
        direct, influence = crossed - total.values[0], influence - total.influence[:, 0]
    else:
        held = _estimates(sample, learners, question, method)
        direct, influence = held.values @ weights, held.influence @ weights
    values = np.array([total.values @ weights, direct])
    return Estimates(values, np.column_stack([total.influence @ weights, influence]), total.df)


def _changes(sample: Sample, table: Table, rows: Ints) -> Sample | None:
    """The steps from each row to the next, if the residuals of one series wander like a walk.

    Levels then have no valid interval, however the errors are estimated.
    """
    assert table.time is not None
    if table.units is not None or sample.arms or len(table.time.levels) < table.n:
        return None
    order = np.argsort(table.time.codes[rows])
    errors = LeastSquares(sample, sample.causes, sample.z).fit(sample.y)[1][order]
    if np.diff(errors) @ np.diff(errors) > 2 * min(30 / sample.n + 0.05, 0.5) * (errors @ errors):
        return None
    before = np.empty(sample.n, np.int64)
    before[order] = np.append(order[0], order[:-1])
    x, y, *z = (column - column[before] for column in (sample.x, sample.y, *sample.z))
    return attrs.evolve(sample, x=x, y=y, z=z)
