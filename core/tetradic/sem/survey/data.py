"""The rule by which the method follows from the data, and the data as that method needs them."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Literal

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.data.table import Level, Table, complete_rows
from tetradic.errors import InputError
from tetradic.running import current
from tetradic.sem.moments import MOST_PARAMETERS
from tetradic.sem.regression import check_units, correlation_root
from tetradic.sem.signs import oriented
from tetradic.sem.specification import Specification
from tetradic.sem.survey.incomplete import MOST_CELLS, MOST_VARIABLES, normal_sample, within_limits
from tetradic.sem.survey.items import covariates_of
from tetradic.sem.survey.likelihood import NormalSample
from tetradic.sem.survey.normality import is_normal, standardised_sample
from tetradic.sem.survey.samples import Rows, Sample, counted_units

Method = Literal["ml", "fiml", "mlm", "mlr", "wlsmv"]


@attrs.frozen(eq=False, slots=False)
class Survey:
    """The groups' samples, in the order of their first rows, with each variable over its scale."""

    method: str
    """ML, FIML, MLM, MLR, FIML-MLR or WLSMV."""
    names: tuple[str, ...]
    labels: tuple[Level | None, ...]
    samples: tuple[Sample, ...]
    deviations: Floats
    levels: Mapping[str, tuple[float, ...]]
    """The values of each ordinal item."""
    covariates: tuple[str, ...]

    @property
    def n(self) -> int:
        return round(sum(sample.n for sample in self.samples))

    @cached_property
    def correlation(self) -> Floats:
        """Pooled within the groups, and positive definite. It serves to start a fit."""
        pooled = np.sum([sample.n * sample.covariance for sample in self.samples], axis=0)
        pooled /= np.sqrt(np.outer(pooled.diagonal(), pooled.diagonal()))
        least = np.linalg.eigvalsh(pooled)[0]
        ridge = 0.0 if least > 1e-9 else 0.05 - least
        return np.asarray((pooled + ridge * np.eye(len(pooled))) / (1 + ridge))


def survey_of(model: Specification, table: Table, method: Method | None = None) -> Survey:
    """The table has the model's variables as numbers, and names its items in `ordinal`."""
    items = table.ordinal if method in (None, "wlsmv") else frozenset()
    if method == "wlsmv" and not items:
        raise InputError("WLSMV needs ordinal items. Name them with --ordinal.")
    if method in ("ml", "fiml", "mlm") and table.units is not None:
        raise InputError(
            f"--method {method} takes the rows as independent. Leave out it or --unit."
        )
    covariates = covariates_of(model)
    given = [table.names.index(name) for name in covariates]
    whole = method in ("ml", "mlm")
    table = complete_rows(table) if whole else _usable(table, given if items else None)
    values, deviations, levels = _scaled(table, items)
    weights = np.ones(table.rows) if table.weights is None else table.weights
    rows = Rows(values, weights, None if table.units is None else table.units.codes)
    labels: list[Level | None] = [None]
    parts = [rows]
    if table.groups is not None:
        codes = table.groups.codes
        order = codes[np.sort(np.unique(codes, return_index=True)[1])]
        labels = [table.groups.levels[code] for code in order]
        parts = [rows.take(np.flatnonzero(codes == code)) for code in order]
    counts = {table.names.index(name): len(own) for name, own in levels.items()}
    samples: list[Sample] = []
    for label, part in zip(labels, parts, strict=True):
        try:
            _check(part, table.names, levels)
            if items:
                from tetradic.sem.survey.ordinal import OrdinalSample

                samples.append(OrdinalSample(part, table.names, counts, given))
            else:
                samples.append(_normal(part, table.names))
        except InputError as error:
            raise (
                error if label is None else InputError(f"in the group '{label}', {error}")
            ) from None
    name = "WLSMV" if items else _likelihood_method(table, samples, given, method)
    if name == "ML":
        samples = [normal_sample(part, wishart=True) for part in parts]
    return Survey(
        name, table.names, tuple(labels), tuple(samples), deviations, levels, tuple(covariates)
    )


def _likelihood_method(
    table: Table, samples: Sequence[Sample], given: Sequence[int], method: Method | None
) -> str:
    """Under heavy tails MLM's test keeps its level far better than MLR's, but needs whole rows."""
    if method is None and table.units is not None:
        method = "mlr"
    elif method is None and all(
        is_normal(s, given, len(samples)) for s in samples if isinstance(s, NormalSample)
    ):
        method = "ml" if table.complete else "fiml"
    elif method is None:
        method = "mlm" if table.complete else "mlr"
    return "FIML-MLR" if method == "mlr" and not table.complete else method.upper()


