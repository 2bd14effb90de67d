"""Least squares on rows, with robust errors, and a check of its form."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from tetradic import EffectQuestion
from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic.running import current
from tetradic_plugins.effects import overlap, terms
from tetradic_plugins.effects.intervals import Estimates, kish
from tetradic_plugins.effects.sample import Sample, standardised, totals

_FIRST_LOOK = 20_000
_CELLS = 4_000_000


class LeastSquares:
    """The regression on some columns of interest, adjusted for others and an intercept."""

    def __init__(self, sample: Sample, causes: Sequence[Floats], others: Sequence[Floats]) -> None:
        self.sample, self.root = sample, np.sqrt(sample.weights)
        self.others = terms.orthonormal((np.array([np.ones(sample.n), *others]) * self.root).T)
        whole = (np.array([c - sample.mean(c) for c in causes]) * self.root).T
        self.causes = whole - self.others @ (self.others.T @ whole)
        """What the others leave of them. Like all rows here, times the root of the weights."""
        self.rank = self.others.shape[1] + len(causes)
        if sample.n <= self.rank:
            raise InputError(f"{sample.n} cases are too few for {self.rank} terms. Give more.")
        lengths = np.linalg.norm(whole, axis=0) + 1e-300
        gram = (self.causes / lengths).T @ (self.causes / lengths)
        if np.linalg.eigvalsh(gram)[0] < 1e-10:
            raise InputError(
                "the variables to adjust for determine the cause, so no cases that are alike "
                "differ in it. These data cannot show its effect."
            )
        self.loadings = (self.causes / lengths) @ np.linalg.inv(gram) / lengths
        """Rows × causes: each row's weight in each coefficient."""

    def residuals(self, columns: Floats) -> Floats:
        explained = self.others @ (self.others.T @ columns)
        return np.asarray(columns - explained - self.causes @ (self.loadings.T @ columns))

    def fit(self, y: Floats) -> tuple[Floats, Floats]:
        """The coefficients, and residuals that are scaled up for the fit's own pull (HC2)."""
        y, clusters = (y - self.sample.mean(y)) * self.root, self.sample.clusters
        own = np.einsum("ij,ij->i", self.causes, self.loadings)
        if clusters is None:
            left = 1 - own - np.einsum("ij,ij->i", self.others, self.others)
        else:
            count = clusters.max() + 1
            left = (1 - np.bincount(clusters, own)[clusters] / len(self.causes.T)) * (1 - 1 / count)
        errors = self.residuals(y)
        alone = left < 1e-8  # such a row has no residual of its own, so it takes the typical one
        typical = np.sqrt(errors @ errors / (self.sample.n - self.rank))
        return y @ self.loadings, np.where(alone, typical, errors / np.sqrt(np.maximum(left, 1e-8)))

    @property
    def df(self) -> float:
        """After Bell and McCaffrey: about the number of clusters that carry the estimate."""
        first = self.loadings[:, :1] / np.abs(self.loadings[:, 0]).max()
        carrying = kish(totals(first**2, self.sample.clusters)[:, 0])
        return min(max(carrying - 1, 1) + (carrying > 3), self.sample.n - self.rank)


def by_least_squares(sample: Sample, question: EffectQuestion) -> Estimates:
    """The slope, or the mean at each value of the cause with the other variables as they are."""
    model = LeastSquares(sample, sample.causes, sample.z)
    slopes, errors = model.fit(sample.y)
    influence, root = model.loadings * errors[:, None], model.root
    sigma = np.linalg.norm(model.residuals((sample.y - sample.mean(sample.y)) * root))
    scale = float(sigma * np.linalg.norm(model.loadings[:, 0]))
    shown = None if sample.arms else overlap.of_doses(sample, model.causes[:, 0] / root)
    if not sample.arms and not question.at:
        return Estimates(slopes, influence, model.df, scale, overlap=shown)
    members = (sample.x == 1) * 1.0 if question.on_treated else np.ones(sample.n)
    share = sample.weights * members / (sample.weights @ members)
    values = np.array(question.at or range(len(sample.arms)), float)
    causes = np.array(sample.causes).T
    steps = np.array(sample.causes_at(values)).T - share @ causes
    rest = sample.y - causes @ slopes
    explained = model.others @ (model.others.T @ (rest * root)) / root
    base = share * (explained - share @ explained + errors / root)
    influence = base[:, None] + influence @ steps.T
    means = share @ sample.y + steps @ slopes
    if not sample.arms:
        scale *= abs(values[-1] - values[0])
        return Estimates(means, influence, model.df, scale, overlap=shown)
    pulls = share[:, None] + (model.loadings * root[:, None]) @ steps.T
    shown = overlap.of_arms(sample, _propensities(sample), members)
    # Least squares weights the cases by how well they overlap.
    return Estimates(
        means, influence, model.df, scale, np.array([kish(pull) for pull in pulls.T]), shown,
        "overlap" if not shown["supported"] else "treated" if question.on_treated else "all",
    )  # fmt: skip


