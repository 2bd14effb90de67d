"""The default search beside each kind of specialist. Errors are against the true DAG."""

from functools import partial

import andrey
import flopsearch
import numpy as np
import pandas as pd

import tetradic
from tests.adaptive.models import errors, measured, sample
from tests.benchmarks.harness import from_andrey, race
from tests.scores.reference import from_flop
from tests.support.paths import real

SEEDS = range(200, 210)


def ours(frame, **options):
    return partial(tetradic.build, frame.to_numpy().copy(), **options), lambda found, _: found.graph


def peer(function, as_graph=from_andrey, *arguments, **options):
    return lambda frame: (
        partial(function, frame.to_numpy().copy(), *arguments, **options),
        as_graph,
    )


def samples(kind, size, degree, rows, count):
    return [sample(kind, size, degree, rows, seed) for seed in SEEDS[:count]]


def bench_linear():
    entrants = {"tetradic": ours, "FLOP": peer(flopsearch.flop, from_flop, 2.0, restarts=0)}
    for size, count in ((100, 5), (500, 2)):
        yield from race(f"Linear normal, {size}", samples("normal", size, 4, 2000, count), entrants)


def bench_non_normal():
    entrants = {
        "tetradic": ours,
        "tetradic direct-lingam": partial(ours, search="direct-lingam"),
        "andrey DirectLiNGAM": peer(andrey.direct_lingam),
    }
    yield from race("Non-normal noise, 50", samples("non-normal", 50, 4, 2000, 3), entrants)


def bench_curves():
    for size, count in ((20, 3), (100, 1)):
        entrants = {
            "tetradic": partial(ours, test="nonlinear", alpha=0.01),
            "tetradic default": ours,
            "andrey RCoT": peer(andrey.pc, alpha=0.01, indep_test="rcot"),
        }
        if size == 20:
            entrants["tetradic rcot"] = partial(ours, test="rcot", alpha=0.01)
        drawn = samples("curves", size, 3, 1000, count)
        yield from race(f"PC on curves, {size}", drawn, entrants, warm_peers=size == 20)


def _row(work, tables):
    return {"Data": work} | {
        search: float(
            np.mean([errors(tetradic.build(x, search=search).graph, dag) for x, dag in tables])
        )
        for search in ("adaptive", "boss", "pc")
    }


def bench_accuracy():
    kinds = "normal", "exponentiated", "non-normal", "curves", "waves", "spread", "network"
    for kind in kinds:
        yield _row(kind, samples(kind, 20, 3, 1000, 10))
    for name in ("Sachs, 853 rows", "Sachs", "Light tunnel"):
        yield _row(name, [measured(name)])


def bench_pairs():
    right = wrong = total = 0.0
    for _, pair in pd.read_csv(real("structure/pairs.csv")).groupby("pair"):
        edges, weight = tetradic.build(pair[["cause", "effect"]]).graph.edges, pair.weight.iloc[0]
        right += weight * (("cause", "-->", "effect") in edges)
        wrong += weight * (("effect", "-->", "cause") in edges)
        total += weight
    yield {"Directed": float((right + wrong) / total), "Right": float(right / (right + wrong))}
