"""The trace and histogram of each parameter's draws."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from tetradic.results.text import COLOURS, printable

_MOST_PARAMETERS = 60
_MOST_TRACED = 2000  # draws of each chain


def chains_plot(names: Sequence[str], draws: ArrayLike) -> Figure:
    """Each parameter's trace and histogram, a colour to a chain. `draws` is [chain, draw, name]."""
    chains, count = np.asarray(draws, float), min(len(names), _MOST_PARAMETERS)
    across = 1 if count <= 6 else 2 if count <= 24 else 3
    down = -(-count // across)
    width, height = 5.5 * across, 1.3 * down + 0.5
    figure = Figure((width, height))
    margins = {
        "left": 0.7 / width,
        "right": 1 - 0.2 / width,
        "top": 1 - 0.35 / height,
        "bottom": 0.55 / height,
    }
    grid = figure.add_gridspec(down, across, hspace=0.6, wspace=0.15, **margins)
    steps = np.arange(0, chains.shape[1], -(-chains.shape[1] // _MOST_TRACED))
    for number, name in enumerate(names[:count]):
        cell = grid[divmod(number, across)].subgridspec(1, 2, width_ratios=(4, 1), wspace=0.03)
        trace = figure.add_subplot(cell[0])
        density = figure.add_subplot(cell[1], sharey=trace)
        bins = np.histogram_bin_edges(chains[:, :, number], 30)
        for chain, colour in zip(chains[:, :, number], cycle(COLOURS)):
            trace.plot(
                steps + 1, chain[steps], color=colour, linewidth=0.4, alpha=0.7, rasterized=True
            )
            density.stairs(*np.histogram(chain, bins), orientation="horizontal", color=colour)
        trace.set_title(printable(name), loc="left", size=9, pad=3, parse_math=False)
        trace.tick_params(labelsize=7)
        trace.margins(x=0)
        density.set_axis_off()
    left_out = f" (the first {count} of {len(names)} parameters)" if count < len(names) else ""
    figure.supxlabel(f"Draw{left_out}", size=9, y=0.08 / height)
    return figure
