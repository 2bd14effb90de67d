"""Estimate: the parameters of a model, and how well it fits."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

import attrs

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Grouping, Series
from tetradic.inputs import Source
from tetradic.interfaces import LINEAR, Estimator
from tetradic.options import Whole

if TYPE_CHECKING:
    from tetradic.commands.estimate.result import EstimateResult
    from tetradic.data import Data


@command(ReadOptions, Grouping, Series, RunOptions, Estimator)
def estimate(
    *inputs: Source, estimator: str | Estimator | None = None, seed: Whole = 0, **options: Any
) -> EstimateResult:
    """Fit a graph or a model to data: a linear model, or a Bayes network to discrete data.

    Args:
        estimator: The estimator plugin. By default it is chosen from the data and the model.
        seed: The seed for any random choices.

    Example:
        >>> data = tetradic.Covariance("xy", [[1, 0.5], [0.5, 1]], n=100)
        >>> slope = tetradic.estimate(data, tetradic.Graph(edges=["xy"])).parameters[0]
        >>> slope.lhs, slope.op, slope.rhs, round(slope.estimate, 2)
        ('y', '~', 'x', 0.5)
    """
    from tetradic.commands.estimate.preparation import add_products, prepared, row_labels
    from tetradic.commands.request import Request, prefer_model
    from tetradic.commands.time_series import follow_lags
    from tetradic.data.covariance import Covariance
    from tetradic.data.preparation import typed
    from tetradic.graph.mixed import TAIL

    request = Request(inputs, options)
    raw = request.inputs.data
    prefer_model(request)
    follow_lags(request, tables=True)
    labels = row_labels(request, lagged=raw is not request.inputs.data)
    add_products(request, labels)
    given, graph = request.inputs, request.informed_graph()
    # Only a linear model has latents and correlated errors. It takes codes as numbers.
    confounded = graph.latents or (graph.marks[:, 0] != TAIL).any()
    linear = given.kind != "bayes" and (confounded or given.model is not None)
    named = request.run.registry.get(Estimator, estimator) if type(estimator) is str else estimator
    takes = getattr(named, "accepts", ("discrete",) if given.kind == "bayes" else ())
    forced = "discrete" in takes and LINEAR.isdisjoint(takes)
    data: Data | None = None
    categorical = forced or not (takes or linear)
    categorical = categorical and not any(labels.values())
    if categorical and raw is given.data and raw is not None and not isinstance(raw, Covariance):
        # Tables of counts need none of the checks that refuse constant or copied columns.
        data = typed(
            raw, request.take(ReadOptions), graph.measured, graph.measured if forced else ()
        )
    if data is None or data.kind != "discrete":
        data = request.data(graph.measured, labels=labels)
    as_numbers = data.kind == "mixed" or (data.kind == "discrete" and linear)
    plugin = request.plugin(Estimator, estimator, "continuous" if as_numbers else data.kind)
    request.finish()
    ready = prepared(request, attrs.evolve(given, data=data, graph=graph), plugin)
    return cast("EstimateResult", plugin.fit(ready, seed))
