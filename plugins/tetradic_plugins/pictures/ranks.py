"""The rows in which tiers put the variables."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from tetradic.graph.mixed import Edge, Graph

_MOST_EDGES_IN_A_ROW = 2
_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


def tier_members(graph: Graph, tiers: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """The graph's variables under the title of their tier. Those in no tier come last."""
    members = {}
    for number, names in enumerate(tiers, 1):
        if present := [name for name in names if name in graph.index]:
            ending = "th" if number % 100 in (11, 12, 13) else _ENDINGS.get(number % 10, "th")
            members[f"{number}{ending} tier"] = present
    placed = {name for names in members.values() for name in names}
    rest = [name for name in graph.nodes if name not in placed]
    return members | {"No tier": rest} if members and rest else members


def tier_rows(graph: Graph, tiers: Sequence[Sequence[str]]) -> list[list[str]]:
    """A tier is one row, unless the edges inside it would crowd each other there."""
    members = tier_members(graph, tiers)
    tier_of = {name: tier for tier, names in members.items() for name in names}
    inside: dict[str, list[Edge]] = {}
    for edge in graph.edges if members else ():
        if (tier := tier_of[edge.a]) == tier_of[edge.b]:
            inside.setdefault(tier, []).append(edge)
    rows = []
    for tier, names in members.items():
        edges = inside.get(tier, [])
        parallel = len({frozenset((a, b)) for a, _, b in edges}) < len(edges)
        crowded = parallel or len(edges) > _MOST_EDGES_IN_A_ROW
        rows += _layers(names, edges) if crowded else [names]
    return rows


def _layers(names: list[str], edges: list[Edge]) -> list[list[str]]:
    """Rows with no edge inside them, causes first where there is no cycle."""
    sorter = TopologicalSorter[str](dict.fromkeys(names, ()))
    adjacent: dict[str, list[str]] = {name: [] for name in names}
    for a, connector, b in edges:
        adjacent[a].append(b)
        adjacent[b].append(a)
        if connector in ("-->", "o->"):
            sorter.add(b, a)
    try:
        order = list(sorter.static_order())
    except CycleError:
        order = names
    depths: dict[str, int] = {}
    rows: dict[int, list[str]] = {}
    for name in order:
        depths[name] = 1 + max((depths.get(other, 0) for other in adjacent[name]), default=0)
        rows.setdefault(depths[name], []).append(name)
    return list(rows.values())
