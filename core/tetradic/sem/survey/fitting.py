"""Minimises the groups' summed discrepancy, and gives the estimates' sampling covariance."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import cast

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.errors import InputError, listed
from tetradic.sem import fit_indices
from tetradic.sem.discrepancy import scoring_step, tied
from tetradic.sem.identification import undetermined
from tetradic.sem.optimiser import Schedule, minimise
from tetradic.sem.specification import Specification
from tetradic.sem.standard_errors import inverse_information
from tetradic.sem.start_values import definite
from tetradic.sem.survey.data import Survey
from tetradic.sem.survey.likelihood import Likelihood
from tetradic.sem.survey.model import Model
from tetradic.sem.survey.samples import Sample, State, keep_going

_SCHEDULE = Schedule(tolerance=1e-12, most_steps=200, rounding=1e-9)
_SLACK = 1e-7
_POOR_RMSEA = 0.15
_RESTARTS = 4
_LARGE = 500
"""A model with more parameters is restarted only once."""


def diagonal_blocks(blocks: Sequence[Floats]) -> Floats:
    if len(blocks) == 1:
        return blocks[0]
    whole, start = np.zeros((sum(map(len, blocks)),) * 2), 0
    for block in blocks:
        whole[start : start + len(block), start : start + len(block)] = block
        start += len(block)
    return whole


class Point:
    """All the groups at some values, as the optimiser sees them."""

    def __init__(self, model: Model, samples: Sequence[Sample], values: Floats) -> None:
        self.model, self.samples = model, samples
        self.states: list[State] = [
            sample.at(block, own)
            for sample, block, own in zip(samples, model.blocks, values, strict=True)
        ]
        self.chi2 = sum(state.discrepancy for state in self.states)
        self.discrepancy = self.chi2 / model.survey.n

    @property
    def values(self) -> Floats:
        return np.array([state.values for state in self.states])

    @cached_property
    def derivatives(self) -> list[tuple[Floats, Floats]]:
        return [state.derivatives() for state in self.states]

    @cached_property
    def information(self) -> Floats:
        """The expected Hessian, by the distinct parameters."""
        return tied(diagonal_blocks([own for _, own in self.derivatives]), self.model.ties)

    @cached_property
    def hessian(self) -> Floats:
        pairs = zip(self.states, self.derivatives, strict=True)
        return tied(diagonal_blocks([s.hessian(own) for s, (_, own) in pairs]), self.model.ties)

    def step(self, last_fall: float) -> tuple[Floats, float]:
        keep_going()
        ties, slope = self.model.ties, np.concatenate([own for own, _ in self.derivatives])
        slope = slope if ties is None else slope @ ties
        step, fall = scoring_step(
            slope, self.information.copy(), lambda: self.hessian, ties, last_fall
        )
        return step, fall / self.model.survey.n

    def moved(self, step: Floats) -> Point | None:
        values = self.values
        values[self.model.free] += step
        try:
            return Point(self.model, self.samples, values)
        except np.linalg.LinAlgError:
            return None


@attrs.frozen(eq=False, slots=False, repr=False)
class SurveyFit:
    point: Point
    converged: bool

    @property
    def model(self) -> Model:
        return self.point.model

    @property
    def specification(self) -> Specification:
        return self.model.specification

    @cached_property
    def expected_inverse(self) -> Floats | None:
        """Over all the free values. None if the information is singular."""
        return inverse_information(self.point.information, self.model.ties)

    @cached_property
    def inverse(self) -> Floats | None:
        """As in lavaan, FIML and MLR take the observed information."""
        if self.expected_inverse is None or self.model.survey.method in ("ML", "MLM", "WLSMV"):
            return self.expected_inverse
        return inverse_information(self.point.hessian, self.model.ties)

    @cached_property
    def fourth_moments(self) -> tuple[float, Floats]:
        """For MLM: tr(WΓ), and the meat."""
        return self.given([])

    def given(self, covariates: list[int]) -> tuple[float, Floats]:
        """The same, less the part that some covariates predict."""
        states = cast("list[Likelihood]", self.point.states)
        traces, meats = zip(*(state.given(covariates) for state in states), strict=True)
        return sum(traces), diagonal_blocks(meats)

    @cached_property
    def meat(self) -> Floats:
        if self.model.survey.method == "MLM":
            return self.fourth_moments[1]
        return diagonal_blocks([state.meat() for state in self.point.states])

    @cached_property
    def covariance(self) -> Floats:
        """Of the free values."""
        assert self.inverse is not None
        if self.model.survey.method in ("ML", "FIML"):
            return 2 * self.inverse
        return self.inverse @ self.meat @ self.inverse

    @cached_property
    def _errors(self) -> list[Floats]:
        pairs = zip(self.model.blocks, self.point.values, strict=True)
        return [b.equations.matrices(own[: len(b.equations.fixed)])[1] for b, own in pairs]

    @cached_property
    def negative(self) -> list[str]:
        """The variables whose variance, or error variance, is below zero in some group."""
        below = np.min([own.diagonal() for own in self._errors], axis=0) < -_SLACK
        names = self.model.blocks[0].equations.specification.names
        return [names[v] for v in np.flatnonzero(below)]

    @cached_property
    def admissible(self) -> bool:
        pairs = zip(self._errors, self.model.blocks, strict=True)
        return not self.negative and all(definite(own, b.equations, _SLACK) for own, b in pairs)

    @property
    def unique(self) -> bool:
        return self.converged and self.inverse is not None


def _start(model: Model, samples: Sequence[Sample], values: Floats) -> Point:
    count = len(model.cells.rows)
    variances = model.cells.rows == model.cells.columns
    for _ in range(40):
        values = model.constrained(values)
        try:
            return Point(model, samples, values)
        except np.linalg.LinAlgError:
            own = values[:, :count]
            values[:, :count] = np.where(variances, 1.3 * np.abs(own) + 0.01, 0.7 * own)
    raise InputError("the fixed values imply an impossible covariance matrix. Free some.")


@np.errstate(all="ignore")  # a trial step may overflow, and is then refused
def descend(model: Model, samples: Sequence[Sample], values: Floats) -> SurveyFit:
    point = _start(model, samples, values)
    return SurveyFit(*minimise(point, _SCHEDULE)) if model.count else SurveyFit(point, True)


def fit_survey(
    specification: Specification, survey: Survey, equal: Collection[str] = ()
) -> SurveyFit:
    """A fit that has converged to unique estimates, or else an error. It may be inadmissible."""
    model, rng = Model(specification, survey, equal), np.random.default_rng(0)
    best = descend(model, survey.samples, model.guessed())
    if not best.unique:
        _refuse_unidentified(model)
    poor = fit_indices.rmsea(best.point.chi2, model.df, survey.n) > _POOR_RMSEA
    if poor or not (best.unique and best.admissible):
        for _ in range(_RESTARTS if model.count <= _LARGE else 1):
            best = min(best, descend(model, survey.samples, model.guessed(rng)), key=_rank)
    if not best.unique:
        names = _undetermined(best.point, 1e-7)
        lost = f" These data do not determine {names}." if names else ""
        what = "the estimates are not unique" if best.converged else "the fit did not converge"
        raise InputError(f"{what}.{lost} Simplify the model.")
    return best


def _rank(found: SurveyFit) -> tuple[bool, float, bool]:
    return not found.unique, round(found.point.discrepancy, 8), not found.admissible


def _refuse_unidentified(model: Model) -> None:
    """The rank of the information is the same at almost all values, so any will do."""
    rng = np.random.default_rng(1)
    values = model.guessed(rng)
    values += rng.uniform(0, 0.1, values.shape)
    if names := _undetermined(_start(model, model.survey.samples, values), 1e-12):
        hint = " Items count as ordinal unless --continuous names them." * bool(model.survey.levels)
        raise InputError(
            f"the model is not identified: no data like these could determine {names}. "
            f"Fix or remove one of these, or add indicators.{hint}"
        )


def _undetermined(point: Point, tolerance: float) -> str:
    if not np.isfinite(point.information).all():
        return ""
    slots, ties = undetermined(point.information, tolerance), point.model.ties
    rows = slots if ties is None else np.flatnonzero(ties[:, slots].any(axis=1))
    return listed(dict.fromkeys(point.model.free_rows[at].name for at in rows), 30)
