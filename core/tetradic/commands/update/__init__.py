"""Update: what a model says once some variables are observed or set."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.errors import InputError
from tetradic.inputs import Source
from tetradic.options import Count, Names, Whole

if TYPE_CHECKING:
    from tetradic.commands.update.result import Posteriors, Predictions


@command(ReadOptions, RunOptions, Series)
def update(
    *inputs: Source,
    evidence: Sequence[str] | Mapping[str, object] = (),
    do: Sequence[str] | Mapping[str, object] = (),
    counterfactual: bool = False,
    target: Names = (),
    joint: Names = (),
    steps: Count | None = None,
    samples: Count | None = None,
    seed: Whole = 0,
    **options: Any,
) -> Posteriors | Predictions:
    """Find posteriors in a Bayes network or a linear model, given evidence and interventions.

    With a table beside the model, classify or predict each of its cases.

    Args:
        evidence: What was observed, as X=value.
        do: What is set by intervention, as X=value.
        counterfactual: Say what would have happened under --do, in a case that was as observed.
        target: The variables to report. By default all, or those that a table of cases lacks.
        joint: Also give the joint posterior of these variables.
        steps: Unroll a dynamic model over this many time steps: x_t0, x_t1 and so on.
        samples: Approximate by likelihood weighting with this many samples.
        seed: The seed for likelihood weighting.

    Example:
        >>> model = tetradic.makemodel(tetradic.Graph(edges=["xy"], coefficients={("x", "y"): 2}))
        >>> tetradic.update(model, do={"x": 3}).posteriors["y"]
        {'mean': 6.0, 'sd': 1.0}
    """
    from tetradic.commands.request import Request
    from tetradic.commands.update.query import pose_query, posteriors
    from tetradic.commands.update.steps import answered, in_each_direction, refuse_arbitrary
    from tetradic.models import Model
    from tetradic.models.bayes import BayesNetwork
    from tetradic.models.linear import LinearModel

    request = Request(inputs, options)
    model, cases = request.inputs.model, request.inputs.data
    if not isinstance(model, BayesNetwork | LinearModel):
        if isinstance(model, Model):
            raise InputError(f"this takes no {model.kind} model. Sample it with `monte --do`.")

        raise InputError(
            "there is no model with parameters. Give one that `estimate` or `makemodel` saved."
        )
    layout = None if cases is None else (request.take(ReadOptions), request.take(Series))
    request.finish()
    model, query = pose_query(model, steps, evidence, do, target, joint, counterfactual)
    if samples is not None and (model.kind == "linear" or cases is not None):
        raise InputError("--samples is for one query of a Bayes network. Leave it out.")
    if layout is None:
        answer = partial(posteriors, samples=samples, seed=seed, unrolled=steps is not None)
        return in_each_direction(partial(answered, answer, counterfactual), model, query)
    from tetradic.commands.update.cases import predictions

    refuse_arbitrary(model, query, query.targets or list(query.shown))
    each = partial(predictions, raw=cases, reading=layout[0], series=layout[1])
    found: Predictions = answered(each, counterfactual, model, query)
    return found
