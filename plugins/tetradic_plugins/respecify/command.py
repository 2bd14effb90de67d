"""Respecify, the manual's Search: the best ways to add edges to a model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.inputs import Source
from tetradic.interfaces import Search, TetradTest
from tetradic.options import NonNegative, Probability, Whole

if TYPE_CHECKING:
    from tetradic.commands.results.respecify import RespecifyResult


@command(ReadOptions, RunOptions, Search, TetradTest)
def respecify(
    *inputs: Source,
    search: str | Search | None = None,
    test: str | TetradTest | None = None,
    alpha: Probability = 0.05,
    depth: Whole | None = None,
    window: NonNegative = 6.0,
    **options: Any,
) -> RespecifyResult:
    """Find the edges and correlated errors that would most improve a linear model.

    Give data and a graph or a lavaan model. Knowledge may rule edges in or out.

    Args:
        search: The search. By default the tetrad search, if the model entails any tetrads.
        test: The tetrad test. By default it is chosen from the data.
        alpha: The significance level.
        depth: The most edges to add. By default there is no limit.
        window: List the models whose BIC is this near the least. With 0, as in the manual, list
            only those that tie for the search's best score.

    Example:
        >>> loadings = "LM La Lb Lc Ld Me Mf Mg".split()
        >>> true = tetradic.Graph(edges=[*loadings, "Md"], latents="LM")
        >>> data = tetradic.monte(tetradic.makemodel(true, seed=1), population=True)
        >>> best = tetradic.respecify(data, tetradic.Graph(edges=loadings, latents="LM")).models[0]
        >>> print(*best.added)
        M --> d
    """
    from tetradic.commands.request import Request
    from tetradic_plugins.respecify.ranking import pose, ranked_models

    searcher, problem, measurer = pose(Request(inputs, options), search, test, alpha, depth)
    return ranked_models(problem, measurer, searcher.run(problem), window)
