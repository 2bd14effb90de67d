"""Counts the DAGs of a pattern without listing them, by picking cliques (Wienöbst et al. 2021).

Each DAG of a connected, undirected part is counted at one maximal clique that can come first in its
causal order. Under knowledge, only the orders of that clique that obey it are counted.
"""

from collections import Counter
from collections.abc import Iterator
from math import factorial, prod

from tetradic.graph.marks import CIRCLE, TAIL
from tetradic.graph.orientation import Draft
from tetradic.graph.traversal import components
from tetradic.running import current

MOST_PARTIAL_ORDERS = 300_000
Nodes = frozenset[int]


class Infeasible(Exception):
    """Counting would take too long. The message says why."""


def count_dags(pattern: Draft) -> int:
    """The pattern is closed under Meek's rules, and may hold arrows from knowledge."""
    open_edges = [{w for w, mark in ends.items() if mark == CIRCLE} for ends in pattern.at]
    parts = components((v for v, others in enumerate(open_edges) if others), open_edges)
    return prod(_Counter(pattern, part).dags(frozenset(part)) for part in parts)


class _Counter:
    def __init__(self, pattern: Draft, part: set[int]) -> None:
        at = pattern.at
        self._around = {v: part.intersection(at[v]) for v in part}
        self._causes = {v: {w for w in self._around[v] if at[w][v] == TAIL} for v in part}
        self._dags: dict[Nodes, int] = {}
        self._orders: dict[Nodes, int] = {}
        self._effort = 0

    def dags(self, nodes: Nodes) -> int:
        if nodes not in self._dags:
            edges = sum(len(self._around[v] & nodes) for v in nodes) // 2
            if edges == len(nodes) - 1 and not any(self._causes[v] & nodes for v in nodes):
                self._dags[nodes] = len(nodes)  # a tree has one DAG for each root
            else:
                self._dags[nodes] = sum(
                    self._starting_with(clique, prefixes, nodes)
                    for clique, prefixes in self._cliques(nodes)
                )
        return self._dags[nodes]

    def _cliques(self, nodes: Nodes) -> Iterator[tuple[Nodes, list[Nodes]]]:
        """Each maximal clique, with its subsets that separate cliques nearer the tree's root."""
        cliques: list[set[int]] = []
        above: list[list[Nodes]] = []
        home: dict[int, int] = {}
        seen = Counter(dict.fromkeys(nodes, 0))
        while seen:  # maximum cardinality search
            v = max(seen, key=seen.__getitem__)
            del seen[v]
            earlier = frozenset(w for w in self._around[v] if w in home)
            if not cliques or earlier != cliques[-1]:
                inherited = above[max(home[w] for w in earlier)] if earlier else []
                above.append([s for s in inherited if s < earlier] + [earlier] * bool(earlier))
                cliques.append(set(earlier))
            cliques[-1].add(v)
            home[v] = len(cliques) - 1
            seen.update(w for w in self._around[v] if w in seen)
        return zip(map(frozenset, cliques), above, strict=True)

    def _starting_with(self, clique: Nodes, prefixes: list[Nodes], nodes: Nodes) -> int:
        """The DAGs with a causal order that begins with the clique, but with no such prefix."""
        if current().expired():
            raise Infeasible("time ran out")
        left, block, parts = set(nodes), set(clique), []
        seen: Counter[int] = Counter()
        while True:  # the nodes with most neighbours so far come next, in parts that are left open
            left -= block
            if any(self._causes[v] & left for v in block):
                return 0
            for v in block:
                del seen[v]
                seen.update(self._around[v] & left)
            if not left:
                break
            most = max(seen.values())
            block = {v for v, count in seen.items() if count == most}
            parts += [frozenset(part) for part in components(block, self._around) if len(part) > 1]
        fresh: dict[Nodes, int] = {}
        for whole in (*prefixes, clique):
            fresh[whole] = self._count_orders(whole) - sum(
                count * self._count_orders(whole - prefix)
                for prefix, count in fresh.items()
                if not any(self._causes[v] & (whole - prefix) for v in prefix)
            )
        return fresh[clique] and fresh[clique] * prod(map(self.dags, parts))

    def _count_orders(self, nodes: Nodes) -> int:
        """How many orders of a clique put every known cause before its effect."""
        if nodes not in self._orders:
            linked = {v: self._causes[v] & nodes for v in nodes}
            for v in nodes:
                for cause in self._causes[v] & nodes:
                    linked[cause].add(v)
            count = factorial(len(nodes))
            for part in components(nodes, linked):
                count = count // factorial(len(part)) * self._count_linked_orders(part)
            self._orders[nodes] = count
        return self._orders[nodes]

    def _count_linked_orders(self, nodes: set[int]) -> int:
        """Nodes with the same causes and effects are alike, so only their number placed matters."""
        causes = {v: frozenset(self._causes[v] & nodes) for v in nodes}
        kinds: dict[tuple[Nodes, Nodes], list[int]] = {}
        for v in nodes:
            effects = frozenset(w for w in nodes if v in causes[w])
            kinds.setdefault((causes[v], effects), []).append(v)
        groups = list(kinds.values())
        needs = [[j for j, other in enumerate(groups) if other[0] in causes[g[0]]] for g in groups]
        ways = Counter({tuple(map(len, groups)): 1})
        for _ in nodes:
            after: Counter[tuple[int, ...]] = Counter()
            for left, count in ways.items():
                if len(groups) > 1:
                    self._spend()
                for i, waiting in enumerate(left):
                    if waiting and not any(left[j] for j in needs[i]):
                        after[(*left[:i], waiting - 1, *left[i + 1 :])] += count * waiting
            ways = after
        return ways.total()

    def _spend(self) -> None:
        self._effort += 1
        if self._effort % 1024 == 0 and current().expired():
            raise Infeasible("time ran out")
        if self._effort > MOST_PARTIAL_ORDERS:
            raise Infeasible(
                "the knowledge orders a large, fully connected set of variables only in part, "
                "which makes counting infeasible"
            )
