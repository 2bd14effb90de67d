"""Parquet files, with the types that their columns declare."""

import json
from pathlib import Path

import attrs
import polars as pl

from tetradic.data.sheet import Coded, Sheet
from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io.frames import of_frame
from tetradic.running import current

MOST_CELLS = 2_000_000_000


def read(path: Path) -> Inputs:
    try:
        scan = pl.scan_parquet(path.resolve(), glob=False)
        if scan.select(pl.len()).collect().item() * len(scan.collect_schema()) > MOST_CELLS:
            raise InputError(f"it has more than {MOST_CELLS:,} cells. Save fewer.", str(path))
        with path.open("rb") as file:
            notes = pl.read_parquet_metadata(file)
        sheet = of_frame(scan.collect(), str(path))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"it is not readable as Parquet ({reason}).", str(path)) from None
    sheet = _with_categories(sheet, _categoricals(notes.get("pandas", "{}")), path)
    return Inputs(_as_saved(sheet, notes["tetradic"]) if "tetradic" in notes else sheet)


def _as_saved(sheet: Sheet, notes: str) -> Sheet:
    """With the types and levels that this program saved, where the cells still agree with them."""
    try:
        types = {k: (kind, [*(x or ())]) for k, (kind, x) in json.loads(notes)["types"].items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        raise InputError("its notes on types are damaged. Save it again.", sheet.source) from None
    roles, columns = dict(sheet.roles), {name: sheet.column(name) for name in sheet.names}
    for name, column in columns.items():
        kind, levels = types.get(name, ("", []))
        if kind == "continuous" and not isinstance(column, Coded):
            roles[name] = kind
        elif kind in ("discrete", "ordinal"):
            coded = column if isinstance(column, Coded) else Coded.of_numbers(column)
            meant = [*map({str(level): level for level in levels}.get, map(str, coded.labels))]
            if None not in meant:
                roles[name], columns[name] = kind, coded.relabelled(meant, levels)
    if not any(isinstance(column, Coded) for column in columns.values()):
        return attrs.evolve(sheet, roles=roles)
    return Sheet.of_columns(sheet.names, [*columns.values()], roles=roles, source=sheet.source)


def _categoricals(metadata: str) -> dict[str, bool]:
    """Whether each categorical column is ordered. Only the notes that pandas leaves tell that."""
    try:
        columns = [c for c in json.loads(metadata)["columns"] if c["pandas_type"] == "categorical"]
        return {c["field_name"]: bool(c["metadata"]["ordered"]) for c in columns}
    except (ValueError, KeyError, TypeError):
        return {}


def _with_categories(sheet: Sheet, ordered: dict[str, bool], path: Path) -> Sheet:
    roles, coded = dict(sheet.roles), dict(sheet.coded)
    for i, name in enumerate(sheet.names):
        if name in ordered and i not in coded:
            roles[name] = "ordinal" if ordered[name] else "discrete"
        elif ordered.get(name) and (order := _stored_order(path, name)):
            if set(order).issuperset(coded[i].labels):
                roles[name], coded[i] = "ordinal", coded[i].relabelled(coded[i].labels, order)
        elif ordered.get(name):
            current().warn(
                f"Reading the order of '{name}' needs pyarrow. Or give it with --ordinal."
            )
    return attrs.evolve(sheet, roles=roles, coded=coded)


def _stored_order(path: Path, name: str) -> list[str]:
    """Polars does not keep the order of a column's dictionary."""
    try:
        from pyarrow import ArrowException, parquet
    except ImportError:
        return []
    try:
        with path.open("rb") as file:
            column = parquet.ParquetFile(file).read_row_group(0, [name]).column(0)
        return list(column.chunk(0).dictionary.to_pylist())
    except (ArrowException, AttributeError, IndexError):
        return []
