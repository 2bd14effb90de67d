"""The tetrad score of a model, and what each further edge would add to it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from tetradic import Graph, InputError
from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.entailed_tetrads import PRIME, Entailment, generic_model
from tetradic.constraints.tetrads import TetradTester, all_tetrads
from tetradic.graph.mixed import Edge
from tetradic.running import current
from tetradic.running.kernels import kernel, sized

MOST_VARIABLES = 100

# A cached kernel would not notice a change in another file, so it has its own copy.
_PRIME = 2**31 - 1
assert _PRIME == PRIME


class TetradScore:
    """Holds the tetrads that the start model entails. No added edge brings a new one."""

    def __init__(self, start: Graph, tester: TetradTester, alpha: float, weight: float) -> None:
        self._names = names = tester.surrogate.names
        if len(names) > MOST_VARIABLES:
            raise InputError(
                f"the tetrad search takes {MOST_VARIABLES} measured variables, not {len(names)}. "
                "Use --search likelihood-beam."
            )
        entailment, run = Entailment(start, names), current()
        rows, worths = [np.empty((0, 4), np.int8)], [np.empty(0)]
        for block in all_tetrads(len(names)):
            if run.expired():
                break
            run.report("Testing tetrads", block[0, 0], len(names))
            entailed = entailment(block)
            wanted = np.repeat(entailed.reshape(-1, 3).any(axis=1), 3)
            block, entailed = block[wanted], entailed[wanted]
            rows.append(block[entailed].astype(np.int8))
            worths.append(_worths(tester(block).reshape(-1, 3), alpha, weight)[entailed])
        # Failing tetrads come first, so a scan can stop as soon as an edge has lost its gains.
        order = np.argsort(np.concatenate(worths) > 0, kind="stable")
        self.tetrads, self.worths = np.vstack(rows)[order], np.concatenate(worths)[order]
        ends = self.tetrads.ravel()
        of_variables = (np.argsort(ends, kind="stable") // 4).astype(np.int32)
        self._lists = np.concatenate([of_variables, np.arange(len(order), dtype=np.int32)])
        self._starts = np.cumsum([0, *np.bincount(ends, minlength=len(names)), len(order)])

    def entailed(self, graph: Graph, before: Bools) -> Bools:
        """Which of the tetrads that a smaller model entails this one does too."""
        return before & Entailment(graph, self._names)(self.tetrads)

    def gains(self, graph: Graph, entailed: Bools, edges: Sequence[Edge]) -> Floats:
        """What each edge adds to the graph's score; 0 or less if it adds nothing."""
        effects, covariance = generic_model(graph, rng := np.random.default_rng(1))
        columns = [graph.index[name] for name in self._names]
        a, b = np.array([(graph.index[e.a], graph.index[e.b]) for e in edges]).reshape(-1, 2).T
        directed = np.array([edge.connector == "-->" for edge in edges], bool)
        # An edge turns the covariances into Σ + uv' + vu' + s·uu'.
        u = effects[b][:, columns] * int(rng.integers(1, PRIME)) % PRIME
        v = np.where(directed[:, None], covariance[a], effects[a])[:, columns]
        u, v = np.ascontiguousarray(u), np.ascontiguousarray(v)
        s = directed * covariance[a, a]
        lists = np.where(np.count_nonzero(u, axis=1) == 1, u.argmax(axis=1), len(columns))
        spans = np.column_stack([self._starts[lists], self._starts[lists + 1]])
        matrix, worths = covariance[np.ix_(columns, columns)], self.worths * entailed
        gains, each = np.zeros(len(edges)), 4 * len(columns) ** 2 + len(worths)

        def scan(part: slice) -> None:
            if not current().expired():
                sized(_gains, each * len(s[part]))(
                    matrix, u[part], v[part], s[part], spans[part],
                    self._lists, self.tetrads, worths, gains[part],
                )  # fmt: skip

        step = max(2**26 // each, 1)
        current().map(scan, [slice(first, first + step) for first in range(0, len(edges), step)])
        return gains


def _worths(p: Floats, alpha: float, weight: float) -> Floats:
    """By foursome. A failing tetrad is ignored when the other two hold, since they imply it."""
    holds = p > alpha
    costs = weight * (1 - p) * (holds.sum(axis=1, keepdims=True) < 2)
    return np.where(holds, p, -costs).ravel()


@kernel
def _gains(
    matrix: Ints, u: Ints, v: Ints, s: Ints, spans: Ints,
    lists: Ints, tetrads: Ints, worths: Floats, gains: Floats,
) -> None:  # fmt: skip
    for edge in range(len(gains)):
        m = matrix.copy()
        for i in range(len(m)):
            own = u[edge, i]
            if own:
                for j in range(len(m)):
                    m[i, j] = (
                        m[i, j] + own * ((v[edge, j] + s[edge] * u[edge, j]) % _PRIME)
                    ) % _PRIME
                    m[j, i] = (m[j, i] + own * v[edge, j]) % _PRIME
        gain = 0.0
        for place in range(spans[edge, 0], spans[edge, 1]):
            t = lists[place]
            if worths[t] > 0 and gain <= 0:
                break
            a, b, c, d = tetrads[t, 0], tetrads[t, 1], tetrads[t, 2], tetrads[t, 3]
            if (m[a, c] * m[b, d] - m[a, d] * m[b, c]) % _PRIME:
                gain -= worths[t]
        gains[edge] = gain
