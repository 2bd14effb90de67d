"""The kernels of the order search.

A family is a variable with a set of parents. Each is scored once, together with every change of one
parent, and stored with the changes that would gain. Growing and shrinking are then look-ups, and
two variables can pass each other in the order for free unless one has or wants the other.

`w` is a scorer's workspace. If it is the scorer itself, these same kernels run interpreted.
"""

import math
from typing import Any

import numpy as np

from tetradic.arrays import Ints
from tetradic.running.kernels import in_place
from tetradic.scoring.scorer import score_family
from tetradic_plugins.boss.state import Chain, Store

START, WANTS, END, DROP = range(4)
"""The columns of `Store.spans`."""

FAMILIES, ITEMS, ADOPTED, PLACED, QUEUED, KICKS, RANDOM, WORK, BUDGET, MOVES = range(10)
"""The places in `Chain.counts`. Work is counted alike whether compiled or not, unlike time."""


@in_place
def _slot(s: Store, key: int) -> int:
    """Where in the hash table a family is, or would go."""
    slot = key & (len(s.table) - 1)
    while s.table[slot] and s.keys[s.table[slot]] != key:
        slot = (slot + 1) & (len(s.table) - 1)
    return slot


@in_place
def _enter(w: Any, s: Store, counts: Ints, v: int, key: int, end: int) -> int:
    """Score and store the family whose parents are written at the free end of `items`."""
    items, gains, fixed, start = s.items, s.gains, s.fixed[v], int(counts[ITEMS])
    new = int(counts[FAMILIES]) + 1
    if new == len(s.keys) or end + 2 * len(gains) >= len(items):
        raise BufferError
    s.scores[new] = score_family(w, v, items[start:end], gains)
    drop, most = v, np.float32(0)
    for i in range(start, end):
        if np.float32(gains[items[i]]) > most and not fixed[items[i]]:
            drop, most = items[i], np.float32(gains[items[i]])
        gains[items[i]] = 0.0
    stop = end
    if end - start < s.most_parents:
        for u in range(len(gains)):
            items[stop], s.worth[stop] = u, gains[u]
            stop += (gains[u] > 0) > fixed[u]
    s.spans[new, START], s.spans[new, WANTS] = start, end
    s.spans[new, END], s.spans[new, DROP] = stop, drop
    s.keys[new], s.table[_slot(s, key)] = key, new
    counts[FAMILIES], counts[ITEMS] = new, stop
    counts[WORK] += 4 + end - start
    return new


@in_place
def _toggle(w: Any, s: Store, counts: Ints, v: int, family: int, u: int) -> int:
    """The family with u added or dropped."""
    key = s.keys[family] ^ s.salts[0, u]
    found = int(s.table[_slot(s, key)])
    if found:
        return found
    end = int(counts[ITEMS])
    for i in range(s.spans[family, START], s.spans[family, WANTS]):
        s.items[end] = s.items[i]
        end += s.items[i] != u
    if end - counts[ITEMS] == _parents(s, family):
        s.items[end] = u
        end += 1
    return _enter(w, s, counts, v, key, end)


@in_place
def _parents(s: Store, family: int) -> int:
    return int(s.spans[family, WANTS] - s.spans[family, START])


@in_place
def _has(s: Store, family: int, u: int) -> bool:
    found = False
    for i in range(s.spans[family, START], s.spans[family, WANTS]):
        found |= s.items[i] == u
    return found


@in_place
def _grow_shrink(w: Any, s: Store, c: Chain, v: int, family: int, limit: int) -> int:
    """Starting from a family, add and drop parents while that gains. All lie before `limit`."""
    items, place, lost = s.items, c.place, -1
    for i in range(s.spans[family, START], s.spans[family, WANTS]):
        if place[items[i]] >= limit:
            lost = int(items[i])
    while True:
        change, most, wanted = lost, np.float32(0), np.int64(-1)
        if lost < 0:
            change = int(s.spans[family, DROP])
            for i in range(s.spans[family, WANTS], s.spans[family, END]):
                worth = s.worth[i] if place[items[i]] < limit else np.float32(0)
                if worth > most:
                    change, most, wanted = int(items[i]), worth, np.int64(i)
            if change == v:
                return family
        after = _toggle(w, s, c.counts, v, family, change)
        if lost >= 0 or s.scores[after] > s.scores[family]:
            family, lost = after, -1
        elif wanted >= 0:  # its gain was an estimate
            s.worth[wanted] = 0
        else:
            return family


