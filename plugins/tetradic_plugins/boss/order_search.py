"""The search over causal orders (BOSS, Andrews and others 2023), with the ideas of FLOP."""

from __future__ import annotations

import time
from contextlib import suppress

import numpy as np

from tetradic.arrays import Ints
from tetradic.running import current
from tetradic.running.kernels import compiled, worth_compiling
from tetradic.scoring.canonical_order import CanonicalOrder
from tetradic.scoring.scorer import OutOfTime, check_time
from tetradic_plugins.boss import moves
from tetradic_plugins.boss.state import Chain, Store

_SLACK = 6  # more was no more accurate in simulations
_KICKS = 100  # by default, and one more for each variable
_SPARE_WORK = 300_000  # by default, kicks get this / variables, and 1/4 of the first climb's
_STARTS_AT_A_TIME = 64
_ENDLESS = 2**62
_MOST_SWEEPS = 100
_PAUSES = 0.01  # about the least seconds between looks at the time limit
_MOST_ITEMS = 2**24  # in one chain's store, at 6 bytes each; a full store is emptied


def best_dag(ranked: CanonicalOrder, starts: int, kicks: int | None) -> Ints:
    """The best DAG from several independent starts, as rows of cause and effect."""
    size, scorer = ranked.size, ranked.scorer
    steps = min(starts, 10**6) * (size + (kicks or _KICKS)) * size * size * 12
    fast = scorer.workspace(0) is not None and worth_compiling(steps)

    with suppress(OutOfTime):
        for v in np.flatnonzero(ranked.required.any(axis=1)).tolist():
            scorer(v, np.flatnonzero(ranked.required[v]).tolist())  # it may refuse so many

    def search(number: int) -> tuple[float, Ints]:
        if number and current().expired():
            return -np.inf, np.empty((0, 2), np.int64)
        return _Climber(ranked, number, fast).search(kicks)

    found: list[tuple[float, Ints]] = []
    for first in range(0, starts, _STARTS_AT_A_TIME):
        if first and current().expired():
            break
        numbers = range(first, min(first + _STARTS_AT_A_TIME, starts))
        found += current().map(search, numbers) if fast else map(search, numbers)
    best = max(score for score, _ in found)
    return next(arrows for score, arrows in found if score >= best - scorer.tolerance)


