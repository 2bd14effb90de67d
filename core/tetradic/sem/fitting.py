"""Maximum likelihood for a linear model. As in EQS and LISREL, χ² is (N − 1)·F."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic.sem import start_values as starting
from tetradic.sem.identification import unidentified_among
from tetradic.sem.modification_indices import absent_edges, score_tests
from tetradic.sem.optimiser import descend
from tetradic.sem.ram import Equations, Point, log_determinant, point_at, tied
from tetradic.sem.regression import correlation_root
from tetradic.sem.ricf import conditionally_fitted
from tetradic.sem.specification import Specification

MOST_PARAMETERS = 3000
"""Except in a DAG without latents, which needs no matrix of that size."""

# Beyond this variance inflation, the information counts as singular.
_MOST_INFLATION = 1e9

# How far below zero a standardised variance may fall by rounding.
_SLACK = 1e-7

# A fit this bad may be a local maximum.
_POOR_RMSEA = 0.15


class Scaled:
    """A model and its data, with each variable divided by its scale."""

    def __init__(self, specification: Specification, covariance: Covariance) -> None:
        covariance = covariance.select(specification.measured)
        self.equations = equations = Equations(specification)
        self.n, self.sample = covariance.n, covariance.correlation
        root = correlation_root(covariance)
        self.log_determinant = 2 * float(np.log(root.diagonal()).sum())
        self.is_dag = equations.plain and not len(equations.joined)
        if equations.count > MOST_PARAMETERS and not self.is_dag:
            raise InputError(
                f"the model has {equations.count:,} free parameters, and the limit is "
                f"{MOST_PARAMETERS:,}. Fit a part of it."
            )
        self.guess, self.scales = starting.guessed_moments(
            equations, self.sample, covariance.deviations
        )
        self.factors = equations.cells.factors(self.scales)
        self.ties = equations.ties(self.factors)

    def start(self) -> Point:
        values = starting.regressed(self.equations, self.guess)
        if (point := starting.feasible(self.equations, values, self.factors)) is None:
            raise InputError("the fixed values imply an impossible covariance matrix. Free some.")
        return point

    def fit_from(self, point: Point) -> Fit:
        if self.is_dag or not self.equations.count:
            return Fit(self, point, converged=True)
        return Fit(self, *descend(self.equations, self.sample, point, self.ties))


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
        if point is not None and (found := scaled.fit_from(point)).ok:
            return found
    first = scaled.start()
    if equations.plain and not scaled.is_dag:
        first = point_at(equations, conditionally_fitted(equations, scaled.sample, first)) or first
    best = scaled.fit_from(first)
    if not restarts or scaled.is_dag or (best.ok and best.rmsea < _POOR_RMSEA):
        return best
    if not best.identified and len(unidentified_among(equations, np.arange(equations.count))):
        return best
    rng = np.random.default_rng(0)
    for _ in range(restarts):
        values = starting.scattered(equations, first.values, rng)
        if (point := starting.feasible(equations, values, scaled.factors)) is not None:
            best = min(best, scaled.fit_from(point), key=_rank)
        if current().expired():
            break
    return best


def _rank(found: Fit) -> tuple[bool, float, bool]:
    return not (found.converged and found.identified), round(found.discrepancy, 8), not found.ok


def _resumed(scaled: Scaled, earlier: Fit) -> Point | None:
    """The point of an earlier fit, with new edges at zero."""
    places = (parameter.place for parameter in earlier.specification.parameters)
    known = dict(zip(places, earlier.estimates.tolist(), strict=True))
    equations = scaled.equations
    values = np.array([known.get(p.place, math.nan) for p in equations.specification.parameters])
    values = np.where(np.isnan(values), 0.5 * equations.is_variance, values * scaled.factors)
    return point_at(equations, starting.constrained(equations, values, scaled.factors))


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
        return not self.negative and starting.definite(errors, self.scaled.equations, _SLACK)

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
        if self.df <= 0:
            return 0.0
        return math.sqrt(max(self.chi2 - self.df, 0) / (self.df * (self.scaled.n - 1)))

    @property
    def cfi(self) -> float:
        """The baseline lets only the covariates covary."""
        scaled, p = self.scaled, len(self.scaled.sample)
        given = [scaled.equations.index[name] for name in self.specification.covariates]
        kept = log_determinant(scaled.sample[np.ix_(given, given)]) if given else 0.0
        baseline = (scaled.n - 1) * (kept - scaled.log_determinant)
        excess = max(self.chi2 - self.df, 0.0)
        most = max(baseline - math.comb(p, 2) + math.comb(len(given), 2), excess)
        return 1 - excess / most if most > 1e-9 else 1.0

    @cached_property
    def residuals(self) -> Floats:
        """Sample less implied covariances, divided by the sample's standard deviations."""
        p = len(self.scaled.sample)
        found: Floats = self.scaled.sample - self.point.implied[:p, :p]
        return found

    @property
    def srmr(self) -> float:
        squares, p = self.residuals**2, len(self.residuals)
        return math.sqrt((squares.sum() + squares.trace()) / (p * (p + 1)))

    def measures(self) -> dict[str, float]:
        names = ("chi2", "df", "p", "rmsea", "cfi", "srmr", "bic")
        return {name: getattr(self, name) for name in names} | {"n": self.scaled.n}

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
        equations, signs = self.scaled.equations, np.sign(self.scaled.scales)
        with np.errstate(invalid="ignore", divide="ignore"):
            total = equations.cells.factors(signs * np.sqrt(self.point.implied.diagonal()))
            own = equations.cells.factors(signs * np.sqrt(self.point.errors.diagonal()))
            return self.point.values * np.where(equations.is_covariance, own, total)

    @cached_property
    def information(self) -> Floats:
        """The discrepancy's expected Hessian, by the distinct parameters in scaled units."""
        vectors = self.scaled.equations.vectors
        return tied(self.point.information(vectors, vectors), self.scaled.ties)

    @cached_property
    def _inverse(self) -> Floats | None:
        """Of the information, spread over the free parameters. None if it is singular."""
        try:
            inverse = np.asarray(np.linalg.inv(self.information), np.float64)
        except np.linalg.LinAlgError:
            return None
        inflation = inverse.diagonal() * self.information.diagonal()
        if not ((inflation > 0.5) & (inflation < _MOST_INFLATION)).all():
            return None
        ties = self.scaled.ties
        return inverse if ties is None else ties @ inverse @ ties.T

    @cached_property
    def errors(self) -> Floats:
        """The standard errors."""
        scaled = self.scaled
        if scaled.is_dag:
            variances = self._regression_variances()
        else:
            variances = np.zeros(len(scaled.factors))
            inverse = self._inverse
            variances[scaled.equations.free] = (
                math.nan if inverse is None else 2 * inverse.diagonal()
            )
        return np.sqrt(variances / (scaled.n - 1)) / np.abs(scaled.factors)

    def _regression_variances(self) -> Floats:
        """In a DAG the information has one block for each equation."""
        equations, point = self.scaled.equations, self.point
        variances = 2 * point.values**2
        for effect, paths in equations.paths_into.items():
            parents = equations.cells.columns[paths]
            inverse = np.linalg.inv(point.implied[parents[:, None], parents])
            variances[paths] = point.errors[effect, effect] * inverse.diagonal()
        return variances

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
