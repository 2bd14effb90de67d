"""Background knowledge: as the user stated it, and resolved against the variables."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic.errors import InputError, unknown

Pair = tuple[str, str]


class Statement(NamedTuple):
    """One line of a /knowledge section. A name may hold the wildcard `*`."""

    command: str
    names: tuple[str, ...]
    where: str
    tier: int = 0
    flags: str = ""
    """For a tier: `*` forbids edges within it, `-` edges to any but the next tier."""

    def essence(self) -> tuple[object, ...]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return self._replace(where="")


@attrs.frozen(eq=False)
class Background:
    """Knowledge by column number. Matrices are indexed [cause, effect]."""

    tiers: Floats
    """NaN for a variable in no tier."""
    forbidden: Bools
    """Edges ruled out directly or by tiers."""
    required: Bools
    no_common: Bools
    """Pairs that have no latent common cause."""
    statements: tuple[Statement, ...]

    @property
    def empty(self) -> bool:
        return not self.statements

    def outside(self, past: Bools) -> "Background":
        """The same, with no edge among these variables: of a time series, only the present."""
        within = past[:, None] & past
        return attrs.evolve(
            self, forbidden=self.forbidden | within, required=self.required & ~within
        )

    def cite(self, cause: str, effect: str) -> str:
        """The place of the statement that requires this edge, or else that forbids it."""
        for command in ("requiredirect", "forbiddirect"):
            for s in reversed(self.statements):
                if s.command == command and all(map(_matches, s.names, (cause, effect))):
                    return s.where
        places = (
            s.where
            for s in self.statements
            if s.command == "addtemporal"
            and any(_matches(pattern, name) for pattern in s.names for name in (cause, effect))
        )
        return " and ".join(dict.fromkeys(places))


def _matches(pattern: str, name: str, fold: Callable[[str], str] = str.casefold) -> bool:
    return fnmatchcase(fold(name), re.sub(r"[?[]", r"[\g<0>]", fold(pattern)))


class Variables:
    """Looks up the names in statements. Letter case matters only where it tells two apart."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names, self._index = names, {name: i for i, name in enumerate(names)}
        self._folded: dict[str, list[int]] = {}
        for name, i in self._index.items():
            self._folded.setdefault(name.casefold(), []).append(i)

    def matching(self, name: str, where: str = "") -> list[int]:
        """The numbers of the variables that a name or a wildcard stands for."""
        if name in self._index:
            return [self._index[name]]
        if "*" in name:
            exact = [i for other, i in self._index.items() if _matches(name, other, str)]
            return exact or [i for other, i in self._index.items() if _matches(name, other)]
        if len(found := self._folded.get(name.casefold(), [])) > 1:
            either = " or ".join(f"'{self.names[i]}'" for i in found)
            raise InputError(f"'{name}' could be {either}. Spell it as one of them.", where)
        return found


@attrs.frozen(init=False)
class Knowledge:
    """Time order, and edges or latent common causes that are ruled in or out."""

    statements: tuple[Statement, ...]
    time_limit: float | None
    """In seconds."""

    def __init__(
        self,
        tiers: Iterable[str | Iterable[str]] = (),
        forbidden: Iterable[Pair] = (),
        required: Iterable[Pair] = (),
        no_common: Iterable[Pair] = (),
        *,
        statements: Iterable[Statement] = (),
        time_limit: float | None = None,
    ) -> None:
        stated = list(statements)
        for tier, names in enumerate(tiers, 1):
            members = (names,) if isinstance(names, str) else tuple(names)
            stated.append(Statement("addtemporal", members, f"tier {tier}", tier))
        lists = {"forbiddirect": forbidden, "requiredirect": required, "forbidcommon": no_common}
        for command, pairs in lists.items():
            stated += [Statement(command, (a, b), f"{command} {a} {b}") for a, b in pairs]
        self.__attrs_init__(tuple(stated), time_limit)

    def __add__(self, later: "Knowledge") -> "Knowledge":
        limit = self.time_limit if later.time_limit is None else later.time_limit
        return Knowledge(statements=self.statements + later.statements, time_limit=limit)

    def resolve(self, names: Sequence[str], unused: Iterable[str] = ()) -> Background:
        """Check the statements and put them in terms of columns. They may name `unused` ones."""
        size = len(names)
        if not self.statements:
            nothing = np.broadcast_to(np.False_, (size, size))
            return Background(np.full(size, np.nan), nothing, nothing, nothing, ())
        ledger = _Ledger(list(dict.fromkeys([*names, *unused])))
        for statement in self.statements:
            ledger.enter(statement)
        tiers, *matrices = ledger.close()
        forbidden, required, no_common = (matrix[:size, :size] for matrix in matrices)
        return Background(tiers[:size], forbidden, required, no_common, self.statements)


