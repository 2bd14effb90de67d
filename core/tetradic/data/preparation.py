"""Selects, types and checks the data. Every command's data pass through here."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from tetradic.data.checks import collinearity, counts, magnitudes, matrices
from tetradic.data.checks.missing_codes import refuse_missing_codes
from tetradic.data.checks.remarks import Remark
from tetradic.data.covariance import Covariance
from tetradic.data.read_options import ReadOptions
from tetradic.data.row_labels import row_labels
from tetradic.data.selection import Selection, select
from tetradic.data.sheet import Sheet
from tetradic.data.table import Table
from tetradic.data.type_inference import TypeInference
from tetradic.errors import InputError, listed
from tetradic.running import current
from tetradic.running.blas import sparing

if TYPE_CHECKING:
    from tetradic.data import Data

FEWEST_CASES = 4
MOST_VARIABLES = 20_000

_REASONS = {
    "constant": "constant",
    "one-label": "constant but for gaps (NA is read as missing; rename it if it is a category)",
    "empty": f"empty, or with fewer than {FEWEST_CASES} values",
    "id": "an ID (--continuous or --discrete keeps it)",
    "index": "the unnamed index",
    "date": "dates or times (--discrete keeps them)",
    "text": "free text or an ID (--discrete keeps it)",
    "nested": "neither numbers nor text",
}


class Inspection(NamedTuple):
    data: Data
    aside: dict[str, str]
    """The kind of each column that was set aside."""
    notices: list[Remark]


def prepare(
    raw: Data | Sheet,
    reading: ReadOptions,
    only: Collection[str] | None = None,
    discrete: Collection[str] = (),
) -> Data:
    """Select, type and check the variables, and tell the run what was chosen.

    `only` narrows them to those that a model names, and none of those is set aside.
    The variables in `discrete` are categories, however many values they have.
    """
    return announced(inspect(raw, reading, only, discrete))


def announced(found: Inspection) -> Data:
    """The data, once the run has been told what was done to them."""
    for notice in found.notices:
        current().warn(notice.message)
    record(found)
    return found.data


def typed(
    raw: Data | Sheet,
    reading: ReadOptions,
    only: Collection[str] | None = None,
    discrete: Collection[str] = (),
    *,
    questions: bool = True,
    every_row: bool = False,
) -> Table:
    """A table, selected and typed as by `prepare`, whose columns may be constant or copies.

    Without `questions`, what is ambiguous stays as it is. `every_row` keeps rows of weight 0.
    """
    raw = getattr(raw, "table", raw)  # a sample that is drawn on demand
    if not isinstance(raw, Sheet | Table):
        raise InputError("this needs rows of data. Give a table.", getattr(raw, "source", ""))
    sheet = raw if isinstance(raw, Sheet) else Sheet.of_table(raw)
    selection = select(sheet.names, reading, only, discrete, sheet.source)
    inference = TypeInference(sheet, reading, selection, False, questions, every_row)
    table = inference.table()
    if questions and raw is sheet:
        _refuse_ambiguous(table, inference)
    for note in sheet.notes:
        current().warn(note)
    record(Inspection(table, {}, []))
    return table


def inspect(
    raw: Data | Sheet,
    reading: ReadOptions,
    only: Collection[str] | None = None,
    discrete: Collection[str] = (),
    labels: Mapping[str, str | None] | None = None,
) -> Inspection:
    """As `prepare`, returning what it found. `labels` maps any of `ROW_LABELS` to its column."""
    raw = getattr(raw, "table", raw)
    source = getattr(raw, "source", "")
    notices = [Remark("notice", "reading", (), note) for note in getattr(raw, "notes", ())]
    selection = select(raw.names, reading, only, discrete, source, labels)
    if selection.labels and not isinstance(raw, Sheet | Table):
        raise InputError("groups, units and times need rows of data. Give a table.", source)
    if len(selection.names) > MOST_VARIABLES:
        raise InputError(
            f"there are {len(selection.names):,} variables, and the limit is {MOST_VARIABLES:,}. "
            "Choose some with --keep.",
            source,
        )
    with np.errstate(all="ignore"):
        data, aside = _checked(raw, reading, selection, source)
    for kind, reason in _REASONS.items():
        if names := tuple(name for name in aside if aside[name] == kind):
            message = f"Set aside as {reason}: {listed(names, 30)}."
            notices.append(Remark("notice", kind, names, message))
    return Inspection(data, aside, notices)


def _checked(
    raw: Data | Sheet, reading: ReadOptions, selection: Selection, source: str
) -> tuple[Data, dict[str, str]]:
    was_typed = isinstance(raw, Table)
    if isinstance(raw, Table):
        if not (
            selection.types or selection.weights or selection.labels or reading.missing or reading.n
        ):
            return _checked_table(raw.select(selection.names), {}, selection, None)
        raw = Sheet.of_table(raw)
    if isinstance(raw, Sheet):
        inference = TypeInference(raw, reading, selection, choosy=True)
        if (matrix := matrices.matrix_in(inference.sheet, reading.n, inference.numeric)) is None:
            cases = (
                raw.rows if inference.sheet.weights is None else int(inference.sheet.weights.sum())
            )
            _refuse_few(cases, source)
            labels: dict[str, Any] = {
                key: row_labels(inference.sheet, name, key == "time")
                for key, name in selection.labels.items()
            }
            table = attrs.evolve(inference.table(), **labels)
            if not was_typed:
                _refuse_ambiguous(table, inference)
            return _checked_table(table, inference.aside, selection, inference.sheet)
        raw = matrix
    if reading.weights or {"discrete", "ordinal"}.intersection(selection.types.values()):
        raise InputError("categories and --weights need rows of data. Give a table.", source)
    known = set(raw.names)
    data = raw.select([name for name in selection.names if name in known])
    if not isinstance(data, Covariance):
        if reading.n is not None:
            raise InputError("--n is for a covariance matrix. Leave it out.")
        _refuse_loss(data.names, {}, selection, source)
        return data, {}
    if reading.n not in (None, data.n):
        data = Covariance(data.names, data.matrix, reading.n or data.n, source)
    _refuse_few(data.n, source)
    data = matrices.symmetric(data)
    magnitudes.refuse_extreme_variances(data)
    aside = {data.names[v]: "constant" for v in np.flatnonzero(~data.matrix.any(axis=0))}
    data = data.select([name for name in data.names if name not in aside])
    _refuse_loss(data.names, aside, selection, source)
    matrices.refuse_indefinite(data)
    return data, aside


def _checked_table(
    table: Table, aside: dict[str, str], selection: Selection, sheet: Sheet | None
) -> tuple[Table, dict[str, str]]:
    source = "" if sheet is None else sheet.source
    _refuse_few(table.n, source)
    magnitudes.refuse_extreme(table, sheet)
    if aside := aside | dict(_unvarying(table)):
        table = table.select([name for name in table.names if name not in aside])
    _refuse_loss(table.names, aside, selection, source)
    stated = {**(sheet.roles if sheet else {}), **selection.types}
    nominal = [name for name in table.nominal if sheet is None or stated.get(name) == "discrete"]
    with sparing(table.rows * len(table.names) ** 2):
        if relations := collinearity.in_table(table, nominal):
            _refuse_wild_row(table, relations, sheet or Sheet.of_table(table))
        collinearity.refuse(relations, source)
    return table, aside


def _refuse_ambiguous(table: Table, inference: TypeInference) -> None:
    counts.refuse_unweighted(inference.sheet, inference.selection)
    refuse_missing_codes(table, inference.sheet, inference.selection.not_missing)


def _refuse_wild_row(table: Table, relations: list[collinearity.Relation], sheet: Sheet) -> None:
    """Name the row, if the relations are only the work of huge values in it."""
    part = table.select([relations[0].name, *relations[0].others])
    if not (rows := magnitudes.wild_rows(part)):
        return
    if not collinearity.in_table(part.take(np.delete(np.arange(part.rows), rows))):
        v = int(np.nanargmax(np.abs(part.values[rows[0]])))
        value = f"{part.values[rows[0], v]:.15g}"
        raise sheet.error(
            f"this row's values, such as {value}, dwarf all the others. Correct or remove it, "
            f"or use --missing {value}.",
            part.names[v],
            rows[0],
        )


def _unvarying(table: Table) -> Iterator[tuple[str, str]]:
    """The constant and the empty columns. A few rows clear nearly all the others."""
    step, worded = table.rows // 32 + 1, table.worded
    for discrete, block in ((False, table.numbers.T), (True, table.codes)):
        if not len(block):
            continue
        sample = block[:, ::step]
        sample = np.where(sample < 0, np.nan, sample) if discrete else sample
        cleared = _varies(sample) & ((sample == sample).sum(axis=1) >= FEWEST_CASES)
        for place in np.flatnonzero(~cleared):
            name = table.names[np.flatnonzero(table.is_discrete == discrete)[place]]
            present = block[place] >= 0 if discrete else ~np.isnan(block[place])
            cases = np.count_nonzero(present) if table.weights is None else table.weights @ present
            if cases < FEWEST_CASES:
                yield name, "empty"
            elif not _varies(block[place][present]):
                yield name, "one-label" if name in worded and not present.all() else "constant"


def _varies(values: np.ndarray) -> np.ndarray:
    """Whether each row holds values that differ by more than rounding."""
    low, high = np.fmin.reduce(values, axis=-1), np.fmax.reduce(values, axis=-1)
    return np.asarray(high - low > 1e-15 * np.abs(high))


def _refuse_few(cases: int, source: str) -> None:
    if cases < FEWEST_CASES:
        raise InputError(
            f"too few rows: the sample size is {cases}, and at least {FEWEST_CASES} are needed.",
            source,
        )


def _refuse_loss(
    left: Collection[str], aside: dict[str, str], selection: Selection, source: str
) -> None:
    for name in (name for name in aside if name in selection.named):
        raise InputError(
            f"'{name}' is {_REASONS[aside[name]]}, so it cannot be analysed. "
            "Remove it from the graph, model or option that names it.",
            source,
        )
    if not left:
        why = listed(f"'{name[:40]}' is {_REASONS[kind]}" for name, kind in aside.items())
        raise InputError(f"no variable is left. {why or 'Check --keep and --drop'}.", source)


def record(found: Inspection) -> None:
    """Put the choice of types in the run's settings."""
    if not isinstance(data := found.data, Table):
        return
    types: dict[str, list[str]] = {"continuous": [], "discrete": [], "ordinal": []}
    for column, name in enumerate(data.names):
        types[data.type_of(column)].append(name)
    types["set_aside"] = list(found.aside)
    current().settings["types"] = {kind: names for kind, names in types.items() if names}
