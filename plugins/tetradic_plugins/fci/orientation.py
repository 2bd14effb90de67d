"""FCI's orientation phase: weigh each collider by tests, then apply Zhang's rules."""

import math
from functools import cache

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.colliders import weigh_colliders
from tetradic.constraints.finding import Finding
from tetradic.constraints.pag_orientation import orient_edges
from tetradic.graph.equivalence.pag import Collides, RuleSet, complete_rules
from tetradic.graph.marks import ARROW, TAIL
from tetradic.graph.orientation import Conclusion, Draft, Rule, away_from_collider
from tetradic.graph.traversal import reach
from tetradic.running import current
from tetradic_plugins.fci.selection import orient_selected
from tetradic_plugins.fci.sepsets import Separators

_CLEAR = math.log(2)


def orient_poipg(
    skeleton: Skeleton, rules: RuleSet = complete_rules, selection: bool = False
) -> Finding:
    """Orient by the tests' evidence.

    In a pattern, false colliders tend to clash and be overruled. Here they would stand as `<->`,
    so more sets are tried, and a collider must be clear.
    """
    problem, pairs = skeleton.problem, skeleton.pairs
    separators, rank = cache(lambda: Separators(skeleton)), skeleton.rank.tolist()

    def weigh(triples: Ints) -> Floats:
        weights = weigh_colliders(skeleton, triples, extra=2)
        return np.where((weights > 0) & (weights < _CLEAR), 0.0, weights)

    @cache
    def collides(x: int, y: int, z: int) -> bool:
        """It is outside their separator, and adding it connects them."""
        given = skeleton.columns[separators().of(rank[x], rank[z])].tolist()
        if y in given or len(given) >= skeleton.depth or current().expired():
            return y not in given
        x, z = sorted((x, z), key=rank.__getitem__)
        return bool(problem.test(np.array([[x, z, *given, y]], np.int32))[0] <= problem.alpha)

    if selection:
        return orient_selected(skeleton, weigh, collides)
    found = orient_edges(problem, skeleton.columns, pairs, weigh, collides, rules)
    if len(found.graph.pairs) < len(pairs):  # knowledge excluded some
        kept = {frozenset(pair) for pair in found.graph.pairs.tolist()}
        skeleton.remove(pairs[[frozenset(pair) not in kept for pair in pairs.tolist()]])
    return Finding(found.graph, found.contested, skeleton, found.reasons)


def directed_path(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Given a directed path from a to b, conclude a *-> b."""
    at = draft.at
    if b in reach([a], lambda v: (child for child, mark in at[v].items() if mark == TAIL)):
        return ARROW, "a directed path leads from {} to {}", a, b
    return None


def modified_pc_rules(_: Collides) -> tuple[Rule, ...]:
    return away_from_collider, directed_path
