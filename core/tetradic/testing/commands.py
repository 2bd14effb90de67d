"""Checks of estimators, readers and exporters, through the commands that use them."""

import json
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import tetradic
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.interfaces import EffectEstimator, Estimator, Exporter, Reader
from tetradic.running.parallel.fingerprint import fingerprint
from tetradic.testing.samples import KINDS, TABLES, Checks, Y, sample, sample_for

CONTENTS = ("graph", "linear", "bayes", "continuous", "covariance", "discrete", "mixed")


def gives_a_repeatable_result(estimator: Estimator, kind: str) -> None:
    data = sample_for(estimator, Y, kind)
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


def adjusts_for_a_confounder(estimator: EffectEstimator, kind: str) -> None:
    confounded = [("z", "x"), ("z", "y")]
    graph = Graph("xyz", [*confounded, ("x", "y")])
    none, some = (
        tetradic.effect(
            sample_for(estimator, true, kind), graph, cause="x", outcome="y",
            estimator=estimator, confidence=0.999,
        ).effects[0]
        for true in (Graph("xyz", confounded), graph)
    )  # fmt: skip
    assert (none.low or 0) < 0 < (none.high or 0), f"with no effect, it gave {none.estimate}"
    assert 0 < (some.low or 0) <= (some.estimate or 0) <= (some.high or 0), "it misses an effect"


def refuses_a_damaged_file(reader: Reader, _: str) -> None:
    own = type(reader).recognises.__qualname__ != Reader.recognises.__qualname__
    assert reader.endings or own, "list its `endings`, or define `recognises`"
    with TemporaryDirectory() as folder:
        path = Path(folder, "damaged" + next(iter(reader.endings), ""))
        for content in (b"", bytes(range(256))):
            path.write_bytes(content)
            try:
                tetradic.read(path, reader=reader)
            except InputError:
                continue
            except Exception as error:
                raise AssertionError(f"raise InputError for a bad file, not {error!r}") from error


def reads_alike_twice(reader: Reader, file: str) -> None:
    first, second = (tetradic.read(file, reader=reader) for _ in range(2))
    assert first.data or first.has_graph or first.knowledge, "it read nothing"
    assert fingerprint(first) == fingerprint(second), "it keeps state between calls"


CHECKS: dict[str, Checks] = {
    "estimator": {gives_a_repeatable_result: KINDS},
    "effect-estimator": {adjusts_for_a_confounder: (*TABLES, "covariance")},
    "reader": {refuses_a_damaged_file: ["file"]},
    "exporter": {writes_the_same_content_twice: CONTENTS},
}
