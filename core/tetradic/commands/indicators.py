"""Prepares a table of indicators, and its tetrad test, for the commands on latents."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from tetradic.commands.request import Request, suited
from tetradic.constraints.clustering import Clustering
from tetradic.data.read_options import ReadOptions
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.equivalence.classes import member
from tetradic.graph.mixed import Graph
from tetradic.interfaces import Plugin, Search, TetradTest
from tetradic.options import as_names
from tetradic.problem import Problem
from tetradic.sem.survey.items import on_a_scale
from tetradic.sem.survey.measuring import Measurer

if TYPE_CHECKING:
    from tetradic.data import Data

MOST_ITEMS = 1000


def natural(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts x2 before x10."""
    parts = re.split(r"([0-9]+)", name)
    return [(len(part), part) if i % 2 else part for i, part in enumerate(parts)], name


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=natural)


def given_graph(request: Request) -> Graph | None:
    """The graph or model among the inputs, with a pattern's edges directed."""
    if not request.inputs.has_graph:
        return None
    graph = request.graph()
    return member(graph) if graph.kind == "pattern" else graph


def tetrad_test(
    request: Request, choice: str | TetradTest | None, data: Data, keyword: str = "test"
) -> tuple[TetradTest, Data]:
    """The test, and the data as it needs them. Columns are sorted, so their order cannot matter."""
    if len(data.names) > MOST_ITEMS:
        raise InputError(f"{len(data.names)} variables are more than {MOST_ITEMS}. Use --keep.")
    kind = data.kind
    if (
        isinstance(data, Table)
        and kind == "continuous"
        and not request.run.options.get("continuous")
    ):
        kind = "discrete" if all(map(on_a_scale, data.values.T)) else kind
    test = request.plugin(TetradTest, choice, kind, key=keyword)
    data = suited(data.select(in_order(data.names)), test)
    if isinstance(data, Table) and "discrete" in test.accepts:
        coded = [name for name in data.nominal if name not in data.worded]
        if coded:
            request.run.warn(
                f"'{test.name}' takes these categories' codes as numbers in order: "
                f"{listed(coded)}. Name them with --ordinal if that is right, or else --drop."
            )
    return test, data


def measurer_of(request: Request, data: Data) -> Measurer:
    """What fits models to these data, by the method that `estimate` would choose."""
    return Measurer(data, as_names(request.take(ReadOptions).continuous))


def items_problem(test: TetradTest, data: Data, alpha: float, search: Search | None) -> Problem:
    """The problem for a search for clusters. Knowledge has no bearing on it."""
    parts: dict[type[Plugin], Plugin] = {TetradTest: test}
    return Problem(data if search is None else suited(data, search), parts, alpha=alpha)


def find_clusters(search: Search, problem: Problem) -> Clustering:
    """Run a search, which may return bare lists of columns, and check what it found."""
    size = len(problem.names)
    if size < 4:
        raise InputError(f"latents cannot be found from {size} variables. Give at least 4.")
    found = search.run(problem)
    found = found if isinstance(found, Clustering) else Clustering(found)
    clusters = sorted(sorted(map(int, cluster)) for cluster in found.clusters)
    columns = [x for cluster in clusters for x in cluster]
    if len(set(columns) & set(range(size))) < len(columns) or any(len(c) < 2 for c in clusters):
        raise InputError(f"the search '{search.name}' did not give disjoint groups of columns.")
    return Clustering(clusters, found.reasons)
