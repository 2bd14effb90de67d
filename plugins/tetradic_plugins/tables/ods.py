"""Writes a spreadsheet row by row. Text goes into text cells, so none of it becomes a formula."""

import re
from typing import BinaryIO
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from tetradic import InputError, Inputs
from tetradic_plugins.tables.writing import worksheet_rows

_TYPE = "application/vnd.oasis.opendocument.spreadsheet"
_URN = "urn:oasis:names:tc:opendocument:xmlns"
_XML = '<?xml version="1.0" encoding="UTF-8"?>\n'
_MANIFEST = (
    f'{_XML}<manifest:manifest xmlns:manifest="{_URN}:manifest:1.0" manifest:version="1.2">'
    f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{_TYPE}"/>'
    '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
    "</manifest:manifest>"
)
_START = (
    f'{_XML}<office:document-content xmlns:office="{_URN}:office:1.0" '
    f'xmlns:table="{_URN}:table:1.0" xmlns:text="{_URN}:text:1.0" office:version="1.2">'
    '<office:body><office:spreadsheet><table:table table:name="data"><table:table-column/>'
)
_END = "</table:table></office:spreadsheet></office:body></office:document-content>"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_spreadsheet(content: Inputs, file: BinaryIO) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("mimetype", _TYPE, ZIP_STORED)
        archive.writestr("META-INF/manifest.xml", _MANIFEST)
        with archive.open("content.xml", "w") as part:
            size = part.write(_START.encode())
            for cells in worksheet_rows(content):
                row = f"<table:table-row>{''.join(map(_cell, cells))}</table:table-row>"
                if (size := size + part.write(row.encode())) > 2e9:
                    raise InputError("these are too many cells for a spreadsheet. Save as .csv.")
            part.write(_END.encode())


def _cell(value: str | float | None) -> str:
    if value is None:
        return "<table:table-cell/>"
    if not isinstance(value, str):
        return f'<table:table-cell office:value-type="float" office:value="{value!r}"/>'
    if _NOT_XML.search(value):
        raise InputError(f"a spreadsheet cannot hold the characters of {value!r}. Save as .csv.")
    text = f"<text:p>{escape(value)}</text:p>"
    return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
