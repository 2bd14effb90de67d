"""Checks that a table's rows, as they stand, are one series that runs forward in time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import product

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.cells import is_date
from tetradic.data.checks.remarks import flag
from tetradic.data.sheet import Coded, Sheet
from tetradic.running import current

_TIME_NAME = re.compile(r"(?i)t|time(stamp)?|date|year|yr|quarter|month|week|day|wave|period|step")
_DAYS = ("%Y %m %d", "%m %d %Y", "%d %m %Y", "%m %d %y", "%d %m %y", "%d %b %Y", "%d %b %y")
_DAYS_IN_WORDS = ("%b %d %Y", "%B %d %Y", "%d %B %Y", "%b %Y")
_HOURS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")


def refuse_disorder(sheet: Sheet, names: Sequence[str], before: Ints, after: Ints) -> None:
    """Refuse if the rows `after` do not follow those `before` by any column of times."""
    backward = {}
    for name in names:
        dated = _is_dated(sheet, name)
        for times in _readings(sheet, name) if dated or _TIME_NAME.fullmatch(name) else ():
            steps = times[after] - times[before]
            back, forward = steps < 0, steps > 0
            if dated and forward.any() and not back.any():
                return
            if back.any() and (dated or not forward.any()):  # a number may cycle, as months do
                backward[name] = int(after[back.argmax()])
    for name, row in backward.items():
        raise sheet.error(
            f"time runs backward here. Order the rows with {flag('time', [name])}, and name any "
            f"separate series with --unit. If this is not their time, use {flag('drop', [name])}.",
            name,
            row,
        )


def _is_dated(sheet: Sheet, name: str) -> bool:
    column = sheet.column(name)
    if sheet.roles.get(name) == "date":
        return True
    if isinstance(column, Coded):
        sample = column.labels[:: len(column.labels) // 200 + 1]
        return sum(is_date(str(label)) for label in sample) > 0.8 * len(sample)
    if not 19000000 < column[0] < 21000000:
        return False
    return bool(((column % 100 <= 31) & (column // 100 % 100 <= 12)).all())


def _readings(sheet: Sheet, name: str) -> Iterator[Floats]:
    """The column as numbers, in each way that fits it: 01/02/2024 has two."""
    column = sheet.column(name)
    if not isinstance(column, Coded):
        yield column.astype(np.float64)
        return
    labels = [str(label).strip() for label in column.labels]
    for times in _parsed([label if re.search(r"\d", label) else "" for label in labels]):
        yield np.append(times, np.nan)[column.codes]


def _parsed(labels: list[str]) -> Iterator[Sequence[float]]:
    with suppress(ValueError):
        yield [float(label or "nan") for label in labels]
        return
    with suppress(ValueError):
        yield [_seconds(datetime.fromisoformat(label)) if label else np.nan for label in labels]
        return
    words = [re.sub(r"\W+", " ", label) for label in labels]
    for day, hour in product((*_DAYS, *_DAYS_IN_WORDS, "%Y %m", "%H %M", "%H %M %S"), _HOURS):
        with suppress(ValueError, re.error):
            yield [_seconds(datetime.strptime(w, day + hour)) if w else np.nan for w in words]


def _seconds(moment: datetime) -> float:
    return (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and UTC)).total_seconds()


def warn_of_units(sheet: Sheet) -> None:
    """A panel is sorted by its units or by its times: each of those values has one run of rows."""
    for name in sheet.names:
        values = _values(sheet, name)
        starts = np.flatnonzero(values[1:] != values[:-1]) + 1
        if not 0 < len(starts) < sheet.rows / 2:
            continue
        if len(set(values[[0, *starts]].tolist())) <= len(starts):
            continue
        unit: str | None = name
        advice = flag("unit", [name])
        if _is_time(sheet, name):
            if (unit := _unit_within(sheet, starts)) is None:
                continue
            advice = f"{flag('unit', [unit])} {flag('time', [name])}"
        current().warn(
            f"The rows are taken as one series. If '{unit}' tells separate series apart, "
            f"use {advice}."
        )
        return


def _is_time(sheet: Sheet, name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name)) or _is_dated(sheet, name)


def _unit_within(sheet: Sheet, starts: Ints) -> str | None:
    """A column whose values recur from run to run, and never within one."""
    runs = np.searchsorted(starts, np.arange(sheet.rows), side="right")
    for name in sheet.names:
        distinct, codes = np.unique(_values(sheet, name), return_inverse=True)
        once = len(np.unique(runs * len(distinct) + codes)) == sheet.rows
        if once and len(distinct) <= sheet.rows / 2 and not _is_time(sheet, name):
            return name
    return None


def _values(sheet: Sheet, name: str) -> np.ndarray:
    column = sheet.column(name)
    return column.codes if isinstance(column, Coded) else column
