"""Runs the analyses that a report shows. One that cannot apply leaves its reason instead."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import attrs

from tetradic.commands.build.result import BuildResult
from tetradic.commands.build.steps import pose, solve
from tetradic.commands.check import check
from tetradic.commands.effect import effect
from tetradic.commands.estimate import estimate
from tetradic.commands.request import Request
from tetradic.commands.resampling import bootstrap, sweep_alphas
from tetradic.commands.search_options import (
    BuildOptions,
    EvidenceOptions,
)
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.errors import InputError, unknown
from tetradic.graph.classes import allows_latents
from tetradic.inputs import Inputs
from tetradic.interfaces import IndependenceTest, Score, Search
from tetradic.options import Names, as_names, options_of
from tetradic.problem import Problem
from tetradic.results import Result
from tetradic.running import current, started
from tetradic.running.parallel import Parallel

T = TypeVar("T")

MOST_CAUSES = 40
MOST_VARIABLES_ESTIMATED = 300
_NO_PAST = "With lags, the causes of the past are out of sight, so its independencies go untested."
_STOPPED = "The run was stopped before this was finished."


@attrs.frozen(kw_only=True)
class Plan:
    """The options of `report`."""

    search: BuildOptions
    shown: EvidenceOptions
    alphas: list[float]
    outcome: str | None
    around: Names
    title: str | None
    bootstrap: int
    output: Path | None


@attrs.frozen
class Part(Generic[T]):
    """What a step gave, or else why it gave nothing."""

    value: T | None = None
    why: str = ""
    warnings: tuple[str, ...] = ()


@attrs.define
class Account:
    """One search, with or without latents, and what follows from its graph."""

    search: Search
    problem: Problem
    found: BuildResult
    fit: Part[Any] = Part()
    effects: dict[str, Part[Any]] = attrs.Factory(dict)
    sweep: Part[Any] = Part()
    bootstrap: Part[Any] = Part()

    @property
    def latents(self) -> bool:
        return allows_latents(self.search.returns)


@attrs.frozen(kw_only=True)
class Analysis:
    plan: Plan
    sources: list[Inputs]
    check: Part[Any]
    main: Account
    other: Part[Account]
    """With latents if the main one is without, and the reverse."""
    estimates: Part[Any]
    causes: list[str]
    """Those whose effects on the outcome were sought."""

    @property
    def accounts(self) -> list[Account]:
        return [self.main, *([self.other.value] if self.other.value else [])]

    def account(self, latents: bool) -> Account | None:
        return next((a for a in self.accounts if a.latents == latents), None)


def analyse(request: Request, plan: Plan) -> Analysis:
    """The quick steps come first, so that a time limit costs only the slow ones."""
    lags, seed = plan.search.lags, plan.search.seed

    given, parallel = request.inputs, request.take(Parallel)
    if given.data is None:
        request.data()  # raises the usual error
    reading = _given(ReadOptions)
    main = _search(request, plan)
    checked = _attempt(partial(check, Inputs(given.data), **reading))
    # Commands make lagged data themselves, since they treat the past in their own ways.
    data = Inputs(given.data if lags else main.problem.data)
    on_data = reading | _given(Series) if lags else {}
    causes = _causes(main, plan.outcome)

    def follow(account: Account) -> None:
        account.fit = Part(why=_NO_PAST) if lags else _attempt(partial(_fit, account))
        for cause in causes:
            step = partial(
                effect, data, account.found.graph, cause=cause, outcome=plan.outcome,
                latents=account.latents, seed=seed, **on_data,
            )  # fmt: skip
            account.effects[cause] = _attempt(step)

    def estimated(account: Account | None) -> Part[Any]:
        if account is None:
            return Part(why="Estimates need the graph without latents, which was not found.")
        if len(main.problem.names) > MOST_VARIABLES_ESTIMATED:
            return Part(why=f"A report fits at most {MOST_VARIABLES_ESTIMATED} variables.")
        return _attempt(partial(estimate, data, account.found.graph, seed=seed, **on_data))

    follow(main)
    estimates = None if main.latents else estimated(main)
    other = _attempt(partial(_counterpart, main, given, reading | _given(Series), plan))
    if other.value:
        follow(other.value)
    analysis = Analysis(
        plan=plan, sources=request.contents, check=checked, main=main, other=other, causes=causes,
        estimates=estimates or estimated(other.value),
    )  # fmt: skip
    for account in analysis.accounts:
        account.sweep = _swept(account, plan.alphas)
    for account in analysis.accounts:
        account.bootstrap = _resampled(account, plan.bootstrap, parallel)
        parallel = attrs.evolve(parallel, checkpoint=None)  # a checkpoint holds one study
    if not request.run.finished:
        request.run.warn("The run was stopped early, so parts of the report are missing.")
    return analysis


def _given(group: type) -> dict[str, Any]:
    """Those of a group's options that the caller passed."""
    run = current()
    return {name: run.options[name] for name in options_of(group) if name in run.given}


