"""A model whose effects add up, as in a linear one, but in which some are curves."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Table
from tetradic.errors import InputError, unknown
from tetradic.graph.mixed import Graph
from tetradic.models.linear import LinearModel

FORMS: dict[str, Callable[[Floats], Floats]] = {
    "square": lambda z: (z * z - 1) / 2**0.5,
    "sine": lambda z: np.sin(2 * z) * 2**0.5,
    "sigmoid": lambda z: np.tanh(2 * z) / 0.8,
    "absolute": lambda z: (np.abs(z) - 0.8) / 0.6,
}
"""Of a standard normal variable, each has a mean of about 0 and a variance of about 1."""

_PILOT_ROWS = 2000


class Curve(NamedTuple):
    """The cause x enters as form((x − centre) / scale), times the edge's coefficient."""

    form: str
    centre: float = 0.0
    scale: float = 1.0

    def __call__(self, x: Floats) -> Floats:
        return FORMS[self.form]((x - self.centre) / self.scale)


Curves = dict[tuple[str, str], Curve]


@attrs.frozen(eq=False, repr=False)
class AdditiveModel:
    linear: LinearModel
    """The coefficients and the errors."""
    curves: Curves
    kind = "additive"

    def __attrs_post_init__(self) -> None:
        graph = self.graph
        graph.causal_order()
        if graph.lags:
            raise InputError("a dynamic model cannot have curves. Leave them out.")
        for (a, b), curve in self.curves.items():
            if (a, b) not in graph.coefficients:
                raise InputError(f"there is a curve for {a} --> {b}, and no such edge. Add it.")
            if curve.form not in FORMS:
                raise unknown("curve", curve.form, FORMS)
            if not (np.isfinite(curve.centre) and 0 < curve.scale < np.inf):
                raise InputError(f"the curve of {a} --> {b} needs a centre and a positive scale.")

    @classmethod
    def drawn(cls, linear: LinearModel, share: float, rng: np.random.Generator) -> "AdditiveModel":
        """Each edge is a curve with this chance, placed on its cause's mean and deviation."""
        edges, model = sorted(linear.graph.coefficients), cls(linear, {})
        forms = rng.choice(list(FORMS), len(edges)).tolist()
        bent = (rng.random(len(edges)) < share).tolist()
        chosen = {edge: form for edge, form, flag in zip(edges, forms, bent, strict=True) if flag}

        def placed(edge: tuple[str, str], cause: Floats) -> Curve | None:
            if edge in chosen:
                centre, scale = (float(f"{x:.4g}") for x in (cause.mean(), cause.std() or 1))
                model.curves[edge] = Curve(chosen[edge], centre, scale)
            return model.curves.get(edge)

        model._draw(_PILOT_ROWS, rng, placed)
        return model

    def __repr__(self) -> str:
        return f"<AdditiveModel: {len(self.graph.nodes)} variables, {len(self.curves)} curves>"

    @property
    def graph(self) -> Graph:
        return self.linear.graph

    def draw(self, rows: int, rng: np.random.Generator) -> Table:
        """Independent cases of every variable."""
        return self._draw(rows, rng, lambda edge, _: self.curves.get(edge))

    def _draw(
        self,
        rows: int,
        rng: np.random.Generator,
        curve_of: Callable[[tuple[str, str], Floats], Curve | None],
    ) -> Table:
        graph, values = self.graph, self.linear.without_arrows.draw(rows, rng).numbers.T
        with np.errstate(over="ignore", invalid="ignore"):
            for b in graph.causal_order():
                for a in sorted(graph.parents(b)):
                    cause = values[graph.index[a]]
                    curve = curve_of((a, b), cause)
                    term = curve(cause) if curve else cause
                    values[graph.index[b]] += graph.coefficients[a, b] * term
            if not np.isfinite(values.sum()):
                raise InputError(
                    "the model's values grow too large to hold. Shrink its parameters."
                )
        return Table.continuous(graph.nodes, values.T)

    def intervened(self, values: Mapping[str, object]) -> "AdditiveModel":
        """The model in which these variables are set to these values, whatever their causes."""
        kept = {edge: curve for edge, curve in self.curves.items() if edge[1] not in values}
        return AdditiveModel(self.linear.intervened(values), kept)

    def to_dict(self) -> dict[str, Any]:
        curves = [{"cause": a, "effect": b, **c._asdict()} for (a, b), c in self.curves.items()]
        return self.linear.to_dict() | {"kind": self.kind, "curves": curves}
