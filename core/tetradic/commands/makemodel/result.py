"""Where simulated models come from, and the result of Makemodel."""

from __future__ import annotations

from typing import Any

import attrs

from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.io.writing import as_text
from tetradic.models import Model
from tetradic.results import Result


@attrs.frozen(kw_only=True, eq=False, repr=False)
class ModelResult(Result):
    """Its text is the model's file."""

    is_product = True

    model: Model
    _drawn: bool

    @property
    def graph(self) -> Graph:
        return self.model.graph

    @property
    def product(self) -> Inputs:
        return Inputs(model=self.model, result=self)

    def __str__(self) -> str:
        seed = [f"{{ Seed: {self.settings.get('seed')} }}"] if self._drawn else []
        return "\n".join([*seed, as_text(Inputs(model=self.model), "sections")])

    def to_dict(self) -> dict[str, Any]:
        return self.model.to_dict() | {"warnings": list(self.warnings), "settings": self.settings}
