"""A time series as a table with columns for its own past."""

from collections.abc import Collection

import attrs
import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.data.checks.row_order import refuse_disorder, warn_of_units
from tetradic.data.row_labels import sort_keys
from tetradic.data.series import Series
from tetradic.data.sheet import Sheet
from tetradic.data.table import ROW_LABELS, Table
from tetradic.errors import InputError
from tetradic.graph.lags import Lags, lagged_name
from tetradic.running import current

MOST_CELLS = 2**28
"""In a lagged table."""


def earlier_rows(
    raw: Sheet | Table, series: Series, lags: int, dropped: Collection[str] = ()
) -> Ints:
    """For each lag from 0 and each row, the row that many steps before it, or else −1."""
    sheet = raw if isinstance(raw, Sheet) else Sheet.of_table(raw)
    if sheet.weights is not None:
        raise InputError("counts have no order in time. Give the rows themselves.")
    if lags >= sheet.rows or (lags + 1) * sheet.rows * len(sheet.names) > MOST_CELLS:
        raise InputError(f"{lags} lags are too many for {sheet.rows} rows. Ask for fewer.")
    unit = np.zeros(sheet.rows) if series.unit is None else sort_keys(sheet, series.unit)
    time = unit if series.time is None else sort_keys(sheet, series.time, in_time=True)
    order = np.lexsort((time, unit))
    follows = np.diff(unit[order]) == 0
    if series.time is not None:
        follows &= _consecutive(np.diff(time[order]), follows, order, series.time)
    else:
        names = [name for name in sheet.names if name != series.unit and name not in dropped]
        refuse_disorder(sheet, names, order[:-1][follows], order[1:][follows])
    if series.unit is None:
        warn_of_units(sheet)
    before = np.full(sheet.rows + 1, -1)  # the last entry keeps −1 at −1
    before[order[1:][follows]] = order[:-1][follows]
    rows = [np.arange(sheet.rows)]
    for _ in range(lags):
        rows.append(before[rows[-1]])
    return np.array(rows)


def _consecutive(gaps: Floats, same_unit: Bools, order: Ints, name: str) -> Bools:
    """Whether each row is one step after the last. A gap well above the usual one skips steps."""
    if (repeated := same_unit & (gaps == 0)).any():
        first, second = order[repeated.argmax() :][:2] + 1
        raise InputError(
            f"rows {first} and {second} have the same '{name}'. "
            "If they belong to different series, name that column with --unit."
        )
    step = np.quantile(gaps[same_unit], 0.5, method="lower") if same_unit.any() else 0
    if skips := int((same_unit & (gaps > 1.5 * step)).sum()):
        current().warn(f"'{name}' skips steps in {skips} places. No lag reaches across those.")
    return gaps <= 1.5 * step


def shifted(table: Table, rows: Ints) -> Table:
    """The table beside its earlier rows. Row −1 is missing."""
    numbers = np.vstack([table.numbers, np.full((1, table.numbers.shape[1]), np.nan)])
    codes = np.hstack([table.codes, np.full((len(table.codes), 1), -1, np.int16)])
    lags = range(len(rows))
    labels = {key: x.take(rows[0]) for key in ROW_LABELS if (x := getattr(table, key)) is not None}
    return attrs.evolve(
        table,
        **labels,
        lags=Lags.of(table.names, len(rows) - 1),
        names=tuple(lagged_name(name, lag) for lag in lags for name in table.names),
        levels=table.levels * len(rows),
        numbers=np.hstack([numbers[taken] for taken in rows]),
        codes=np.vstack([codes.take(taken, axis=1) for taken in rows]),
        ordinal=frozenset(lagged_name(name, lag) for lag in lags for name in table.ordinal),
    )
