"""Classifies or predicts every case of a table."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any, cast

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.commands.update.query import Query, ancestral_part, warn_unless_normal
from tetradic.commands.update.result import Predictions
from tetradic.data.distinct import group_numbers
from tetradic.data.lagging import earlier_rows, shifted
from tetradic.data.preparation import typed
from tetradic.data.read_options import ReadOptions
from tetradic.data.row_keys import input_rows, key_columns, with_empty_rows, with_keys
from tetradic.data.series import Series
from tetradic.data.sheet import Sheet
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.lags import lagged_name
from tetradic.models.bayes import BayesNetwork, position
from tetradic.models.categories import numbered
from tetradic.models.conditioning import Conditional
from tetradic.models.junction import JunctionTree, TooLargeError
from tetradic.models.linear import LinearModel, as_number
from tetradic.running import current


def predictions(
    model: BayesNetwork | LinearModel, query: Query, raw: Any, reading: ReadOptions, series: Series
) -> Predictions:
    if query.joint:
        raise InputError("--joint is for one query, not a table of cases. Leave one out.")
    sheet = raw if isinstance(raw, Sheet) else None
    keys = {} if sheet is None else key_columns(sheet, _known(model) | {reading.weights}, series)
    table = _cases(model, raw, reading, series, keys)
    rows = np.arange(table.rows) if sheet is None else input_rows(sheet)
    table = with_empty_rows(table, rows)
    fixed = query.evidence | query.do
    targets = query.targets or [v for v in query.shown if v not in table.names and v not in fixed]
    if not targets:
        raise InputError("the table has every variable. Name those to predict with --target.")
    # A column is no evidence about itself, nor about a variable that the query fixes.
    given = [name for name in table.names if name not in targets and name not in fixed]
    if changed := [v for x in query.do for v in model.graph.descendants(x) if v in given]:
        current().warn(
            f"Taken as observed after the intervention: {listed(dict.fromkeys(changed))}."
        )
    model = model.intervened(query.do) if query.do else model
    if isinstance(model, LinearModel):
        found = _predict(model, table, given, query.evidence, targets)
    else:
        found = _classify(model, table, given, fixed, targets)
    figures = cast(Table, found.product.data)
    return attrs.evolve(found, table=with_keys(figures, keys, rows))


def _known(model: BayesNetwork | LinearModel) -> set[str | None]:
    return {*model.names, *(model.categories if isinstance(model, LinearModel) else ())}


def _cases(
    model: BayesNetwork | LinearModel,
    raw: Any,
    reading: ReadOptions,
    series: Series,
    keys: Collection[str],
) -> Table:
    """The columns that the model knows, and for a dynamic one the rows before each."""
    coded = model.categories if isinstance(model, LinearModel) else {}
    known = _known(model)
    folded = {name.casefold(): name for name in model.names if name not in raw.names}
    others = [
        name
        for name in raw.names
        if name not in (*known, series.unit, series.time, reading.weights)
    ]
    for name in others:
        if name.casefold() in folded:
            raise InputError(
                f"the model spells '{name}' as '{folded[name.casefold()]}'. Rename it."
            )
    names = [name for name in raw.names if name in known]
    if not names:
        raise InputError(f"the table has none of the model's variables: {listed(model.names)}.")
    if unused := [name for name in others if name not in keys]:
        current().warn(f"Not used, since the model lacks them: {listed(unused)}.")
    if isinstance(model, LinearModel):
        numeric = [name for name in names if name not in coded]
        table = typed(raw, attrs.evolve(reading, continuous=numeric), names, every_row=True)
        table = numbered(model, table) if coded else table
    else:
        # The model's own categories settle what each value is.
        table = typed(raw, reading, names, names, questions=False, every_row=True)
    if not table.rows:
        raise InputError("the table has no cases.")
    if (lags := model.graph.lags.depth) and not any(lagged_name(v, 1) in names for v in names):
        table = shifted(table, earlier_rows(raw, series, lags))
        return table.select([name for name in table.names if name in known])
    if series != Series():
        raise InputError("--unit and --time are for a dynamic model. Leave them out.")
    return table


def _refuse_impossible(rows: Ints, remedy: str) -> None:
    if len(rows):
        raise InputError(
            f"the model gives probability 0 to these cases: {listed(rows + 1)}. {remedy}"
        )


def _codes(network: BayesNetwork, table: Table, name: str) -> Ints:
    """A column as positions among the network's categories."""
    v, wanted = table.names.index(name), network.levels[network.graph.number(name)]
    levels, codes = table.levels[v], table.codes[table.places[v]]
    places = [position(wanted, level) for level in levels or ()]
    for code, place in enumerate(places):
        if place is None and levels and (rows := np.flatnonzero(codes == code)).size:
            raise InputError(
                f"the model has no value '{levels[code]}' of '{name}', only {listed(wanted)}.",
                f"case {rows[0] + 1}",
            )
    recoding = np.array([*(place or 0 for place in places), -1], np.int16)
    return np.asarray(recoding[codes], np.int16)


