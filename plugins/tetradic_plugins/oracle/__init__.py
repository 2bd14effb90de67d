"""Tests that know the answer: from a graph, or from a list of independence facts."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

from tetradic import IndependenceTest, PValues, hookimpl, one_at_a_time
from tetradic.interfaces import Plugin

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class Oracle(IndependenceTest):
    """d-separation in a given graph, which may have latents and selection variables."""

    accepts = ("graph",)
    priority = 1

    def bind(self, data: Data) -> PValues:
        from tetradic.data.facts import TrueGraph
        from tetradic.graph.separation import Separation

        assert isinstance(data, TrueGraph)
        separation = Separation(data.graph)
        nodes = [data.graph.index[name] for name in data.names]
        selected = set(map(data.graph.number, data.graph.selected))

        def pvalue(x: int, y: int, given: list[int]) -> float:
            held = selected.union(nodes[z] for z in given)
            return separation.separated({nodes[x]}, {nodes[y]}, held)

        return one_at_a_time(pvalue)


@attrs.frozen
class ListedFacts(IndependenceTest):
    """Looks independence up in a list of facts. Whatever is not listed is dependent."""

    name = "facts"
    accepts = ("facts",)
    priority = 1

    def bind(self, data: Data) -> PValues:
        from tetradic import Facts

        assert isinstance(data, Facts)
        names, facts = data.names, data.facts

        def pvalue(x: int, y: int, given: list[int]) -> float:
            return (frozenset((names[x], names[y])), frozenset(names[z] for z in given)) in facts

        return one_at_a_time(pvalue)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Oracle, ListedFacts]
