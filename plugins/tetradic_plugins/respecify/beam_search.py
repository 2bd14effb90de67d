"""Fits the edges with the largest modification indices, and pursues the best few models."""

import math
from collections.abc import Iterator

import numpy as np

from tetradic import Problem
from tetradic.graph.mixed import Edge
from tetradic.running import current
from tetradic.sem.fitting import Fit
from tetradic.sem.survey.normality import effective_covariance
from tetradic_plugins.respecify.edge_pairs import completed
from tetradic_plugins.respecify.elaboration import (
    Elaboration,
    edge_price,
    fit_with,
    possible_edges,
    tied,
)

Level = dict[tuple[Edge, ...], Fit]

FITS_FOR_EACH = 3
"""How many models are fitted at a depth, for each that is pursued."""


def beam_search(problem: Problem, width: int) -> list[Elaboration]:
    """The score is minus the BIC. Among very many edges, each costs what chance could gain."""
    start, data, run = problem.model, effective_covariance(problem.data), current()
    price = edge_price(start, problem.knowledge, data.n)

    def score(added: tuple[Edge, ...], found: Fit) -> float:
        return -found.bic - (price - math.log(data.n)) * len(added)

    def promising(level: Level) -> Iterator[tuple[float, tuple[Edge, ...], tuple[Edge, ...]]]:
        for added, found in level.items():
            edges = possible_edges(start, added, problem.knowledge)
            # A start that cannot be fitted gives no indices, and then every edge is tried.
            indices = np.full(len(edges), price)
            if found.converged and found.identified:
                indices = found.modification_indices(edges)[1]
            for at in np.flatnonzero(indices > price / 2):
                yield round(found.chi2 - indices[at], 3), tuple(sorted([*added, edges[at]])), added

    level: Level = {(): fit_with(start, (), data, None)}
    best = score((), level[()])
    models = [Elaboration((), best, level[()])]
    while level and len(next(iter(level))) != problem.depth:
        fits: Level = {}
        reach = math.inf
        for expected, added, parent in sorted(promising(level)):
            if expected > reach or run.expired():
                break
            if added not in fits:
                run.report(f"Adding edge {len(added)}", len(fits), FITS_FOR_EACH * width)
                fits[added] = fit_with(start, added, data, level[parent])
                reach = expected if len(fits) == FITS_FOR_EACH * width else reach
        scored = [
            Elaboration(added, score(added, f), f)
            for added, f in fits.items()
            if f.converged and f.identified
        ]
        floor, distinct, level = best, 0, {}
        for model in sorted(scored, key=lambda model: -model.score):
            distinct += not (level and tied(model.score, models[-1].score))
            if model.score <= floor or distinct > width:
                break
            best, level[model.added] = max(best, model.score), fits[model.added]
            models.append(model)
    return completed(models, problem, data, score)
