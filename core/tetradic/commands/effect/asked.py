"""The question as the user put it, and in terms of the data."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError, unknown
from tetradic.graph.identification.question import EffectQuestion, Scale
from tetradic.graph.lags import Lags
from tetradic.interfaces import EffectEstimator
from tetradic.models.bayes import code_among

_BASELINES = (
    "control", "ctrl", "placebo", "untreated", "unexposed", "none", "no", "never", "baseline",
    "reference", "standard", "usual care",
)  # fmt: skip


@attrs.frozen(kw_only=True)
class Asked:
    causes: tuple[str, ...]
    outcome: str
    control: object
    treated: object
    event: object
    adjust: tuple[str, ...] | None
    estimator: EffectEstimator | None
    confidence: float
    seed: int
    scale: Scale
    among: str | None
    by: str | None
    at: tuple[float, ...]
    via: tuple[str, ...]

    @property
    def cause(self) -> str:
        return " and ".join(self.causes)

    @property
    def lag(self) -> int:
        """How many steps back the cause lies. That may be further than the graph reaches."""
        return max(map(Lags.named(self.causes).lag, self.causes))

    @property
    def subgroup(self) -> tuple[str, str] | None:
        """The column and the value that `among` names."""
        if self.among in (None, "treated"):
            return None
        column, equals, value = str(self.among).partition("=")
        if not equals:
            raise InputError(f"--among takes 'treated' or COLUMN=VALUE, not '{self.among}'.")
        return column.strip(), value.strip()

    @property
    def splitting(self) -> list[str]:
        """The columns that divide the cases into subgroups."""
        return [name for name in ((self.subgroup or [None])[0], self.by) if name is not None]


def levels_of(data: Table | Covariance, name: str) -> tuple[Any, ...] | None:
    if name not in data.names:
        raise unknown("variable", name, data.names)
    return data.levels[data.names.index(name)] if isinstance(data, Table) else None


def _baseline(levels: tuple[Any, ...]) -> int:
    """The level that is named like a control, or else the first."""
    words = [str(level).casefold() for level in levels]
    return next((words.index(word) for word in _BASELINES if word in words), 0)


def question_for(data: Table | Covariance, asked: Asked, cause: str) -> EffectQuestion:
    def code(name: str, option: str, value: object) -> int | None:
        levels = levels_of(data, name)
        if levels is None and value is not None:
            raise InputError(f"--{option} is for a discrete variable, and '{name}' is continuous.")
        return None if levels is None or value is None else code_among(levels, name, value)

    causes, outcomes, at = levels_of(data, cause), levels_of(data, asked.outcome), asked.at
    control, treated = code(cause, "control", asked.control), code(cause, "treated", asked.treated)
    event = code(asked.outcome, "event", asked.event)
    if outcomes is not None and event is None:
        event = len(outcomes) - 1
    if causes is not None:
        if at:
            control, treated, at = code(cause, "at", at[0]), code(cause, "at", at[-1]), ()
        order = list(dict.fromkeys([_baseline(causes), *range(len(causes))]))
        if control is None:
            control = next((k for k in order if k != treated), treated)
        if treated is None:
            treated = next((k for k in reversed(order) if k != control), control)
        if treated == control:
            raise InputError(f"an effect compares two different values of '{cause}'.")
    elif asked.among == "treated":
        raise InputError(f"--among treated needs a discrete cause, and '{cause}' is continuous.")
    elif at:
        at = _doses(data, cause, at)
    elif asked.scale != "difference":
        raise InputError(f"a ratio compares two values of '{cause}'. Name them with --at.")
    if asked.scale == "odds" and outcomes is None:
        raise InputError(f"odds need a discrete outcome, and '{asked.outcome}' is continuous.")
    if asked.via and (at or asked.scale != "difference" or asked.among == "treated"):
        raise InputError("--via splits a difference among all cases. Leave out the other options.")
    return EffectQuestion(
        cause, asked.outcome, control, treated, event, asked.confidence, asked.seed,
        scale=asked.scale, on_treated=asked.among == "treated", at=at, mediators=asked.via,
    )  # fmt: skip


def _doses(data: Table | Covariance, cause: str, at: tuple[float, ...]) -> tuple[float, ...]:
    """A single dose is compared with the mean one."""
    if not isinstance(data, Table):
        raise InputError("--at needs rows of data. Give a table.")
    if not np.isfinite(at).all():
        raise InputError("--at takes finite numbers.")
    return at if len(at) > 1 else (float(np.nanmean(data.select([cause]).values)), *at)


def measure(data: Table | Covariance, q: EffectQuestion, several: bool = False) -> str:
    """What the estimate is, in words."""
    causes, outcomes = levels_of(data, q.cause), levels_of(data, q.outcome)
    what = f"P({q.outcome} = {outcomes[q.event or 0]})" if outcomes else f"the mean of {q.outcome}"
    if causes is None and not q.at:
        step = "one unit more of each" if several else "each unit"
        return f"The change in {what} for {step} of {q.cause}"
    first, second = (
        (causes[q.control or 0], causes[q.treated or 0])
        if causes
        else (f"{q.at[0]:g}", f"{q.at[-1]:g}")
    )
    if q.scale == "difference":
        return f"The change in {what} from {q.cause} = {first} to {q.cause} = {second}"
    ratio = "odds ratio" if q.scale == "odds" else "risk ratio" if outcomes else "ratio"
    return f"The {ratio} of {what} for {q.cause} = {second} against {q.cause} = {first}"
