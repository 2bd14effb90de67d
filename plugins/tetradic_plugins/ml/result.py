"""The result of fitting a linear model."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from tetradic import Graph, InputError, Inputs
from tetradic.commands.estimate.result import EstimateResult, ParameterEstimate
from tetradic.data.table import Level, Table
from tetradic.graph.mixed import Edge
from tetradic.results import plain
from tetradic.sem.fitting import Fit
from tetradic.sem.preparation import with_values
from tetradic.sem.solution import Explained, Scale, Solution, explained, scales
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.survey import solutions as survey_solutions
from tetradic.sem.survey.chi_square import Test
from tetradic.sem.survey.fitting import SurveyFit

_Z = 1.959963984540054


@attrs.frozen
class Estimate(ParameterEstimate):
    """A fixed parameter has no z or p. `low` and `high` bound the 95% interval."""

    lhs: str
    op: str
    rhs: str
    estimate: float
    se: float
    standardised: float
    fixed: bool
    label: str
    z: float | None
    p: float | None
    low: float
    high: float
    group: Level | None

    @classmethod
    def of(cls, row: Parameter, numbers: list[float], group: Level | None) -> Estimate:
        estimate, se, standardised = numbers
        z = estimate / se if row.value is None and se else None
        p = None if z is None else math.erfc(abs(z) / math.sqrt(2))
        low, high = estimate - _Z * se, estimate + _Z * se
        return cls(
            *row[:3], estimate, se, standardised, z is None, row.label, z, p, low, high, group
        )


@attrs.frozen
class Modification:
    lhs: str
    op: str
    rhs: str
    index: float
    """The fall in χ² expected from freeing the parameter."""
    change: float
    """The change expected in the parameter."""
    group: Level | None


@attrs.frozen
class Comparison:
    """A model's fit, and its test against the model in the row before."""

    model: str
    chi2: float
    df: int
    cfi: float
    rmsea: float
    srmr: float
    admissible: bool
    chi2_difference: float | None
    df_difference: int | None
    p: float | None

    @classmethod
    def of(cls, name: str, found: SurveyFit, test: Test | None = None) -> Comparison:
        fit = survey_solutions.measures(found, survey_solutions.solutions(found))
        own = (fit[key] for key in ("chi2", "df", "cfi", "rmsea", "srmr"))
        difference = (None, None, None) if test is None else (test.chi2, test.df, test.p)
        return cls(name, *own, found.admissible, *difference)  # type: ignore[call-arg]


