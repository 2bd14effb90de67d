"""A discrete Bayes network."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints, end_to_end
from tetradic.data.table import Level, Table
from tetradic.errors import InputError, unknown
from tetradic.graph.mixed import Graph, Notes, Origin
from tetradic.running.kernels import kernel, sized

MOST_CELLS = 2**24
"""In one variable's table."""

MOST_CATEGORIES = 2**15 - 1


@attrs.frozen(eq=False, slots=False, repr=False)
class BayesNetwork:
    """Each variable's distribution given its parents. Variables are numbered as in `names`."""

    names: tuple[str, ...]
    levels: tuple[tuple[Level, ...], ...]
    """Each variable's categories."""
    parents: tuple[tuple[int, ...], ...]
    tables: tuple[Floats, ...]
    """For each variable: an axis for each of its `parents`, then its own, which sums to 1."""
    latents: tuple[str, ...] = ()
    origin: Origin | None = None
    notes: Notes = attrs.Factory(dict)
    kind = "bayes"

    def __attrs_post_init__(self) -> None:
        for v, (parents, table) in enumerate(zip(self.parents, self.tables, strict=True)):
            shape = tuple(len(self.levels[u]) for u in (*parents, v))
            if table.shape != shape:
                raise InputError(f"the table of '{self.names[v]}' must have the shape {shape}.")

    def __repr__(self) -> str:
        return f"<BayesNetwork: {len(self.names)} variables, {len(self.graph.pairs)} edges>"

    @cached_property
    def graph(self) -> Graph:
        names = self.names
        edges = [(names[u], names[v]) for v, parents in enumerate(self.parents) for u in parents]
        return Graph(names, edges, self.latents, origin=self.origin, notes=self.notes)

    def code(self, name: str, value: object) -> int:
        """The position of a value among a variable's categories. It may be given as text."""
        return code_among(self.levels[self.graph.number(name)], name, value)

    def for_drawing(self) -> tuple[Ints, Ints, Ints, Ints, Floats]:
        """The numbers of levels, the parents end to end, and the cumulative tables likewise."""
        sizes = np.array([len(levels) for levels in self.levels])
        offsets = np.cumsum([0, *(table.size for table in self.tables)])
        cumulative = np.concatenate([table.cumsum(axis=-1) for table in self.tables], axis=None)
        return sizes, *end_to_end(self.parents), offsets, cumulative

    @cached_property
    def _sampler(self) -> tuple[Ints, ...]:
        """The kernel's arguments. Chances go by name, so the declared order changes no draw."""
        order = np.array(self.graph.lists.causal_order())
        place = np.argsort(sorted(range(len(self.names)), key=self.names.__getitem__))
        *layout, cumulative = self.for_drawing()
        return order, place, *layout, np.rint(cumulative * 2.0**32).astype(np.int64)

    def draw(self, rows: int, rng: np.random.Generator) -> Table:
        """Independent cases of every variable, by ancestral sampling."""
        codes = np.empty((len(self.names), rows), np.int16)
        raw = rng.bit_generator.random_raw((codes.size + 1) // 2)
        chances = raw.view(np.uint32)[: codes.size].reshape(codes.shape)
        order, place, sizes, starts, parents, offsets, bounds = self._sampler
        if rows:
            sized(_fill_codes, rows * (sizes.sum() + len(parents)))(
                order, place, sizes, starts, parents, offsets, bounds, chances, codes
            )
        return Table.discrete(self.names, self.levels, codes)

    def intervened(self, values: Mapping[str, object]) -> "BayesNetwork":
        """The network in which these variables are set to these values, whatever their causes."""
        parents, tables = list(self.parents), list(self.tables)
        for name, value in values.items():
            v = self.graph.number(name)
            parents[v], tables[v] = (), np.zeros(len(self.levels[v]))
            tables[v][self.code(name, value)] = 1
        return attrs.evolve(self, parents=tuple(parents), tables=tuple(tables))

    def rows(self, v: int) -> list[tuple[tuple[Level, ...], list[float]]]:
        """Each combination of the values of a variable's parents, with its probabilities."""
        given = product(*(self.levels[u] for u in self.parents[v]))
        probabilities = self.tables[v].reshape(-1, len(self.levels[v])).tolist()
        return list(zip(given, probabilities, strict=True))

    def to_dict(self) -> dict[str, Any]:
        tables = {
            name: {
                "values": list(self.levels[v]),
                "parents": [self.names[u] for u in self.parents[v]],
                "rows": [{"given": list(given), "p": p} for given, p in self.rows(v)],
            }
            for v, name in enumerate(self.names)
        }
        return {"kind": self.kind, "graph": self.graph.to_dict(), "tables": tables}


def check_shape(name: str, shape: Sequence[int], where: str = "") -> None:
    """Refuse a table that is too large to hold."""
    if math.prod(shape) > MOST_CELLS or len(shape) > 32:
        size = f"more than {MOST_CELLS} probabilities"
        raise InputError(f"'{name}' would need {size}. Give it fewer parents.", where)


def code_among(levels: tuple[Level, ...], name: str, value: object) -> int:
    """Like `position`, but an unknown value is an error that suggests the nearest one."""
    if (code := position(levels, value)) is None:
        raise unknown(f"value of {name}", str(value), map(str, levels))
    return code


def position(levels: tuple[Level, ...], value: object) -> int | None:
    """Where a value, or the text of one, lies among some categories."""
    text = str(value)
    for code, level in enumerate(levels):
        if str(level) == text:
            return code
    try:
        return levels.index(float(text))
    except ValueError:
        if "," in text:  # the command line drops the spaces around a comma
            parts = [re.split(r"\s*,\s*", str(value)) for value in (text, *levels)]
            return parts[1:].index(parts[0]) if parts.count(parts[0]) == 2 else None
        folded = [str(level).casefold() for level in levels]
        is_truth = text.casefold() in ("true", "false") and text.casefold() in folded
        return folded.index(text.casefold()) if is_truth else None


_WHOLE = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)


def as_levels(words: Sequence[str]) -> tuple[Level, ...]:
    """Categories from their text: numbers, if each would be written back just so; else text."""
    numbers = [number for word in words if (number := _as_number(word)) is not None]
    return tuple(numbers) if len(numbers) == len(words) else tuple(map(str, words))


def _as_number(word: str) -> int | float | None:
    if _WHOLE.fullmatch(word):
        return int(word)
    try:
        return float(word) if repr(float(word)) == word and math.isfinite(float(word)) else None
    except ValueError:
        return None


@kernel
def _fill_codes(
    order: Ints, place: Ints, sizes: Ints, starts: Ints, parents: Ints,
    offsets: Ints, bounds: Ints, chances: Ints, codes: Ints,
) -> None:  # fmt: skip
    """A variable's code is the number of its row's cumulative bounds that its chance reaches."""
    rows = codes.shape[1]
    cell = np.empty(rows, np.uint32)
    for v in order:
        cell[:] = 0
        stride = sizes[v]
        for k in range(starts[v + 1] - 1, starts[v] - 1, -1):
            given = codes[parents[k]]
            for row in range(rows):
                cell[row] += np.uint32(given[row] * stride)
            stride *= sizes[parents[k]]
        code, chance = codes[v], chances[place[v]]
        code[:] = 0
        for level in range(sizes[v] - 1):
            bound = bounds[offsets[v] + level :]
            for row in range(rows):
                code[row] += chance[row] >= bound[cell[row]]
