"""Maximal ancestral graphs (MAGs): orienting a PAG into one, and finding inducing paths."""

from collections.abc import Callable, Iterator

from tetradic.arrays import Ints
from tetradic.graph.equivalence.dag_extension import Triple, causal_order
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.orientation import Draft, Reason
from tetradic.graph.traversal import bits_of, closure, nodes_in, reach_bits


class AncestralDraft(Draft):
    """A partly oriented PAG that knows which marks would close an (almost) directed cycle."""

    def __init__(self, size: int, pairs: Ints, marks: Ints, *, latents: bool = True) -> None:
        super().__init__(size, pairs, marks, latents=latents)
        self.ancestors = [1 << v for v in range(size)]
        """The bits of each node and its ancestors."""
        self.barred = [0] * size
        """The bits of the nodes that may not become its ancestors."""
        if (marks != CIRCLE).any():
            at = self.at
            self.ancestors = closure([[a for a in at[b] if at[a][b] == TAIL] for b in range(size)])
            self.barred = [bits_of(a for a in at[b] if at[a][b] == ARROW) for b in range(size)]

    @classmethod
    def like(cls, draft: Draft) -> "AncestralDraft":
        twin = cls(len(draft.at), *draft.arrays())
        twin.grounds = dict(draft.grounds)
        return twin

    def permits(self, a: int, b: int, mark: int) -> bool:
        """Whether the circle at b may become this mark."""
        if mark == ARROW:
            return not self.ancestors[a] >> b & 1
        causes = self.ancestors[b]
        return not causes >> a & 1 and not any(causes & self.barred[v] for v in self._below(a, b))

    def _below(self, top: int, cause: int) -> set[int]:
        """A node and its descendants, as far as they do not descend from `cause` already."""
        below, stack = set(), [top]
        while stack:
            node = stack.pop()
            if node not in below and not self.ancestors[node] >> cause & 1:
                below.add(node)
                stack += [child for child, mark in self.at[node].items() if mark == TAIL]
        return below

    def put(self, a: int, b: int, mark: int, reason: Reason) -> None:
        self.at[b][a], self.grounds[a, b] = mark, reason
        if mark == ARROW:
            self.barred[a] |= 1 << b
            return
        for node in self._below(a, b):
            self.ancestors[node] |= self.ancestors[b]
        if self.at[a][b] == CIRCLE:
            self.put(b, a, ARROW, reason)

    def complete(self, cost: Callable[[Triple], float] = lambda _: 1.0) -> None:
        """Replace every circle, by a tail where that is possible (Zhang 2008, theorem 2)."""
        at = self.at
        for a, b in self.circles():
            if at[a][b] == ARROW:
                self._settle(a, b)
        if circles := self.circles():
            place = {v: i for i, v in enumerate(causal_order(self, cost))}
            for a, b in sorted(circles, key=lambda end: place[end[1]]):
                if at[b][a] == CIRCLE:
                    self._settle(a, b)

    def _settle(self, a: int, b: int) -> None:
        self.put(a, b, TAIL if self.permits(a, b, TAIL) else ARROW, ("a free choice",))

    def inducing_paths(self) -> Iterator[tuple[int, int]]:
        """The pairs that have no edge, though by the marks so far no set separates them."""
        at = self.at
        siblings = [
            bits_of(a for a, mark in ends.items() if mark == ARROW == at[a][b])
            for b, ends in enumerate(at)
        ]
        return ((a, b) for a, b in confounded_pairs(siblings, self.ancestors) if b not in at[a])


def confounded_pairs(siblings: list[int], ancestors: list[int]) -> Iterator[tuple[int, int]]:
    """Each a < b joined by a path of `<->` through their ancestors, neither causing the other."""
    left = bits_of(v for v, others in enumerate(siblings) if others)
    while left:
        district = reach_bits(left & -left, siblings)
        left &= ~district
        members = list(nodes_in(district))
        for i, a in enumerate(members):
            for b in members[i + 1 :]:
                within = ancestors[a] | ancestors[b]
                if (
                    siblings[a] & within
                    and siblings[b] & within
                    and not (ancestors[a] >> b | ancestors[b] >> a) & 1
                    and reach_bits(1 << a, siblings, within) >> b & 1
                ):
                    yield a, b
