"""The score-based searches, as whole `build` calls, beside the peers at penalty 2 and α = .01."""

import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import andrey
import flopsearch
import numpy as np
import pandas as pd
import tetrad_port

import tetradic
from tests.benchmarks import harness
from tests.benchmarks.harness import process, shd, timed, true_pattern, warm
from tests.scores.reference import from_flop, latent_sample, linear_bic, optimum, total
from tests.support.paths import DATA
from tests.support.simulate import linear_data
from tetradic.graph.equivalence.classes import equivalence_class, member, poipg_of

SEEDS = range(200, 210)


def ours(search, frame, **options):
    call = partial(tetradic.build, frame.to_numpy().copy(), search=search, penalty=2, **options)
    return call, lambda result, nodes: tetradic.Graph.from_arrays(
        nodes, result.graph.pairs, result.graph.marks
    )


def by_flop(frame):
    return partial(flopsearch.flop, frame.to_numpy().copy(), 2.0, restarts=0), from_flop


def by_andrey(frame):
    return partial(andrey.ges, frame.to_numpy().copy(), lambda_value=2.0), harness.from_andrey


def by_port(frame):
    run = tetrad_port.TetradPort().run_boss_fci
    return partial(run, frame, alpha=0.01, penalty_discount=2.0), harness.from_port


def race(work, samples, entrants, *, scored=False):
    """Means over the samples. The BIC is each entrant's less the first's, and lower is better."""
    figures = defaultdict(list)
    for frame, truth in samples:
        score = linear_bic(np.cov(frame.T), len(frame), 2)
        for name, prepare in entrants.items():
            call, as_graph = prepare(frame)
            if name not in figures:
                warm(call, 0.2 if name.startswith("tetradic") else 0)
            seconds, output = timed(call, repeats=3, patience=0.3)
            found = as_graph(output, truth.nodes)
            bic = -2 * total(score, found) if scored else 0
            figures[name].append((seconds, shd(found, truth), bic))
    first = np.array(next(iter(figures.values())))
    for name, rows in figures.items():
        seconds, errors, _ = np.mean(rows, axis=0).tolist()
        row = {"Work": work, "Package": name, "Seconds": seconds}
        row |= {"Ratio": seconds / first[:, 0].mean(), "SHD": errors}
        excess = np.array(rows)[:, 2] - first[:, 2]
        bic = {"BIC": round(excess.mean(), 1), "Seeds with a better BIC": (excess < -1e-3).sum()}
        yield row | bic if scored else row


def linear(size, degree, seeds=SEEDS):
    for seed in seeds:
        data, dag = linear_data(size, degree, seed)
        yield pd.DataFrame(data, columns=dag.nodes), true_pattern(dag)


def bench_boss():
    entrants = {
        "tetradic": partial(ours, "boss"),
        "tetradic, one core": partial(ours, "boss", jobs=1),
        "FLOP": by_flop,
    }
    for size, degree in ((100, 4), (100, 10), (500, 4)):
        work = f"Order search, {size} variables, degree {degree}"
        yield from race(work, linear(size, degree), entrants, scored=True)


def bench_ges():
    entrants = {"tetradic": partial(ours, "ges"), "andrey": by_andrey}
    for size in (100, 500):
        yield from race(f"GES, {size} variables, degree 4", linear(size, 4), entrants)


def bench_boss_fci():
    entrants = {"tetradic": partial(ours, "boss-fci", alpha=0.01), "tetrad-port": by_port}
    for size in (50, 200):
        samples = (latent_sample(size, size // 10, seed) for seed in SEEDS)
        yield from race(f"BOSS-FCI, {size} + {size // 10} latent", samples, entrants)


def bench_widest():
    code = (
        "import numpy, sys, tetradic; tetradic.build(numpy.load(sys.argv[1]), search=sys.argv[2])"
    )
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "data.npy"), linear_data(2000, 4, SEEDS[0])[0])
        for search in ("ges", "boss", "boss-fci"):
            seconds, megabytes = process([sys.executable, "-c", code, path, search])
            yield {"2,000 variables, degree 4": search, "Seconds": seconds, "Peak MB": megabytes}


def studies():
    """The samples behind the table in docs/searches.md, each with its true graph."""
    yield "Linear", linear(100, 4)
    yield "Dense", linear(30, 8)
    yield "Latents", (latent_sample(50, 5, seed) for seed in SEEDS)
    alarm = (harness.network_sample("alarm", 10_000, seed) for seed in SEEDS)
    yield "ALARM", ((frame, true_pattern(dag)) for frame, dag in alarm)
    consensus = equivalence_class(tetradic.read(DATA / "sachs.2005.ground.truth.graph.txt").graph)
    yield "Sachs", [(pd.read_csv(DATA / "sachs.2005.continuous.txt", sep="\t"), consensus)]


def bench_study_searches():
    """Every search at its defaults. Searches with latents are held to the true POIPG."""
    for work, samples in studies():
        figures = defaultdict(list)
        for frame, truth in samples:
            poipg = truth if truth.kind == "poipg" else poipg_of(member(truth))
            for name in ("pc", "ges", "boss", "fci", "fci-heuristic", "boss-fci"):
                seconds, result = timed(partial(tetradic.build, frame, search=name), 2, 0.2)
                found, true = result.graph, poipg if result.settings["latents"] else truth
                errors = shd(found, true), harness.adjacency_errors(found, true)
                figures[name].append((len(true.edges), *errors, seconds))
        for name, rows in figures.items():
            keys = ("True edges", "SHD", "Adjacency errors", "Seconds")
            yield {"Data": work, "Search": name} | dict(zip(keys, np.mean(rows, 0), strict=True))


def bench_study_optimum():
    """How often `boss` finds the best of all DAGs, from 500 rows."""
    for size, degree, starts in ((6, 3, 2), (10, 3, 2), (10, 5, 2), (10, 5, 32)):
        matches = 0
        for seed in range(200, 400):
            data, _ = linear_data(size, degree, seed, rows=500)
            score = linear_bic(np.cov(data.T), 500, 2)
            found = tetradic.build(data, search="boss", penalty=2, starts=starts).graph
            matches += total(score, found) > optimum(score, size) - 1e-4
        yield {"Variables": size, "Degree": degree, "Starts": starts, "Of 200": matches}


def bench_study_gaps():
    """What values missing completely at random cost `boss`, on 30 variables of degree 3."""
    for share in (0, 0.1, 0.3, 0.5):
        errors = []
        for seed, (frame, truth) in enumerate(linear(30, 3)):
            gaps = np.random.default_rng(seed).random(frame.shape) < share
            errors.append(shd(tetradic.build(frame.mask(gaps), search="boss").graph, truth))
        yield {"Missing": f"{share:.0%}", "SHD": np.mean(errors)}
