"""FCI's second adjacency phase: removes edges whose separating set lies in Possible-D-Sep."""

from collections.abc import Iterator
from itertools import groupby, islice

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.graph.traversal import closure, reach
from tetradic.graph.triples import unshielded_triples
from tetradic.running import current
from tetradic_plugins.fci.sepsets import Separators

_BATCH = 256


def remove_dsep_links(skeleton: Skeleton) -> None:
    """Each removal can complete the hierarchy of another pair, so repeat until there is none."""
    run = current()
    while skeleton.depth > 1 and run.finished:
        search = _Search(skeleton)
        pairs, found = sorted(skeleton.rank[skeleton.removable()].tolist()), []
        for done, (x, y) in enumerate(pairs):
            if search.suspect(x, y):
                run.report("Looking for separators beyond the neighbours", done, len(pairs))
                found += search.separate(x, y)
        if not found:
            return
        skeleton.separations += found
        skeleton.remove(np.vstack([query[:, :2] for query, _ in found]))


class _Search:
    """What the present skeleton tells for certain, though it may have surplus edges. By rank."""

    def __init__(self, skeleton: Skeleton) -> None:
        self._skeleton, self._separators = skeleton, Separators(skeleton)
        self._tiers = skeleton.problem.knowledge.tiers[skeleton.columns]
        size, pairs = len(skeleton.rank), skeleton.rank[skeleton.pairs]
        triples = unshielded_triples(size, pairs)
        x, y, z = triples.nodes.T
        sets = self._separators.rows(x, z)
        collides = (sets != y[:, None]).all(axis=1)
        self._noncolliders = set(map(tuple, triples.nodes[~collides].tolist()))
        # y is no cause of x if it is outside the set, and still depends on z given that set.
        heads = np.zeros(pairs.size, bool)
        sizes = np.where(collides, (sets >= 0).sum(axis=1), -1)
        heads[triples.ends[sizes == 0]] = True
        for given in range(1, int(sizes.max(initial=0)) + 1):
            rows = np.flatnonzero(sizes == given)
            queries = np.vstack(
                [np.column_stack([y[rows], far[rows], sets[rows, :given]]) for far in (z, x)]
            )
            dependent = self._test(queries) <= skeleton.problem.alpha
            heads[triples.ends[rows].T.ravel()[dependent]] = True
        self._neighbours: list[set[int]] = [set() for _ in range(size)]
        self._causes: list[list[int]] = [[] for _ in range(size)]
        ends = pairs.ravel().tolist(), pairs[:, ::-1].ravel().tolist(), heads.tolist()
        for here, there, head in zip(*ends, strict=True):
            self._neighbours[here].add(there)
            if not head:
                self._causes[there].append(here)
        self._ancestors = closure(self._causes)

    def _test(self, queries: Ints) -> Floats:
        """The p-values, or 0 for those that there is no time for."""
        problem, run = self._skeleton.problem, current()
        asked, p = self._skeleton.columns[queries].astype(np.int32), np.zeros(len(queries))
        done = 0
        while done < len(p) and not run.expired():
            batch = slice(done, done + problem.test.batch)
            p[batch], done = problem.test(asked[batch], problem.alpha), batch.stop
        return p

    def _may_collide(self, a: int, b: int, c: int) -> bool:
        return ((a, b, c) if a < c else (c, b, a)) not in self._noncolliders

    def _relays(self, x: int, y: int) -> set[int]:
        """Each u that may have y <-> x <-> u <-* w, and a directed path to y."""
        return {
            u
            for u in self._neighbours[x]
            if self._ancestors[y] >> u & 1
            and u != y
            and self._may_collide(y, x, u)
            and any(w != x and w != y and self._may_collide(x, u, w) for w in self._neighbours[u])
        }

    def suspect(self, x: int, y: int) -> bool:
        return bool(self._relays(x, y) and self._relays(y, x))

    def separate(self, x: int, y: int) -> list[tuple[Ints, Floats]]:
        """The query that separates the pair with no member to spare, if there is one."""
        sets, alpha = self._candidates(x, y), self._skeleton.problem.alpha
        while batch := sorted(islice(sets, _BATCH), key=len):
            for _, alike in groupby(batch, len):
                queries = np.array([[x, y, *given] for given in alike])
                p = self._test(queries)
                if p.max() > alpha:
                    return [self._pared(queries[p.argmax()], p.max())]
        return []

    def _pared(self, query: Ints, p: float) -> tuple[Ints, Floats]:
        while len(query) > 3:
            smaller = np.array([np.delete(query, k) for k in range(2, len(query))])
            answers = self._test(smaller)
            if answers.max() <= self._skeleton.problem.alpha:
                break
            query, p = smaller[answers.argmax()], answers.max()
        return self._skeleton.columns[query][None].astype(np.int32), np.array([p])

    def _candidates(self, x: int, y: int) -> Iterator[list[int]]:
        """The hierarchy of each set of neighbours that may be the pair's adjacent ancestors."""
        around, pair, run = self._neighbours, {x, y}, current()
        of_x, of_y = (
            reach([end], lambda v: (w for w in self._causes[v] if w not in pair)) for end in (x, y)
        )
        near_x, near_y = self._relays(x, y) & of_y, self._relays(y, x) & of_x
        if not (near_x and near_y):
            return
        latest = self._tiers[[x, y]].max()
        possible = {v for v in (of_x | of_y) - pair if not self._tiers[v] > latest}
        between = [reach(around[end] & possible, lambda v: around[v] & possible) for end in (x, y)]
        pool = sorted(
            w
            for w in (around[x] | around[y]) & between[0] & between[1]
            if all(self._may_collide(w, a, b) for a, b in ((x, y), (y, x)) if w in around[a])
        )
        stack = [(pair, 0)]
        while stack and not run.expired():
            members, first = stack.pop()
            given = members - pair
            tried = given <= around[x] or given <= around[y]
            if given & near_x and given & near_y and not tried:
                yield sorted(given)
            for k in range(first, len(pool)):
                # A set is reached only through the first members of the pool that give it.
                if pool[k] not in members:
                    grown = self._hierarchy(members, pool[k], possible)
                    if grown and (grown - members).isdisjoint(pool[:k]):
                        stack.append((grown, k + 1))

    def _hierarchy(self, members: set[int], new: int, possible: set[int]) -> set[int] | None:
        """Add a node, and all separators among the members. None if one cannot be an ancestor."""
        members, pending = set(members), {new}
        while pending:
            node = pending.pop()
            for other in members:
                found = self._separators.of(node, other)
                if not possible.issuperset(found):
                    return None
                pending.update(found)
            members.add(node)
            pending -= members
        return members if len(members) - 2 <= self._skeleton.depth else None
