"""Zhang's (2008) orientation rules for a POIPG (PAG)."""

from collections.abc import Callable, Iterable
from itertools import permutations

import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import (
    Conclusion,
    Draft,
    Rule,
    away_from_collider,
    away_from_cycle,
    double_triangle,
)
from tetradic.graph.traversal import reach

Collides = Callable[[int, int, int], bool]
"""Whether y is a collider on a path that discriminates it, from x to z: no separator holds it."""

COLLIDER = "{} and {} collide at {}: they are separated without it"


def discriminating_path(collides: Collides) -> Rule:
    """Rule 4. Given d *-> ... <-> c <-* b o-* a, where the inner nodes are parents of a and d is
    not adjacent to a, the set that separates d from a tells whether b is a collider."""

    def rule(draft: Draft, a: int, b: int) -> Conclusion | None:
        at = draft.at
        inner = [c for c in at[b] if at[c].get(a) == TAIL and at[c][b] == ARROW]
        for c in inner:  # grows as the path is traced back
            for d, mark in at[c].items():
                if mark == ARROW and d not in at[a]:
                    if collides(d, b, a):
                        return ARROW, "{} collides on a discriminating path from {} to {}", b, d, a
                    return TAIL, "{} is no collider on a discriminating path from {} to {}", b, d, a
                if mark == ARROW == at[d][c] and at[d][a] == TAIL and d not in inner:
                    inner.append(d)
        return None

    return rule


def chain_of_causes(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rule 8. Given b --> c --> a, conclude b --> a."""
    for c, mark in draft.at[b].items():
        if mark == TAIL and draft.at[c].get(a) == TAIL:
            return TAIL, "{} causes {} through {}", b, a, c
    return None


def uncovered_path(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rule 9. Given b o-> a, and an uncovered, possibly directed path b, c, ..., a with c not
    adjacent to a, conclude b --> a.

    With selection the tail at b follows whatever the mark at a, which is rule 5.
    """
    at = draft.at
    if at[a][b] == ARROW or draft.selection:
        for c, mark in at[b].items():
            if mark != ARROW and c != a and c not in at[a] and a in _uncovered(draft, b, c):
                if draft.selection:
                    return TAIL, "an arrowhead would close a cycle through {}", c
                return TAIL, "{} causes {}, if not by this edge then through {}", b, a, c
    return None


def two_uncovered_paths(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rule 10. Given b o-> a, and uncovered, possibly directed paths from b to two parents of a
    whose second nodes are distinct and not adjacent, conclude b --> a."""
    at = draft.at
    parents = {c for c in at[a] if at[c][a] == TAIL}
    if at[a][b] != ARROW or len(parents) < 2:
        return None
    firsts = [c for c, mark in at[b].items() if mark != ARROW and c != a]
    firsts = [c for c in firsts if any(d != c and d not in at[c] for d in firsts)]
    for c, d in permutations([c for c in firsts if parents & _uncovered(draft, b, c)], 2):
        if d not in at[c]:
            return TAIL, "{} causes {} through {} or {}", b, a, c, d
    return None


def _uncovered(draft: Draft, start: int, first: int) -> set[int]:
    """Where a walk that begins so can get with no shortcut and no arrowhead against it."""
    at = draft.at

    def steps(edge: tuple[int, int]) -> list[tuple[int, int]]:
        last, here = edge
        return [
            (here, v)
            for v, mark in at[here].items()
            if mark != ARROW and v != last and v not in at[last]
        ]

    return {node for _, node in reach([(start, first)], steps)}


def beside_a_tail(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rules 6 and 7. Given c --- b o-* a, or c --o b o-* a with c not adjacent to a, b --* a."""
    at = draft.at
    for c, mark in at[b].items():
        if at[c][b] == TAIL and (mark == TAIL or (mark == CIRCLE and c != a and c not in at[a])):
            return TAIL, "{} causes {} or the selection, as its edge with {} shows", b, a, c
    return None


def apart_from_selection(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Given a --o b, and an arrowhead at either, conclude a --> b: `---` meets no arrowhead."""
    at = draft.at
    if at[a][b] == TAIL and (ARROW in at[a].values() or ARROW in at[b].values()):
        return ARROW, "{} and {} do not both cause the selection", a, b
    return None


def arrowhead_rules(collides: Collides) -> tuple[Rule, ...]:
    """Rules 1 to 4, which find every arrowhead."""
    return away_from_collider, away_from_cycle, double_triangle, discriminating_path(collides)


def complete_rules(collides: Collides) -> tuple[Rule, ...]:
    """The rules that find every mark, if there is no selection."""
    return *arrowhead_rules(collides), chain_of_causes, uncovered_path, two_uncovered_paths


def selection_rules(collides: Collides) -> tuple[Rule, ...]:
    """All ten rules, for a draft that allows for selection."""
    return apart_from_selection, beside_a_tail, *complete_rules(collides)


RuleSet = Callable[[Collides], tuple[Rule, ...]]


def colliders_in(draft: Draft, triples: Iterable[list[int]]) -> list[list[int]]:
    """The rows x, y, z with two arrowheads at y."""
    return [[x, y, z] for x, y, z in triples if draft.at[y][x] == ARROW == draft.at[y][z]]


def colliders_of(mag: Draft, pairs: Ints, triples: Iterable[list[int]]) -> Draft:
    """The MAG's edges with arrowheads at its unshielded colliders, and circles elsewhere."""
    draft = Draft(len(mag.at), pairs, np.full(pairs.shape, CIRCLE), latents=True)
    draft.selection = mag.selection
    for x, y, z in colliders_in(mag, triples):
        draft.at[y][x] = draft.at[y][z] = ARROW
        draft.grounds[x, y] = draft.grounds[z, y] = COLLIDER, x, z, y
    return draft
