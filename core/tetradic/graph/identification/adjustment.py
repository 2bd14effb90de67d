"""Adjustment sets: the variables to control for, so that association measures an effect."""

from collections.abc import Collection, Iterable, Iterator
from functools import reduce
from itertools import islice
from operator import or_

import attrs

from tetradic.errors import InputError, listed
from tetradic.graph.identification.diagram import Diagram
from tetradic.graph.traversal import nodes_in, reach, reach_bits

MOST_MINIMAL_SETS = 100

Names = tuple[str, ...]


@attrs.frozen
class AdjustmentSets:
    valid: Names
    """The canonical set: all ancestors of the cause or the outcome that may be used."""
    optimal: Names
    """The valid set nearest to the outcome, which gives the smallest variance."""
    minimal: tuple[Names, ...]
    """The valid sets with no valid subset, smallest first, up to `MOST_MINIMAL_SETS`."""


class BackDoor:
    """The paths between a cause and an outcome that adjustment has to block.

    `forbidden` are any variables that may not be used, beyond those that the diagram shows.
    """

    def __init__(
        self, diagram: Diagram, cause: str, outcome: str, forbidden: Iterable[str] = ()
    ) -> None:
        self._diagram, self._cause, self._outcome = diagram, cause, outcome
        self._causal = diagram.descendants([cause]) & diagram.ancestors([outcome]) - {cause}
        self._forbidden = diagram.descendants(self._causal).union(
            forbidden, diagram.latents, (cause, outcome)
        )
        self._ancestors = diagram.ancestors([cause, outcome])

    def admits(self, adjust: Collection[str]) -> bool:
        """Whether a set satisfies the adjustment criterion."""
        within = self._diagram.ancestors([self._cause, self._outcome, *adjust])
        reached = self._reached([self._outcome], adjust, within)
        return self._forbidden.isdisjoint(adjust) and self._cause not in reached

    @property
    def earlier(self) -> set[str]:
        """The variables that may be used and that the cause does not affect."""
        return set(self._diagram.nodes) - self._forbidden - self._diagram.descendants([self._cause])

    def with_mediators(self, mediators: Collection[str]) -> Names:
        """A set that also lets the effect be split into a direct part and one through these."""
        diagram, cause, outcome = self._diagram, self._cause, self._outcome
        adjust = self.earlier & self._ancestors
        for name in mediators:
            if name not in self._causal or name == outcome or name in diagram.latents:
                raise InputError(
                    f"in this graph, '{name}' is not measured on a path from {cause} to {outcome}."
                )
            others = set(mediators) - diagram.descendants([name])
            onward = BackDoor(diagram, name, outcome).admits({cause, *adjust, *others})
            if not (
                onward and BackDoor(diagram, cause, name).admits(adjust) and self.admits(adjust)
            ):
                before = self._causal & diagram.ancestors([name]) - {*mediators} - diagram.latents
                raise InputError(
                    f"nothing that precedes {cause} removes the confounding of '{name}', so the "
                    f"effect cannot be split there.{' Add to --via: ' * bool(before)}"
                    f"{listed(sorted(before))}"
                )
        return tuple(sorted(adjust))

    def sets(self) -> AdjustmentSets | None:
        """The sets worth knowing, or None if no set is valid."""
        usable = self._ancestors - self._forbidden
        nearest = self._reached([self._outcome], usable, self._ancestors)
        if self._cause in nearest:
            return None
        minimal = [tuple(sorted(s)) for s in islice(self._minimal(usable), MOST_MINIMAL_SETS)]
        minimal.sort(key=lambda names: (len(names), names))
        return AdjustmentSets(tuple(sorted(usable)), tuple(sorted(nearest & usable)), (*minimal,))

    def _minimal(self, usable: set[str]) -> Iterator[list[str]]:
        """Start beside the cause, and push one member at a time towards the outcome."""
        names = sorted(self._ancestors)
        bit = {name: 1 << v for v, name in enumerate(names)}
        links, free = self._moral(bit), sum(bit[name] for name in usable)
        cause, outcome = bit[self._cause], bit[self._outcome]

        def reached(start: int, blocked: int) -> int:
            inside = reach_bits(start, links, ~blocked)
            return reduce(or_, map(links.__getitem__, nodes_in(inside)))

        nearest = reached(cause, free) & free
        queue = [reached(outcome, nearest) & nearest]
        seen = set(queue)
        for found in queue:
            yield [names[v] for v in nodes_in(found)]
            for v in nodes_in(found):
                if not (beside := reached(1 << v, free | cause)) & outcome:
                    blocked = found | beside & free
                    if (pushed := reached(outcome, blocked) & blocked) not in seen:
                        seen.add(pushed)
                        queue.append(pushed)

    def _moral(self, bit: dict[str, int]) -> list[int]:
        """Each ancestor's neighbours, as bits, in the moral graph of the back-door paths."""
        diagram, links, done = self._diagram, [0] * len(bit), set[str]()
        for name in bit:
            if name not in done:
                done |= (district := diagram.district(name, bit))
                parents = (
                    diagram.parents[v] - {self._cause} if v in self._causal else diagram.parents[v]
                    for v in district
                )
                family = sum(bit[v] for v in district.union(*parents))
                for v in nodes_in(family):
                    links[v] |= family
        return links

    def _reached(self, starts: list[str], blocked: Collection[str], within: set[str]) -> set[str]:
        """Where walks lead that pass any collider, and any other node that is not blocked."""
        diagram, cause = self._diagram, self._cause

        def steps(state: tuple[str, str]) -> Iterator[tuple[str, str]]:
            v, entry = state
            free = entry == "start" or v not in blocked
            if free:
                causal = self._causal if v == cause else ()
                yield from ((u, "head") for u in diagram.children[v] & within if u not in causal)
            if free or entry == "head":
                yield from ((u, "head") for u in diagram.spouses[v] & within)
                cut = cause if v in self._causal else None
                yield from ((u, "tail") for u in diagram.parents[v] if u != cut)

        return {v for v, _ in reach([(v, "start") for v in starts], steps)}
