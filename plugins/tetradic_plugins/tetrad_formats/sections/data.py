"""/data, as in Tetrad 4 to 6: the names, then one case a line, typed as any table is."""

from tetradic.inputs import Inputs
from tetradic_plugins.tetrad_formats.sections._rows import read_rows
from tetradic_plugins.tetrad_formats.words import Section


def read(section: Section) -> Inputs:
    return Inputs(read_rows(section, None))
