"""Checks of searches, chosen by the class of graph that they return."""

from typing import Any

import tetradic
from tetradic.commands.compare.result import aimed_at
from tetradic.errors import InputError
from tetradic.graph.equivalence.classes import poipg_of
from tetradic.graph.equivalence.cyclic import difference
from tetradic.graph.knowledge import Knowledge
from tetradic.graph.mixed import Graph
from tetradic.graph.validation import missing_edge
from tetradic.interfaces import Plugin, Search
from tetradic.testing.samples import (
    FACTORS,
    ITEMS,
    KINDS,
    TABLES,
    Checks,
    Y,
    sample,
    sample_for,
    with_gaps,
)

_LOOP = Graph("abcd", [("a", "b"), ("b", "c"), ("c", "b"), ("d", "c")])
_CYCLIC_PAGS = {Y: Y, _LOOP: Graph(edges=["ab", "ac", "db", "dc", ("b", "---", "c")])}


def _build(search: Search, data: Any, **options: Any) -> Graph:
    return tetradic.build(data, search=search, alpha=0.001, **options).graph


def _expect(true: Graph, found: Graph) -> None:
    """An ancestral or cyclic graph may be any member of the true one's equivalence class."""
    if found.kind == "cyclic":
        right = not difference(true, found)
    elif found.kind == "cyclic-pag":
        right = found == _CYCLIC_PAGS[true]
    elif found.kind == "ancestral":
        right = poipg_of(found) == poipg_of(true)
    else:
        right = found == aimed_at(true, found.kind)
    assert right, f"it found:\n{found}\nwhere the truth is:\n{true}"


def finds_the_true_class(search: Search, kind: str) -> None:
    _expect(Y, _build(search, sample_for(search, Y, kind)))


def finds_it_in_skewed_data(search: Search, kind: str) -> None:
    _expect(Y, _build(search, sample(Y, kind, needs=(*search.needs, "non-normal"))))


def directs_a_chain(search: Search, kind: str) -> None:
    chain = Graph("abc", [("c", "a"), ("a", "b")])
    _expect(chain, _build(search, sample_for(search, chain, kind)))


def allows_for_a_latent(search: Search, kind: str) -> None:
    graph = Graph("abcd", [("a", "b"), ("L", "b"), ("L", "c"), ("d", "c")], "L")
    _expect(graph, _build(search, sample_for(search, graph, kind)))


def finds_feedback(search: Search, kind: str) -> None:
    _expect(_LOOP, _build(search, sample_for(search, _LOOP, kind)))


def answers_rightly_or_refuses_gaps(plugin: Plugin, kind: str) -> None:
    """A plugin that needs complete rows is given those, so it must answer."""
    data = with_gaps(sample_for(plugin, Y, kind))
    try:
        found = tetradic.build(data, alpha=0.001, **_using(plugin)).graph
    except InputError:
        if "complete" in plugin.needs:
            raise
    except Exception as error:
        raise AssertionError(f'gaps raise {error!r}: add "complete" to `needs`') from error
    else:
        _expect(Y, found)


def _using(plugin: Plugin) -> dict[str, Any]:
    """The options that put a search, a test or a score to work."""
    return {"search": "pc" if plugin.kind == "test" else "ges", plugin.kind: plugin}


def ignores_column_order_and_jobs(search: Search, kind: str) -> None:
    data = sample_for(search, Y, kind, rows=150)
    first, second = _build(search, data), _build(search, data.select(data.names[::-1]), jobs=1)
    assert first == second, f"it found:\n{first}\nand then:\n{second}"


def honours_knowledge(search: Search, kind: str) -> None:
    knowledge = Knowledge(["d", "c"], forbidden=[("a", "c")], required=[("e", "b")])
    graph = _build(search, sample_for(search, Y, kind), knowledge=knowledge)
    assert missing_edge(graph, knowledge.resolve(graph.nodes)) is None, "a required edge is missing"
    assert not {("c", "-->", "d"), ("a", "-->", "c")} & set(graph.edges), "an edge is forbidden"


def stops_at_the_time_limit(search: Search, kind: str) -> None:
    result = tetradic.build(sample_for(search, Y, kind), search=search, time_limit=0)
    assert not result.finished, "it never asks current().expired()"
    assert result.graph.nodes == Y.nodes, "an unfinished graph still has every variable"


def finds_pure_clusters(search: Search, kind: str) -> None:
    found = tetradic.cluster(sample_for(search, FACTORS, kind), search=search).clusters
    factors = sorted("".join({item[0] for item in cluster}) for cluster in found)
    assert factors == ["u", "v"] and min(map(len, found)) >= 3, f"it found {found}"


def restores_a_missing_edge(search: Search, kind: str) -> None:
    data = sample_for(search, Graph(ITEMS, [*FACTORS.edges, ("U", "v1")], FACTORS.latents), kind)
    models = tetradic.respecify(data, graph=FACTORS, search=search).to_dict()["models"]
    assert [["U", "-->", "v1"]] in [model["added"] for model in models], f"it found {models}"


def joins_related_latents(plugin: Plugin, _: str) -> None:
    result = tetradic.mimbuild(sample(FACTORS, "continuous"), graph=FACTORS, **_using(plugin))
    assert len(result.structure.edges) == 1, "it misses the edge between two latents"


_ANY_GRAPH: Checks = {
    finds_the_true_class: KINDS,
    finds_it_in_skewed_data: ["continuous"],
    ignores_column_order_and_jobs: KINDS,
    honours_knowledge: KINDS,
    stops_at_the_time_limit: KINDS,
    answers_rightly_or_refuses_gaps: TABLES,
}
CHECKS: dict[str, Checks] = {
    "pattern": _ANY_GRAPH,
    "dag": _ANY_GRAPH | {directs_a_chain: ["continuous"]},
    "cyclic": _ANY_GRAPH | {finds_feedback: ["continuous"]},
    "cyclic-pag": _ANY_GRAPH | {finds_feedback: ["continuous"]},
    "ancestral": _ANY_GRAPH | {allows_for_a_latent: KINDS},
    "poipg": _ANY_GRAPH | {allows_for_a_latent: KINDS},
    "clusters": {finds_pure_clusters: KINDS},
    "models": {restores_a_missing_edge: KINDS},
}
