"""The graphs of measurement models: latents that point to their indicators."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import combinations, count
from typing import Any

from tetradic.graph.mixed import Edge, Graph


def indicators_of(graph: Graph) -> dict[str, list[str]]:
    """Each latent's measured children. A latent that only joins two variables is left out."""
    touching = Counter(name for a, _, b in graph.edges for name in (a, b))
    found: dict[str, list[str]] = {name: [] for name in graph.latents}
    for a, connector, b in graph.edges:
        if connector == "-->" and a in found and b not in found:
            found[a].append(b)
    return {a: own for a, own in found.items() if own and not len(own) == touching[a] == 2}


def linked_indicators(graph: Graph) -> set[frozenset[str]]:
    """The measured pairs that an edge or a correlated error joins."""
    latents, measuring = set(graph.latents), indicators_of(graph)
    pairs = {frozenset((a, b)) for a, _, b in graph.edges if not {a, b} & latents}
    joints: dict[str, set[str]] = {}
    for a, _, b in graph.edges:
        if a in latents and a not in measuring and b not in latents:
            joints.setdefault(a, set()).add(b)
    return pairs | {frozenset(pair) for pair in joints.values() if len(pair) == 2}


def fresh_names(number: int, taken: Collection[str]) -> list[str]:
    """L1, L2 and so on, passing over the names of columns."""
    folded = {name.casefold() for name in taken}
    free = (f"L{i}" for i in count(1) if f"l{i}" not in folded)
    return [next(free) for _ in range(number)]


def covarying(latents: Sequence[str]) -> list[Edge]:
    return [Edge(a, "<->", b) for a, b in combinations(latents, 2)]


def measurement_graph(
    latents: Sequence[str], clusters: Sequence[Sequence[str]], others: Sequence[Any]
) -> Graph:
    loadings = [(latent, x) for latent, own in zip(latents, clusters, strict=True) for x in own]
    return Graph([*latents, *(x for _, x in loadings)], [*loadings, *others], latents)
