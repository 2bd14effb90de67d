"""Regress: a linear or logistic model, on all the other variables or those that Build selects."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.errors import InputError, unknown
from tetradic.inputs import Source
from tetradic.options import Names, Probability, as_names

if TYPE_CHECKING:
    from tetradic.commands.regress.result import RegressResult


@command(ReadOptions, RunOptions)
def regress(
    *inputs: Source,
    target: str | None = None,
    regressors: Names = (),
    select: Literal["blanket", "causes"] | None = None,
    alpha: Probability | None = None,
    latents: bool = True,
    method: Literal["ols", "robust", "logistic"] | None = None,
    unit: str | None = None,
    **options: Any,
) -> RegressResult:
    """Regress one variable on others, from raw data or covariances.

    A graph beside the data selects the variables, and Build takes its edges as required.

    Args:
        target: The variable to explain.
        regressors: The variables to use, or to select from. By default, all the others.
        select: Let Build choose the regressors: the target's Markov blanket, for prediction,
            or its certain and possible direct causes.
        alpha: With select: Build's significance level.
        latents: With select: allow for latent common causes.
        method: By default logistic for a binary target, and otherwise least squares, with robust
            errors if the residuals call for them.
        unit: The column that says which cluster a row is in, for errors that allow for that.

    Example:
        >>> data = tetradic.Covariance("xy", [[1, 0.5], [0.5, 1]], n=100)
        >>> round(tetradic.regress(data, target="y").r2, 2)
        0.25
    """
    from tetradic.commands.regress.result import RegressResult
    from tetradic.commands.regress.selection import regressable, selected
    from tetradic.commands.request import Request
    from tetradic.data.selection import matches

    request = Request(inputs, options)
    given, only = request.inputs, None
    if target is None:
        raise InputError("name the variable to explain with --target.")
    if select is None and (alpha is not None or not latents):
        raise InputError("--alpha and --no-latents apply only with --select. Leave them out.")
    if target in (named := as_names(regressors)):
        raise InputError(f"'{target}' is the target, and so cannot be a regressor.")
    if given.data is not None:
        if target not in given.data.names:
            raise unknown("variable", target, given.data.names)
        named = [name for name in matches(named, given.data.names) if name != target]
    graph = None if given.graph is None and given.model is None else request.graph()
    if chosen := named or (graph.measured if graph else ()):
        only = {target, *chosen}
    data = regressable(request.data(only, labels={"units": unit}), (target, *named))
    continuous = as_names(request.take(ReadOptions).continuous)
    request.finish()
    selection, used = None, [name for name in data.names if name != target]
    if select is not None:
        selection = selected(request, data, graph, target, select, alpha, latents)
        used = selection.regressors
    linear = target in matches(continuous, given.data.names if given.data else ())
    return RegressResult.of(data, target, used, selection, method, linear)
