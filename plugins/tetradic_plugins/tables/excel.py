"""Workbooks. The first sheet that holds a table is laid out as delimited text is.

A cell that the workbook stores as a number is never read as text.
"""

import zipfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import attrs
import fastexcel
import numpy as np
import polars as pl

from tetradic.data.cells import decimal_mark, is_number, tidy
from tetradic.data.sheet import Coded, Column, Sheet, whole
from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs
from tetradic.io.exporting import TextReader
from tetradic.io.frames import coded_text
from tetradic.io.text import MOST_TEXT_BYTES
from tetradic.running import current
from tetradic_plugins.tables.column_buffer import ColumnBuffer
from tetradic_plugins.tables.delimited import assembled
from tetradic_plugins.tables.layout import layout_of

if TYPE_CHECKING:
    from fastexcel import ExcelReader

_FIRST_ROWS = 200


def read(path: Path) -> Inputs:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_TEXT_BYTES:
                    raise InputError("it unpacks to over 2 GB. Save it as CSV.", str(path))
        book = fastexcel.read_excel(path.read_bytes())
        name, texts, numbers = _first_table(book, path)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"it is not a readable workbook ({reason}). Save it again.", str(path)
        ) from None
    if others := [other for other in book.sheet_names if other != name]:
        current().warn(f"Read the sheet '{name}' of {path}, and not {listed(others)}.")
    head = _as_text(texts.head(_FIRST_ROWS + _first_filled(texts)))
    for reader in current().registry.all(TextReader):
        if reader.recognises(head[: 1 << 16]):
            return reader().parse(_as_text(texts), str(path))
    return Inputs(_sheet(texts, numbers, head, str(path)))


def _as_text(texts: pl.DataFrame) -> str:
    """Quotes keep a label that begins with // from being taken for a comment."""
    return texts.write_csv(separator="\t", include_header=False, quote_style="non_numeric")


def _first_filled(texts: pl.DataFrame) -> int:
    return int(_filled(texts).any(axis=1).argmax())


def _filled(texts: pl.DataFrame) -> np.ndarray:
    return texts.select(pl.all().is_not_null()).to_numpy()


def _first_table(book: "ExcelReader", path: Path) -> tuple[str, pl.DataFrame, pl.DataFrame]:
    """A sheet's name, every cell as text, and the cells that are stored as numbers."""
    for name in book.sheet_names:
        load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
        sheet = load(dtypes="string")
        if sheet.width > 1 and sheet.height > 1 and sheet.visible == "visible":
            # As text, numbers come rounded to nine places. As floats, dates and text come as
            # numbers too. Only numbers and booleans come as booleans.
            forms = (load(dtypes="float").to_polars(), load(dtypes="boolean").to_polars())
            texts, numbers = zip(*map(_cells, sheet.to_polars(), *forms), strict=True)
            return name, pl.DataFrame(list(texts)), pl.DataFrame(list(numbers))
    raise InputError("no sheet holds a table of several rows and columns.", str(path))


def _cells(texts: pl.Series, floats: pl.Series, truths: pl.Series) -> tuple[pl.Series, pl.Series]:
    shown = texts.cast(pl.Float64, strict=False)
    typed = truths.is_not_null() & shown.is_not_null()
    texts = texts.str.replace_all(r"\s", " ").str.strip_chars().replace("", None)
    rounded = (typed & (shown != floats)).fill_null(False)
    return floats.cast(pl.String).zip_with(rounded, texts), floats.set(~typed, None)


def _sheet(texts: pl.DataFrame, numbers: pl.DataFrame, head: str, source: str) -> Sheet:
    cells, first = _filled(texts), texts.to_series(0)
    remark = first.str.starts_with("//").fill_null(False).to_numpy() & ~cells[:, 1:].any(axis=1)
    lines = head.split("\n")
    head = "\n".join("" if skip else line for line, skip in zip(lines, remark, strict=False))
    layout = layout_of(head, source, "\t")
    width, filled = len(layout.names), cells.any(axis=1)
    below = np.arange(texts.height) >= layout.skip
    kept = below & filled & ~remark
    if layout.header:
        like = (first.fill_null("") == layout.header[0]).to_numpy()
        for row in np.flatnonzero(kept & like).tolist():
            kept[row] = [tidy(cell or "") for cell in texts.row(row)] != layout.header
    rows = np.flatnonzero(kept)
    columns = list(map(_column, texts[rows], numbers[rows]))[:width]
    words = [x for c in columns if isinstance(c, Coded) for x in c.labels[:500] if type(x) is str]
    decimal = decimal_mark(words) if any("," in x and is_number(x) for x in words) else "."
    buffer = ColumnBuffer([i for i, column in enumerate(columns) if not isinstance(column, Coded)])
    buffer.add(columns, rows + 1, 1)
    sheet = assembled(buffer, layout._replace(decimal=decimal), source)
    return attrs.evolve(sheet, empty_lines=tuple((np.flatnonzero(below & ~filled) + 1).tolist()))


def _column(texts: pl.Series, numbers: pl.Series) -> Column:
    if texts.null_count() == numbers.null_count():
        return numbers.to_numpy()
    if numbers.null_count() == len(numbers):
        return coded_text(texts)
    pairs = zip(texts, numbers, strict=True)
    return Coded.of_cells([text if number is None else whole(number) for text, number in pairs])