@attrs.frozen(kw_only=True, eq=False, repr=False)
class LinearFit(EstimateResult):
    parameters: tuple[Estimate, ...]
    fit: dict[str, Any]
    admissible: bool
    """False if a variance is negative, or the errors' covariances are impossible."""
    graph: Graph
    arbitrary: tuple[Edge, ...]
    ordinal: tuple[str, ...] = ()
    """The variables that were fitted as ordinal items."""
    groups: tuple[dict[str, Any], ...] = ()
    """Each group's label and size. The first is the reference."""
    comparisons: tuple[Comparison, ...] = ()
    _found: Fit | SurveyFit
    _solutions: list[Solution]
    _data: object
    _saves_scores: bool = False

    @classmethod
    def of(cls, found: Fit, data: object) -> LinearFit:
        return cls._of(found, [Solution.of(found)], data, fit=found.reported())

    @classmethod
    def of_survey(cls, found: SurveyFit, data: object) -> LinearFit:
        solutions, survey = survey_solutions.solutions(found), found.model.survey
        sizes = zip(survey.labels, survey.samples, strict=True)
        result = cls._of(
            found,
            solutions,
            data,
            fit=survey_solutions.measures(found, solutions),
            ordinal=tuple(survey.levels),
            groups=tuple({"group": x, "n": round(own.n)} for x, own in sizes if x is not None),
        )
        defined = survey_solutions.definitions(found, solutions)
        rows = (Estimate.of(row, numbers.tolist(), None) for row, numbers in defined)
        return attrs.evolve(result, parameters=(*result.parameters, *rows))

    @classmethod
    def _of(
        cls, found: Fit | SurveyFit, solutions: list[Solution], data: object, **rest: Any
    ) -> LinearFit:
        rows = [
            Estimate.of(row, numbers, own.group)
            for own in solutions
            for row, numbers in zip(
                own.parameters,
                np.array([own.estimates, own.errors, own.standardised]).T.tolist(),
                strict=True,
            )
        ]
        return cls(
            parameters=tuple(rows),
            admissible=found.admissible,
            graph=found.specification.graph,
            arbitrary=found.specification.arbitrary,
            found=found,
            solutions=solutions,
            data=data,
            **rest,
        )

    @property
    def specification(self) -> Specification:
        return self._found.specification

    @property
    def negative(self) -> list[str]:
        """The variables whose variance, or error variance, is estimated below zero."""
        return self._found.negative

    @property
    def product(self) -> Inputs | None:
        """One linear model can hold neither thresholds nor groups, so those fits give the graph."""
        if not self.admissible:
            return None
        if self._saves_scores:
            return Inputs(data=self.factor_scores())
        if self.groups:
            return Inputs(graph=self.graph, result=self)
        model, [own] = self.specification, self._solutions
        fitted = with_values(model, own.estimates[: len(model.parameters)], self._data, own.means)
        if self.ordinal:
            return Inputs(graph=fitted.graph, result=self)
        return Inputs(model=fitted, result=self)

    @property
    def beyond_product(self) -> list[str]:
        """What its graph lacks, so that only a picture is saved."""
        return ["thresholds"] * bool(self.ordinal) + ["groups"] * bool(self.groups)

    def factor_scores(self) -> Table:
        """Each row's likeliest value of each latent, given the values that the row has."""
        from tetradic.sem.factor_scores import factor_scores

        if not (isinstance(self._data, Table) and self.specification.latents and self.admissible):
            raise InputError("factor scores need a valid fit with latents, and rows of data.")
        levels = self._found.model.survey.levels if isinstance(self._found, SurveyFit) else {}
        return factor_scores(self.specification, self._solutions, self._data, levels)

    @cached_property
    def r2(self) -> tuple[Explained, ...]:  # type: ignore[override]
        """The share of each effect's variance that is not its own error's."""
        return tuple(row for own in self._solutions for row in explained(own))

    @cached_property
    def scales(self) -> tuple[Scale, ...]:  # type: ignore[override]
        index = {name: at for at, name in enumerate(self.specification.names)}
        return tuple(row for own in self._solutions for row in scales(own, index))

    @cached_property
    def residuals(self) -> dict[str, Any]:  # type: ignore[override]
        """Sample less implied covariances, as they are and in the scale of correlations.

        With groups, those of the first; `groups` then lists every group's.
        """
        each: list[dict[str, Any]] = [
            {
                "names": self.specification.measured,
                "covariances": own.residuals * np.outer(own.deviations, own.deviations),
                "correlations": own.residuals,
            }
            for own in self._solutions
        ]
        return each[0] | ({"groups": each} if self.groups else {})

    @property
    def most_modified(self) -> int:
        """The most variables for which there are modification indices."""
        return 200 if self.fit["method"] in ("ML", "MLM", "MLR") else 60

    @cached_property
    def modification_indices(self) -> tuple[Modification, ...] | None:  # type: ignore[override]
        """Of each identified parameter that could be freed, largest first. None for huge models."""
        if len(self.specification.names) > self.most_modified:
            return None
        found, latents, rows = self._found, set(self.specification.latents), []
        scaling = self.fit["chi2"] / self.fit["unscaled_chi2"] if self.fit["unscaled_chi2"] else 1
        for group, own in enumerate(self._solutions):
            edges, indices, changes = (
                found.modification_indices()
                if isinstance(found, Fit)
                else survey_solutions.modification_indices(found, group)
            )
            for at in np.flatnonzero(indices).tolist():
                a, connector, b = edges[at]
                loading = connector == "-->" and a in latents and b not in latents
                lhs, op, rhs = (a, "=~", b) if loading else Parameter.of(edges[at])[:3]
                index, change = float(indices[at]) * scaling, float(changes[at])
                rows.append(Modification(lhs, op, rhs, index, change, own.group))
        return tuple(sorted(rows, key=lambda row: -round(row.index, 9)))

    def to_dict(self) -> dict[str, Any]:
        keys = ("r2", "scales", "residuals", "modification_indices")
        return super().to_dict() | {key: plain(getattr(self, key)) for key in keys}

    def __str__(self) -> str:
        from tetradic_plugins.ml.text import described

        return described(self, from_rows=isinstance(self._data, Table))
