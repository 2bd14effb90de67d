"""Intervals from influence functions, for means, risks, and their differences and ratios."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import attrs
import numpy as np

from tetradic import EffectQuestion, EffectSize
from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic.graph.identification.sensitivity import e_values, robustness_values
from tetradic.running.distributions import normal_quantile

Population = Literal["all", "treated", "overlap"]
Gather = Callable[[Floats], tuple[Floats, Floats]]
"""From the complete rows' influence: what the rest add, and that of independent parts."""

_FEW_EVENTS = 5


class Interval(NamedTuple):
    estimate: float
    low: float
    high: float


@attrs.frozen(eq=False)
class Estimates:
    """A slope, or the outcome's mean under each of several values of the cause."""

    values: Floats
    influence: Floats
    """Rows × values: what each row adds to the error. Intervals need the rows independent."""
    df: float = math.inf
    """The most degrees of freedom that the design allows."""
    bias_scale: float = math.nan
    """The standard error of the effect that one case would give, for sensitivity."""
    cases: Floats | None = None
    """The effective number of cases behind each mean."""
    overlap: dict[str, Any] | None = None
    population: Population = "all"
    supported: Estimates | None = None
    """Where these extrapolate: the same for the cases that overlap."""
    slack: Floats | None = None
    """Values × 2: how much lower and higher each could be, for cases that the data do not reach."""
    sampled: bool = True
    """Whether the rows of `influence` are draws, whose tails then lower the degrees of freedom."""

    def summed(self, independent: Gather) -> Estimates:
        """With the rows' influence gathered into independent parts."""
        part = self.supported and self.supported.summed(independent)
        shift, influence = independent(self.influence)
        return attrs.evolve(self, values=self.values + shift, influence=influence, supported=part)

    def quantile(self, errors: Floats, question: EffectQuestion) -> float:
        """Student's t, on Satterthwaite's degrees of freedom for a sum of these squares."""
        df = self.df
        if self.sampled and errors.any():
            squares = (errors / np.abs(errors).max()) ** 2
            spread = len(squares) * squares.var() + 1e-300
            df = min(df, len(errors) - 1, 2 * squares.sum() ** 2 / spread + 2)
        if df == math.inf:
            return normal_quantile(1 - question.confidence)
        from scipy.special import stdtrit

        return float(stdtrit(max(df, 1), question.tails[1]))

    def combination(self, weights: Sequence[float] | Floats, question: EffectQuestion) -> Interval:
        errors, value = self.influence @ weights, float(self.values @ weights)
        margin = self.quantile(errors, question) * _length(errors)
        return Interval(value, value - margin, value + margin)

    def mean(self, k: int, question: EffectQuestion) -> Interval:
        """For a risk, Wilson's interval on the effective number of cases."""
        if question.event is None or self.cases is None:
            found = self.combination(np.eye(len(self.values))[k], question)
            return found if question.event is None else Interval(*np.clip(found, 0, 1).tolist())
        errors, p, n = self.influence[:, k], float(self.values[k].clip(0, 1)), float(self.cases[k])
        rare = min(p, 1 - p) * n < _FEW_EVENTS
        if min(p, 1 - p) * n > 0.1 and errors.any():
            implied = p * (1 - p) / float(errors @ errors)
            n = min(n, implied) if rare else implied
        t = attrs.evolve(self, sampled=self.sampled and not rare).quantile(errors, question)
        centre, margin = p + t * t / (2 * n), t * math.sqrt(p * (1 - p) / n + (t / (2 * n)) ** 2)
        low, high = ((centre + sign * margin) / (1 + t * t / n) for sign in (-1, 1))
        return Interval(p, min(max(low, 0), p), max(min(high, 1), p))

    def bounded(self, k: int, question: EffectQuestion) -> Interval:
        """A mean whose interval also allows for the cases that the data do not reach."""
        value, low, high = self.mean(k, question)
        if self.slack is None:
            return Interval(value, low, high)
        down, up = self.slack[k].tolist()
        return Interval(value, max(low - down, 0), min(high + up, 1))

    def contrast(self, k: int, question: EffectQuestion, scale: str) -> Interval:
        """Mean k against the first. Risks and ratios go by Zou and Donner's MOVER."""
        if scale == "difference" and (question.event is None or self.cases is None):
            unit = np.eye(len(self.values))
            return self.combination(unit[k] - unit[0], question)
        lengths = [_length(self.influence[:, j]) for j in (k, 0)]
        u, v = (self.influence[:, j] / (size or 1) for j, size in zip((k, 0), lengths, strict=True))
        r = float(u @ v)
        if scale == "difference":
            a, b = self.mean(k, question), self.mean(0, question)
            down = _joined(a.estimate - a.low, b.high - b.estimate, r)
            up = _joined(a.high - a.estimate, b.estimate - b.low, r)
            if self.slack is not None:
                down, up = (self.slack[k] + self.slack[0, ::-1] + [down, up]).tolist()
            value = a.estimate - b.estimate
            return Interval(value, max(value - down, -1), min(value + up, 1))
        a, b = self.bounded(k, question), self.bounded(0, question)
        if scale == "odds":
            a, b = (Interval(*(p / max(1 - p, 1e-12) for p in risk)) for risk in (a, b))
        if min(a.estimate, b.estimate) < 0:
            raise InputError("a ratio needs positive means. Leave out --scale.")
        return Interval(
            _over(a.estimate, b.estimate), _least_ratio(a, b, r), _over(1, _least_ratio(b, a, r))
        )


