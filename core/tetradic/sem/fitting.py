"""Maximum likelihood for a linear model. As in EQS and LISREL, χ² is (N − 1)·F."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic.sem import fit_indices, standard_errors, start_values
from tetradic.sem.discrepancy import Likelihood, Point, point_at, tied
from tetradic.sem.identification import unidentified_among
from tetradic.sem.modification_indices import absent_edges, score_tests
from tetradic.sem.moments import Scaled
from tetradic.sem.optimiser import Schedule, minimise
from tetradic.sem.ricf import conditionally_fitted
from tetradic.sem.specification import Specification

# How far below zero a standardised variance may fall by rounding.
_SLACK = 1e-7

# A fit this bad may be a local maximum.
_POOR_RMSEA = 0.15
SCHEDULE = Schedule(tolerance=1e-13, most_steps=200, rounding=1e-9)


@np.errstate(all="ignore")  # a trial step may overflow, and is then refused
def fit(
    specification: Specification,
    covariance: Covariance,
    start: Fit | None = None,
    restarts: int = 0,
) -> Fit:
    """Fit a model, which may turn out unconverged, unidentified or inadmissible: see `Fit.ok`.

    `start` is the fit of a like model. A doubtful fit is retried from `restarts` other values.
    """
    scaled = Scaled(specification, covariance)
    equations = scaled.equations
    if start is not None and not scaled.is_dag:
        point = _resumed(scaled, start)
        if point is not None and (found := fit_from(scaled, point)).ok:
            return found
    first = scaled.start()
    if equations.plain and not scaled.is_dag:
        first = point_at(equations, conditionally_fitted(equations, scaled.sample, first)) or first
    best = fit_from(scaled, first)
    if not restarts or scaled.is_dag or (best.ok and best.rmsea < _POOR_RMSEA):
        return best
    if not best.identified and len(unidentified_among(equations, np.arange(equations.count))):
        return best
    rng = np.random.default_rng(0)
    for _ in range(restarts):
        values = start_values.scattered(equations, first.values, rng)
        if (point := start_values.feasible(equations, values, scaled.factors)) is not None:
            best = min(best, fit_from(scaled, point), key=_rank)
        if current().expired():
            break
    return best


def fit_from(scaled: Scaled, point: Point) -> Fit:
    """Descend from a point. A DAG's start values are already its estimates."""
    if scaled.is_dag or not scaled.equations.count:
        return Fit(scaled, point, converged=True)
    last, converged = minimise(
        Likelihood(scaled.equations, scaled.sample, scaled.ties, point), SCHEDULE
    )
    return Fit(scaled, last.point, converged)


def _rank(found: Fit) -> tuple[bool, float, bool]:
    return not (found.converged and found.identified), round(found.discrepancy, 8), not found.ok


def _resumed(scaled: Scaled, earlier: Fit) -> Point | None:
    """The point of an earlier fit, with new edges at zero."""
    places = (parameter.place for parameter in earlier.specification.parameters)
    known = dict(zip(places, earlier.estimates.tolist(), strict=True))
    equations = scaled.equations
    values = np.array([known.get(p.place, math.nan) for p in equations.specification.parameters])
    values = np.where(np.isnan(values), 0.5 * equations.is_variance, values * scaled.factors)
    return point_at(equations, start_values.constrained(equations, values, scaled.factors))


