"""The result of mimbuild."""

from __future__ import annotations

from typing import Any

import attrs

from tetradic.commands.results.measurement import ModelTest, describe
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import methods, paragraphs


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MimbuildResult(Result):
    graph: Graph
    """The latents, their indicators and the pattern among the latents."""
    structure: Graph
    """That pattern alone."""
    contested: tuple[Edge, ...]
    unsettled: tuple[Edge, ...]
    """Edges that a set of two or more latents might remove, where no such set was tried."""
    clusters: list[list[str]]
    latents: list[str]
    dropped: list[str]
    reasons: dict[str, str]
    fit: dict[str, Any] | None
    """Of the whole model."""
    finished: bool

    @property
    def product(self) -> Inputs:
        return Inputs(graph=self.graph, result=self)

    def __str__(self) -> str:
        marks = {
            "#": (self.contested, "The tests conflict over the direction of this edge."),
            "?": (self.unsettled, "Two or more latents together might separate these."),
        }
        lines = [
            " ".join([str(edge), *(mark for mark, (edges, _) in marks.items() if edge in edges)])
            for edge in self.structure.edges
        ]
        notes = [f"{mark} {note}" for mark, (edges, note) in marks.items() if edges]
        pattern = "\n".join(["Among the latents:", *(lines or ["No edges."]), *notes])
        summary = ""
        if self.fit and self.fit["df"]:
            test = ModelTest.among(self.fit)
            summary = f"Fit: {test}, RMSEA {self.fit['rmsea']:.3f}, CFI {self.fit['cfi']:.3f}"
        measurement = describe(self.latents, self.clusters, self.reasons)
        used = ("clustering", "tetrad_test", "search", "test", "score", "alpha")
        return paragraphs(
            methods(self.settings, *used),
            measurement,
            pattern if self.latents else "",
            summary,
        )
