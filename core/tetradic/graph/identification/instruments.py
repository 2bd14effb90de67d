"""Instruments: variables that bear on the outcome only by way of the cause."""

from typing import NamedTuple

from tetradic.graph.mixed import Graph


class Instruments(NamedTuple):
    names: tuple[str, ...]
    given: tuple[str, ...]
    """What must be adjusted for, if they are to be valid."""


def find_instruments(graph: Graph, cause: str, outcome: str) -> Instruments | None:
    """The instruments of a DAG with latents or `<->` edges, by van der Zander's criterion."""
    causal = {outcome, *graph.ancestors(outcome)}
    edges = [(a, c, b) for a, c, b in graph.edges if (a, c) != (cause, "-->") or b not in causal]
    cut = Graph(graph.nodes, edges, graph.latents)
    usable = set(graph.measured) - {cause, outcome, *graph.descendants(cause)}

    def separated(names: set[str], end: str, given: set[str]) -> bool:
        first, rest = ([cut.number(v) for v in part] for part in (names, given))
        return cut.separation.separated(first, [cut.number(end)], rest)

    def valid(name: str, given: set[str]) -> bool:
        return separated({name}, outcome, given) and not separated({name}, cause, given)

    near = usable.intersection(cut.ancestors(outcome))
    names = {name for name in usable - near if valid(name, near)}
    for name in sorted(names):  # one that acts only through the others adds nothing
        if separated({name}, cause, near | names - {name}):
            names.remove(name)
    if names:
        return Instruments(tuple(sorted(names)), tuple(sorted(near)))
    for name in sorted(usable):
        for given in (near - {name}, (near | usable.intersection(cut.ancestors(name))) - {name}):
            if valid(name, given):
                return Instruments((name,), tuple(sorted(given)))
    return None
