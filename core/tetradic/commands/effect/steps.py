"""Identifies an effect in a given graph or a found one, and estimates it from the data."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from tetradic.commands.build.danger_signs import danger_signs
from tetradic.commands.build.steps import pose
from tetradic.commands.direction_warnings import warn_of_contested
from tetradic.commands.effect.estimation import adjustment_set, estimated
from tetradic.commands.effect.result import Effect, EffectResult, Spread
from tetradic.commands.request import Request
from tetradic.commands.search_options import (
    BuildOptions,
)
from tetradic.commands.time_series import graph_lags, lagged_table, series_of
from tetradic.data import Data
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError, listed, unknown
from tetradic.graph.classes import allows_latents
from tetradic.graph.dynamic import widened
from tetradic.graph.identification.estimands import Estimand, estimands
from tetradic.graph.identification.formula import (
    Probability,
    adjustment_formula,
    as_text,
    as_tree,
)
from tetradic.graph.identification.id_algorithm import NotIdentifiedError
from tetradic.graph.identification.question import EffectQuestion, EffectSize
from tetradic.graph.lags import Lags, lagged_name
from tetradic.graph.mixed import Graph
from tetradic.graph.uncertain_directions import arbitrary_for
from tetradic.interfaces import EffectEstimator, Search
from tetradic.models.bayes import code_among
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.running.parallel import Parallel

FEWEST_IN_GROUP = 10


class Asked(NamedTuple):
    """The question as the user put it."""

    cause: str
    outcome: str
    control: object
    treated: object
    event: object
    adjust: tuple[str, ...] | None
    estimator: EffectEstimator | None
    confidence: float
    seed: int

    @property
    def lag(self) -> int:
        """How many steps back the cause lies. That may be further than the graph reaches."""
        return Lags.named([self.cause]).lag(self.cause)


def from_graph(request: Request, asked: Asked, poipg: bool) -> EffectResult:
    given, data = request.inputs, None
    graph = given.main_graph()
    if lags := graph.lags.depth if given.data is None else graph_lags(request):
        window = lags + asked.lag
        if given.data is not None:
            table = lagged_table(request, window, series_of(graph))
            request.settle(table, graph=widened(graph, window), model=None)
        else:
            request.inputs = attrs.evolve(given, graph=widened(graph, window), model=None)
    graph = request.informed_graph().with_notes(
        "contested", request.inputs.main_graph().noted("contested")
    )
    if given.data is not None:
        data = _usable(request.data(only=graph.measured))
    request.finish()
    result = _answer(graph, data, asked, poipg, bool(lags))
    if data is None and result.identified and given.kind in ("bayes", "linear"):
        request.run.warn(
            f"Only the model's graph is used. For figures, give data, or use `update --do` with "
            f"a value of '{asked.cause}'."
        )
    _qualify(result, bool(lags))
    return result


def from_search(
    request: Request, asked: Asked, options: BuildOptions, bootstrap: int | None
) -> EffectResult:
    from tetradic.commands.resampling import over_resamples

    run, lags, wide = request.run, options.lags, None
    if lags:  # The causes of a lagged cause lie further back than the search looks.
        wide = lagged_table(request, lags + asked.lag, None)
    elif request.inputs.data is None:
        raise InputError("there is neither a graph nor data. Give either, or both.")
    else:
        request.settle(request.data())
    searcher, problem = pose(request, options)
    parallel = request.take(Parallel) if bootstrap else None
    request.finish()
    data, poipg = wide or _usable(request.data()), allows_latents(searcher.returns)
    _question(data, asked)  # bad names and values are refused before the search
    finding = problem.solve(searcher)
    if not run.finished:
        raise InputError("the search was stopped early, so it supports no effect. Allow more time.")
    for warning in danger_signs(finding):
        run.warn(warning)
    graph = finding.graph.with_notes("contested", finding.contested)
    graph = widened(graph, data.lags.depth) if lags else graph
    result = _answer(graph, data, asked, poipg, bool(lags))
    _qualify(result, bool(lags))
    if not bootstrap:
        if result.effects:
            run.warn(
                "The graph was found in the same data, and the interval leaves out the search's "
                "uncertainty. Use --bootstrap to include it."
            )
        return result
    work = partial(_range, searcher, attrs.evolve(problem), asked, poipg, bool(lags))
    ranges = over_resamples(work, data, bootstrap, asked.seed, parallel)
    spread = _spread(ranges, asked.confidence)
    return attrs.evolve(
        result, effects=tuple(_covering(e, spread) for e in result.effects), bootstrap=spread
    )


def _qualify(result: EffectResult, lagged: bool) -> None:
    """Warn of what the answer rests on, and of what it may be mistaken for."""
    graph, cause, run = result.graph, result.cause, current()
    warn_of_contested(graph, [cause], [result.outcome])
    for value, cases in result.groups.items():
        if cases < FEWEST_IN_GROUP:
            run.warn(
                f"Only {cases} cases have {cause} = {value}, so the estimate leans on the other "
                "cases. Compare larger groups, with --control and --treated."
            )
    if lagged and result.identified and result.effects[0].absent:
        base, lag = graph.lags[cause]
        earlier = (graph.lags[name] for name in graph.ancestors(result.outcome))
        if later := [k for name, k in earlier if name == base and k > lag]:
            run.warn(f"'{base}' acts with a delay. Use --cause {lagged_name(base, min(later))}.")


def _usable(data: Data) -> Table | Covariance:
    if isinstance(data, Table | Covariance):
        return data
    raise InputError("an effect needs a table or a covariance matrix, or else a graph alone.")


def _answer(
    graph: Graph, data: Table | Covariance | None, asked: Asked, poipg: bool, lagged: bool
) -> EffectResult:
    cause, outcome, reason = asked.cause, asked.outcome, ""
    older = [v for v in graph.nodes if lagged and graph.lags.lag(v) > asked.lag]
    try:
        found = estimands(graph, cause, outcome, poipg=poipg, adjust=asked.adjust, confounded=older)
    except NotIdentifiedError as error:
        found, reason = [], str(error)
    if chosen := arbitrary_for(graph, [cause], [outcome]):
        found = []
        reason = (
            f"It depends on directions that the fit chose arbitrarily: {listed(chosen)}. "
            "Give the graph that the model was fitted to, for each effect that it allows."
        )
    if len(found) > 1:
        reason = f"The members of the pattern allow {len(found)} different effects."
    if data is not None and (absent := [v for v in graph.measured if v not in data.names]):
        raise InputError(
            f"the graph needs '{absent[0]}', which the data in use lack. "
            f"To treat it as latent, write it as ({absent[0]})."
        )
    question = None if data is None else _question(data, asked)
    sized = tuple(_effect(estimand, asked, data, question) for estimand in found)
    return EffectResult(
        cause=cause,
        outcome=outcome,
        identified=len(found) == 1,
        effects=sized,
        groups={} if all(e.absent for e in sized) else _groups(data, question),
        reason=reason,
        measure="" if data is None or question is None else _measure(data, question),
        graph=graph,
    )


def _groups(data: Table | Covariance | None, question: EffectQuestion | None) -> dict[str, int]:
    if not isinstance(data, Table) or question is None or question.treated is None:
        return {}
    pair = data.select([question.cause, question.outcome])
    pair, levels = pair.take(np.flatnonzero(pair.whole_rows)), pair.levels[0] or ()
    cases = np.bincount(pair.codes[0], pair.weights, len(levels))
    return {str(levels[c]): int(cases[c]) for c in (question.control or 0, question.treated)}


def _effect(
    estimand: Estimand,
    asked: Asked,
    data: Table | Covariance | None,
    question: EffectQuestion | None,
) -> Effect:
    formula, sets, adjust, size = estimand.formula, estimand.sets, None, None
    if sets is not None:
        adjust = sets.optimal if asked.adjust is None else asked.adjust
        if data is not None and question is not None:
            if asked.adjust is None:
                adjust = adjustment_set(asked.estimator, data, question, sets)
            size = estimated(asked.estimator, data, attrs.evolve(question, adjust=adjust))
        formula = adjustment_formula(asked.cause, asked.outcome, adjust)
    elif formula is None:
        formula, size = Probability(frozenset([asked.outcome])), EffectSize(0.0, 0.0, 0.0)
    elif data is not None and question is not None:
        size = estimated(asked.estimator, data, attrs.evolve(question, formula=formula))
    return Effect(
        **({} if size is None else attrs.asdict(size, recurse=False)),
        adjust=adjust,
        formula=as_text(formula),
        expression=as_tree(formula),
        assuming=estimand.assuming,
        sets=sets,
    )


def _levels(data: Table | Covariance, name: str) -> tuple[Any, ...] | None:
    if name not in data.names:
        raise unknown("variable", name, data.names)
    return data.levels[data.names.index(name)] if isinstance(data, Table) else None


def _question(data: Table | Covariance, asked: Asked) -> EffectQuestion:
    def code(name: str, option: str, default: int) -> int | None:
        levels, value = _levels(data, name), getattr(asked, option)
        if levels is None and value is not None:
            raise InputError(f"--{option} is for a discrete variable, and '{name}' is continuous.")
        if levels is None or value is None:
            return None if levels is None else default % len(levels)
        return code_among(levels, name, value)

    treated = code(asked.cause, "treated", -1)
    control = code(asked.cause, "control", 1 if treated == 0 else 0)
    if asked.treated is None and control == treated:
        treated = code(asked.cause, "treated", -2)
    if treated is not None and treated == control:
        raise InputError(f"an effect compares two different values of '{asked.cause}'.")
    event = code(asked.outcome, "event", -1)
    return EffectQuestion(
        asked.cause, asked.outcome, control, treated, event, asked.confidence, asked.seed
    )


def _measure(data: Table | Covariance, q: EffectQuestion) -> str:
    causes, outcomes = _levels(data, q.cause), _levels(data, q.outcome)
    what = f"P({q.outcome} = {outcomes[q.event or 0]})" if outcomes else f"the mean of {q.outcome}"
    if causes is None:
        return f"The change in {what} for each unit of {q.cause}"
    first, second = causes[q.control or 0], causes[q.treated or 0]
    return f"The change in {what} from {q.cause} = {first} to {q.cause} = {second}"


def _range(
    search: Search, problem: Problem, asked: Asked, poipg: bool, lagged: bool, half: Any
) -> list[float] | None:
    """The least and the greatest effect that a resample's own graph allows, if it allows any."""
    from tetradic.commands.resampling import graph_for

    searched = half.select(problem.names)
    if searched.kind != problem.data.kind:
        searched = searched.as_continuous()
    graph = graph_for(search, problem, searched)
    graph = widened(graph, half.lags.depth) if lagged else graph
    found = _answer(graph, half, asked._replace(adjust=None), poipg, lagged).effects
    estimates = [e.estimate for e in found if e.estimate is not None]
    return [min(estimates), max(estimates)] if estimates else None


def _spread(ranges: list[list[float] | None], confidence: float) -> Spread:
    if not ranges:
        raise InputError("no resample was finished. Allow more time.")
    lows, highs = np.sort([r or [-math.inf, math.inf] for r in ranges], axis=0).T
    beyond = max(int((len(ranges) + 1) * (1 - confidence) / 2 + 1e-9) - 1, 0)
    low, high = (float(v) if math.isfinite(v) else None for v in (lows[beyond], highs[-1 - beyond]))
    return Spread(low, high, len(ranges), ranges.count(None))


def _covering(effect: Effect, spread: Spread) -> Effect:
    """The effect with an interval that includes the search's uncertainty, unlike its table's."""
    low, high = (
        None if own is None or wider is None else pick(own, wider)
        for pick, own, wider in ((min, effect.low, spread.low), (max, effect.high, spread.high))
    )
    return attrs.evolve(effect, low=low, high=high, distribution=None)
