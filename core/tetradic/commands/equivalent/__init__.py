"""Equivalent: the graphs that imply the same independencies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.inputs import Source
from tetradic.options import Count

if TYPE_CHECKING:
    from tetradic.commands.equivalent.result import EquivalentResult
    from tetradic.graph.mixed import Graph


@command(RunOptions)
def equivalent(
    *inputs: Source,
    list: bool = False,
    most_dags: Count = 10_000,
    pick: bool = False,
    contains: str | Graph | None = None,
    **options: Any,
) -> EquivalentResult:
    """Give a DAG's pattern (CPDAG) and count its DAGs, or with latents its POIPG (PAG).

    The graph may also be a pattern. Only the DAGs that obey any knowledge count.

    Args:
        list: List the DAGs.
        most_dags: The most DAGs to list.
        pick: Pick one DAG of a pattern, or one ancestral graph of a POIPG, and make it the result
            that is saved.
        contains: A DAG, or its file. Tell whether it belongs.

    Example:
        >>> tetradic.equivalent(tetradic.Graph(edges=["ab", "bc"])).count
        3
    """
    from tetradic.commands.equivalent.steps import solve
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    return solve(request, most_dags if list else None, pick, contains)
