"""Orients a skeleton as a POIPG that allows for selection, even where the tests conflict.

The variables that certainly cause the selection have no arrowhead, and are joined by `---`. Once
they are known, the rest is oriented as without selection, with those as causes of their neighbours.
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.equivalence.classes import member, poipg_draft
from tetradic.graph.equivalence.pag import Collides, selection_rules
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.mixed import Graph
from tetradic.graph.orientation import Draft, apply_rules


def selecting(size: int, pairs: Ints, colliders: Ints, collides: Collides) -> list[int]:
    """The nodes at the ends of the edges `---` that follow from these unshielded colliders."""
    draft = Draft(size, pairs, np.full(pairs.shape, CIRCLE), latents=True)
    draft.selection, at = True, draft.at
    for x, y, z in colliders.tolist():
        at[y][x] = at[y][z] = ARROW
    apply_rules(draft, selection_rules(collides))
    free = [ARROW not in ends.values() for ends in at]
    return [
        v
        for v, ends in enumerate(at)
        if free[v] and any(free[w] and mark == TAIL == at[w][v] for w, mark in ends.items())
    ]


def orient_under_selection(
    pairs: Ints, causes: list[int], orient: Callable[[Ints, Ints], Graph]
) -> Draft:
    """`causes` come from `selecting`. `orient(pairs, required)` gives a POIPG without selection.

    For that the causes are all joined, so that nothing among them is taken for a collider.
    """
    inside = np.isin(pairs, causes)
    among, outward = inside.all(axis=1), inside.sum(axis=1) == 1
    clique = np.array(list(combinations(causes, 2)), np.int64).reshape(-1, 2)
    leaving = np.where(inside[:, :1], pairs, pairs[:, ::-1])[outward]
    mag = member(orient(np.vstack([pairs[~among], clique]), np.vstack([leaving, clique])))
    kept = ~np.isin(mag.pairs, causes).all(axis=1)
    whole = Graph.from_arrays(
        mag.nodes,
        np.vstack([mag.pairs[kept], pairs[among]]),
        np.vstack([mag.marks[kept], np.full((among.sum(), 2), TAIL)]),
    )
    return poipg_draft(whole.evolve(kind="poipg", selection=True))
