"""Categories as columns of zeros and ones, for a regression."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.data.table import Level, Table
from tetradic.errors import InputError


class Design(NamedTuple):
    table: Table
    """Numbers only."""
    sources: dict[str, str]
    """The variable behind each column."""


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


def with_indicators(table: Table, names: Collection[str]) -> Design:
    """Each of these variables as a column for each category but its commonest."""
    whole = table.whole_rows
    weights = None if table.weights is None else table.weights[whole]
    blocks, sources, categories = [], dict[str, str](), table.worded
    for column, (name, levels) in enumerate(zip(table.names, table.levels, strict=True)):
        if levels is None or name not in names:
            blocks.append(table.select([name]).as_continuous().numbers)
            sources[name] = name
            continue
        codes = table.codes[table.places[column]]
        counts = np.bincount(codes[whole], weights, len(levels))
        baseline = int(counts.argmax())
        # A variable with one category left keeps a column, so that it is refused as constant.
        others = [code for code, n in enumerate(counts) if n and code != baseline] or [baseline]
        categories[name] = tuple(levels[code] for code in dict.fromkeys([baseline, *others]))
        for label in (indicator_name(name, levels[code]) for code in others):
            if label in sources or label in table.names:
                raise InputError(f"'{label}' names both a column and a category. Rename one.")
            sources[label] = name
        blocks.append(np.where(codes[:, None] < 0, np.nan, codes[:, None] == others))
    numbers = Table.continuous(list(sources), np.hstack(blocks))
    return Design(attrs.evolve(numbers, weights=table.weights, categories=categories), sources)
