"""Plain-text layout for results."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence


class Quantity(float):
    """A number in the data's own units, which a table shows to three figures however small."""


def methods(settings: Mapping[str, object], *keys: str) -> str:
    """A line that names those of the settings that are there, such as the search and the test."""
    shown = {key.replace("_", " ").capitalize(): settings.get(key) for key in keys}
    return "   ".join(
        f"{title}: {value:.4g}" if isinstance(value, float) else f"{title}: {value}"
        for title, value in shown.items()
        if value
    )


def columns(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 4) -> str:
    """A table with text set left and numbers set right. None is an empty cell."""
    body = [list(row) for row in rows]
    numeric = [any(isinstance(r[i], int | float) for r in body) for i in range(len(header))]
    cells = [list(header)] + [[_cell(value, digits) for value in row] for row in body]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in cells
    )


def _cell(value: object, digits: int) -> str:
    if isinstance(value, Quantity) and 0 < abs(value) < 10.0 ** (2 - digits):
        return f"{value:#.3g}"
    if isinstance(value, float):
        return f"{value:.{digits}f}"
    return "" if value is None else str(value)


def paragraphs(*blocks: str) -> str:
    """Join the blocks that are not empty with blank lines."""
    return "\n\n".join(block for block in blocks if block)


def printable(text: str) -> str:
    """Text on one line, without the control characters that SVG forbids."""
    return "".join(c if c.isprintable() else " " for c in text)


def rounded(value: float, places: int = 2) -> str:
    """To so many decimal places, or else to as many figures as show a small or large number."""
    text = (
        f"{value:.{places}f}" if 0.1 <= abs(value) < 100 or value == 0 else f"{value:#.{places}g}"
    )
    return (f"{value:,.0f}" if 100 <= abs(value) < 1e7 else text).replace("-", "−")


# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
