"""Monte: data drawn from a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import command
from tetradic.inputs import Source
from tetradic.options import Count, Names, Whole

if TYPE_CHECKING:
    from tetradic.commands.monte.result import MonteResult


@command()
def monte(
    *inputs: Source,
    n: Count | None = None,
    form: Literal["raw", "covariance", "correlation", "counts"] | None = None,
    population: bool = False,
    do: Names | Mapping[str, object] = (),
    seed: Whole | None = None,
    jobs: Count | None = None,
    **options: Any,
) -> MonteResult:
    """Draw data from a linear model or a Bayes network. Latents are left out.

    Args:
        n: How many cases. By default 1,000; a population matrix is labelled as from a million.
        form: Raw rows (the default), their covariances or correlations, or cell counts.
        population: Give the exact covariances or correlations of a linear model.
        do: Set a variable by intervention, as X=value.
        seed: The seed. By default a random one, which is reported.
        jobs: How many cores to use. By default, all. The data do not depend on it.

    Example:
        >>> tetradic.monte("docs/examples/sprinkler.bif", n=100, seed=1).data
        <Table: 100 rows of 4 variables, discrete>
    """
    from tetradic.commands.makemodel.source import announced_seed
    from tetradic.commands.monte.result import MonteResult
    from tetradic.commands.monte.steps import drawn, exact, given_model
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    request.finish()
    run, model = request.run, given_model(request, do)
    n = n or (1_000_000 if population else 1000)
    form = form or ("covariance" if population else "raw")
    run.jobs = jobs or run.jobs
    run.settings |= {"n": n, "form": form}
    if population:
        return MonteResult(data=exact(model, n, form))
    return MonteResult(data=drawn(model, n, announced_seed(request, seed), form))
