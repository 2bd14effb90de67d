"""d-separation, and m-separation where there are double-headed edges. Cycles are allowed."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Bools, Ints
from tetradic.graph.equivalence.classes import member
from tetradic.graph.equivalence.latent_projection import mag_of
from tetradic.graph.marks import ARROW, TAIL
from tetradic.graph.mixed import Graph
from tetradic.graph.traversal import bits_of
from tetradic.running.kernels import kernel, sized

# What a query knows of a node, as bits.
_WITHIN, _OPENS, _BLOCKS, _TARGET, _REACHED = 1, 2, 4, 8, 16
_CELLS_AT_A_TIME = 2**20


class Separation:
    """Answers separation queries about one graph, by node number, in linear time.

    A pattern or a POIPG answers through one of its members, since they all agree.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph = graph = member(graph)
        self._size = len(graph.nodes)
        # End 2e + s is the one at `pairs[e, s]`, so an end's opposite is end ^ 1.
        self._nodes = graph.pairs.ravel().astype(np.int64)
        self._heads = graph.marks.ravel() == ARROW
        self._ends = np.argsort(self._nodes, kind="stable")
        self._starts = self._nodes[self._ends].searchsorted(np.arange(self._size + 1))
        self._measured = np.ones(self._size, bool)
        self._measured[[graph.index[name] for name in graph.latents]] = False

    def separated(self, xs: Collection[int], ys: Collection[int], given: Collection[int]) -> bool:
        return self.open_path(xs, ys, given) is None

    def open_path(
        self, xs: Collection[int], ys: Collection[int], given: Collection[int]
    ) -> list[tuple[int, int]] | None:
        """A shortest path that connects the sets, as the `(edge, side)` by which it goes on."""
        sources, targets, held = (np.fromiter(s, np.int64, len(s)) for s in (xs, ys, given))
        trail = np.empty(2 * self._size, np.int64)
        length = sized(_open_path, 4 * (self._size + len(self._ends)))(
            self._starts, self._ends, self._nodes, self._heads, sources, targets, held, trail
        )
        return None if length < 0 else [divmod(end, 2) for end in trail[:length][::-1].tolist()]

    def separator(
        self, xs: Collection[int], ys: Collection[int], given: Collection[int] = ()
    ) -> list[int] | None:
        """A separating set of `given` and measured nodes, from which none of the latter can be
        dropped; or None if there is none (van der Zander and Liśkiewicz 2020)."""
        sources, targets, held = (np.fromiter(s, np.int64, len(s)) for s in (xs, ys, given))
        roles = np.zeros(self._size, np.int64)
        found = sized(_separator, 8 * (self._size + len(self._ends)))(
            self._starts, self._ends, self._nodes, self._heads, sources, targets, held,
            self._measured, roles,
        )  # fmt: skip
        return np.flatnonzero(roles & _BLOCKS).tolist() if found else None

    def separators(self, pairs: Ints) -> tuple[Bools, Ints, Ints]:
        """Whether each pair has a separator, and all their members with the number of its pair."""
        roles, found = np.zeros((len(pairs), self._size), np.int64), np.empty(len(pairs), bool)
        sized(_separators, 8 * (self._size + len(self._ends)) * len(pairs))(
            self._starts, self._ends, self._nodes, self._heads, pairs, self._measured, roles, found
        )
        owners, members = np.divmod(np.flatnonzero((roles & _BLOCKS) > 0), self._size)
        return found, owners, members


class Independence(NamedTuple):
    x: str
    y: str
    given: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.x} _||_ {self.y}" + (f" | {', '.join(self.given)}" if self.given else "")

    def to_dict(self) -> dict[str, object]:
        return self._asdict()


def implied_independencies(graph: Graph) -> Iterator[Independence]:
    """One minimal separating set for each pair of measured variables that has one, lazily.

    They hold in the selected sample, if the graph has selection variables.
    """
    if graph.selected:
        graph = mag_of(member(graph).evolve(selected=graph.selected))
    names = graph.nodes
    for queries in implied_queries(graph):
        for x, y, *given in queries.tolist():
            yield Independence(names[x], names[y], tuple(names[z] for z in given if z >= 0))


