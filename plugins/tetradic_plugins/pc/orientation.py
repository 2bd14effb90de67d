"""PC's orientation phase: a valid pattern (CPDAG), even where the tests contradict each other."""

from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.collider_conflicts import resolve_colliders
from tetradic.constraints.colliders import gives_up_orienting, weigh_colliders
from tetradic.constraints.finding import Finding
from tetradic.graph.equivalence.cpdag import closed_pattern, draft_of, known_heads
from tetradic.graph.equivalence.dag_extension import Triple, causal_order
from tetradic.graph.mixed import ARROW, CIRCLE, TAIL, Graph
from tetradic.graph.triples import Triples, unshielded_triples
from tetradic.running import current


def orient_pattern(skeleton: Skeleton, *, double_headed: bool = False) -> Finding:
    """Find a DAG that fits the weightiest evidence, and return its pattern."""
    problem, columns = skeleton.problem, skeleton.columns
    names, size = problem.names, len(columns)
    if not problem.knowledge.empty:
        _break_known_cycles(skeleton)
    # Nodes are numbered by rank from here on, so that no tie depends on the column order.
    pairs = skeleton.rank[skeleton.pairs]
    pairs = pairs[np.argsort(pairs[:, 0] * size + pairs[:, 1])]
    known = known_heads(columns[pairs], problem.knowledge)
    if gives_up_orienting(pairs):
        graph = Graph.from_arrays(names, columns[pairs], np.where(known, ARROW, TAIL))
        return Finding(graph, skeleton=skeleton)

    triples = unshielded_triples(size, pairs)
    weights = weigh_colliders(skeleton, columns[triples.nodes])
    tails = np.where(known[:, ::-1], TAIL, CIRCLE)
    heads = resolve_colliders(size, pairs, triples, weights, tails, None) == ARROW

    @cache
    def costs() -> dict[Triple, float]:
        return dict(zip(map(tuple, triples.nodes.tolist()), (-weights).tolist(), strict=True))

    order = causal_order(draft_of(size, pairs, heads), lambda triple: costs()[triple])
    places = np.argsort(order)[pairs]
    draft = closed_pattern(size, pairs, triples, places > places[:, ::-1], known)

    marks = np.array([(draft.at[a][b], draft.at[b][a]) for a, b in pairs.tolist()], np.int8)
    marks = np.where(marks == CIRCLE, TAIL, marks).reshape(-1, 2)
    heads = marks == ARROW
    contested = _contested(triples, weights, heads) & ~known.any(axis=1)
    if double_headed:
        wanted = np.zeros(marks.size, bool)
        wanted[triples.ends[weights > 0]] = True
        marks[wanted.reshape(-1, 2) & ~known[:, ::-1]] = ARROW
        contested |= (marks == ARROW).all(axis=1)
    pairs = columns[pairs]
    return Finding(
        Graph.from_arrays(names, pairs, marks),
        Graph.from_arrays(names, pairs[contested], marks[contested]).edges,
        skeleton,
    )


def _contested(triples: Triples, weights: Floats, heads: Bools) -> Bools:
    """The edges that go against some triple's evidence."""
    into, out_of = heads.ravel()[triples.ends], heads.ravel()[triples.ends ^ 1]
    # Of an overruled collider, blame the edges that point away; failing those, the undirected.
    blamed = (
        np.where((out_of[:, 0] | out_of[:, 1])[:, None], out_of, ~into) & (weights > 0)[:, None]
    )
    blamed |= (into[:, 0] & into[:, 1] & (weights < 0))[:, None]
    contested = np.zeros(len(heads), bool)
    contested[triples.ends[blamed] // 2] = True
    return contested


def _break_known_cycles(skeleton: Skeleton) -> None:
    """Where knowledge leaves edges no direction but round a cycle, drop the weakest of them."""
    problem = skeleton.problem
    while cycle := _known_cycle(skeleton):
        optional = np.array([edge for edge in cycle if not problem.knowledge.required[edge]])
        weakest = optional[problem.test.association(optional.astype(np.int32))[1].argmin()]
        skeleton.remove(weakest[None])
        a, b = (problem.names[v] for v in weakest)
        current().warn(f"Left out {a} --> {b}: under the knowledge it could only close a cycle.")


def _known_cycle(skeleton: Skeleton) -> list[tuple[int, int]]:
    pairs = skeleton.pairs
    known = known_heads(pairs, skeleton.problem.knowledge)
    arrows: Ints = np.vstack([pairs[known[:, 1]], pairs[known[:, 0], ::-1]])
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for cause, effect in sorted(skeleton.rank[arrows].tolist()):
        sorter.add(effect, cause)
    try:
        sorter.prepare()
    except CycleError as error:
        return list(pairwise(skeleton.columns[error.args[1]].tolist()))
    return []