class _Climber:
    """One start. It shares nothing that changes with the others, so threads cannot affect it."""

    def __init__(self, ranked: CanonicalOrder, number: int, fast: bool) -> None:
        size, scorer = ranked.size, ranked.scorer
        self._ranked, self._number = ranked, number
        self._rng = np.random.default_rng([ranked.problem.seed, number])
        self._advance = compiled(moves.advance) if fast else moves.advance
        most = max(ranked.most_parents, int(ranked.required.sum(axis=1).max()))
        self._workspace, self._work = scorer.workspace(most) if fast else scorer, 256
        self._kicking = False
        self._stuck: list[int] = []
        self._store = self._empty_store(min(max(400 * size * size, 2**14), _MOST_ITEMS))
        order = self._rng.permutation(size) if number else np.arange(size)
        self._chain = Chain(
            order=order,
            place=np.argsort(order),
            family=np.zeros(size, np.int64),
            best=np.array([order, np.zeros(size)], np.int64),
            touches=np.zeros((size, size), bool),
            queue=np.arange(size, dtype=np.int64),
            waiting=np.ones(size, bool),
            marks=np.zeros(size, np.int64),
            trail=np.zeros((3, size), np.int64),
            totals=np.zeros(size),
            counts=np.zeros(moves.MOVES + 1, np.int64),
            given=ranked.required.copy(),
            tiers=ranked.tiers,
            slack=_SLACK,
        )
        self._chain.counts[moves.RANDOM] = self._rng.integers(1, 2**31 - 1)

    def _empty_store(self, items: int) -> Store:
        ranked, room = self._ranked, 1 << (items // 64).bit_length()
        return Store(
            salts=self._rng.integers(0, 2**63, (2, ranked.size)),
            table=np.zeros(2 * room, np.int32),
            keys=np.empty(room, np.int64),
            scores=np.empty(room),
            spans=np.zeros((room, 4), np.uint32),  # family 0 stands for none
            items=np.empty(items, np.uint16),
            worth=np.empty(items, np.float32),
            gains=np.empty(ranked.size),
            fixed=ranked.required | ranked.forbidden,
            most_parents=ranked.most_parents,
            tolerance=ranked.scorer.tolerance,
        )

    def _make_room(self) -> None:
        """Empty the store, and start again from the last whole state."""
        chain, counts, items = self._chain, self._chain.counts, len(self._store.items)
        causes, effects = self._arrows().T
        chain.given[:] = chain.touches[:] = False
        chain.given[effects, causes] = True
        if self._kicking:
            chain.order[:], chain.waiting[:], counts[moves.QUEUED] = chain.best[0], False, 0
        chain.best[0], chain.place[:] = chain.order, np.argsort(chain.order)
        chain.family[:] = chain.marks[:] = 0
        counts[[moves.FAMILIES, moves.ITEMS, moves.ADOPTED]] = 0
        progress = counts[[moves.PLACED, moves.QUEUED, moves.KICKS]].tolist()
        larger = items < _MOST_ITEMS or progress == self._stuck
        self._stuck, self._store = progress, self._empty_store(2 * items if larger else items)

    def search(self, kicks: int | None) -> tuple[float, Ints]:
        counts, size = self._chain.counts, self._ranked.size
        with suppress(OutOfTime):
            self._descend()
            self._kicking = True
            budget = _ENDLESS
            if kicks is None:
                kicks = _KICKS + size
                budget = counts[moves.WORK] * 5 // 4 + _SPARE_WORK // size
            counts[moves.KICKS], counts[moves.BUDGET] = min(kicks, _ENDLESS), budget
            self._run("Perturbing the order", moves.KICKS, kicks)
            self._kicking, counts[moves.KICKS] = False, 0
            self._descend()
        families = self._families()
        whole = self._chain.counts[moves.ADOPTED] == len(families)
        return float(self._store.scores[families].sum()) if whole else -np.inf, self._arrows()

    def _descend(self) -> None:
        """Reinsert every variable, until that gains nothing."""
        size = self._ranked.size
        for _ in range(_MOST_SWEEPS):
            chain = self._chain
            chain.queue[:], chain.waiting[:] = np.arange(size), True
            chain.counts[[moves.QUEUED, moves.MOVES]] = size, 0
            self._run("Improving the order", moves.QUEUED, size)
            if not self._chain.counts[moves.MOVES]:
                break

    def _run(self, stage: str, left: int, total: int) -> None:
        """Advance to the end of a stage, which the count at `left` measures."""
        while True:
            check_time()
            if not self._number:
                current().report(stage, total - int(self._chain.counts[left]), total)
            start = time.monotonic()
            try:
                if self._advance(self._workspace, self._store, self._chain, self._work):
                    return
                brief = time.monotonic() - start < _PAUSES
                self._work = self._work * 8 if brief else self._work // 2 + 1
            except BufferError:
                self._make_room()

    def _families(self) -> Ints:
        return self._chain.best[1] if self._kicking else self._chain.family

    def _arrows(self) -> Ints:
        chain, store = self._chain, self._store
        if chain.counts[moves.ADOPTED] < len(chain.order):
            return np.argwhere(chain.given.T)
        starts, ends = store.spans[self._families(), :2].astype(np.int64).T
        lengths = ends - starts
        places = np.arange(lengths.sum()) + np.repeat(ends - lengths.cumsum(), lengths)
        return np.column_stack([store.items[places], np.repeat(np.arange(len(ends)), lengths)])
