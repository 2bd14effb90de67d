"""Searches for linear models with noise that is not normal (LiNGAM)."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Score, Search, hookimpl
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic import Graph, Problem


@attrs.frozen
class DirectLingam(Search):
    """DirectLiNGAM: the DAG of a linear model with noise that is not normal, and no latents."""

    accepts = ("continuous",)
    needs = ("complete", "non-normal")
    returns = "dag"
    uses = (Score,)

    def run(self, problem: Problem) -> Graph:
        from tetradic_plugins.lingam.direct import direct_lingam

        return direct_lingam(problem)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [DirectLingam]
