"""Finds numbers such as -99 that probably stand for a missing value."""

from collections.abc import Iterator

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.checks.remarks import Remark
from tetradic.data.table import Level, Table
from tetradic.errors import listed

_CODES = (-999, -99, -9, 99, 999)
_WRITTEN: dict[Level, int] = {form: code for code in _CODES for form in (code, str(code))}


def missing_codes(table: Table) -> dict[str, list[int]]:
    """The variables that repeat a customary code far from their other values, with the codes."""
    found = {}
    for column in _suspects(table):
        one = table.select([table.names[column]])
        values, levels = one.values[:, 0], table.levels[column]
        if levels and any(isinstance(level, str) for level in levels):
            scale = [_WRITTEN.get(level, 0) for level in levels]
            values = np.array([*scale, np.nan])[one.codes[0]]
        if codes := list(_isolated(values, table.weights)):
            found[one.names[0]] = codes
    return found


def missing_code_advice(table: Table) -> Iterator[Remark]:
    if found := missing_codes(table):
        codes = sorted({code for own in found.values() for code in own})
        places = listed(f"{name} ({', '.join(map(str, own))})" for name, own in found.items())
        option = f"--missing{'=' if len(codes) > 1 else ' '}{','.join(map(str, codes))}"
        message = (
            f"These look like codes for missing values, but were read as data: {places}. "
            f"If they are, use {option}, which applies to every column."
        )
        yield Remark("advice", "missing-code", tuple(found), message)


def _suspects(table: Table) -> list[int]:
    """The columns with a code among their categories or at an end of their range."""
    suspects = [v for v, x in enumerate(table.levels) if x and not _WRITTEN.keys().isdisjoint(x)]
    numbers = table.numbers
    for extreme, nearest in ((np.fmin, -9), (np.fmax, 99)):
        if extreme.reduce(numbers, None, initial=0) / nearest >= 1:
            ends = extreme.reduce(numbers, 0)
            coded = (ends[:, None] == _CODES).any(axis=1)
            suspects += np.flatnonzero(~table.is_discrete)[coded].tolist()
    return sorted(set(suspects))


def _isolated(values: Floats, weights: Floats | None) -> Iterator[int]:
    """The codes that recur beyond half the others' range, or are the only negative values."""
    hits = {code: values == code for code in _CODES}
    rest = values[~np.logical_or.reduce([np.isnan(values), *hits.values()])]
    if not len(rest):
        return
    low, high = rest.min(), rest.max()
    for code, rows in hits.items():
        apart = max(low - code, code - high) > (high - low) / 2 or code < 0 <= low
        if apart and (rows.sum() if weights is None else weights @ rows) > 1:
            yield code
