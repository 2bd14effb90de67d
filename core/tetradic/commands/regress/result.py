"""The choice of regressors, and the result of Regress."""

from __future__ import annotations

import math
from collections.abc import Sequence

import attrs
import numpy as np

from tetradic.commands.regress.methods import Design, Method
from tetradic.commands.regress.selection import Selection
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import coding, with_indicators
from tetradic.data.table import Level, Table
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import Quantity, columns, methods, paragraphs
from tetradic.sem.regression import Regression, least_squares, two_sided

_ERRORS = {
    "OLS-HC3": "The errors are robust to unequal variances and heavy tails (HC3).",
    "OLS-CR3": "The errors allow for rows that share a unit (CR3).",
    "logistic-Firth": "Regressors predict some rows perfectly, so the estimates are Firth's.",
}


@attrs.frozen
class Coefficient:
    lhs: str
    op: str
    rhs: str
    estimate: float
    se: float
    t: float
    p: float
    low: float
    high: float
    """The ends of the 95% interval."""


@attrs.frozen(kw_only=True, eq=False, repr=False)
class RegressResult(Result):
    target: str
    method: str
    """OLS; OLS-HC3 or OLS-CR3, which have robust errors; logistic or logistic-Firth."""
    event: Level | None
    """In a logistic model, the value whose log odds are explained."""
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
        method: Method | None = None,
        linear: bool = False,
    ) -> RegressResult:
        """With `linear`, a binary target is taken as a number."""
        from scipy.special import stdtrit

        data = data.select([*regressors, target])
        sources = {name: name for name in data.names}
        categories: dict[str, tuple[Level, ...]] = {}
        if isinstance(data, Table) and len(data.codes):
            unordered = {*data.nominal, *data.worded} - data.ordinal - {target}
            design = with_indicators(attrs.evolve(data, used_by="regress"), unordered)
            data, sources = design.table, design.sources
            regressors, categories = data.names[:-1], dict(data.categories)
        covariance = covariance_of(data)
        fit, n, name = least_squares(covariance, target, regressors), covariance.n, "OLS"
        df, event = fit.df, None
        if isinstance(data, Table):
            data = data.take(np.flatnonzero(data.whole_rows))
            name, fit = _from_rows(data, fit, method, linear)
            if name.startswith("logistic"):
                largest = float(data.values[:, -1].max())
                event = (
                    categories[target][-1]
                    if target in categories
                    else (int(largest) if largest.is_integer() else largest)
                )
        elif method not in (None, "ols"):
            raise InputError(f"--method {method} needs rows of data. Give a table.")
        exact = event is None or fit.df != df
        p = fit.p if exact else two_sided(fit.t, 10**9)
        reach = fit.errors * stdtrit(fit.df if exact else 10**9, 0.975)
        ends = fit.coefficients - reach, fit.coefficients + reach
        table = np.array([fit.coefficients, fit.errors, fit.t, p, *ends]).T.tolist()
        intercept = Coefficient(target, "~1", "", *table.pop()) if isinstance(data, Table) else None
        return cls(
            target=target,
            method=name,
            event=event,
            parameters=tuple(
                Coefficient(target, "~", regressor, *row)
                for regressor, row in zip(regressors, table, strict=True)
            ),
            intercept=intercept,
            r2=fit.r2,
            adjusted_r2=1 - (1 - fit.r2) * (n - 1) / df,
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
        logistic = self.event is not None
        if logistic:
            heading = (
                f"Logistic regression of {self.target} = {self.event}: {self.n} cases\n"
                f"McFadden's R-squared {self.r2:.4f}"
            )
        roles = dict.fromkeys(self.certain or (), "certain")
        roles |= dict.fromkeys(self.possible or (), "possible")
        rows = []
        for c in filter(None, (*self.parameters, self.intercept)):
            name, role = c.rhs or "(intercept)", roles.get(self._sources.get(c.rhs, ""))
            odds = [
                Quantity(math.exp(c.estimate)) if c.rhs and c.estimate < 30 else None
            ] * logistic
            rows.append((name, Quantity(c.estimate), Quantity(c.se), c.t, c.p, *odds, role))
        tests = ["z", "p", "Odds ratio"] if logistic else ["t", "p"]
        header = ["Regressor", "Coefficient", "SE", *tests, "Direct cause" if roles else ""]
        table = columns(header, rows) if rows else ""
        return paragraphs(
            heading, table, _ERRORS.get(self.method, ""), self._coding(), self._note()
        )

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


def _from_rows(
    table: Table, plain: Regression, method: Method | None, linear: bool
) -> tuple[str, Regression]:
    """The method that the rows call for, and its fit, which ends in the intercept."""
    design = Design(table)
    binary = bool(((design.y == design.y.min()) | (design.y == design.y.max())).all())
    if method == "logistic" and not binary:
        raise InputError(f"a logistic model needs '{design.target}' to have two values.")
    if method == "ols" and design.units:
        raise InputError("--method ols takes the rows as independent. Leave out it or --unit.")
    if method == "logistic" or (method is None and binary and not linear):
        return design.logistic()
    if method != "ols" and (robust := design.least_squares(plain, always=method == "robust")):
        return robust
    *means, mean = table.moments[0]
    link = np.vstack([np.eye(len(means)), np.negative(means)])
    covariance = link @ plain.covariance @ link.T
    covariance[-1, -1] += plain.residual_variance / table.n
    coefficients = np.append(plain.coefficients, mean - plain.coefficients @ means)
    return "OLS", attrs.evolve(plain, coefficients=coefficients, covariance=covariance)