def _propensities(sample: Sample) -> Floats:
    """By logistic regression on selected terms. Arms other than the two compared count as one."""
    part, scores = sample.head(_FIRST_LOOK), []
    arms = range(len(sample.arms) == 2, min(len(sample.arms), 3))
    for arm in arms:
        had = (np.minimum(part.x, 2) == arm).astype(np.float64)
        chosen = terms.select(part.z, had, part.weights, True)
        beta = terms.fitted(terms.design(chosen, part.z, part.n), had, part.weights, True)
        scores.append(terms.design(chosen, sample.z, sample.n) @ beta)
    return normalised(terms.expit(np.array(scores).T))


def normalised(chances: Floats) -> Floats:
    """Each arm's probability, from those of each against the rest; or of the second of two."""
    if chances.shape[1] == 1:
        return np.hstack([1 - chances, chances])
    return np.asarray(chances / np.maximum(chances.sum(axis=1, keepdims=True), 1e-300))


def bears_out_a_line(sample: Sample) -> bool:
    """Whether no curve, product or effect modifier improves the fit or moves the estimate."""
    if sample.n > _FIRST_LOOK and not sample.z:
        return True
    part = sample.head(_FIRST_LOOK)
    if part is not sample and len(np.unique(part.x)) >= len(sample.arms) and _misfits(part):
        return False
    return not _misfits(sample)


def _misfits(sample: Sample) -> bool:
    """Robust score tests of each further term."""
    size = len(sample.z)
    if not size:
        return False
    columns, straight = sample.z, terms.lines(range(size))
    bends = [t for t in terms.curves(columns, range(size)) if t[0].shape != "step"]
    model = LeastSquares(sample, sample.causes, sample.z)
    errors = model.residuals((sample.y - sample.mean(sample.y)) * model.root)
    if errors @ errors < 1e-20 * sample.n * sample.y.var():
        return False
    ends = np.array([standardised(sample.x), standardised(sample.y)])
    ties = np.array([np.abs(ends @ z).sum() for z in columns])
    paired = terms.lines(np.argsort(-ties)[: terms.MOST_PAIRED].tolist())
    plain = bends + terms.products(paired)
    modifiers = straight + [t for t in bends if t[0].shape == "square"]
    groups = [(plain, model.root)] + [(modifiers, c * model.root) for c in sample.causes[:10]]
    error = np.linalg.norm(totals((model.loadings[:, 0] * errors)[:, None], sample.clusters))
    step = max(_CELLS // sample.n, 4)
    for candidates, factor in groups:
        limit = -NormalDist().inv_cdf(0.025 / len(groups) / max(len(candidates), 1))
        for start in range(0, len(candidates), step):
            current().check_time()
            block = terms.design(candidates[start : start + step], columns, sample.n)
            block -= sample.weights @ block / sample.weights.sum()
            block *= factor[:, None]
            whole, pull = np.einsum("ij,ij->j", block, block), model.loadings[:, 0] @ block
            block = model.residuals(block)
            left = np.einsum("ij,ij->j", block, block)
            scores = totals(block * errors[:, None], sample.clusters)
            reach, usable = scores.sum(axis=0), left > 1e-8 * whole
            t = np.abs(reach) / np.sqrt(np.einsum("ij,ij->j", scores, scores) + 1e-300)
            shift = np.abs(pull * reach) / (left + 1e-300) / (error + 1e-300)
            if (usable & ((t > limit) | ((t > 1.6) & (shift > 0.6)))).any():
                return True
    return False
