"""The PC algorithm (Spirtes, Glymour and Scheines)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import attrs

from tetradic import Search, hookimpl, option
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic import Finding, Problem


@attrs.frozen
class PC(Search):
    """The PC algorithm: the pattern (CPDAG), assuming no latent common causes."""

    priority = 2

    conflicts: Literal["mark", "double-headed"] = option(
        "mark", "Where tests conflict, mark the edge with #, or show it as <->."
    )

    def run(self, problem: Problem) -> Finding:
        from tetradic.constraints.adjacency import find_adjacencies
        from tetradic_plugins.pc.orientation import orient_pattern

        knowledge = problem.knowledge
        barred = excluded = None
        if not knowledge.empty:
            # A variable's parents separate it from its non-descendants, so only these are tried.
            barred = knowledge.forbidden | knowledge.required.T
            excluded = knowledge.forbidden & knowledge.forbidden.T
        skeleton = find_adjacencies(problem, barred, excluded)
        return orient_pattern(skeleton, double_headed=self.conflicts == "double-headed")


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [PC]