@attrs.frozen(eq=False, slots=False, repr=False)
class Fit:
    """Arrays are in the data's units, and run over the specification's parameters or names."""

    scaled: Scaled
    point: Point
    converged: bool

    @property
    def specification(self) -> Specification:
        return self.scaled.equations.specification

    @property
    def ok(self) -> bool:
        return self.converged and self.identified and self.admissible

    @property
    def identified(self) -> bool:
        """Whether the information has full rank at the estimates."""
        return self.scaled.is_dag or self._inverse is not None

    @cached_property
    def admissible(self) -> bool:
        """Whether the errors have a possible covariance matrix."""
        errors = self.point.errors
        return not self.negative and start_values.definite(errors, self.scaled.equations, _SLACK)

    @cached_property
    def negative(self) -> list[str]:
        """The variables whose variance, or error variance, is estimated below zero."""
        below = np.flatnonzero(self.point.errors.diagonal() < -_SLACK)
        return [self.specification.names[v] for v in below]

    @cached_property
    def discrepancy(self) -> float:
        scaled = self.scaled
        least = scaled.log_determinant + len(scaled.sample)
        return max(self.point.discrepancy(scaled.sample) - least, 0.0)

    @property
    def chi2(self) -> float:
        return (self.scaled.n - 1) * self.discrepancy

    @property
    def df(self) -> int:
        return self.scaled.equations.df

    @property
    def p(self) -> float:
        return chi2_p(self.chi2, self.df)

    @property
    def bic(self) -> float:
        """Relative to the saturated model. Lower is better."""
        return self.chi2 - self.df * math.log(self.scaled.n)

    @property
    def rmsea(self) -> float:
        return fit_indices.rmsea(self.chi2, self.df, self.scaled.n)

    @property
    def cfi(self) -> float:
        return fit_indices.cfi(self.chi2, self.df, *fit_indices.baseline(self.scaled))

    @cached_property
    def residuals(self) -> Floats:
        """Sample less implied covariances, divided by the sample's standard deviations."""
        p = len(self.scaled.sample)
        found: Floats = self.scaled.sample - self.point.implied[:p, :p]
        return found

    @property
    def srmr(self) -> float:
        return fit_indices.srmr(self.residuals)

    def measures(self) -> dict[str, Any]:
        names = ("chi2", "df", "p", "rmsea", "cfi", "srmr", "bic")
        rest = {"n": self.scaled.n, "method": "ML", "unscaled_chi2": self.chi2}
        return {name: getattr(self, name) for name in names} | rest

    def reported(self) -> dict[str, Any]:
        """All that a paper reports. The likelihood is conditional on the covariates."""
        scaled, specification = self.scaled, self.specification
        n, p, given = scaled.n, len(scaled.sample), specification.covariates
        baseline = fit_indices.baseline(scaled)
        own = [name not in given for name in specification.measured]
        units = np.log(2 * math.pi * (n - 1) / n * scaled.scales[:p][own] ** 2) + 1
        log_likelihood = -n / 2 * (float(units.sum()) - baseline[0] / (n - 1) + self.discrepancy)
        count = scaled.equations.count - math.comb(len(given) + 1, 2)
        return {
            "method": "ML",
            **fit_indices.of_test(self.chi2, self.df, baseline, n - 1, n),
            "unscaled_chi2": self.chi2,
            "srmr": self.srmr,
            **fit_indices.of_likelihood(log_likelihood, count),
        }

    @cached_property
    def estimates(self) -> Floats:
        equations = self.scaled.equations
        values: Floats = self.point.values / self.scaled.factors
        return np.where(equations.slots < 0, equations.fixed, values)

    @cached_property
    def implied(self) -> Floats:
        found: Floats = self.point.implied * np.outer(self.scaled.scales, self.scaled.scales)
        return found

    @cached_property
    def standardised(self) -> Floats:
        """With every variable at unit variance, and error covariances as correlations."""
        point, scaled = self.point, self.scaled
        return scaled.equations.standardised(
            point.values, point.errors, point.implied, scaled.scales
        )

    @cached_property
    def information(self) -> Floats:
        """The discrepancy's expected Hessian, by the distinct parameters in scaled units."""
        vectors = self.scaled.equations.vectors
        return tied(self.point.information(vectors, vectors), self.scaled.ties)

    @cached_property
    def _inverse(self) -> Floats | None:
        return standard_errors.inverse_information(self.information, self.scaled.ties)

    @cached_property
    def errors(self) -> Floats:
        """The standard errors."""
        if self.scaled.is_dag:
            return standard_errors.from_regressions(self.scaled, self.point)
        return standard_errors.from_information(self.scaled, self._inverse)

    def modification_indices(
        self, edges: Sequence[tuple[str, str, str]] | None = None
    ) -> tuple[Sequence[tuple[str, str, str]], Floats, Floats]:
        """Edges, the fall in χ² expected from freeing each, and its expected change.

        Both are zero for an edge that would not be identified.
        """
        edges = absent_edges(self.specification) if edges is None else edges
        if self._inverse is None or not edges:
            return edges, np.zeros(len(edges)), np.zeros(len(edges))
        return edges, *score_tests(self.scaled, self.point, self._inverse, edges)
