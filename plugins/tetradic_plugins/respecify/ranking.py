"""Poses the search for edges to add, then fits and ranks the models that it returns."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any, TypeVar

import attrs
import numpy as np

from tetradic.commands.indicators import in_order, measurer_of, tetrad_test
from tetradic.commands.request import Request, suited
from tetradic.commands.results.respecify import RespecifyResult, Suggestion
from tetradic.constraints.entailed_tetrads import Entailment
from tetradic.constraints.tetrads import all_tetrads, critical, tetrad_tester
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import Edge
from tetradic.interfaces import Plugin, Search, TetradTest
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.sem.fitting import Fit
from tetradic.sem.identification import unidentified
from tetradic.sem.preparation import specification_for
from tetradic.sem.specification import Specification
from tetradic.sem.survey.measuring import Measurer, Measures
from tetradic.sem.survey.normality import effective_covariance
from tetradic_plugins.respecify.elaboration import Elaboration, edge_price, fit_with, tied

M = TypeVar("M", Elaboration, "Suggestion")


def pose(
    request: Request,
    choice: str | Search | None,
    test: str | TetradTest | None,
    alpha: float,
    depth: int | None,
) -> tuple[Search, Problem, Measurer]:
    """The problem's knowledge is about the model's names: its columns, then its latents."""
    start = specification_for(request.inputs.model, request.graph())
    start.require_covariances("respecify")
    data = request.data(only=start.measured)
    if absent := [name for name in start.measured if name not in data.names]:
        raise InputError(f"the model needs {listed(absent)}. Do not drop them.")
    start = attrs.evolve(start, measured=tuple(in_order(start.measured)))
    knowledge, names = request.knowledge(start.names), start.names
    required = [Edge(names[a], "-->", names[b]) for a, b in np.argwhere(knowledge.required)]
    start = start.adding(edge for edge in required if edge not in start.graph.edges)
    if loose := unidentified(start):
        raise InputError(
            "the model is not identified, and adding edges is no cure. "
            f"Fix or remove some of: {listed(parameter.name for parameter in loose)}."
        )
    traits: dict[str, Any] = {} if choice or _entails_tetrads(start) else {"uses": ()}
    search = request.plugin(
        Search, choice, data.kind if not traits else "covariance", "models", **traits
    )
    parts: dict[type[Plugin], Plugin] = {}
    measurer = measurer_of(request, data)
    if TetradTest in search.uses:
        parts[TetradTest], data = tetrad_test(request, test, data)
    elif test is not None:
        raise InputError(f"the search '{search.name}' uses no tetrad test. Leave out --test.")
    request.finish()
    data = suited(data.select(start.measured), search)
    return search, Problem(data, parts, knowledge, alpha, depth, model=start), measurer


def _entails_tetrads(model: Specification) -> bool:
    entailment = Entailment(model.graph, model.measured)
    return any(entailment(block).any() for block in all_tetrads(len(model.measured)))


def _ties(models: list[M]) -> list[M]:
    """Those with the first one's score and the fewest edges."""
    ties = models[:1] + [model for model in models[1:] if tied(model.score, models[0].score)]
    return [model for model in ties if len(model.added) == min(len(m.added) for m in ties)]


def _cost(model: Suggestion, price: float) -> float:
    return model.fit["chi2"] + price * len(model.added) if model.fit else math.inf


def _within(
    models: list[Suggestion], price: float, needed: float, window: float
) -> list[Suggestion]:
    """The models that fit about as well as the one of least BIC, and have no idle edge.

    An edge is idle if it gains less than is `needed` to be significant on its own. Impossible
    estimates rule a model out, unless it is by so much better than all that have none.
    """
    fitted = [model for model in models if model.fit]
    if not fitted:
        return []
    best = min(fitted, key=lambda model: (not model.admissible, _cost(model, price)))
    least = _cost(best, price)
    # The best was chosen to fit this sample, and by chance each of its edges gains 1 on average.
    limit = least + window + len(best.added)
    sound = {frozenset(m.added): _cost(m, needed) for m in fitted if m.admissible}
    return [
        model
        for model in fitted
        if _cost(model, price) <= limit
        and (model.admissible or not sound or _cost(model, price) < least - needed)
        and not any(
            edges < set(model.added) and cost <= _cost(model, needed)
            for edges, cost in sound.items()
        )
    ]


def _preference(model: Suggestion, latents: tuple[str, ...]) -> tuple[object, ...]:
    """Of equivalent models, those with only cross-loadings and correlated errors come first."""
    chi2 = round(model.fit["chi2"], 2) if model.fit else math.inf
    unusual = sum(
        a not in latents if connector == "-->" else (a in latents) != (b in latents)
        for a, connector, b in model.added
    )
    return not model.admissible, -round(model.score, 2), chi2, unusual, model.added


def ranked_models(
    problem: Problem, measurer: Measurer, found: Iterable[Elaboration], window: float
) -> RespecifyResult:
    start, run = problem.model, current()
    tested = TetradTest in problem.parts
    data = tetrad_tester(problem).surrogate if tested else effective_covariance(problem.data)
    found = sorted(found, key=lambda model: -model.score) or [Elaboration((), math.nan)]
    first = fit_with(start, (), data, None)
    models: list[Suggestion] = []

    def measured(own: Fit) -> tuple[Measures | None, bool]:
        normal = own.measures() if own.converged else None, own.admissible
        return measurer(own.specification, lambda: normal) if own.converged else normal

    given = measured(first)[0]
    for model in found if window else _ties(found):
        if models and run.expired():
            break
        run.report("Fitting models", len(models), len(found))
        own = model.fit or fit_with(start, model.added, data, first)
        models.append(Suggestion(model.added, model.score, model.score, *measured(own)))
    price = edge_price(start, problem.knowledge, data.n)
    if window and (near := _within(models, price, critical(problem.alpha), window)):
        # To rank above a smaller model, an edge must be significant among all that were tried.
        strict = edge_price(start, problem.knowledge, data.n, problem.alpha)
        models = [attrs.evolve(model, score=round(-_cost(model, strict), 2)) for model in near]
    else:
        models = _ties(models)
    if not run.finished:
        run.warn("The search was stopped early, so there may be better models.")
    models.sort(key=lambda model: _preference(model, start.latents))
    if run.finished and not any(m.fit and m.admissible and not m.fit["p"] < 0.001 for m in models):
        run.warn("No model that was found fits well. The fault may not be a missing edge.")
    best = start.adding(min(models, key=lambda model: not model.admissible).added)
    return RespecifyResult(
        models=tuple(models),
        start=given,
        graph=best.graph,
        finished=run.finished,
        model=best,
    )
