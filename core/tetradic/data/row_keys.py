"""Lines up a table of results with the rows of the file that it is about."""

from collections.abc import Collection, Mapping

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.data.row_labels import label_column
from tetradic.data.series import Series
from tetradic.data.sheet import Coded, Sheet
from tetradic.data.table import Table
from tetradic.data.type_inference import ID_NAME


def key_columns(sheet: Sheet, used: Collection[str | None], series: Series) -> dict[str, Coded]:
    """Of the unused columns, those that say which row is which: IDs, names, units and times."""
    keys = {}
    for name in (name for name in sheet.names if name not in used):
        named = name in (series.unit, series.time) or ID_NAME.fullmatch(name)
        column = sheet.column(name)
        if named or isinstance(column, Coded) or _are_distinct_whole(column):
            column = label_column(sheet, name, in_time=False)
            coded = column if isinstance(column, Coded) else Coded.of_numbers(column)
            if named or len(coded.labels) == np.count_nonzero(coded.codes >= 0) > sheet.rows / 2:
                keys[name] = coded
    return keys


def _are_distinct_whole(numbers: np.ndarray) -> bool:
    top = [number for number in numbers[:200].tolist() if number == number]
    return len(set(top)) == len(top) and all(float(number).is_integer() for number in top)


def input_rows(sheet: Sheet) -> Ints:
    """For each row of the file, its place in the sheet, or −1 if it was skipped as empty."""
    rows = np.arange(sheet.rows)
    if sheet.lines is None or not sheet.empty_lines:
        return rows
    return np.insert(rows, np.searchsorted(sheet.lines, sheet.empty_lines), -1)


def with_empty_rows(table: Table, rows: Ints) -> Table:
    if len(rows) == table.rows:
        return table
    full = table.take(rows)
    full.numbers[rows < 0], full.codes[:, rows < 0] = np.nan, -1
    return full


def with_keys(table: Table, keys: Mapping[str, Coded], rows: Ints) -> Table:
    """The table behind these columns. It is only for saving: their codes may exceed 16 bits."""
    keys = {name: column for name, column in keys.items() if name not in table.names}
    if not keys:
        return table
    codes = [np.where(rows < 0, -1, key.codes[rows].astype(np.int32)) for key in keys.values()]
    return attrs.evolve(
        table,
        names=(*keys, *table.names),
        levels=(*(tuple(column.labels) for column in keys.values()), *table.levels),
        codes=np.vstack([*codes, table.codes]),
    )
