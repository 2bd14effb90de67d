"""The pattern (CPDAG) of a DAG: what all its equivalent DAGs that obey the knowledge share."""

import numpy as np

from tetradic.arrays import Bools, Ints
from tetradic.graph.knowledge import Background
from tetradic.graph.mixed import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import MEEK, Draft, Rule, apply_rules
from tetradic.graph.triples import Triples


def known_heads(pairs: Ints, knowledge: Background) -> Bools:
    """For both ends of each edge, whether knowledge puts an arrowhead there, given no latents."""
    other = pairs[:, ::-1]
    return knowledge.forbidden[pairs, other] | knowledge.required[other, pairs]


def draft_of(size: int, pairs: Ints, heads: Bools) -> Draft:
    """A draft pattern with these arrowheads and the other edges undecided."""
    marks = np.where(heads, ARROW, np.where(heads[:, ::-1], TAIL, CIRCLE))
    return Draft(size, pairs, marks, latents=False)


def closed_pattern(size: int, pairs: Ints, triples: Triples, heads: Bools, known: Bools) -> Draft:
    """The pattern of the DAG with these arrowheads, of which some are known beforehand."""
    kept = known.flatten()
    kept[triples.ends[heads.ravel()[triples.ends].all(axis=1)]] = True
    draft = draft_of(size, pairs, kept.reshape(-1, 2))
    apply_rules(draft, MEEK)
    return draft


def pattern_of(
    size: int, arrows: Ints, knowledge: Background | None = None, rules: tuple[Rule, ...] = MEEK
) -> Draft:
    """The pattern of a DAG given as rows of cause and effect."""
    rows = arrows.tolist()
    parents: list[set[int]] = [set() for _ in range(size)]
    near = [{v} for v in range(size)]
    for a, b in rows:
        parents[b].add(a)
        near[a].add(b)
        near[b].add(a)
    heads = np.zeros((len(rows), 2), bool) if knowledge is None else known_heads(arrows, knowledge)
    heads[:, 1] |= np.array([not parents[b] <= near[a] for a, b in rows], bool)
    draft = draft_of(size, arrows, heads)
    apply_rules(draft, rules)
    return draft
