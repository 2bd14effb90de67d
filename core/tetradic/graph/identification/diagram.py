"""An acyclic directed mixed graph (ADMG) by name, on which effects are identified."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from graphlib import TopologicalSorter

from tetradic.graph.equivalence.latent_projection import project
from tetradic.graph.mixed import Graph
from tetradic.graph.traversal import nodes_in, reach


class Diagram:
    """An acyclic graph of `-->` and `<->` edges, of whose nodes some may be latent."""

    def __init__(
        self,
        nodes: Iterable[str],
        edges: Iterable[tuple[str, str, str]],
        latents: Iterable[str] = (),
    ) -> None:
        self.nodes, self.latents = frozenset(nodes), frozenset(latents)
        self.edges = list(edges)
        self.parents: dict[str, set[str]] = {v: set() for v in self.nodes}
        self.children: dict[str, set[str]] = {v: set() for v in self.nodes}
        self.spouses: dict[str, set[str]] = {v: set() for v in self.nodes}
        for a, connector, b in self.edges:
            directed = connector == "-->"
            (self.children if directed else self.spouses)[a].add(b)
            (self.parents if directed else self.spouses)[b].add(a)

    def ancestors(self, of: Iterable[str], within: Collection[str] | None = None) -> set[str]:
        """These nodes and their ancestors, by paths that stay `within` some nodes."""
        inside = self.nodes if within is None else within
        return reach(of, lambda v: (u for u in self.parents[v] if u in inside))

    def descendants(self, of: Iterable[str]) -> set[str]:
        return reach(of, self.children.__getitem__)

    def district(self, of: str, within: Collection[str]) -> set[str]:
        """The nodes that paths of `<->` edges join to this one."""
        return reach([of], lambda v: (u for u in self.spouses[v] if u in within))

    def order(self) -> list[str]:
        """A causal order that depends only on the edges and the names."""
        causes = {v: sorted(self.parents[v]) for v in sorted(self.nodes)}
        return list(TopologicalSorter(causes).static_order())

    def confounded(self, group: Collection[str]) -> Diagram:
        """The diagram with a latent common cause of all in a group."""
        cause = "\0"
        edges = [*self.edges, *((cause, "-->", v) for v in group)]
        return Diagram(self.nodes | {cause}, edges, self.latents | {cause}) if group else self

    def projected(self, onto: Collection[str]) -> Diagram:
        """The diagram of some measured nodes that hold their own measured ancestors."""
        graph = Graph(self.nodes, self.edges, self.latents)
        names, edges = graph.nodes, []
        for connector, related in zip(("-->", "<->"), project(graph), strict=True):
            for v in onto:
                others = (names[u] for u in nodes_in(related[graph.index[v]]))
                edges += [(u, connector, v) for u in others if u in onto]
        return Diagram(onto, edges)
