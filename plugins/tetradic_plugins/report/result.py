"""Sums an analysis up as the result of report."""

from __future__ import annotations

from tetradic.commands.results.report import Report
from tetradic.running import current
from tetradic_plugins.report.analysis import Analysis
from tetradic_plugins.report.findings import verdicts
from tetradic_plugins.report.page import page_of
from tetradic_plugins.report.repeat import repeat_command


def report_of(analysis: Analysis) -> Report:
    run, plan = current(), analysis.plan
    settings = {**run.options, "jobs": None, **run.settings}  # cores change no result
    command = repeat_command(analysis.sources, settings, plan.output)
    summary = list(verdicts(analysis))
    return Report(
        summary=tuple(verdict._asdict() for verdict in summary),
        graph=analysis.main.found.graph,
        command=command,
        finished=run.finished,
        page=page_of(analysis, summary, command),
        found=analysis.main.found,
        saved=plan.output is not None,
    )
