"""What a fit to survey data reports: estimates, measures of fit and modification indices."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from tetradic.arrays import Floats
from tetradic.sem import fit_indices
from tetradic.sem.modification_indices import absent_edges
from tetradic.sem.ram import Cells, implied_moments
from tetradic.sem.solution import Solution
from tetradic.sem.specification import Parameter
from tetradic.sem.survey.chi_square import baseline_test, model_test, normal_samples, part_of
from tetradic.sem.survey.fitting import SurveyFit
from tetradic.sem.survey.model import Model
from tetradic.sem.survey.samples import ONE, Rows, keep_going
from tetradic.sem.survey.table import SHARED

_BATCH = 500


def has_means(model: Model) -> bool:
    """As in lavaan, means are left out unless the model, groups, gaps or thresholds need them."""
    plain = model.survey.method in ("ML", "MLM", "MLR") and len(model.table) == 1
    return not plain or bool(model.specification.mean_structure)


def _spans(model: Model) -> list[slice]:
    """Where each group's free values lie among all."""
    ends = model.free.sum(axis=1).cumsum().tolist()
    return [slice(start, end) for start, end in zip([0, *ends], ends, strict=False)]


def solutions(found: SurveyFit) -> list[Solution]:
    return [_solution(found, group) for group in range(len(found.model.table))]


@np.errstate(invalid="ignore", divide="ignore")  # a variance may be negative
def _solution(found: SurveyFit, group: int) -> Solution:
    model, span = found.model, _spans(found.model)[group]
    (equations, free, centred), sample = model.blocks[group], model.survey.samples[group]
    rows, values, cells = model.table[group], found.point.values[group], model.cells
    count, one = len(cells.rows), equations.measured - 1
    covariance, variances = found.covariance[span, span], np.zeros(len(values))
    variances[free] = covariance.diagonal()
    paths, errors = equations.matrices(values[:count])
    errors[one, one] = 0
    totals, implied = implied_moments(paths, errors)
    means = totals[:, one]
    if centred and has_means(model):
        inverse, own = np.linalg.inv(totals[:one, :one]), cells.take(free)
        intercepts = inverse @ (means[:one] + normal_samples(model.survey)[group].centre)
        shifts, means = means - totals[:, :one] @ intercepts, totals[:, :one] @ intercepts
        slopes = inverse @ totals[:one, own.rows] * (shifts[own.columns] * own.is_path)
        means_at = np.flatnonzero((cells.columns == one) & (cells.rows < one))
        values[means_at] = intercepts
        variances[means_at] = ((slopes @ covariance) * slopes).sum(axis=1)

    implied[one, one] = errors[one, one] = 1
    spreads = np.sqrt(implied.diagonal())
    standardised, deltas = np.ones(len(values)), np.ones(one)
    standardised[:count] = equations.standardised(values[:count], errors, implied, model.scales)
    for at in range(count, len(rows)):
        if rows[at].op == "|":
            standardised[at] = values[at] / spreads[equations.index[rows[at].lhs]]
        else:
            deltas[equations.index[rows[at].lhs]] = values[at]
    derived = np.array([p.is_variance and p.lhs in model.survey.levels for p in rows])
    estimates = np.where(model.free[group] | derived, values / model.factors, model.fixed[group])
    deviations = np.sqrt(sample.covariance.diagonal())
    residuals = sample.covariance - implied[:one, :one] * np.outer(deltas, deltas)
    with_means = has_means(model)
    shown = [at for at, p in enumerate(rows) if p.lhs != ONE and (with_means or p.op != "~1")]
    units, real = model.scales[:one], np.arange(len(means)) != one
    scores = _pairwise(sample.rows) if model.survey.levels else sample.covariance
    return Solution(
        model.survey.labels[group],
        tuple(
            p._replace(label="") if p.label.startswith(SHARED) else p
            for p in map(rows.__getitem__, shown)
        ),
        estimates[shown],
        (np.sqrt(variances) / np.abs(model.factors))[shown],
        standardised[shown],
        (implied * np.outer(model.scales, model.scales))[np.ix_(real, real)],
        (means * model.scales)[real] if with_means else None,
        residuals / np.outer(deviations, deviations),
        deviations * units,
        scores * np.outer(units, units),
    )


def _pairwise(rows: Rows) -> Floats:
    """Each covariance, from the rows that have both variables."""
    seen = (rows.values == rows.values).astype(np.float64)
    values = np.nan_to_num(rows.values - np.nanmean(rows.values, axis=0))
    weighted = values.T * rows.weights
    cases, sums = (seen.T * rows.weights) @ seen, weighted @ seen
    return np.asarray((weighted @ values - sums * sums.T / cases) / (cases - 1))


