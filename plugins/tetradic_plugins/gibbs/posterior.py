"""The log posterior of a linear model, and its normal (Laplace) approximation."""

import math
from collections.abc import Sequence

import numpy as np

from tetradic import Covariance, InputError
from tetradic.arrays import Floats
from tetradic.running import current
from tetradic.running.kernels import compiled
from tetradic.sem.discrepancy import Point, tied
from tetradic.sem.fitting import fit
from tetradic.sem.identification import names_of, unidentified_among
from tetradic.sem.moments import Scaled
from tetradic.sem.priors import Prior, PriorLine, priors_of
from tetradic.sem.specification import Specification
from tetradic_plugins.gibbs.kernels import LAYERS, Target, evaluate

MOST_PARAMETERS = 1000


class Posterior:
    """Parameters are in the scaled units of maximum likelihood, one for each distinct free one."""

    def __init__(
        self, specification: Specification, covariance: Covariance, lines: Sequence[PriorLine]
    ) -> None:
        priors = priors_of(specification, lines)
        if not 0 < len(priors) <= MOST_PARAMETERS:
            raise InputError(
                f"the model has {len(priors):,} free parameters, and sampling needs from 1 to "
                f"{MOST_PARAMETERS:,}. Use maximum likelihood."
            )
        likeliest = fit(specification, covariance, restarts=2)
        self.scaled = scaled = likeliest.scaled
        self.equations = equations = scaled.equations
        start = likeliest.point if likeliest.ok else scaled.start()
        self._guess, priors = _oriented(scaled, start.values, priors)
        vague = np.flatnonzero([not prior.proper for prior in priors])
        self.proper = not len(vague)
        if len(slots := unidentified_among(equations, vague)):
            raise InputError(
                f"the model is not identified: no data could determine {names_of(equations, slots)}"
                ". Give some of these informative priors in a /priors section."
            )
        self.units = scaled.factors[equations.firsts]
        """What turns the data's units into the scaled ones."""
        means, sds, *bounds = np.array(priors).T * self.units
        table = np.column_stack([means, sds**-2.0, *np.sort(bounds, axis=0)])
        multiples = scaled.factors / self.units[equations.slots]
        self.target = Target(
            np.column_stack([*equations.cells, equations.slots]).astype(np.int64),
            np.where(equations.slots < 0, equations.fixed * scaled.factors, multiples),
            equations.joined.astype(np.int64),
            table,
            np.array(scaled.sample, order="C"),
            (scaled.n - 1) / 2,
        )
        self.cost = 4 * equations.size**2 * equations.measured + 2 * equations.count**2 + 1000
        """About how many operations one gradient takes."""

    def workspace(self) -> tuple[Floats, Floats]:
        size = self.equations.size
        return np.empty((LAYERS, size, size)), np.empty((2, self.equations.count))

    def spread(self, parameters: Floats) -> Floats:
        """The values of all parameters, fixed and equal ones included, in scaled units."""
        slots, constants = self.equations.slots, self.target.constants
        return np.where(slots < 0, constants, constants * parameters[..., slots])

    def evaluate(self, positions: Floats) -> tuple[Floats, Floats, Floats]:
        """The log posteriors; and of the last position, the gradient and the kernel's notes."""
        work, notes = self.workspace()
        levels, slope = np.empty(len(positions)), np.empty(self.equations.count)
        compiled(evaluate)(self.target, np.ascontiguousarray(positions), work, notes, slope, levels)
        return levels, slope, notes

    def approximation(self) -> tuple[Floats, Floats]:
        """The mode, found by scoring, and the covariance that the information there suggests."""
        position = self._start()
        (level,), slope, notes = self.evaluate(position[None])
        for _ in range(100):
            precision = self._precision(notes)
            step = np.linalg.solve(precision, slope)
            if step @ slope < 1e-3 or current().expired():
                break
            for halvings in range(30):
                trial = position + step * 0.5**halvings
                (reached,), new_slope, new_notes = self.evaluate(trial[None])
                if reached > level:
                    position, level, slope, notes = trial, reached, new_slope, new_notes
                    break
            else:
                break
        return position, np.linalg.inv(precision).astype(np.float64)

    def _precision(self, notes: Floats) -> Floats:
        (parameters, rates), vectors = notes, self.equations.vectors
        point = Point(self.equations, self.spread(parameters))
        information = self.target.weight * tied(
            point.information(vectors, vectors), self.scaled.ties
        )
        _, precisions, low, high = self.target.priors.T
        precision = (information + np.diag(precisions)) * np.outer(rates, rates)
        floor = np.where(np.isfinite(low) | np.isfinite(high), 0.5, 0.01)
        found: Floats = precision + np.diag(floor + 1e-10 * precision.diagonal())
        return found

    def _start(self) -> Floats:
        """A position of positive density, near the maximum likelihood if the bounds allow."""
        equations = self.equations
        values = self._guess[equations.firsts]
        _, _, low, high = self.target.priors.T
        margin = np.minimum(0.02, (high - low) / 10)
        for _ in range(30):
            inside = np.clip(values, low + margin, high - margin)
            above = np.log(np.where(np.isfinite(low), inside - low, 1))
            below = np.log(np.where(np.isfinite(high), high - inside, 1))
            position = np.where(
                np.isfinite(low), above - below, np.where(high < math.inf, below, inside)
            )
            if self.evaluate(position[None])[0][0] > -math.inf:
                return position
            values = values * np.where(equations.is_variance[equations.firsts], 1.5, 0.5)
        raise InputError(
            "no possible covariance matrix lies within the priors' bounds and the fixed values. "
            "Widen the bounds."
        )


def _oriented(scaled: Scaled, values: Floats, priors: list[Prior]) -> tuple[Floats, list[Prior]]:
    """Where a latent could change sign and fit as well, hold the sign that the priors favour."""
    equations, priors = scaled.equations, list(priors)
    rows, columns, is_path = equations.cells
    for latent in range(equations.measured, equations.size):
        flipped = ((rows == latent) != (columns == latent)) & equations.present
        slots = equations.slots[flipped]
        if not len(slots) or slots.min() < 0:
            continue
        mean, sd, low, high = np.array([priors[slot] for slot in slots]).T
        factors = scaled.factors[flipped]
        both = np.outer([1, -1], values[flipped] / factors)
        outside = np.abs((both - both.clip(low, high)) * factors).sum(axis=1)
        kept, turned = zip(outside, (((both - mean) / sd) ** 2).sum(axis=1), strict=True)
        if turned < kept:
            values = np.where(flipped, -values, values)
        if (low < 0).all() and (high > 0).all():  # no bound settles the sign yet
            at = np.abs(values * (is_path & (columns == latent))).argmax()
            prior = priors[slot := equations.slots[at]]
            positive = values[at] / scaled.factors[at] > 0
            priors[slot] = prior._replace(low=0.0) if positive else prior._replace(high=0.0)
    return values, priors
