"""The text of Effect: the answer in one sentence, then its figures, checks, formula and sets."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

from tetradic.commands.effect.result import Effect, EffectResult
from tetradic.errors import listed
from tetradic.graph.identification.adjustment import MOST_MINIMAL_SETS, AdjustmentSets
from tetradic.results.text import Quantity, columns, paragraphs

_SETS_PRINTED = 10
_LEVELS_NAMED = 3
_WEAK = 10
"""The first-stage F below which instruments are called weak."""
_FIGURES = {"estimate": "Estimate", "low": "Low", "high": "High"}
_POPULATIONS = {
    "all": "",
    "treated": ", among the treated,",
    "overlap": ", among the cases that could have had either value,",
}


def described(result: EffectResult) -> str:
    verdict = "identified." if result.identified else f"not identified.\n{result.reason}"
    heading = f"The effect of {result.cause} on {result.outcome} is {verdict}"
    if len(result.effects) != 1:
        return paragraphs(heading, _instruments(result), _possibilities(result), _spread(result))
    effect = result.effects[0]
    formula = f"P({result.outcome} | do({result.cause})) = {effect.formula}"
    if effect.absent:
        return paragraphs(_absence(result, effect), _spread(result), f"{heading}\n{formula}")
    if not result.measure:
        return paragraphs(heading, formula, _sets(effect.sets))
    return paragraphs(
        "\n".join([_answer(result, effect), *_remarks(result, effect)]),
        *_tables(result, effect),
        "\n".join(_checks(result, effect)),
        _spread(result),
        f"{heading}\n{formula}"
        if result.identified
        else f"Without that assumption, t{heading[1:]}",
        _sets(effect.sets),
    )


def _number(value: float | None) -> str:
    if value is None or not math.isfinite(value):
        return "unbounded"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"


def _level(result: EffectResult) -> str:
    return f"{result.settings.get('confidence', 0.95) * 100:g}%"


def _answer(result: EffectResult, effect: Effect) -> str:
    whom = _POPULATIONS[effect.population]
    if result.among not in (None, "treated"):
        whom = f", where {result.among}{whom or ','}"
    interval = f"{_level(result)} interval {_number(effect.low)} to {_number(effect.high)}"
    if effect.low is None and effect.high is None:
        interval = f"the data put no bounds on its {_level(result)} interval"
    others = (effect.levels or [])[2:]
    more = "".join(
        f"; for {result.cause} = {row['level']} it is {_number(row['estimate'])} "
        f"({_number(row['low'])} to {_number(row['high'])})"
        for row in (others if result.groups and len(others) <= _LEVELS_NAMED else ())
    )
    return f"{result.measure}{whom} is {_number(effect.estimate)} ({interval}){more}."


def _absence(result: EffectResult, effect: Effect) -> str:
    claim = (
        f"No directed path leads from {result.cause} to {result.outcome}, so there is no effect if "
        "the graph is right."
    )
    if effect.low == effect.high is not None:
        return claim + " That is no estimate, so it has no interval." * bool(result.measure)
    return (
        f"{claim}\nThe search may have erred, so the {_level(result)} interval is "
        f"{_number(effect.low)} to {_number(effect.high)}."
    )


def _remarks(result: EffectResult, effect: Effect) -> Iterable[str]:
    if effect.overlap and not effect.overlap["supported"]:
        if (share := effect.overlap.get("unmatched")) is None:
            yield f"Adjusting leaves almost no variation in {result.cause}, so do not rely on it."
        else:
            yield (
                f"The data cannot support an average over all the cases asked about: {share:.0%} "
                f"have next to no chance of one of the values of {result.cause}."
            )
        if part := effect.overlap.get("supported_effect"):
            estimate, low, high = (_number(part[key]) for key in _FIGURES)
            yield (
                f"The figure above extrapolates to them. The effect that the data support"
                f"{_POPULATIONS[part['population']]} is {estimate} ({low} to {high})."
            )
    if effect.supposed:
        yield "The search found no causal path. That is no proof of no effect, so one was supposed."
    if not result.identified:
        yield _instruments(result)
        yield f"This assumes that {effect.assuming}."
    if (f := effect.first_stage_f) is not None:
        weak = ", which is weak; the interval allows for that" * (f < _WEAK)
        yield f"First-stage F = {f:.1f}{weak}."


def _instruments(result: EffectResult) -> str:
    if not result.instruments:
        return ""
    names, given = result.instruments["names"], result.instruments["given"]
    condition = f", given {_set(given)}" if given else ""
    return f"Instrument{'s' * (len(names) > 1)}: {listed(names)}{condition}."


def _table(
    title: str, key: str, rows: Iterable[Mapping[str, Any]], shown: Mapping[str, str]
) -> str:
    def cell(value: Any) -> Any:
        return Quantity(value) if isinstance(value, float) else value

    def label(value: Any) -> str:
        return f"{value:g}" if isinstance(value, float) else str(value)

    body = ([label(row[key]), *(cell(row[k]) for k in shown)] for row in rows)
    return columns([title, *shown.values()], body)


def _tables(result: EffectResult, effect: Effect) -> Iterable[str]:
    if effect.levels:
        means = {
            "mean": "Risk" if " P(" in result.measure else "Mean",
            "mean_low": "Low",
            "mean_high": "High",
        }
        yield _table(
            result.cause, "level", effect.levels, means | _FIGURES | {"estimate": "Effect"}
        )
    if effect.subgroups:
        partial = any(row["population"] not in (None, "all") for row in effect.subgroups)
        more = {"cases": "Cases"} | ({"population": "Among"} if partial else {})
        yield _table(str(result.by), "level", effect.subgroups, _FIGURES | more)
    if effect.parts:
        yield _table("Alone", "cause", effect.parts, _FIGURES)
    if effect.mediation:
        rows = [{"part": name} | figures for name, figures in effect.mediation.items()]
        yield _table("Part", "part", rows, _FIGURES)
    if (table := effect.distribution) and (
        not effect.levels or len(next(iter(table.values()))) > 2
    ):
        cells = [[x, y, *p.values()] for x, row in table.items() for y, p in row.items()]
        yield columns([f"do({result.cause})", result.outcome, "Probability", "Low", "High"], cells)


def _checks(result: EffectResult, effect: Effect) -> Iterable[str]:
    if method := effect.method or "linear regression" * effect.linear:
        yield f"Estimated by {method}."
    if effect.adjust and result.identified:
        yield f"Adjusted for: {listed(effect.adjust, 30)}."
    if result.groups:
        sizes = (f"{n} with {result.cause} = {value}" for value, n in result.groups.items())
        yield f"Cases: {', '.join(sizes)}."
    overlap = effect.overlap if effect.adjust else None
    if overlap and "propensity" in overlap:
        _, low, _, high, _ = overlap["propensity"]
        yield (
            f"Overlap: 90% of the propensities lie from {low:.2g} to {high:.2g}, and "
            f"{overlap['unmatched']:.1%} of the cases have next to no chance of one value."
        )
    elif overlap:
        yield f"Overlap: adjusting leaves {overlap['variance_left']:.1%} of the cause's variance."
    found = effect.sensitivity or {}
    if "robustness_value" in found:
        yield (
            f"Robustness value: a hidden confounder must explain {found['robustness_value']:.1%} "
            "of what is left of both cause and outcome to remove the effect "
            f"({found['robustness_value_interval']:.1%} for the interval)."
        )
    if "e_value" in found:
        yield f"E-value: {found['e_value']:.2f} ({found['e_value_interval']:.2f} for the interval)."


def _possibilities(result: EffectResult) -> str:
    if not result.effects:
        return ""
    if not result.measure:
        return columns(["Formula", "If"], ([e.formula, e.assuming] for e in result.effects))
    header = ["Estimate", "Low", "High", "Adjusted for", "If"]
    rows = [
        [
            e.estimate, *((None, None) if e.absent and e.low == e.high else (e.low, e.high)),
            "" if e.adjust is None else _set(e.adjust), e.assuming,
        ]
        for e in result.effects
    ]  # fmt: skip
    methods = dict.fromkeys(e.method for e in result.effects if e.method)
    lines = [f"{result.measure}, with its {_level(result)} interval:", columns(header, rows)]
    return "\n".join(lines + [f"Estimated by {method}." for method in methods])


def _spread(result: EffectResult) -> str:
    if (spread := result.bootstrap) is None:
        return ""
    if spread.low is None or spread.high is None:
        return (
            f"In {spread.unidentified} of {spread.runs} resamples the search left the effect "
            "unidentified, so no interval holds."
        )
    return (
        f"Searches of {spread.runs} resamples allow {spread.low:.4f} to {spread.high:.4f}. "
        "The intervals include that range."
    )


def _set(names: tuple[str, ...]) -> str:
    return "{" + ", ".join(names) + "}"


def _sets(sets: AdjustmentSets | None) -> str:
    if sets is None:
        return ""
    minimal = [_set(names) for names in sets.minimal[:_SETS_PRINTED]]
    if (more := len(sets.minimal) - _SETS_PRINTED) > 0:
        minimal.append(f"and {'at least ' * (len(sets.minimal) == MOST_MINIMAL_SETS)}{more} more")
    lines = [
        ("optimal", _set(sets.optimal)),
        ("minimal", " ".join(minimal)),
        ("valid", _set(sets.valid)),
    ]
    return "Adjustment sets:\n" + "\n".join(f"  {kind:<8} {text}" for kind, text in lines)
