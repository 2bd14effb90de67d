"""Reads a column of text as numbers or as categories, and refuses what is neither."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.cells import MISSING, decimal_mark, number_in, tidy
from tetradic.data.checks.remarks import flag
from tetradic.data.sheet import Coded, Sheet
from tetradic.data.table import Level
from tetradic.errors import InputError, listed

MOST_CODES = 5
"""Whole numbers with at most this many values are codes for categories."""

_SCALES = (
    "none, very low, low, medium, mid, middle, moderate, high, very high",
    "small, medium, large",
    "none, mild, moderate, severe",
    "never, rarely, sometimes, often, always",
    "poor, fair, good, very good, excellent",
    "strongly disagree, disagree, neutral, agree, strongly agree",
)


def cleaned(column: Coded, marks: Collection[str], declared: bool) -> Coded:
    """With the marks of missing values as gaps. Declared levels stay, and keep their order."""
    if declared and not marks:
        return column
    gaps = {*marks, *(() if declared else MISSING), *map(number_in, marks)}
    labels = [
        tidy(label) if isinstance(label, str) and not declared else label for label in column.labels
    ]
    order = [label for label in dict.fromkeys(labels) if label not in gaps]
    if not declared:
        order.sort(key=lambda label: (isinstance(label, str), label))
    return column.relabelled(labels, order)


def label_values(sheet: Sheet, name: str, column: Coded, decimal: str) -> Floats:
    """The number that each label shows, or NaN for a word."""
    texts = [label for label in column.labels if isinstance(label, str)]
    mark = decimal_mark(texts[:: len(texts) // 2000 + 1]) or decimal or sheet.decimal
    values = np.array(
        [number_in(x, mark or ".") if isinstance(x, str) else x for x in column.labels], np.float64
    )
    for code, label in enumerate(() if mark else column.labels):
        other = number_in(label, ",") if isinstance(label, str) else None
        if other is not None and other != values[code] and not np.isnan(values).any():
            raise sheet.error(
                f"'{label}' may be {values[code]:g} or {other:g}. "
                "Say which with --decimal point or --decimal comma.",
                name,
                np.argmax(column.codes == code),
            )
    shares = np.array([isinstance(x, str) and "%" in x for x in column.labels], bool)
    plain = ~shares & ~np.isnan(values) & (values != 0)
    if shares.any() and plain.any():  # 12% beside 0.12 or beside 12: their scales are unknown
        values[shares if shares.sum() <= plain.sum() else plain] = np.nan
    return values


def has_strays(column: Coded, values: Floats) -> bool:
    """Whether these are numbers with some words among them, and not categories such as 1, 2, 3+."""
    if (words := np.isnan(values)).all():
        return False
    counts = column.counts
    numbers, strays = counts[~words].sum(), counts[words].sum()
    if (~words).sum() > MOST_CODES and ((~words).sum() > words.sum() or numbers > strays):
        return True
    return bool(strays <= max(numbers / 20, min(2, numbers / 5)))


def stray_error(sheet: Sheet, name: str, column: Coded, values: Floats) -> InputError:
    words = np.append(np.isnan(values), False)[column.codes]
    row = np.argmax(words)
    word, others = str(column.labels[column.codes[row]])[:60], words.sum() - 1
    more = f", nor are {others} more cells of the column" if others else ""
    return sheet.error(
        f"'{word}' is not a number{more}. Correct it, or use --missing {shlex.quote(word)}, "
        f"{flag('discrete', [name])} or {flag('drop', [name])}.",
        name,
        row,
    )


def refuse_respellings(sheet: Sheet, name: str, column: Coded) -> None:
    """Refuse categories that differ only in letter case, letter width or a final period."""
    keys = [
        unicodedata.normalize("NFKC", str(label)).casefold().removesuffix(".")
        for label in column.labels
    ]
    seen: dict[str, Level] = {}
    for code in np.argsort(-column.counts, kind="stable") if len(set(keys)) < len(keys) else ():
        label, key = column.labels[code], keys[code]
        if seen.setdefault(key, label) != label:
            raise sheet.error(
                f"'{label}' looks like another spelling of '{seen[key]}'. Spell them alike, "
                f"or use {flag('discrete', [name])} if they are different categories.",
                name,
                np.argmax(column.codes == code),
            )


def in_order(name: str, column: Coded, given: Sequence[str], source: str) -> Coded:
    """The levels of an ordinal variable, from lowest to highest."""
    labels = {str(label): label for label in column.labels}
    if given:
        if absent := [label for label in labels if label not in given]:
            raise InputError(f"the order of '{name}' lacks {listed(absent)}. Add them.", source)
        order = [labels[label] for label in dict.fromkeys(given) if label in labels]
        return column.relabelled(column.labels, order)
    if (ranks := _ranks(list(labels))) is not None:
        order = [labels[label] for label in sorted(labels, key=ranks.__getitem__)]
        return column.relabelled(column.labels, order)
    if len(labels) > 2:
        example = flag("ordinal", [f"{name}={'<'.join(list(labels)[:12])}"])
        raise InputError(f"the order of '{name}' is unknown. Give it, as in {example}.", source)
    return column


def _ranks(labels: Sequence[str]) -> dict[str, float] | None:
    """The order that words show by a familiar scale, or by the number that each begins with."""
    for scale in (scale.split(", ") for scale in _SCALES):
        if all(label.lower() in scale for label in labels):
            return {label: scale.index(label.lower()) for label in labels}
    starts = {label: re.fullmatch(r"(\d+)(?:[-–]\d+|\+|[.:)] \D+)?", label) for label in labels}
    ranks = {label: float(start[1]) for label, start in starts.items() if start}
    return ranks if len(set(ranks.values())) == len(labels) else None
