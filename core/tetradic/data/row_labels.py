"""Reads the columns that give each row its group, its unit and its time."""

import numpy as np

from tetradic.arrays import Floats
from tetradic.data import labels
from tetradic.data.cells import number_in
from tetradic.data.sheet import Coded, Column, Sheet, whole
from tetradic.data.table import RowLabels
from tetradic.errors import InputError, unknown


def row_labels(sheet: Sheet, name: str, in_time: bool) -> RowLabels:
    """A column's distinct values in order, and each row's place among them."""
    column = label_column(sheet, name, in_time)
    keys = _keys(sheet, name, column, in_time)
    distinct, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    if isinstance(column, Coded):
        return RowLabels(name, tuple(column.labels[code] for code in column.codes[first]), codes)
    return RowLabels(name, tuple(map(whole, distinct.tolist())), codes)


def sort_keys(sheet: Sheet, name: str, in_time: bool = False) -> Floats:
    """A column as numbers to sort by."""
    return _keys(sheet, name, label_column(sheet, name, in_time), in_time)


def label_column(sheet: Sheet, name: str, in_time: bool) -> Column:
    """Labels stay text, unless numbers say just the same."""
    if name not in sheet.names:
        raise unknown("column", name, sheet.names)
    if not isinstance(column := (sheet if in_time else sheet.spelt([name])).column(name), Coded):
        return column
    column = labels.cleaned(column, [], sheet.roles.get(name) in ("discrete", "ordinal"))
    values = np.array([number_in(str(label)) for label in column.labels], np.float64)
    if in_time or not np.isfinite(values).all():
        return column
    if labels.change_as_numbers(column, values):
        return labels.by_value(column)
    return np.asarray(np.append(values, np.nan)[column.codes])


def _keys(sheet: Sheet, name: str, column: Column, in_time: bool) -> Floats:
    if isinstance(column, Coded):
        texts = list(map(str, column.labels))
        try:
            order = _time_order(texts) if in_time else np.arange(len(texts), dtype=np.float64)
        except ValueError:
            raise InputError(f"'{name}' must hold numbers, or dates like 2024-01-31.") from None
        column = np.append(order, np.nan)[column.codes]
    if (gaps := np.isnan(column)).any():
        raise sheet.error(
            "the row has no place in a series or a group. Fill this in.", name, gaps.argmax()
        )
    return column


def _time_order(labels: list[str]) -> Floats:
    try:
        return np.array(labels, np.float64)
    except ValueError:
        return np.array(labels, "datetime64[us]").astype(np.float64)
