"""Data of each kind from models whose structure is known."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data import Data
from tetradic.data.covariance import Covariance
from tetradic.data.facts import Facts, TrueGraph
from tetradic.data.table import RowLabels, Table
from tetradic.graph.mixed import Graph
from tetradic.graph.separation import Separation
from tetradic.interfaces import Plugin

KINDS = ("continuous", "covariance", "discrete", "mixed", "facts", "graph")

TABLES = ("continuous", "discrete", "mixed")

Checks = dict[Callable[..., None], Sequence[str]]
"""Each check, with the kinds of input that it is run on if the plugin accepts them."""

Y = Graph("abcde", [("a", "c"), ("b", "c"), ("c", "d")])
"""a --> c <-- b and c --> d, with e apart."""

ITEMS = tuple(f"{factor}{i}" for factor in "uv" for i in range(1, 5))
FACTORS = Graph(ITEMS, [(item[0].upper(), item) for item in ITEMS] + [("U", "V")], "UV")
"""Two related latents with four pure indicators each."""


def sample_for(plugin: Plugin, graph: Graph, kind: str, rows: int = 3000) -> Data:
    """A sample that has what the plugin needs. A DAG can be told only from data of some shape."""
    needs = set(plugin.needs)
    if plugin.returns in ("dag", "cyclic") and "nonlinear" not in needs:
        needs.add("non-normal")
    return sample(graph, kind, rows, needs)


def sample(graph: Graph, kind: str, rows: int = 3000, needs: Collection[str] = ()) -> Data:
    """Data on the measured variables of a graph. Only continuous data can come from a cycle."""
    names = graph.measured
    if kind == "graph":
        return TrueGraph(graph, names)
    if kind == "facts":
        return _facts(graph)
    rng = np.random.default_rng(0)
    discrete = [kind == "discrete" or (kind == "mixed" and i % 2 == 0) for i in range(len(names))]
    noise = {
        name: rng.exponential(size=rows) - 1 if "non-normal" in needs else rng.standard_normal(rows)
        for name in graph.nodes
    }
    values = dict(noise)
    for name in graph.causal_order() if graph.lists.acyclic else graph.nodes * 50:
        causes = [values[parent] for parent in graph.parents(name)]
        if "nonlinear" in needs:
            causes = [cause + 2 * np.sin(2 * cause) for cause in causes]
        value = 0.7 * sum(causes, np.zeros(rows)) + noise[name]
        cut = name in names and discrete[names.index(name)]
        values[name] = np.sign(value) * (np.abs(value) > 0.5) if cut else value
    numbers = np.column_stack([values[name] for name in names])
    if kind == "covariance":
        return Covariance(names, np.cov(numbers.T), rows)
    codes = {"groups": np.arange(rows) % 3, "units": np.arange(rows) // 10, "time": np.arange(rows)}
    labels: dict[str, Any] = {
        key: RowLabels(key, tuple(range(own.max() + 1)), own)
        for key, own in codes.items()
        if key in needs
    }
    return attrs.evolve(_table(names, numbers, discrete), **labels)


def with_gaps(table: Data) -> Table:
    """The table with a few values missing completely at random."""
    assert isinstance(table, Table)
    rng = np.random.default_rng(1)
    numbers = np.where(rng.random(table.numbers.shape) < 0.02, np.nan, table.numbers)
    codes = np.where(rng.random(table.codes.shape) < 0.02, np.int16(-1), table.codes)
    return attrs.evolve(table, numbers=numbers, codes=codes)


def _table(names: Sequence[str], numbers: Floats, discrete: list[bool]) -> Table:
    levels = tuple((0, 1, 2) if cut else None for cut in discrete)
    codes = np.ascontiguousarray(numbers[:, discrete].T + 1, np.int16)
    return Table(tuple(names), levels, numbers[:, ~np.array(discrete)], codes)


def _facts(graph: Graph) -> Facts:
    separation, names, nodes = (
        Separation(graph),
        graph.nodes,
        list(map(graph.number, graph.measured)),
    )
    facts = Facts(graph.measured)
    for x, y in combinations(nodes, 2):
        others = [z for z in nodes if z not in (x, y)]
        for given in (g for size in range(3) for g in combinations(others, size)):
            if separation.separated({x}, {y}, set(given)):
                facts.add(names[x], names[y], [names[z] for z in given])
    return facts
