"""Where simulated models come from: a given model, a given DAG or a random one."""

from __future__ import annotations

from collections.abc import Collection

import attrs
import numpy as np

from tetradic.commands.request import Request
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.models import Model
from tetradic.models.simulation.options import MODEL_OPTIONS, ModelOptions
from tetradic.models.simulation.random_models import parameterised, random_dag
from tetradic.options import options_of

DEGREE = 2.0


@attrs.frozen
class ModelSource:
    """One model, or new parameters for one DAG, or new parameters for a new DAG."""

    model: Model | None = None
    parameters: ModelOptions | None = None
    graph: Graph | None = None
    variables: int = 0
    hidden: int = 0

    def draw(self, degree: float | None, rng: np.random.Generator) -> Model:
        if self.parameters is None:
            assert self.model is not None
            return self.model
        if degree is None:
            degree = min(DEGREE, self.variables + self.hidden - 1)
        graph = self.graph or random_dag(self.variables, degree, self.hidden, rng)
        return parameterised(graph, self.parameters, rng, self.model)


def model_source(
    request: Request,
    options: Collection[str],
    kind: str | None,
    variables: int | None,
    hidden: int,
    has_degree: bool,
) -> ModelSource:
    """What a command's inputs and options ask for."""
    inputs = request.inputs
    if inputs.data is not None:
        raise InputError("data are not used here. To fit a model to them, use estimate.")
    if variables is None and not inputs.has_graph:
        raise InputError("there is no graph or model. Give one, or --variables for a random DAG.")
    if inputs.has_graph and (variables or hidden or has_degree):
        raise InputError("--variables, --degree and --hidden are for a random DAG. Leave them out.")
    model = inputs.model if isinstance(inputs.model, Model) else None
    asked = [
        name
        for name, parameters in MODEL_OPTIONS.items()
        if options_of(parameters).keys() & options
    ]
    own = "linear" if model and model.kind == "additive" else model and model.kind
    kind = kind or own or next(iter(asked), "linear")
    request.run.settings["kind"] = kind
    graph = None if variables else request.graph()
    if own == kind and not asked:
        return ModelSource(model)
    parameters = request.take(MODEL_OPTIONS[kind])
    request.run.settings |= attrs.asdict(parameters, recurse=False)
    return ModelSource(model, parameters, graph, variables or 0, hidden)


def announced_seed(request: Request, seed: int | None) -> int:
    """The given seed, or else a random one, which the user is told."""
    chosen = request.seed(seed)
    if seed is None:
        request.run.report(f"Seed: {chosen}")
    return chosen
