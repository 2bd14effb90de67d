"""Effects under linear relations, from covariances: by regression, or by a formula."""

from typing import Any

import attrs
import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import dummy_coded
from tetradic.data.table import Table, complete_rows
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula
from tetradic.graph.identification.sensitivity import robustness_values
from tetradic.running import current
from tetradic.sem.regression import least_squares
from tetradic_plugins.effects.factors import Normals, batches

MOST_CASES = 20_000_000
"""Counts are expanded to a row for each case, up to so many."""


def needs_moments(data: Table | Covariance, question: EffectQuestion) -> bool:
    """Whether the question must be answered from covariances, and not from rows."""
    if not isinstance(data, Table) or question.formula is not None:
        return True
    return data.n > max(MOST_CASES, data.rows)


def by_moments(data: Table | Covariance, question: EffectQuestion) -> EffectSize:
    if {"ratios", "treated", "curves"}.intersection(question.demands):
        raise InputError("a regression on covariances gives only a difference among all cases.")
    if isinstance(data, Table):
        data = complete_rows(data.select(question.variables))
        if data.units or data.time:
            current().warn("This interval takes the rows as independent, and they are not.")
    if question.formula is not None:
        size = by_formula(data, question, question.formula)
    elif isinstance(data, Table) and question.demands:
        raise InputError(f"this needs counts of at most {MOST_CASES:,} cases in all.")
    elif question.instruments:
        from tetradic_plugins.effects.instruments import from_covariance

        return from_covariance(covariance_of(data), question)
    else:
        size = by_regression(_covariance(data, question), question)
    return attrs.evolve(size, method="linear regression, which assumes additive, linear relations")


def by_regression(covariance: Covariance, question: EffectQuestion) -> EffectSize:
    """The cause's coefficient in a regression on it and the adjustment set."""
    from scipy.special import stdtrit

    def interval(estimate: float, error: float) -> dict[str, float]:
        margin = float(stdtrit(fit.df, question.tails[1]) * error)
        return {"estimate": estimate, "low": estimate - margin, "high": estimate + margin}

    (cause, outcome, *others), mediators = covariance.names, question.mediators
    before = [cause, *(name for name in others if name not in mediators)]
    fit = least_squares(covariance, outcome, before)
    total, error, mediation = float(fit.coefficients[0]), float(fit.errors[0]), None
    if mediators:  # The indirect effect is a sum of products, with Sobel's standard error.
        full, k = least_squares(covariance, outcome, [*mediators, *before]), len(mediators)
        steps = np.array([least_squares(covariance, m, before).coefficients[0] for m in mediators])
        first = error**2 * max(1 - full.residual_variance / fit.residual_variance, 0)
        direct, second = float(full.coefficients[k]), steps @ full.covariance[:k, :k] @ steps
        mediation = {
            "direct": interval(direct, full.errors[k]),
            "indirect": interval(total - direct, (first + second) ** 0.5),
        }
    _, low, high = interval(total, error).values()
    sensitivity = robustness_values(total, low, high, error * fit.df**0.5)
    return EffectSize(total, low, high, linear=True, mediation=mediation, sensitivity=sensitivity)


def by_formula(data: Table | Covariance, question: EffectQuestion, formula: Formula) -> EffectSize:
    """The formula's slope under a normal distribution, with an interval from Wishart draws."""
    rng = np.random.default_rng(question.seed)
    covariance = _covariance(data, question)
    names, size, df = covariance.names, len(covariance.names), covariance.n - 1
    if names != data.names:
        raise InputError(
            "this effect's formula mixes continuous variables with ones of several categories. "
            "Make them all one kind, with --continuous or --discrete."
        )
    if df <= size or np.linalg.eigvalsh(covariance.correlation)[0] < 1e-12:
        raise InputError(f"{listed(names)} are collinear in these data. Give more cases.")

    def slopes(matrices: Floats) -> Floats:
        held, precision = Normals(names, matrices).value(formula)
        x, y = held.index(question.cause), held.index(question.outcome)
        scale = covariance.deviations[1] / covariance.deviations[0]
        return np.asarray(-precision[:, y, x] / precision[:, y, y] * scale)

    root, draws = np.linalg.cholesky(covariance.correlation), []
    for count in batches(size * size):  # Wishart matrices, by Bartlett's decomposition
        lower = np.tril(rng.standard_normal((count, size, size)), -1)
        lower[:, range(size), range(size)] = (
            rng.chisquare(df - np.arange(size), (count, size)) ** 0.5
        )
        draws.append(slopes(root @ lower @ lower.mT @ root.T))
    estimate = float(slopes(covariance.correlation[None])[0])
    low, high = np.quantile(np.concatenate(draws), question.tails).tolist()
    return EffectSize(estimate, low, high, linear=True)


def _covariance(data: Table | Covariance, question: EffectQuestion) -> Covariance:
    """Of the compared contrast, the outcome, and then every other column of the design."""
    if not isinstance(data, Table) or data.kind == "continuous":
        return covariance_of(data)
    indicated: dict[str, list[Any]] = {}
    for name, levels, place in zip(data.names, data.levels, data.places, strict=True):
        if levels is not None:
            seen = np.flatnonzero(np.bincount(data.codes[place], data.weights)).tolist()
            compared = [question.control, question.treated] if name == question.cause else []
            indicated[name] = list(dict.fromkeys([*compared, *seen]))[1:]
    if question.event is not None:
        current().warn(
            f"The probability of '{question.outcome}' is taken to be linear in its causes."
        )
        indicated[question.outcome] = [question.event]
    table, starts, variables = dummy_coded(data, indicated)
    # Each variable's first column comes first, under the variable's own name.
    firsts = {int(starts[v]): name for v, name in enumerate(variables) if starts[v] < starts[v + 1]}
    order = [*firsts, *(column for column in range(starts[-1]) if column not in firsts)]
    names = [firsts.get(column, table.names[column]) for column in order]
    return covariance_of(table.with_numbers(names, table.numbers[:, order]))
