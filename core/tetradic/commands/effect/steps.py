"""Reads or finds the graph, answers the question in it, and allows for the search's errors."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import attrs
import numpy as np

from tetradic.commands.build.danger_signs import danger_signs
from tetradic.commands.build.steps import pose
from tetradic.commands.direction_warnings import warn_of_contested
from tetradic.commands.effect.answer import Study
from tetradic.commands.effect.asked import Asked, question_for
from tetradic.commands.effect.found import Doubt
from tetradic.commands.effect.result import Effect, EffectResult, Spread
from tetradic.commands.effect.rows import EffectRequest, in_series, read_rows, usable
from tetradic.commands.request import Request
from tetradic.commands.search_options import BuildOptions
from tetradic.commands.time_series import graph_lags, informed_in_time, lagged_table, series_of
from tetradic.errors import InputError
from tetradic.graph.classes import allows_latents
from tetradic.graph.dynamic import widened
from tetradic.graph.lags import lagged_name
from tetradic.interfaces import Search
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.running.parallel import Parallel

FEWEST_IN_GROUP = 10
_UNFINISHED = "the search was stopped early, so its graph supports no effect. Allow it more time."


def from_graph(request: Request, asked: Asked, poipg: bool) -> EffectResult:
    given, data = request.inputs, None
    graph = given.main_graph()
    if not graph.finished:
        raise InputError(_UNFINISHED)
    found = graph.found is not None
    if lags := graph.lags.depth if given.data is None else graph_lags(request):
        window = lags + asked.lag
        wide = informed_in_time(request, graph, window)
        if given.data is not None:
            table = lagged_table(request, window, series_of(graph))
            request.settle(table, graph=wide, model=None, knowledge=None)
        else:
            request.inputs = attrs.evolve(given, graph=wide, model=None, knowledge=None)
    graph = request.informed_graph(selection=True).with_notes(
        "contested", request.inputs.main_graph().noted("contested")
    )
    if given.data is not None:
        data = (
            usable(request.data(graph.measured))
            if lags
            else read_rows(request, asked, graph.measured)
        )
        data = in_series(data, asked)
    request.finish()
    doubt = None
    if found and data is not None:
        doubt = Doubt.of(graph, request.knowledge(graph.nodes), asked)
    study = Study(asked, data, poipg, bool(lags), doubt)
    result = study.answer(graph)
    if data is None and result.identified and given.kind in ("bayes", "linear"):
        request.run.warn(
            f"Only the model's graph is used. For figures, give data, or use `update --do` with "
            f"a value of '{asked.cause}'."
        )
    _qualify(result, study)
    return result


def from_search(
    request: EffectRequest, asked: Asked, options: BuildOptions, bootstrap: int | None
) -> EffectResult:
    from tetradic.commands.resampling import over_resamples

    run, lags = request.run, options.lags
    if request.inputs.data is None:
        raise InputError("there is neither a graph nor data. Give either, or both.")
    if lags:  # The causes of a lagged cause lie further back than the search looks.
        data = usable(lagged_table(request, lags + asked.lag, None))
    else:
        request.settle_rows(data := read_rows(request, asked, None))
    searcher, problem = pose(request, options)
    parallel = request.take(Parallel) if bootstrap else None
    request.finish()
    for cause in asked.causes:  # bad names and values are refused before the search
        question_for(data, asked, cause)
    finding = problem.solve(searcher)
    if not run.finished:
        raise InputError(_UNFINISHED)
    for warning in danger_signs(finding):
        run.warn(warning)
    graph = finding.graph.with_notes("contested", finding.contested)
    graph = widened(graph, data.lags.depth) if lags else graph
    doubt = Doubt.of(graph, request.knowledge(graph.nodes), asked)
    study = Study(
        asked, in_series(data, asked), allows_latents(searcher.returns), bool(lags), doubt
    )
    result = attrs.evolve(study, over_orders=not (bootstrap and study.poipg)).answer(graph)
    _qualify(result, study)
    if not bootstrap:
        return result
    work = partial(
        _range, searcher, attrs.evolve(problem), attrs.evolve(study, data=None, over_orders=False)
    )
    ranges = over_resamples(work, data, bootstrap, asked.seed, parallel)
    spread = _spread(ranges, asked.confidence)
    return attrs.evolve(
        result, effects=tuple(_covering(e, spread) for e in result.effects), bootstrap=spread
    )


def _qualify(result: EffectResult, study: Study) -> None:
    """Warn of what the answer rests on, and of what it may be mistaken for."""
    graph, cause, run = result.graph, result.cause, current()
    causes = study.asked.causes
    warn_of_contested(graph, causes, [result.outcome])
    for value, cases in result.groups.items():
        if cases < FEWEST_IN_GROUP:
            run.warn(
                f"Only {cases} cases have {cause} = {value}, so the estimate leans on the other "
                "cases. Compare larger groups, with --control and --treated."
            )
    if (
        study.lagged
        and len(causes) == 1
        and result.identified
        and (result.effects[0].absent or result.effects[0].supposed)
    ):
        base, lag = graph.lags[cause]
        earlier = (graph.lags[name] for name in graph.ancestors(result.outcome))
        if later := [k for name, k in earlier if name == base and k > lag]:
            run.warn(f"'{base}' acts with a delay. Use --cause {lagged_name(base, min(later))}.")


def _range(search: Search, problem: Problem, study: Study, half: Any) -> list[float] | None:
    """The least and the greatest effect that a resample's own graph allows, if it allows any."""
    from tetradic.commands.resampling import graph_for

    searched = half.select(problem.names)
    if searched.kind != problem.data.kind:
        searched = searched.as_continuous()
    graph = graph_for(search, problem, searched)
    graph = widened(graph, half.lags.depth) if study.lagged else graph
    asked = attrs.evolve(study.asked, adjust=None, by=None, via=())
    found = attrs.evolve(study, asked=asked, data=half).answer(graph).effects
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
