"""What a drawing is made of. A point is a complex number of 1/72 inches, with y downwards."""

from typing import Literal, NamedTuple
from unicodedata import east_asian_width

FONTS = ("Helvetica", "Arial", "Liberation Sans", "DejaVu Sans")
INK, MUTED, ALERT, PAPER, TINT, ACCENT = (
    "#1f2933",
    "#52606d",
    "#c2410c",
    "#ffffff",
    "#f1f4f8",
    "#dbeafe",
)
DOUBTS = {"contested": ALERT, "arbitrary": MUTED}
"""The colour of an edge with each note. It is dashed, too."""
COLOURS = DOUBTS | {"shape": "#1d4ed8"}


class Box(NamedTuple):
    centre: complex
    size: complex
    oval: bool = False
    fill: str = PAPER
    colour: str = INK


class Curve(NamedTuple):
    points: list[complex]
    """A start, then three points for each cubic Bézier segment."""
    colour: str = INK
    width: float = 1.2
    dashed: bool = False


class Polygon(NamedTuple):
    points: list[complex]
    colour: str = INK


class Text(NamedTuple):
    at: complex
    """On the baseline."""
    text: str
    size: float
    colour: str = INK
    anchor: Literal["start", "middle"] = "middle"


Shape = Box | Curve | Polygon | Text


class Group(NamedTuple):
    """The shapes of one variable, edge, tier or legend."""

    kind: str
    title: str
    shapes: list[Shape]
    ends: tuple[str, ...] = ()
    """The two variables of an edge."""


class Scene(NamedTuple):
    corner: complex
    size: complex
    groups: list[Group]


def bounds(points: list[complex]) -> tuple[complex, complex]:
    """The top left and the bottom right."""
    xs, ys = [p.real for p in points] or [0], [p.imag for p in points] or [0]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def thickness(strength: float | None) -> float:
    return 1.2 if strength is None else 0.6 + 1.4 * strength


def text_width(text: str, size: float) -> float:
    """Enough room in any of the fonts, so that a layout is the same on every machine."""
    return size * sum(map(_ems, text))


def _ems(character: str) -> float:
    if character in "mwMW@%" or east_asian_width(character) in "WF":
        return 1.0
    return 0.36 if character in "fijlrtI .,:;'()-" else 0.72 if character.isupper() else 0.63
