"""Weighs each unshielded triple as a collider, by the highest p-values as in PC-Max."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.subsets import ask_subsets
from tetradic.graph.triples import count_triples
from tetradic.running import current
from tetradic.running.kernels import kernel, sized


def weigh_colliders(skeleton: Skeleton, triples: Ints, extra: int = 1) -> Floats:
    """For rows x, y, z: log(p without y / p with y), each the highest over sets tried for x and z.

    It is positive for a collider, negative for a non-collider, and 0 if no set separates the pair.
    Sets are tried with up to `extra` more members than the one that removed the edge.
    """
    problem, size = skeleton.problem, len(skeleton.rank)
    keys = triples[:, 0].astype(np.int64) * size + triples[:, 2]
    order = np.argsort(keys)
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1))
    pairs = triples[order[starts[:-1]]][:, ::2].astype(np.int32)
    middles = triples[order, 1].astype(np.int32)
    best = np.zeros((len(triples), 2))
    reach = np.zeros(len(pairs), np.int64)

    def note(asked: Ints, queries: Ints, p: Floats) -> None:
        sized(_note_best, 4 * queries.size)(
            asked.astype(np.int64), queries, p, starts, middles, best
        )

    for asked, queries, p in skeleton.separations_of(pairs):
        note(asked, queries, p)
        reach[asked] = queries.shape[1] - 2
    marginal = np.flatnonzero(reach == 0)
    test, run = problem.test, current()
    for asked in np.split(marginal, range(test.batch, len(marginal), test.batch)):
        if len(asked) and (test.threadsafe or not run.expired()):
            p, strength = test.association(pairs[asked])
            note(asked, pairs[asked], np.where(np.isnan(strength), 0.0, p))
            reach[asked[p <= problem.alpha]] = size  # knowledge, not a test, removed these
    for group, pools in skeleton.pooled(pairs):
        longest, furthest = int(np.diff(pools.starts).max()), int(reach[group].max(initial=0))
        for given in range(1, min(skeleton.depth, longest, furthest + extra) + 1):
            chosen = group[reach[group] + extra >= given]
            ask_subsets(
                test, pairs[chosen], pools, given,
                lambda asked, queries, p: note(chosen[asked], queries, p),  # noqa: B023
                floor=0.0, stage=f"Weighing colliders, sets of {given}",
            )  # fmt: skip
    without, within = np.log(np.maximum(best, 1e-300)).T
    weights = np.empty(len(triples))
    # Rounding keeps the last bits, which the order of the rows can change, from breaking ties.
    weights[order] = np.where(best.max(axis=1) > problem.alpha, (without - within).round(7), 0)
    return weights


@kernel
def _note_best(
    asked: Ints, queries: Ints, p: Floats, starts: Ints, middles: Ints, best: Floats
) -> None:
    for row in range(len(p)):
        for triple in range(starts[asked[row]], starts[asked[row] + 1]):
            within = 0
            for k in range(2, queries.shape[1]):
                within |= queries[row, k] == middles[triple]
            best[triple, within] = max(best[triple, within], p[row])


MOST_UNFINISHED_TRIPLES = 300_000


def gives_up_orienting(pairs: Ints) -> bool:
    """Whether a search was stopped with too many edges left. If so, it warns."""
    hopeless = not current().finished and count_triples(pairs) > MOST_UNFINISHED_TRIPLES
    if hopeless:
        current().warn("Too many edges were left to orient them; only knowledge gave arrowheads.")
    return hopeless
