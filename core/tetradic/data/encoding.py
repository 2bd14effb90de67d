"""Dummy coding: categories as indicator columns of zeros and ones."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.data.table import Level, Table
from tetradic.errors import InputError

MOST_COLUMNS = 20_000


class Design(NamedTuple):
    """A design matrix."""

    table: Table
    """Continuous."""
    starts: Ints
    """Variable v has the columns from `starts[v]` up to `starts[v + 1]`."""
    variables: tuple[str, ...]

    @property
    def sources(self) -> dict[str, str]:
        """The variable behind each column."""
        owners = np.repeat(np.arange(len(self.variables)), np.diff(self.starts))
        return {name: self.variables[v] for name, v in zip(self.table.names, owners, strict=True)}


def indicator_name(name: str, level: Level) -> str:
    return f"{name}={level}"


def coding(categories: Mapping[str, tuple[Level, ...]], columns: Collection[str]) -> Iterator[str]:
    """A line for each of these variables, that says how it became numbers."""
    for name, levels in categories.items():
        if name in columns:
            codes = ", ".join(f"{level} = {code}" for code, level in enumerate(levels))
            yield f"Coding of {name}: {codes}"
        else:
            yield f"Baseline: {indicator_name(name, levels[0])}"


def dummy_coded(table: Table, indicated: Mapping[str, Sequence[int]]) -> Design:
    """Numbers alone. A variable in `indicated` gets a column for each of those codes.

    Any other stays one column, as in `Table.values`. A gap is NaN in all of a variable's columns.
    """
    starts = np.cumsum([0, *(len(indicated.get(name, [name])) for name in table.names)])
    if not indicated:
        return Design(table.with_numbers(table.names, table.values), starts, table.names)
    if starts[-1] > MOST_COLUMNS:
        raise InputError(f"the data have more than {MOST_COLUMNS} categories in all. Use --drop.")
    columns, names = np.empty((starts[-1], table.rows)), []
    for v, (name, levels) in enumerate(zip(table.names, table.levels, strict=True)):
        own, place = columns[starts[v] : starts[v + 1]], table.places[v]
        if levels is None or name not in indicated:
            own[0] = (
                table.numbers[:, place] if levels is None else table.select([name]).values[:, 0]
            )
            names.append(name)
            continue
        own[:] = table.codes[place] == np.array(indicated[name], np.int16)[:, None]
        if not table.complete:
            own[:, table.codes[place] < 0] = np.nan
        names += [indicator_name(name, levels[code]) for code in indicated[name]]
    return Design(table.with_numbers(names, columns.T), starts, table.names)


def with_indicators(table: Table, names: Collection[str]) -> Design:
    """For a regression: each of these variables against its commonest category."""
    whole, categories, indicated = table.whole_rows, table.worded, {}
    weights = None if table.weights is None else table.weights[whole]
    for name, levels, place in zip(table.names, table.levels, table.places, strict=True):
        if levels is not None and name in names:
            counts = np.bincount(table.codes[place][whole], weights, len(levels))
            baseline = int(counts.argmax())
            # A variable with one category left keeps a column, so that it is refused as constant.
            indicated[name] = [c for c, n in enumerate(counts) if n and c != baseline] or [baseline]
            categories[name] = tuple(levels[c] for c in dict.fromkeys([baseline, *indicated[name]]))
        elif levels is not None:
            table.select([name]).as_continuous()  # refuses categories that are no numbers
    design = dummy_coded(table, indicated)
    for label, count in Counter([*design.table.names, *indicated]).items():
        if count > 1:
            raise InputError(f"'{label}' names both a column and a category. Rename one.")
    return design._replace(table=attrs.evolve(design.table, categories=categories))


def embed(table: Table) -> Design:
    """For a degenerate Gaussian: each unordered variable against its first category.

    An ordinal variable stays one column, which holds the rank of each level.
    """
    pairs = list(zip(table.names, table.levels, strict=True))
    indicated = {x: range(1, len(own)) or [0] for x, own in pairs if own and x not in table.ordinal}
    if table.ordinal:
        ranks = (own and tuple(range(len(own))) if x in table.ordinal else own for x, own in pairs)
        table = attrs.evolve(table, levels=tuple(ranks))
    return (
        dummy_coded(table, indicated)
        if len(table.codes)
        else Design(table, np.arange(len(pairs) + 1), table.names)
    )
