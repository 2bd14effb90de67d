"""The options of pictures, for exporters to inherit. It loads no numpy."""

from collections.abc import Collection
from typing import ClassVar, Literal

import attrs

from tetradic.options import Names, Whole, option


@attrs.frozen(kw_only=True)
class View:
    """Which part of a graph to draw, and how."""

    handles: ClassVar[Collection[str]] = ("selection", "feedback")

    around: Names = option((), "Draw only the neighbourhood of these variables.")
    radius: Whole = option(1, "How many edges away the neighbourhood reaches.")
    edge_labels: Literal["auto", "coefficients", "frequencies", "none"] = option(
        "auto", "What to write on edges. auto is bootstrap frequencies, or else coefficients."
    )
    direction: Literal["down", "right"] = option("down", "Which way the edges run.")
    legend: bool = option(True, "Explain the marks beneath the graph.")
