"""Reads the data for an effect, and finds how their rows depend on each other."""

from __future__ import annotations

import re
from collections.abc import Collection

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.commands.effect.asked import Asked
from tetradic.commands.request import Request
from tetradic.data import Data
from tetradic.data.covariance import Covariance
from tetradic.data.read_options import ReadOptions
from tetradic.data.selection import matches
from tetradic.data.series import Series
from tetradic.data.sheet import Coded, Sheet
from tetradic.data.table import RowLabels, Table
from tetradic.errors import InputError
from tetradic.options import as_names, options_of

FEWEST_UNITS = 8
"""With fewer, a column is not taken for the rows' units unasked."""

_NEGLIGIBLE = 0.08
"""A product of autocorrelations that leaves a 95% interval with a coverage of 93%."""

_UNIT_NAME = re.compile(
    r"(?i:(.*[\W_])?id|id[\W_].*|(cluster|clinic|hospital|school|class(room)?|site|cent(er|re)|"
    r"village|household|family|firm|store|subject|participant|patient|person|user|state|county|"
    r"country|district)[\W_]?(id|no|code|number)?)|.*[a-z]I[dD]"
)
_TIME_NAME = re.compile(r"(?i)t|time|date|year|quarter|month|week|day|period|step")


class EffectRequest(Request):
    def settle_rows(self, data: Data) -> None:
        """Use these data. The estimate allows for their units and time, so a search need not."""
        self.settle(data)
        for name in options_of(Series):
            self._options.pop(name, None)


def usable(data: Data) -> Table | Covariance:
    if isinstance(data, Table | Covariance):
        return data
    raise InputError("an effect needs a table or a covariance matrix, or else a graph alone.")


def read_rows(request: Request, asked: Asked, only: Collection[str] | None) -> Table | Covariance:
    """The variables, with the rows' units and time: as named, or as the table shows them."""
    series, raw = request.take(Series), request.inputs.data
    wanted = None if only is None else {*only, *asked.splitting}
    ends, unit = {*asked.causes, asked.outcome}, series.unit
    if ends & {unit, series.time}:
        raise InputError("the cause and the outcome cannot be the rows' --unit or --time.")
    counts = _unit_columns(raw, request.take(ReadOptions), ends) if isinstance(raw, Sheet) else {}
    variables = set(wanted or asked.splitting)
    spare = [name for name in counts if name not in variables and counts[name] >= FEWEST_UNITS]
    if unit is None and spare:
        unit = min(sorted(spare), key=counts.__getitem__)
        request.run.settings["unit"] = unit
        request.run.warn(
            f"Rows with the same '{unit}' are taken as a cluster. If they are not one, --drop it."
        )
    named = {"units": unit, "time": series.time}
    labels = {key: name for key, name in named.items() if name not in variables}
    categories = [name for name in (*counts, unit) if name in variables and name]
    data = usable(request.data(wanted, categories, labels))
    for key, name in named.items():
        if name in variables and name:  # it is both a variable and a label
            data = _labelled(data, key, name)
    return data


def _labelled(data: Table | Covariance, key: str, name: str) -> Table:
    if not isinstance(data, Table) or name not in data.names:
        raise InputError(f"'{name}' must be a column of a table that is in use.")
    values = data.select([name]).values[:, 0]
    if np.isnan(values).any():
        raise InputError(f"'{name}' has gaps, so some rows have no place. Fill them in.")
    levels, codes = np.unique(values, return_inverse=True)
    label = RowLabels(name, tuple(levels.tolist()), codes)
    return attrs.evolve(data, units=label) if key == "units" else attrs.evolve(data, time=label)


def _unit_columns(sheet: Sheet, reading: ReadOptions, ends: Collection[str]) -> dict[str, int]:
    """The columns that are named like units and whose labels recur, with how many each has."""
    spoken = [*as_names(reading.drop), *as_names(reading.continuous)]
    barred, found = {*ends, *matches(spoken, sheet.names, sheet.source), reading.weights}, {}
    for name in sheet.names:
        if name not in barred and _UNIT_NAME.fullmatch(name):
            column = sheet.column(name)
            values = (
                np.where(column.codes < 0, np.nan, column.codes)
                if isinstance(column, Coded)
                else column
            )
            if (values == np.rint(values)).all() and (count := len(np.unique(values))) < 0.8 * len(
                values
            ):
                found[name] = count
    return found


def with_unit_variable(data: Table | Covariance, cause: str) -> Table | None:
    """The table with its units as a category too, if the cause varies within most of them.

    A search sees no units, so it cannot say that they are no confounder.
    """
    if not isinstance(data, Table) or data.lags or (units := data.units) is None:
        return None
    if units.name in data.names or len(units.levels) > np.iinfo(np.int16).max:
        return None
    values, some = data.select([cause]).values[:, 0], np.zeros(len(units.levels))
    some[units.codes] = values
    varying = np.bincount(units.codes, np.abs(values - some[units.codes]) > 0) > 0
    if varying[units.codes].mean() < 0.5:
        return None
    return attrs.evolve(
        data, names=(*data.names, units.name), levels=(*data.levels, units.levels),
        codes=np.vstack([data.codes, units.codes.astype(np.int16)]),
    )  # fmt: skip


def in_series(data: Table | Covariance, asked: Asked) -> Table | Covariance:
    """The table with its row order as time, if the cause and the outcome both follow their past.

    Sorting by a variable makes rows resemble their neighbours too, and is no sign of a series.
    """
    if not isinstance(data, Table) or data.time or data.units or data.weights is not None:
        return data
    *causes, outcome = (
        _persistence(data.select([name]).values[:, 0]) if name in data.names else 0
        for name in (*asked.causes, asked.outcome)
    )
    if max(causes) * outcome < _NEGLIGIBLE:
        return data
    for name in data.names:
        values = data.select([name]).values[:, 0]
        steps = np.diff(values[~np.isnan(values)])
        if not _TIME_NAME.fullmatch(name) and ((steps >= 0).all() or (steps <= 0).all()):
            return data
    return attrs.evolve(data, time=RowLabels("row", tuple(range(data.rows)), np.arange(data.rows)))


def _persistence(values: Floats) -> float:
    """The correlation with the row before, if it is beyond chance; or else 0."""
    values = values[~np.isnan(values)]
    values = values - values.mean()
    values /= np.abs(values).max() or 1
    found = float(values[1:] @ values[:-1] / (values @ values or 1))
    return found if found > 3 / len(values) ** 0.5 else 0.0
