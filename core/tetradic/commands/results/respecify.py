"""The result of respecify."""

from __future__ import annotations

from typing import Any

import attrs

from tetradic.commands.results.measurement import ModelTest
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs
from tetradic.sem.specification import Specification

MOST_PRINTED = 8
PRINTED_RANGE = 6.0
"""How far below the first score a model is still printed."""


@attrs.frozen
class Suggestion:
    added: tuple[Edge, ...]
    score: float
    """What ranks it: minus its χ² and a charge for each edge, or with no window the search's."""
    search_score: float
    fit: dict[str, Any] | None
    """None if the fit did not converge."""
    admissible: bool
    """Whether its estimated variances and correlations are possible."""


@attrs.frozen(kw_only=True, eq=False, repr=False)
class RespecifyResult(Result):
    models: tuple[Suggestion, ...]
    """The top group, best first."""
    start: dict[str, Any] | None
    """The fit of the model as it was given."""
    graph: Graph
    """Of the first admissible model."""
    finished: bool
    _model: Specification

    @property
    def product(self) -> Inputs:
        """The graph, unless that would lose the model's fixed values or equalities."""
        if _constraints(Specification.of(self.graph)) == _constraints(self._model):
            return Inputs(graph=self.graph, result=self)
        return Inputs(model=self._model, result=self)

    def __str__(self) -> str:
        rows = [
            (
                ", ".join(map(str, model.added)) or "nothing",
                model.score,
                model.search_score,
                *(model.fit[key] if model.fit else None for key in ("chi2", "df", "p")),
                "no convergence" if not model.fit else "" if model.admissible else "inadmissible",
            )
            for model in self.models[:MOST_PRINTED]
            if not model.score < self.models[0].score - PRINTED_RANGE
        ]
        more = len(self.models) - len(rows)
        heading = f"Search: {self.settings['search']}"
        if start := self.start:
            heading += f"\nAs given: {ModelTest.among(start)}"
        return paragraphs(
            heading,
            columns(["Add", "Score", "Search's score", "Chi-square", "df", "p", ""], rows, 3),
            "The data do not settle which of these is right." if len(rows) > 1 else "",
            f"The top group has {more} more, which --json lists." if more else "",
        )


def _constraints(model: Specification) -> tuple[int, int, bool]:
    fixed = sum(parameter.value is not None for parameter in model.parameters)
    return len(model.parameters), fixed, any(parameter.label for parameter in model.parameters)
