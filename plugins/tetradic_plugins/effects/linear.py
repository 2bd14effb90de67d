"""Effects under linear relations: by regression, or from a formula's normal densities."""

from typing import Any

import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import dummy_coded
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula
from tetradic.running import current
from tetradic.sem.regression import least_squares
from tetradic_plugins.effects.factors import Normals, batches


def by_regression(data: Table | Covariance, question: EffectQuestion) -> EffectSize:
    """The cause's coefficient in a regression on it and the adjustment set."""
    from scipy.special import stdtrit

    covariance = _covariance(data, question)
    cause, outcome, *others = covariance.names
    fit = least_squares(covariance, outcome, [cause, *others])
    estimate = float(fit.coefficients[0])
    margin = float(stdtrit(fit.df, question.tails[1]) * fit.errors[0])
    return EffectSize(estimate, estimate - margin, estimate + margin, linear=True)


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
