"""Text categories in a linear model: as codes 0, 1 and so on, or as indicator variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from tetradic.data.encoding import indicator_name
from tetradic.data.table import Table
from tetradic.graph.mixed import Graph
from tetradic.models.bayes import code_among, position

if TYPE_CHECKING:
    from tetradic.models.linear import LinearModel


def collapsed(model: LinearModel) -> Graph:
    """The model's graph over the data's own variables, with no indicators."""
    graph = model.graph
    source = {v: v for v in graph.nodes}
    source |= {v: name for name in model.categories for v in _indicators(model, name)}
    if all(v == name for v, name in source.items()):
        return graph
    edges = {(source[a], c, source[b]): None for a, c, b in graph.edges if source[a] != source[b]}
    notes = {frozenset(map(source.__getitem__, pair)): x for pair, x in graph.notes.items()}
    return Graph(source.values(), edges, graph.latents, notes=notes)


def _indicators(model: LinearModel, name: str) -> dict[str, int]:
    """Those of a variable, each with its category's place."""
    named = {indicator_name(name, x): code for code, x in enumerate(model.categories[name])}
    index = model.graph.index
    return {} if name in index else {v: code for v, code in named.items() if v in index}


def as_numbers(model: LinearModel, values: Mapping[str, object]) -> dict[str, object]:
    """Values for the model's variables, from values that may be categories."""
    numbers: dict[str, object] = {}
    for name, value in values.items():
        levels = model.categories.get(name, ())
        if levels and (indicators := _indicators(model, name)):
            chosen = code_among(levels, name, value)
            numbers |= {v: int(code == chosen) for v, code in indicators.items()}
        elif levels and (position(levels, value) is not None or not _is_number(value)):
            numbers[name] = code_among(levels, name, value)
        else:
            numbers[name] = value
    return numbers


def _is_number(value: object) -> bool:
    return str(value).lstrip("+-").replace(".", "", 1).isdigit()


def numbered(model: LinearModel, table: Table) -> Table:
    """A table of cases, with the model's own codes or indicators in place of categories."""
    columns = {}
    for name, levels, place in zip(table.names, table.levels, table.places, strict=True):
        if levels is None:
            columns[name] = table.numbers[:, place]
            continue
        each = [as_numbers(model, {name: level}) for level in levels]
        for v in each[0] if each else ():
            scale = [*(float(str(numbers[v])) for numbers in each), np.nan]
            columns[v] = np.array(scale)[table.codes[place]]
    numbers = np.array([*columns.values()]).reshape(len(columns), table.rows).T
    return table.with_numbers(list(columns), numbers)
