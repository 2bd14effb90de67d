"""Timing and scoring that all benchmarks share."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from statistics import median

import numpy as np

from tests.support.paths import DATA
from tetradic import Graph
from tetradic.graph.equivalence.cpdag import pattern_of
from tetradic.graph.mixed import CONNECTORS

TETRADIC = [sys.executable, "-m", "tetradic_cli"]


def timed(call, repeats=5, patience=2.0):
    """The median seconds of a call, and its result. A slow call is repeated less often."""
    times = []
    while len(times) < repeats and sum(times) < patience:
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return median(times), result


def warm(call, seconds=1.0):
    """Run a call until its imports are done and its kernels loaded."""
    call()
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        call()


def process(command, **options):
    """The seconds and peak megabytes of a whole process."""
    # A child's peak starts at its parent's, so a small go-between starts it.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, *map(os.fspath, command)]
    seconds, kilobytes = subprocess.check_output(command, **options).split()
    return float(seconds), int(kilobytes) / 1024


def true_pattern(dag):
    return pattern_of(len(dag.nodes), dag.pairs).to_graph(dag.nodes)


def marks_by_pair(graph):
    return {
        frozenset((a, b)): dict(zip((a, b), CONNECTORS[c], strict=True)) for a, c, b in graph.edges
    }


def shd(found, true):
    """The number of pairs whose edge differs in any way."""
    ours, theirs = marks_by_pair(found), marks_by_pair(true)
    return sum(ours.get(pair) != theirs.get(pair) for pair in ours.keys() | theirs.keys())


def adjacency_errors(found, true):
    return len(marks_by_pair(found).keys() ^ marks_by_pair(true).keys())


def race(work, samples, entrants, warm_peers=True):
    """Mean seconds and errors over the samples, for each entrant. One is named tetradic."""
    figures = defaultdict(list)
    for frame, truth in samples:
        for name, prepare in entrants.items():
            call, as_graph = prepare(frame)
            if name not in figures and (name == "tetradic" or warm_peers):
                warm(call, 0.5)
            seconds, output = timed(call, patience=0.5)
            found = as_graph(output, truth.nodes)
            errors = shd(found, truth), adjacency_errors(found, truth)
            figures[name].append((seconds, *errors))
    means = {name: np.mean(rows, axis=0).tolist() for name, rows in figures.items()}
    for name, (seconds, distance, wrong) in means.items():
        ratio = seconds / means["tetradic"][0]
        yield {
            "Work": work, "Package": name, "Seconds": seconds, "Ratio": ratio,
            "SHD": distance, "Adjacency errors": wrong,
        }  # fmt: skip


def from_andrey(output, nodes):
    edges = np.array(output.structure.to_edges().tolist()).reshape(-1, 4)
    return Graph.from_arrays(nodes, edges[:, :2], edges[:, 2:])


def from_port(output, nodes):
    return Graph(nodes, [edge.split()[:3] for edge in output[0]["edges"]])


def network_sample(name, rows, seed):
    """Codes that pyAgrum draws from a published network, and the network's DAG."""
    import pyagrum

    network = pyagrum.loadBN(str(DATA / f"{name}.bif"))
    pyagrum.initRandom(seed + 1)
    frame, _ = pyagrum.generateSample(network, rows, with_labels=False, random_order=False)
    nodes = [network.variable(v).name() for v in sorted(network.nodes())]
    frame = frame[nodes].astype(int)
    arcs = {(nodes[a], nodes[b]) for a, b in network.arcs()}
    # ANDES has a variable that copies another. We refuse such data, so no side gets the copy.
    for copy in frame.columns[frame.T.duplicated() & (frame.nunique() > 1)]:
        (original,) = (a for a, b in arcs if b == copy)
        arcs = {(original if a == copy else a, b) for a, b in arcs if b != copy}
        del frame[copy]
    pairs = np.array(sorted([frame.columns.get_loc(v) for v in arc] for arc in arcs))
    frame.columns = [f"x{i + 1}" for i in range(frame.shape[1])]
    return frame, Graph.from_arrays(frame.columns, pairs)
