"""The steps of Build: pose the problem, search, and add what else was asked for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from tetradic.commands.build.danger_signs import danger_signs
from tetradic.commands.build.evidence import Weighing
from tetradic.commands.build.removals import implied, removals
from tetradic.commands.build.result import BuildResult
from tetradic.commands.declaration import scoped
from tetradic.commands.request import Request, suited
from tetradic.commands.search_options import (
    BuildOptions,
    EvidenceOptions,
)
from tetradic.constraints.tester import as_tester
from tetradic.data import Data
from tetradic.data.checks.advice import advise
from tetradic.data.series import Series
from tetradic.data.table import ROW_LABELS
from tetradic.errors import InputError, unknown
from tetradic.graph.classes import CLASSES, allows_latents
from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, Search, TetradTest
from tetradic.options import options_of
from tetradic.problem import Problem
from tetradic.running import started
from tetradic.running.parallel import Parallel
from tetradic.scoring.canonical_order import MOST_VARIABLES

MOST_VARIABLES_LISTED = 30
_MANY, _MOSTLY = 20, 0.8


def pose(
    request: Request, options: BuildOptions, group: str | None = None
) -> tuple[Search, Problem]:
    """The search for a graph that the options ask for, and its problem."""
    labels = {"groups": group}
    if options.lags:
        from tetradic.commands.time_series import add_lags

        add_lags(request, options.lags, group)
    else:
        series = request.take(Series)
        labels |= {"units": series.unit, "time": series.time}
    data, required = _subject(request, options.test, labels)
    if len(data.names) < 2:
        raise InputError("a search needs at least two variables.")
    search = _search(request, options, data)
    problem = request.problem(search, data, _preferred(request, search, options, data), required)
    plugins = (search, *problem.parts.values())
    for label, column in labels.items():
        if column and not any(label in (*plugin.needs, *plugin.handles) for plugin in plugins):
            lagged = "" if label == "groups" else ", or add --lags"
            raise InputError(
                f"the option '{ROW_LABELS[label]}' does not apply to "
                f"{' or '.join(plugin.name for plugin in plugins)}. Leave it out{lagged}."
            )
    request.run.settings["latents"] = allows_latents(search.returns)
    if IndependenceTest in search.uses:
        request.run.settings["alpha"] = problem.alpha
    return search, problem


def _search(request: Request, options: BuildOptions, data: Data) -> Search:
    kind = data.kind
    latents, heuristic = options.latents or options.heuristic, options.heuristic
    latents = latents or any(request.values("selection"))
    default = None if options.search else "poipg" if latents else "pattern"
    if options.cycles and latents:
        raise InputError("no search allows both feedback and latents. Leave out one of the two.")
    default = "cyclic-pag" if default and options.cycles else default
    traits: dict[str, Any] = {"heuristic": heuristic}
    if options.score is None and (options.test, options.alpha) != (None, None):
        traits["uses"] = (IndependenceTest,)
    chosen = options.search or _taking_options(request, kind, default, traits)
    if not chosen and options.score is None and _suits_tests(request, data):
        traits["uses"] = (IndependenceTest,)
    search = request.plugin(Search, chosen, kind, default, **traits)
    what = f"the search '{search.name}'"
    if search.returns not in CLASSES:
        raise InputError(f"{what} finds {search.returns}, not a graph.")
    if latents and not allows_latents(search.returns):
        raise InputError(f"{what} returns a {search.returns}, but a poipg is needed here.")
    if options.cycles and not search.returns.startswith("cyclic"):
        raise InputError(f"{what} allows no feedback. Leave out --cycles.")
    if heuristic and not search.heuristic:
        raise InputError(f"{what} is not heuristic. Leave out --heuristic.")
    if options.alpha is not None and IndependenceTest not in search.uses:
        request.run.warn(f"The search '{search.name}' makes no tests, so it ignores alpha.")
    return search


def _suits_tests(request: Request, data: Data) -> bool:
    """Tests take more variables, and measure better on discrete data.

    But where most pairs are dependent, as in a questionnaire, they would not end. In a real time
    series the errors are seldom independent, and a score would take that for many more edges.
    """
    size = len(data.names)
    if size > MOST_VARIABLES or data.lags:
        return True
    if data.kind != "discrete":
        return False
    if size < _MANY or not data.n:
        return True
    plugin = request.run.registry.default(IndependenceTest, data.kind)()
    pairs = np.random.default_rng(0).integers(size, size=(2000, 2))
    pairs = np.argsort(data.names)[pairs[pairs[:, 0] != pairs[:, 1]]].astype(np.int32)
    with started():
        p = as_tester(plugin.bind(suited(data, plugin)), plugin.name)(pairs)
    return bool((p < 1e-4).mean() < _MOSTLY)


def _taking_options(
    request: Request, kind: str, returns: str | None, traits: Mapping[str, Any]
) -> str | None:
    """The search that has an option which the caller gave, such as pc for `conflicts`."""
    given = set(request.run.given) - request.run.options.keys()
    able = [
        search
        for search in request.run.registry.all(Search)
        if search.returns == returns and kind in search.accepts
        if all(getattr(search, trait) == value for trait, value in traits.items())
        if search.priority > 0 and any({x, scoped(search, x)} & given for x in options_of(search))
    ]
    return max(able, key=lambda search: search.priority).name if able else None


def _preferred(request: Request, search: Search, options: BuildOptions, data: Data) -> BuildOptions:
    """The options with the search's own choice of score and test, unless either was named."""
    if any(choice is not None for choice in options.choices.values()):
        return options
    chosen: dict[str, Any] = {
        plugin.kind: plugin.name
        for interface in search.uses
        for plugin in request.run.registry.all(interface)
        if plugin.name in search.prefers and data.kind in plugin.accepts
    }
    return attrs.evolve(options, **chosen)


