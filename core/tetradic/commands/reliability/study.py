"""A reliability study: its grid of settings, and the work of one trial."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import product
from typing import Any, NamedTuple

import attrs
import numpy as np

from tetradic.commands.assignments import parsed
from tetradic.commands.build.steps import pose
from tetradic.commands.compare.cluster_errors import cluster_errors
from tetradic.commands.compare.error_rates import tally
from tetradic.commands.compare.result import aimed_at, with_shapes
from tetradic.commands.makemodel.source import ModelSource
from tetradic.commands.request import Request, suited
from tetradic.commands.resampling import MOST_RUNS, graph_for
from tetradic.commands.search_options import (
    BuildOptions,
)
from tetradic.commands.time_series import add_time_order
from tetradic.data.lagging import shifted
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.dynamic import widened
from tetradic.graph.measurement import indicators_of
from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, Plugin, Score, Search
from tetradic.models import Model
from tetradic.models.dynamic import simulate_series
from tetradic.models.simulation.random_models import check_size
from tetradic.models.simulation.sampling import Sample, generator
from tetradic.options import Names, as_list, options_of
from tetradic.problem import Problem

LEAST_CASES = 4
MOST_CELLS = 10**9
"""In one sample."""

Measures = dict[str, float | None]


class Trial(NamedTuple):
    """One sample, which every setting is tried on."""

    degree: float | None
    n: int
    run: int


class Setting(NamedTuple):
    labels: dict[str, Any]
    """Its value on each axis of the grid that has several. None if that does not apply to it."""
    search: Search
    problem: Problem
    """With no rows of data."""


@attrs.frozen
class Study:
    source: ModelSource
    settings: tuple[Setting, ...]
    seed: int
    lags: int

    @classmethod
    def of(
        cls,
        request: Request,
        source: ModelSource,
        options: BuildOptions,
        grid: Mapping[str, list[Any]],
        vary: Names | Mapping[str, Any],
        latents: bool | None,
    ) -> Study:
        lags, seed = options.lags, options.seed
        example = source.draw(0, generator(seed))
        longest = example.graph.lags.depth
        if lags and not 0 < longest <= lags:
            raise InputError("--lags needs a dynamic model with no longer lag. Leave it out.")
        lags = lags or longest
        empty = _sample(example, 0, seed, lags)
        if lags:
            add_time_order(request, empty.names, empty.lags)
            request.run.settings["lags"] = lags
        request.settle(empty, graph=None, model=None)
        if latents is None:
            latents = bool(example.graph.latents) and options.search is None
        axes, options = dict(grid), attrs.evolve(options, latents=latents, lags=None)
        for name, given in parsed(vary, ()).items():
            if name in grid:
                raise InputError(f"give several values of {name} to --{name}, not to --vary.")
            axes[name.replace("-", "_")] = as_list(
                given.split(":") if type(given) is str else given
            ) or [None]
        settings, used = {}, {"search"}
        for values in product(*axes.values()):
            choice = dict(zip(axes, values, strict=True))
            search, problem, applied = _posed(request, options, choice)
            labels = {name: applied.get(name) for name in axes if len(axes[name]) > 1}
            key = repr((search, problem.parts, labels))
            settings[key] = Setting(labels, search, problem)
            used |= applied.keys()
        for name in axes.keys() - used:
            if axes[name] != [None]:
                raise InputError(f"'{name}' does not apply to the plugins chosen. Leave it out.")
        for name in (name for name, values in axes.items() if len(values) > 1):
            request.run.settings[name] = [getattr(value, "name", value) for value in axes[name]]
        for name in ("search", "test", "score"):  # each search has its own defaults
            if len(axes["search"]) > 1 and axes[name] == [None]:
                request.run.settings.pop(name, None)
        return cls(source, tuple(settings.values()), seed, lags)

    def trials(self, degrees: list[Any], sizes: list[Any], runs: int) -> list[Trial]:
        """Run by run, so that a study that is cut short has covered the whole grid."""
        most = MOST_CELLS // len(self.settings[0].problem.names)
        if not all(n is not None and LEAST_CASES <= n <= most for n in sizes):
            raise InputError(f"each sample size must be from {LEAST_CASES} to {most}.")
        if runs * len(degrees) * len(sizes) > MOST_RUNS:
            raise InputError(f"a study can have at most {MOST_RUNS} samples. Ask for fewer runs.")
        degrees = [None if degree is None else float(degree) for degree in degrees]
        for degree in filter(None, degrees):
            check_size(self.source.variables + self.source.hidden, degree)
        return [Trial(d, n, run) for run in range(runs) for d in degrees for n in sizes]

    def __call__(self, trial: Trial) -> list[Measures | str]:
        """Each setting's errors, or why it failed. A run keeps its model across sample sizes."""
        key = trial.run, 0 if trial.degree is None else round(trial.degree * 1000)
        model = self.source.draw(trial.degree, generator(self.seed, *key))
        seed = int(generator(self.seed, *key, trial.n).integers(2**63))
        table = _sample(model, trial.n, seed, self.lags)
        graph = widened(model.graph, self.lags) if self.lags else model.graph
        targets: dict[str, Graph] = {}
        outcomes: list[Measures | str] = []
        for _, search, problem in self.settings:
            if search.returns != "clusters" and search.returns not in targets:
                targets[search.returns] = aimed_at(graph, search.returns, problem.knowledge)
            try:
                true = targets.get(search.returns, graph)
                outcomes.append(_measures(search, problem, table, true, graph))
            except (InputError, np.linalg.LinAlgError) as error:
                outcomes.append(str(error))
        return outcomes


