"""Effects among discrete variables, by standardisation (the g-formula) or a plug-in estimate."""

import math
from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.data.distinct import distinct_rows, group_numbers
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula
from tetradic.running import current
from tetradic_plugins.effects.factors import MOST_CELLS, Frequencies, batches


def share_unmatched(
    data: Table | Covariance, question: EffectQuestion, adjust: Sequence[str]
) -> float:
    """In discrete data, the share of cases in strata that lack one of the two values compared."""
    if not isinstance(data, Table) or question.treated is None or question.event is None:
        return 0.0
    data = data.select([question.cause, question.outcome, *adjust])
    if data.kind != "discrete":
        return 0.0
    cases = _strata(data.take(np.flatnonzero((data.codes >= 0).all(axis=0)))).sum(axis=2)
    matched = cases[:, [question.control or 0, question.treated]].all(axis=1)
    return float(1 - cases[matched].sum() / max(cases.sum(), 1))


def _strata(table: Table) -> Floats:
    """Counts by occupied stratum, cause and outcome."""
    strata = group_numbers(table.codes[2:])
    shape = (int(strata.max(initial=0)) + 1, *(len(levels or ()) for levels in table.levels[:2]))
    if math.prod(shape) > 16 * MOST_CELLS:
        raise InputError(f"the table of {listed(table.names)} is too large. Merge categories.")
    cells = np.ravel_multi_index((strata, *table.codes[:2]), shape)
    counts = np.bincount(cells, table.weights, math.prod(shape)).reshape(shape)
    return counts[counts.any(axis=(1, 2))].astype(np.float64)


def standardise(table: Table, question: EffectQuestion) -> EffectSize:
    """Average over the strata. One that lacks a value of the cause could hold any outcome."""
    counts = _strata(table)
    cases = counts.sum(axis=2, keepdims=True)
    n, seen = cases.sum(), cases > 0
    shares = cases.sum(axis=1, keepdims=True) / n
    overall = counts.sum(axis=0) / np.maximum(cases.sum(axis=0), 1e-300)
    within = np.where(seen, counts / np.where(seen, cases, 1), overall)
    # Half a case each way keeps a stratum with one outcome from claiming no error at all.
    shrunk = (counts + 0.5) / (cases + 1)
    noise = (seen * shares**2 * shrunk * (1 - shrunk) / np.where(seen, cases, 1)).sum(axis=0)
    unknown = (shares * ~seen).sum(axis=0)
    down, up = unknown * overall, unknown * (1 - overall)
    z = NormalDist().inv_cdf(question.tails[1])

    def figures(values: Floats, noise: Floats, down: Floats, up: Floats, floor: int) -> Floats:
        mean = np.tensordot(shares.ravel(), values, 1)
        margin = z * np.sqrt(noise + np.tensordot(shares.ravel(), (values - mean) ** 2, 1) / n)
        return np.array([mean, mean - margin - down, mean + margin + up]).clip(floor, 1)

    a, b = (question.treated, question.event), (question.control, question.event)
    if (lacking := max(unknown[question.treated, 0], unknown[question.control, 0])) > 0:
        current().warn(
            f"Up to {lacking:.1%} of the cases lie in strata of {listed(table.names[2:])} that "
            f"lack a compared value of '{question.cause}'. The interval allows any outcome there."
        )
    difference = within[:, *a] - within[:, *b]
    effect = figures(difference, noise[a] + noise[b], down[a] + up[b], up[a] + down[b], -1)
    estimate, low, high = effect.tolist()
    return EffectSize(estimate, low, high, _labelled(table, figures(within, noise, down, up, 0)))


def plug_in(table: Table, question: EffectQuestion, formula: Formula) -> EffectSize:
    """The formula at the observed frequencies, and under the Bayesian bootstrap."""
    table, rng = distinct_rows(table), np.random.default_rng(question.seed)
    assert table.weights is not None

    def interventional(algebra: Frequencies) -> Floats:
        names, values = algebra.value(formula)
        return values if names[0] == question.cause else values.mT

    observed = Frequencies(table, table.weights[None], None)
    estimate = interventional(observed)
    if (
        np.abs(estimate.sum(axis=2) - 1)[0, [question.control or 0, question.treated or 0]].max()
        > 1e-9
    ):
        raise InputError(
            "this effect's formula divides by the frequency of a combination that no case has. "
            "Give more cases, or merge categories."
        )
    if observed.unseen:
        current().warn(
            f"The formula needs {listed(sorted(observed.unseen))} under conditions that no case "
            "meets. The estimate takes those distributions as uniform, and the interval as unknown."
        )
    parts = []
    for count in batches(max(observed.largest, table.rows)):
        if current().expired():
            raise InputError("stopped before the interval was found. Allow more time.")
        weights = rng.gamma(table.weights, size=(count, table.rows))
        parts.append(interventional(Frequencies(table, weights, rng)))
    draws = np.concatenate([estimate, *parts])
    effects = (
        draws[:, question.treated, question.event] - draws[:, question.control, question.event]
    )
    low, high = np.quantile(effects[1:], question.tails).tolist()
    figures = np.concatenate([estimate, np.quantile(draws[1:], question.tails, axis=0)])
    return EffectSize(float(effects[0]), low, high, _labelled(table, figures))


def _labelled(table: Table, figures: Floats) -> dict[str, dict[str, dict[str, float]]]:
    causes, outcomes = (levels or () for levels in table.levels[:2])
    return {
        str(x): {
            str(y): dict(zip(("estimate", "low", "high"), figures[:, i, j].tolist(), strict=True))
            for j, y in enumerate(outcomes)
        }
        for i, x in enumerate(causes)
    }
