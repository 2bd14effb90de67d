"""Which variables are earlier values of others. Files say so by names such as `x_lag1`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

import attrs

_LAGGED = re.compile(r"(.+)_lag([1-9][0-9]{0,5})", re.DOTALL)


def lagged_name(series: str, lag: int) -> str:
    return f"{series}_lag{lag}" if lag else series


@attrs.frozen(slots=False)
class Lags:
    """False if there are none. Any variable that it does not list is in the present."""

    past: Mapping[str, tuple[str, int]] = attrs.Factory(dict)
    """For each lagged variable: its series, and how many steps back it lies."""

    @classmethod
    def of(cls, series: Collection[str], depth: int) -> Lags:
        """Each series at each lag from 1 to `depth`."""
        return cls({lagged_name(x, k): (x, k) for k in range(1, depth + 1) for x in series})

    @classmethod
    def named(cls, names: Iterable[str], columns: Collection[str] | None = None) -> Lags:
        """The lags that some names spell; given a table's columns, only those it can supply."""
        matches = (_LAGGED.fullmatch(name) for name in names if "_lag" in name)
        past = {match[0]: (match[1], int(match[2])) for match in matches if match}
        if columns is not None:
            past = {x: at for x, at in past.items() if at[0] in columns and x not in columns}
        return cls(past)

    def __bool__(self) -> bool:
        return bool(self.past)

    def __getitem__(self, name: str) -> tuple[str, int]:
        """A variable's series and lag."""
        return self.past.get(name, (name, 0))

    def series(self, name: str) -> str:
        return self[name][0]

    def lag(self, name: str) -> int:
        return self[name][1]

    @cached_property
    def depth(self) -> int:
        """The longest lag."""
        return max((lag for _, lag in self.past.values()), default=0)

    def among(self, names: Iterable[str]) -> Lags:
        return Lags({name: self.past[name] for name in names if name in self.past})
