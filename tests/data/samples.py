"""Tables whose every value is known, and ways to look at what was read."""

import numpy as np

import tetradic
from tetradic.data.preparation import prepare, typed
from tetradic.data.read_options import ReadOptions

_rng = np.random.default_rng(7)
MIXED = {
    "age": _rng.integers(18, 80, 60).tolist(),
    "net income": _rng.normal(3000, 900, 60).round(2).tolist(),
    "région": _rng.choice(["North East", "South", "Süd-West"], 60).tolist(),
    "score": _rng.normal(size=60).round(3).tolist(),
    "kids": _rng.integers(0, 4, 60).tolist(),
}
CONTINUOUS = {name: _rng.normal(0, 1000, 60).round(3).tolist() for name in "abc"}
DISCRETE = {name: _rng.integers(1, 4, 60).tolist() for name in "abcd"}
WORDS = {name: _rng.choice(["yes", "no", "not sure"], 60).tolist() for name in "abc"}


def as_text(columns, separator=",", cell=str):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(separator.join(map(cell, row)) + "\n" for row in rows)


def prepared(source, only=None, **options):
    return prepare(tetradic.read(source).data, ReadOptions(**options), only)


def unchecked(source, **options):
    return typed(tetradic.read(source).data, ReadOptions(**options), questions=False)


def contents(table):
    """Each column's values as Python objects, with None for a gap."""
    return {
        name: [x if x == x else None for x in table.numbers[:, place].tolist()]
        if levels is None
        else [levels[code] if code >= 0 else None for code in table.codes[place].tolist()]
        for name, levels, place in zip(table.names, table.levels, table.places, strict=True)
    }


def types(source, **options):
    return {v.name: v.type for v in tetradic.check(source, **options).variables}
