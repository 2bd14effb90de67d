"""Searches that allow feedback."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Search, hookimpl
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic import Finding, Problem


@attrs.frozen
class CCD(Search):
    """Richardson's Cyclic Causal Discovery: which variables cause which, allowing feedback."""

    returns = "cyclic-pag"

    def run(self, problem: Problem) -> Finding:
        from tetradic_plugins.cyclic.ccd import search

        return search(problem)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [CCD]
