"""The marks at the ends of edges, and how they are written."""

from enum import IntEnum


class Mark(IntEnum):
    """What an edge shows at one of its ends."""

    TAIL = 1
    ARROW = 2
    CIRCLE = 3


TAIL, ARROW, CIRCLE = Mark

CONNECTORS = {
    "---": (TAIL, TAIL),
    "-->": (TAIL, ARROW),
    "<->": (ARROW, ARROW),
    "o-o": (CIRCLE, CIRCLE),
    "o->": (CIRCLE, ARROW),
    "<--": (ARROW, TAIL),
    "<-o": (ARROW, CIRCLE),
    "o--": (CIRCLE, TAIL),
    "--o": (TAIL, CIRCLE),
}
SPELLINGS: dict[tuple[int, int], str] = {marks: text for text, marks in CONNECTORS.items()}
