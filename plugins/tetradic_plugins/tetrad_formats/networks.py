"""What the file formats of Bayes networks share: categories as words, and checked tables."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Level
from tetradic.errors import InputError, listed, unknown
from tetradic.graph.mixed import Origin
from tetradic.models.bayes import MOST_CATEGORIES, BayesNetwork, as_levels, check_shape, position
from tetradic_plugins.tetrad_formats.words import Quoted, quote


def level_word(level: Level) -> str:
    """A category as one word that reads back unchanged."""
    return quote(level) if isinstance(level, str) else str(level)


class NetworkDraft:
    """Gathers a network from a file. Each error names the place that it is given."""

    def __init__(self) -> None:
        self.levels: dict[str, tuple[Level, ...]] = {}
        self.places: dict[tuple[str, ...], str] = {}
        self._codes: dict[str, dict[str, int]] = {}
        self._parents: dict[str, list[str]] = {}
        self._tables: dict[str, Floats] = {}
        self._begun: dict[str, str] = {}

    def declare(self, name: str, count: str, values: Sequence[str], where: str) -> None:
        quoted = any(isinstance(value, Quoted) for value in values)
        name, levels = str(name), tuple(map(str, values)) if quoted else as_levels(values)
        if name in self.levels:
            raise InputError(f"'{name}' is declared twice. Remove one.", where)
        if count.lstrip("0") != str(len(levels)) or len(levels) > MOST_CATEGORIES:
            raise InputError(
                f"'{name}' is said to have {count} categories, and lists {len(levels)}. "
                f"These must agree, and lie between 1 and {MOST_CATEGORIES}.",
                where,
            )
        if len(set(levels)) < len(levels):
            raise InputError(f"'{name}' lists a value twice. Make its values differ.", where)
        self.levels[name], self.places[name,] = levels, where
        self._codes[name] = {str(level): code for code, level in enumerate(levels)}

    def begin(self, name: str, parents: Sequence[str], where: str) -> tuple[int, ...]:
        """Start a variable's table, and return its shape."""
        family = [*map(str, parents), str(name)]
        for member in family:
            if member not in self.levels:
                raise unknown("variable", member, self.levels, where)
        if name in self._tables:
            raise InputError(f"'{name}' has a second table. Remove one.", where)
        if len(set(family)) < len(family):
            raise InputError(f"the parents of '{name}' must differ from it and each other.", where)
        shape = tuple(len(self.levels[member]) for member in family)
        check_shape(name, shape, where)
        self._parents[name], self._begun[name] = family[:-1], where
        self._tables[name] = np.full(shape, np.nan)
        self.places |= {(parent, family[-1]): where for parent in family[:-1]}
        return shape

    def code(self, name: str, value: str, where: str) -> int:
        code = self._codes[name].get(value)
        if code is None and (code := position(self.levels[name], value)) is None:
            declared = listed(self.levels[name])
            raise InputError(f"'{value}' is not a declared value of {name} ({declared}).", where)
        return code

    def fill(self, name: str, given: tuple[int, ...] | None, p: list[float], where: str) -> None:
        """Enter the row for these codes of the parents, or else each row that is still empty."""
        table = self._tables[name]
        if len(p) != table.shape[-1]:
            count = table.shape[-1]
            raise InputError(f"'{name}' needs {count} probabilities, not {len(p)}.", where)
        if min(p) < 0 or max(p) > 1.001:
            raise InputError(f"each probability of '{name}' must lie between 0 and 1.", where)
        total = math.fsum(p)
        if abs(total - 1) > max(0.00101, 0.00005 * len(p)):  # beyond rounding to four places
            raise InputError(f"these probabilities of '{name}' sum to {total:.6g}, not 1.", where)
        row = p if abs(total - 1) < 1e-12 else [value / total for value in p]
        if given is None:
            table[np.isnan(table[..., 0])] = row
        elif math.isnan(table[given][0]):
            table[given] = row
        else:
            raise InputError(f"'{name}' already has this row. Remove one.", where)

    def finish(
        self, where: str, latents: Iterable[str] = (), presumed: frozenset[str] = frozenset()
    ) -> BayesNetwork:
        if not self.levels:
            raise InputError("it declares no variable.", where)
        for name in self.levels:
            self._check_table(name)
        index = {name: v for v, name in enumerate(self.levels)}
        network = BayesNetwork(
            tuple(self.levels),
            tuple(self.levels.values()),
            tuple(tuple(index[parent] for parent in self._parents[name]) for name in index),
            tuple(self._tables[name] for name in index),
            tuple(latents),
            Origin(self.places, presumed),
        )
        network.graph.causal_order()
        return network

    def _check_table(self, name: str) -> None:
        if name not in self._tables:
            raise InputError(f"'{name}' has no table of probabilities.", self.places[name,])
        if (empty := np.isnan(self._tables[name])).any():
            codes = np.unravel_index(empty.argmax(), empty.shape)
            values = zip(self._parents[name], codes, strict=False)
            given = " ".join(f"{parent}={self.levels[parent][code]}" for parent, code in values)
            row = f"row for {given}" if given else "probabilities"
            raise InputError(f"'{name}' has no {row}. Complete its table.", self._begun[name])