def _usable(table: Table, given: Sequence[int] | None) -> Table:
    """The rows with any value. Ordinal items are fitted given covariates, which must be there."""
    if table.complete:
        return table
    seen = ~np.isnan(table.values)
    if given is None:
        kept, why = seen.any(axis=1), "no values"
        if not within_limits(seen):
            raise InputError(
                f"full information takes at most {MOST_VARIABLES} variables, and patterns of gaps "
                f"× variables² up to {MOST_CELLS:,}. Fit a part of the model, or use "
                "--method ml for the complete rows alone."
            )
    else:
        kept = seen[:, given].all(axis=1) & np.delete(seen, given, axis=1).any(axis=1)
        why = "no values, or lack a covariate" if given else "no values"
    if kept.all():
        return table
    current().warn(f"Left out {np.count_nonzero(~kept)} of {table.rows} rows, which have {why}.")
    return table.take(np.flatnonzero(kept))


def _scaled(
    table: Table, items: Collection[str]
) -> tuple[Floats, Floats, dict[str, tuple[float, ...]]]:
    """Items as codes, and the other variables divided by their standard deviations."""
    values, deviations, levels = np.array(table.values, order="F"), np.ones(len(table.names)), {}
    for v, name in enumerate(table.names):
        column = values[:, v]
        present = column if table.complete else column[~np.isnan(column)]
        if not len(present) or present.min() == present.max():
            raise InputError(f"'{name}' is constant in the rows that are used. Leave it out.")
        if name in items:
            levels[name] = tuple((own := np.unique(present)).tolist())
            values[:, v] = np.where(np.isnan(column), np.nan, own.searchsorted(column))
        else:
            largest = np.abs(present).max()
            deviations[v] = (present / largest).std() * largest
    check_units(table.names, deviations)
    values /= deviations
    return values, deviations, levels


def _check(rows: Rows, names: Sequence[str], levels: Mapping[str, tuple[float, ...]]) -> None:
    if rows.weights.sum() <= len(names):
        cases = round(rows.weights.sum())
        raise InputError(f"{cases} cases are too few for {len(names)} variables. Use fewer.")
    varies = np.fmin.reduce(rows.values) < np.fmax.reduce(rows.values)
    for name, column, varying in zip(names, rows.values.T, varies, strict=True):
        if not varying:
            raise InputError(f"'{name}' is constant in the rows that are used. Leave it out.")
        if name in levels:
            codes = column[column >= 0].astype(np.intp)
            if not (counts := np.bincount(codes, minlength=len(levels[name]))).all():
                raise InputError(
                    f"no row has '{name}' at {levels[name][counts.argmin()]:g}, so a threshold is "
                    "unknown. Merge that level with the next, or use --continuous."
                )
    counted_units(rows)


def _normal(rows: Rows, names: Sequence[str]) -> NormalSample:
    sample = normal_sample(rows)
    correlation_root(Covariance(names, sample.covariance, round(sample.n)))
    return sample


def needs_survey(model: Specification, table: Table, method: Method | None) -> bool:
    """Whether one covariance matrix, of the complete rows, would not do."""
    if table.groups is not None or table.units is not None:
        return True
    if method is not None or table.ordinal or not table.complete:
        return method != "ml"
    if len(model.parameters) + len(model.measured) > MOST_PARAMETERS:
        return False  # only a DAG can be so large, and its closed form takes normal theory
    sample = standardised_sample(table)[0]
    return not is_normal(sample, [table.names.index(name) for name in covariates_of(model)])


def planned(
    model: Specification, data: Table | Covariance, method: Method | None, compared: bool = False
) -> tuple[Specification, Survey | None]:
    """The model to fit and its data; or None for those, if a covariance matrix will do.

    With `compared`, groups or models are to be compared.
    """
    elaborate = compared or model.mean_structure or model.beyond_covariances()
    if not (
        elaborate or (needs_survey(model, data, method) if isinstance(data, Table) else method)
    ):
        return model, None
    if isinstance(data, Table):
        survey = survey_of(model, data, method)
    else:
        survey, model = _matrix_survey(model, data, method), attrs.evolve(model, mean_structure=())
    return oriented(model, survey.correlation), survey


def _matrix_survey(model: Specification, covariance: Covariance, method: Method | None) -> Survey:
    """A covariance matrix, as the fewest rows that have it. It says nothing of means."""
    if method not in (None, "ml"):
        raise InputError(f"--method {method} needs rows of data. Give a table.")
    used = {x for own in (*model.constraints, *model.definitions.values()) for x in own.labels}
    if {"constraints on means", "thresholds"}.intersection(model.beyond_covariances()) or any(
        p.label in used for p in model.mean_structure
    ):
        raise InputError("means and thresholds need rows of data. Give a table.")
    size, n = len(covariance.names), covariance.n
    half = correlation_root(covariance).T * math.sqrt(size * (n - 1) / n)
    rows = Rows(np.vstack([half, -half]), np.full(2 * size, n / (2 * size)))
    sample, covariates = normal_sample(rows, wishart=True), tuple(covariates_of(model))
    return Survey("ML", covariance.names, (None,), (sample,), covariance.deviations, {}, covariates)
