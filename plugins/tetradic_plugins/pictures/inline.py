"""Pictures for a web page: a part that fits, with edges that can be clicked."""

from collections.abc import Callable, Collection, Sequence

from tetradic import Inputs
from tetradic.options import as_names
from tetradic.running import started
from tetradic_plugins.pictures.picture import Picture
from tetradic_plugins.pictures.scene import scene_of
from tetradic_plugins.pictures.shapes import Curve
from tetradic_plugins.pictures.svg import svg_of
from tetradic_plugins.pictures.view import View

_CLICKABLE_WIDTH = 14


def excerpt(content: Inputs, around: Sequence[str], focus: str | None) -> Picture:
    """The widest neighbourhood, of up to two edges, that can be laid out."""
    centres = list(around) or as_names(None if Picture(graph=content.main_graph()).fits else focus)
    with started():  # the caption says what was left out
        for radius in (2, 1, 0):
            picture = Picture.of(content, View(around=centres, radius=radius))
            if not centres or picture.fits:
                break
        return picture.drawable()


def clickable(picture: Picture, attributes: Callable[[Collection[str]], str]) -> tuple[str, float]:
    """The SVG, with a wide and invisible stroke beneath each edge, and its width."""
    scene = scene_of(picture)
    for group in scene.groups:
        if group.ends and isinstance(line := group.shapes[0], Curve):
            group.shapes.insert(0, Curve(line.points, "transparent", _CLICKABLE_WIDTH))
    return svg_of(scene, lambda g: attributes(g.ends) if g.ends else ""), scene.size.real
