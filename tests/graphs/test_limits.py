"""Large and endless requests keep to their limits of time and memory."""

import time
import tracemalloc
from contextlib import suppress
from itertools import combinations, pairwise

import numpy as np
import pytest

import tetradic
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError, Knowledge
from tetradic.models import conditioning
from tetradic.models.linear import LinearModel, Normal


class Interrupt:
    """Ctrl-C, pressed after so much processor time, which a busy machine does not stretch."""

    def __init__(self, seconds):
        self.at = time.process_time() + seconds

    def is_set(self):
        return time.process_time() > self.at


def overrun(command, *inputs, **options):
    interrupt = Interrupt(0.2)
    with suppress(tetradic.running.Stopped):
        command(*inputs, cancel=interrupt, jobs=1, **options)
    return time.process_time() - interrupt.at


def one_latent(size, *more):
    return Graph(edges=[*(("H", f"v{i}") for i in range(size)), *more], latents=["H"])


def test_one_latent_above_many_variables_leaves_every_mark_open():
    start = time.process_time()
    graph = tetradic.equivalent(one_latent(300)).graph
    assert time.process_time() - start < 3
    assert [edge.connector for edge in graph.edges] == ["o-o"] * (300 * 299 // 2)


@pytest.mark.parametrize("known", [Knowledge(), Knowledge(tiers=["v1*", "v2*"])])
def test_finding_a_poipg_can_be_stopped(known):
    assert overrun(tetradic.equivalent, one_latent(250, ("u", "v0"), ("w", "v1")), known) < 1.5


def test_endless_listings_can_be_stopped():
    complete = Graph(edges=combinations([f"v{i}" for i in range(30)], 2))
    assert overrun(tetradic.equivalent, complete, list=True, most_dags=10**18) < 1
    assert overrun(tetradic.describe, complete, x="v0", y="v29", most_paths=10**18) < 1
    chain = Graph(edges=["ab", "bc"])
    assert len(tetradic.equivalent(chain, list=True, most_dags=10**18).dags) == 3
    with pytest.raises(InputError, match="most_dags must be at most"):
        tetradic.equivalent(chain, list=True, most_dags=10**20)


def test_one_target_in_a_long_chain_takes_little_memory():
    names, slope = [f"x{i}" for i in range(20_000)], 0.6
    slopes = dict.fromkeys(pairwise(names), slope)
    model = LinearModel(Graph(names, slopes, coefficients=slopes), (Normal(),) * len(names))
    evidence = dict.fromkeys(names, 1.0)
    del evidence["x9000"]
    tetradic.update(model, target="x1")  # loads the libraries
    tracemalloc.start()
    try:
        alone = tetradic.update(model, target="x19999").posteriors["x19999"]
        between = tetradic.update(model, target="x9000", evidence=evidence).posteriors["x9000"]
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()
    assert alone == pytest.approx({"mean": 0, "sd": (1 - slope**2) ** -0.5})
    precision = 1 + slope**2
    assert between == pytest.approx({"mean": 2 * slope / precision, "sd": precision**-0.5})


@pytest.mark.parametrize("seed", range(20))
def test_sparse_conditioning_agrees_with_the_textbook_formula(seed, monkeypatch):
    monkeypatch.setattr(conditioning, "MOST_DENSE", 0)
    rng, size = np.random.default_rng(seed), 14
    weights = rng.uniform(0.2, 0.6, (size, size)) * (rng.random((size, size)) < 0.12)
    weights = np.triu(weights, 1) + (seed % 2) * np.tril(weights, -1)  # every other has feedback
    links = np.triu(rng.random((size, size)) < 0.05, 1) * 0.2
    errors, intercepts = np.eye(size) + links + links.T, rng.standard_normal(size)
    names = [f"x{i}" for i in range(size)]
    model = LinearModel.from_matrices(names, weights, errors, intercepts)
    total = np.linalg.inv(np.eye(size) - weights)
    mean, covariance = intercepts @ total, total.T @ errors @ total
    wanted, seen = np.split(rng.permutation(size)[: 3 + seed % 11], [2])
    cases = rng.standard_normal((4, len(seen)))
    cases[1:][rng.random(cases[1:].shape) < 0.3] = np.nan
    conditional = conditioning.Conditional(model, seen.tolist(), wanted.tolist())
    for case in cases:
        known = seen[~np.isnan(case)]
        slopes = covariance[np.ix_(wanted, known)] @ np.linalg.inv(covariance[np.ix_(known, known)])
        left = covariance[np.ix_(wanted, wanted)] - slopes @ covariance[np.ix_(known, wanted)]
        means, variances, possible = conditional.margins(case[None])
        assert means[0] == pytest.approx(
            mean[wanted] + slopes @ (case[~np.isnan(case)] - mean[known])
        )
        assert variances == pytest.approx(left.diagonal())
        assert possible[0]
        if len(known) == len(seen):
            assert conditional.covariance(slice(None)) == pytest.approx(left)


def test_sparse_conditioning_refuses_impossible_evidence_far_from_the_target(monkeypatch):
    monkeypatch.setattr(conditioning, "MOST_DENSE", 0)
    graph = Graph("abc", ["ab"], coefficients={("a", "b"): 2})
    model = LinearModel(graph, (Normal(), Normal(0, 0), Normal()))
    assert tetradic.update(model, evidence={"a": 1, "b": 2}, target="c").posteriors["c"]["sd"] == 1
    with pytest.raises(InputError, match="no error"):
        tetradic.update(model, evidence={"a": 1, "b": 3}, target="c")


def test_many_starts_of_an_order_search_can_be_stopped():
    search = {"search": "boss", "data": EXAMPLES / "build.dat"}
    tetradic.build(**search, starts=10**7, time_limit=0.05)  # compiles
    assert overrun(tetradic.build, **search, starts=10**7) < 1.5


def test_a_much_thinned_chain_can_be_stopped():
    inputs = EXAMPLES / "lead.dat", EXAMPLES / "lead-errors.dat"
    tetradic.estimate(*inputs, estimator="gibbs", draws=20, warmup=20, thin=1)  # compiles
    interrupt = Interrupt(0.2)
    with pytest.raises(InputError, match="Allow more time"):
        tetradic.estimate(*inputs, estimator="gibbs", thin=10**7, cancel=interrupt, jobs=1)
    assert time.process_time() - interrupt.at < 1.5


@pytest.mark.study
def test_a_study_of_very_many_variables_can_be_stopped():
    interrupt = Interrupt(2)
    with suppress(InputError):
        tetradic.reliability(variables=20_000, cancel=interrupt, jobs=1)
    assert time.process_time() - interrupt.at < 3
