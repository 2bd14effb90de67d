"""Allows for a search's errors: the edges that it missed, and those that it turned."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.commands.effect.asked import Asked
from tetradic.commands.effect.orders import MOST_VARIABLES, Neighbourhood, in_one_order, over_orders
from tetradic.commands.effect.result import Effect, EffectResult
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.graph.identification.estimands import Estimand
from tetradic.graph.identification.question import EffectQuestion
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import Graph

CASES_PER_EXTRA = 20
MOST_EXTRAS = 30
"""How many variables are adjusted for beyond those that the graph asks for."""
_BY_INDEPENDENCE = ("collider", "rule")


class Doubt(NamedTuple):
    """What is certain about the order of a found graph's variables."""

    excluded: bool
    """Whether time order or knowledge rules out an edge from the cause to the outcome."""
    later: frozenset[str]
    """The variables that are known to come after the cause."""
    known: Background

    @classmethod
    def of(cls, graph: Graph, known: Background, asked: Asked) -> Doubt:
        causes, y = list(map(graph.number, asked.causes)), graph.number(asked.outcome)
        after = known.tiers > known.tiers[causes].min()
        later = {
            v for v, x in zip(graph.nodes, after, strict=True) if x or graph.lags.lag(v) < asked.lag
        }
        past = graph.lags.lag(asked.outcome) > asked.lag
        return cls(past or bool(known.forbidden[causes, y].all()), frozenset(later), known)


