"""Update and Estimate, as whole calls, beside pyAgrum and bnlearn; and the coverage of Effect."""

import subprocess
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import attrs
import numpy as np
import pandas as pd
import pyagrum

import tetradic
from tests.bayes import coverage
from tests.benchmarks.harness import timed, warm
from tests.support.paths import DATA
from tetradic.models.simulation.sampling import Sample

BNLEARN = """
suppressMessages(library(bnlearn))
network <- read.bif(commandArgs(TRUE)[1])
set.seed(100)
data <- rbn(network, 1e6)
graph <- bn.net(network)
cat(median(replicate(6, system.time(bn.fit(graph, data))[["elapsed"]])[-1]))
"""


def load(name):
    path = DATA / f"{name}.bif"
    return tetradic.read(path).model, pyagrum.loadBN(str(path))


def sample(network, rows, seed):
    """A frame of categories, as R's factors are."""
    table = Sample(network, rows, seed).table
    columns = zip(table.names, table.levels, table.codes, strict=True)
    return pd.DataFrame({v: pd.Categorical.from_codes(c, list(map(str, k))) for v, k, c in columns})


def our_posteriors(network, evidence):
    # A copy has no tree yet, so each call compiles one.
    return tetradic.update(attrs.evolve(network), evidence=evidence).posteriors


def their_posteriors(network, evidence, threads):
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(threads)
    engine.setEvidence(evidence)
    engine.makeInference()
    return {v: engine.posterior(v) for v in network.names()}


def bench_posteriors():
    """All posteriors, tree construction included. pyAgrum gets the better of 1 and 2 threads."""
    for name in ("alarm", "andes", "pigs"):
        ours, theirs = load(name)
        case = sample(ours, 1, 100).iloc[0]
        for observed in (0, 5, len(ours.names) // 5):
            chosen = np.random.default_rng(100).choice(ours.names, observed, replace=False)
            evidence = {v: case[v] for v in chosen.tolist()}
            call = partial(our_posteriors, ours, evidence)
            warm(call)
            seconds, found = timed(call, 51)
            peers = [timed(partial(their_posteriors, theirs, evidence, k), 21) for k in (1, 2)]
            peer, expected = min(peers, key=lambda outcome: outcome[0])
            gap = max(
                np.abs(expected[v].tolist() - np.array([*found[v].values()])).max() for v in found
            )
            yield {
                "network": name, "observed": observed, "tetradic": seconds, "pyAgrum": peer,
                "ratio": peer / seconds, "largest difference": float(gap),
            }  # fmt: skip


def classify_by_loop(network, cases, target):
    engine = pyagrum.LazyPropagation(network)
    engine.setNumberOfThreads(1)
    engine.setTargets({target})
    found = []
    for case in cases:
        engine.setEvidence(case)
        engine.makeInference()
        found.append(engine.posterior(target).tolist())
    return np.array(found)


def bench_classify(rows=100_000, target="HYPOVOLEMIA"):
    """ALARM cases, with every other variable or just the leaves. The loop runs once, in full."""
    ours, theirs = load("alarm")
    frame = sample(ours, rows, 101).drop(columns=target)
    leaves = [v for v in frame if not ours.graph.children(v)]
    for given, cases in (("all others", frame), ("leaves", frame[leaves])):
        call = partial(tetradic.update, ours, cases, target=target)
        warm(call)
        seconds, result = timed(call)
        records = cases.to_dict("records")
        peer, expected = timed(partial(classify_by_loop, theirs, records, target), 1)
        gap = np.abs(np.column_stack([*result.posteriors[target].values()]) - expected).max()
        yield {
            "given": given, "tetradic": seconds, "pyAgrum": peer, "ratio": peer / seconds,
            "largest difference": float(gap),
        }  # fmt: skip


def bench_fit():
    """A million ALARM rows."""
    network, _ = load("alarm")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "fit.R"
        script.write_text(BNLEARN)
        peer = float(subprocess.check_output(["Rscript", script, DATA / "alarm.bif"]))
    for form, data in (
        ("categorical frame", sample(network, 10**6, 102)),
        ("Table", Sample(network, 10**6, 102).table),
    ):
        call = partial(tetradic.estimate, data, network.graph)
        warm(call)
        seconds, _ = timed(call, 9)
        yield {"data": form, "tetradic": seconds, "bnlearn": peer, "ratio": peer / seconds}


def bench_study_coverage():
    """The share of 1,000 95% intervals that hold the true effect, with 1,000 rows each."""
    samples = {"linear": coverage.linear_sample, "discrete": coverage.discrete_sample}
    for name in coverage.GRAPHS:
        yield {"graph": name} | {
            k: coverage.coverage(name, s, 1000, 100) for k, s in samples.items()
        }


def bench_study_search_coverage():
    """The same with no graph given, over 200 samples."""
    for search, rows in product(("pc", "boss"), (100, 1000)):
        share = partial(coverage.coverage_after_search, 200, 100, rows, search=search)
        yield {"search": search, "rows": rows, "plain": share(), "bootstrap": share(bootstrap=100)}
