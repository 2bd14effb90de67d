"""A result's tables as data frames."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from itertools import islice
from typing import TYPE_CHECKING, Any

import narwhals as nw

from tetradic.errors import InputError, unknown

if TYPE_CHECKING:
    from tetradic.results import Result

_BACKENDS = ("polars", "pandas", "pyarrow")

_EDGE = ("a", "connector", "b")
_CONNECTOR = re.compile("[-<o]-[->o]")
Row = dict[str, Any]


def to_frame(result: Result, key: str | None = None, backend: str = "polars") -> Any:
    """The table under a key of `to_dict()`, by default the first. `fit.failures` goes deeper."""
    if backend not in _BACKENDS:
        raise unknown("backend", backend, _BACKENDS)
    if find_spec(backend) is None:
        raise InputError(f"{backend} is not installed. Install it, or use backend='polars'.")
    values = {k: v for k, v in result.to_dict().items() if k not in ("warnings", "settings")}
    tables = _tables(values) | {"summary": [_scalars(values)]}
    key = next(iter(tables)) if key is None else key
    if key not in tables:
        raise unknown("table", key, tables)
    rows = tables[key]
    edgeless = _EDGE if _is_graph(values.get(key)) else ()
    names = dict.fromkeys([*edgeless, *(name for row in rows for name in row)])
    columns = {name: _uniform([row.get(name) for row in rows]) for name in names}
    library: Any = backend
    return nw.from_dict(columns, backend=library).to_native()


def _tables(values: Row, prefix: str = "") -> dict[str, list[Row]]:
    tables = {}
    for key, value in values.items():
        if isinstance(value, list):
            tables[prefix + key] = _list_rows(key, value)
        elif _is_graph(value):
            tables[prefix + key] = _list_rows(key, value["edges"])
        elif isinstance(value, dict) and key in _LONG:
            tables[prefix + key] = list(_LONG[key](value))
        elif isinstance(value, dict) and all(isinstance(item, dict) for item in value.values()):
            tables[prefix + key] = [{"name": name, **_flat(item)} for name, item in value.items()]
        elif isinstance(value, dict):
            tables |= {prefix + key: [_scalars(value)]} if _scalars(value) else {}
            tables |= _tables(value, f"{prefix}{key}.")
    return tables


def _list_rows(key: str, items: list[Any]) -> list[Row]:
    numbered = list(enumerate(items, 1))
    if all(map(_is_graph, items)):
        return [{"graph": n, **row} for n, g in numbered for row in _list_rows(key, g["edges"])]
    if all(isinstance(item, dict) for item in items):
        return [_flat(item) for item in items]
    if not all(isinstance(item, list) for item in items):
        return [{key: item} for item in items]
    if key != "clusters" and all(len(item) == 2 for item in items):
        return [{"x": x, "y": y} for x, y in items]
    if all(len(item) == 3 and _CONNECTOR.fullmatch(str(item[1])) for item in items):
        return [dict(zip(_EDGE, item, strict=True)) for item in items]
    return [{"group": n, "member": member} for n, item in numbered for member in item]


def _posteriors(posteriors: Row) -> Iterator[Row]:
    for name, cells in posteriors.items():
        yield from ({"variable": name, "value": v, "probability": p} for v, p in cells.items())


def _probabilities(tables: Row) -> Iterator[Row]:
    for name, table in tables.items():
        for row in table["rows"]:
            rest = {key: item for key, item in row.items() if key != "p"}
            for value, p in zip(table["values"], row["p"], strict=True):
                cell = {"variable": name, "value": value, "probability": p}
                yield cell | {"parents": table["parents"]} | rest


def _draws(draws: Row) -> Iterator[Row]:
    for chain, columns in enumerate(zip(*draws.values(), strict=True), 1):
        for draw, values in enumerate(zip(*columns, strict=True), 1):
            yield {"chain": chain, "draw": draw, **dict(zip(draws, values, strict=True))}


def _residuals(residuals: Row) -> Iterator[Row]:
    for i, x in enumerate(names := residuals["names"]):
        for j, y in enumerate(names[: i + 1]):
            cells = {key: residuals[f"{key}s"][i][j] for key in ("covariance", "correlation")}
            yield {"x": x, "y": y, **cells}


# Nested values that have a long form of their own.
_LONG: dict[str, Callable[[Row], Iterator[Row]]] = {
    "posteriors": _posteriors,
    "tables": _probabilities,
    "draws": _draws,
    "residuals": _residuals,
}


def _is_graph(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() >= {"nodes", "latents", "edges"}


def _scalars(values: Row) -> Row:
    return {key: value for key, value in values.items() if not isinstance(value, list | dict)}


def _flat(row: Row, prefix: str = "") -> Row:
    flat: Row = {}
    for key, value in row.items():
        flat |= (
            _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


def _uniform(cells: list[Any]) -> list[Any]:
    """Cells of one type, as a column needs. A mixture becomes text."""
    kinds = {type(cell) for cell in cells if cell is not None}
    if kinds == {list} and not any([] in (cell or ()) for cell in cells):  # that would have no type
        items = iter(_uniform([item for cell in cells for item in cell or ()]))
        return [cell and list(islice(items, len(cell))) for cell in cells]
    if kinds == {int, float}:
        return [None if cell is None else float(cell) for cell in cells]
    if len(kinds) < 2 and not kinds & {dict, list}:
        return cells
    return [cell if cell is None or isinstance(cell, str) else json.dumps(cell) for cell in cells]
