"""What exporters of tables share: data as a run of frames, and delimited text."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from tetradic.data.cells import MISSING, is_number, number_in, tidy
from tetradic.data.covariance import Covariance
from tetradic.data.labels import MOST_CODES
from tetradic.data.preparation import typed
from tetradic.data.read_options import ReadOptions
from tetradic.data.selection import CELL_COUNT
from tetradic.data.table import Level, Table
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.models.simulation.sampling import Sample

if TYPE_CHECKING:
    import polars as pl

LABEL_COLUMN = "variable"
SIZE_ROW = "sample size"


def blocks_of(data: Any) -> Iterator[Table]:
    """Rows of data as typed tables, of which only one need be in memory."""
    if isinstance(data, Sample):
        return data.blocks()
    return iter([data if isinstance(data, Table) else typed(data, ReadOptions())])


def frames_of(content: Inputs, typeless: bool = False) -> Iterator[pl.DataFrame]:
    """Rows, cell counts, a covariance matrix or a study's table.

    A `typeless` format has only its cells to show what a column is, and may not hold every label.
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
        for table in blocks_of(data):
            _refuse_name(CELL_COUNT, table.names)
            if typeless and all(map(is_number, table.names)):
                raise InputError(
                    "names that are all numbers would read back as data. Save as .dat."
                )
            columns = [_column(table, v, typeless) for v in range(len(table.names))]
            if table.weights is not None:
                columns.append(pl.Series(CELL_COUNT, table.weights.astype(np.int64)))
            yield pl.DataFrame(dict(zip([*table.names, CELL_COUNT], columns, strict=False)))


def _column(table: Table, v: int, typeless: bool) -> pl.Series:
    import polars as pl

    name, levels, place = table.names[v], table.levels[v], table.places[v]
    if levels is None:
        return pl.Series(name, table.numbers[:, place], nan_to_null=True)
    labels = [str(level) for level in levels]
    whole = all(type(level) is int and abs(level) < 2**53 for level in levels)
    if typeless:
        _refuse_lost_labels(name, levels)
    if whole and (typeless or len(levels) <= MOST_CODES):
        values = pl.Series(name, [*levels, None], pl.Int64)
    else:
        values = pl.Series(name, [*labels, None], pl.Enum(labels))
    return values.gather(table.codes[place].astype(np.int32))  # −1, a gap, takes the last


def _refuse_name(reserved: str, names: tuple[str, ...]) -> None:
    if reserved in names:
        raise InputError(f"a table gives '{reserved}' a meaning of its own. Save as .dat.")


def _refuse_lost_labels(name: str, levels: tuple[Level, ...]) -> None:
    texts = [tidy(str(level)) for level in levels]
    if gaps := MISSING.intersection(texts):
        lost = f"the category '{min(gaps)}' of '{name}' would read back as a missing value"
    elif len({text if (x := number_in(text)) is None else x for text in texts}) < len(texts):
        lost = f"two categories of '{name}' would read back as one"
    else:
        return
    raise InputError(f"{lost}. Save as .parquet or .dat.")
