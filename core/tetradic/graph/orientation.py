"""Orientation rules and their one driver, for patterns and POIPGs alike.

A circle is an end that is not yet decided. A rule looks at one, the end at `b` of `a *-o b`, says
what follows there, and changes nothing.
"""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, count, pairwise
from typing import Self

import numpy as np

from tetradic.arrays import Ints
from tetradic.errors import InputError
from tetradic.graph.classes import Kind
from tetradic.graph.mixed import ARROW, CIRCLE, TAIL, Graph
from tetradic.running import current

Reason = tuple[str, *tuple[int, ...]]
"""A phrase, and the nodes that fill its `{}`."""


class Draft:
    """A partly oriented graph by node number, which rules change in place. One edge a pair."""

    def __init__(self, size: int, pairs: Ints, marks: Ints, *, latents: bool) -> None:
        self.latents = latents
        """If false, an arrowhead implies a tail at the other end."""
        self.selection = False
        """If true, a tail says that its node causes the other, or else the sample's selection."""
        self.at: list[dict[int, int]] = [{} for _ in range(size)]
        """`at[b][a]` is the mark at b on its edge with a."""
        self.grounds: dict[tuple[int, int], Reason] = {}
        """Why the edge (a, b) has its mark at b."""
        at = self.at
        for a, b, at_a, at_b in np.hstack([pairs, marks]).tolist():
            at[a][b], at[b][a] = at_a, at_b

    @classmethod
    def of(cls, graph: Graph, *, latents: bool) -> Self:
        """The draft of a pattern, a POIPG or an ancestral graph. Unless it stands for
        selection, `---` is undecided at both ends."""
        undirected = (graph.marks[:, 1:] == TAIL) & (not graph.selection)
        marks = np.where(undirected, CIRCLE, graph.marks)
        draft = cls(len(graph.nodes), graph.pairs, marks, latents=latents)
        draft.selection = graph.selection
        if sum(map(len, draft.at)) < 2 * len(graph.pairs):
            a, _, b = next(f for e, f in pairwise(graph.edges) if {e.a, e.b} == {f.a, f.b})
            where = graph.origin.lines.get((a, b), "")
            raise InputError(f"two edges join '{a}' and '{b}' in a {graph.kind}. Keep one.", where)
        return draft

    def circles(self) -> list[tuple[int, int]]:
        """Each (a, b) with `a *-o b`."""
        return [(a, b) for b, ends in enumerate(self.at) for a, m in ends.items() if m == CIRCLE]

    def directed(self, a: int, b: int) -> bool:
        return self.at[b].get(a) == ARROW and self.at[a][b] == TAIL

    def put(self, a: int, b: int, mark: int, reason: Reason) -> None:
        """Set the mark at b. With no selection bias, a tail implies an arrowhead opposite."""
        self.at[b][a] = mark
        self.grounds[a, b] = reason
        if self.at[a][b] == CIRCLE and not self.selection and (mark == TAIL or not self.latents):
            self.at[a][b] = ARROW if mark == TAIL else TAIL
            self.grounds[b, a] = reason

    def explained(self, names: Sequence[str], columns: Ints) -> dict[tuple[int, int], str]:
        """The grounds in words and by column, where node i is the column `columns[i]`."""
        place = columns.tolist()
        named = [names[column] for column in place]
        return {
            (place[a], place[b]): why[0].format(*[named[v] for v in why[1:]])
            for (a, b), why in self.grounds.items()
        }

    def arrays(self) -> tuple[Ints, Ints]:
        """Its pairs and marks."""
        at = self.at
        rows = [(a, b, m, at[b][a]) for a, ends in enumerate(at) for b, m in ends.items() if a < b]
        table = np.array(rows, np.int64).reshape(-1, 4)
        return table[:, :2], table[:, 2:]

    def to_graph(
        self, names: Sequence[str], columns: Ints | None = None, latents: Iterable[str] = ()
    ) -> Graph:
        """The graph, with node i named `names[columns[i]]`. In a pattern, circles become tails."""
        pairs, marks = self.arrays()
        if not self.latents:
            marks[marks == CIRCLE] = TAIL
        pairs = pairs if columns is None else columns[pairs]
        kind: Kind | None = "poipg" if self.latents else None
        return Graph.from_arrays(names, pairs, marks, latents, kind=kind, selection=self.selection)


