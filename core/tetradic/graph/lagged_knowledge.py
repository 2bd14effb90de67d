"""Knowledge about time series, spelt out for every lag in a window."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product

import numpy as np

from tetradic.errors import InputError, unknown
from tetradic.graph.knowledge import Knowledge, Statement, Variables
from tetradic.graph.lags import Lags, lagged_name

Moment = tuple[str, int]
"""A series, and how many steps back."""


def lagged_knowledge(
    knowledge: Knowledge, names: list[str], lags: int, unused: list[str]
) -> Knowledge:
    """Time order, and what was known of the series `names`.

    Tiers and required edges hold within each slice; what is forbidden is so at every lag. A
    statement that names a lagged variable holds for that distance in time, wherever it lies.
    """
    slices = range(lags + 1)
    stated = [
        Statement(
            "addtemporal", tuple(lagged_name(v, lag) for v in names), "time order", lags - lag + 1
        )
        for lag in slices
    ]
    window, general, direct = _Window([*names, *unused], lags), list[Statement](), list[Statement]()
    for statement in knowledge.statements:
        (direct if any(map(window.is_lagged, statement.names)) else general).append(statement)
    if any(s.command.endswith("temporal") for s in direct):
        _check_tiers([s for s in knowledge.statements if s.command.endswith("temporal")], window)
        general, direct = (
            [s for s in part if not s.command.endswith("temporal")] for part in (general, direct)
        )
    known = Knowledge(statements=general).resolve(names, unused)
    untiered = [s for s in general if not s.command.endswith("temporal")]
    always = Knowledge(statements=untiered).resolve(names, unused).forbidden
    for command, within, across in (
        ("forbiddirect", known.forbidden, always),
        ("requiredirect", known.required, np.zeros_like(always)),
        ("forbidcommon", known.no_common, known.no_common),
    ):
        for a, b in np.argwhere(within & ~np.eye(len(names), dtype=bool)).tolist():
            where = known.cite(names[a], names[b]) or "the knowledge"
            stated += [
                Statement(command, (lagged_name(names[a], i), lagged_name(names[b], j)), where)
                for j in slices
                for i in range(j, lags + 1 if across[a, b] else j + 1)
            ]
    stated += [copy for s in direct for copy in _in_every_slice(s, window, set(names))]
    return Knowledge(statements=stated, time_limit=knowledge.time_limit)


class _Window:
    """Finds what a name in a statement stands for."""

    def __init__(self, series: Sequence[str], depth: int) -> None:
        self.depth, self._lags = depth, Lags.of(series, depth)
        self._series, self._all = Variables(series), Variables([*series, *self._lags.past])

    def is_lagged(self, name: str) -> bool:
        return not self._series.matching(name) and bool(self._moments(name))

    def _moments(self, name: str) -> list[Moment]:
        series, lag = Lags.named([folded := name.casefold()])[folded]
        if lag:  # it may lie beyond the window
            found = self._series.matching(name[: len(series) - len(folded)])
            return [(self._series.names[v], lag) for v in found]
        return [self._lags[self._all.names[v]] for v in self._all.matching(name)]

    def moments(self, name: str, where: str) -> list[Moment]:
        if found := self._moments(name):
            return found
        raise unknown("variable", name, self._all.names, where)


def _in_every_slice(statement: Statement, window: _Window, used: set[str]) -> Iterator[Statement]:
    ends = [window.moments(name, statement.where) for name in statement.names]
    if len(ends[0]) == 1 and ends[0] == ends[1]:
        raise InputError(f"'{statement.names[0]}' is paired with itself.", statement.where)
    for a, b, gap in dict.fromkeys((a, b, i - j) for (a, i), (b, j) in product(*ends)):
        if (a == b and not gap) or a not in used or b not in used:
            continue
        if statement.command == "requiredirect" and abs(gap) > window.depth:
            raise InputError(
                f"this requires an edge over {abs(gap)} steps, and the longest lag is "
                f"{window.depth}. Allow more lags, or remove it.",
                statement.where,
            )
        for lag in range(max(0, -gap), window.depth + 1 - max(0, gap)):
            yield statement._replace(names=(lagged_name(a, lag + gap), lagged_name(b, lag)))


def _check_tiers(tiers: list[Statement], window: _Window) -> None:
    """Tiers that name lagged variables may only repeat the order of time."""
    places = {
        (s.tier, lag) for s in tiers for x in s.names for _, lag in window.moments(x, s.where)
    }
    in_order = all(s < t and i > j for (s, i), (t, j) in pairwise(sorted(places)))
    if not in_order or any(s.flags or s.command == "removetemporal" for s in tiers):
        where = next(s.where for s in tiers if any(map(window.is_lagged, s.names)))
        raise InputError("lagged variables already have their tiers. Leave them out.", where)
