"""Report: the whole analysis of a data set, as one page."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.commands.search_options import (
    SEARCH_PLUGINS,
    BuildOptions,
    EvidenceOptions,
)
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Series
from tetradic.errors import InputError
from tetradic.inputs import Source
from tetradic.interfaces import TetradTest
from tetradic.options import Names, Whole
from tetradic.running.parallel import Parallel

if TYPE_CHECKING:
    from tetradic.commands.results.report import Report


@command(
    BuildOptions, EvidenceOptions, ReadOptions, Series, RunOptions, Parallel,
    *SEARCH_PLUGINS, TetradTest, several=["alpha"],
)  # fmt: skip
def report(
    *inputs: Source,
    outcome: str | None = None,
    around: Names = (),
    title: str | None = None,
    bootstrap: Whole = 100,
    output: Path | None = None,
    **options: Any,
) -> Report:
    """Analyse data from check to effects, and write it all up as one HTML page.

    The options choose the main search. A like one finds the other graph, with or without latents.
    The first alpha is compared with any others, or else with a tenth, a fifth and twice itself.

    Args:
        outcome: Estimate each other variable's effect on this one.
        around: Draw only what lies within two edges of these variables.
        title: The page's heading.
        bootstrap: How many resamples to search. 0 skips them.
        output: The file that the page is meant for. Only its name is used.

    Example:
        >>> page = tetradic.report("docs/examples/pub.dat", outcome="cite", bootstrap=0)
        >>> page.document[:15]
        b'<!doctype html>'
    """
    from tetradic.commands.request import Request
    from tetradic_plugins.report.analysis import Plan, analyse
    from tetradic_plugins.report.result import report_of

    if output is not None and Path(output).suffix.lower() not in (".html", ".htm"):
        raise InputError("a report is a web page. End its name in .html.", str(output))
    request = Request(inputs, options)
    plan = Plan(
        search=request.take(BuildOptions), shown=request.take(EvidenceOptions),
        alphas=request.values("alpha"), outcome=outcome, around=around, title=title,
        bootstrap=bootstrap, output=output,
    )  # fmt: skip
    return report_of(analyse(request, plan))
