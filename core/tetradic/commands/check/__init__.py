"""Check: how the data will be read, and what is wrong with them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.inputs import Source
from tetradic.interfaces import IndependenceTest
from tetradic.options import Probability

if TYPE_CHECKING:
    from tetradic.commands.check.result import CheckResult


@command(ReadOptions, Series, RunOptions, IndependenceTest)
def check(
    *inputs: Source,
    test: str | IndependenceTest | None = None,
    alpha: Probability | None = None,
    **options: Any,
) -> CheckResult:
    """Show the type of each variable, and any problem with the data and its remedy.

    Given a graph too, test the independencies that it entails against the data.

    Args:
        test: The independence test for a graph. By default it is chosen from the data.
        alpha: The significance level for a graph.

    Example:
        >>> chain = tetradic.Graph(edges=[("x1", "x2"), ("x2", "x3")])
        >>> tetradic.check("docs/examples/build.dat", chain).fit.fits
        False
    """
    from tetradic.commands.check.result import run_check
    from tetradic.commands.request import Request

    return run_check(Request(inputs, options), test, alpha)
