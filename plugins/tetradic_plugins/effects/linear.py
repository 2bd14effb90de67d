"""Effects under linear relations: by regression, or from a formula's normal densities."""

from typing import Any

import attrs
import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.identification.formula import Formula
from tetradic.running import current
from tetradic.sem.regression import least_squares
from tetradic_plugins.effects.factors import Normals, batches


def by_regression(data: Table | Covariance, question: EffectQuestion) -> EffectSize:
    """The cause's coefficient in a regression on it and the adjustment set."""
    from scipy.special import stdtrit

    covariance = covariance_of(_indicators(data, question) if isinstance(data, Table) else data)
    cause, outcome, *others = covariance.names
    fit = least_squares(covariance, outcome, [cause, *others])
    estimate = float(fit.coefficients[0])
    margin = float(stdtrit(fit.df, question.tails[1]) * fit.errors[0])
    return EffectSize(estimate, estimate - margin, estimate + margin, linear=True)


def by_formula(data: Table | Covariance, question: EffectQuestion, formula: Formula) -> EffectSize:
    """The formula's slope under a normal distribution, with an interval from Wishart draws."""
    rng = np.random.default_rng(question.seed)
    covariance = covariance_of(_indicators(data, question) if isinstance(data, Table) else data)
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


def _indicators(table: Table, question: EffectQuestion) -> Table:
    """The table with a 0-or-1 column for each category but one. The contrast stays first."""
    if table.kind == "continuous":
        return table
    columns: dict[str, Any] = {}
    extra: dict[str, Any] = {}
    for v, (name, levels) in enumerate(zip(table.names, table.levels, strict=True)):
        if levels is None:
            columns[name] = table.numbers[:, table.places[v]]
            continue
        codes = table.codes[table.places[v]]
        seen: list[Any] = np.flatnonzero(np.bincount(codes, table.weights)).tolist()
        if name == question.outcome:
            current().warn(f"The probability of '{name}' is taken to be linear in its causes.")
            seen = [None, question.event]
        elif name == question.cause:
            seen = list(dict.fromkeys([question.control, question.treated, *seen]))
        if len(seen) > 1:
            columns[name] = codes == seen[1]
        extra |= {f"{name} = {levels[code]}": codes == code for code in seen[2:]}
    columns |= extra
    numbers = np.array(list(columns.values()), np.float64).T
    return attrs.evolve(Table.continuous(list(columns), numbers), weights=table.weights)
