"""Models with a value for every parameter: sampling, inference and intervention."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol, Self, runtime_checkable

if TYPE_CHECKING:
    import numpy as np

    from tetradic.data.table import Table
    from tetradic.graph.mixed import Graph


@runtime_checkable
class Model(Protocol):
    """What `monte` and `reliability` need of a model. Any command takes one for its graph."""

    @property
    def kind(self) -> str:
        """Such as "linear" or "bayes". Exporters name it in `accepts`."""

    @property
    def graph(self) -> Graph: ...

    def draw(self, rows: int, rng: np.random.Generator) -> Table:
        """Independent cases of every variable in the graph, latents included. `rows` may be 0."""

    def intervened(self, values: Mapping[str, object]) -> Self:
        """The model in which these variables are set to these values, whatever their causes."""

    def to_dict(self) -> dict[str, Any]:
        """Its parameters, as plain JSON values."""