def generous_set(
    data: Table | Covariance, asked: Asked, estimand: Estimand, doubt: Doubt
) -> tuple[str, ...]:
    """All that precedes the cause in the graph, which is valid whichever edges were missed.

    If those are too many, it keeps the ones that the graph needs, and the best related others.
    """
    sets, back_door = estimand.sets, estimand.back_door
    assert sets is not None
    assert back_door is not None
    extras = sorted(back_door.earlier - doubt.later - {*sets.optimal})
    if isinstance(data, Table) and not data.complete:  # each gap would cost a case
        extras = [v for v in extras if v in sets.valid or data.select([v]).complete]
    if len(extras) > (room := min(max(data.n // CASES_PER_EXTRA, 3), MOST_EXTRAS)):
        ties = _ties(data, [*asked.causes, asked.outcome], list(sets.optimal), extras)
        extras = [extras[i] for i in np.argsort(-ties, kind="stable")[:room]]
    names = tuple(sorted([*sets.optimal, *extras]))
    return names if back_door.admits(names) else sets.optimal


def _ties(data: Table | Covariance, ends: list[str], given: list[str], others: list[str]) -> Floats:
    """For each other variable, the product of its partial correlations with the ends."""
    matrix = _moments(data.select([*given, *ends, *others]), ends[-1])[1]
    k, m = len(given), len(given) + len(ends)
    slopes = np.linalg.pinv(matrix[:k, :k]) @ matrix[:k, m:]
    left = np.maximum(1 - (matrix[:k, m:] * slopes).sum(axis=0), 1e-12)
    shared = np.abs(matrix[k:m, m:] - matrix[k:m, :k] @ slopes)
    return np.asarray(shared[:-1].max(axis=0) * shared[-1] / left)


def _moments(
    data: Table | Covariance, outcome: str, events: Mapping[str, int | None] = {}
) -> tuple[Floats, Floats]:
    """Standard deviations and correlations, with one number for each variable.

    That is an indicator for the `events`, and for other categories the outcome's mean in each.
    A gap takes the variable's mean.
    """
    if isinstance(data, Covariance):
        return data.deviations, data.correlation
    if data.kind == "continuous" and data.complete:
        return data.moments[1:]
    values, y = data.values.copy(), data.names.index(outcome)
    for v in sorted(range(len(data.names)), key=lambda v: v != y):
        name, column = data.names[v], values[:, v]
        seen = ~np.isnan(column)
        if (event := events.get(name)) is not None:
            column[:] = data.codes[data.places[v]] == event
        elif name in data.nominal:
            codes = data.codes[data.places[v]][seen]
            means = np.bincount(codes, values[seen, y]) / np.maximum(np.bincount(codes), 1)
            column[seen] = means[codes] if v != y else codes
        column[~seen] = column[seen].mean() if seen.any() else 0
    return data.with_numbers(data.names, values).moments[1:]


def over_directions(
    result: EffectResult, data: Table | Covariance, q: EffectQuestion, doubt: Doubt
) -> tuple[Effect, ...]:
    """The effects, with intervals that reach as far as other plausible causal orders allow."""
    graph, effects = result.graph, list(result.effects)
    if doubt.excluded or not effects or any(e.adjust is None and not e.absent for e in effects):
        return result.effects
    if isinstance(data, Table) and q.treated is not None:
        codes = data.select([q.cause]).codes[0]
        data = data.take(np.flatnonzero((codes == q.control) | (codes == q.treated)))
    free = _nearest(graph, q.cause, q.outcome)
    adjusted = {name for e in effects for name in e.adjust or () if name in graph.index}
    names = [*free, *sorted(adjusted.union(*map(graph.parents, free)).difference(free))]
    deviations, correlation = _moments(
        data.select(names), q.outcome, {q.cause: q.treated, q.outcome: q.event}
    )
    place, block = {name: i for i, name in enumerate(names)}, list(map(graph.number, free))
    around = Neighbourhood(
        correlation, data.n, list(range(len(free))),
        [[place[u] for u in graph.parents(v) if u not in free] for v in free],
        _settled(graph, free, doubt.known), doubt.known.forbidden[np.ix_(block, block)],
    )  # fmt: skip
    unit = (
        deviations[len(free) - 1] / deviations[len(free) - 2] * (q.at[-1] - q.at[0] if q.at else 1)
    )
    outside = [place[name] for name in sorted(adjusted.difference(free))]
    own = np.zeros((len(effects), 2))
    for row, effect in zip(own, effects, strict=True):
        if effect.adjust is not None:
            row[:] = in_one_order(around, [place[v] for v in effect.adjust if v in place], q.tails)
    limits = np.sort(over_orders(around, outside, q.tails, own) * unit)
    for i, moves in enumerate(limits - np.sort(own * unit)):
        for end, sign, move, limit in zip(("low", "high"), (-1, 1), moves, limits[i], strict=True):
            if q.scale == "difference" and (now := getattr(effects[i], end)) is not None:
                # A line may differ from the estimate, but "no effect" is 0 in any model.
                move = sign * min(sign * move, max(sign * limit, 0) - sign * now)
            if sign * move > 0:
                effects[i] = _stretched(effects[i], end, float(move), q, data)
    return tuple(effects)


def _nearest(graph: Graph, cause: str, outcome: str) -> list[str]:
    """The variables nearest to the cause and the outcome, and then those two."""
    found = [cause, outcome]
    for name in found:
        if len(found) < MOST_VARIABLES:
            found += sorted(set(graph.neighbours(name)).difference(found, graph.latents))
    found += sorted(set(graph.measured).difference(found))
    return [*found[2:MOST_VARIABLES], cause, outcome]


def _settled(graph: Graph, names: list[str], known: Background) -> Bools:
    """Which variable precedes which, by time, knowledge or evidence other than independence."""
    block = list(map(graph.number, names))
    tiers, lags = known.tiers[block], np.array(list(map(graph.lags.lag, names)))
    precedes = (lags[:, None] > lags) | (lags[:, None] == lags) & (tiers[:, None] < tiers)
    for j, b in enumerate(names):
        for a in set(graph.parents(b)).intersection(names):
            required = known.required[graph.number(a), graph.number(b)]
            if required or graph.reasons.get(frozenset((a, b)), "rule") not in _BY_INDEPENDENCE:
                precedes[names.index(a), j] = True
    return np.asarray(precedes)


def _stretched(
    effect: Effect, end: str, further: float, q: EffectQuestion, data: Table | Covariance
) -> Effect:
    """With one end of its interval moved by a difference in the outcome's mean."""
    if (limit := getattr(effect, end)) is None:
        return effect
    if q.scale == "difference":
        limit += further
        if q.event is not None and (q.treated is not None or q.at):
            limit = min(max(limit, -1), 1)
    else:
        assert isinstance(data, Table)
        one = data.select([q.outcome])
        base = np.nanmean(one.values) if q.event is None else np.mean(one.codes[0] == q.event)
        base = float(effect.levels[0]["mean"] if effect.levels else base)
        if q.scale == "ratio":
            limit = max(limit + further / base, 0) if base > 0 else limit
        elif 0 < base < 1:
            odds = base / (1 - base)
            risk = max(limit * odds / (1 + limit * odds) + further, 0)
            limit = risk / (1 - risk) / odds if risk < 1 else None
    levels = effect.levels and [
        row | {end: limit} if row["estimate"] == effect.estimate else row for row in effect.levels
    ]
    return attrs.evolve(effect, levels=levels, **{end: limit})
