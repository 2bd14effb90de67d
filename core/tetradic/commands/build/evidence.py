"""The strength, p and shape of each edge, and what directs it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.commands.request import suited
from tetradic.constraints.finding import Finding
from tetradic.constraints.tester import Tester, as_tester
from tetradic.graph.mixed import ARROW, Edge, Graph
from tetradic.interfaces import IndependenceTest
from tetradic.problem import Problem
from tetradic.registry import Registry
from tetradic.running import started


@attrs.frozen
class Evidence:
    edge: Edge
    directed_by: str | None
    strength: float | None = None
    """The partial correlation; for a curve or for categories, the multiple one, with no sign."""
    p: float | None = None
    shape: str | None = None
    given: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        return attrs.asdict(self) | {"edge": list(self.edge), "given": list(self.given)}


class Weighing:
    """Finds the test that weighs a graph's edges, once one is needed."""

    def __init__(self, problem: Problem, finding: Finding, registry: Registry) -> None:
        self._problem, self._own, kind = problem, finding.test, problem.data.kind
        able = [test for test in registry.all(IndependenceTest) if kind in test.accepts]
        self._usual = max(able, key=lambda test: test.priority, default=None)

    @cached_property
    def test(self) -> Tester | None:
        """The search's own, or else the usual one for the data."""
        if self._own or IndependenceTest in self._problem.parts:
            return self._own or self._problem.test
        if self._usual is None:
            return None
        with started():  # the search has already warned of any gaps
            plugin = self._usual()
            return as_tester(plugin.bind(suited(self._problem.data, plugin)), plugin.name)


def by_width(queries: Iterable[list[int]]) -> Iterator[tuple[list[int], Ints]]:
    """Batches of queries of one length, each with the places that they had."""
    batches = defaultdict(list)
    for place, query in enumerate(queries):
        batches[len(query)].append((place, query))
    for batch in batches.values():
        yield [place for place, _ in batch], np.array([query for _, query in batch], np.int32)


def evidence(graph: Graph, test: Tester | None, n: float) -> tuple[Evidence, ...]:
    """Each edge is tested given the other variables that point into its head.

    An edge with no single head is tested given those of both ends, and the neighbours they share.
    """
    found = [Evidence(edge, graph.directed_by(edge.a, edge.b)) for edge in graph.edges]
    if test is None:
        return tuple(found)
    into, near = graph.lists.pointing_in, graph.lists.neighbours
    queries = []
    for a, b, at_a, at_b in np.hstack([graph.pairs, graph.marks]).tolist():
        given = set(into[b])
        if at_a == at_b:
            shared = (v for v in {*near[a]} & {*near[b]} if not {a, b} & {*into[v]})
            given.update(into[a], shared if at_a != ARROW else ())
        queries.append([a, b, *sorted(given - {a, b})])
    for places, batch in by_width(queries):
        if batch.shape[1] - 2 <= test.most_given:
            ps, strengths, shapes = test.relations(batch)
            if n and test.statistic in ("χ²", "G²") and np.isnan(strengths).all():
                strengths = np.sqrt(-np.expm1(-test.statistics(batch).clip(0) / n))
            for place, p, strength, shape in zip(places, ps, strengths, shapes, strict=True):
                found[place] = attrs.evolve(
                    found[place], p=float(p), shape=shape,
                    strength=float(strength) if strength == strength else None,
                    given=tuple(graph.nodes[v] for v in queries[place][2:]),
                )  # fmt: skip
    return tuple(found)
