"""Effects in an equivalence class: IDA for patterns, and generalised adjustment for POIPGs."""

from collections.abc import Iterator
from copy import copy

from tetradic.errors import InputError
from tetradic.graph.equivalence.classes import member
from tetradic.graph.identification.diagram import Diagram
from tetradic.graph.identification.id_algorithm import NotIdentifiedError
from tetradic.graph.mixed import ARROW, CIRCLE, TAIL, Graph
from tetradic.graph.orientation import MEEK, Draft, apply_rules
from tetradic.graph.traversal import reach
from tetradic.running import current

MOST_POSSIBILITIES = 1024


def possible_diagrams(pattern: Graph, cause: str, outcome: str) -> Iterator[tuple[Diagram, str]]:
    """One DAG for each distinct effect that a pattern allows, with the directions assumed for it.

    Only edges that begin a possibly causal path are tried both ways (Guo and Perković).
    """
    names, x, y = pattern.nodes, pattern.number(cause), pattern.number(outcome)
    stack: list[tuple[Draft, tuple[str, ...]]] = [(Draft.of(pattern, latents=False), ())]
    settled = []
    while stack:
        draft, assumed = stack.pop()
        apply_rules(draft, MEEK)
        if (v := _undecided_start(draft, x, y, names)) is None:
            settled.append((draft, assumed))
        elif len(settled) + len(stack) + 2 > MOST_POSSIBILITIES:
            raise InputError(
                f"the pattern allows more than {MOST_POSSIBILITIES} effects of '{cause}'. "
                "Direct some of its edges with knowledge."
            )
        elif current().expired():
            raise InputError("stopped before all the possible effects were found. Allow more time.")
        else:
            for a, b in ((v, x), (x, v)):
                branch = copy(draft)
                branch.at = [dict(ends) for ends in draft.at]
                branch.put(a, b, ARROW, ("assumed",))
                stack.append((branch, (*assumed, f"{names[a]} --> {names[b]}")))
    for draft, assumed in settled:
        yield (
            Diagram(names, member(draft.to_graph(names)).edges, pattern.latents),
            ", ".join(assumed),
        )


def _undecided_start(draft: Draft, x: int, y: int, names: tuple[str, ...]) -> int | None:
    """The v of a shortest possibly causal path x --- v ... y, if there is one."""
    at = draft.at
    barred = {x} | {v for v, mark in at[x].items() if mark == ARROW}
    starts = sorted((v for v, mark in at[x].items() if mark == CIRCLE), key=names.__getitem__)
    queue = [(v, v, v) for v in starts]
    seen = set()
    for start, before, v in queue:
        if v == y:
            return start
        for u, mark in at[v].items():
            unshielded = before == v or (u != before and u not in at[before])
            if mark != ARROW and unshielded and u not in barred and (v, u) not in seen:
                seen.add((v, u))
                queue.append((start, v, u))
    return None


class PartialGraph:
    """A POIPG, with what the generalised adjustment criterion asks of it."""

    def __init__(self, graph: Graph, cause: str, outcome: str) -> None:
        self._graph, self._x, self._y = graph, graph.number(cause), graph.number(outcome)
        self._at = at = Draft.of(graph, latents=True).at
        x = self._x
        leading = reach([self._y], lambda v: (u for u in at[v] if at[u][v] != ARROW and u != x))
        self._starts = [v for v in self._onward(x) if v in leading]
        causal = reach(self._starts, lambda v: (u for u in self._onward(v) if u in leading))
        self.may_cause = bool(causal)
        self.forbidden = {graph.nodes[v] for v in reach(causal, self._onward)}
        """The possible descendants of the nodes on possibly causal paths."""

    def _onward(self, v: int) -> list[int]:
        return [u for u, mark in self._at[v].items() if mark != ARROW]

    def diagram(self) -> Diagram:
        """A member that shares its back-door paths with all others, or else NotIdentifiedError."""
        graph, at, x = self._graph, self._at, self._x
        names = graph.nodes
        for v in sorted(self._starts, key=names.__getitem__):
            if at[x][v] != TAIL or not self._visible(v):
                edge = next(e for e in graph.edges if {e.a, e.b} == {names[x], names[v]})
                raise NotIdentifiedError(
                    f"A causal path may begin with the edge {edge}, and nothing in the POIPG rules "
                    "out a latent common cause of its ends."
                )
        try:
            chosen = member(graph)
            chosen.causal_order()
        except InputError as error:
            raise NotIdentifiedError(f"No causal structure fits the POIPG: {error}") from None
        return Diagram(names, chosen.edges, graph.latents)

    def _visible(self, child: int) -> bool:
        """Whether a node not adjacent to the child points into the cause, or into a chain of
        `<->` edges from the cause through parents of the child."""
        at = self._at

        def spouses(v: int) -> Iterator[int]:
            for u, mark in at[v].items():
                if mark == at[u][v] == at[child].get(u) == ARROW and at[u][child] == TAIL:
                    yield u

        return any(
            mark == ARROW and u != child and u not in at[child]
            for v in reach([self._x], spouses)
            for u, mark in at[v].items()
        )
