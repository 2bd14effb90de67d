"""A scene as a matplotlib figure, and figures as files. No global setting is touched."""

from functools import cache
from typing import BinaryIO

from matplotlib import font_manager, patches
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Text as Label
from matplotlib.transforms import Affine2D

from tetradic.errors import InputError
from tetradic_plugins.pictures.shapes import FONTS, PAPER, Box, Curve, Polygon, Scene, Shape, Text

_MOST_PIXELS, _LONGEST_SIDE = 50e6, 30_000
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def figure_of(scene: Scene) -> Figure:
    figure = Figure((scene.size.real / 72, scene.size.imag / 72))
    bottom_left = scene.corner.real, scene.corner.imag + scene.size.imag
    to_inches = Affine2D().translate(-bottom_left[0], -bottom_left[1]).scale(1 / 72, -1 / 72)
    for group in scene.groups:
        for shape in group.shapes:
            artist = _artist(shape)
            artist.set(transform=to_inches + figure.dpi_scale_trans, zorder=1)
            figure.add_artist(artist)
    return figure


def _artist(shape: Shape) -> Artist:
    match shape:
        case Box(centre, size, oval, fill, colour):
            kind, at = (patches.Ellipse, centre) if oval else (patches.Rectangle, centre - size / 2)
            return kind((at.real, at.imag), size.real, size.imag, fc=fill, ec=colour, lw=1)
        case Curve(points, colour, width, dashed):
            codes = [Path.MOVETO] + [Path.CURVE4] * (len(points) - 1)
            path = Path([(p.real, p.imag) for p in points], codes)
            return patches.PathPatch(
                path, fill=False, ec=colour, lw=width, ls="--" if dashed else "-"
            )
        case Polygon(points, colour):
            return patches.Polygon([(p.real, p.imag) for p in points], fc=colour, lw=0)
        case Text(at, text, height, colour, anchor):
            side = "center" if anchor == "middle" else "left"
            return Label(
                at.real,
                at.imag,
                text,
                color=colour,
                size=height,
                ha=side,
                family=_fonts(text),
                parse_math=False,
                usetex=False,
            )


def _fonts(text: str) -> list[str]:
    """The families that between them have every character."""
    return list(dict.fromkeys(_font_with(character) for character in "a" + text))


@cache
def _font_with(character: str) -> str:
    fonts = [f for f in font_manager.fontManager.ttflist if "Last Resort" not in f.name]
    for font in sorted(fonts, key=lambda f: (*FONTS, f.name).index(f.name)):
        if font.style == "normal" and font_manager.get_font(font.fname).get_char_index(
            ord(character)
        ):
            return font.name
    raise InputError(f"no installed font has '{character}'. Install one, or save as .svg.")


def save(figure: Figure, file: BinaryIO, format: str, dpi: float = 200) -> None:
    """A large picture gets fewer dots to the inch, so that it fits in memory."""
    width, height = figure.get_size_inches()
    dpi = min(dpi, (_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height))
    figure.savefig(file, format=format, dpi=dpi, facecolor=PAPER, metadata=_UNDATED.get(format))
