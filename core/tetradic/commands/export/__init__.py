"""STATwriter and the other exporters: a graph, a model or data for another program."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import command
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Grouping, Series
from tetradic.errors import InputError, listed
from tetradic.inputs import Source
from tetradic.interfaces import Exporter

if TYPE_CHECKING:
    from tetradic.commands.export.result import ExportResult


@command(ReadOptions, Grouping, Series, Exporter)
def export(
    *inputs: Source, to: str | Exporter | None = None, output: Path | None = None, **options: Any
) -> ExportResult:
    """Write a graph, a model or data as a picture, or as input for another program.

    Args:
        to: The exporter plugin. By default, the one that the ending of the output names.
        output: The file that the result is meant for. Only its ending is used.

    Example:
        >>> print(tetradic.export(tetradic.Graph(edges=["ab"]), to="adjacency"))
        cause,a,b
        a,0,1
        b,0,0
    """
    from tetradic.commands.export.result import ExportResult, prepared
    from tetradic.commands.request import Request
    from tetradic.io.writing import exporter_for

    request = Request(inputs, options)
    registry = request.run.registry
    if to is None:
        if output is None:
            names = listed((exporter.name for exporter in registry.all(Exporter)), 40)
            raise InputError(f"name a format with --to, or a file with -o. Formats: {names}.")
        to = exporter_for(Path(output), registry).name
    exporter = request.plugin(Exporter, to, request.inputs.kind)
    content = prepared(request, exporter)
    request.finish()
    request.run.settings["to"] = exporter.name
    return ExportResult.of(exporter, content)