def _classify(
    whole: BayesNetwork,
    table: Table,
    given: list[str],
    fixed: dict[str, object],
    targets: list[str],
) -> Predictions:
    network = ancestral_part(whole, [*given, *fixed, *targets])
    number = network.graph.number
    codes = np.full((len(network.names), table.rows), -1, np.int16)
    for name in given:
        codes[number(name)] = _codes(network, table, name)
    for name, value in fixed.items():
        codes[number(name)] = network.code(name, value)
    try:
        tree = JunctionTree(network, set(np.flatnonzero(codes.min(axis=1) >= 0).tolist()))
    except TooLargeError as error:
        raise InputError(f"{error.need}. Observe some of those in every case.") from None
    logs, p = tree.infer(np.ascontiguousarray(codes.T), list(map(number, targets)))
    remedy = "Check them, or estimate the model with --dirichlet."
    _refuse_impossible(np.flatnonzero(logs == -np.inf), remedy)
    levels = [network.levels[number(name)] for name in targets]
    parts = np.split(p, np.cumsum(list(map(len, levels)))[:-1], axis=1)
    best = np.array([part.argmax(axis=1) for part in parts], np.int16)
    likeliest, posteriors, accuracy = {}, {}, {}
    for name, values, part, chosen in zip(targets, levels, parts, best, strict=True):
        likeliest[name] = np.array(values, object)[chosen]
        posteriors[name] = dict(zip(map(str, values), part.T, strict=True))
        if name in table.names and ((truth := _codes(network, table, name)) >= 0).any():
            accuracy[name] = _average(table, np.where(truth < 0, np.nan, truth == chosen))
    headers = [f"P({name}={value})" for name in targets for value in posteriors[name]]
    saved = Table((*targets, *headers), (*levels, *[None] * len(headers)), p, best)
    return Predictions(
        predictions=likeliest, posteriors=posteriors, accuracy=accuracy, rmse={}, table=saved
    )


def _predict(
    model: LinearModel,
    table: Table,
    given: list[str],
    evidence: dict[str, object],
    targets: list[str],
) -> Predictions:
    warn_unless_normal(model, [*given, *evidence])
    if np.isinf(table.values).any():
        raise InputError("the table has infinite values. Correct them, or leave them blank.")
    stated = [as_number(name, value) for name, value in evidence.items()]
    values = np.hstack([table.select(given).values, np.tile(stated, (table.rows, 1))])
    observed = [model.graph.number(name) for name in (*given, *evidence)]
    conditional = Conditional(model, observed, list(map(model.graph.number, targets)))
    figures = np.empty((table.rows, len(targets), 2))
    possible, present = np.ones(table.rows, bool), ~np.isnan(values)
    groups = group_numbers(present.T.astype(np.int8))
    for rows in np.split(np.argsort(groups), np.bincount(groups).cumsum()[:-1]):
        if current().expired():
            raise InputError("stopped before every case was predicted. Allow more time.")
        means, variances, possible[rows] = conditional.margins(values[rows])
        figures[rows, :, 0], figures[rows, :, 1] = means, np.sqrt(variances)
    _refuse_impossible(np.flatnonzero(~possible), "Check the variables that have no error.")
    posteriors = {
        v: {"mean": figures[:, i, 0], "sd": figures[:, i, 1]} for i, v in enumerate(targets)
    }
    rmse = {}
    for name in targets:
        if name in table.names:
            errors = table.select([name]).values[:, 0] - posteriors[name]["mean"]
            if not np.isnan(errors).all():
                rmse[name] = _average(table, errors**2) ** 0.5
    headers = [header for name in targets for header in (name, f"SD({name})")]
    return Predictions(
        predictions={name: posteriors[name]["mean"] for name in targets},
        posteriors=posteriors,
        accuracy={},
        rmse=rmse,
        table=Table.continuous(headers, figures.reshape(table.rows, -1)),
    )


def _average(table: Table, values: Floats) -> float:
    """Over the cases in which the value is not NaN."""
    rows = ~np.isnan(values)
    weights = np.ones(rows.sum()) if table.weights is None else table.weights[rows]
    return float(np.average(values[rows], weights=weights)) if weights.any() else np.nan