Conclusion = tuple[int, str, *tuple[int, ...]]
"""A mark, the reason for it, and the nodes that fill the reason's `{}`."""

Rule = Callable[[Draft, int, int], Conclusion | None]


def away_from_collider(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Meek's and Zhang's rule 1. Given c *-> b o-* a, with a and c not adjacent, b --> a."""
    for c, mark in draft.at[b].items():
        if mark == ARROW and c not in draft.at[a]:
            return TAIL, "{} points into {}, which is no collider between it and {}", c, b, a
    return None


def away_from_cycle(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rule 2. Given a --> c *-> b or a *-> c --> b, conclude a *-> b."""
    at = draft.at
    for c, mark in at[b].items():
        if mark == ARROW and at[c].get(a) == ARROW and TAIL in (at[a][c], at[c][b]):
            return ARROW, "the other way would close a cycle through {}", c
    return None


def double_triangle(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Rule 3. Given c *-> b <-* d and c *-o a o-* d, with c and d not adjacent, a *-> b."""
    at = draft.at
    flanks = [c for c, mark in at[b].items() if mark == ARROW and at[a].get(c) == CIRCLE]
    for c, d in combinations(flanks, 2):
        if d not in at[c]:
            return ARROW, "{} and {} collide at {} but not at {}", c, d, b, a
    return None


def chain_of_knowledge(draft: Draft, a: int, b: int) -> Conclusion | None:
    """Meek's rule 4. Given a --- c --> d --> b, with d adjacent to a and c not to b, a --> b."""
    at = draft.at
    if ARROW not in at[b].values():
        return None
    for c, mark in at[a].items():
        if mark == CIRCLE and c != b and c not in at[b]:
            for d in at[c].keys() & at[b].keys():
                if at[b][d] == ARROW == at[d][c] and d in at[a]:
                    return ARROW, "the other way would make a cycle or a collider with {}", c
    return None


def in_time(rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
    """The rules, made to raise `Stopped` if time runs out in a long stretch of applying them.

    A run that has stopped already is tidying up what it has, and is left to do so.
    """
    run, calls = current(), count(1)

    def check(*_: object) -> None:
        if not next(calls) % 1024:
            run.check_time()

    return (check, *rules) if run.finished else rules


MEEK: tuple[Rule, ...] = (away_from_collider, away_from_cycle, double_triangle, chain_of_knowledge)
"""Rules 1 to 4 of Meek (1995), which are complete for patterns under knowledge."""


def apply_rules(
    draft: Draft,
    rules: Iterable[Rule],
    permits: Callable[[int, int, int], bool] | None = None,
    near: tuple[int, int] | None = None,
) -> None:
    """Apply the rules until nothing more follows. `permits(a, b, mark)` may veto a conclusion.

    If a pattern was closed under Meek's rules but for one new arrow, `near` names its two nodes.
    """
    at = draft.at
    # Without selection, every rule starts from an arrowhead.
    changed = near is not None or draft.selection or any(ARROW in ends.values() for ends in at)

    def nearby(a: int, b: int) -> list[tuple[int, int]]:
        ends = [(c, v) for v in (a, b) for c, mark in at[v].items() if mark == CIRCLE]
        if near is not None:  # all that Meek's rules can conclude from an arrow
            ends += [(v, c) for c, v in ends]
            cause, effect = (a, b) if at[a][b] == TAIL else (b, a)
            children = [v for v, mark in at[effect].items() if mark == TAIL and v not in at[cause]]
            ends += [(c, v) for v in children for c, mark in at[v].items() if mark == CIRCLE]
        return ends

    while changed:  # Conclusions spread to nearby ends at once; a full pass catches the rest.
        changed = False
        queue = deque(draft.circles() if near is None else nearby(*near))
        while queue:
            a, b = queue.popleft()
            if at[b][a] != CIRCLE:
                continue
            for rule in rules:
                found = rule(draft, a, b)
                if found is not None and (permits is None or permits(a, b, found[0])):
                    draft.put(a, b, found[0], found[1:])
                    changed = near is None
                    queue += nearby(a, b)
                    break
