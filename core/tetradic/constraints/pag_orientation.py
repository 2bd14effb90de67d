"""Orients a skeleton as a valid POIPG (PAG), even where the tests contradict each other."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.collider_conflicts import Latents, resolve_colliders
from tetradic.constraints.colliders import gives_up_orienting
from tetradic.constraints.finding import Finding
from tetradic.graph.equivalence.dag_extension import Triple
from tetradic.graph.equivalence.mag import AncestralDraft
from tetradic.graph.equivalence.pag import (
    COLLIDER,
    Collides,
    RuleSet,
    arrowhead_rules,
    colliders_of,
    complete_rules,
)
from tetradic.graph.equivalence.pag_knowledge import End, LatentKnowledge
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import Draft, apply_rules
from tetradic.graph.triples import unshielded_triples

if TYPE_CHECKING:
    from tetradic.problem import Problem

_FORCED = "weightier evidence or knowledge makes {} and {} collide at {}"


def orient_edges(
    problem: Problem,
    columns: Ints,
    pairs: Ints,
    weigh: Callable[[Ints], Floats],
    collides: Collides,
    rules: RuleSet = complete_rules,
) -> Finding:
    """Find a MAG that fits the knowledge and the weightiest evidence, and return its POIPG.

    Everything is by column, and ties follow the order of `columns`. `weigh` takes rows x, y, z of
    unshielded triples, and is positive for colliders. Pairs that knowledge excludes belong among
    `pairs` if the data join them: they are dropped last, so that no mark rests on their absence.
    """
    size, place = len(columns), columns.tolist()
    pairs = np.sort(np.argsort(columns)[pairs].reshape(-1, 2), axis=1)
    pairs = pairs[np.argsort(pairs[:, 0] * size + pairs[:, 1])]
    known = None if problem.knowledge.empty else LatentKnowledge(problem.knowledge, columns, pairs)
    contested: set[End] = set()
    draft: Draft
    if gives_up_orienting(pairs):
        draft = _blank(size, pairs, known)
    else:
        evidence = _Evidence(
            size, pairs, lambda triples: weigh(columns[triples]),
            lambda x, y, z: collides(place[x], place[y], place[z]), rules,
        )  # fmt: skip
        draft, contested = evidence.orient(None)
        if known is not None:
            # Where nothing conflicts, rules alone add the knowledge, so that no mark is a guess.
            refined = AncestralDraft.like(draft)
            if not contested and known.refine(refined, evidence.triples, evidence.rules):
                draft = refined
            else:
                known = LatentKnowledge(problem.knowledge, columns, pairs)
                draft, contested = evidence.orient(known)
    if known is not None:
        known.withhold(draft)
    graph = draft.to_graph(problem.names, columns)
    blamed = {(place[a], place[b]) for end in contested for a, b in (end, end[::-1])}
    rows = [k for k, (a, b) in enumerate(graph.pairs.tolist()) if (a, b) in blamed]
    edges = tuple(graph.edges[k] for k in rows)
    return Finding(graph, edges, reasons=draft.explained(problem.names, columns))


def _blank(size: int, pairs: Ints, known: LatentKnowledge | None) -> AncestralDraft:
    draft = AncestralDraft(size, pairs, np.full(pairs.shape, CIRCLE))
    if known is not None:
        known.enter(draft)
    return draft


class _Evidence:
    """The weighed triples of a skeleton, by node number."""

    def __init__(
        self,
        size: int,
        pairs: Ints,
        weigh: Callable[[Ints], Floats],
        collides: Collides,
        rules: RuleSet,
    ) -> None:
        self._size, self._pairs, self._collides, self._rules = size, pairs, collides, rules
        self.rules = rules(collides)
        self._unshielded = unshielded_triples(size, pairs)
        nodes = self._unshielded.nodes
        self._evidence = weights = weigh(nodes)
        order = np.argsort(-np.abs(weights), kind="stable")
        self.triples: list[list[int]] = nodes[order].tolist()
        self._weights: list[float] = weights[order].tolist()

    @cached_property
    def _costs(self) -> dict[Triple, float]:
        return {(x, y, z): -w for (x, y, z), w in zip(self.triples, self._weights, strict=True)}

    def orient(self, known: LatentKnowledge | None) -> tuple[Draft, set[End]]:
        """The POIPG, and the ends that go against some evidence."""
        heads: dict[End, None] = {}
        while True:
            mag, before = self._mag(known, heads), len(heads)
            for a, b in mag.inducing_paths():
                heads |= dict.fromkeys(_tail_to_flip(mag, a, b, heads, known))
            if len(heads) == before:
                draft, contested = self._poipg(mag, known)
                if known is None or not known.learn(draft):
                    return draft, contested

    def _mag(self, known: LatentKnowledge | None, heads: Collection[End]) -> AncestralDraft:
        """A maximal ancestral graph that fits the knowledge, these arrowheads and the evidence."""
        size, pairs, rows = self._size, self._pairs, self._pairs.tolist()
        no_common = known.no_common if known else set()
        wanted = [
            (b, a, TAIL)
            for (a, b), (mark, _) in (known.marks.items() if known else ())
            if mark == ARROW and (a, b) in no_common
        ]
        wanted += [(a, b, ARROW) for a, b in heads]
        number = {(a, b): 2 * e + 1 for e, (a, b) in enumerate(rows if wanted else ())}
        latents = Latents(
            np.array([(a, b) in no_common for a, b in rows], bool),
            known.tiers if known else np.full(size, np.nan),
            [(number[a, b] if a < b else number[b, a] ^ 1, mark) for a, b, mark in wanted],
        )
        marks = (
            np.full(pairs.shape, CIRCLE)
            if known is None
            else _blank(size, pairs, known).arrays()[1]
        )
        marks = resolve_colliders(size, pairs, self._unshielded, self._evidence, marks, latents)
        draft = AncestralDraft(size, pairs, marks)
        if known is not None:
            known.enter(draft)

        rules = (*arrowhead_rules(self._collides), *(known.rules if known else ()))
        apply_rules(draft, rules, draft.permits)
        draft.complete(lambda triple: self._costs[triple])
        return draft

    def _poipg(self, mag: Draft, known: LatentKnowledge | None) -> tuple[Draft, set[End]]:
        draft, contested = colliders_of(mag, self._pairs, self.triples[::-1]), set()
        at = draft.at
        for (x, y, z), weight in zip(self.triples, self._weights, strict=True):
            if at[y][x] == ARROW == at[y][z]:
                for end in ((x, y), (z, y)) if weight <= 0 else ():
                    if draft.grounds[end] == (COLLIDER, x, z, y):
                        draft.grounds[end] = _FORCED, x, z, y
                    if weight:
                        contested.add(end)
            elif weight > 0:
                contested.update((v, y) for v in (x, z) if mag.at[y][v] != ARROW)

        def collides(x: int, y: int, z: int) -> bool:
            if (verdict := mag.at[y][z] == ARROW) != self._collides(x, y, z):
                contested.add((z, y))
            return verdict

        rules = self._rules(collides)
        if known is not None:
            rules += known.rules
            for (a, b), (mark, reason) in known.marks.items():
                if mag.at[b][a] == mark:
                    draft.put(a, b, mark, reason)
        apply_rules(draft, rules, lambda a, b, mark: mag.at[b][a] == mark)
        if known is not None:
            contested = contested.difference(known.marks).union(known.confounded(draft))
        return draft, contested


def _tail_to_flip(
    mag: AncestralDraft, a: int, b: int, tried: Collection[End], known: LatentKnowledge | None
) -> list[End]:
    """Which tail to turn into an arrowhead, to break an inducing path between a and b."""
    at = mag.at
    tails = (
        (child, v)
        for end, other in ((a, b), (b, a))
        for v, mark in at[end].items()
        if mark == ARROW == at[v][end]
        for child in at[v]
        if at[v][child] == TAIL and mag.ancestors[other] >> child & 1
    )
    return [end for end in tails if end not in tried and not (known and end in known.marks)][:1]