def implied_queries(graph: Graph) -> Iterator[Ints]:
    """The same by node number, in blocks of rows `x, y, *given` that are filled out with −1."""
    separation, size = graph.separation, len(graph.nodes)
    lists = separation.graph.lists
    undirected = separation.graph.pairs[separation.graph.marks[:, 1] == TAIL].ravel().tolist()
    confounded = bits_of([*undirected, *(v for v, others in enumerate(lists.siblings) if others)])
    # Any two with confounded ancestors may be dependent, as if they shared one more ancestor.
    sources = [bits | bool(bits & confounded) << size for bits in lists.ancestor_bits]
    measured = [graph.index[name] for name in graph.measured]
    rank, step = np.argsort(np.argsort(graph.nodes)), max(1, _CELLS_AT_A_TIME // max(size, 1))
    for place, x in enumerate(measured):
        adjacent, own = set(lists.neighbours[x]), sources[x]
        later = [y for y in measured[place + 1 :] if y not in adjacent]
        for start in range(0, len(later), step):
            ys = later[start : start + step]
            pairs = np.column_stack([np.full(len(ys), x), ys]).astype(np.int64)
            linked = np.flatnonzero([own & sources[y] != 0 for y in ys])
            ends = pairs[linked]
            by_name = np.where(rank[x] < rank[ends[:, 1:]], ends, ends[:, ::-1])
            found, owners, members = separation.separators(np.ascontiguousarray(by_name))
            places = np.arange(len(owners)) - owners.searchsorted(owners)
            given = np.full((len(ys), places.max(initial=-1) + 1), -1)
            given[linked[owners], places] = members
            yield np.delete(np.hstack([pairs, given]), linked[~found], axis=0)


@kernel
def _separators(
    starts: Ints, ends: Ints, nodes: Ints, heads: Bools,
    pairs: Ints, measured: Bools, roles: Ints, found: Bools,
) -> None:  # fmt: skip
    for i in range(len(pairs)):
        pair = pairs[i]
        found[i] = _separator(
            starts, ends, nodes, heads, pair[:1], pair[1:], pair[:0], measured, roles[i]
        )


@kernel
def _open_path(
    starts: Ints,
    ends: Ints,
    nodes: Ints,
    heads: Bools,
    xs: Ints,
    ys: Ints,
    given: Ints,
    trail: Ints,
) -> int:
    """Write the ends that the path leaves by, last first, and return their number, or -1."""
    roles, queue = np.zeros(len(starts) - 1, np.int64), np.empty(len(trail), np.int64)
    _mark_ancestors(starts, ends, nodes, heads, given, _WITHIN | _OPENS, roles, queue)
    _mark_ancestors(starts, ends, nodes, heads, xs, _WITHIN, roles, queue)
    _mark_ancestors(starts, ends, nodes, heads, ys, _WITHIN, roles, queue)
    for z in given:
        roles[z] |= _BLOCKS
    came = np.empty((len(trail), 2), np.int64)
    state, length = _walk(starts, ends, nodes, heads, xs, ys, roles, queue, came), 0
    if state < 0:
        return -1
    while came[state, 0] >= 0:
        trail[length] = came[state, 1]
        state, length = came[state, 0], length + 1
    return length


@kernel
def _separator(
    starts: Ints,
    ends: Ints,
    nodes: Ints,
    heads: Bools,
    xs: Ints,
    ys: Ints,
    given: Ints,
    measured: Bools,
    roles: Ints,
) -> bool:
    """Block every measured ancestor, then keep those that walks from both sides run into."""
    queue, came = np.empty(2 * len(roles), np.int64), np.empty((2 * len(roles), 2), np.int64)
    for group in (given, xs, ys):
        _mark_ancestors(starts, ends, nodes, heads, group, _WITHIN | _OPENS, roles, queue)
    for v in range(len(roles)):
        if roles[v] and measured[v]:
            roles[v] |= _BLOCKS
    for sources, targets in ((xs, ys), (ys, xs)):
        for v in sources:
            roles[v] &= ~_BLOCKS
        for z in given:
            roles[z] |= _BLOCKS | _REACHED
        if _walk(starts, ends, nodes, heads, sources, targets, roles, queue, came) >= 0:
            return False
        for v in range(len(roles)):
            roles[v] &= _WITHIN | _OPENS | (_BLOCKS if roles[v] & _REACHED else 0)
    return True


@kernel
def _mark_ancestors(
    starts: Ints,
    ends: Ints,
    nodes: Ints,
    heads: Bools,
    of: Ints,
    role: int,
    roles: Ints,
    stack: Ints,
) -> None:
    count = 0
    for v in of:
        if not roles[v]:
            roles[v], stack[count] = role, v
            count += 1
    while count:
        count -= 1
        v = stack[count]
        for i in range(starts[v], starts[v + 1]):
            far = ends[i] ^ 1
            if not heads[far] and not roles[nodes[far]]:
                roles[nodes[far]], stack[count] = role, nodes[far]
                count += 1


@kernel
def _walk(
    starts: Ints,
    ends: Ints,
    nodes: Ints,
    heads: Bools,
    xs: Ints,
    ys: Ints,
    roles: Ints,
    queue: Ints,
    came: Ints,
) -> int:
    """Breadth first over states 2v + (entered by an arrowhead). The first at a target, or -1."""
    seen = np.zeros(len(queue), np.bool_)
    done = count = 0
    for y in ys:
        roles[y] |= _TARGET
    for x in xs:
        if not seen[2 * x]:
            seen[2 * x] = seen[2 * x + 1] = True
            queue[count], came[2 * x, 0] = 2 * x, -1
            count += 1
    while done < count:
        state = queue[done]
        v, done = state >> 1, done + 1
        if roles[v] & _TARGET:
            return int(state)
        roles[v] |= _REACHED
        for i in range(starts[v], starts[v + 1]):
            end = ends[i]
            collider = state & 1 == 1 and heads[end]
            passes = roles[v] & _OPENS != 0 if collider else roles[v] & _BLOCKS == 0
            after = 2 * nodes[end ^ 1] + (1 if heads[end ^ 1] else 0)
            if passes and roles[after >> 1] & _WITHIN and not seen[after]:
                seen[after], queue[count] = True, after
                came[after, 0], came[after, 1] = state, end
                count += 1
    return -1
