"""Describe: who is related to whom in a graph."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.inputs import Source
from tetradic.options import Count

if TYPE_CHECKING:
    from tetradic.commands.describe.result import Description


@command(RunOptions)
def describe(
    *inputs: Source,
    x: str | None = None,
    y: str | None = None,
    directed: bool = True,
    most_paths: Count = 100,
    **options: Any,
) -> Description:
    """List each variable's parents, children and degree, or one's relatives and paths.

    Args:
        x: Give this variable's ancestors and descendants too, and leave out the others.
        y: List the paths from x to this variable.
        directed: List only directed paths.
        most_paths: The most paths to list.

    Example:
        >>> tetradic.describe(tetradic.Graph(edges=["ab", "bc"]), x="a").descendants
        ('b', 'c')
    """
    from tetradic.commands.describe.result import Description
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    graph = request.graph(selection=True)
    request.finish()
    return Description.of(graph, x, y, directed, most_paths)
