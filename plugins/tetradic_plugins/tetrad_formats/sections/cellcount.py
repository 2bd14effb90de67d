"""/cellcount: the names, then a line for each cell, with its values and then its count."""

from collections.abc import Iterator

import attrs
import numpy as np

from tetradic.data.table import Table
from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.sections import _rows
from tetradic_plugins.tetrad_formats.words import Section


def read(section: Section) -> Inputs:
    return Inputs(_rows.read_rows(section, "discrete", counted=True))


def lines(table: Table, header: bool = True) -> Iterator[str]:
    """Without the header, these are further cells. The counts of a repeated cell add up."""
    cells = np.vstack([table.codes, table.numbers.T])
    _, first, cell = np.unique(cells, axis=1, return_index=True, return_inverse=True)
    counts = np.bincount(cell.ravel(), table.weights).astype(np.float64)
    return _rows.lines(attrs.evolve(table.take(first), weights=counts), "cellcount", header)
