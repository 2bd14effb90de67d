"""What a search is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

import attrs

from tetradic.constraints.tester import Tester, as_tester
from tetradic.graph.knowledge import Background, Knowledge
from tetradic.interfaces import IndependenceTest, LocalScore, Plugin, Score

if TYPE_CHECKING:
    from tetradic.data import Data

P = TypeVar("P", bound=Plugin)


@attrs.frozen(eq=False, slots=False)
class Problem:
    """Data, knowledge and the plugins that a search consumes. Variables are column numbers."""

    data: Data
    parts: Mapping[type[Plugin], Plugin]
    """One plugin for each interface in the search's `uses`."""
    knowledge: Background = attrs.Factory(
        lambda self: Knowledge().resolve(self.data.names), takes_self=True
    )
    alpha: float = attrs.Factory(lambda self: min(0.05, 1 / len(self.data.names)), takes_self=True)
    depth: int | None = None
    """The largest conditioning set."""
    seed: int = 0
    model: Any = None
    """The model to start from, for searches that elaborate one."""

    @property
    def names(self) -> tuple[str, ...]:
        return self.data.names

    def part(self, interface: type[P]) -> P:
        return cast(P, self.parts[interface])

    @cached_property
    def test(self) -> Tester:
        """The independence test, bound to the data."""
        plugin = self.part(IndependenceTest)
        return as_tester(plugin.bind(self.data), plugin.name)

    @cached_property
    def score(self) -> LocalScore:
        """The score, bound to the data."""
        return self.part(Score).bind(self.data)
