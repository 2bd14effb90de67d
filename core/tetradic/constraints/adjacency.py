"""The adjacency search (PC-stable): remove each edge whose ends some set separates."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.forecast import Forecast
from tetradic.constraints.subsets import Pools, ask_subsets
from tetradic.errors import InputError
from tetradic.running import current

if TYPE_CHECKING:
    from tetradic.problem import Problem

MOST_VARIABLES = 20_000


class Skeleton:
    """The adjacencies that are left, and the set that separated each other pair.

    It starts with the marginally dependent pairs; for the rest nothing is stored. The data decide
    every order in it, with names only breaking ties, so the order of the columns never matters.
    """

    def __init__(self, problem: Problem, barred: Bools | None = None) -> None:
        """`barred[z, x]` keeps z out of the sets drawn from x's neighbours, in place of tiers."""
        size = len(problem.names)
        if size > MOST_VARIABLES:
            raise InputError(f"{size} variables are more than {MOST_VARIABLES}. Use --keep.")
        self.problem, self._barred, self._forecast = problem, barred, Forecast(self)
        self.depth = min(size - 2, problem.test.most_given)
        if problem.depth is not None:
            self.depth = min(self.depth, problem.depth)
        self.separations: list[tuple[Ints, Floats]] = []
        """Batches of rows `x, y, *given`, with their p-values."""
        pairs, strengths = problem.test.dependent(size, problem.alpha)
        if (untestable := np.isnan(strengths)).any():
            warn_of_untestable(problem.names, pairs[untestable])
            pairs, strengths = pairs[~untestable], strengths[~untestable]
        if not problem.knowledge.empty:
            required = np.triu(problem.knowledge.required | problem.knowledge.required.T)
            required[pairs[:, 0], pairs[:, 1]] = False
            pairs = np.vstack([pairs, np.argwhere(required)])
            strengths = np.pad(strengths, (0, len(pairs) - len(strengths)))
        self._sort_neighbours(pairs, strengths.astype(np.float32))
        self.adjacent = np.zeros((size, size), bool)
        self.adjacent[self._nodes, self._neighbours] = True

    def _sort_neighbours(self, pairs: Ints, strengths: np.ndarray) -> None:
        """List each variable's neighbours, strongest first, and rank the variables."""
        names, size = self.problem.names, len(self.problem.names)
        by_name = np.array(sorted(range(size), key=names.__getitem__), np.int32)
        place = np.argsort(by_name)
        # One sort key holds it all: 15 bits of variable, 31 of weakness, 15 of neighbour.
        weakness = (0x7FFFFFFF - np.abs(strengths).view(np.int32).astype(np.int64)) << 15
        x, y = pairs.T.astype(np.int64)
        keys = np.concatenate([x << 46 | weakness | place[y], y << 46 | weakness | place[x]])
        keys.sort()
        self._nodes, self._neighbours = (keys >> 46).astype(np.int32), by_name[keys & 0x7FFF]
        strengths = (0x7FFFFFFF - (keys >> 15 & 0x7FFFFFFF)).astype(np.int32).view(np.float32)
        strongest = np.zeros(size, np.float32)
        strongest[self._nodes[::-1]] = strengths[::-1]
        self.columns = np.lexsort((place, np.bincount(self._nodes, strengths, size), strongest))
        """The columns in their canonical order."""
        self.rank = np.argsort(self.columns)
        """Each column's place in that order."""

    @property
    def pairs(self) -> Ints:
        """The edges, each with its end of lower rank first."""
        forward = np.flatnonzero(self.rank[self._nodes] < self.rank[self._neighbours])
        return np.column_stack([self._nodes[forward], self._neighbours[forward]])

    @property
    def pools(self) -> Pools:
        """For each variable, the neighbours that it may be conditioned on."""
        nodes, neighbours = self._nodes, self._neighbours
        if self._barred is not None:
            allowed = ~self._barred[neighbours, nodes]
            nodes, neighbours = nodes[allowed], neighbours[allowed]
        return self._pools(nodes, neighbours)

    def _pools(self, nodes: Ints, neighbours: Ints) -> Pools:
        return Pools(nodes.searchsorted(np.arange(len(self.rank) + 1, dtype="i4")), neighbours)

    def pooled(self, pairs: Ints) -> Iterator[tuple[Ints, Pools]]:
        """Group pairs by the neighbours that they may be conditioned on: none later than both."""
        knowledge = self.problem.knowledge
        if self._barred is not None or knowledge.empty:
            yield np.arange(len(pairs)), self.pools
            return
        nodes, neighbours, tiers = self._nodes, self._neighbours, knowledge.tiers
        latest = np.nan_to_num(tiers[pairs].max(axis=1), nan=np.inf)
        for tier in np.unique(latest):
            allowed = ~(tiers[neighbours] > tier)
            yield np.flatnonzero(latest == tier), self._pools(nodes[allowed], neighbours[allowed])

    def remove(self, pairs: Ints) -> None:
        self.adjacent[pairs[:, 0], pairs[:, 1]] = self.adjacent[pairs[:, 1], pairs[:, 0]] = False
        kept = np.flatnonzero(self.adjacent[self._nodes, self._neighbours])
        self._nodes, self._neighbours = self._nodes[kept], self._neighbours[kept]

    def removable(self) -> Ints:
        """The edges that knowledge does not require."""
        pairs, knowledge = self.pairs, self.problem.knowledge
        if knowledge.empty:
            return pairs
        return pairs[~knowledge.required[pairs, pairs[:, ::-1]].any(axis=1)]

    def separate(self, pairs: Ints, size: int, stage: str) -> None:
        """Remove each pair that some subset of this size of its two pools separates."""
        alpha = self.problem.alpha
        found: list[tuple[Ints, Floats]] = []

        def keep_first(asked: Ints, queries: Ints, p: Floats) -> Ints | None:
            self._forecast.count(len(p), size)
            hits = np.flatnonzero(p > alpha)
            if not len(hits):
                return None
            owners = asked[hits]
            hits = hits[np.concatenate([[True], owners[1:] != owners[:-1]])]
            found.append((queries.take(hits, axis=0), p[hits]))
            return np.asarray(asked[hits])

        test = self.problem.test
        for group, pools in self.pooled(pairs):
            ask_subsets(test, pairs[group], pools, size, keep_first, floor=alpha, stage=stage)
        if found:
            queries, p = (np.concatenate(part) for part in zip(*found, strict=True))
            self.separations.append((queries, p))
            self.remove(queries)

    def separations_of(self, pairs: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """The stored separations of some distinct pairs: their numbers, queries and p-values."""
        size = len(self.rank)
        keys = np.minimum(*pairs.T).astype(np.int64) * size + np.maximum(*pairs.T)
        order = np.argsort(keys)
        wanted = np.zeros(size * size, bool)
        wanted[keys] = True
        for queries, p in self.separations:
            x, y = queries[:, 0], queries[:, 1]
            theirs = np.minimum(x, y).astype(np.int64) * size + np.maximum(x, y)
            rows = np.flatnonzero(wanted[theirs])
            yield order[keys[order].searchsorted(theirs[rows])], queries[rows], p[rows]


def warn_of_untestable(names: tuple[str, ...], pairs: Ints) -> None:
    a, b = sorted(names[v] for v in pairs[0])
    others = f", as do {len(pairs) - 1:,} other pairs" if len(pairs) > 1 else ""
    current().warn(
        f"{a} and {b} share too few rows to be tested{others}. The graph has no edge for such a "
        "pair, though there may be one."
    )


def find_adjacencies(
    problem: Problem, barred: Bools | None = None, excluded: Bools | None = None
) -> Skeleton:
    """Test neighbours given ever larger sets of their other neighbours.

    `excluded` marks the pairs that knowledge says are not adjacent; they are not tested.

    Example:
        >>> data = tetradic.Covariance("abc", [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]], 500)
        >>> test = tetradic.Registry().get(tetradic.IndependenceTest, "fisher-z")()
        >>> problem = tetradic.Problem(data, {tetradic.IndependenceTest: test})
        >>> find_adjacencies(problem).adjacent[0].tolist()
        [False, True, False]
    """
    skeleton = Skeleton(problem, barred)
    if excluded is not None:
        pairs = skeleton.pairs
        skeleton.remove(pairs[excluded[pairs[:, 0], pairs[:, 1]]])
    for size in range(1, skeleton.depth + 1):
        lengths = np.diff(skeleton.pools.starts)
        hub = int(lengths.argmax())
        if lengths[hub] < size + (barred is None) or current().expired():
            break
        stage = f"Sets of {size} ({problem.names[hub]} has {lengths[hub]} neighbours)"
        skeleton.separate(skeleton.removable(), size, stage)
    return skeleton
