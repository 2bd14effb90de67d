"""The results of dsep, and their text."""

from __future__ import annotations

from itertools import combinations

import attrs

from tetradic.errors import InputError, listed
from tetradic.graph.marks import SPELLINGS
from tetradic.graph.mixed import Graph
from tetradic.graph.separation import Independence, implied_independencies
from tetradic.results import Result
from tetradic.running import current


@attrs.frozen(kw_only=True, eq=False, repr=False)
class DsepResult(Result):
    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...]
    separated: bool
    """By the given variables, or by the separator if one was asked for."""
    path: tuple[str, ...] | None
    """A shortest open path, as its variables and the connectors between them."""
    separator: tuple[str, ...] | None
    """A minimal separating set that includes the given variables, if asked for and there is one."""
    _minimal: bool

    @classmethod
    def of(
        cls, graph: Graph, x: list[str], y: list[str], given: list[str], minimal: bool
    ) -> DsepResult:
        given = [*given, *(name for name in graph.selected if name not in given)]
        sets = {"x": x, "y": y, "given": given}
        _check(sets)
        xs, ys, held = ([graph.number(name) for name in names] for names in sets.values())
        found = graph.separation.separator(xs, ys, held) if minimal else None
        steps = graph.separation.open_path(xs, ys, held) if found is None else None
        return cls(
            x=tuple(x),
            y=tuple(y),
            given=tuple(given),
            separated=steps is None,
            path=None if steps is None else _spelt(graph, steps),
            separator=None if found is None else tuple(graph.nodes[v] for v in found),
            minimal=minimal,
        )

    def __bool__(self) -> bool:
        return self.separated

    def __str__(self) -> str:
        x, y = ", ".join(self.x), ", ".join(self.y)
        given = ", ".join(self.given if self.separator is None else self.separator) or "nothing"
        if self.path is None:
            return f"{x} is separated from {y} given {given}."
        verdict = f"{x} is not separated from {y} given {given}"
        more = ", nor given any further measured variables" if self._minimal else ""
        return f"{verdict}{more}.\nOpen path: {' '.join(self.path)}"


def _check(sets: dict[str, list[str]]) -> None:
    if not sets["x"] or not sets["y"]:
        raise InputError("x and y each need a variable. Name both, or neither to list everything.")
    for one, other in combinations(sets, 2):
        if shared := sorted(set(sets[one]).intersection(sets[other])):
            raise InputError(f"{one} and {other} both hold {listed(shared)}. Keep it in one.")


def _spelt(graph: Graph, steps: list[tuple[int, int]]) -> tuple[str, ...]:
    """A path of the graph's member, with the graph's own marks. Both list their edges alike."""
    pairs = graph.separation.graph.pairs
    words = [graph.nodes[pairs[steps[0]]]]
    for edge, side in steps:
        a, b = pairs[edge, side], pairs[edge, 1 - side]
        marks = graph.marks[edge].tolist()[:: 1 if graph.pairs[edge, 0] == a else -1]
        words += [SPELLINGS[marks[0], marks[1]], graph.nodes[b]]
    return tuple(words)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Independencies(Result):
    independencies: tuple[Independence, ...]
    """One minimal separating set for each pair of measured variables that has one."""
    finished: bool

    @classmethod
    def of(cls, graph: Graph) -> Independencies:
        run, found = current(), []
        for independence in implied_independencies(graph):
            if run.expired():
                run.warn("The listing was stopped early, so it is unfinished.")
                break
            found.append(independence)
        return cls(independencies=tuple(found), finished=run.finished)

    def __str__(self) -> str:
        if not self.independencies and self.finished:
            return "The graph implies no independence among its measured variables."
        title = "Implied independencies, one for each pair that can be separated:"
        return "\n".join([title, *map(str, self.independencies)])
