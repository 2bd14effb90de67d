"""The result of Report, and its text."""

from __future__ import annotations

import textwrap
from typing import Any

import attrs

from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import paragraphs


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Report(Result):
    summary: tuple[dict[str, Any], ...]
    graph: Graph
    """The main one."""
    command: str
    finished: bool
    _page: str
    _found: Result
    _saved: bool

    @property
    def product(self) -> Inputs | None:
        return self._found.product

    @property
    def document(self) -> bytes:
        return self._page.encode(errors="replace")

    def __str__(self) -> str:
        lines = [
            textwrap.fill(f"{v['topic'] + ':':<11}{v['text']}", 100, subsequent_indent=" " * 11)
            for v in self.summary
        ]
        hint = "For the whole report, add -o report.html, or call save()."
        return paragraphs("\n".join(lines), "" if self._saved else hint)
