"""Signs that a search's assumptions fail (TETRAD 3 manual, end of chapter 1)."""

from collections.abc import Iterator

import numpy as np

from tetradic.arrays import Ints
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.finding import Finding
from tetradic.graph.mixed import Graph


def danger_signs(finding: Finding) -> Iterator[str]:
    graph, contested = finding.graph, len(finding.contested)
    size, edges = len(graph.nodes), len(graph.pairs)
    if size >= 5 and edges > 0.8 * size * (size - 1) / 2:
        yield (
            "Nearly every pair is adjacent. The variables may share hidden causes (try cluster), "
            "or the sample may mix populations."
        )
    if contested >= 3 and contested > edges / 5:
        yield (
            f"{contested} of {edges} edges are contested, so do not rely on the directions. Hidden "
            "causes, non-linear relations or a small sample can do this."
        )
    if finding.skeleton and len(stranded := _stranded(finding.skeleton, _links(graph))):
        a, b = sorted(graph.nodes[v] for v in stranded[0])
        others = f", as are {len(stranded) - 1} other pairs" if len(stranded) > 1 else ""
        yield (
            f"{a} and {b} are clearly dependent but unconnected in the graph{others}. Some edges "
            "are missing: try a larger --alpha or another test."
        )


def _links(graph: Graph) -> Ints:
    """The edges. In a series, the pasts of related variables are linked by still earlier steps."""
    if not graph.lags:
        return graph.pairs
    bases = np.array([graph.index[graph.lags.series(name)] for name in graph.nodes])
    part = _components(len(bases), bases[graph.pairs])[bases]
    past = np.flatnonzero(bases != np.arange(len(bases)))
    _, first, group = np.unique(part[past], return_index=True, return_inverse=True)
    return np.vstack([graph.pairs, np.column_stack([past, past[first][group]])])


def _stranded(skeleton: Skeleton, edges: Ints) -> Ints:
    """The pairs in different components that are dependent beyond chance, strongest first."""
    problem, part = skeleton.problem, _components(len(skeleton.rank), edges)
    apart = [q[part[q[:, 0]] != part[q[:, 1]], :2] for q, _ in skeleton.separations]
    pairs = np.concatenate([np.empty((0, 2), np.int32), *apart])
    if not len(pairs):
        return pairs
    p, strength = problem.test.association(pairs)
    clear = p < problem.alpha / len(part) ** 2
    return np.asarray(pairs[clear][np.argsort(-strength[clear])])


def _components(size: int, edges: Ints) -> Ints:
    """Each node's component, named by its lowest node. Labels spread along edges and by jumps."""
    part = np.arange(size)
    while ((ends := part[edges])[:, 0] != ends[:, 1]).any():
        np.minimum.at(part, ends.ravel(), ends[:, ::-1].ravel())
        while (part != (roots := part[part])).any():
            part = roots
    return part
