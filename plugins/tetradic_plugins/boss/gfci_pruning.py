"""From the best DAG to a POIPG, after GFCI (Ogarrio and others 2016).

A DAG fits data with latents by having extra edges. Each joins x to y only because some other parent
of y, adjacent to both, is a collider between them. So x and y are tested given y's other parents
less some of those. Trying no other sets spares the true edges that happen to cancel given one.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations, islice

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.finding import Finding
from tetradic.constraints.pag_orientation import orient_edges
from tetradic.graph.traversal import closure
from tetradic.running import current
from tetradic.scoring.canonical_order import CanonicalOrder

_MOST_SETS = 256  # for one edge

# Log odds, set by simulation. The DAG's own colliders are never overruled by a test, but its
# non-colliders can be, since a weak extra edge that it lacks makes a collider look like one.
_FOR_OWN_COLLIDER, _FOR_SEPARATOR, _MOST_FOR_TESTS = 10.0, 2.0, 5.0


class Pruned:
    """The DAG's edges less those that a test removes. Variables are numbered by rank."""

    def __init__(self, ranked: CanonicalOrder, arrows: Ints) -> None:
        self._problem, self._columns = ranked.problem, ranked.columns
        self._arrows = sorted((a, b) for a, b in arrows.tolist())
        self._parents: list[list[int]] = [[] for _ in range(ranked.size)]
        self._near: list[set[int]] = [set() for _ in range(ranked.size)]
        for a, b in self._arrows:
            self._parents[b].append(a)
            self._near[a].add(b)
            self._near[b].add(a)
        self._ancestors = closure(self._parents)
        self._removed: dict[tuple[int, int], list[int]] = {}
        """The set that separated each pair, under both its orders."""
        optional = ((x, y) for x, y in self._arrows if not ranked.required[y, x])
        while some := list(islice(optional, 256)):
            self._prune([query for x, y in some for query in self._queries(x, y)])

    def _queries(self, x: int, y: int) -> Iterator[list[int]]:
        others = [v for v in self._parents[y] if v != x]
        shared = [v for v in others if v in self._near[x]]
        subsets = chain.from_iterable(combinations(shared, k + 1) for k in range(len(shared)))
        for omitted in islice(subsets, _MOST_SETS if current().finished else 0):
            yield [x, y, *(v for v in others if v not in omitted)]

    def _prune(self, queries: list[list[int]]) -> None:
        p = self._test(queries)
        for row in np.argsort(p.round(9), kind="stable").tolist():  # the best set comes last
            if p[row] > self._problem.alpha:
                x, y, *given = queries[row]
                self._removed[x, y] = self._removed[y, x] = given

    def _test(self, queries: list[list[int]]) -> Floats:
        """The p-values, or 0 for sets that are too large or that there is no time for."""
        test, depth, run = self._problem.test, self._problem.depth, current()
        p, by_size = np.zeros(len(queries)), defaultdict(list)
        for row, query in enumerate(queries):
            by_size[len(query) - 2].append(row)
        for size, rows in by_size.items():
            done = (
                0 if size <= min(test.most_given, size if depth is None else depth) else len(rows)
            )
            while done < len(rows) and not run.expired():
                run.report(f"Testing the order search's graph, sets of {size}", done, len(rows))
                batch = rows[done : done + test.batch]
                asked = self._columns[np.array([queries[row] for row in batch])]
                p[batch], done = test(asked.astype(np.int32)), done + len(batch)
        return p

    def _separator(self, x: int, z: int) -> list[int]:
        """In a DAG, a variable's parents separate it from all but its descendants."""
        if (x, z) in self._removed:
            return self._removed[x, z]
        x, z = sorted((x, z))
        return self._parents[x if self._ancestors[x] >> z & 1 else z]

    def _weigh(self, triples: list[list[int]]) -> Floats:
        """The log odds that each middle is a collider: by the separator, and by two tests."""
        queries: list[list[int]] = []
        odds = []
        for x, y, z in triples:
            given = self._separator(x, z)
            others = [v for v in given if v != y]
            queries += [x, z, *others], [x, z, *others, y]
            for_collider = _FOR_SEPARATOR if (x, z) in self._removed else _FOR_OWN_COLLIDER
            odds.append(-_FOR_SEPARATOR if y in given else for_collider)
        without, within = np.maximum(self._test(queries), 1e-300).reshape(-1, 2).T
        # A p-value of 0 may be a set that went untested, so it overrules nothing.
        telling = (np.maximum(without, within) > self._problem.alpha) & (within > 1e-300)
        tests = np.log(without / within).clip(-_MOST_FOR_TESTS, _MOST_FOR_TESTS) * telling
        return np.asarray(tests + odds).round(7)

    def oriented(self) -> Finding:
        columns, rank = self._columns, np.argsort(self._columns)
        pairs = np.array([pair for pair in self._arrows if pair not in self._removed], np.int64)
        return orient_edges(
            self._problem,
            columns,
            columns[pairs.reshape(-1, 2)],
            lambda triples: self._weigh(rank[triples].tolist()),
            lambda x, y, z: rank[y] not in self._separator(int(rank[x]), int(rank[z])),
        )
