"""Reads the columns that give each row its group, its unit and its time."""

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.labels import cleaned
from tetradic.data.sheet import Coded, Sheet, whole
from tetradic.data.table import RowLabels
from tetradic.errors import InputError, unknown


def row_labels(sheet: Sheet, name: str, in_time: bool) -> RowLabels:
    """A column's distinct values in order, and each row's place among them."""
    keys, column = sort_keys(sheet, name, in_time), sheet.column(name)
    distinct, first, codes = np.unique(keys, return_index=True, return_inverse=True)
    if isinstance(column, Coded):
        return RowLabels(name, tuple(column.labels[code] for code in column.codes[first]), codes)
    return RowLabels(name, tuple(map(whole, distinct.tolist())), codes)


def sort_keys(sheet: Sheet, name: str, in_time: bool = False) -> Floats:
    """A column as numbers to sort by."""
    if name not in sheet.names:
        raise unknown("column", name, sheet.names)
    column = sheet.column(name)
    if isinstance(column, Coded):
        labels, codes = cleaned(column, [], declared=False)
        try:
            column = np.append(
                (_time_order if in_time else _any_order)(list(map(str, labels))), np.nan
            )[codes]
        except ValueError:
            raise InputError(f"'{name}' must hold numbers, or dates like 2024-01-31.") from None
    if (gaps := np.isnan(column)).any():
        raise sheet.error(
            "the row has no place in a series or a group. Fill this in.", name, gaps.argmax()
        )
    return column


def _any_order(labels: list[str]) -> Floats:
    return np.argsort(np.argsort(labels)).astype(np.float64)


def _time_order(labels: list[str]) -> Floats:
    try:
        return np.array(labels, np.float64)
    except ValueError:
        return np.array(labels, "datetime64[us]").astype(np.float64)
