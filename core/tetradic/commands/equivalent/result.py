"""The result of equivalent, and its text."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import attrs

from tetradic.errors import InputError
from tetradic.graph.equivalence.members import (
    dags_in,
)
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import paragraphs

_MOST_DIGITS = 4000  # Python and many readers of JSON refuse longer integers


@attrs.frozen(kw_only=True, eq=False, repr=False)
class EquivalentResult(Result):
    graph: Graph
    count: int | None = None
    """None for a POIPG, whose DAGs are endless, and where counting is infeasible."""
    dags: tuple[Graph, ...] | None = None
    picked: Graph | None = None
    belongs: bool | None = None
    reason: str = ""
    """Why the DAG that was asked about does not belong."""
    _latents: bool = False

    def __iter__(self) -> Iterator[Graph]:
        """The pattern's DAGs, lazily."""
        if self._latents:
            raise InputError("a POIPG stands for endlessly many DAGs. Pick one member instead.")
        return dags_in(self.graph)

    @property
    def product(self) -> Inputs:
        return Inputs(graph=self.picked or self.graph)

    def to_dict(self) -> dict[str, Any]:
        fields = Result.to_dict(self)
        if self.count and math.log10(self.count) > _MOST_DIGITS:
            fields["count"] = _spelt(self.count)
        return fields

    def __str__(self) -> str:
        blocks = [_titled("POIPG" if self._latents else "Pattern", self.graph)]
        if not self._latents:
            blocks.append(f"DAGs: {'not counted' if self.count is None else _spelt(self.count)}")
        blocks += [_titled(f"DAG {k}", dag) for k, dag in enumerate(self.dags or (), 1)]
        if self.picked is not None:
            blocks.append(_titled("One member", self.picked))
        if self.belongs is not None:
            verdict = "belongs" if self.belongs else f"does not belong: {self.reason}"
            blocks.append(f"The given DAG {verdict}.")
        return paragraphs(*blocks)


def _titled(title: str, graph: Graph) -> str:
    return f"{title}:\n{str(graph) or 'No edges.'}"


def _spelt(count: int) -> str:
    power = math.log10(count)
    return f"{count:,}" if power < 30 else f"{10 ** (power % 1):.6f}e+{int(power)}"
