"""A scene as SVG. It has no ids, styles or scripts, so any number can share a page."""

from collections.abc import Callable
from html import escape

from tetradic_plugins.pictures.shapes import (
    FONTS,
    PAPER,
    Box,
    Curve,
    Group,
    Polygon,
    Scene,
    Shape,
    Text,
)


def svg_of(scene: Scene, settings: Callable[[Group], str] = lambda _: "") -> str:
    """`settings` gives further attributes for a group's element."""
    (x, y), (width, height) = _xy(scene.corner), _xy(scene.size)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="{x} {y} {width} {height}" font-family="{", ".join(FONTS)}, sans-serif">',
        f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{PAPER}"/>',
    ]
    for group in scene.groups:
        title, shapes = escape(group.title), "".join(map(_element, group.shapes))
        lines.append(f'<g class="{group.kind}"{settings(group)}><title>{title}</title>{shapes}</g>')
    return "\n".join([*lines, "</svg>\n"])


def _element(shape: Shape) -> str:
    match shape:
        case Box(centre, size, True, fill, colour):
            (x, y), (rx, ry) = _xy(centre), _xy(size / 2)
            place = f'cx="{x}" cy="{y}" rx="{rx}" ry="{ry}"'
            return f'<ellipse {place} fill="{fill}" stroke="{colour}"/>'
        case Box(centre, size, _, fill, colour):
            (x, y), (width, height) = _xy(centre - size / 2), _xy(size)
            place = f'x="{x}" y="{y}" width="{width}" height="{height}"'
            return f'<rect {place} fill="{fill}" stroke="{colour}"/>'
        case Curve(points, colour, weight, dashed):
            dashes = ' stroke-dasharray="5 3"' if dashed else ""
            path = f'd="M{_listed(points[:1])}C{_listed(points[1:])}" fill="none"'
            return f'<path {path} stroke="{colour}" stroke-width="{weight:.2f}"{dashes}/>'
        case Polygon(points, colour):
            return f'<polygon points="{_listed(points)}" fill="{colour}"/>'
        case Text(at, text, points_high, colour, anchor):
            x, y = _xy(at)
            style = f'font-size="{points_high}" fill="{colour}" text-anchor="{anchor}"'
            return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'


def _xy(point: complex) -> tuple[str, str]:
    return f"{point.real:.1f}", f"{point.imag:.1f}"


def _listed(points: list[complex]) -> str:
    return " ".join(",".join(_xy(point)) for point in points)
