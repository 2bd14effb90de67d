"""Writes an Excel workbook. Text goes into text cells, so none of it becomes a formula."""

import re
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import BinaryIO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError, FileSizeError

from tetradic import InputError, Inputs
from tetradic_plugins.tables.writing import worksheet_rows

# What XML cannot hold, what Excel takes for an escaped character, and XlsxWriter for rich text.
_UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_|(?s:^<r>.*</r>$)")
_LONGEST_TEXT = 32767


class _Exact(float):
    """XlsxWriter formats a number to 16 digits, which is one too few to read back unchanged."""

    def __format__(self, _: str) -> str:
        return float.__repr__(self)


def write_workbook(content: Inputs, file: BinaryIO) -> None:
    with TemporaryDirectory() as folder:
        packed = BytesIO()  # XlsxWriter leaves its archive open if a write fails
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        sheet = book.add_worksheet("data")
        for row, cells in enumerate(worksheet_rows(content)):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    if len(cell) > _LONGEST_TEXT or _UNFIT.search(cell):
                        raise InputError(f"a cell cannot hold {cell[:40]!r}. Save as .csv.")
                    sheet.write_string(row, column, cell)
                elif cell is not None and cell == cell:
                    sheet.write_number(row, column, _Exact(cell))
        try:
            book.close()
        except FileSizeError:
            raise InputError("these are too many cells for a workbook. Save as .csv.") from None
        except FileCreateError as error:
            raise error.args[0] from None
    file.write(packed.getbuffer())
