"""Searches for edges to add to a linear model, with the command respecify."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs

from tetradic import Search, TetradTest, hookimpl, option
from tetradic.interfaces import LINEAR, TABLES, Plugin
from tetradic.options import Count, Positive
from tetradic_plugins.respecify.command import respecify

if TYPE_CHECKING:
    from tetradic import Problem
    from tetradic_plugins.respecify.elaboration import Elaboration


@attrs.frozen
class TetradSearch(Search):
    """The manual's Search: branch and bound on the tetrad score."""

    accepts = TABLES | {"covariance"}
    returns = "models"
    uses = (TetradTest,)
    priority = 1

    weight: Positive = option(5.0, "What a failing tetrad costs, beside what a holding one earns.")
    width: Count | None = option(None, "How many distinct scores to pursue at each depth.")
    unscreened: bool = option(False, "Also pursue edges that do little for the likelihood.")

    def run(self, problem: Problem) -> list[Elaboration]:
        from tetradic_plugins.respecify.tetrad_search import branch_and_bound

        return branch_and_bound(problem, self.weight, self.width, not self.unscreened)


@attrs.frozen
class LikelihoodBeam(Search):
    """A beam search on the BIC, which needs no tetrads."""

    accepts = LINEAR
    returns = "models"
    uses = ()

    width: Count | None = option(None, "How many distinct scores to pursue at each depth.")

    def run(self, problem: Problem) -> list[Elaboration]:
        from tetradic_plugins.respecify.beam_search import beam_search

        return beam_search(problem, self.width or 8)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [TetradSearch, LikelihoodBeam]


@hookimpl
def tetradic_commands() -> list[Callable[..., Any]]:
    return [respecify]
