"""Build: the causal structures that fit the data and the knowledge."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import SEARCH_PLUGINS, BuildOptions, EvidenceOptions
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Grouping, Series
from tetradic.inputs import Source
from tetradic.interfaces import TetradTest
from tetradic.options import Count
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.commands.build.result import BuildResult


@command(
    BuildOptions, EvidenceOptions, ReadOptions, Series, Grouping, RunOptions, Parallel,
    *SEARCH_PLUGINS, TetradTest, several=["alpha"],
)  # fmt: skip
def build(*inputs: Source, bootstrap: Count | None = None, **options: Any) -> BuildResult:
    """Find the causal structures that fit the data and the knowledge.

    The default is an order search that adapts to the data, or with latents boss-fci. A test, an
    alpha, lags or discrete data select pc, or with latents fci. A graph beside the data selects
    the variables, and its edges are required. Give several alphas to see which edges survive them
    all; the graph is for the first.

    Args:
        bootstrap: Search this many resamples too, and give each edge's frequency.

    Example:
        >>> tetradic.build("docs/examples/build.dat").graph.parents("x4")
        ('x2', 'x3')
    """
    from tetradic.commands.build.steps import pose, solve
    from tetradic.commands.request import Request

    request = Request(inputs, options)
    search, problem = pose(request, request.take(BuildOptions), request.take(Grouping).group)
    shown = request.take(EvidenceOptions)
    return solve(request, search, problem, shown, request.values("alpha"), bootstrap)
