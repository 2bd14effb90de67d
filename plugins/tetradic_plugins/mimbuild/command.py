"""MIMbuild: the pattern among the latents of a pure measurement model."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import (
    SEARCH_PLUGINS,
    SearchOptions,
)
from tetradic.data.read_options import ReadOptions
from tetradic.inputs import Source
from tetradic.interfaces import Search, TetradTest

if TYPE_CHECKING:
    from tetradic.commands.results.mimbuild import MimbuildResult


@command(SearchOptions, ReadOptions, RunOptions, *SEARCH_PLUGINS, TetradTest)
def mimbuild(
    *inputs: Source,
    clustering: str | Search | None = None,
    tetrad_test: str | TetradTest | None = None,
    **options: Any,
) -> MimbuildResult:
    """Find the causal pattern among latent variables.

    A graph beside the data gives a pure measurement model; its edges among the latents are
    ignored. Without one, the items are clustered first. Knowledge may name the latents.

    The search is any that `build` takes: by default one by score, or by tests if a test, alpha or
    depth is given. The manual's test is tetrad-vote.

    Args:
        clustering: The search for clusters, if no model is given.
        tetrad_test: The tetrad test. By default it is chosen from the data.

    Example:
        >>> graph = tetradic.Graph(edges="LM La Lb Lc Md Me Mf".split(), latents="LM")
        >>> data = tetradic.monte(tetradic.makemodel(graph, seed=1), population=True)
        >>> print(tetradic.mimbuild(data, graph).structure)
        L --- M
    """
    from tetradic.commands.request import Request
    from tetradic_plugins.mimbuild.steps import (
        measurement_of,
        structural_plugins,
        structural_search,
    )

    request = Request(inputs, options)
    searching = request.take(SearchOptions)
    searcher, parts = structural_plugins(request, searching)
    tester, measurer, measurement = measurement_of(request, clustering, tetrad_test)
    return structural_search(request, tester, measurer, measurement, searcher, parts, searching)
