"""/raw: the names, then one case a line. Variables are discrete unless declared."""

from collections.abc import Iterator

from tetradic.data.table import Table
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.sections import _rows
from tetradic_plugins.tetrad_formats.words import Section


def read(section: Section) -> Inputs:
    return Inputs(_rows.read_rows(section, "discrete"))


def lines(table: Table, header: bool = True) -> Iterator[str]:
    """Without the header, these are further rows for a section that has begun."""
    return _rows.lines(table, "raw", header)
