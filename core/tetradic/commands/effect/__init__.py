"""Effect: what an intervention on one variable would do to another."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, SupportsFloat

import attrs

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import SEARCH_PLUGINS, BuildOptions
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.errors import InputError
from tetradic.inputs import Source
from tetradic.interfaces import EffectEstimator
from tetradic.options import Count, Names, Probability, as_names
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.commands.effect.result import EffectResult


@command(BuildOptions, ReadOptions, Series, RunOptions, Parallel, *SEARCH_PLUGINS, EffectEstimator)
def effect(
    *inputs: Source,
    cause: str | None = None,
    outcome: str | None = None,
    treated: str | SupportsFloat | None = None,
    control: str | SupportsFloat | None = None,
    event: str | SupportsFloat | None = None,
    adjust: Names | None = None,
    estimator: str | EffectEstimator | None = None,
    confidence: Probability = 0.95,
    bootstrap: Count | None = None,
    **options: Any,
) -> EffectResult:
    """Identify and estimate the effect of setting one variable on another.

    It takes a DAG, a pattern (CPDAG) or a POIPG (PAG); --latents reads any graph as a POIPG. With
    no graph it runs Build first; with no data it only identifies.

    Args:
        cause: The variable to set.
        outcome: The variable that may respond.
        treated: For a discrete cause, the value to set. By default, its last.
        control: For a discrete cause, the value to compare with. By default, its first.
        event: For a discrete outcome, the value whose probability changes. By default, its last.
        adjust: Adjust for these variables, if the graph allows it. By default, the optimal set.
        estimator: The effect estimator. By default it is chosen from the variables that it needs.
        confidence: The level of the intervals.
        bootstrap: With no graph: widen the interval by searching this many resamples.

    Example:
        >>> graph = tetradic.Graph(edges=["zx", "zy", "xy"])
        >>> tetradic.effect(graph, cause="x", outcome="y").effects[0].adjust
        ('z',)
    """
    from tetradic.commands.effect.steps import Asked, from_graph, from_search
    from tetradic.commands.request import Request

    if cause is None or outcome is None or cause == outcome:
        raise InputError("name two different variables, with --cause and --outcome.")
    request = Request(inputs, options)
    chosen = None if adjust is None else tuple(sorted(set(as_names(adjust)) - {""}))
    searching = request.take(BuildOptions)
    plugin = None if estimator is None else request.plugin(EffectEstimator, estimator, "")
    asked = Asked(
        cause, outcome, control, treated, event, chosen, plugin, confidence, searching.seed
    )
    if not request.inputs.has_graph:
        return from_search(request, asked, searching, bootstrap)
    for name, value in (attrs.asdict(searching, recurse=False) | {"bootstrap": bootstrap}).items():
        if name not in ("latents", "seed") and value is not None and value is not False:
            raise InputError(f"--{name} is for the search that runs when no graph is given.")
    return from_graph(request, asked, searching.latents)
