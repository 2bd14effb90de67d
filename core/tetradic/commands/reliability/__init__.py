"""Reliability: a search's error rates on repeated samples from known models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import SEARCH_PLUGINS, BuildOptions
from tetradic.inputs import Source
from tetradic.interfaces import TetradTest
from tetradic.models.simulation.options import BayesOptions, LinearOptions
from tetradic.options import Count, Names, NonNegative, Whole, as_list
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.commands.reliability.result import Reliability


GRID = ("search", "test", "score", "alpha", "depth")
"""The options of a search that a study can vary."""


@command(
    BuildOptions, LinearOptions, BayesOptions, RunOptions, Parallel,
    *SEARCH_PLUGINS, TetradTest, several=GRID,
)  # fmt: skip
def reliability(
    *inputs: Source,
    n: Count | Sequence[Count] = 1000,
    runs: Count = 10,
    kind: Literal["linear", "bayes"] | None = None,
    variables: Count | None = None,
    degree: NonNegative | Sequence[NonNegative] | None = None,
    hidden: Whole = 0,
    vary: Names | Mapping[str, Any] = (),
    latents: bool | None = None,
    **options: Any,
) -> Reliability:
    """Tabulate a search's errors on repeated samples, for each sample size and setting.

    Give a model to sample from, a DAG to get new parameters in each run, or --variables for a new
    random DAG in each run. Every combination of the values given is tried on the same samples.
    A dynamic model is searched as far back as its longest lag, unless --lags goes further.

    Args:
        n: The sample sizes.
        runs: How many samples to draw for each.
        kind: The kind of model to make. By default linear, unless the options call for bayes.
        variables: Draw random DAGs with this many measured variables.
        degree: Their average numbers of edges at a variable. By default, 2.
        hidden: How many latents they have besides.
        vary: Several values for an option of a plugin, as penalty=1:2:4.
        latents: Allow latent common causes. By default, if the model has latents.

    Example:
        >>> study = tetradic.reliability(variables=6, n=[100, 1000], runs=3)
        >>> [(row["n"], row["runs"]) for row in study.rows]
        [(100, 3), (1000, 3)]
    """
    from tetradic.commands.makemodel.source import model_source
    from tetradic.commands.reliability.result import Reliability
    from tetradic.commands.reliability.study import Study
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    source = model_source(request, options, kind, variables, hidden, degree is not None)
    grid = {name: request.values(name) or [None] for name in GRID}
    study = Study.of(request, source, request.take(BuildOptions), grid, vary, latents)
    parallel = request.take(Parallel)
    request.finish()
    trials = study.trials(as_list(degree) or [None], as_list(n) or [None], runs)
    return Reliability.of(study, trials, parallel.map(study, trials, "Searching samples"))
