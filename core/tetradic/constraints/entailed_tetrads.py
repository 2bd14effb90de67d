"""The tetrads that a linear model entails, whatever its coefficients.

A difference vanishes for all coefficients exactly when its pairs are trek-separated by one vertex
(Sullivant, Talaska and Draisma). That is decided here in exact arithmetic, on random coefficients
modulo a prime. Two draws are used, so the chance of a false zero is below 1e-14 for each tetrad.
"""

from collections.abc import Sequence

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.tetrads import jacobian
from tetradic.errors import InputError
from tetradic.graph.mixed import ARROW, TAIL, Graph

PRIME = 2**31 - 1


class Entailment:
    """Tells which tetrads of `names` a graph of `-->` and `<->` edges entails. Cycles may occur."""

    def __init__(self, graph: Graph, names: Sequence[str]) -> None:
        self._graph, self._columns = graph, [graph.number(name) for name in names]
        rng, block = np.random.default_rng(0), np.ix_(self._columns, self._columns)
        self._draws = [generic_model(graph, rng)[1][block] for _ in range(2)]

    def __call__(self, tetrads: Ints) -> Bools:
        entailed = vanishes(self._draws[0], tetrads)
        entailed[entailed] = vanishes(self._draws[1], tetrads[entailed])
        return entailed

    def independent(self, tetrads: Ints) -> Ints:
        """A largest subset of entailed tetrads in which none follows from the others."""
        from scipy.linalg import qr

        slopes = jacobian(self._typical(), tetrads)[1]
        lengths = np.linalg.norm(slopes, axis=1)
        useful = np.flatnonzero(lengths > 1e-11)
        if not len(useful):
            return tetrads[useful]
        triangle, order = qr((slopes[useful] / lengths[useful, None]).T, mode="r", pivoting=True)
        rank = np.count_nonzero(np.abs(np.diag(triangle)) > 1e-7)
        return np.asarray(tetrads[np.sort(useful[order[:rank]])])

    def _typical(self) -> Floats:
        """The correlations under random real coefficients, drawn in the order of the names."""
        size, rank = len(self._graph.nodes), np.argsort(np.argsort(self._graph.nodes))
        values = np.random.default_rng(0).uniform(0.4, 0.9, (2, size, size))[:, rank][:, :, rank]
        paths, joined = _edges(self._graph)
        errors = joined * (values[1] + values[1].T) / 4
        effects = np.linalg.inv(np.eye(size) - paths * values[0])[:, self._columns]
        covariance = effects.T @ (errors + np.diag(1 + errors.sum(axis=0))) @ effects
        deviations = np.sqrt(np.diag(covariance))
        return np.asarray(covariance / np.outer(deviations, deviations))


def vanishes(covariance: Ints, tetrads: Ints) -> Bools:
    (a, b, c, d), s = tetrads.T, covariance
    return np.asarray((s[a, c] * s[b, d] - s[a, d] * s[b, c]) % PRIME == 0)


def generic_model(graph: Graph, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The total effects [cause, effect] and the covariances of all nodes, modulo the prime."""
    size = len(graph.nodes)
    paths, joined = _edges(graph)
    values = rng.integers(1, PRIME, (2, size, size))
    errors = (joined | np.eye(size, dtype=bool)) * (values[1] + values[1].T) % PRIME
    effects = _closure(paths * values[0])
    return effects, _product(effects.T, _product(errors, effects))


def _edges(graph: Graph) -> tuple[Bools, Bools]:
    """Directed edges [cause, effect], and correlated errors."""
    directed = (graph.marks == (TAIL, ARROW)).all(axis=1)
    double = (graph.marks == ARROW).all(axis=1)
    if not (directed | double).all():
        edge = graph.edges[int(np.argmin(directed | double))]
        raise InputError(
            f"the edge {edge} needs a direction.", graph.origin.lines.get(edge[::2], "")
        )
    paths, joined = np.zeros((2, len(graph.nodes), len(graph.nodes)), bool)
    paths[tuple(graph.pairs[directed].T)] = joined[tuple(graph.pairs[double].T)] = True
    return paths, joined | joined.T


def _closure(paths: Ints) -> Ints:
    """(I − paths)⁻¹, by summing the paths through one node after another."""
    total = paths.copy()
    for node in range(len(total)):
        into, out_of = np.flatnonzero(total[:, node]), np.flatnonzero(total[node])
        loops = pow(1 - int(total[node, node]), PRIME - 2, PRIME)
        block = np.ix_(into, out_of)
        through = np.outer(total[into, node] * loops % PRIME, total[node, out_of])
        total[block] = (total[block] + through) % PRIME
    return np.asarray((total + np.eye(len(total), dtype=np.int64)) % PRIME)


def _product(left: Ints, right: Ints) -> Ints:
    """In halves of 16 bits, so that the sums fit."""
    return np.asarray((((left >> 16) @ right % PRIME << 16) + (left & 0xFFFF) @ right) % PRIME)
