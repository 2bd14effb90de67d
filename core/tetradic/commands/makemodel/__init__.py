"""Makemodel: parameters for a DAG."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import command
from tetradic.inputs import Source
from tetradic.models.simulation.options import BayesOptions, LinearOptions
from tetradic.options import Count, NonNegative, Whole

if TYPE_CHECKING:
    from tetradic.commands.makemodel.result import ModelResult


@command(LinearOptions, BayesOptions)
def makemodel(
    *inputs: Source,
    kind: Literal["linear", "bayes"] | None = None,
    variables: Count | None = None,
    degree: NonNegative | None = None,
    hidden: Whole = 0,
    seed: Whole | None = None,
    output: Path | None = None,
    **options: Any,
) -> ModelResult:
    """Make a linear model or a Bayes network from a DAG, or from a random one.

    Coefficients in the graph are kept. A model given with no options is returned as it is.

    Args:
        kind: By default linear, unless the model given, the other options or the ending of the
            output (.bn, .bif) call for a Bayes network.
        variables: Draw a random DAG with this many measured variables.
        degree: The random DAG's average number of edges at a variable. By default, 2.
        hidden: How many latents the random DAG has besides.
        seed: The seed. By default a random one, which is reported.
        output: The file that the model is meant for.

    Example:
        >>> tetradic.makemodel(variables=5, degree=2, seed=1).model
        <LinearModel: 5 variables, 5 edges>
    """
    from tetradic.commands.makemodel.result import ModelResult
    from tetradic.commands.makemodel.source import announced_seed, model_source
    from tetradic.commands.request import Request
    from tetradic.models.simulation.sampling import generator

    request = Request(inputs, options)
    if kind is None and output is not None:
        kind = "bayes" if Path(output).suffix.lower() in (".bn", ".bif") else None
        kind = "linear" if Path(output).suffix.lower() == ".lm" else kind
    source = model_source(request, options, kind, variables, hidden, degree is not None)
    request.finish()
    model = source.draw(
        degree, generator(announced_seed(request, seed) if source.parameters else 0)
    )
    return ModelResult(model=model, drawn=source.parameters is not None)
