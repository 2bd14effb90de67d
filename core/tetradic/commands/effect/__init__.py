"""Effect: what an intervention on one variable would do to another."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat

import attrs

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import SEARCH_PLUGINS, BuildOptions
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.errors import InputError
from tetradic.inputs import Source
from tetradic.interfaces import EffectEstimator
from tetradic.options import Count, Names, Probability, as_list, as_names
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.commands.effect.result import EffectResult


@command(BuildOptions, ReadOptions, Series, RunOptions, Parallel, *SEARCH_PLUGINS, EffectEstimator)
def effect(
    *inputs: Source,
    cause: Names | None = None,
    outcome: str | None = None,
    treated: str | SupportsFloat | None = None,
    control: str | SupportsFloat | None = None,
    event: str | SupportsFloat | None = None,
    among: str | None = None,
    by: str | None = None,
    scale: Literal["difference", "ratio", "odds"] = "difference",
    at: Sequence[float] = (),
    via: Names = (),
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
        cause: The variable to set, or several to set together.
        outcome: The variable that may respond.
        treated: For a discrete cause, the value to set. By default, its last.
        control: For a discrete cause, the value to compare with. By default, one named like a
            control or placebo, or else its first.
        event: For a discrete outcome, the value whose probability changes. By default, its last.
        among: Average over the treated ("treated") or a subgroup (COLUMN=VALUE), not all cases.
        by: Also give the effect within each level of this column.
        scale: Compare means or risks by their difference or their ratio, or risks by their odds.
        at: For a continuous cause, the doses at which to give the outcome's mean.
        via: Split the effect into a direct part and one through these mediators.
        adjust: Adjust for these variables, if the graph allows it. By default, the optimal set.
        estimator: The effect estimator. By default, the one that the data call for.
        confidence: The level of the intervals.
        bootstrap: With no graph: widen the interval by searching this many resamples.

    Example:
        >>> graph = tetradic.Graph(edges=["zx", "zy", "xy"])
        >>> tetradic.effect(graph, cause="x", outcome="y").effects[0].adjust
        ('z',)
    """
    from tetradic.commands.effect.asked import Asked
    from tetradic.commands.effect.rows import EffectRequest
    from tetradic.commands.effect.steps import from_graph, from_search

    causes = tuple(dict.fromkeys(as_names(cause)))
    if not causes or outcome is None or outcome in causes:
        raise InputError("name two different variables, with --cause and --outcome.")
    request = EffectRequest(inputs, options)
    chosen = None if adjust is None else tuple(sorted(set(as_names(adjust)) - {""}))
    searching = request.take(BuildOptions)
    plugin = None if estimator is None else request.plugin(EffectEstimator, estimator, "")
    asked = Asked(
        causes=causes, outcome=outcome, control=control, treated=treated, event=event,
        adjust=chosen, estimator=plugin, confidence=confidence, seed=searching.seed, scale=scale,
        among=among, by=by, at=tuple(map(float, as_list(at))), via=tuple(sorted({*as_names(via)})),
    )  # fmt: skip
    request.run.settings["cause"] = causes[0] if len(causes) == 1 else causes
    if not request.inputs.has_graph:
        return from_search(request, asked, searching, bootstrap)
    for name, value in (attrs.asdict(searching, recurse=False) | {"bootstrap": bootstrap}).items():
        if name not in ("latents", "seed") and value is not None and value is not False:
            raise InputError(f"--{name} is for the search that runs when no graph is given.")
    return from_graph(request, asked, searching.latents)
