"""The reading options, resolved against the names of the columns."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial

import attrs

from tetradic.data.cells import is_number, number_in
from tetradic.data.read_options import ReadOptions
from tetradic.errors import InputError, unknown
from tetradic.options import Names, as_names


@attrs.frozen
class Marks:
    """Values that an option names, for every column or, as in `age=-99`, for some."""

    everywhere: tuple[str, ...] = ()
    by_column: Mapping[str, tuple[str, ...]] = attrs.Factory(dict)

    @classmethod
    def of(cls, entries: Names, names: Sequence[str], source: str) -> "Marks":
        everywhere, by_column = [], dict[str, tuple[str, ...]]()
        for entry in as_names(entries):
            pattern, _, mark = entry.rpartition("=")
            if pattern in names or (any(map(str.isalnum, pattern)) and is_number(mark)):
                for name in matches([pattern], names, source):
                    by_column[name] = (*by_column.get(name, ()), mark)
            else:
                everywhere.append(entry)
        return cls(tuple(everywhere), by_column)

    def within(self, name: str) -> tuple[str, ...]:
        return self.everywhere + self.by_column.get(name, ())

    def numbers(self, name: str) -> list[float]:
        return [value for mark in self.within(name) if (value := number_in(mark)) is not None]

    def __bool__(self) -> bool:
        return bool(self.everywhere or self.by_column)


@attrs.frozen
class Selection:
    names: list[str]
    """The columns to use, in their own order."""
    types: dict[str, str]
    """Those that are asked to be continuous, discrete or ordinal."""
    orders: dict[str, list[str]]
    """The levels of ordinal variables, where they are given."""
    named: set[str]
    """Those that the user or a model names, which are never set aside."""
    weights: str | None
    labels: dict[str, str]
    """The columns that give the rows' groups, units and time."""
    dropped: set[str]
    settled: set[str]
    """Those whose part an option states: dropped, typed by their full name, or labelling rows."""
    missing: Marks
    not_missing: Marks


def select(
    names: Sequence[str],
    reading: ReadOptions,
    only: Collection[str] | None,
    discrete: Collection[str],
    source: str,
    labels: Mapping[str, str | None] | None = None,
) -> Selection:
    known = set(names)
    if len(known) < len(names):
        twice = Counter(names).most_common(1)[0][0]
        raise InputError(f"two columns are named '{twice}'. Rename one.", source)
    matching = partial(matches, names=names, source=source)
    orders: dict[str, list[str]] = {}
    ordinal = []
    for entry in as_names(reading.ordinal):
        pattern, _, order = (entry, "", "") if entry in known else entry.partition("=")
        ordinal.append(pattern)
        if order:
            levels = [level.strip() for level in order.split("<")]
            orders |= dict.fromkeys(matching([pattern]), levels)
    asked = {
        "continuous": as_names(reading.continuous),
        "discrete": as_names(reading.discrete),
        "ordinal": ordinal,
    }
    types = dict.fromkeys(known.intersection(discrete), "discrete")
    literal: dict[str, str] = {}
    for kind, patterns in asked.items():
        types |= dict.fromkeys(matching(patterns), kind)
        for name in known.intersection(patterns):
            if literal.setdefault(name, kind) != kind and literal[name] == "continuous":
                raise InputError(f"'{name}' cannot be both continuous and {kind}. Choose one.")
            literal[name] = kind
    keep = as_names(reading.keep)
    wanted = set(matching(keep)) if keep else known.copy()
    dropped = matching(as_names(reading.drop))
    weights = reading.weights
    if weights is not None and weights not in known:
        raise unknown("variable", weights, names, source)
    labelling = {key: name for key, name in (labels or {}).items() if name is not None}
    wanted.difference_update([*dropped, weights, *labelling.values()])
    if only is not None:
        wanted.intersection_update(only)
    named = {*keep, *literal, *discrete, *(only or ())} & wanted
    chosen = [name for name in names if name in wanted]
    settled = {*literal, *dropped, *labelling.values()}
    marks = (Marks.of(entries, names, source) for entries in (reading.missing, reading.not_missing))
    return Selection(
        chosen, types | literal, orders, named, weights, labelling, set(dropped), settled, *marks
    )


def matches(patterns: Sequence[str], names: Sequence[str], source: str = "") -> list[str]:
    """The names that these stand for, where `*` is any text. One that fits none is an error."""
    known = set(names) if patterns else ()
    return [name for p in patterns for name in ([p] if p in known else _like(p, names, source))]


def _like(pattern: str, names: Sequence[str], source: str) -> list[str]:
    wild = re.compile(".*".join(map(re.escape, re.split(r"\*+", pattern))))
    if found := [name for name in names if wild.fullmatch(name)]:
        return found
    raise unknown("variable", pattern, names, source)
