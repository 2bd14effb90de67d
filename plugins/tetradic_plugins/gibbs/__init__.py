"""Bayesian estimation of linear models, by Gibbs sampling."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import attrs

from tetradic import Estimator, Inputs, hookimpl, option
from tetradic.interfaces import LINEAR, Plugin
from tetradic.options import Bound, Count, Probability

if TYPE_CHECKING:
    from tetradic_plugins.gibbs.result import PosteriorResult

Draws = Annotated[int, Bound("20 or more", lambda v: v >= 20)]


@attrs.frozen
class Gibbs(Estimator):
    """The posterior of a linear model's parameters, by Markov chain Monte Carlo."""

    accepts = LINEAR

    chains: Count = option(4, "How many chains to run.")
    draws: Draws = option(1000, "How many draws to keep from each chain.")
    warmup: Draws = option(300, "How many iterations tune each chain before any is kept.")
    thin: Count | None = option(
        None, "Keep one iteration in this many. By default, 1, or more if the chains need it."
    )
    interval: Probability = option(0.95, "The probability within each credible interval.")

    def fit(self, inputs: Inputs, seed: int) -> PosteriorResult:
        from tetradic.sem.preparation import model_and_data
        from tetradic_plugins.gibbs.chains import sample
        from tetradic_plugins.gibbs.posterior import Posterior
        from tetradic_plugins.gibbs.result import PosteriorResult

        posterior = Posterior(*model_and_data(inputs, "gibbs"), inputs.priors or ())
        drawn = sample(posterior, self.chains, self.draws, self.warmup, self.thin, seed)
        return PosteriorResult.of(posterior, drawn, self.interval, seed, inputs.data)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Gibbs]