@in_place
def _settle(s: Store, c: Chain, v: int, family: int, wake: bool) -> None:
    """Give v this family. If `wake`, queue the variables that may now be better off elsewhere."""
    old = c.family[v]
    if old != family:
        for held in (int(old), family):
            for i in range(s.spans[held, START], s.spans[held, END]):
                c.touches[s.items[i], v] = held == family
                if wake and i < s.spans[held, WANTS]:
                    _wake(c, int(s.items[i]))
        if wake:
            _wake(c, v)
        c.family[v] = family


@in_place
def _wake(c: Chain, v: int) -> None:
    if not c.waiting[v]:
        c.waiting[v], c.queue[c.counts[QUEUED]] = True, v
        c.counts[QUEUED] += 1


@in_place
def _draw(counts: Ints, below: int) -> int:
    """A random whole number, by the minimal standard generator."""
    counts[RANDOM] = counts[RANDOM] * 48271 % 2147483647
    return int(counts[RANDOM] * below >> 31)


@in_place
def _shift(c: Chain, v: int, target: int) -> None:
    step = 1 if target > c.place[v] else -1
    for i in range(c.place[v], target, step):
        c.order[i] = c.order[i + step]
        c.place[c.order[i]] = i
    c.order[target], c.place[v] = v, target


@in_place
def _slide(w: Any, s: Store, c: Chain, v: int, here: int, step: int) -> int:
    """Try v at each place in one direction, noting families and gains. Return the last place."""
    order, size, touches, marks = c.order, len(c.order), c.touches[v], c.marks
    own, marked, total, edges, i = int(c.family[v]), -1, 0.0, 0, here
    c.place[v], slack = size if step > 0 else -1, c.slack + _parents(s, own)
    while 0 <= i + step < size and (edges < slack or total > 0):
        if marked != own:
            marked = own
            for j in range(s.spans[own, START], s.spans[own, END]):
                marks[s.items[j]] = own
        z = int(order[i + step])
        other = int(c.family[z])
        if touches[z] or marks[z] == own:
            if (s.fixed[v, z] and _has(s, own, z)) or (s.fixed[z, v] and _has(s, other, v)):
                break
            mine = _grow_shrink(w, s, c, v, own, i + step + (step > 0))
            theirs = _grow_shrink(w, s, c, z, other, i + step)
            total += (s.scores[mine] - s.scores[own]) + (s.scores[theirs] - s.scores[other])
            edges += _parents(s, mine) - _parents(s, own) + _parents(s, theirs) - _parents(s, other)
            own, other = mine, theirs
            c.counts[WORK] += 1
        i += step
        c.trail[0, i], c.trail[1, i], c.totals[i] = own, other, total
    c.place[v] = here
    return i


@in_place
def _reinsert(w: Any, s: Store, c: Chain, v: int) -> None:
    """Move v to its best place, chosen at random among equals."""
    here, totals = int(c.place[v]), c.totals
    c.trail[0, here], totals[here] = c.family[v], 0.0
    first = last = here
    for step in range(-1, 2, 2):
        reached = _slide(w, s, c, v, here, step)
        first, last = min(first, reached), max(last, reached)
    best, ties = 0.0, 0
    for i in range(first, last + 1):
        best = max(best, totals[i])
    for i in range(first, last + 1):
        c.trail[2, ties] = i
        ties += totals[i] >= best - s.tolerance
    target, gained = int(c.trail[2, _draw(c.counts, ties)]), best > 100 * s.tolerance
    for i in range(min(here + 1, target), max(here, target + 1)):
        if i != here and c.trail[1, i] != c.family[c.order[i]]:
            _settle(s, c, int(c.order[i]), int(c.trail[1, i]), gained)
    _settle(s, c, v, int(c.trail[0, target]), gained)
    _shift(c, v, target)
    c.counts[WORK] += 4
    c.counts[MOVES] += gained


