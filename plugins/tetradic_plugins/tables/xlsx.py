"""Writes a workbook row by row. Text goes into text cells, so none of it becomes a formula."""

import re
from itertools import chain, islice, product
from string import ascii_uppercase
from typing import BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from tetradic import InputError, Inputs
from tetradic_plugins.tables.writing import worksheet_rows

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats"
_SHEET = "xl/worksheets/sheet1.xml"
_LINK = (
    f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    f'<Relationship Id="rId1" Type="{_RELATIONS}/{{}}" Target="{{}}"/></Relationships>'
)
_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        '<Override PartName="/xl/workbook.xml" '
        f'ContentType="{_TYPE}-officedocument.spreadsheetml.sheet.main+xml"/>'
        f'<Override PartName="/{_SHEET}" '
        f'ContentType="{_TYPE}-officedocument.spreadsheetml.worksheet+xml"/></Types>'
    ),
    "_rels/.rels": _LINK.format("officeDocument", "xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _LINK.format("worksheet", "worksheets/sheet1.xml"),
    "xl/workbook.xml": (
        f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
        '<sheets><sheet name="data" sheetId="1" r:id="rId1"/></sheets></workbook>'
    ),
}
# What XML cannot hold, and what Excel would take for an escaped character.
_UNFIT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_x[0-9A-Fa-f]{4}_")
_LONGEST_TEXT = 32767


def write_workbook(content: Inputs, file: BinaryIO) -> None:
    rows = worksheet_rows(content)
    header = next(rows)
    spellings = chain.from_iterable(product(ascii_uppercase, repeat=k) for k in (1, 2, 3))
    letters = list(map("".join, islice(spellings, len(header))))
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in _PARTS.items():
            archive.writestr(name, _XML + text)
        with archive.open(_SHEET, "w") as part:
            size = part.write(f'{_XML}<worksheet xmlns="{_MAIN}"><sheetData>'.encode())
            for number, cells in enumerate(chain([header], rows), 1):
                row = "".join(
                    f'<c r="{letter}{number}"{_contents(cell)}</c>'
                    for letter, cell in zip(letters, cells, strict=True)
                    if cell is not None and cell == cell
                )
                if (size := size + part.write(f'<row r="{number}">{row}</row>'.encode())) > 2e9:
                    raise InputError("these are too many cells for a workbook. Save as .csv.")
            part.write(b"</sheetData></worksheet>")


def _contents(cell: str | float) -> str:
    if not isinstance(cell, str):
        return f"><v>{+cell!r}</v>"
    if len(cell) > _LONGEST_TEXT or _UNFIT.search(cell):
        raise InputError(f"a cell cannot hold {cell[:40]!r}. Save as .csv.")
    text = escape(cell, {"\r": "&#13;"})
    return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'