def _length(errors: Floats) -> float:
    largest = float(np.abs(errors).max(initial=0))
    return largest and largest * float(np.linalg.norm(errors / largest))


def _joined(a: float, b: float, r: float) -> float:
    return math.sqrt(max(a * a + b * b - 2 * r * a * b, 0))


def _over(a: float, b: float) -> float:
    return a / b if b else math.inf if a else math.nan


def _least_ratio(a: Interval, b: Interval, r: float) -> float:
    """The ratio R at which the lower limit of a − R·b is 0."""
    top, bottom = a.low * (2 * a.estimate - a.low), b.high * (2 * b.estimate - b.high)
    half = a.estimate * b.estimate - r * (a.estimate - a.low) * (b.high - b.estimate)
    return _over(top, half + math.sqrt(max(half * half - top * bottom, 0))) if a.low > 0 else 0.0


def summary(found: Estimates, question: EffectQuestion, labels: Sequence[Any]) -> EffectSize:
    """The effect of a slope; or of means, with `labels` for the values of the cause."""
    levels, sensitivity = None, {}
    if not labels:
        effect = difference = found.combination([1], question)
    else:
        compared = len(labels) - 1 if question.at else 1
        effects = [found.contrast(k, question, question.scale) for k in range(1, len(labels))]
        effect, difference = effects[compared - 1], found.contrast(compared, question, "difference")
        levels = [
            {"level": label}
            | dict(zip(("mean", "mean_low", "mean_high"), found.bounded(k, question), strict=True))
            | (effects[k - 1]._asdict() if k else dict.fromkeys(Interval._fields))
            for k, label in enumerate(labels)
        ]
        if question.event is not None and found.values[[0, compared]].max() > 0:
            sensitivity = e_values(*found.contrast(compared, question, "ratio"))
    if math.isfinite(found.bias_scale):
        sensitivity = robustness_values(*difference, found.bias_scale) | sensitivity
    overlap = found.overlap
    if overlap and (part := found.supported):
        figures = part.contrast(1, question, question.scale)._asdict()
        overlap = overlap | {"supported_effect": {"population": part.population} | figures}
    return EffectSize(
        *effect, levels=levels, overlap=overlap, population=found.population,
        sensitivity=sensitivity or None,
    )  # fmt: skip


def kish(weights: Floats) -> float:
    """The number of equally weighted cases that would be as precise."""
    return float(weights.sum() ** 2 / max(weights @ weights, 1e-300))
