"""Fits every addition of one or two edges to a small model, since two may help only together."""

from collections.abc import Callable

import attrs
import networkx as nx
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.tetrads import critical
from tetradic.data.covariance import Covariance
from tetradic.graph.mixed import Edge
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.sem.discrepancy import point_at
from tetradic.sem.fitting import Fit, fit_from
from tetradic.sem.identification import unidentified
from tetradic.sem.moments import Scaled
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.respecify.batch_fitting import Batch
from tetradic_plugins.respecify.elaboration import (
    Elaboration,
    edge_price,
    only_scale,
    possible_edges,
)

MOST_NAMES = 16
"""Of variables and latents. A larger model has enough tetrads to show each edge alone."""

WORK = 400_000
"""The pairs tried, times the square of the number of names: all of them, up to nine names."""

ROUNDS = ((2, 600), (5, 250), (40, 100))
"""So many steps of fitting, after which so many of the most promising models are kept."""

REACH = 15.0
"""How far above the least BIC a model is still worth an exact fit."""


def completed(
    found: list[Elaboration],
    problem: Problem,
    data: Covariance,
    score: Callable[[tuple[Edge, ...], Fit], float],
) -> list[Elaboration]:
    """A search's models, with those that it missed or fitted worse."""
    models = {model.added: model for model in found}
    for added, new in _sweep(problem, data).items():
        old = models[added].fit if added in models else None
        if old is None or not old.converged or new.chi2 < old.chi2 - 1e-3:
            models[added] = Elaboration(added, score(added, new), new)
    return list(models.values())


def _sweep(problem: Problem, data: Covariance) -> dict[tuple[Edge, ...], Fit]:
    """The identified elaborations that fit nearly best, and in which each edge is significant."""
    start, run = problem.model, current()
    if len(start.names) > MOST_NAMES or problem.depth == 0 or run.expired():
        return {}
    if not (edges := possible_edges(start, (), problem.knowledge)):
        return {}
    run.report("Trying edges and pairs", 0, 1)
    scaled, needed = Scaled(start, data), critical(problem.alpha)
    loose = [
        at
        for at, p in enumerate(start.parameters)
        if p.op == "=~" and p.value and only_scale(start, p.lhs)
    ]
    batch, guess = Batch(scaled, edges, loose), scaled.start().values
    alone = batch.descend(np.empty((1, 0), np.intp), guess[None], 60)[1][0]
    if alone < needed:
        return {}
    singles = np.arange(len(edges))[:, None]
    values, each, _ = batch.descend(singles, _beside(guess, singles), 25)
    found = [(each[at], singles[at], values[at]) for at in np.flatnonzero(each < alone - needed)]
    if problem.depth != 1:
        pairs = _pairs(start, edges, each)[: WORK // len(start.names) ** 2]
        generic = guess * np.random.default_rng(0).uniform(0.7, 1, len(guess))
        generic = np.where(scaled.equations.is_variance, np.abs(guess) + 0.3, generic)
        generic += 0.3 * np.sign(generic) * scaled.equations.cells.is_path
        pairs = pairs[batch.identified(pairs, _beside(generic, pairs, 0.2))]
        values = _beside(guess, pairs)
        for steps, most in ROUNDS:
            values, chi2, hope = batch.descend(pairs, values, steps)
            # A pair is of no use unless it can beat each of its edges alone.
            idle = hope > each[pairs].min(axis=1) - needed
            kept = np.argsort(hope + REACH * idle, kind="stable")[:most]
            pairs, values, chi2 = pairs[kept], values[kept], chi2[kept]
        useful = chi2 < np.minimum(each[pairs].min(axis=1), alone) - needed
        found += zip(chi2[useful], pairs[useful], values[useful], strict=True)

    price, least = edge_price(start, problem.knowledge, data.n), alone
    fits: dict[tuple[Edge, ...], Fit] = {}
    for own, numbers, reached in sorted(found, key=lambda row: row[0] + price * len(row[1])):
        if own + price * len(numbers) > least + REACH or run.expired():
            break
        added = tuple(sorted(edges[at] for at in numbers))
        model = start.adding(edges[at] for at in numbers)
        if not unidentified(model) and (exact := _finished(batch, model, numbers, reached, data)):
            fits[added] = exact
            least = min(least, exact.chi2 + price * len(added)) if exact.ok else least
    return fits


def _beside(values: Floats, models: Ints, size: float = 0.05) -> Floats:
    """New edges begin off zero, where some of them have no information."""
    new = size * 0.77 ** np.arange(models.shape[1])
    return np.tile(np.concatenate([values, new]), (len(models), 1))


def _pairs(start: Specification, edges: list[Edge], chi2: Floats) -> Ints:
    """Those that close no cycle, beginning with the partners of the best single edge."""
    arrows = nx.DiGraph([(a, b) for a, connector, b in start.graph.edges if connector == "-->"])
    arrows.add_nodes_from(start.names)
    below = {name: {name, *nx.descendants(arrows, name)} for name in start.names}
    leads = np.array(
        [[e.connector == f.connector == "-->" and f.a in below[e.b] for f in edges] for e in edges]
    )
    order = np.argsort(chi2.round(2), kind="stable")
    pairs: Ints = order[np.column_stack(np.triu_indices(len(edges), 1))]
    return np.compress(~(leads & leads.T)[tuple(pairs.T)], pairs, axis=0)


@np.errstate(all="ignore")
def _finished(
    batch: Batch, model: Specification, numbers: Ints, values: Floats, data: Covariance
) -> Fit | None:
    """The exact fit from a batch's values. Each latent is scaled by its strongest loading."""
    cells, new = batch.scaled.equations.cells, batch.cells.take(numbers)
    factors = np.concatenate([batch.scaled.factors, new.factors(batch.scaled.scales)])
    estimates, parameters = values / factors, list(model.parameters)
    for marker in batch.loose:
        own = np.flatnonzero(cells.is_path & (cells.columns == cells.columns[marker]))
        own = own[cells.rows[own] < len(model.measured)]
        best = own[np.argmax(np.abs(values[own]))]
        parameters[marker] = Parameter(*parameters[marker][:3])
        parameters[best] = parameters[best]._replace(value=float(estimates[best]))
    scaled = Scaled(attrs.evolve(model, parameters=tuple(parameters)), data)
    point = point_at(scaled.equations, estimates * scaled.factors)
    found = None if point is None else fit_from(scaled, point)
    return found if found and found.converged else None
