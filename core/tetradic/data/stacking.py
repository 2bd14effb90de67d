"""Several tables with the same columns as one, with a column that says where each row is from."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from tetradic.data.cells import is_number
from tetradic.data.sheet import LINES_PER_FILE, Coded, Column, Role, Sheet
from tetradic.data.table import Level
from tetradic.errors import InputError, listed


def stacked(sheets: Sequence[Sheet], labels: Sequence[str], origin: str | None) -> Sheet:
    """The column named `origin`, if there is to be one, holds each table's label."""
    places = [sheet.source or f"table {label}" for sheet, label in zip(sheets, labels, strict=True)]
    names = list(sheets[0].names)
    for sheet, place in zip(sheets, places, strict=True):
        if sorted(sheet.names) != sorted(names):
            odd = listed(sorted({*names} ^ {*sheet.names})) or "a repeated name"
            raise InputError(f"it differs from {places[0]} in {odd}. Give both the same.", place)
    marks = {sheet.decimal for sheet in sheets if _has_marked_text(sheet)}
    if len(marks) > 1:
        raise InputError("these use different decimal marks. Save them alike.", listed(places))
    columns = [_joined([sheet.column(name) for sheet in sheets]) for name in names]
    roles: dict[str, Role] = {k: v for sheet in reversed(sheets) for k, v in sheet.roles.items()}
    sizes = [sheet.rows for sheet in sheets]
    files = np.repeat(np.arange(len(sheets)), sizes)
    if origin is not None:
        names, columns = [*names, origin], [*columns, Coded(labels, files)]
        roles[origin] = "discrete"
    lines = [np.arange(1, s.rows + 1) if s.lines is None else s.lines for s in sheets]
    weights = [np.ones(s.rows) if s.weights is None else s.weights for s in sheets]
    return Sheet.of_columns(
        names,
        columns,
        roles=roles,
        source=listed(places),
        files=tuple(places),
        lines=files * LINES_PER_FILE + np.concatenate(lines),
        decimal=min(marks, default=""),
        weights=None if all(s.weights is None for s in sheets) else np.concatenate(weights),
        notes=tuple(note for sheet in sheets for note in sheet.notes),
        value_labels={k: v for sheet in sheets for k, v in sheet.value_labels.items()},
        reread=partial(_spelt, tuple(sheets), tuple(labels)),
    )


def _spelt(
    sheets: Sequence[Sheet], labels: Sequence[str], names: Collection[str], _: bool
) -> Sheet | None:
    again = [sheet.spelt(names) for sheet in sheets]
    return None if again == list(sheets) else stacked(again, labels, None)


def _has_marked_text(sheet: Sheet) -> bool:
    texts = (x for column in sheet.coded.values() for x in column.labels if isinstance(x, str))
    return any(("," in text or "." in text) and is_number(text) for text in texts)


def _joined(parts: Sequence[Column]) -> Column:
    numbers = [part for part in parts if not isinstance(part, Coded)]
    if len(numbers) == len(parts):
        return np.concatenate(numbers)
    coded = [part if isinstance(part, Coded) else Coded.of_numbers(part) for part in parts]
    order: list[Level] = list(dict.fromkeys(label for part in coded for label in part.labels))
    codes = [part.relabelled(part.labels, order).codes.astype(np.int32) for part in coded]
    return Coded(order, np.concatenate(codes))
