"""The correlations that a score works from, estimated by EM where values are missing."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.adjacency import warn_of_untestable
from tetradic.data.covariance import covariance_of
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.running import current

if TYPE_CHECKING:
    from tetradic.data import Data

_RIDGE = 1e-10

_FEWEST_SHARED = 4
_MOST_ROUNDS = 100
_CONVERGED = 1e-4


class Moments(NamedTuple):
    correlation: Floats
    n: int
    scarcity: Floats | float
    """For each pair of variables, n over the cases that have both. It multiplies an edge's cost."""


def moments_of(data: Data, starts: Ints | None = None, names: tuple[str, ...] = ()) -> Moments:
    """The correlations from all that was observed. Variable v begins at column `starts[v]`."""
    if not isinstance(data, Table) or data.complete:
        covariance = covariance_of(data)
        return Moments(covariance.correlation, covariance.n, 1.0)
    weights = np.ones(data.rows) if data.weights is None else data.weights
    gaps = np.isnan(data.values)
    seen = ~(gaps if starts is None else gaps[:, starts[:-1]])
    both = (seen.T * weights) @ seen
    current().warn(
        f"{weights @ ~seen.all(axis=1):.0f} of {data.n} rows have missing values. All rows were "
        "used, taking the values as missing at random. An edge needs stronger evidence where fewer "
        f"rows have both its variables; the fewest is {round(both.min())}."
    )
    if len(apart := np.argwhere(np.triu(both < _FEWEST_SHARED, 1))):
        warn_of_untestable(names or data.names, apart)
    correlation = _expected_correlation(data.values, gaps, weights)
    return Moments(correlation, data.n, data.n / np.maximum(both, 1))


def _expected_correlation(values: Floats, gaps: Bools, weights: Floats) -> Floats:
    """Normal correlations by the EM algorithm. One imagined case of noise keeps them regular."""
    run, size, n = current(), values.shape[1], weights.sum()
    cases = np.maximum(weights @ ~gaps, 1)
    known = np.where(gaps, 0, values - weights @ np.where(gaps, 0, values) / cases)
    known /= np.maximum(np.abs(known).max(axis=0), 1e-300)
    known /= np.sqrt(np.maximum(weights @ known**2 / cases, 1e-300))
    whole = ~gaps.any(axis=1)  # such rows never change, so their sums will do
    cases, sums = weights[whole].sum(), weights[whole] @ known[whole]
    products = (known[whole].T * weights[whole]) @ known[whole]
    known, gaps, weights = known[~whole], gaps[~whole], weights[~whole]
    groups, counts = [], gaps.sum(axis=1)  # rows with equally many gaps are solved together
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for rows in np.array_split(alike, min(len(alike), len(alike) * count**2 // 2**21 + 1)):
            groups.append((rows[:, None], np.nonzero(gaps[rows])[1].reshape(-1, count)))
    means, covariance = np.zeros(size), np.eye(size)
    for done in range(_MOST_ROUNDS):
        run.report("Estimating correlations across the gaps", done, _MOST_ROUNDS)
        precision, filled = np.linalg.inv(covariance), np.where(gaps, 0, known - means)
        pulls, unsure = filled @ precision, np.eye(size).ravel()
        for rows, columns in groups:
            cells = columns[:, :, None] * size + columns[:, None, :]
            spread = np.linalg.inv(precision.ravel()[cells])
            filled[rows, columns] = -np.einsum("rij,rj->ri", spread, pulls[rows, columns])
            np.add.at(unsure, cells.ravel(), (spread * weights[rows, None]).ravel())
        shift = (weights @ filled + sums - cases * means) / n
        means, filled, before = means + shift, filled - shift, covariance
        fixed = products - np.outer(sums, means) - np.outer(means, sums - cases * means)
        covariance = (fixed + (filled.T * weights) @ filled + unsure.reshape(size, size)) / (n + 1)
        if np.abs(covariance - before).max() < _CONVERGED or run.expired():
            break
    scale = 1 / np.sqrt(np.diag(covariance))
    return np.asarray((covariance + covariance.T) / 2 * np.outer(scale, scale))


def whiten(correlation: Floats, starts: Ints) -> list[tuple[Ints, Floats]]:
    """Make each block uncorrelated in place, so that the choice of a baseline is immaterial.

    Returns the columns and the axes of each block that changed.
    """
    changes = []
    for own in np.split(np.arange(starts[-1]), starts[1:-1]):
        if len(own) > 1:
            variances, axes = np.linalg.eigh(correlation[np.ix_(own, own)])
            axes *= (variances > _RIDGE) / np.sqrt(np.maximum(variances, _RIDGE))
            correlation[own] = axes.T @ correlation[own]
            correlation[:, own] = correlation[:, own] @ axes
            changes.append((own, axes))
    np.fill_diagonal(correlation, 1 + _RIDGE)
    return changes


def complete_rows(table: Table) -> Table:
    """The rows of a discrete table that have no gap, provided they hold most of the cases."""
    if table.complete:
        return table
    whole = table.take(np.flatnonzero(table.whole_rows))
    if not table.mostly_whole:
        counts = zip((-(table.codes < 0).sum(axis=1)).tolist(), table.names, strict=True)
        worst = [name for count, name in sorted(counts)[:5] if count]
        raise InputError(
            f"only {whole.n} of {table.n} rows are complete, and this score needs whole rows. "
            f"Use --score mixed-bic, which uses them all, or --drop what has most gaps: "
            f"{listed(worst)}."
        )
    current().warn(
        f"The score left out {table.n - whole.n} of {table.n} rows, which have missing values. "
        "--score mixed-bic would use them all."
    )
    return whole
