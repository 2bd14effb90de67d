"""Effects among discrete variables, by standardisation (the g-formula) or a plug-in estimate."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.data.distinct import distinct_rows, group_numbers
from tetradic.data.table import Table, complete_rows
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula
from tetradic.running import current
from tetradic_plugins.effects.factors import MOST_CELLS, Frequencies, batches
from tetradic_plugins.effects.intervals import Estimates, summary
from tetradic_plugins.effects.overlap import MOST_UNMATCHED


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


def tabulated(data: Table | Covariance, question: EffectQuestion) -> Table | None:
    """The table, if frequencies within its strata answer the question as well as any model."""
    if not isinstance(data, Table) or (table := data.select(question.variables)).kind != "discrete":
        return None
    if question.formula is not None:
        if table.units or table.time:
            current().warn("This interval takes the rows as independent, and they are not.")
        return complete_rows(table)
    if (
        table.units
        or table.time
        or not table.complete
        or question.mediators
        or question.instruments
    ):
        return None
    cases = _strata(table).sum(axis=2)[:, [question.control or 0, question.treated]]
    # Many strata that lack a value only by chance would leave a needlessly wide interval.
    sparse = cases[~cases.all(axis=1) & (cases.sum(axis=1) < 50)].sum() > 0.1 * cases.sum() ** 0.5
    return None if sparse and table.n >= 100 else table


def standardise(table: Table, question: EffectQuestion) -> EffectSize:
    """Average over the strata. One that lacks a value of the cause could hold any outcome."""
    counts, levels = _strata(table), table.levels[0] or ()
    assert question.control is not None
    assert question.treated is not None
    present = np.flatnonzero(counts.any(axis=(0, 2))).tolist()
    arms = list(dict.fromkeys([question.control, question.treated, *present]))
    found = _risks(counts[:, arms], question.event or 0, question)
    assert found.slack is not None
    if (lacking := found.slack[:2].sum(axis=1).max()) > 0:
        current().warn(
            f"Up to {lacking:.1%} of the cases lie in strata of {listed(table.names[2:])} that "
            f"lack a compared value of '{question.cause}'. The interval allows any outcome there."
        )
    figures = np.empty((3, *counts.shape[1:]))
    figures[:] = np.array([1 / counts.shape[2], 0, 1])[:, None, None]
    for event in range(counts.shape[2]):
        risks = _risks(counts[:, arms], event, question)
        figures[:, arms, event] = np.transpose(
            [risks.bounded(k, question) for k in range(len(arms))]
        )
    size = summary(found, question, [levels[arm] for arm in arms])
    return attrs.evolve(size, distribution=_labelled(table, figures), method="standardisation")


def _risks(counts: Floats, event: int, question: EffectQuestion) -> Estimates:
    """From counts by stratum, arm and outcome. The control is the first arm."""
    cases, events = counts.sum(axis=2), counts[:, :, event]
    members = cases[:, 1] if question.on_treated else cases.sum(axis=1)
    shares, seen, some = members / members.sum(), cases > 0, np.maximum(cases, 1e-300)
    overall = events.sum(axis=0) / cases.sum(axis=0)
    within = np.where(seen, events / some, overall)
    risks, unknown, pulls = shares @ within, shares @ ~seen, seen * shares[:, None] ** 2 / some
    # A stratum with a few cases may show no variance of its own, so it borrows the arm's.
    own = within * (1 - within) * cases / np.maximum(cases - 1, 1)
    noise = (pulls * np.where(cases > 1, own, overall * (1 - overall))).sum(axis=0)
    between = np.sqrt(shares / members.sum())[:, None] * (within - risks)
    effective = (1 - unknown) ** 2 / np.maximum(pulls.sum(axis=0), 1e-300) + 1e-9
    unexplained = (cases * within * (1 - within)).sum()
    order = np.argsort(chance := cases[:, 1] / cases.sum(axis=1))
    marks = np.searchsorted(shares[order].cumsum(), [1e-12, 0.05, 0.5, 0.95, 1 - 1e-9])
    unmatched = float(shares @ ~seen[:, :2].all(axis=1))
    overlap = {
        "supported": unmatched <= MOST_UNMATCHED,
        "unmatched": unmatched,
        "propensity": chance[order[marks]].tolist(),
        "effective_cases": effective[:2].tolist(),
    }
    return Estimates(
        risks, np.vstack([between, np.diag(np.sqrt(noise))]), math.inf,
        math.sqrt(unexplained * pulls[:, :2].sum()), effective, overlap,
        "treated" if question.on_treated else "all",
        slack=np.column_stack([unknown * overall, unknown * (1 - overall)]), sampled=False,
    )  # fmt: skip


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
    first, second = (draws[:, arm, question.event] for arm in (question.control, question.treated))
    if question.scale == "odds":
        first, second = (risk / np.maximum(1 - risk, 1e-12) for risk in (first, second))
    effects = (
        second - first if question.scale == "difference" else second / np.maximum(first, 1e-300)
    )
    low, high = np.quantile(effects[1:], question.tails).tolist()
    figures = np.concatenate([estimate, np.quantile(draws[1:], question.tails, axis=0)])
    return EffectSize(
        float(effects[0]), low, high, _labelled(table, figures), method="standardisation"
    )


def _labelled(table: Table, figures: Floats) -> dict[str, dict[str, dict[str, float]]]:
    causes, outcomes = (levels or () for levels in table.levels[:2])
    return {
        str(x): {
            str(y): dict(zip(("estimate", "low", "high"), figures[:, i, j].tolist(), strict=True))
            for j, y in enumerate(outcomes)
        }
        for i, x in enumerate(causes)
    }