def definitions(found: SurveyFit, solutions: list[Solution]) -> Iterator[tuple[Parameter, Floats]]:
    """Each `:=` with its estimate, its error by the delta method, and its standardised value."""
    model = found.model
    if not model.specification.definitions:
        return
    values, standardised = {}, {}
    for own in reversed(solutions):
        for at, p in reversed(list(enumerate(own.parameters))):
            values[p.label], standardised[p.label] = own.estimates[at], own.standardised[at]
    factors = np.broadcast_to(model.factors, model.free.shape)[model.free]
    firsts = {p.label: at for at, p in reversed(list(enumerate(model.free_rows))) if p.label}
    slopes = {label: (np.arange(len(factors)) == at) / factors[at] for label, at in firsts.items()}
    for name, expression in model.specification.definitions.items():
        values[name], by_label = expression.at(values)
        standardised[name], total = expression.at(standardised)[0], np.zeros(len(factors))
        for label, slope in zip(expression.labels, by_label, strict=True):
            total += slope * slopes.get(label, 0)
        slopes[name], error = total, abs(total @ found.covariance @ total) ** 0.5
        row = Parameter(name, ":=", str(expression), None if error else values[name], name)
        yield row, np.array([values[name], error, standardised[name]])


def measures(found: SurveyFit, solutions: list[Solution]) -> dict[str, Any]:
    model, survey, test = found.model, found.model.survey, model_test(found)
    covariates, groups = model.specification.covariates, len(solutions)
    baseline = baseline_test(survey, covariates)
    cases = survey.n - groups * (survey.method in ("ML", "WLSMV"))
    total, log_likelihood = 0.0, None
    count = model.count - (0 if has_means(model) else len(survey.names))
    for own, sample in zip(solutions, survey.samples, strict=True):
        gaps = None
        if own.means is not None and not survey.levels:
            gaps = (
                sample.means * survey.deviations - own.means[: len(survey.names)]
            ) / own.deviations
        total += sample.n * fit_indices.srmr(own.residuals, gaps)
    if (
        not survey.levels
    ):  # as in lavaan, the likelihood is of the other variables given the covariates
        log_likelihood = 0.0
        logarithms = np.log(survey.deviations) * [name not in covariates for name in survey.names]
        for normal, state in zip(normal_samples(survey), found.point.states, strict=True):
            chi2 = state.discrepancy * normal.n / (normal.n - (survey.method == "ML"))
            log_likelihood += normal.log_likelihood - chi2 / 2 - float(normal.counts @ logarithms)
            if covariates:
                part = part_of(survey, normal, covariates)
                log_likelihood -= part.log_likelihood
                count -= part.size - (0 if has_means(model) else len(covariates))
    return {
        "method": survey.method,
        **fit_indices.of_test(test.chi2, test.df, baseline[:2], cases / groups, survey.n),
        "unscaled_chi2": test.unscaled,
        "srmr": total / sum(sample.n for sample in survey.samples),
        **fit_indices.of_likelihood(log_likelihood, count),
    }


def modification_indices(
    found: SurveyFit, group: int
) -> tuple[list[tuple[str, str, str]], Floats, Floats]:
    """Edges, the fall in the unscaled χ² from freeing each in a group, and its expected change."""
    model, span = found.model, _spans(found.model)[group]
    assert found.expected_inverse is not None
    given = set(model.survey.covariates if model.survey.levels else ())
    edges = [
        (a, connector, b)
        for a, connector, b in absent_edges(model.specification)
        if b not in given and (connector == "-->" or a not in given)
    ]
    equations, inverse = model.blocks[group].equations, found.expected_inverse[span, span]
    indices, changes, own = np.zeros(len(edges)), np.zeros(len(edges)), len(inverse)
    for start in range(0, len(edges), _BATCH):
        keep_going()
        cells = Cells.of(edges[(batch := slice(start, start + _BATCH))], equations.index)
        slopes, information = found.point.states[group].derivatives(cells.vectors(equations.size))
        alone, shared = information.diagonal()[own:], information[own:, :own]
        left = alone - np.einsum("ij,ij->i", shared @ inverse, shared)
        change = -slopes[own:] / np.where(left > 1e-8 * alone, left, math.inf)
        indices[batch], changes[batch] = (
            change**2 * np.abs(left) / 2,
            change / cells.factors(model.scales),
        )
    return edges, indices, changes
