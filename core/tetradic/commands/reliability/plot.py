"""Plots of reliability studies and of Gibbs chains. Each returns a matplotlib figure."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from tetradic.results.text import COLOURS

Panels = Mapping[str, Mapping[str, Sequence[float | None]]]
"""For each panel's title and each line's label, a value for each sample size."""


def reliability_panels(sizes: Sequence[int], rates: Panels, errors: Panels) -> Figure:
    """A panel for each error rate against the sample size, with bars of one standard error."""
    across = min(len(rates), 2)
    down, order = -(-len(rates) // across), np.argsort(sizes)
    figure = Figure((4 * across + 1, 2.8 * down + 0.3), layout="constrained")
    lines: dict[str, Any] = {}
    for number, (title, panel) in enumerate(rates.items(), 1):
        axes = figure.add_subplot(down, across, number)
        for label, colour, marker in zip(panel, cycle(COLOURS), cycle("osD^vP")):
            heights, bars = (np.array(of[title][label], float)[order] for of in (rates, errors))
            lines[label] = axes.errorbar(
                np.sort(sizes), heights, bars, color=colour, marker=marker, ms=4, capsize=2
            )
        axes.set_title(title, loc="left", size=11)
        axes.set(xscale="log", ylim=(0, max(axes.get_ylim()[1], 0.001)))
        axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
        axes.minorticks_off()
        axes.yaxis.set_major_formatter(lambda rate, _: f"{100 * rate:g}%")
        axes.tick_params(labelsize=8)
        axes.grid(axis="y", alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("Sample size", size=10)
    if any(lines):
        legend = figure.legend(lines.values(), lines, loc="outside right upper", frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
    return figure
