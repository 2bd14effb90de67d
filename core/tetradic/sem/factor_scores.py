"""Factor scores: each row's most probable latent values, given the values that it has.

For continuous indicators those are regression scores, and for ordinal ones empirical Bayes modes.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Table
from tetradic.sem.solution import Solution
from tetradic.sem.specification import Specification
from tetradic.sem.survey.incomplete import patterns_of


def factor_scores(
    model: Specification,
    solutions: Sequence[Solution],
    table: Table,
    levels: Mapping[str, tuple[float, ...]],
) -> Table:
    """A row for each of the table's, which has the measured variables. An empty row stays so."""
    scores = np.full((table.rows, len(model.latents)), np.nan)
    answered = ~np.isnan(table.values).all(axis=1)
    for own in solutions:
        chosen = answered
        if table.groups is not None:
            chosen = answered & (table.groups.codes == table.groups.levels.index(own.group))
        values, means = table.values[chosen], own.means
        if means is None:
            whole = table.take(np.flatnonzero(table.whole_rows))
            means = np.pad(whole.moments[0], (0, len(model.latents)))
        scores[chosen] = _scores(model, own, means, values, levels)
    return Table.continuous(model.latents, scores)


def _scores(
    model: Specification,
    own: Solution,
    means: Floats,
    values: Floats,
    levels: Mapping[str, tuple[float, ...]],
) -> Floats:
    is_item, count = np.array([name in levels for name in model.measured]), len(model.latents)
    hidden = [*range(len(is_item), len(means)), *np.flatnonzero(is_item)]
    units = np.sqrt(own.implied.diagonal())
    implied = own.implied / np.outer(units, units)
    bounds = np.empty((2, len(values), len(levels)))
    for k, v in enumerate(np.flatnonzero(is_item)):
        name = model.measured[v]
        cuts = [
            x for p, x in zip(own.parameters, own.estimates, strict=True) if p[:2] == (name, "|")
        ]
        ends = (np.array([-1e9, *cuts, 1e9, -1e9, 1e9]) - means[v]) / units[v]
        # A gap sorts past the last level, and so is bounded by nothing.
        codes = np.searchsorted(levels[name], values[:, v]) + np.isnan(values[:, v])
        bounds[:, :, k] = ends[codes], ends[codes + 1]
    seen, scores = ~np.isnan(values) & ~is_item, np.empty((len(values), count))
    firsts, patterns = patterns_of(seen)
    for pattern, first in enumerate(firsts):
        rows, known = np.flatnonzero(patterns == pattern), np.flatnonzero(seen[first])
        crossed = implied[np.ix_(known, hidden)]
        slopes = np.linalg.solve(implied[np.ix_(known, known)], crossed)
        expected = (values[np.ix_(rows, known)] - means[known]) / units[known] @ slopes
        scores[rows] = expected[:, :count]
        if levels:
            left = implied[np.ix_(hidden, hidden)] - crossed.T @ slopes
            scores[rows] += _modes(left, count, bounds[:, rows] - expected[:, count:])
    return np.asarray(means[-count:] + scores * units[-count:])


def _modes(covariance: Floats, count: int, bounds: Floats) -> Floats:
    """Newton's method on the log posterior. The items' errors are taken as independent."""
    from tetradic.sem.polychoric import normal_density
    from tetradic.sem.survey.margins import interval

    values, vectors = np.linalg.eigh(covariance[:count, :count])
    roots, vectors = np.sqrt(values[values > 1e-10]), vectors[:, values > 1e-10]
    loadings = covariance[count:, :count] @ vectors / roots
    noise = np.sqrt(np.maximum(covariance.diagonal()[count:] - (loadings**2).sum(axis=1), 1e-4))
    loadings, bounds = loadings / noise[:, None], bounds / noise
    squares = (loadings[:, :, None] * loadings[:, None, :]).reshape(len(loadings), -1)
    modes = np.zeros((bounds.shape[1], len(roots)))
    for _ in range(100):
        place = bounds - modes @ loadings.T
        place -= place[0].clip(min=10) - 10 + place[1].clip(max=-10) + 10  # keeps tails in range
        pulls = normal_density(place) / interval(place)
        slopes = pulls[0] - pulls[1]
        curvatures = slopes**2 - place[0] * pulls[0] + place[1] * pulls[1]
        hessians = (curvatures @ squares).reshape(-1, len(roots), len(roots)) + np.eye(len(roots))
        steps = np.linalg.solve(hessians, (slopes @ loadings - modes)[:, :, None])[:, :, 0]
        modes += steps.clip(-1, 1)
        if np.abs(steps).max() < 1e-7:
            break
    return np.asarray(modes @ (vectors * roots).T)
