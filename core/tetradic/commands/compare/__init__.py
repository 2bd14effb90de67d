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
    against: Literal["pattern", "poipg", "dag"] | None = None,
    **options: Any,
) -> Comparison:
    """Score a found graph against the true one. Give the found graph, then the true one.

    A true DAG is first turned into the pattern or POIPG that the search aims at. If the search
    used knowledge, give that too.

    Args:
        against: What to turn a true DAG into; dag leaves it as it is. By default, a POIPG if it
            has latents or the found graph is one, and otherwise a pattern.
    """
    from tetradic.commands.compare.result import Comparison
    from tetradic.commands.request import Request

    if not inputs:
        raise InputError("give the found graph, then the true one.")
    first, second = Request(inputs[:1], {}), Request(inputs[1:], options)
    if second.inputs.graph is None and second.inputs.model is None:
        raise InputError("there is no true graph. Give the found graph, then the true one.")
    second.finish()
    return Comparison.of(first, second, against)
