"""Workbooks. The first sheet that holds a table is laid out and read as delimited text is."""

import zipfile
from pathlib import Path
from typing import TYPE_CHECKING

import fastexcel
import polars as pl

from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs
from tetradic.io.exporting import TextReader
from tetradic.io.text import MOST_TEXT_BYTES
from tetradic.running import current
from tetradic_plugins.tables.delimited import sheet_of

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def read(path: Path) -> Inputs:
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_TEXT_BYTES:
                    raise InputError("it unpacks to over 2 GB. Save it as CSV.", str(path))
        book = fastexcel.read_excel(path.read_bytes())
        name, cells = _first_table(book, path)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"it is not a readable workbook ({reason}). Save it again.", str(path)
        ) from None
    if others := [other for other in book.sheet_names if other != name]:
        current().warn(f"Read the sheet '{name}' of {path}, and not {listed(others)}.")
    text = cells.write_csv(separator="\t", include_header=False)
    for reader in current().registry.all(TextReader):
        if reader.recognises(text[: 1 << 16]):
            return reader().parse(text, str(path))
    return Inputs(sheet_of(iter([text.encode()]), len(text), path, "\t"))


def _first_table(book: "ExcelReader", path: Path) -> tuple[str, pl.DataFrame]:
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.width > 1 and sheet.height > 1 and sheet.visible == "visible":
            # As text, numbers come rounded to nine places; as floats, dates come as numbers.
            floats = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
            return name, pl.DataFrame(map(_exact, sheet.to_polars(), floats))
    raise InputError("no sheet holds a table of several rows and columns.", str(path))


def _exact(texts: pl.Series, floats: pl.Series) -> pl.Series:
    rounded = (texts.cast(pl.Float64, strict=False) != floats).fill_null(False)
    return floats.cast(pl.String).zip_with(rounded, texts.str.replace_all(r"\s", " "))
