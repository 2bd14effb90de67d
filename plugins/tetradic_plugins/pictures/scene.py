"""Turns a picture's layout into shapes: variables, edges with their marks, tiers and a legend."""

from collections.abc import Iterator

from tetradic.graph.mixed import ARROW, CIRCLE, CONNECTORS, Edge
from tetradic.results.text import printable
from tetradic_plugins.pictures.layout import LABEL_SIZE, NAME_SIZE, Estimand, Layout, lay_out
from tetradic_plugins.pictures.packing import packed
from tetradic_plugins.pictures.picture import Key, Picture
from tetradic_plugins.pictures.ranks import tier_members
from tetradic_plugins.pictures.shapes import (
    ACCENT,
    COLOURS,
    DOUBTS,
    INK,
    MUTED,
    PAPER,
    TINT,
    Box,
    Curve,
    Group,
    Polygon,
    Scene,
    Shape,
    Text,
    bounds,
    text_width,
    thickness,
)

_MARGIN = 10 + 10j
_LINE = 16  # of the legend


def scene_of(picture: Picture) -> Scene:
    picture = picture.drawable()
    layout = lay_out(picture)
    if not picture.tiers:
        layout = packed(picture.graph, layout)
    groups = [_edge(picture, edge, route) for edge, route in layout.routes.items()]
    groups += [_node(picture, name, *box) for name, box in layout.boxes.items()]
    groups = [*_bands(picture, layout, *_bounds(groups)), *groups]
    if keys := picture.keys:
        groups.append(_legend(keys, *_bounds(groups)))
    low, high = _bounds(groups)
    return Scene(low - _MARGIN, high - low + 2 * _MARGIN, groups)


def _node(picture: Picture, name: str, centre: complex, size: complex) -> Group:
    fill = ACCENT if name in picture.centres else PAPER
    first, *more = picture.lines(name)
    baseline = centre + 1j * (0.35 * NAME_SIZE - 6 * len(more))
    shapes: list[Shape] = [
        Box(centre, size, name in picture.graph.latents, fill),
        Text(baseline, first, NAME_SIZE),
        *(Text(baseline + 13j, line, LABEL_SIZE, MUTED) for line in more),
    ]
    return Group("node", printable(name), shapes)


def _edge(picture: Picture, edge: Edge, route: Estimand) -> Group:
    width = thickness(picture.strengths.get(edge))
    shapes = _line(route, edge.connector, width, picture.notes.get(edge, ""))
    if edge in picture.labels:
        shapes.append(
            Text(route.label + 0.35j * LABEL_SIZE, picture.labels[edge], LABEL_SIZE, MUTED)
        )
    return Group("edge", printable(str(edge)), shapes, (edge.a, edge.b))


def _line(route: Estimand, connector: str, width: float, note: str) -> list[Shape]:
    colour = COLOURS.get(note, INK)
    shapes: list[Shape] = [Curve(route.points, colour, width, note in DOUBTS)]
    bases = route.points[0], route.points[-1]
    for mark, base, tip in zip(CONNECTORS[connector], bases, route.tips, strict=True):
        if mark == ARROW:
            side = (tip - base) * 0.35j
            shapes.append(Polygon([tip, base + side, base - side], colour))
        elif mark == CIRCLE:
            shapes.append(
                Box((base + tip) / 2, abs(tip - base) * (0.9 + 0.9j), True, PAPER, colour)
            )
    return shapes


def _bands(picture: Picture, layout: Layout, low: complex, high: complex) -> Iterator[Group]:
    """A stripe behind each tier."""
    for title, names in tier_members(picture.graph, picture.tiers).items():
        start, end = _bounds([Group("", "", [Box(*layout.boxes[name]) for name in names])])
        if picture.view.direction == "down":
            start, end = (
                complex(low.real - 56, start.imag - 6),
                complex(high.real + 8, end.imag + 6),
            )
        else:
            start, end = (
                complex(start.real - 6, low.imag - 22),
                complex(end.real + 6, high.imag + 8),
            )
        band = Box((start + end) / 2, end - start, False, TINT, TINT)
        yield Group("tier", title, [band, Text(start + 6 + 14j, title, LABEL_SIZE, MUTED, "start")])


def _legend(keys: list[Key], low: complex, high: complex) -> Group:
    """Centred beneath the graph."""
    indents = [70 if key.sample else 0 for key in keys]
    width = max(i + text_width(k.meaning, LABEL_SIZE) for i, k in zip(indents, keys, strict=True))
    at = complex((low.real + high.real - width) / 2, high.imag + 10)
    shapes: list[Shape] = []
    for (sample, meaning), indent in zip(keys, indents, strict=True):
        at += 1j * _LINE
        baseline = at + 0.35j * LABEL_SIZE
        shapes.append(Text(baseline + indent, printable(meaning), LABEL_SIZE, MUTED, "start"))
        if sample == "latent":
            shapes.append(Box(at + 30, 30 + 12j, True))
        elif sample:
            connector = sample if sample in CONNECTORS else "-->" if sample == "shape" else "---"
            room = [{ARROW: 9, CIRCLE: 8}.get(mark, 0) for mark in CONNECTORS[connector]]
            start, end = at + 10 + room[0], at + 50 - room[1]
            route = Estimand([start, start, end, end], (at + 10, at + 50))
            shapes += _line(route, connector, thickness(None), sample)
            shapes += [Text(baseline + x, s, LABEL_SIZE, MUTED) for x, s in ((3, "A"), (57, "B"))]
    return Group("legend", "Legend", shapes)


def _bounds(groups: list[Group]) -> tuple[complex, complex]:
    return bounds([p for group in groups for shape in group.shapes for p in _extremes(shape)])


def _extremes(shape: Shape) -> list[complex]:
    if isinstance(shape, Box):
        return [shape.centre - shape.size / 2, shape.centre + shape.size / 2]
    if isinstance(shape, Text):
        width = text_width(shape.text, shape.size)
        left = shape.at - (width / 2 if shape.anchor == "middle" else 0)
        return [left - 1j * shape.size, left + width]
    return shape.points
