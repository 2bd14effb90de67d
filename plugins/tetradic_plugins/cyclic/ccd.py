"""Cyclic Causal Discovery (Richardson 1996). Its steps keep their letters, A to F.

A tail at a variable says that it causes the other end, directly or not, and an arrowhead that it
does not. Of two variables that no set separates, at least one causes the other. Where tests
conflict, knowledge comes first, then the weightiest colliders, then the later steps.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from tetradic import Finding, Graph, InputError, Problem
from tetradic.arrays import Floats
from tetradic.constraints.adjacency import Skeleton, find_adjacencies
from tetradic.constraints.colliders import gives_up_orienting, weigh_colliders
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.triples import unshielded_triples
from tetradic.running import current
from tetradic_plugins.cyclic.ancestry import Ancestry

MOST_VARIABLES = 2000


def search(problem: Problem) -> Finding:
    if problem.data.lags:
        raise InputError("lags already allow for feedback over time. Leave out --cycles.")
    if len(problem.names) > MOST_VARIABLES:
        raise InputError(f"CCD takes at most {MOST_VARIABLES:,} variables. Use --keep.")
    skeleton = find_adjacencies(problem)  # step A
    steps = _Steps(skeleton)
    steps.enter_knowledge()
    if not gives_up_orienting(skeleton.pairs):
        steps.orient_colliders()
        steps.orient_by_distant_variables()
        steps.orient_within_cycles()
    return steps.finding()


class _Steps:
    """Variables go by their rank, so that the order of the columns breaks no tie."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._problem, self._run = skeleton, skeleton.problem, current()
        self._size = size = len(skeleton.rank)
        self._pairs = np.unique(skeleton.rank[skeleton.pairs], axis=0)
        self._near: list[set[int]] = [set() for _ in range(size)]
        for a, b in self._pairs.tolist():
            self._near[a].add(b)
            self._near[b].add(a)
        self._sepsets: dict[frozenset[int], list[int]] = {
            frozenset((x, y)): given
            for queries, _ in skeleton.separations
            for x, y, *given in skeleton.rank[queries].tolist()
        }
        self._known = Ancestry(size)
        self._colliders: list[list[int]] = []
        self._noncolliders: list[list[int]] = []
        self._contested: set[frozenset[int]] = set()
        self._reasons: dict[tuple[int, int], str] = {}
        # Steps C and F make many tests, and one false alarm would give an arrowhead.
        self._strict = self._problem.alpha / size

    def _name(self, v: int) -> str:
        return self._problem.names[int(self._skeleton.columns[v])]

    def _sepset(self, x: int, y: int) -> list[int]:
        return self._sepsets.get(frozenset((x, y)), [])

    def _test(self, queries: Sequence[list[int]]) -> Floats:
        """The p-values. NaN for those with too large a set, or that there is no time for."""
        test, p = self._problem.test, np.full(len(queries), np.nan)
        widths = np.array([len(query) for query in queries], int)
        for width in np.unique(widths[widths - 2 <= self._skeleton.depth]):
            rows = np.flatnonzero(widths == width)
            while len(rows) and not self._run.expired():
                batch, rows = np.split(rows, [test.batch])
                p[batch] = test(self._skeleton.columns[[queries[k] for k in batch]].astype("i4"))
        return p

    def _put(self, a: int, b: int, mark: int, why: str, *nodes: int) -> None:
        """Set the mark at b. An arrowhead there means that a causes b."""
        known, new = self._known, self._known.mark(a, b) == CIRCLE
        if mark == TAIL:
            fits = known.affirm(b, a)
        else:
            fits = not known.cannot[a, b] and known.deny(b, a) and known.affirm(a, b)
        if not fits:
            self._contested.add(frozenset((a, b)))
        elif new:
            self._reasons[a, b] = why.format(*map(self._name, nodes))

    def enter_knowledge(self) -> None:
        if (knowledge := self._problem.knowledge).empty:
            return
        columns = self._skeleton.columns
        tiers = knowledge.tiers[columns]
        self._known.cannot |= tiers[:, None] > tiers
        for a, b in np.argwhere(knowledge.required[np.ix_(columns, columns)]).tolist():
            self._put(b, a, TAIL, "knowledge requires {} --> {}", a, b)
        for a, b in self._ends():
            if tiers[a] < tiers[b]:
                self._reasons[a, b] = f"knowledge: {self._name(b)} comes after {self._name(a)}"

    def _ends(self) -> list[list[int]]:
        return [*self._pairs.tolist(), *self._pairs[:, ::-1].tolist()]

    def orient_colliders(self) -> None:
        """Step B. The middle of an unshielded triple causes an end just if it separates them."""
        triples = unshielded_triples(self._size, self._pairs).nodes
        weights = weigh_colliders(self._skeleton, self._skeleton.columns[triples], extra=0)
        for row in np.argsort(-weights, kind="stable"):
            x, y, z = triple = triples[row].tolist()
            # Within a cycle, sets with y and sets without it may both separate the ends.
            if y in self._sepset(x, z):
                if weights[row] <= 0:
                    self._noncolliders.append(triple)
            elif TAIL in (self._known.mark(x, y), self._known.mark(z, y)):
                self._contested.update(frozenset((v, y)) for v in (x, z))
            else:
                self._colliders.append(triple)
                for v in (x, z):
                    self._put(v, y, ARROW, "{} and {} are separated without {}", x, z, y)
        self._close()

    def _close(self) -> None:
        """Add what follows from adjacency, and from each middle that causes one of its ends."""
        known, count = self._known, -1
        while count < (count := len(self._reasons)):
            for a, b in self._ends():
                if known.mark(a, b) == ARROW:
                    self._put(b, a, TAIL, "one of the two causes the other, and {} does not", b)
            for x, y, z in self._noncolliders:
                for a, c in ((x, z), (z, x)):
                    if known.mark(a, y) == ARROW:
                        self._put(c, y, TAIL, "{} causes {} or {}, and not the first", y, a, c)
                for w in self._near[y]:
                    if known.cannot[w, x] and known.cannot[w, z] and w not in (x, z):
                        self._put(y, w, ARROW, "{} causes {} or {}, and {} does not", y, x, z, w)
            for y in filter(self._off_every_cycle, range(self._size)):
                for z in self._near[y]:
                    if known.mark(z, y) == TAIL:
                        self._put(y, z, ARROW, "{} causes {}, and lies on no cycle", y, z)

    def _off_every_cycle(self, y: int) -> bool:
        """A cause from outside a cycle is adjacent to two neighbours on it."""
        cannot, near = self._known.cannot, self._near
        return any(
            cannot[y, x] and all(cannot[y, w] or cannot[w, y] for w in near[x] & near[y])
            for x in near[y]
        )

    def orient_by_distant_variables(self) -> None:
        """Step C. If a set separates a from y and not from its neighbour x, x is no cause of y."""
        found = []
        for done, (x, y) in enumerate(ends := self._ends()):
            if self._known.mark(y, x) != CIRCLE or self._run.expired():
                continue
            self._run.report("Testing distant variables", done, len(ends))
            far = sorted(set(range(self._size)) - self._near[x] - self._near[y])
            far = [a for a in far if x not in self._sepset(a, y)]
            p = self._test([[a, x, *self._sepset(a, y)] for a in far])
            far = [a for a, chance in zip(far, p, strict=True) if chance <= self._strict]
            # Then x also joins them, which tells this from a link that is too weak to detect.
            p = self._test([[a, y, *self._sepset(a, y), x] for a in far])
            found += [(chance, a, x, y) for a, chance in zip(far, p, strict=True)]
        for _, a, x, y in sorted(row for row in found if row[0] <= self._strict):
            self._put(y, x, ARROW, "what separates {} from {} leaves it joined to {}", a, y, x)
        self._close()

    def orient_within_cycles(self) -> None:
        """Steps D to F, for colliders that some separating set holds all the same."""
        local = [set(near) for near in self._near]
        for a, _, c in self._colliders:
            local[a].add(c)
            local[c].add(a)
        for a, b, c in self._colliders:
            near = sorted(self._near[b] - {a, c})
            if all(CIRCLE not in (self._known.mark(b, d), self._known.mark(d, b)) for d in near):
                continue
            if (given := self._supersepset(a, b, c, local)) is None:
                continue
            for d in near:
                if a in self._near[d] and c in self._near[d]:  # step E
                    if [a, d, c] not in self._colliders:
                        continue
                    if d in given:
                        self._put(b, d, TAIL, "{} and {} are separated given both", a, c)
                    else:
                        self._put(b, d, ARROW, "{} and {} are separated without {}", a, c, d)
                elif d not in given and self._test([[a, c, *given, d]])[0] <= self._strict:  # F
                    self._put(b, d, ARROW, "holding {} fixed joins {} and {}", d, a, c)
        self._close()

    def _supersepset(self, a: int, b: int, c: int, local: list[set[int]]) -> list[int] | None:
        """Step D. A smallest set that holds b and the sepset, and still separates a from c."""
        held = [*self._sepset(a, c), b]
        pools = [sorted(local[v] - {a, c, *held}) for v in (a, c)]
        for size in range(min(max(map(len, pools)), self._skeleton.depth - len(held)) + 1):
            sets = _subsets(pools, size)
            while not self._run.expired() and (batch := list(islice(sets, 1024))):
                p = np.nan_to_num(self._test([[a, c, *held, *more] for more in batch]))
                if p.max() > self._problem.alpha:
                    return [*held, *batch[p.argmax()]]
        return None

    def finding(self) -> Finding:
        """A tail that knowledge forbids as a direct cause becomes a circle, as in FCI."""
        skeleton, known, forbidden = self._skeleton, self._known, self._problem.knowledge.forbidden
        pairs = skeleton.columns[self._pairs]
        marks = np.array([(known.mark(b, a), known.mark(a, b)) for a, b in self._pairs.tolist()])
        marks, barred = marks.reshape(-1, 2), forbidden[pairs, pairs[:, ::-1]]
        marks[barred & (marks == TAIL) & (marks[:, ::-1] == ARROW)] = CIRCLE
        kept = ~barred.all(axis=1)
        skeleton.remove(pairs[~kept])
        graph = Graph.from_arrays(self._problem.names, pairs[kept], marks[kept], kind="cyclic-pag")
        ranks = skeleton.rank[graph.pairs].tolist()
        contested = (e for e, x in zip(graph.edges, ranks, strict=True) if {*x} in self._contested)
        place = skeleton.columns.tolist()
        reasons = {
            (place[a], place[b]): self._reasons.get((a, b), "it follows from the other marks")
            for a, b in self._ends()
        }
        return Finding(graph, tuple(contested), skeleton, reasons)


def _subsets(pools: list[list[int]], size: int) -> Iterator[tuple[int, ...]]:
    first, second = pools
    yield from combinations(first, size)
    yield from (some for some in combinations(second, size) if not set(some) <= set(first))
