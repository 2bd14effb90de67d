"""Searches for latents and their pure indicators, with the commands cluster and purify."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import attrs

from tetradic import Search, TetradTest, hookimpl, option
from tetradic.interfaces import TABLES, Plugin
from tetradic.options import Count
from tetradic_plugins.clusters.commands import cluster, purify

if TYPE_CHECKING:
    from tetradic import Problem
    from tetradic.constraints.clustering import Clustering


@attrs.frozen
class PureFactors(Search):
    """Clusters by the leading eigenvectors, then refines and purifies by likelihood."""

    accepts = TABLES | {"covariance"}
    returns = "clusters"
    uses = (TetradTest,)
    priority = 1

    def run(self, problem: Problem) -> Clustering:
        from tetradic.constraints.tetrads import tetrad_tester
        from tetradic_plugins.clusters.pure_factors import find_clusters

        return find_clusters(tetrad_tester(problem), problem.alpha)


@attrs.frozen
class BPC(Search):
    """BuildPureClusters: separates pairs by tetrad rules, takes cliques, and purifies."""

    accepts = TABLES | {"covariance"}
    returns = "clusters"
    uses = (TetradTest,)

    witnesses: Count = option(4, "How many pairs of companions to try for each variable.")

    def run(self, problem: Problem) -> Clustering:
        from tetradic.constraints.tetrads import tetrad_tester
        from tetradic_plugins.clusters.bpc import build_pure_clusters

        return build_pure_clusters(tetrad_tester(problem), problem.alpha, self.witnesses)


@attrs.frozen
class FOFC(Search):
    """FindOneFactorClusters: grows clusters from triples whose tetrads all vanish."""

    accepts = TABLES | {"covariance"}
    returns = "clusters"
    uses = (TetradTest,)

    def run(self, problem: Problem) -> Clustering:
        from tetradic.constraints.tetrads import tetrad_tester
        from tetradic_plugins.clusters.fofc import find_one_factor_clusters

        return find_one_factor_clusters(tetrad_tester(problem), problem.alpha)


@attrs.frozen
class FA(Search):
    """Factor analysis, as a baseline: each item goes to its largest promax loading."""

    accepts = TABLES | {"covariance"}
    returns = "clusters"
    uses = (TetradTest,)

    factors: Count | None = option(None, "How many factors. By default, those above the noise.")

    def run(self, problem: Problem) -> Clustering:
        from tetradic.constraints.tetrads import tetrad_tester
        from tetradic_plugins.clusters.rotation import by_largest_loading

        return by_largest_loading(tetrad_tester(problem).surrogate, self.factors)


@attrs.frozen
class PurifiedFA(FA):
    """Factor analysis, then purification by tetrads, as a baseline."""

    def run(self, problem: Problem) -> Clustering:
        from tetradic.constraints.tetrads import tetrad_tester
        from tetradic_plugins.clusters.purify_tetrads import purify_by_tetrads

        found = FA.run(self, problem)
        pure = purify_by_tetrads(tetrad_tester(problem), found.clusters, problem.alpha, 3)
        return attrs.evolve(pure, reasons={**found.reasons, **pure.reasons})


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [PureFactors, BPC, FOFC, FA, PurifiedFA]


@hookimpl
def tetradic_commands() -> list[Callable[..., Any]]:
    return [cluster, purify]
