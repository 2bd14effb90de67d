"""Cross-fitted, doubly robust estimates, which hold if the outcome's model or the cause's does."""

from __future__ import annotations

import math
from functools import partial

import attrs
import numpy as np

from tetradic import EffectQuestion
from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic_plugins.effects import overlap
from tetradic_plugins.effects.intervals import Estimates, Population, kish
from tetradic_plugins.effects.learners import MOST_TRAINING_ROWS, Columns, Learners
from tetradic_plugins.effects.regression import normalised
from tetradic_plugins.effects.sample import Sample, totals
from tetradic_plugins.effects.terms import Term, design, ridge


def propensities(learners: Learners, columns: Columns) -> tuple[Floats, list[Term]]:
    """Each case's chance of each arm, and the terms on which those depend."""
    s = learners.sample
    arms = range(len(s.arms) == 2, len(s.arms))
    # A curve that ran on into a thin tail would give a few cases huge weights.
    columns = [c.clip(-3, 3) if np.abs(c).max() > 3 else c for c in columns]
    fits = [learners.predict(columns, (s.x == arm) * 1.0, True) for arm in arms]
    return normalised(np.hstack([p for p, _ in fits])), [t for _, terms in fits for t in terms]


def _in_arm(sample: Sample, arm: int, columns: Columns) -> Columns:
    """The columns, of which the last are the cause's, with every case in this arm."""
    return [*columns[: 1 - len(sample.arms)], *sample.causes_at(np.full(len(columns[0]), arm))]


def arm_means(learners: Learners, columns: Columns, kept: list[Term]) -> tuple[Floats, list[Term]]:
    """Rows × arms of each case's expected outcome, and the terms on which that depends."""
    s = learners.sample
    settings = [partial(_in_arm, s, arm) for arm in range(len(s.arms))]
    return learners.predict(
        [*columns, *s.causes], s.y, s.binary, causes=len(s.causes), settings=settings, kept=kept,
        trees=bool(columns),
    )  # fmt: skip


def of_arms(learners: Learners, question: EffectQuestion, augmented: bool = True) -> Estimates:
    """Augmented inverse-probability weighting, with weights that sum to 1 in each arm.

    Where many of the cases asked about lack overlap, it also averages over those that have it.
    Where most do, it gives only that.
    """
    s = learners.sample
    chances, terms = propensities(learners, s.z)
    expected, terms = arm_means(learners, s.z, terms) if augmented else (0 * chances, [])
    average, treated = partial(_average, s, chances, expected, terms), (s.x == 1) * 1.0
    asked: Population = "treated" if question.on_treated else "all"
    shown = overlap.of_arms(s, chances, treated if question.on_treated else np.ones(s.n))
    if shown["supported"]:
        return attrs.evolve(average(asked), overlap=shown)
    reached = overlap.of_arms(s, chances, treated)["supported"] and treated.mean() < 0.5
    supported = average("treated" if reached else "overlap")
    if shown["unmatched"] > overlap.MOST_EXTRAPOLATED or not augmented:
        return attrs.evolve(supported, overlap=shown)
    return attrs.evolve(average(asked), overlap=shown, supported=supported)


def _average(
    s: Sample, chances: Floats, expected: Floats, terms: list[Term], population: Population
) -> Estimates:
    had = s.x[:, None] == np.arange(len(s.arms))
    members = overlap.matched(s, chances, 2.5) if population == "overlap" else np.ones(s.n, bool)
    tilt: Floats = chances[:, 1] if population == "treated" else members.astype(np.float64)
    pulls = had * (s.weights * tilt)[:, None] / np.maximum(chances, overlap.floors(s))
    if population == "treated":
        members = had[:, 1]
        pulls[:, 1] = s.weights * members
    if (pulls[:, :2] > 0).sum(axis=0).min() < 5 or (
        population == "overlap" and members.mean() < 0.05
    ):
        raise InputError(
            "the variables to adjust for all but determine the cause, so no cases that are alike "
            "differ in it. These data cannot show its effect."
        )
    pulls /= np.maximum(pulls.sum(axis=0), 1e-300)
    share = s.weights * members / (s.weights @ members)
    errors = s.y[:, None] - expected
    modelled, missed = share @ expected, np.einsum("ij,ij->j", pulls, errors)
    own, cases = (errors - missed)[had], np.array([kish(pull) for pull in pulls.T])
    if terms and s.n <= MOST_TRAINING_ROWS:
        pulls += _through_model(s, terms, expected, share, pulls)
    influence = share[:, None] * (expected - modelled) + pulls * own[:, None]
    contrast = pulls[:, 1] - pulls[:, 0]
    return Estimates(
        modelled + missed, influence, _df(s, contrast), _bias_scale(s, own, contrast), cases,
        population=population,
    )  # fmt: skip


def _through_model(
    s: Sample, terms: list[Term], expected: Floats, share: Floats, pulls: Floats
) -> Floats:
    """Each row's weight in each arm's mean by way of the outcome's regression.

    It is slight where the weights balance the terms, and large where the model extrapolates.
    """
    columns = [*s.z, *s.causes]
    matrix = design(terms, columns, s.n)
    slopes = expected * (1 - expected) if s.binary else np.ones_like(expected)
    own = slopes[np.arange(s.n), s.x.astype(np.int64)]
    wanted = [
        (share * slope) @ design(terms, _in_arm(s, arm, columns), s.n)
        for arm, slope in enumerate(slopes.T)
    ]
    imbalance = np.array(wanted).T - matrix.T @ (pulls * own[:, None])
    curvature = (matrix.T * (s.weights * own)) @ matrix + np.diag(ridge(matrix))
    return np.asarray(s.weights[:, None] * (matrix @ np.linalg.solve(curvature, imbalance)))


