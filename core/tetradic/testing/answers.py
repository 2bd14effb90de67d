"""Checks of the plugins that searches consume: tests, tetrad tests and scores."""

from itertools import combinations, permutations

import numpy as np

from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, PValues, Score, TetradTest
from tetradic.testing.samples import FACTORS, KINDS, TABLES, Checks, Y, sample, sample_for
from tetradic.testing.searches import answers_rightly_or_refuses_gaps, joins_related_latents

A, B, C, D, E = range(5)


def _ask(pvalues: PValues, *queries: tuple[int, ...]) -> np.ndarray:
    p = np.asarray(pvalues(np.array(queries, np.int32)))
    assert p.shape == (len(queries),), "give one p-value for each row"
    assert ((p >= 0) & (p <= 1)).all(), "a p-value lies from 0 to 1"
    return p


def ignores_batches_and_order(test: IndependenceTest, kind: str) -> None:
    pvalues = test.bind(sample_for(test, Y, kind))
    queries = list(permutations((A, B, C, E)))[::2]
    p = _ask(pvalues, *queries)
    assert np.allclose(p, [_ask(pvalues, q)[0] for q in queries]), "p depends on the batch"
    mirrored = [(y, x, w, z) for x, y, z, w in queries]
    assert np.allclose(p, _ask(pvalues, *mirrored)), "p depends on the order within a query"


def tells_dependence_from_independence(test: IndependenceTest, kind: str) -> None:
    pvalues = test.bind(sample_for(test, Y, kind))
    assert _ask(pvalues, (A, B), (C, E)).min() > 1e-3, "it rejects a true independence"
    assert _ask(pvalues, (A, D, C), (B, D, C)).min() > 1e-3, "it ignores the given variables"
    assert _ask(pvalues, (A, C), (A, D)).max() < 1e-3, "it misses a plain dependence"
    assert _ask(pvalues, (A, B, C), (C, D, A)).max() < 1e-3, "it misses a conditional dependence"


def holds_its_error_rate(test: IndependenceTest, kind: str, *shape: str) -> None:
    unrelated = Graph([f"v{i}" for i in range(16)])
    pvalues = test.bind(sample(unrelated, kind, 500, (*test.needs, *shape)))
    rate = (_ask(pvalues, *((x, y, 15) for x, y in combinations(range(15), 2))) < 0.05).mean()
    assert rate < 0.13, f"at .05 it rejects {rate:.0%} of true independencies"


def holds_its_error_rate_in_skewed_data(test: IndependenceTest, kind: str) -> None:
    holds_its_error_rate(test, kind, "non-normal")


def tells_which_tetrads_vanish(test: TetradTest, kind: str) -> None:
    pvalues = test.bind(sample_for(test, FACTORS, kind))
    vanishing = [(0, 1, 2, 3), (0, 2, 1, 3), (0, 1, 2, 4), (0, 1, 4, 5)]
    p = _ask(pvalues, *vanishing)
    assert p.min() > 1e-3, "it rejects a tetrad that vanishes"
    assert _ask(pvalues, (0, 4, 1, 5)).max() < 1e-3, "it accepts a tetrad that does not vanish"
    mirrored = [(d, c, a, b) for a, b, c, d in vanishing]
    assert np.allclose(p, _ask(pvalues, *mirrored)), "p differs between forms of one tetrad"


def prefers_the_true_parents(score: Score, kind: str, *shape: str) -> None:
    local = score.bind(sample(Y, kind, needs=(*score.needs, *shape)))
    best = local(C, [A, B])
    assert np.isfinite(best), "a score is a finite number"
    assert np.isclose(best, local(C, [B, A])), "the score depends on the order of the parents"
    assert best > max(local(C, []), local(C, [A])), "leaving out a parent scores no worse"
    assert best > local(C, [A, B, E]), "adding an unrelated parent scores no worse"


def prefers_the_true_parents_in_skewed_data(score: Score, kind: str) -> None:
    prefers_the_true_parents(score, kind, "non-normal")


_IN_A_SEARCH: Checks = {answers_rightly_or_refuses_gaps: TABLES, joins_related_latents: ["latents"]}
CHECKS: dict[str, Checks] = {
    "test": {
        ignores_batches_and_order: KINDS,
        tells_dependence_from_independence: KINDS,
        holds_its_error_rate: KINDS,
        holds_its_error_rate_in_skewed_data: ["continuous"],
        **_IN_A_SEARCH,
    },
    "tetrad-test": {tells_which_tetrads_vanish: KINDS},
    "score": {
        prefers_the_true_parents: KINDS,
        prefers_the_true_parents_in_skewed_data: ["continuous"],
        **_IN_A_SEARCH,
    },
}
