"""Compare: a found graph's errors against the true one."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import command
from tetradic.errors import InputError
from tetradic.inputs import Source

if TYPE_CHECKING:
    from tetradic.commands.compare.result import Comparison


@command()
def compare(
    *inputs: Source,
    against: Literal["pattern", "poipg", "ancestral", "dag"] | None = None,
    **options: Any,
) -> Comparison:
    """Score a found graph against the true one. Give the found graph, then the true one.

    A true DAG is first turned into what the search aims at, such as its pattern (CPDAG) or POIPG
    (PAG). If the search used knowledge, give that too.

    Args:
        against: What to turn a true DAG into; dag leaves it as it is. By default, the class that
            the found graph states. Otherwise a POIPG if there are latents, or else a pattern.

    Example:
        >>> found, true = tetradic.Graph(edges=["ab", "cb"]), tetradic.Graph(edges=["ab", "bc"])
        >>> tetradic.compare(found, true, against="dag").shd
        1
    """
    from tetradic.commands.compare.result import Comparison
    from tetradic.commands.request import Request

    if not inputs:
        raise InputError("give the found graph, then the true one.")
    second = Request(inputs[1:], options)
    first = second.apart(inputs[0])
    second.run.settings["files"] = first.inputs.files + second.inputs.files
    if second.inputs.graph is None and second.inputs.model is None:
        raise InputError("there is no true graph. Give the found graph, then the true one.")
    second.finish()
    return Comparison.of(first, second, against)
