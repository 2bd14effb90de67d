"""Whether normal theory holds for some rows, as far as errors and tests depend on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.sem.regression import correlation_root
from tetradic.sem.survey.incomplete import normal_sample, within_limits
from tetradic.sem.survey.likelihood import NormalSample
from tetradic.sem.survey.samples import Rows

if TYPE_CHECKING:
    from tetradic.data import Data


def is_normal(sample: NormalSample, given: Sequence[int], groups: int = 1) -> bool:
    """Whether fourth moments, given the covariates, are as normal theory takes them to be.

    The tests are of Mardia's kurtosis, each variable's own, and a variance that depends on the
    covariates. Together they reject fewer than 1 in 200 normal samples, however many groups
    are tested.
    """
    joint, single = (math.sqrt(z**2 + 2 * math.log(groups)) for z in (3.5, 4.5))
    weights, residuals = sample.rows.weights, sample.residuals(sample.best)
    distances = np.einsum("ij,ij->i", residuals, sample.x) - 1
    seen, residuals = np.delete(sample.seen, given, 1), np.delete(residuals[:, :-1], given, 1)
    sizes = seen.sum(axis=1)
    if given:
        own = normal_sample(sample.rows._replace(values=sample.rows.values[:, given]))
        outer = np.einsum("ij,ij->i", own.residuals(own.best), own.x) - 1
        distances = distances - outer
        excess = distances - sizes
        causes = np.column_stack([outer, own.x[:, :-1]])
        causes -= weights @ causes / sample.n
        spreads = np.sqrt(2 * (weights * sizes) @ causes**2)
        if (np.abs((weights * excess) @ causes) > single * spreads + 1e-6).any():
            return False
    expected = float(weights @ (sizes * (sizes + 2)))
    ratio = float(weights @ distances**2) / expected * (sample.n + 1) / (sample.n - 1)
    if abs(math.log(ratio)) > joint * math.sqrt(8 / expected):
        return False
    whole = sample.seen.all(axis=1) * weights  # only these rows' residuals share a variance
    if (cases := whole.sum()) < 20:
        return True
    squares = residuals**2
    kurtosis = whole @ squares**2 * cases / (whole @ squares) ** 2
    return bool(np.abs(1 - 3 / kurtosis).max() * math.sqrt(3 * cases / 8) < single)


def standardised_sample(table: Table) -> tuple[NormalSample, Floats]:
    """The sample of a table's numbers, each over its standard deviation; and those deviations."""
    if table.complete:
        correlation_root(covariance_of(table))
    deviations = table.moments[1] if table.complete else np.nanstd(table.values, axis=0)
    weights = np.ones(table.rows) if table.weights is None else table.weights
    rows = Rows(table.values / deviations, weights)
    if not table.complete:
        rows = rows.take(np.flatnonzero(~np.isnan(table.values).all(axis=1)))
    return normal_sample(rows), deviations


def cases_of_pairs(together: Floats) -> int:
    """The size of a complete sample in which covariances are on average as precise."""
    return round(1 / float(np.mean(1 / together[np.triu_indices(len(together), 1)])))


def effective_covariance(table: Data) -> Covariance:
    """One matrix for methods that take normal theory, with the number of cases that it is worth.

    Gaps are allowed for by full information, and heavy tails by Mardia's kurtosis (Browne 1984).
    """
    if not isinstance(table, Table):
        return covariance_of(table)
    seen, size = ~np.isnan(table.values), len(table.names)
    cases = table.n
    if not table.complete:
        together = (seen.T * (1.0 if table.weights is None else table.weights)) @ seen
        if together.min() < 4:
            a, b = (table.names[v] for v in divmod(int(together.argmin()), size))
            raise InputError(f"too few rows have both '{a}' and '{b}'. Leave one out.")
        if size < 2 or not within_limits(seen):
            return covariance_of(table)
        cases = cases_of_pairs(together)
    if table.complete and table.n < 2 * size:  # too few to judge the tails
        return covariance_of(table)
    sample, deviations = standardised_sample(table)
    if not is_normal(sample, ()):
        distances = np.einsum("ij,ij->i", sample.residuals(sample.best), sample.x) - 1
        sizes, weights = sample.seen.sum(axis=1), sample.rows.weights
        tails = float(weights @ distances**2 / (weights @ (sizes * (sizes + 2))))
        cases = max(round(cases / max(tails, 1)), size + 2)
    elif table.complete:
        return covariance_of(table)
    return Covariance(table.names, sample.covariance * np.outer(deviations, deviations), cases)
