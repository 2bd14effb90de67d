"""Branch and bound over added edges, one depth at a time."""

from typing import NamedTuple

import numpy as np

from tetradic import InputError, Problem
from tetradic.arrays import Bools
from tetradic.constraints.tetrads import tetrad_tester
from tetradic.graph.mixed import Edge
from tetradic.running import current
from tetradic.sem.fitting import Fit
from tetradic.sem.identification import unidentified
from tetradic_plugins.respecify.edge_pairs import completed
from tetradic_plugins.respecify.elaboration import (
    Elaboration,
    edge_price,
    fit_with,
    possible_edges,
    tied,
)
from tetradic_plugins.respecify.tetrad_score import TetradScore

MODELS_FOR_EACH = 8
"""At one depth, at most this many models are tried for each unit of width."""

LEADING_SCORES = 2
"""At one depth, so many scores are tried whatever their modification indices."""


class _Node(NamedTuple):
    added: tuple[Edge, ...]
    entailed: Bools
    score: float
    bound: float
    """Its score if it were rid of every failing tetrad, which no elaboration of it can pass."""
    fit: Fit | None


class _Offer(NamedTuple):
    added: tuple[Edge, ...]
    score: float
    promise: float
    """How far below the least χ² so far it should come. Infinite if that is not known."""
    parent: _Node


def branch_and_bound(
    problem: Problem, weight: float, width: int | None, screened: bool
) -> list[Elaboration]:
    """Every model pursued. Each is identified. When screened, a small model is also swept."""
    search = _Search(problem, weight, screened)
    count = len(search.scorer.worths)
    if not count and current().finished:
        raise InputError("the model entails no tetrads to score. Use --search likelihood-beam.")
    width = width or int(np.clip(200_000 // (count + 1), 8, 12))
    level = [search.node((), np.ones(count, bool), None)]
    found = [Elaboration((), level[0].score, level[0].fit)]
    while level and len(level[0].added) != problem.depth:
        level = search.children(level, max(model.score for model in found), width)
        found += [Elaboration(node.added, node.score, node.fit) for node in level]
    if not screened:
        return found
    return completed(found, problem, search.data, lambda added, _: search.score(added))


class _Search:
    def __init__(self, problem: Problem, weight: float, screened: bool) -> None:
        self.start, self.knowledge, self.screened = problem.model, problem.knowledge, screened
        tester = tetrad_tester(problem)
        self.data = tester.surrogate
        self.scorer = TetradScore(self.start.graph, tester, problem.alpha, weight)
        self.needed = 0.8 * edge_price(self.start, self.knowledge, self.data.n)

    def node(self, added: tuple[Edge, ...], before: Bools, earlier: Fit | None) -> _Node:
        entailed = self.scorer.entailed(self.start.adding(added).graph, before)
        own = self.scorer.worths[entailed]
        found = fit_with(self.start, added, self.data, earlier) if self.screened else None
        return _Node(added, entailed, float(own.sum()), float(own[own > 0].sum()), found)

    def score(self, added: tuple[Edge, ...]) -> float:
        worths, graph = self.scorer.worths, self.start.adding(added).graph
        return float(worths[self.scorer.entailed(graph, np.ones(len(worths), bool))].sum())

    def children(self, level: list[_Node], best: float, width: int) -> list[_Node]:
        """The identified models one edge larger, down to so many distinct scores."""
        settled = [node.fit.chi2 for node in level if node.fit and node.fit.converged]
        least = min(settled, default=np.inf)
        if least < self.needed:
            return []
        groups: list[list[_Node]] = []
        fits = 0
        for offer in self._shortlist([node for node in level if node.bound > best], least):
            joins = bool(groups) and tied(groups[-1][0].score, offer.score)
            if (len(groups) == width and not joins) or current().expired():
                break
            if (fits := fits + 1) > MODELS_FOR_EACH * width:
                current().warn("Very many models tie, and not all were tried. Raise --width.")
                break
            if unidentified(self.start.adding(offer.added)):
                continue
            child = self.node(offer.added, offer.parent.entailed, offer.parent.fit)
            if child.fit is None or child.fit.chi2 < least - 0.7 * self.needed:
                groups += [] if joins else [[]]
                groups[-1].append(child)
        return [node for group in groups for node in group]

    def _shortlist(self, level: list[_Node], least: float) -> list[_Offer]:
        """Best score first. Indices are rough, so a leading score or half the best is enough."""
        offers: list[_Offer] = []
        for done, parent in enumerate(level):
            current().report(f"Adding edge {len(parent.added) + 1}", done, len(level))
            offers += [] if current().expired() else self._offers(parent, least)
        top = max((offer.promise for offer in offers if offer.promise < np.inf), default=0.0)
        bar = np.inf if top < self.needed else max(top - self.needed, self.needed) / 2
        leading = sorted({round(offer.score, 4) for offer in offers})[-LEADING_SCORES:]
        distinct = {
            offer.added: offer
            for offer in sorted(offers, key=lambda offer: offer.promise)
            if offer.promise >= bar or round(offer.score, 4) in leading
        }
        return sorted(
            distinct.values(), key=lambda o: (-round(o.score, 4), -round(o.promise, 2), o.added)
        )

    def _offers(self, parent: _Node, least: float) -> list[_Offer]:
        """The edges that raise the score. When screened, they must also raise the likelihood."""
        edges, found = possible_edges(self.start, parent.added, self.knowledge), parent.fit
        promises = np.full(len(edges), np.inf)
        if found and found.converged and found.identified:
            indices = found.modification_indices(edges)[1]
            promises = indices - (found.chi2 - least)
            kept = np.flatnonzero(promises > (self.needed / 4 if parent.added else -1))
            edges, promises = [edges[at] for at in kept], promises[kept]
        elif found and parent.added:
            return []
        if not edges:
            return []
        gains = self.scorer.gains(self.start.adding(parent.added).graph, parent.entailed, edges)
        return [
            _Offer(tuple(sorted([*parent.added, edge])), parent.score + gain, promise, parent)
            for edge, gain, promise in zip(edges, gains.tolist(), promises.tolist(), strict=True)
            if gain > 1e-4
        ]
