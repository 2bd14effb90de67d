"""The plot of an outcome's mean against the value that its cause is set to."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tetradic.results.text import COLOURS, printable


def response_plot(
    levels: Sequence[Mapping[str, Any]], cause: str, outcome: str, curve: bool
) -> Figure:
    """A line within its band for doses, and points with bars for categories."""
    rows = sorted(levels, key=lambda row: row["level"]) if curve else levels
    mean, low, high = (
        np.array([row[k] for row in rows]) for k in ("mean", "mean_low", "mean_high")
    )
    values, figure = [row["level"] for row in rows], Figure((5.5, 3.6), layout="constrained")
    axes = figure.add_subplot()
    if curve:
        axes.fill_between(values, low, high, color=COLOURS[0], alpha=0.2, linewidth=0)
        axes.plot(values, mean, color=COLOURS[0], marker="o", ms=3)
    else:
        places = range(len(rows))
        axes.errorbar(places, mean, [mean - low, high - mean], fmt="o", color=COLOURS[0], capsize=3)
        axes.set_xticks(places, [printable(str(value)) for value in values], parse_math=False)
    axes.set_xlabel(printable(f"{cause}, as set"), parse_math=False)
    axes.set_ylabel(printable(f"Expected {outcome}"), parse_math=False)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    return figure
