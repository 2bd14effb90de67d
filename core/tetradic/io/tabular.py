"""What exporters of tables share: data as a run of frames, and delimited text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tetradic.data.cells import MISSING, is_number, number_in, tidy
from tetradic.data.checks.counts import CELL_COUNT, ROW_CASES, are_cells
from tetradic.data.checks.remarks import flag
from tetradic.data.covariance import Covariance
from tetradic.data.labels import MOST_CODES
from tetradic.data.preparation import typed
from tetradic.data.read_options import ReadOptions
from tetradic.data.sheet import EXACT_WHOLE, Sheet
from tetradic.data.table import Level, Table
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.models.simulation.sampling import Sample
from tetradic.running import current

if TYPE_CHECKING:
    import polars as pl

LABEL_COLUMN = "variable"
SIZE_ROW = "sample size"


def blocks_of(data: Any) -> Iterator[Table]:
    """Rows of data as typed tables, of which only one need be in memory."""
    if isinstance(data, Sample):
        return data.blocks()
    return iter([data if isinstance(data, Table) else typed(data, ReadOptions(), questions=False)])


def frames_of(
    content: Inputs, typeless: bool = False, types: dict[str, Any] | None = None
) -> Iterator[pl.DataFrame]:
    """Rows, cell counts, a covariance matrix or a study's table.

    A `typeless` format has only its cells to show what a column is, and may not hold every label.
    `types` is filled with each column's type and levels, for a format that records them; a
    typeless one does so only for whole numbers.
    """
    import polars as pl

    data = content.data
    if data is None:
        yield content.result.to_frame()
    elif isinstance(data, Covariance):
        _refuse_name(LABEL_COLUMN, data.names)
        _refuse_name(SIZE_ROW, data.names)
        cells = np.vstack([data.matrix, np.full(len(data.names), data.n)])
        labels = pl.Series(LABEL_COLUMN, [*data.names, SIZE_ROW])
        yield pl.DataFrame([labels, *map(pl.Series, data.names, cells.T)])
    else:
        for number, table in enumerate(blocks_of(data)):
            if not number:
                _check(table, typeless, types)
            columns = {name: _column(table, v) for v, name in enumerate(table.names)}
            if table.weights is not None:
                name = CELL_COUNT if are_cells(Sheet.of_table(table), table.names) else ROW_CASES
                columns[name] = pl.Series(table.weights.astype(np.int64))
            yield pl.DataFrame(columns)


def _column(table: Table, v: int) -> pl.Series:
    """Without a name, since Polars takes one such as ^a$ for a pattern."""
    import polars as pl

    levels, place = table.levels[v], table.places[v]
    if levels is None:
        return pl.Series(table.numbers[:, place], nan_to_null=True)
    labels = [str(level) for level in levels]
    if all(type(level) is int and abs(level) < EXACT_WHOLE for level in levels):
        values = pl.Series([*levels, None], dtype=pl.Int64)
    else:
        values = pl.Series([*labels, None], dtype=pl.Enum(labels))
    return values.gather(table.codes[place].astype(np.int32))  # −1, a gap, takes the last


def _check(table: Table, typeless: bool, types: dict[str, Any] | None) -> None:
    _check_names(table, typeless)
    for v, name in enumerate(table.names):
        levels = table.levels[v] or ()
        if types is not None:
            types[name] = table.type_of(v), table.levels[v]
        if typeless:
            _check_labels(name, levels)
            if types is None or any(type(level) is not int for level in levels):
                _check_type(table, v)


def _check_names(table: Table, typeless: bool) -> None:
    _refuse_name(ROW_CASES, table.names)
    if CELL_COUNT in table.names:
        others = [name for name in table.names if name != CELL_COUNT]
        if table.weights is not None or are_cells(Sheet.of_table(table), others):
            _refuse_name(CELL_COUNT, table.names)
    if typeless and all(map(is_number, table.names)):
        raise InputError("names that are all numbers would read back as data. Save as .dat.")


def _refuse_name(reserved: str, names: tuple[str, ...]) -> None:
    if reserved in names:
        raise InputError(f"a table gives '{reserved}' a meaning of its own. Save as .dat.")


def _check_type(table: Table, v: int) -> None:
    """Refuse to lose an order. Say if the same cells will need an option to mean the same."""
    name, levels = table.names[v], table.levels[v] or ()
    if name in table.ordinal:
        raise InputError(
            f"this format cannot hold the order of '{name}'. Save as .parquet or .dat, "
            f"or give the order up with {flag('discrete', [name])}."
        )
    codes = len(levels) <= MOST_CODES and all(str(x).lstrip("-").isdecimal() for x in levels)
    if not codes and len(levels) <= table.n / 2 and all(is_number(str(x)) for x in levels):
        current().warn(
            "This format does not say which numbers are categories. Name them with --discrete "
            "when you read the file, or save as .parquet or .dat."
        )


def _check_labels(name: str, levels: tuple[Level, ...]) -> None:
    texts = [tidy(str(level)) for level in levels]
    values = [None] if all(map(str.isdecimal, texts)) else [*map(number_in, texts)]
    if gaps := MISSING.intersection(texts):
        lost = f"the category '{min(gaps)}' of '{name}' would read back as a missing value"
    elif len(set(texts if None in values else values)) < len(texts):
        lost = f"two categories of '{name}' would read back as one"
    else:
        return
    raise InputError(f"{lost}. Save as .parquet or .dat.")