class _Ledger:
    """Applies statements in order, keeping each one's place so that a contradiction can cite it."""

    def __init__(self, names: list[str]) -> None:
        self.names, self.variables = names, Variables(names)
        self.tier_of: dict[int, Statement] = {}
        self.flags: dict[int, str] = {}
        self.forbidden = np.zeros((len(names),) * 2, bool)
        self.no_common = np.zeros_like(self.forbidden)
        self.required: dict[tuple[int, int], str] = {}
        self.forbids: list[tuple[list[int], list[int], str]] = []
        self.allows: list[tuple[int, int, str]] = []

    def matching(self, name: str, where: str) -> list[int]:
        if found := self.variables.matching(name, where):
            return found
        raise unknown("variable", name, self.names, where)

    def enter(self, statement: Statement) -> None:
        command, where = statement.command, statement.where
        groups = [self.matching(name, where) for name in statement.names]
        if command.endswith("temporal"):
            self._enter_tier(statement, (v for group in groups for v in group))
            return
        causes, effects = groups
        if causes == effects and len(causes) == 1:
            raise InputError(f"'{self.names[causes[0]]}' is paired with itself.", where)
        block = np.ix_(causes, effects) if len(causes + effects) > 2 else (causes[0], effects[0])
        if command == "requiredirect":
            self.required |= {(a, b): where for a in causes for b in effects if a != b}
        elif command.endswith("common"):
            self.no_common[block] = self.no_common.T[block] = command == "forbidcommon"
        elif command == "forbiddirect":
            self.forbidden[block] = True
            self.forbids.append((causes, effects, where))
        else:
            self.forbidden[block] = False
            if len(causes + effects) == 2:
                self.allows.append((causes[0], effects[0], where))

    def _enter_tier(self, statement: Statement, members: Iterator[int]) -> None:
        self.flags[statement.tier] = self.flags.get(statement.tier, "") + statement.flags
        for v in members:
            if statement.command == "removetemporal":
                self.tier_of.pop(v, None)
            elif (earlier := self.tier_of.setdefault(v, statement)).tier != statement.tier:
                raise InputError(
                    f"'{self.names[v]}' is already in tier {earlier.tier} ({earlier.where}). "
                    "Keep it in one tier.",
                    statement.where,
                )

    def close(self) -> tuple[Floats, Bools, Bools, Bools]:
        tiers = np.full(len(self.names), np.nan)
        tiers[list(self.tier_of)] = [statement.tier for statement in self.tier_of.values()]
        untimely = tiers[:, None] > tiers
        for tier, flags in self.flags.items():
            if "*" in flags:
                untimely[np.ix_(tiers == tier, tiers == tier)] = True
            if "-" in flags:
                untimely[tiers == tier] |= tiers > tiers[tiers > tier].min(initial=np.inf)
        for a, b, where in [*((a, b, w) for (a, b), w in self.required.items()), *self.allows]:
            if untimely[a, b]:
                raise self._contradiction(a, b, where, self.tier_of[a].where)
        required = np.zeros_like(untimely)
        for (a, b), where in self.required.items():
            required[a, b] = True
            if self.forbidden[a, b]:
                lines = (w for cs, es, w in reversed(self.forbids) if a in cs and b in es)
                raise self._contradiction(a, b, where, next(lines))
        self._check_order()
        return tiers, self.forbidden | untimely, required, self.no_common

    def _contradiction(self, a: int, b: int, where: str, other: str) -> InputError:
        edge = f"{self.names[a]} --> {self.names[b]}"
        return InputError(f"the edge {edge} is ruled out by {other}. Remove one of the two.", where)

    def _check_order(self) -> None:
        """Required edges form no cycle, and no path from a later tier to an earlier one."""
        sorter: TopologicalSorter[int] = TopologicalSorter()
        causes: dict[int, list[int]] = {}
        for a, b in self.required:
            sorter.add(b, a)
            causes.setdefault(b, []).append(a)
        try:
            order = list(sorter.static_order())
        except CycleError as error:
            cycle = error.args[1]
            path = " --> ".join(self.names[v] for v in cycle)
            where = "; ".join(self.required[edge] for edge in pairwise(cycle))
            raise InputError(f"required edges form the cycle {path}. Remove one.", where) from None
        latest = {v: (statement.tier, v) for v, statement in self.tier_of.items()}
        for b in order:
            for a in causes.get(b, ()):
                if a in latest and b in self.tier_of and latest[a][0] > self.tier_of[b].tier:
                    raise InputError(
                        f"required edges lead from '{self.names[latest[a][1]]}' to "
                        f"'{self.names[b]}', which is in an earlier tier. Remove one.",
                        self.required[a, b],
                    )
                if a in latest:
                    latest[b] = max(latest[a], latest.get(b, latest[a]))
