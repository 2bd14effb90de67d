"""Gives a plugin the kind of data that it accepts."""

from tetradic.data import Data
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.interfaces import Plugin
from tetradic.running import current


def accepted(data: Data, plugin: Plugin) -> Data:
    """Codes count as numbers where those are needed."""
    if data.kind in plugin.accepts:
        return data
    if isinstance(data, Table) and "continuous" in plugin.accepts:
        pairs = zip(data.names, data.levels, strict=True)
        coded = [
            name for name, levels in pairs if len(levels or ()) > 2 and name not in data.ordinal
        ]
        data = data.as_continuous()
        if coded:
            current().warn(
                f"'{plugin.name}' takes these categories' codes as numbers: {listed(coded)}."
            )
        return data
    remedy = "Choose another"
    if isinstance(data, Table) and "discrete" in plugin.accepts:
        numbers = [name for name, levels in zip(data.names, data.levels, strict=True) if not levels]
        remedy += f", or name these with --discrete: {listed(numbers)}"
    takes = " or ".join(sorted(plugin.accepts))
    raise InputError(
        f"the {plugin.kind} '{plugin.name}' takes {takes} input, not {data.kind}. {remedy}."
    )
