"""Writes tables as delimited text, as worksheet rows, or through a Polars sink."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile
from threading import Event
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from tetradic.data.cells import number_in
from tetradic.errors import InputError
from tetradic.inputs import FORMAT_VERSION, Inputs
from tetradic.io.tabular import frames_of
from tetradic.models.simulation.sampling import Sample
from tetradic.results import plain

if TYPE_CHECKING:
    import polars as pl


MOST_SHEET_ROWS = 2**20 - 1
MOST_SHEET_COLUMNS = 2**14
_FORMULA = re.compile(r"'*\s*[=+\-@]")


def rows_in(content: Inputs) -> int:
    """How many rows of data there are, if the content is rows of data."""
    return content.data.n if isinstance(content.data, Sample) else getattr(content.data, "rows", 0)


def worksheet_rows(content: Inputs) -> Iterator[Sequence[str | float | None]]:
    """The names, then each row's cells."""
    if rows_in(content) > MOST_SHEET_ROWS:
        raise InputError(f"a worksheet holds {MOST_SHEET_ROWS} rows. Save as .csv or .parquet.")
    for number, frame in enumerate(frames_of(content, typeless=True)):
        if frame.width > MOST_SHEET_COLUMNS:
            raise InputError(f"a worksheet holds {MOST_SHEET_COLUMNS} columns. Save as .csv.")
        if any(np.isinf(column.to_numpy()).any() for column in frame if column.dtype.is_float()):
            raise InputError("a worksheet cannot hold an infinite number. Save as .csv.")
        if not number:
            yield frame.columns
        for cells in frame.iter_rows():
            # Reading skips an empty row, and one that holds only a comment.
            lone = cells[0] is None or str(cells[0]).startswith("//")
            skipped = lone and cells.count(None) == len(cells) - (cells[0] is not None)
            yield ["NA" if cell is None else cell for cell in cells] if skipped else cells


def write_parquet(content: Inputs, file: BinaryIO) -> None:
    """The frames are produced as Polars consumes them. The file's notes keep the columns' types."""
    from concurrent.futures import ThreadPoolExecutor

    from polars.exceptions import ComputeError
    from polars.io.plugins import register_io_source

    types: dict[str, Any] = {}
    frames, failures, abandoned = frames_of(content, types=types), [], Event()
    first = next(frames)
    notes = {"tetradic": json.dumps({"format_version": FORMAT_VERSION, "types": plain(types)})}

    def source(*_: object) -> Iterator[pl.DataFrame]:
        try:
            yield from takewhile(lambda _: not abandoned.is_set(), chain([first], frames))
        except InputError as error:  # Polars would wrap it in an error of its own
            failures.append(error)

    try:
        with ThreadPoolExecutor(1) as pool:  # leaves this thread free to receive signals
            try:
                frame = register_io_source(source, schema=first.schema)
                pool.submit(lambda: frame.sink_parquet(file, metadata=notes)).result()
            finally:
                abandoned.set()
    except ComputeError as error:  # Polars wraps a full disk too
        if code := re.search(r"os error (\d+)", str(error)):
            raise OSError(int(code[1]), os.strerror(int(code[1]))) from None
        if "transport error" in str(error):
            raise OSError("the device took no more, and may be full") from None
        raise
    if failures:
        raise failures[0]


def write_delimited(content: Inputs, file: BinaryIO, separator: str) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which reading removes."""
    import polars as pl

    for number, frame in enumerate(frames_of(content, typeless=True)):
        if not number:
            names = (_field(name, separator) for name in frame.columns)
            file.write(f"{separator.join(names)}\n".encode())
        frame.columns = list(map(str, range(frame.width)))  # Polars takes ^a$ for a pattern
        frame = pl.DataFrame([c if c.dtype.is_numeric() else _fields(c, separator) for c in frame])
        nulls = pl.all_horizontal(pl.all().is_null()).any()
        empty = min(frame.null_count().row(0)) and frame.select(nulls).item()
        gap = "NA" if empty else ""  # an empty row would be skipped
        frame.write_csv(
            file, include_header=False, separator=separator, quote_style="never", null_value=gap
        )


def _fields(column: pl.Series, separator: str) -> pl.Series:
    import polars as pl

    if not isinstance(column.dtype, pl.Enum):
        column = column.cast(pl.String)
        column = column.cast(pl.Enum(column.drop_nulls().unique()))
    labels = [_field(label, separator) for label in column.dtype.categories]  # type: ignore[attr-defined]
    return pl.Series(column.name, labels, pl.String).gather(column.to_physical())


def _field(text: str, separator: str) -> str:
    """Quoted if any program might split it, since a formula could start at the split."""
    if _FORMULA.match(text) and (number_in(text) is None or not text[1:2].isdecimal()):
        text = f"'{text}"
    if re.search(r'[\s,;|:"#]|//', text) or separator in text:
        return '"' + text.replace('"', '""') + '"'
    return text
