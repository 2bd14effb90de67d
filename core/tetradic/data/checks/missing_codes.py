"""Refuses numbers such as -99 that probably stand for a missing value."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.checks.remarks import flag
from tetradic.data.selection import Marks
from tetradic.data.sheet import Sheet, whole
from tetradic.data.table import Table
from tetradic.errors import listed

_NINES = [10**digits - 1 for digits in range(2, 11)]
_CODES = frozenset(
    [-9, -77, -88, -97, -98, -99.9, -99.99, -777, -888, -998, -999.9, -999.99, 998]
    + [sign * nines for nines in _NINES for sign in (1, -1)]
)
_COMPANIONS = frozenset([-8, -7, 77, 88, 97, 98, 777, 888, 997, 9997, 9998])
"""These count as codes only beside one of the others."""
_WRITTEN = {form: code for code in _CODES | _COMPANIONS for form in (code, str(code))}
_NO_ANSWER = re.compile(
    r"(?i)\b(do(n.?t| not) know|refus(ed|al)|no (answer|response)|not (applicable|a(sk|nswer)ed"
    r"|ascertained|stated)|inapplicable|prefer not)\b|^\W*(dk|n/?a|iap|missing|skipped)\W*$"
)


def refuse_missing_codes(table: Table, sheet: Sheet, real: Marks) -> None:
    """The `real` values are known to be no such codes."""
    found: dict[str, list[float]] = {}
    first = 0
    for name in _suspects(table, sheet):
        values, meanings = _values(table.select([name])), sheet.value_labels.get(name, {})
        codes = set(_codes(values, table.weights, meanings)).difference(real.numbers(name))
        if codes:
            first = first if found else int(np.isin(values, list(codes)).argmax())
            found[name] = sorted(map(whole, codes))
    if not found:
        return
    shown = [
        f"{code}" + (f' ("{meaning}")' if meaning else "") + f" in {name}"
        for name, codes in found.items()
        for code in codes
        for meaning in [sheet.value_labels.get(name, {}).get(code)]
    ]
    marks = flag("missing", _marks(table, found)).removeprefix("--missing ")
    raise sheet.error(
        f"{listed(shown)} {'look like codes' if len(shown) > 1 else 'looks like a code'} for a "
        f"missing value. Use --missing {marks}, or for real values, --not-missing {marks}.",
        next(iter(found)),
        first,
    )


def _marks(table: Table, found: Mapping[str, list[float]]) -> Iterator[str]:
    """Each code alone, or with its columns if it is an ordinary value of another."""
    for code in sorted({code for codes in found.values() for code in codes}):
        names = [name for name in found if code in found[name]]
        holders = (table.numbers == code).any(axis=0).sum()
        holders += sum(code in levels or str(code) in levels for levels in table.levels if levels)
        yield from [f"{name}={code}" for name in names] if holders > len(names) else [str(code)]


def _suspects(table: Table, sheet: Sheet) -> list[str]:
    """The columns with value labels, or a code among their categories or at an end."""
    suspects = [v for v, x in enumerate(table.levels) if x and not _WRITTEN.keys().isdisjoint(x)]
    suspects += [v for v, name in enumerate(table.names) if name in sheet.value_labels]
    numbers = table.numbers
    for extreme, nearest in ((np.fmin, -9), (np.fmax, 99)):
        if extreme.reduce(numbers, None, initial=0) / nearest >= 1:
            coded = np.array([end in _CODES for end in extreme.reduce(numbers, 0).tolist()])
            suspects += np.flatnonzero(~table.is_discrete)[coded].tolist()
    return [table.names[v] for v in sorted(set(suspects))]


def _values(one: Table) -> Floats:
    """A table's only column as numbers. Words count as 0."""
    if (levels := one.levels[0]) and any(isinstance(level, str) for level in levels):
        scale = [_WRITTEN.get(level, 0) for level in levels]
        return np.asarray(np.array([*scale, np.nan])[one.codes[0]])
    return one.values[:, 0]


def _codes(values: Floats, weights: Floats | None, meanings: Mapping[float, str]) -> list[float]:
    """Those whose label says so, and the customary or labelled ones that lie far from the rest."""
    distinct, places = np.unique(values, return_inverse=True)
    counts, present = np.bincount(places, weights), distinct == distinct
    distinct, counts = distinct[present], counts[present]
    labelled = np.isin(distinct, list(meanings))
    said = [code for code in distinct[labelled].tolist() if _NO_ANSWER.search(meanings[code])]
    customary = np.isin(distinct, list(_CODES))
    leading = customary | (labelled & ((~labelled).sum() > 2))
    suspect = leading | np.isin(distinct, list(_COMPANIONS))
    if not len(rest := distinct[~suspect]):
        return said
    low, high = rest[0], rest[-1]
    gap = np.maximum(low - distinct, distinct - high)
    far = gap > (high - low) * np.where((distinct > 999) & ~labelled, 3, 0.5)  # or else a ceiling
    apart = suspect & (far | ((distinct < 0) & (low >= 0)))
    # A single value of 99 may be real, unless it is wildly out.
    sure = (counts > 1) | labelled | ((gap > 10 * (high - low)) & (len(rest) > 2))
    return said + (distinct[apart].tolist() if (apart & leading & sure).any() else [])
