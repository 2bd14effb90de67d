"""Dynamic graphs, whose edges repeat in every time slice."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from tetradic.graph.lags import Lags, lagged_name
from tetradic.graph.mixed import Edge, Graph, Origin

T = TypeVar("T")


def copies(a: str, b: str, lags: Lags, window: int) -> Iterator[tuple[str, str]]:
    """A pair that touches the present, and its copies in the slices before. Others have none."""
    (x, i), (y, j) = lags[a], lags[b]
    for back in range(0 if i and j else window - max(i, j) + 1):
        yield lagged_name(x, i + back), lagged_name(y, j + back)


def repeated(graph: Graph, lags: Lags, window: int) -> Graph:
    """The graph whose edges are those that touch the present, repeated as far back as `window`."""

    def spread(values: Mapping[tuple[str, str], T]) -> dict[tuple[str, str], T]:
        return {pair: x for (a, b), x in values.items() for pair in copies(a, b, lags, window)}

    edges = [Edge(x, c, y) for a, c, b in graph.edges for x, y in copies(a, b, lags, window)]
    notes, reasons = (
        {frozenset(pair): x for pair, x in spread({(a, b): x for (a, b), x in own.items()}).items()}
        for own in (graph.notes, graph.reasons)
    )
    return Graph(
        graph.nodes, edges, graph.latents, spread(graph.coefficients), Origin(graph.origin.lines),
        kind=graph.stated, directed_by=reasons, notes=notes, selected=graph.selected,
        selection=graph.selection, finished=graph.finished, found=graph.found,
    )  # fmt: skip


def widened(graph: Graph, window: int) -> Graph:
    """A dynamic graph over a longer stretch of time."""
    lags = Lags.named(graph.nodes)
    series = dict.fromkeys(map(lags.series, graph.nodes))
    hidden = {lags.series(name) for name in set(graph.latents) - graph.origin.presumed}
    nodes = {lagged_name(x, lag): x for lag in range(window + 1) for x in series}
    latents = [name for name, x in nodes.items() if x in hidden]
    chosen = set(map(lags.series, graph.selected))
    selected = [name for name, x in nodes.items() if x in chosen]
    return repeated(graph.evolve(nodes=nodes, latents=latents, selected=selected), lags, window)
