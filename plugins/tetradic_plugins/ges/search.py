"""The forward and backward steps of GES, rescoring only where the pattern changed."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.equivalence.cpdag import draft_of
from tetradic.graph.equivalence.dag_extension import causal_order
from tetradic.running import current
from tetradic.running.kernels import sized
from tetradic.scoring.canonical_order import CanonicalOrder
from tetradic.scoring.scorer import OutOfTime
from tetradic_plugins.ges import operators
from tetradic_plugins.ges.operators import MOST_CLIQUES

_MOST_CHANGES = 40  # of one pair; only a score that tells equivalent DAGs apart can need more


class Greedy:
    """The pattern so far, and each variable's best operator. It starts from the required edges."""

    def __init__(self, ranked: CanonicalOrder) -> None:
        size, required = ranked.size, ranked.required
        self._ranked, self._run = ranked, current()
        self._marks = (required | required.T).astype(np.int8) * np.int8(operators.NEIGHBOUR)
        self._degree = np.count_nonzero(self._marks, axis=1).astype(np.int32)
        near = np.empty((size, size), np.uint16)
        for v in np.flatnonzero(self._degree):
            near[v, : self._degree[v]] = np.flatnonzero(self._marks[v])
        known = np.ascontiguousarray(required | ranked.forbidden.T)
        self._graph = self._marks, near, self._degree, known
        self._barred = required | ranked.forbidden
        self._best, self._chosen = np.zeros((2, size)), np.empty((size, size + 2), np.int32)
        self._work = np.empty((5, size), np.int32)
        self._starts = np.zeros(MOST_CLIQUES + 258, np.int32)
        self._members = np.empty(MOST_CLIQUES * (size + 16), np.int32)
        self._place = np.arange(1, size + 1, dtype=np.int32)
        if self._degree.any():
            arrows = np.argwhere(required.T)
            draft = draft_of(size, arrows, np.tile([False, True], (len(arrows), 1)))
            self._work[0] = self._place[:] = np.argsort(causal_order(draft)) + 1
            sized(operators.complete, 50 * size)(*self._graph[:3], self._work)

    def search(self) -> Ints:
        """A DAG of the last pattern, as rows of cause and effect."""
        changes: Counter[tuple[int, int]] = Counter()
        with suppress(OutOfTime):
            # A change far away can make an operator valid, so all are renewed before stopping.
            while self._pass(changes):
                pass
        pairs = np.argwhere(self._marks)
        return pairs[self._place[pairs[:, 0]] < self._place[pairs[:, 1]]]

    def _pass(self, changes: Counter[tuple[int, int]]) -> bool:
        size, best, before = self._ranked.size, self._best, changes.total()
        self._renew(np.arange(size, dtype=np.int32))
        while True:
            kind, y = 0, int(best[0].argmax())
            if not best[0, y]:
                kind, y = 1, int(best[1].argmax())
            if not best[kind, y]:
                return changes.total() > before
            operator = self._chosen[y]
            count = sized(operators.apply, 60 * size)(
                *self._graph, operator, self._place, self._work
            )
            if not count:
                self._renew(np.array([y], np.int32), careful=True)
                continue
            x = int(operator[0])
            changes[x, y] += 1
            if changes[x, y] == _MOST_CHANGES:
                self._barred[x, y] = self._barred[y, x] = True
            if self._run.progress is not None:
                self._run.report("Adding and removing edges", int((~best.any(axis=0)).sum()), size)
            self._renew(self._work[1, :count].copy())

    def _renew(self, variables: Ints, careful: bool = False) -> None:
        """Find the best operator of each of these variables."""
        ranked, scorer = self._ranked, self._ranked.scorer
        while len(variables):
            if self._run.expired():
                raise OutOfTime
            done, rows = sized(operators.list_families, 50 * len(variables))(
                *self._graph, variables, self._starts, self._members
            )
            starts = self._starts[: rows + 1]
            members = self._members[: starts[-1]]
            if rows >= MOST_CLIQUES:
                self._check_cliques(members[starts[:-1]])
            sized(operators.choose, 3 * rows * ranked.size)(
                *self._graph, self._barred, starts, members, scorer.gains(starts, members),
                ranked.most_parents, scorer.tolerance, careful,
                self._best, self._chosen, self._work,
            )  # fmt: skip
            variables = variables[done:]

    def _check_cliques(self, variables: Ints) -> None:
        if np.bincount(variables).max() == MOST_CLIQUES:
            self._run.warn(
                "The pattern had too many undirected edges at one variable to try every operator. "
                "--search boss suits dense graphs better."
            )