def _sample(model: Model, n: int, seed: int, lags: int) -> Table:
    """Cases, or the steps of one series, each beside those before it."""
    if not lags:
        return Sample(model, n, seed).table
    rows = np.arange(lags, lags + n) - np.arange(lags + 1)[:, None]
    return shifted(simulate_series(model, lags + n, seed), rows)


def _posed(
    request: Request, options: BuildOptions, choice: dict[str, Any]
) -> tuple[Search, Problem, dict[str, Any]]:
    """The search and problem for one point of the grid, and the choices that apply to them."""
    named = choice["search"]
    known = request.run.registry.get(Search, named) if isinstance(named, str) else named
    uses = getattr(known, "uses", (IndependenceTest, Score))
    fields = {name: choice[name] for name in ("alpha", "depth") if set(uses) - {Score}}
    chosen: dict[str, Any] = {
        k.kind: choice[k.kind] if k in uses else None for k in options.choices
    }
    chosen |= {"search": named, "alpha": None, "depth": None} | fields
    options = attrs.evolve(options, **chosen)
    if getattr(known, "returns", "") == "clusters":
        data = request.data()
        search = request.plugin(Search, named, data.kind)
        problem = request.problem(search, data, options)
    else:
        search, problem = pose(request, options)
    applied = {part.kind: part.name for part in (search, *problem.parts.values())} | fields

    def varied(plugin: Any) -> Any:
        changes = {
            name: _as_value(plugin, name, value)
            for name, value in choice.items()
            if name in options_of(type(plugin)) and name not in applied
        }
        return attrs.evolve(plugin, **changes) if changes else plugin, changes

    search, changes = varied(search)
    plugins = {}
    for kind, part in problem.parts.items():
        plugins[kind], more = varied(part)
        changes |= more
    return search, attrs.evolve(problem, parts=plugins), applied | changes


def _as_value(plugin: Plugin, name: str, given: Any) -> Any:
    """Text as the type that the option takes. The option itself refuses what does not fit."""
    kind = options_of(type(plugin))[name].kind
    if not isinstance(given, str) or kind not in (bool, int, float):
        return given
    try:
        return {"true": True, "false": False}[given.lower()] if kind is bool else kind(given)
    except (KeyError, ValueError):
        return given


def _measures(search: Search, problem: Problem, table: Table, true: Graph, dag: Graph) -> Measures:
    data: Any = table
    for plugin in (search, *problem.parts.values()):
        data = suited(data, plugin)
    if search.returns != "clusters":
        found = graph_for(search, problem, data)
        differing, rates = tally(found, with_shapes(true, dag, found))
        return {"shd": len(differing)} | {name: rate.share for name, rate in rates.items()}
    if not indicators_of(true):
        raise InputError(
            f"'{search.name}' finds clusters, and the model has no latents to measure."
        )
    clusters = search.run(attrs.evolve(problem, data=data)).clusters
    edges = [(f"\0{k}", problem.names[v]) for k, cluster in enumerate(clusters) for v in cluster]
    errors = cluster_errors(Graph(edges=edges, latents=[latent for latent, _ in edges]), true)
    assert errors is not None
    return {name: share for name, share in errors.to_dict().items() if isinstance(share, float)}
