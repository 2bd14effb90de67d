"""Each method's test of a model, of the baseline for CFI and TLI, and between nested models.

MLM scales χ² as Satorra and Bentler do, and MLR as Yuan and Bentler do, in Mplus's form. WLSMV
scales and shifts it, to the right mean and variance (Asparouhov and Muthén 2010).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic.running.distributions import chi2_p
from tetradic.sem.discrepancy import tied
from tetradic.sem.survey.data import Survey
from tetradic.sem.survey.fitting import SurveyFit, descend, diagonal_blocks
from tetradic.sem.survey.incomplete import normal_sample
from tetradic.sem.survey.likelihood import Complete, Likelihood, NormalSample

if TYPE_CHECKING:
    from tetradic.sem.survey.least_squares import LeastSquares
    from tetradic.sem.survey.ordinal import OrdinalSample


class Test(NamedTuple):
    chi2: float
    df: int
    unscaled: float

    @property
    def p(self) -> float:
        return chi2_p(self.chi2, self.df)


def _scaled(unscaled: float, df: int, mean: float) -> Test:
    """`mean` is what the unscaled statistic averages if the model is true."""
    unscaled = max(unscaled, 0.0)
    if df > 0 and not mean > 0:
        raise InputError(
            "the scaled test is undefined, as happens with few rows or units and a poor fit. "
            "Simplify the model, or use --method ml."
        )
    return Test(unscaled * df / mean if df > 0 else unscaled, df, unscaled)


def _shifted(unscaled: float, df: int, mean: float, half_variance: float) -> Test:
    unscaled = max(unscaled, 0.0)
    if df <= 0:
        return Test(unscaled, df, unscaled)
    return Test(max(df + (unscaled - mean) * math.sqrt(df / half_variance), 0.0), df, unscaled)


def _sum_of_squares(matrix: Floats) -> float:
    return float(np.einsum("ij,ij->i", matrix, matrix).sum(dtype=np.float64))


def _trace(found: SurveyFit) -> float:
    assert found.inverse is not None
    return float(np.vdot(found.inverse, found.meat)) / 2


def _mean(found: SurveyFit) -> float:
    """What the likelihood ratio averages if the model is true."""
    survey, df = found.model.survey, found.model.df
    states = cast("list[Likelihood]", found.point.states)
    if survey.method in ("ML", "FIML") or not df:
        return df
    if survey.method == "MLM":
        given = [survey.names.index(name) for name in found.specification.covariates]
        trace, meat = found.given(given) if given else found.fourth_moments
        assert found.inverse is not None
        return trace - float(np.vdot(found.inverse, meat)) / 2
    whole = sum(sample.trace for sample in normal_samples(survey))
    if (mean := whole - _trace(found)) > df / 2:
        return mean
    # Outliers can make that difference small or negative. The original form is never so.
    parts = zip(*(state.unrestricted() for state in states), strict=True)
    bread, meat = (tied(diagonal_blocks(own), found.model.ties) for own in parts)
    return whole - float(np.linalg.solve(bread, meat).trace()) / 2


def model_test(found: SurveyFit) -> Test:
    chi2, df = found.point.chi2, found.model.df
    if found.model.survey.method != "WLSMV":
        return _scaled(chi2, df, _mean(found))
    assert found.inverse is not None
    states = cast("list[LeastSquares]", found.point.states)
    mean = sum(float(s.sample.gamma.trace(dtype=np.float64)) for s in states) - _trace(found)
    inner = found.inverse @ found.meat / 2
    squares = sum(_sum_of_squares(s.sample.gamma) for s in states) + float(np.vdot(inner, inner.T))
    crossed = diagonal_blocks([s.spread.T @ s.spread for s in states])
    return _shifted(chi2, df, mean, squares - 4 * float(np.vdot(found.inverse, crossed)))


def normal_samples(survey: Survey) -> Sequence[NormalSample]:
    return cast("Sequence[NormalSample]", survey.samples)


def part_of(survey: Survey, sample: NormalSample, names: Sequence[str]) -> NormalSample:
    """The sample of some of the variables."""
    rows = sample.rows._replace(values=sample.rows.values[:, [*map(survey.names.index, names)]])
    if np.isnan(rows.values).any():
        rows = rows.take(np.flatnonzero(~np.isnan(rows.values).all(axis=1)))
    return normal_sample(rows, survey.method == "ML")


def baseline_test(survey: Survey, covariates: Sequence[str]) -> Test:
    """Of the model in which only the covariates covary."""
    chi2, df, mean, squares = 0.0, 0, 0.0, 0.0
    if survey.method == "WLSMV":
        for own in cast("Sequence[OrdinalSample]", survey.samples):
            pairs = slice(own.marginal, None)
            chi2 += float(((own.roots * own.statistics)[pairs] ** 2).sum())
            df += own.size - own.marginal
            mean += float(own.gamma[pairs, pairs].trace(dtype=np.float64))
            squares += _sum_of_squares(own.gamma[pairs, pairs])
        return _shifted(chi2, df, mean, squares)
    robust = survey.method not in ("ML", "FIML")
    blocks = [[name] for name in survey.names if name not in covariates]
    for sample in normal_samples(survey):
        parts = [part_of(survey, sample, names) for names in (*blocks, covariates) if names]
        gain = 2 * (sample.log_likelihood - sum(part.log_likelihood for part in parts))
        chi2 += gain * (1 - (survey.method == "ML") / sample.n)
        df += sample.size - sum(part.size for part in parts)
        mean -= sum(part.trace for part in parts) if robust else 0
        if survey.method == "MLM":
            given = np.array([*(name in covariates for name in survey.names), False])
            kept = np.outer(given, given) | np.eye(len(given), dtype=bool)
            mean += cast("Complete", sample).trace_at(sample.moments * kept)
        elif robust:
            mean += sample.trace
    return _scaled(chi2, df, mean if robust and mean > 0 else df)


def nested_test(general: SurveyFit, restricted: SurveyFit) -> Test:
    """Satorra and Bentler's (2001) scaled difference, or for WLSMV Satorra's (2000)."""
    df, method = restricted.model.df - general.model.df, general.model.survey.method
    chi2 = restricted.point.chi2 - general.point.chi2
    assert general.inverse is not None
    if method != "WLSMV":
        mean = _mean(restricted) - _mean(general)
        # The difference can fall below zero by chance. One model's own scale then stands in.
        return _scaled(chi2, df, mean if mean > 0 else df * _mean(restricted) / restricted.model.df)
    # The directions in which the restricted model can move, as the general one's parameters.
    wide, narrow, ties = _slopes(general), _slopes(restricted), general.model.ties
    within = np.asarray(np.linalg.solve(wide.T @ wide, wide.T @ narrow), np.float64)
    within = within if ties is None else ties @ within
    information = tied(diagonal_blocks([own for _, own in general.point.derivatives]), within)
    lost = general.inverse - within @ np.linalg.solve(information, within.T)
    inner = lost @ general.meat / 2
    return _shifted(chi2, df, float(inner.trace()), float(np.vdot(inner, inner.T)))


def _slopes(found: SurveyFit) -> Floats:
    """The derivatives of all the groups' statistics by the distinct parameters."""
    from scipy.linalg import block_diag

    states, ties = cast("list[LeastSquares]", found.point.states), found.model.ties
    slopes: Floats = block_diag(*(state.jacobian / state.sample.roots[:, None] for state in states))
    return slopes if ties is None else slopes @ ties


def is_nested(general: SurveyFit, restricted: SurveyFit) -> bool:
    """Whether one model can reproduce what the other implies (Bentler and Satorra 2010)."""
    samples = [state.reproduced() for state in restricted.point.states]
    starts = (general.point.values, general.model.guessed())
    return any(descend(general.model, samples, own).point.discrepancy < 1e-7 for own in starts)
