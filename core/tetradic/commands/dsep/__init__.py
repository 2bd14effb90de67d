"""Dsep: which variables a graph separates."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.inputs import Source
from tetradic.options import Names, as_names

if TYPE_CHECKING:
    from tetradic.commands.dsep.result import DsepResult, Independencies


@command(RunOptions)
def dsep(
    *inputs: Source,
    x: Names | None = None,
    y: Names | None = None,
    given: Names | None = None,
    minimal: bool = False,
    **options: Any,
) -> DsepResult | Independencies:
    """Tell whether a graph separates two sets of variables, or show a path that connects them.

    With neither x nor y, list the independencies that the graph implies. The graph may have
    latents, double-headed edges and cycles, or be a pattern or a POIPG. Its selection variables are
    always held fixed.

    Args:
        x: The variables on one side.
        y: The variables on the other.
        given: The variables that are held fixed.
        minimal: Find measured variables to add to the given ones that separate the two sides,
            with none to spare.

    Example:
        >>> tetradic.dsep(tetradic.Graph(edges=["ab", "bc"]), x="a", y="c", given="b").separated
        True
    """
    from tetradic.commands.dsep.result import DsepResult, Independencies
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    graph = request.graph(selection=True)
    request.finish()
    if x is None and y is None and given is None and not minimal:
        return Independencies.of(graph)
    return DsepResult.of(graph, as_names(x), as_names(y), as_names(given), minimal)
