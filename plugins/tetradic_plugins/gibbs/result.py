"""The summary of a posterior sample, and its text."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs
import numpy as np

from tetradic import Graph, Inputs
from tetradic.arrays import Floats
from tetradic.commands.estimate.result import EstimateResult, ParameterEstimate
from tetradic.graph.mixed import Edge
from tetradic.results.text import columns, paragraphs
from tetradic.running import current
from tetradic.sem.identification import names_of
from tetradic.sem.preparation import with_values
from tetradic.sem.ram import implied_moments
from tetradic.sem.specification import Specification
from tetradic_plugins.gibbs.chains import Sample
from tetradic_plugins.gibbs.diagnostics import LEAST_ESS, MOST_RHAT
from tetradic_plugins.gibbs.evidence import marginal_likelihood, predictive_p
from tetradic_plugins.gibbs.posterior import Posterior

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@attrs.frozen
class Summary(ParameterEstimate):
    """`estimate` and `se` are the posterior's mean and standard deviation."""

    lhs: str
    op: str
    rhs: str
    fixed: bool
    estimate: float
    se: float
    median: float
    low: float
    high: float
    rhat: float | None = None
    ess: float | None = None
    standardised: float | None = None
    """The posterior mean with every variable at unit variance."""


@attrs.frozen(kw_only=True, eq=False, repr=False)
class PosteriorResult(EstimateResult):
    parameters: tuple[Summary, ...]
    fit: dict[str, float | None]
    mixed: bool
    finished: bool
    graph: Graph
    arbitrary: tuple[Edge, ...]
    draws: dict[str, Floats]
    """Chains × draws for each free parameter, which is what ArviZ takes as a posterior."""
    _specification: Specification
    _data: object

    @classmethod
    def of(
        cls, posterior: Posterior, drawn: Sample, interval: float, seed: int, data: object
    ) -> PosteriorResult:
        equations, run, diagnostics = posterior.equations, current(), drawn.diagnostics
        specification = equations.specification
        values = (drawn.parameters / posterior.units).transpose(2, 0, 1).copy()
        flat = values.reshape(len(values), -1)
        quantiles = np.quantile(flat, [0.5, (1 - interval) / 2, (1 + interval) / 2], axis=1)
        table = np.array([flat.mean(axis=1), flat.std(axis=1, ddof=1), *quantiles, *diagnostics]).T
        rows, draws = [], {}
        for parameter, slot in zip(specification.parameters, equations.slots, strict=True):
            lhs, op, rhs, value, _ = parameter
            if value is None:
                rows.append(Summary(lhs, op, rhs, False, *table[slot].tolist()))
                draws[parameter.name] = values[slot]
            else:
                rows.append(Summary(lhs, op, rhs, True, value, 0.0, value, value, value))
        means = _standardised(posterior, drawn).tolist()
        rows = [attrs.evolve(row, standardised=x) for row, x in zip(rows, means, strict=True)]
        if not run.finished:
            run.warn("Sampling was stopped early.")
        if not diagnostics.mixed:
            run.warn(
                f"The chains have not mixed (R-hat above {MOST_RHAT}, or fewer than {LEAST_ESS} "
                f"effective draws) for {names_of(equations, np.flatnonzero(diagnostics.unmixed))}. "
                "Do not rely on these results. Raise --draws or --thin, or give tighter priors."
            )
        run.settings["thin_used"] = drawn.thin
        return cls(
            parameters=tuple(rows),
            fit=_measures(posterior, drawn, np.random.default_rng(seed)),
            mixed=diagnostics.mixed,
            finished=run.finished,
            graph=specification.graph,
            arbitrary=specification.arbitrary,
            draws=draws,
            specification=specification,
            data=data,
        )

    @property
    def product(self) -> Inputs:
        """The model at the posterior means."""
        means = np.array([row.estimate for row in self.parameters])
        return Inputs(model=with_values(self._specification, means, self._data), result=self)

    def plot(self) -> Figure:
        """Each parameter's trace and histogram."""
        from tetradic_plugins.gibbs.plot import chains_plot

        return chains_plot(list(self.draws), np.stack(list(self.draws.values()), axis=2))

    def __str__(self) -> str:
        fit, (chains, draws) = self.fit, next(iter(self.draws.values())).shape
        heading = f"Posterior: {chains} chains of {draws} draws, {fit['n']} cases"
        heading = "\n".join([heading, *self._specification.remarks()])
        measures = f"Posterior predictive p = {fit['p']:.3f}"
        if fit["log_marginal_likelihood"] is not None:
            measures += (
                f"\nLog marginal likelihood {fit['log_marginal_likelihood']:.3f} "
                f"(standard error {fit['log_marginal_likelihood_se']:.3f})"
            )
        tail = 50 * (1 - self.settings.get("interval", 0.95))
        header = ["Parameter", "Mean", "SD", "Median", f"{tail:g}%", f"{100 - tail:g}%"]
        rows = [
            (f"{r.lhs} {r.op} {r.rhs}", r.estimate, "fixed", *[None] * 5, r.standardised)
            if r.ess is None
            else (f"{r.lhs} {r.op} {r.rhs}", *attrs.astuple(r)[4:-2], round(r.ess), r.standardised)
            for r in self.parameters
        ]
        unmixed = "" if self.mixed else "NOT RELIABLE: the chains have not mixed."
        return paragraphs(
            unmixed, heading, measures, columns([*header, "R-hat", "ESS", "Standardised"], rows)
        )


def _standardised(posterior: Posterior, drawn: Sample) -> Floats:
    """Averaged over evenly spaced draws: fewer in a large model."""
    equations = posterior.equations
    draws = drawn.parameters.reshape(-1, equations.count)
    count = min(max(10**8 // equations.size**3, 50), 1000)
    found = []
    for values in posterior.spread(draws[:: max(len(draws) // count, 1)]):
        paths, errors = equations.matrices(values)
        implied = implied_moments(paths, errors)[1]
        found.append(equations.standardised(values, errors, implied, posterior.scaled.scales))
    return np.asarray(np.mean(found, axis=0))


def _measures(
    posterior: Posterior, drawn: Sample, rng: np.random.Generator
) -> dict[str, float | None]:
    p = predictive_p(posterior, drawn, rng)
    evidence = marginal_likelihood(posterior, drawn, rng) if posterior.proper else None
    logarithm, error = evidence or (None, None)
    return {
        "p": p,
        "df": posterior.equations.df,
        "log_marginal_likelihood": logarithm,
        "log_marginal_likelihood_se": error,
        "n": posterior.scaled.n,
    }