def _attempt(step: Callable[[], T], usable: Callable[[T], object] = lambda _: False) -> Part[T]:
    """A step in a run of its own, so that its warnings can stand beside it.

    If it is cut short, its value is kept only if `usable` says so.
    """
    outer, value, why = current(), None, ""
    if not outer.expired():
        with started() as run:
            try:
                value = step()
            except InputError as error:
                why = str(error)
    if outer.expired() and (value is None or not usable(value)):
        return Part(why=_STOPPED)
    warnings = value.warnings if isinstance(value, Result) else run.warnings
    news = tuple(warning for warning in warnings if warning not in outer.warnings)
    return Part(value, why and f"This could not be done: {why}", news)


def _search(request: Request, plan: Plan) -> Account:
    searcher, problem = pose(request, plan.search)
    if searcher.returns == "cyclic-pag" or getattr(searcher, "selection", False):
        raise InputError("a report does not cover feedback or selection. Use build.")
    for name in [*as_names(plan.outcome), *as_names(plan.around)]:
        if name not in problem.names:
            raise unknown("variable", name, problem.names)
    found = solve(request, searcher, problem, plan.shown)
    if len(plan.alphas) > 1:
        request.run.settings["alpha"] = plan.alphas
    return Account(searcher, problem, attrs.evolve(found, settings=dict(request.run.settings)))


def _counterpart(main: Account, given: Inputs, options: dict[str, Any], plan: Plan) -> Account:
    """The search most like the main one, with latents if that has none, and the reverse."""
    returns, scored = "pattern" if main.latents else "poipg", Score in main.problem.parts
    able = [
        search
        for search in current().registry.all(Search)
        if search.returns == returns and main.problem.data.kind in search.accepts
    ]
    if not able:
        raise InputError(f"no installed search finds a {returns} in data of this kind.")
    search = max(able, key=lambda s: ((Score in s.uses) == scored, not s.heuristic, s.priority))
    parts: dict[str, Any] = {
        kind.kind: main.problem.parts.get(kind) if kind in search.uses else None
        for kind in plan.search.choices
    }
    if scored and not any(plan.search.choices.values()):
        parts = {}  # it has its own defaults
    like = attrs.evolve(
        plan.search, search=search.name, latents=not main.latents, heuristic=False, **parts
    )
    plan = attrs.evolve(plan, search=like, shown=EvidenceOptions(removed=False))
    return _search(Request((given,), options), plan)


def _fit(account: Account) -> Any:
    problem = account.problem
    test = problem.part(IndependenceTest) if IndependenceTest in problem.parts else None
    return check(problem.data, account.found, test=test).fit


def _causes(main: Account, outcome: str | None) -> list[str]:
    """The variables nearest to the outcome, and then those that no path joins to it."""
    if outcome is None:
        return []
    graph = main.found.graph
    near = [graph.nodes[v] for v in graph.neighbourhood([outcome], len(graph.nodes))]
    return [*near[1:], *sorted({*graph.nodes} - {*near})][:MOST_CAUSES]


def _swept(account: Account, given: list[float]) -> Part[Any]:
    if IndependenceTest not in account.problem.parts:
        return Part(why="This search uses a score, and no significance level.")
    alpha = account.problem.alpha
    near = [alpha, *(float(f"{a:.2g}") for a in (alpha / 10, alpha / 5, 2 * alpha) if a < 0.9)]
    step = partial(sweep_alphas, account.search, account.problem, given if given[1:] else near)
    return _attempt(step, lambda sweep: sweep.graphs)


def _resampled(account: Account, count: int, parallel: Parallel) -> Part[Any]:
    if not count:
        return Part(why="No resamples were asked for.")
    step = partial(bootstrap, account.search, account.problem, count, account.found.graph, parallel)
    return _attempt(step, lambda resampled: resampled.resamples)