def _df(sample: Sample, pulls: Floats) -> float:
    return max(kish(totals(pulls[:, None] ** 2, sample.clusters)[:, 0]), 4)


def _bias_scale(sample: Sample, errors: Floats, pulls: Floats) -> float:
    """Of Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis."""
    return math.sqrt(sample.mean(errors**2) * (pulls @ (pulls / sample.weights)) * sample.n)


def of_slope(learners: Learners) -> Estimates:
    """The average, over the cases, of the outcome's slope in the cause."""
    s, size = learners.sample, len(learners.sample.z)
    unit = float(s.x.std())
    x = (s.x - s.mean(s.x)) / unit
    centre, terms = learners.predict(s.z, x)
    left = x - centre[:, 0]
    # Where the cause varies less, each unit of it must count for more.
    spread = attrs.evolve(learners, regressor=None).predict(s.z, np.abs(left), trees=False)[0][:, 0]
    pulls = s.weights * left / np.maximum(spread, 0.3 * np.median(np.abs(left)) + 1e-12) ** 2
    pulls /= pulls @ left
    # A supplied learner may be a step function, whose slope shows only over a long step.
    own = learners.classifier if s.binary else learners.regressor
    step = 0.01 if own is None else float(left.std()) / 2

    def moved(by: float, part: Columns) -> Columns:
        return [*part[:size], part[size] + by]

    settings = [partial(moved, by) for by in (0, -step, step)]
    expected, below, above = learners.predict(
        [*s.z, x], s.y, s.binary, causes=1, settings=settings, kept=terms
    )[0].T
    slopes, errors = (above - below) / (2 * step), s.y - expected
    modelled, missed = s.mean(slopes), float(pulls @ errors)
    errors -= missed * left
    influence = s.weights * (slopes - modelled) / s.n + pulls * errors
    return Estimates(
        np.array([modelled + missed]) / unit, influence[:, None] / unit, _df(s, pulls),
        _bias_scale(s, errors, pulls) / unit, overlap=overlap.of_doses(s, left * unit),
    )  # fmt: skip


def of_curve(learners: Learners, at: tuple[float, ...]) -> Estimates:
    """The mean outcome at each dose: a natural spline, whose coefficients are debiased."""
    s, size = learners.sample, len(learners.sample.z)
    count = int(np.clip(1.5 * s.n**0.2, 4, 12))
    knots = np.unique(np.quantile(s.x, np.linspace(0.01, 0.99, count)))
    if len(knots) < 2:
        knots = np.array([s.x.min(), s.x.max()])
    basis, wanted = _spline(s.x, knots), _spline(np.array(at), knots)
    fits = [learners.predict(s.z, column) for column in basis.T]
    left = basis - np.hstack([centre for centre, _ in fits])

    def setting(dose: Floats, part: Columns) -> Columns:
        return [*part[:size], *(np.full(len(part[0]), value) for value in dose)]

    expected = learners.predict(
        [*s.z, *basis.T], s.y, s.binary, causes=basis.shape[1], kept=fits[0][1],
        settings=[list, *(partial(setting, dose) for dose in wanted)],
    )[0]  # fmt: skip
    errors, expected, share = s.y - expected[:, 0], expected[:, 1:], s.weights / s.n
    loadings = (left * share[:, None]) @ np.linalg.pinv((left.T * share) @ left)
    pulls = share[:, None] + loadings @ (wanted - share @ basis).T
    modelled, missed = share @ expected, errors @ pulls
    errors -= left @ (errors @ loadings)
    contrast = pulls[:, -1] - pulls[:, 0]
    return Estimates(
        modelled + missed, share[:, None] * (expected - modelled) + pulls * errors[:, None],
        _df(s, contrast), _bias_scale(s, errors, contrast),
        overlap=overlap.of_doses(s, left[:, 0] * np.ptp(knots)),
    )  # fmt: skip


def _spline(x: Floats, knots: Floats) -> Floats:
    """The basis of a natural cubic spline, without the constant. The line comes first."""
    x, knots = (x - knots[0]) / np.ptp(knots), (knots - knots[0]) / np.ptp(knots)
    cubes = np.maximum(x[:, None] - knots, 0) ** 3
    ramps = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([x, ramps[:, :-1] - ramps[:, -1:]])


def natural_direct(learners: Learners, mediators: tuple[str, ...]) -> tuple[float, Floats]:
    """The mean outcome under treatment, with the mediators as the control would leave them.

    It gives Tchetgen Tchetgen and Shpitser's estimate, and each row's influence.
    """
    s = learners.sample
    before, floors = s.without(mediators).z, overlap.floors(s)
    chances = np.maximum(propensities(learners, before)[0], floors)
    after, terms = propensities(learners, s.z)
    after, treated = np.maximum(after, floors), arm_means(learners, s.z, terms)[0][:, 1]
    nested = attrs.evolve(learners, sample=attrs.evolve(s, y=treated, binary=False))
    crossed = arm_means(nested, before, [])[0][:, 0]
    first = s.weights * (s.x == 1) * after[:, 0] / after[:, 1] / chances[:, 0]
    second = s.weights * (s.x == 0) / chances[:, 0]
    parts = [(first, s.y - treated), (second, treated - crossed), (s.weights, crossed)]
    means = [float(w @ values / w.sum()) for w, values in parts]
    influences = [w * (v - m) / w.sum() for (w, v), m in zip(parts, means, strict=True)]
    return sum(means), np.sum(influences, axis=0)
