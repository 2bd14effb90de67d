"""The choice of regressors, and the result of Regress."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np

from tetradic.commands.regress.selection import Selection
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import coding, with_indicators
from tetradic.data.table import Level, Table
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import Quantity, columns, methods, paragraphs
from tetradic.sem.regression import complete_means, least_squares, two_sided

if TYPE_CHECKING:
    pass


@attrs.frozen
class Coefficient:
    lhs: str
    op: str
    rhs: str
    estimate: float
    se: float
    t: float
    p: float


@attrs.frozen(kw_only=True, eq=False, repr=False)
class RegressResult(Result):
    target: str
    parameters: tuple[Coefficient, ...]
    intercept: Coefficient | None
    """None for a covariance matrix."""
    r2: float
    adjusted_r2: float
    residual_variance: float
    n: int
    df: int
    certain: tuple[str, ...] | None
    """The direct causes, when those were selected."""
    possible: tuple[str, ...] | None
    confounded: tuple[str, ...] | None
    """What Build takes to share a latent cause with the target, and not to cause it."""
    graph: Graph | None
    """What Build found, if it ran."""
    baselines: dict[str, Level]
    """For each variable that entered as indicators, the category that they are compared with."""
    codes: dict[str, tuple[Level, ...]]
    """For each text variable that stayed one column, the categories that count as 0, 1, 2..."""
    _sources: dict[str, str]

    @classmethod
    def of(
        cls,
        data: Table | Covariance,
        target: str,
        regressors: Sequence[str],
        selection: Selection | None = None,
    ) -> RegressResult:
        data = data.select([*regressors, target])
        sources = {name: name for name in data.names}
        categories: dict[str, tuple[Level, ...]] = {}
        if isinstance(data, Table) and len(data.codes):
            unordered = {*data.nominal, *data.worded} - data.ordinal - {target}
            design = with_indicators(attrs.evolve(data, used_by="regress"), unordered)
            data, sources = design.table, design.sources
            regressors, categories = data.names[:-1], dict(data.categories)
        covariance = covariance_of(data)
        fit, n = least_squares(covariance, target, regressors), covariance.n
        table = np.array([fit.coefficients, fit.errors, fit.t, fit.p]).T.tolist()
        intercept = None
        if isinstance(data, Table):
            *means, mean = complete_means(data)
            value = float(mean - fit.coefficients @ means)
            se = float(np.sqrt(fit.residual_variance / n + means @ fit.covariance @ means))
            p = float(two_sided(np.array(value / se), fit.df))
            intercept = Coefficient(target, "~1", "", value, se, value / se, p)
        return cls(
            target=target,
            parameters=tuple(
                Coefficient(target, "~", name, *row)
                for name, row in zip(regressors, table, strict=True)
            ),
            intercept=intercept,
            r2=fit.r2,
            adjusted_r2=1 - (1 - fit.r2) * (n - 1) / fit.df,
            residual_variance=fit.residual_variance,
            n=n,
            df=fit.df,
            certain=selection.certain if selection else None,
            possible=selection.possible if selection else None,
            confounded=selection.confounded if selection else None,
            graph=selection.graph if selection else None,
            baselines={v: x[0] for v, x in categories.items() if v not in sources},
            codes={v: x for v, x in categories.items() if v in sources},
            sources=sources,
        )

    @property
    def product(self) -> Inputs | None:
        return None if self.graph is None else Inputs(graph=self.graph)

    def __str__(self) -> str:
        heading = (
            f"Regression of {self.target}: {self.n} cases, {self.df} degrees of freedom\n"
            f"R-squared {self.r2:.4f} (adjusted {self.adjusted_r2:.4f})   "
            f"Residual variance {self.residual_variance:.6g}"
        )
        roles = dict.fromkeys(self.certain or (), "certain")
        roles |= dict.fromkeys(self.possible or (), "possible")
        rows = []
        for c in filter(None, (*self.parameters, self.intercept)):
            name, role = c.rhs or "(intercept)", roles.get(self._sources.get(c.rhs, ""))
            rows.append((name, Quantity(c.estimate), Quantity(c.se), c.t, c.p, role))
        header = ["Regressor", "Coefficient", "SE", "t", "p", "Direct cause" if roles else ""]
        table = columns(header, rows) if rows else ""
        return paragraphs(heading, table, self._coding(), self._note())

    def _coding(self) -> str:
        baselines = {name: (level,) for name, level in self.baselines.items()}
        return "\n".join(coding(baselines | self.codes, self.codes))

    def _note(self) -> str:
        if self.graph is None:
            return ""
        what = "Markov blanket" if self.certain is None else "direct causes"
        notes = [
            methods(self.settings, "search", "test", "alpha"),
            f"Build selected these as the {what} of {self.target}; p does not allow for that."
            if self.parameters
            else f"Build found no regressor in looking for the {what} of {self.target}.",
        ]
        if self.possible:
            notes.append("If a possible cause is not one, the coefficients may not be effects.")
        if self.confounded:
            names = ", ".join(self.confounded)
            notes.append(f"Left out, as sharing only a latent cause with {self.target}: {names}.")
        return "\n".join(notes)
