"""Searches that explode keep asking whether to stop, and stop when told."""

import time
from itertools import pairwise

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import tetradic
from tests.latent.models import measurement, questionnaire
from tetradic.interfaces import Search
from tetradic.registry import installed

SEARCHES = {search.name: search.returns for search in installed().all(Search)}
LIMIT = 0.5
LONGEST_SILENCE = 1.5
"""In seconds of processor time, which a busy machine does not stretch."""


class Watch:
    """Stands in for Ctrl-C, pressed once the limit is spent, and notes when it is looked at."""

    def __init__(self):
        self.looks = [time.process_time()]

    def is_set(self):
        self.looks.append(time.process_time())
        return self.looks[-1] - self.looks[0] > LIMIT


def hub(size, search):
    """All are effects of one hidden cause, so no conditioning set separates any two."""
    rng = np.random.default_rng(0)
    loadings = rng.uniform(1, 2, size)
    if "covariance" not in installed().get(Search, search).accepts:
        noise = rng.exponential(size=(5000, size + 1))
        return noise[:, :1] * loadings + noise[:, 1:]
    names = [f"x{i}" for i in range(size)]
    return tetradic.Covariance(names, np.outer(loadings, loadings) + np.eye(size), 10**7)


def call_of(search):
    if SEARCHES[search] == "clusters":
        return tetradic.cluster, [questionnaire(60, 8, 20, 0).sample()]
    if SEARCHES[search] == "models":
        chain = [(f"F{i}", f"F{i + 1}") for i in range(1, 8)]
        return tetradic.respecify, [
            questionnaire(8, 5, 8, 0).sample(), measurement(8, 5, chain),
        ]  # fmt: skip
    return tetradic.build, [hub(150, search)]


@pytest.mark.parametrize("search", SEARCHES)
def test_a_search_is_never_long_out_of_reach(search):
    command, inputs = call_of(search)
    # A run that compiles is silent meanwhile, so only a run that compiles nothing is judged.
    for _ in range(6):
        stages, watch = [], Watch()
        with threadpool_limits(1):  # BLAS threads that wait for a core would spend processor time
            result = command(*inputs, search=search, jobs=1, cancel=watch, progress=stages.append)
        end = time.process_time()
        if not any("Compiling" in stage.stage for stage in stages):
            break
    assert max(b - a for a, b in pairwise([*watch.looks, end])) < LONGEST_SILENCE
    assert end - watch.looks[0] < LIMIT + LONGEST_SILENCE
    assert str(result)


@pytest.mark.parametrize("search", [s for s in SEARCHES if SEARCHES[s] in ("pattern", "poipg")])
def test_the_time_limit_leaves_a_graph_and_says_so(search):
    result = tetradic.build(hub(150, search), search=search, time_limit=0.2)
    assert not result.finished
    assert len(result.graph.nodes) == 150
    assert result.warnings
