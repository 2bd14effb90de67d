"""Moves a graph's unconnected parts into rows, where Graphviz puts them all side by side."""

from collections.abc import Iterable

from tetradic.graph.mixed import Graph
from tetradic.graph.traversal import components
from tetradic_plugins.pictures.layout import Estimand, Layout
from tetradic_plugins.pictures.shapes import bounds

_GAP = 28 + 28j
_LEAST_WIDTH = 420
_HALF_LABEL = 16 + 6j


def packed(graph: Graph, layout: Layout) -> Layout:
    """The largest parts come first."""
    part_of = _parts(graph)
    points: dict[int, list[complex]] = {part: [] for part in part_of.values()}
    if len(points) < 2:
        return layout
    for name, (centre, size) in layout.boxes.items():
        points[part_of[name]] += centre - size / 2, centre + size / 2
    for edge, route in layout.routes.items():
        points[part_of[edge.a]] += (
            *route.points,
            route.label - _HALF_LABEL,
            route.label + _HALF_LABEL,
        )
    extents = {part: bounds(own) for part, own in points.items()}
    sizes = {part: high - low + _GAP for part, (low, high) in extents.items()}
    order = sorted(sizes, key=lambda part: -sizes[part].imag)
    corners = dict(zip(order, _shelved([sizes[part] for part in order]), strict=True))
    shift = {name: corners[part] - extents[part][0] for name, part in part_of.items()}
    return Layout(
        {name: (centre + shift[name], size) for name, (centre, size) in layout.boxes.items()},
        {edge: _moved(route, shift[edge.a]) for edge, route in layout.routes.items()},
    )


def _parts(graph: Graph) -> dict[str, int]:
    parts = components(range(len(graph.nodes)), graph.lists.neighbours)
    return {graph.nodes[v]: number for number, part in enumerate(parts) for v in sorted(part)}


def _shelved(sizes: list[complex]) -> Iterable[complex]:
    """The top left corner of each, in rows that fill a block a little wider than high."""
    area = sum(size.real * size.imag for size in sizes)
    width = max(_LEAST_WIDTH, 1.3 * area**0.5, *(size.real for size in sizes))
    at, bottom = 0j, 0.0
    for size in sizes:
        if at.real + size.real > width:
            at = 1j * bottom
        yield at
        at, bottom = at + size.real, max(bottom, at.imag + size.imag)


def _moved(route: Estimand, by: complex) -> Estimand:
    start, end = route.tips
    return Estimand(
        [point + by for point in route.points], (start + by, end + by), route.label + by
    )
