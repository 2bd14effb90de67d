"""What background knowledge implies for the marks of a POIPG (PAG)."""

from itertools import compress

import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.equivalence.mag import AncestralDraft
from tetradic.graph.equivalence.pag import colliders_in
from tetradic.graph.knowledge import Background
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import Conclusion, Draft, Reason, Rule, apply_rules
from tetradic.graph.traversal import bits_of, reach

End = tuple[int, int]
"""The end at b of the edge (a, b)."""

_FORBIDDEN = "knowledge: {} is no direct cause of {}, and no other path could lead there"


class LatentKnowledge:
    """Knowledge about some edges, where node i is the column `columns[i]`."""

    def __init__(self, knowledge: Background, columns: Ints, pairs: Ints) -> None:
        ends = np.vstack([pairs, pairs[:, ::-1]])
        listed: list[End] = [(a, b) for a, b in ends.tolist()]
        a, b = columns[ends].T
        self.tiers = tiers = knowledge.tiers[columns]
        self._forbidden = set(compress(listed, knowledge.forbidden[a, b]))
        self.no_common = set(compress(listed, knowledge.no_common[a, b]))
        self.marks: dict[End, tuple[int, Reason]] = {}
        """The marks that are known, required edges first."""
        for cause, effect in compress(listed, knowledge.required[a, b]):
            self.marks[effect, cause] = TAIL, ("knowledge requires {} --> {}", cause, effect)
        for early, late in compress(listed, tiers[ends[:, 0]] < tiers[ends[:, 1]]):
            self.marks[early, late] = ARROW, ("knowledge: {} comes after {}", late, early)

    @property
    def excluded(self) -> list[End]:
        """The pairs with no edge either way and no latent common cause."""
        both = self._forbidden & self.no_common
        return sorted((a, b) for a, b in both if a < b and (b, a) in both)

    @property
    def rules(self) -> tuple[Rule, ...]:
        return (self._no_common_cause,) if self.no_common else ()

    def _no_common_cause(self, draft: Draft, a: int, b: int) -> Conclusion | None:
        if draft.at[a][b] == ARROW and (a, b) in self.no_common:
            return TAIL, "knowledge: {} and {} have no latent common cause", b, a
        return None

    def enter(self, draft: AncestralDraft) -> bool:
        """Put the known marks, and bar paths back in time. False if the draft goes against any."""
        tiers = self.tiers
        for tier in np.unique(tiers[~np.isnan(tiers)]):
            later = bits_of(np.flatnonzero(tiers > tier).tolist())
            for v in np.flatnonzero(tiers == tier).tolist():
                draft.barred[v] |= later
        agrees = not any(x & y for x, y in zip(draft.ancestors, draft.barred, strict=True))
        for (a, b), (mark, reason) in self.marks.items():
            if draft.at[b][a] == CIRCLE and draft.permits(a, b, mark):
                draft.put(a, b, mark, reason)
            agrees &= draft.at[b][a] == mark
        return agrees

    def learn(self, draft: Draft) -> bool:
        """Add an arrowhead for each forbidden edge that cannot stand for an indirect cause either.

        True if any is new.
        """
        at, before = draft.at, len(self.marks)

        def steps(v: int) -> list[int]:
            return [w for w, m in at[v].items() if m != ARROW and (v, w) not in self._forbidden]

        for a, b in sorted(self._forbidden):
            if (b, a) not in self.marks and at[a][b] != ARROW and b not in reach([a], steps):
                self.marks[b, a] = ARROW, (_FORBIDDEN, a, b)
        return len(self.marks) > before

    def refine(
        self, draft: AncestralDraft, triples: list[list[int]], rules: tuple[Rule, ...]
    ) -> bool:
        """Add to a POIPG all that follows from the knowledge. False if the two conflict."""
        colliders, vetoes = len(colliders_in(draft, triples)), []

        def permits(a: int, b: int, mark: int) -> bool:
            vetoes.append(not draft.permits(a, b, mark))
            return not vetoes[-1]

        while self.enter(draft):
            apply_rules(draft, (*rules, *self.rules), permits)
            if any(vetoes) or self.confounded(draft) or any(draft.inducing_paths()):
                return False
            if not self.learn(draft):
                return len(colliders_in(draft, triples)) == colliders
        return False

    def confounded(self, draft: Draft) -> list[End]:
        """The edges `<->` between pairs that are known to have no latent common cause."""
        return [(a, b) for a, b in self.no_common if draft.at[a][b] == ARROW == draft.at[b][a]]

    def withhold(self, draft: Draft) -> None:
        """Drop the edges that knowledge excludes, and turn a forbidden `-->` into `o->`."""
        for a, b in self._forbidden:
            if draft.at[a][b] == TAIL:
                draft.at[a][b] = CIRCLE
        for a, b in self.excluded:
            del draft.at[a][b], draft.at[b][a]
        draft.grounds = {
            (a, b): why
            for (a, b), why in draft.grounds.items()
            if draft.at[b].get(a, CIRCLE) != CIRCLE
        }
