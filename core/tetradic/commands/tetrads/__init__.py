"""Tetrads: which tetrad differences a graph entails, and which vanish in the data."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.inputs import Source
from tetradic.interfaces import TetradTest
from tetradic.options import Probability

if TYPE_CHECKING:
    from tetradic.commands.tetrads.result import TetradsResult


@command(ReadOptions, RunOptions, TetradTest)
def tetrads(
    *inputs: Source,
    test: str | TetradTest | None = None,
    alpha: Probability = 0.05,
    show: Literal["all", "entailed", "holding", "violated"] = "all",
    **options: Any,
) -> TetradsResult:
    """List the tetrad differences that a graph entails and those that vanish in the data.

    Give data, a graph, or both. Beside a graph, only the variables that it names are used.

    Args:
        test: The tetrad test. By default it is chosen from the data.
        alpha: The significance level of each test.
        show: Which tetrads to list. The violated ones are entailed but do not hold.

    Example:
        >>> one_factor = tetradic.Graph(edges=["La", "Lb", "Lc", "Ld"], latents="L")
        >>> tetradic.tetrads(one_factor).counts["entailed"]
        3
    """
    from tetradic.commands.indicators import given_graph, in_order, tetrad_test
    from tetradic.commands.request import Request
    from tetradic.commands.tetrads.result import TetradsResult
    from tetradic.constraints.entailed_tetrads import Entailment
    from tetradic.constraints.tetrads import bind_tetrads
    from tetradic.errors import InputError

    request = Request(inputs, options)
    graph = given_graph(request)
    if graph is None and show in ("entailed", "violated"):
        raise InputError(f"only a graph entails tetrads. Give one, or leave out --show {show}.")
    if graph is not None and request.inputs.data is None:
        if test is not None or show in ("holding", "violated"):
            raise InputError("there are no data to test. Give a table or a covariance matrix.")
        names = in_order(request.true_graph().names)
        request.finish()
        return TetradsResult.of(names, Entailment(graph, names), None, alpha, show)
    plugin, data = tetrad_test(request, test, request.data(graph.measured if graph else None))
    request.finish()
    entailment = Entailment(graph, data.names) if graph else None
    return TetradsResult.of(data.names, entailment, bind_tetrads(plugin, data), alpha, show)
