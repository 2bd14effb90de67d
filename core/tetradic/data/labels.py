"""Reads a column of text as numbers or as categories, and refuses what is neither."""

import re
import shlex
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.cells import MISSING, decimal_mark, number_in, tidy
from tetradic.data.checks.remarks import flag
from tetradic.data.sheet import EXACT_WHOLE, Coded, Sheet, whole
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
_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)([.,]0*)?")
_RANGE = re.compile(
    r"(?i)(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>|over|above|more than)|>=|≥)?"
    r" ?[$€£¥]?(?P<start>\d+(?:,\d{3})*(?:\.\d+)?)"
    r"(?: ?(?:[-–]|to) ?<?[$€£¥]?[\d,.]+| ?\+"
    r"| (?:or|and) (?:more|over|above|older|less)|[.:)] \D+)?"
)


def cleaned(column: Coded, marks: Collection[str], declared: bool) -> Coded:
    """With the marks of missing values as gaps. Declared levels stay, and keep their order."""
    if declared and not marks:
        return column
    numbers = {number_in(mark) for mark in marks} - {None}
    gaps = {*marks, *(() if declared else MISSING), *numbers}
    labels = [
        tidy(label) if isinstance(label, str) and not declared else label for label in column.labels
    ]
    if numbers:  # -99.0 is -99 too
        gaps.update(x for x in labels if isinstance(x, str) and number_in(x) in numbers)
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
    if not np.isnan(values).any():
        _refuse_currencies(sheet, name, column, "".join(texts))
    shares = np.array([isinstance(x, str) and "%" in x for x in column.labels], bool)
    plain = ~shares & ~np.isnan(values) & (values != 0)
    if shares.any() and plain.any():  # 12% beside 0.12 or beside 12: their scales are unknown
        values[shares if shares.sum() <= plain.sum() else plain] = np.nan
    return values


def _refuse_currencies(sheet: Sheet, name: str, column: Coded, text: str) -> None:
    if len(signs := [sign for sign in "$€£¥" if sign in text]) > 1:
        marked = np.array([[s in str(x) for s in signs] for x in (*column.labels, "")])
        rows = marked[column.codes]
        raise sheet.error(
            f"the column mixes {listed(signs)}. Convert it to one currency, "
            f"or use {flag('drop', [name])}.",
            name,
            rows.argmax(axis=0).max(),
        )


def as_text(column: Coded) -> Coded:
    """With every label as text, so that 1 and "1" are one."""
    texts = [str(label) for label in column.labels]
    return column.relabelled(texts, sorted(set(texts)))


def merge_as_numbers(column: Coded, values: Floats) -> bool:
    """Whether labels that differ in more than a final .0 show the same float."""
    texts = {re.sub(r"^\+|[.,]0+$", "", str(label)) for label in column.labels}
    return len(texts) > len(set(values.tolist()))


def change_as_numbers(column: Coded, values: Floats) -> bool:
    """Whether a label would lose something by becoming a number, as 01 and 1.10 would."""
    shown = zip(column.labels, values.tolist(), strict=True)
    pairs = [(text, value) for text, value in shown if isinstance(text, str)]
    if all(value.is_integer() and _WHOLE.fullmatch(text) for text, value in pairs):
        return any(abs(value) >= EXACT_WHOLE for _, value in pairs)
    return any(text.replace(",", ".") not in (str(v), str(whole(v))) for text, v in pairs)


def by_value(column: Coded) -> Coded:
    """Labels that all show numbers, as text in the order of those."""
    column = as_text(column)
    order = sorted(column.labels, key=lambda x: number_in(str(x)) or number_in(str(x), ",") or 0)
    return column.relabelled(column.labels, order)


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
        given = list(_rejoined(given, labels))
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


def _rejoined(pieces: Sequence[str], labels: Collection[str]) -> Iterator[str]:
    """The labels of an order that was split at each <, although some of them hold one."""
    known = {re.sub(r"\s*<\s*", "<", label): label for label in labels}
    while pieces:
        spans = range(min(len(pieces), 4), 1, -1)
        size = next((size for size in spans if "<".join(pieces[:size]) in known), 1)
        yield known.get("<".join(pieces[:size]), pieces[0])
        pieces = pieces[size:]


def _ranks(labels: Sequence[str]) -> Mapping[str, Any] | None:
    """The order that words show by a familiar scale, or by the number that each begins with."""
    for scale in (scale.split(", ") for scale in _SCALES):
        if all(label.lower() in scale for label in labels):
            return {label: scale.index(label.lower()) for label in labels}
    ranks = {}
    for label in labels:
        if (parts := _RANGE.fullmatch(label)) and (start := number_in(parts["start"])) is not None:
            ranks[label] = start, -1 if parts["below"] else 1 if parts["above"] else 0
    return ranks if len(set(ranks.values())) == len(labels) else None
