"""Refuses numbers that floating point cannot compute with."""

from collections.abc import Sequence

import numpy as np

from tetradic.data.checks.remarks import flag
from tetradic.data.covariance import Covariance
from tetradic.data.sheet import Sheet
from tetradic.data.table import Level, Table
from tetradic.errors import InputError

LARGEST = 1e30
"""Standard errors need the fourth power of a ratio of two scales, which must not overflow."""

_WILD = 1000  # times the spread of the other values


def refuse_extreme(table: Table, sheet: Sheet | None) -> None:
    """Refuse a huge or infinite value, and a column of nothing but tiny ones."""
    numbers = table.numbers
    sizes = [abs(x) for levels in table.levels if levels for x in _floats(levels)]
    sizes += [np.fmax.reduce(numbers, None, initial=0), -np.fmin.reduce(numbers, None, initial=0)]
    if max(sizes) > LARGEST:
        row, v = np.argwhere(np.abs(table.values) > LARGEST)[0]
        what = "too large to compute with. Rescale the column"
        what = "infinite. Correct it" if np.isinf(table.values[row, v]) else what
        message = f"the value is {what}, or use {flag('drop', [table.names[v]])}."
        raise (sheet or Sheet.of_table(table)).error(message, table.names[v], row)
    cleared = (np.abs(numbers[:: table.rows // 16 + 1]) >= 1 / LARGEST).any(axis=0)
    for place in np.flatnonzero(~cleared):
        if 0 < np.fmax.reduce(np.abs(numbers[:, place]), initial=0) < 1 / LARGEST:
            name = table.names[np.flatnonzero(~table.is_discrete)[place]]
            raise _out_of_range(name, "small", "" if sheet is None else sheet.source)


def refuse_extreme_variances(data: Covariance) -> None:
    for name, deviation in zip(data.names, data.deviations.tolist(), strict=True):
        if deviation > LARGEST or 0 < deviation < 1 / LARGEST:
            raise _out_of_range(name, "large" if deviation > 1 else "small", data.source)


def _out_of_range(name: str, size: str, source: str) -> InputError:
    return InputError(
        f"'{name}' is too {size} to compute with. Rescale it, or use {flag('drop', [name])}.",
        source,
    )


def _floats(levels: Sequence[Level]) -> list[float]:
    worded = any(isinstance(level, str) for level in levels)
    return [] if worded else [level for level in levels if isinstance(level, float)]


def wild_rows(table: Table) -> list[int]:
    """The rows with a value so far out that columns which share it seem to be copies."""
    with_values = table.values[:, ~np.isnan(table.values).all(axis=0)]
    low, high = np.nanquantile(with_values, [0.1, 0.9], axis=0, method="nearest")
    wild = (np.abs(with_values - low) > _WILD * (high - low)) & (high > low)
    return np.flatnonzero(wild.sum(axis=1) > 1).tolist()