def _subject(
    request: Request, test: Any, labels: Mapping[str, str | None]
) -> tuple[Data, Graph | None]:
    """What to search, and the graph of required edges. For an oracle, the graph is the subject."""
    if not request.inputs.has_graph:
        return request.data(labels=labels), None
    if isinstance(test, str):
        test = request.run.registry.get(IndependenceTest, test)
    if request.inputs.data is None or "graph" in getattr(test, "accepts", ()):
        return request.true_graph(), None
    required = request.graph()
    return request.data(only=required.measured, labels=labels), required


def solve(
    request: Request,
    search: Search,
    problem: Problem,
    shown: EvidenceOptions,
    alphas: Sequence[float] = (),
    resamples: int | None = None,
) -> BuildResult:
    """Run the search, and again at any further alphas and on any resamples."""
    run, latents = request.run, allows_latents(search.returns)
    for name in shown.explain or ():
        if name not in problem.names:
            raise unknown("variable", name, problem.names)
    if shown.test_latents and latents:
        raise InputError("--test-latents checks a pattern. Leave out --latents.")
    parallel = request.take(Parallel) if resamples else None
    if shown.test_latents:
        tetrad_test = request.plugin(TetradTest, shown.tetrad_test, problem.data.kind)
        for_tetrads = attrs.evolve(problem, data=suited(problem.data, tetrad_test))
    request.finish()
    if IndependenceTest in problem.parts:
        kinds = {
            *problem.part(IndependenceTest).misled_by,
            *(() if alphas else ["small-sample"]),
        }
        for remark in advise(problem.data, problem.alpha):
            if remark.kind in kinds:
                run.warn(remark.message)

    finding = problem.solve(search)
    graph, skeleton, finished = finding.graph, finding.skeleton, run.finished
    stopped = "The search was stopped early, so the graph is unfinished."
    for warning in danger_signs(finding) if finished else [stopped]:
        run.warn(warning)
    weighing = Weighing(problem, finding, run.registry)
    more: dict[str, Any] = {"removed": None}
    if len(graph.nodes) <= MOST_VARIABLES_LISTED if shown.removed is None else shown.removed:
        if skeleton:
            more["removed"] = removals(skeleton)
        else:
            more["removed"] = implied(graph, weighing.test) if finished else ()
    if shown.explain:
        from tetradic.commands.build.explanation import explain

        more["explanation"] = explain(problem, finding, weighing, *shown.explain)
    if shown.test_latents and finished:
        from tetradic.commands.build.latent_check import hidden_causes

        more["latent_check"] = hidden_causes(for_tetrads, graph, tetrad_test)
    if len(alphas) > 1:
        from tetradic.commands.resampling import sweep_alphas

        run.settings["alpha"] = alphas
        more["alphas"] = sweep_alphas(search, problem, alphas)
    if resamples:
        from tetradic.commands.resampling import bootstrap

        more["bootstrap"] = bootstrap(search, problem, resamples, graph, parallel)
    return BuildResult(
        graph=graph, contested=finding.contested, finished=finished,
        problem=problem, finding=finding, weighing=weighing, **more,
    )  # fmt: skip
