"""FCI beside the peers at α = .01, and separation queries beside networkx."""

import sys
import tempfile
from functools import partial
from pathlib import Path

import andrey
import networkx as nx
import numpy as np
import pandas as pd
import tetrad_port

import tetradic
from tests.benchmarks import harness
from tests.benchmarks.harness import process, timed, warm
from tests.support.simulate import linear_data
from tetradic.graph.equivalence.classes import poipg_of
from tetradic.graph.marks import ARROW, CIRCLE, TAIL

SEEDS = range(100, 110)


def hidden_causes(measured, latents, seed):
    """A linear sample of degree 3 without some columns that have two children or more."""
    data, dag = linear_data(measured + latents, 3, seed)
    causes = [name for name in dag.nodes if dag.out_degree(name) > 1]
    hidden = np.random.default_rng(seed).choice(causes, latents, replace=False).tolist()
    frame = pd.DataFrame(data, columns=dag.nodes).drop(columns=hidden)
    return frame, poipg_of(dag.with_latents(hidden))


def ours(frame, **options):
    data = frame.to_numpy().copy()

    def graph(result, nodes):
        return tetradic.Graph.from_arrays(nodes, result.graph.pairs, result.graph.marks)

    return partial(tetradic.build, data, alpha=0.01, latents=True, **options), graph


def by_andrey(frame):
    def graph(output, nodes):
        """It allows selection bias. There is none here, so its `--o` is read as `-->`."""
        edges = np.array(output.structure.to_edges().tolist()).reshape(-1, 4)
        marks = edges[:, 2:]
        marks[(marks == CIRCLE) & (marks[:, ::-1] == TAIL)] = ARROW
        return tetradic.Graph.from_arrays(nodes, edges[:, :2], marks)

    return partial(andrey.fci, frame.to_numpy().copy(), alpha=0.01), graph


def by_port(frame):
    def graph(output, nodes):
        edges = (edge.split()[:3] for edge in output[0]["edges"])
        read_as = {"--o": "-->", "o--": "<--"}
        return tetradic.Graph(nodes, [(a, read_as.get(c, c), b) for a, c, b in edges])

    return lambda: tetrad_port.TetradPort().run_fci(frame, alpha=0.01), graph


PEERS = {"andrey": by_andrey, "tetrad-port": by_port}


def race(measured, latents):
    entrants = {"tetradic": ours, "tetradic --heuristic": partial(ours, heuristic=True)} | PEERS
    samples = (hidden_causes(measured, latents, seed) for seed in SEEDS)
    return harness.race(f"{measured} + {latents} latent", samples, entrants)


def bench_small():
    yield from race(50, 5)


def bench_large():
    yield from race(200, 20)


def bench_widest():
    frame, _ = hidden_causes(1000, 100, SEEDS[0])
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "data.npy"), frame.to_numpy())
        code = (
            "import numpy, sys, tetradic;"
            "str(tetradic.build(numpy.load(sys.argv[1]), alpha=.01, latents=True))"
        )
        seconds, megabytes = process([sys.executable, "-c", code, path])
    yield {"Whole process": "1,000 + 100 latent", "Seconds": seconds, "Peak MB": megabytes}


def bench_dsep():
    """Whole `dsep` calls, open path included, on a DAG of 10,000 vertices and 20,000 edges."""
    rng = np.random.default_rng(SEEDS[0])
    network = nx.DiGraph()
    network.add_nodes_from(map(str, range(10_000)))
    network.add_edges_from(
        (str(min(edge)), str(max(edge)))
        for edge in nx.gnm_random_graph(10_000, 20_000, SEEDS[0]).edges
    )
    graph = tetradic.Graph.from_networkx(network)
    for given in (5, 500):
        draws = [rng.choice(10_000, 2 + given, replace=False).astype(str) for _ in range(50)]
        queries = [(x, y, held) for x, y, *held in (draw.tolist() for draw in draws)]

        def by_us(queries=queries):
            return [tetradic.dsep(graph, x=x, y=y, given=z).separated for x, y, z in queries]

        def by_networkx(queries=queries):
            return [nx.is_d_separator(network, x, y, set(z)) for x, y, z in queries]

        warm(by_us)
        (seconds, answers), (theirs, expected) = timed(by_us), timed(by_networkx)
        assert answers == expected
        for name, total in (("tetradic", seconds), ("networkx", theirs)):
            yield {
                "Work": f"dsep given {given}", "Package": name,
                "Milliseconds": 1000 * total / len(queries), "Ratio": total / seconds,
            }  # fmt: skip
