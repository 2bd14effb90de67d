"""Estimation of the probability tables of a Bayes network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import Estimator, hookimpl, option
from tetradic.interfaces import Plugin
from tetradic.options import Count, NonNegative

if TYPE_CHECKING:
    from tetradic import Inputs
    from tetradic_plugins.multinomial.result import FittedNetwork


@attrs.frozen
class Multinomial(Estimator):
    """The tables of a Bayes network, by maximum likelihood; by EM where values are missing."""

    accepts = ("discrete",)
    priority = 1

    dirichlet: NonNegative = option(0.0, "Smooth by adding this many cases to every cell.")
    em_steps: Count = option(1000, "The most EM steps to take where values are missing.")

    def fit(self, inputs: Inputs, seed: int) -> FittedNetwork:
        from tetradic_plugins.multinomial.fitting import fit_network

        return fit_network(inputs, self.dirichlet, self.em_steps)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Multinomial]
