"""Where a graph came from: a file, or a search."""

from collections.abc import Mapping
from typing import NamedTuple

import attrs


@attrs.frozen
class Origin:
    """Where a graph was read from, for messages."""

    lines: Mapping[tuple[str, ...], str] = attrs.Factory(dict)
    """The place of each `(node,)` and each `(a, b)`."""
    presumed: frozenset[str] = frozenset()
    """Latents that only their capital letter marks as such. Data overrule that."""

    def essence(self) -> tuple[()]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return ()


class Found(NamedTuple):
    """The search that found a graph, and a fingerprint of the data that it searched."""

    search: str
    data: str
