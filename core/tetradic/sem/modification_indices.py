"""Modification indices: the score test of each absent edge, all from one information matrix."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations, product
from typing import TYPE_CHECKING

import numpy as np

from tetradic.arrays import Floats
from tetradic.sem.discrepancy import Point, expected_information, gradient
from tetradic.sem.ram import Cells
from tetradic.sem.specification import Specification

if TYPE_CHECKING:
    from tetradic.sem.moments import Scaled

_BATCH = 1024


def absent_edges(specification: Specification) -> list[tuple[str, str, str]]:
    """Cross-loadings, paths among variables that are not indicators, and correlated errors."""
    measured, latents = specification.measured, specification.latents
    loaded = {p.edge.b for p in specification.parameters if p.is_path and p.edge.a in latents}
    indicators = [name for name in measured if name in loaded]
    structural = [name for name in measured if name not in loaded] + list(latents)
    paths = [*product(latents, indicators), *permutations(structural, 2)]
    pairs = dict.fromkeys([*combinations(measured, 2), *combinations(structural, 2)])
    taken = {p.edge for p in specification.parameters if p.value is None}
    taken |= {(b, connector, a) for a, connector, b in taken if connector == "<->"}  # type: ignore[misc]
    edges = [(a, "-->", b) for a, b in paths] + [(a, "<->", b) for a, b in pairs]
    return [edge for edge in edges if edge not in taken]


def score_tests(
    scaled: Scaled, point: Point, inverse: Floats, edges: Sequence[tuple[str, str, str]]
) -> tuple[Floats, Floats]:
    """The statistic and the expected change of each edge."""
    equations, index = scaled.equations, scaled.equations.index
    cells = Cells.of(edges, index)
    u, v, weights = vectors = cells.vectors(equations.size)
    slopes = gradient(point.misfit(scaled.sample), vectors)
    products = point.products
    crossed = products[u, v]
    alone = weights**2 * expected_information(products[u, u], products[v, v], crossed, crossed)
    left = alone.copy()
    for start in range(0, len(edges), _BATCH):
        batch = slice(start, start + _BATCH)
        shared = point.information(cells.take(batch).vectors(equations.size), equations.vectors)
        left[batch] -= np.einsum("ij,ij->i", shared @ inverse, shared)
    changes = np.divide(-slopes, left, out=np.zeros(len(left)), where=left > 1e-8 * alone)
    return (scaled.n - 1) / 2 * changes**2 * np.abs(left), changes / cells.factors(scaled.scales)