@in_place
def _kick(w: Any, s: Store, c: Chain, v: int) -> None:
    """Reverse a random edge z → v, by moving v and its ancestors in front of z."""
    order, place, tucked = c.order, c.place, c.trail[0]
    if not _parents(s, c.family[v]):
        return
    z = int(s.items[s.spans[c.family[v], START] + _draw(c.counts, _parents(s, c.family[v]))])
    first, last, free = int(place[z]), int(place[v]), int(place[z])
    for i in range(first, last + 1):
        tucked[i], c.trail[1, i] = i == last, order[i]
    for i in range(last, first, -1):
        if tucked[i]:
            family = c.family[order[i]]
            for j in range(s.spans[family, START], s.spans[family, WANTS]):
                if s.items[j] == z and s.fixed[order[i], z]:
                    return
                tucked[place[s.items[j]]] = s.items[j] != z
    for group in range(2):
        for i in range(first, last + 1):
            if tucked[i] != group:
                order[free], place[c.trail[1, i]] = c.trail[1, i], free
                free += 1
    for i in range(first, last + 1):
        u = int(order[i])
        _settle(s, c, u, _grow_shrink(w, s, c, u, int(c.family[u]), i), True)


@in_place
def _keep_better(s: Store, c: Chain) -> None:
    """Make the present order the best one, or else go back to that."""
    gain = 0.0
    for v in range(len(c.order)):
        gain += s.scores[c.family[v]] - s.scores[c.best[1, v]]
    for i in range(len(c.order)):
        if gain >= -s.tolerance:
            c.best[0, i], c.best[1, i] = c.order[i], c.family[i]
        else:
            c.order[i], c.place[c.best[0, i]] = c.best[0, i], i
            if c.family[i] != c.best[1, i]:
                _settle(s, c, i, int(c.best[1, i]), False)


@in_place
def _adopt(w: Any, s: Store, c: Chain, v: int) -> None:
    """Give v the family to start from."""
    key, end = s.salts[1, v], int(c.counts[ITEMS])
    for u in range(len(c.order)):
        if c.given[v, u]:
            key, s.items[end], end = key ^ s.salts[0, u], u, end + 1
    c.best[1, v] = _enter(w, s, c.counts, v, key, end)
    _settle(s, c, v, int(c.best[1, v]), False)
    if not c.counts[PLACED]:
        c.totals[v] = s.scores[c.family[v]]


@in_place
def _place_next(w: Any, s: Store, c: Chain, placed: int) -> None:
    """Extend the starting order by the variable that those already in it explain best."""
    size, chosen, most, tier = len(c.order), -1, 0.0, math.inf
    for i in range(placed, size):
        v, ready = int(c.order[i]), True
        for j in range(s.spans[c.best[1, v], START], s.spans[c.best[1, v], WANTS]):
            ready &= c.place[s.items[j]] < placed
        if ready:
            if placed and c.touches[c.order[placed - 1], v]:
                _settle(s, c, v, _grow_shrink(w, s, c, v, int(c.family[v]), placed), False)
            gain = s.scores[c.family[v]] - c.totals[v]
            if chosen < 0 or c.tiers[v] < tier or (gain > most and not c.tiers[v] > tier):
                chosen, most = v, gain + s.tolerance
                tier = c.tiers[v] if c.tiers[v] < tier else tier
    _shift(c, chosen, placed)
    c.best[0, placed] = chosen
    c.counts[WORK] += size // 16


@in_place
def advance(w: Any, s: Store, c: Chain, work: int) -> bool:
    """Do about this much work: start, reinsert the queued variables, kick. True when done."""
    counts, size = c.counts, len(c.order)
    pause = counts[WORK] + work
    while counts[WORK] < pause:
        if counts[ADOPTED] < size:
            _adopt(w, s, c, int(counts[ADOPTED]))
            counts[ADOPTED] += 1
        elif counts[PLACED] < size:
            _place_next(w, s, c, int(counts[PLACED]))
            counts[PLACED] += 1
        elif counts[QUEUED]:
            i = _draw(counts, int(counts[QUEUED]))
            v = int(c.queue[i])
            _reinsert(w, s, c, v)
            counts[QUEUED] -= 1
            c.queue[i], c.waiting[v] = c.queue[counts[QUEUED]], False
        else:
            _keep_better(s, c)
            if not counts[KICKS] or counts[WORK] > counts[BUDGET]:
                return True
            counts[KICKS] -= 1
            _kick(w, s, c, _draw(counts, size))
    return False
