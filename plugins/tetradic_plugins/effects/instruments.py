"""Two-stage least squares, with Anderson and Rubin's interval, which survives weak instruments."""

from __future__ import annotations

import math

import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.errors import InputError, listed
from tetradic.running import current
from tetradic.sem.regression import least_squares
from tetradic_plugins.effects import terms
from tetradic_plugins.effects.intervals import Gather
from tetradic_plugins.effects.regression import LeastSquares
from tetradic_plugins.effects.sample import Sample

_GRID = 4000


def from_rows(sample: Sample, question: EffectQuestion, independent: Gather) -> EffectSize:
    if len(sample.arms) > 2:
        raise InputError(
            f"an instrument needs a cause that is a number or has two values, and "
            f"'{question.cause}' has more. If they are numbers, name it with --continuous."
        )
    instruments, others = sample.columns(question.instruments), sample.without(question.instruments)
    if not instruments:
        raise InputError(f"{listed(question.instruments)} is constant in the rows that are used.")
    model = LeastSquares(sample, instruments, _controls(others, instruments))
    (reduced, of_y), (first, of_x) = model.fit(sample.y), model.fit(sample.x)
    shift, scores = independent(np.hstack([model.loadings * e[:, None] for e in (of_y, of_x)]))
    gram = np.asarray(model.causes.T @ model.causes, np.float64)
    left = model.residuals(sample.x * model.root)
    f = first @ gram @ first / len(first) / max(left @ left / (sample.n - model.rank), 1e-300)
    reduced, first = np.split(np.append(reduced, first) + shift, 2)
    return _solved(reduced, first, gram, scores.T @ scores, model.df, float(f), question)


def _controls(sample: Sample, instruments: list[Floats]) -> list[Floats]:
    """The columns to adjust for, with the instruments' curves in them if those matter."""
    z, straight = sample.z, terms.lines(range(len(sample.z)))
    if not z or sample.n < 100:
        return z
    chosen = (t for i in instruments[:5] for t in terms.select(z, i, sample.weights, False))
    if not (bends := [t for t in dict.fromkeys(chosen) if t and t not in straight]):
        return z
    more = [*z, *terms.design(bends, z, sample.n).T]
    plain, curved = (LeastSquares(sample, instruments, columns) for columns in (z, more))
    (first, _), (second, errors) = plain.fit(sample.y), curved.fit(sample.y)
    moved = np.abs(first - second) > np.linalg.norm(curved.loadings * errors[:, None], axis=0) / 2
    return more if moved.any() else z


def from_covariance(data: Covariance, question: EffectQuestion) -> EffectSize:
    names, k = [*question.instruments, *question.adjust], len(question.instruments)
    reduced, first = (least_squares(data, v, names) for v in (question.outcome, question.cause))
    ends = data.select([question.outcome, question.cause, *names]).matrix
    errors = ends[:2, :2] - ends[:2, 2:] @ np.array([reduced.coefficients, first.coefficients]).T
    shape, slopes = first.covariance[:k, :k], first.coefficients[:k]
    gram = np.asarray(np.linalg.inv(shape), np.float64)
    return _solved(
        reduced.coefficients[:k], slopes, gram, np.kron(errors / errors[1, 1], shape), first.df,
        float(slopes @ gram @ slopes / k), question,
    )  # fmt: skip


def _solved(
    reduced: Floats,
    first: Floats,
    gram: Floats,
    covariance: Floats,
    df: float,
    f: float,
    question: EffectQuestion,
) -> EffectSize:
    """From the instruments' coefficients for the outcome and the cause, and their covariance."""
    from scipy.optimize import brentq
    from scipy.special import fdtri

    k = len(first)
    if not first @ gram @ first > 0:
        raise InputError(f"in these data, {listed(question.instruments)} has no tie to the cause.")
    estimate = float(first @ gram @ reduced / (first @ gram @ first))
    blocks = covariance.reshape(2, k, 2, k)
    weights = np.kron([1, -estimate], gram @ first) / (first @ gram @ first)
    error = math.sqrt(max(float(weights @ covariance @ weights), 0)) or 1e-12 * (abs(estimate) or 1)
    limit = k * fdtri(k, df, question.confidence)

    def excess(angles: Floats) -> Floats:
        """The statistic above its limit. Angles cover the whole line of effects."""
        cos = np.cos(angles)
        mix = np.stack([cos, -(estimate * cos + error * np.sin(angles))], axis=1)
        gap = mix @ np.array([reduced, first])
        inverse = np.linalg.pinv(np.einsum("ga,aibj,gb->gij", mix, blocks, mix), hermitian=True)
        return np.asarray(np.einsum("gi,gij,gj->g", gap, inverse, gap) - limit)

    angles = np.linspace(-np.pi / 2, np.pi / 2, _GRID // k + 1)
    inside = np.flatnonzero(excess(angles) <= 0)
    low, high = -math.inf, math.inf
    if not len(inside):
        current().warn(
            f"The instruments {listed(question.instruments)} disagree, so one is not valid or the "
            "effect varies between cases. No interval holds."
        )
    elif inside[0] > 0 and inside[-1] < len(angles) - 1:
        ends = (
            brentq(lambda a: excess(np.array([a]))[0], *angles[i : i + 2])
            for i in (inside[0] - 1, inside[-1])
        )
        low, high = (estimate + error * math.tan(angle) for angle in ends)
    return EffectSize(
        estimate, min(low, estimate), max(high, estimate), linear=True, first_stage_f=f,
        method="two-stage least squares, with Anderson and Rubin's interval",
    )  # fmt: skip
