"""A model for all the groups: which values are free, how they are tied, and where they start."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic.sem import start_values
from tetradic.sem.moments import MOST_PARAMETERS
from tetradic.sem.ram import Equations
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.survey.data import Survey
from tetradic.sem.survey.samples import ONE, Block
from tetradic.sem.survey.table import parameter_table


class Model:
    """Values are groups × rows, in units in which every variable has a variance near 1.

    The free ones, taken in that order, are `base` + `ties` × the distinct parameters.
    """

    def __init__(self, specification: Specification, survey: Survey, equal: Collection[str]):
        self.specification, self.survey = specification, survey
        self._plain = plain = Equations(specification)
        self._guess, scales = start_values.guessed_moments(
            plain, survey.correlation, survey.deviations
        )
        self.scales = np.insert(scales, plain.measured, 1)
        levels = {name: len(own) for name, own in survey.levels.items()}
        if levels:
            specification = _given(specification, survey.covariates)
        self.table = parameter_table(specification, len(survey.samples), equal, levels)
        # Free means are fitted as those of centred data, so that no origin can cost accuracy.
        latents = set(specification.latents)
        self.centred = not levels and all(
            not p.label and p.value == (0 if p.lhs in latents else None)
            for rows in self.table
            for p in rows
            if p.op == "~1"
        )
        self.free = np.array([[p.value is None for p in rows] for rows in self.table])
        self.fixed = np.array([[p.value or 0.0 for p in rows] for rows in self.table])
        equations = [self._equations(rows) for rows in self.table]
        self.cells, count = equations[0].cells, len(equations[0].fixed)
        self.factors = np.ones(self.free.shape[1])
        self.factors[:count] = self.cells.factors(self.scales)
        if levels:
            self._fix_covariates()
            equations = [self._equations(rows) for rows in self.table]
        self.blocks = [
            Block(own, np.flatnonzero(free), self.centred)
            for own, free in zip(equations, self.free, strict=True)
        ]
        self.free_rows = [p for rows in self.table for p in rows if p.value is None]
        if len(self.free_rows) > MOST_PARAMETERS:
            raise InputError(
                f"the model has {len(self.free_rows):,} free parameters, and the limit is "
                f"{MOST_PARAMETERS:,}. Fit a part of it."
            )
        self.base, self.ties = self._constraints()
        self.count = len(self.base) if self.ties is None else self.ties.shape[1]
        self.df = sum(sample.size for sample in survey.samples) - self.count

    def _equations(self, rows: Sequence[Parameter]) -> Equations:
        own = tuple(
            p._replace(label="") if p.label else p for p in rows if p.op not in ("|", "~*~")
        )
        model = self.specification
        return Equations(Specification((*model.measured, ONE), model.latents, own))

    def _fix_covariates(self) -> None:
        """Ordinal items are fitted given the covariates, whose moments are the sample's."""
        covariates = self.survey.covariates
        for group, (rows, sample) in enumerate(zip(self.table, self.survey.samples, strict=True)):
            moments = np.column_stack([sample.covariance, sample.means])
            for at in (at for at, p in enumerate(rows) if p.lhs in covariates and not p.is_path):
                value = moments[self.cells.rows[at], self.cells.columns[at]] / self.factors[at]
                rows[at] = rows[at]._replace(value=float(value))
                self.fixed[group, at], self.free[group, at] = value, False

    def _constraints(self) -> tuple[Floats, Floats | None]:
        slots: dict[str | int, int] = {}
        own = [slots.setdefault(p.label or at, len(slots)) for at, p in enumerate(self.free_rows)]
        constraints = self.specification.constraints
        if len(slots) == len(own) and not constraints:
            return np.zeros(len(own)), None
        factors = np.broadcast_to(self.factors, self.free.shape)[self.free]
        units = factors[np.unique(own, return_index=True)[1]]
        ties = np.zeros((len(own), len(slots)))
        ties[np.arange(len(own)), own] = factors / units[own]
        if not constraints:
            return np.zeros(len(own)), ties
        origin = {p.label: p.value or 0.0 for rows in self.table for p in rows}
        system = np.zeros((len(constraints), len(slots) + 1))
        for row, constraint in zip(system, constraints, strict=True):
            row[-1], slopes = constraint.at(origin)
            for label, slope in zip(constraint.labels, slopes, strict=True):
                if label in slots:
                    row[slots[label]] = slope / units[slots[label]]
            row /= np.abs(row[:-1]).max() or 1
        if np.isfinite(system).all():
            used = system[:, :-1].any(axis=0)
            left, right = system[:, :-1][:, used], -system[:, -1]
            solution, _, rank, _ = np.linalg.lstsq(left, right)
            if np.allclose(left @ solution, right):
                null = np.linalg.svd(left)[2][rank:].T
                return ties[:, used] @ solution, np.hstack([ties[:, ~used], ties[:, used] @ null])
        raise InputError("the constraints cannot all hold. Remove one.", constraints[0].where)

    def guessed(self, rng: np.random.Generator | None = None) -> Floats:
        """Values from regressions on principal components, scattered if `rng` is given."""
        values, plain = np.zeros(self.free.shape), self._plain
        own = start_values.regressed(plain, self._guess)
        values[:, : len(own)] = own if rng is None else start_values.scattered(plain, own, rng)
        for row, sample in zip(values, self.survey.samples, strict=True):
            if (cuts := getattr(sample, "cuts", None)) is not None:
                count = len(self.cells.rows)
                row[count:] = 1
                row[count : count + len(cuts)] = sample.statistics[cuts]  # type: ignore[attr-defined]
        return values

    def constrained(self, guess: Floats) -> Floats:
        """The nearest values that respect the constraints, with intercepts that fit the means."""
        free, ties = guess[self.free], self.ties
        if ties is not None:
            free = self.base + ties @ np.linalg.solve(ties.T @ ties, (free - self.base) @ ties)
        values: Floats = self.fixed * self.factors
        values[self.free] = free
        intercepts = np.array([p.op == "~1" for p in self.free_rows])
        if self.centred or not intercepts.any():
            return values
        slopes, gaps, start = [], [], 0
        for (equations, own, _), row, sample in zip(
            self.blocks, values, self.survey.samples, strict=True
        ):
            paths = equations.matrices(row[: len(equations.fixed)])[0]
            totals = np.linalg.pinv(np.eye(len(paths)) - paths)[: len(sample.means)]
            slopes.append(np.zeros((len(totals), len(free))))
            slopes[-1][:, start : start + len(equations.free)] = totals[:, equations.vectors.u]
            gaps.append(sample.means - totals[:, len(totals)])
            start += len(own)
        directions = np.eye(len(free)) if ties is None else ties
        directions = directions[:, ~directions[~intercepts].any(axis=0)]
        step = np.linalg.lstsq(np.vstack(slopes) @ directions, np.concatenate(gaps))[0]
        values[self.free] += directions @ step
        return values


def _given(model: Specification, covariates: Sequence[str]) -> Specification:
    """The model with these as its covariates, of which every two covary."""
    places = {p.place for p in model.parameters}
    pairs = [Parameter(a, "~~", b) for a in covariates for b in covariates if a < b]
    more = [p for p in pairs if p.place not in places]
    return attrs.evolve(model, parameters=(*model.parameters, *more), covariates=tuple(covariates))
