"""Checks that run a plugin through the command that uses it."""

import json
from collections.abc import Callable
from io import BytesIO
from typing import Any

import tetradic
from tetradic.graph.equivalence.classes import equivalence_class, poipg_of
from tetradic.graph.knowledge import Knowledge
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.interfaces import Estimator, Exporter, Plugin, Search
from tetradic.testing.samples import FACTORS, ITEMS, Y, sample

CONTENTS = ("graph", "linear", "bayes", "continuous", "covariance", "discrete", "mixed")


def _build(search: Search, data: Any, **options: Any) -> Graph:
    return tetradic.build(data, search=search, alpha=0.001, **options).graph


def finds_the_true_class(search: Search, kind: str) -> None:
    true = poipg_of(Y) if search.returns == "poipg" else equivalence_class(Y)
    assert (found := _build(search, sample(Y, kind))) == true, f"it found:\n{found}\nnot:\n{true}"


def ignores_column_order_and_jobs(search: Search, kind: str) -> None:
    data = sample(Y, kind, rows=150)
    first, second = _build(search, data), _build(search, data.select(data.names[::-1]), jobs=1)
    assert first == second, f"it found:\n{first}\nand then:\n{second}"


def honours_knowledge(search: Search, kind: str) -> None:
    knowledge = Knowledge(["d", "c"], forbidden=[("a", "c")], required=[("e", "b")])
    graph = _build(search, sample(Y, kind), knowledge=knowledge)
    assert ("e", "-->", "b") in graph.edges, "a required edge is missing"
    assert not {("c", "-->", "d"), ("a", "-->", "c")} & set(graph.edges), "an edge is forbidden"


def stops_at_the_time_limit(search: Search, kind: str) -> None:
    result = tetradic.build(sample(Y, kind), search=search, time_limit=0)
    assert not result.finished, "it never asks current().expired()"
    assert result.graph.nodes == Y.nodes, "an unfinished graph still has every variable"


def finds_pure_clusters(search: Search, kind: str) -> None:
    found = tetradic.cluster(sample(FACTORS, kind), search=search).clusters
    factors = sorted("".join({item[0] for item in cluster}) for cluster in found)
    assert factors == ["u", "v"] and min(map(len, found)) >= 3, f"it found {found}"


def restores_a_missing_edge(search: Search, kind: str) -> None:
    data = sample(Graph(ITEMS, [*FACTORS.edges, ("U", "v1")], FACTORS.latents), kind)
    models = tetradic.respecify(data, graph=FACTORS, search=search).to_dict()["models"]
    assert [["U", "-->", "v1"]] in [model["added"] for model in models], f"it found {models}"


def joins_related_latents(plugin: Plugin, _: str) -> None:
    choice: dict[str, Any] = {
        plugin.kind: plugin,
        "search": "pc" if plugin.kind == "test" else "ges",
    }
    result = tetradic.mimbuild(sample(FACTORS, "continuous"), graph=FACTORS, **choice)
    assert len(result.structure.edges) == 1, "it misses the edge between two latents"


def gives_a_repeatable_result(estimator: Estimator, kind: str) -> None:
    data = sample(Y, kind)
    first, second = (tetradic.estimate(data, graph=Y, estimator=estimator) for _ in range(2))
    assert first.to_dict() == second.to_dict(), "one seed gave two results"
    assert {"parameters", "tables"} & json.loads(json.dumps(first.to_dict())).keys()
    assert str(first), "the result has no text"


def writes_the_same_content_twice(exporter: Exporter, kind: str) -> None:
    content = Inputs(sample(Y, "continuous" if kind in CONTENTS[:3] else kind, rows=50))
    if kind == "graph":
        content = content.merged(Inputs(graph=Y))
    elif kind in CONTENTS[:3]:
        makemodel: Callable[..., Any] = tetradic.makemodel
        content = content.merged(Inputs(model=makemodel(Y, kind=kind, seed=0).model))
    files = BytesIO(), BytesIO()
    for file in files:
        exporter.write(content, file)
        assert not file.closed, "leave the file open"
    first, second = (len(file.getvalue()) for file in files)
    assert first, "it wrote nothing"
    assert abs(first - second) < 20, "it keeps state between calls"  # a timestamp may differ


_GRAPHS = (
    finds_the_true_class, ignores_column_order_and_jobs, honours_knowledge, stops_at_the_time_limit,
)  # fmt: skip

CHECKS: dict[str, tuple[Callable[..., None], ...]] = {
    "pattern": _GRAPHS,
    "poipg": _GRAPHS,
    "clusters": (finds_pure_clusters,),
    "models": (restores_a_missing_edge,),
    "estimator": (gives_a_repeatable_result,),
    "exporter": (writes_the_same_content_twice,),
}
