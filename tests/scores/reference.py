"""Scores and optima from their definitions: slow, and independent of the code under test."""

import math
from collections import Counter
from functools import cache
from itertools import combinations

import attrs
import numpy as np
import pandas as pd

from tests.support.simulate import linear_data
from tetradic import Graph, Score
from tetradic.graph.equivalence.classes import member, poipg_of
from tetradic.interfaces import LINEAR


def linear_bic(matrix, n, penalty):
    """The local score of a covariance matrix, as a log-likelihood."""

    def score(v, parents):
        parents = list(parents)
        slopes = np.linalg.solve(matrix[np.ix_(parents, parents)], matrix[parents, v])
        left = 1 - slopes @ matrix[parents, v] / matrix[v, v]
        return -n / 2 * math.log(left) - penalty * len(parents) * math.log(n) / 2

    return score


@attrs.frozen
class PlainBic(Score):
    """A score as a third party would write it."""

    accepts = LINEAR

    def bind(self, data):
        matrix = data.matrix if data.kind == "covariance" else np.cov(data.values.T)
        return linear_bic(matrix, data.n, 2)


def tallies(codes, v, parents):
    """The counts of a family's cells and of its parents' cells, and their possible numbers."""
    levels = [len(set(column)) for column in codes.T]
    cells = Counter(map(tuple, codes[:, [*parents, v]].tolist()))
    rows = Counter(map(tuple, codes[:, list(parents)].tolist()))
    return cells, rows, math.prod(levels[u] for u in parents), levels[v]


def total(score, pattern):
    """The score of a DAG in the pattern."""
    dag = member(pattern)
    return sum(
        score(v, dag.pairs[dag.pairs[:, 1] == v, 0].tolist()) for v in range(len(pattern.nodes))
    )


def optimum(score, size):
    """The best score of any DAG: every subset of parents, under every choice of the last sink."""

    @cache
    def family(v, before):
        smaller = combinations(before, len(before) - 1) if before else ()
        return max([score(v, before), *(family(v, fewer) for fewer in smaller)])

    @cache
    def best(variables):
        splits = ((v, tuple(u for u in variables if u != v)) for v in variables)
        return max((family(v, rest) + best(rest) for v, rest in splits), default=0)

    return best(tuple(range(size)))


def from_flop(marks, nodes):
    kinds = {1: "-->", 2: "---"}
    return Graph(nodes, [(nodes[a], kinds[marks[a, b]], nodes[b]) for a, b in np.argwhere(marks)])


def hide(dag, count, rng):
    """The POIPG left by hiding up to this many random common causes."""
    causes = np.flatnonzero(np.bincount(dag.pairs[:, 0]) > 1)
    return poipg_of(dag.with_latents(dag.nodes[v] for v in rng.permutation(causes)[:count]))


def latent_sample(measured, hidden, seed):
    """Linear data of degree 3 with some common causes hidden, and the true POIPG."""
    data, dag = linear_data(measured + hidden, 3, seed)
    truth = hide(dag, hidden, np.random.default_rng(seed))
    return pd.DataFrame(data, columns=dag.nodes)[list(truth.nodes)], truth
