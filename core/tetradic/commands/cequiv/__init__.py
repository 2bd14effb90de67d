"""Cequiv: whether two graphs imply the same independencies."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import PARTS, command
from tetradic.inputs import Source

if TYPE_CHECKING:
    from tetradic.commands.cequiv.result import CequivResult


@command()
def cequiv(*inputs: Source, **options: Any) -> CequivResult:
    """Tell whether two directed graphs, cycles allowed, imply the same independencies.

    Graphs without cycles may also have latents, or be patterns or POIPGs.

    Example:
        >>> chain, fork = (tetradic.Graph(edges=edges) for edges in (["ab", "bc"], ["ba", "bc"]))
        >>> tetradic.cequiv(chain, fork).equivalent
        True
    """
    from tetradic.commands.cequiv.result import solve
    from tetradic.commands.request import Request

    sources = [*inputs, *(part for key in PARTS if (part := options.pop(key, None)) is not None)]
    return solve([Request([source], options).inputs for source in sources])
