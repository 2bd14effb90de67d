"""How far a sample is from normal."""

import math
from functools import lru_cache

import numpy as np

from tetradic.arrays import Floats

_CELLS = 4  # to a bandwidth
_SHARP = 0.15  # of the usual bandwidth


@lru_cache(1)
def _kernel() -> Floats:
    weights = np.exp(-0.5 * (np.arange(-3 * _CELLS, 3 * _CELLS + 1) / _CELLS) ** 2)
    return np.asarray(weights / weights.sum())


def negentropy(values: Floats, smoothing: float = 1.0) -> float:
    """The log-likelihood that each case gains if its density is a kernel estimate, and not normal.

    The values must have mean 0. The bandwidth is Silverman's, times `smoothing`.
    """
    size = len(values)
    spread = math.sqrt(values @ values / max(size, 1))
    if not spread > 1e-9:
        return 0.0
    cells = np.rint(values * (_CELLS * size**0.2 / (0.9 * smoothing * spread))).astype(np.intp)
    cells -= cells.min()
    density = np.convolve(np.bincount(cells), _kernel()) / size
    places = np.arange(len(density), dtype=float)
    places -= places @ density
    variance = (places * places) @ density
    entropy = -density @ np.log(density + 1e-300)
    return float(0.5 * math.log(2 * math.pi * math.e * variance) - entropy)


def non_normality(values: Floats, sharp: bool = False) -> float:
    """The whole sample's gain in log-likelihood, less more than chance gives a normal sample.

    If `sharp`, a narrower kernel is tried too, for densities with a peak or an edge.
    """
    size = len(values)
    gain = max(size * negentropy(values) - 2 * size**0.2, 0.0)
    if sharp and gain:
        gain = max(gain, size * negentropy(values, _SHARP) - 1.5 * size**0.2 / _SHARP)
    return gain


def even_spread(noise: Floats, predictors: list[Floats]) -> tuple[float, Floats] | None:
    """The noise over a spread that varies with the predictors, and the log-likelihood that gains.

    None if the spread is constant. It is fitted by a gamma regression of the absolute values.
    """
    size = len(noise)
    design = np.ones((2 * len(predictors) + 1, size))
    squashed = design[1 : len(predictors) + 1]
    squashed[:] = predictors
    squashed /= np.sqrt(np.einsum("ij,ij->i", squashed, squashed) / size + 1e-300)[:, None]
    squashed /= np.sqrt(1 + squashed**2 / 2)
    design[len(predictors) + 1 :] = squashed**2
    inverse = np.linalg.inv(design @ design.T + 1e-6 * np.eye(len(design)))
    sizes = np.abs(noise) / max(np.abs(noise).mean(), 1e-300)
    pull, charge = design @ (sizes - 1), (len(design) - 1) * math.log(size) / 2
    if size < 10 * len(design) or not pull @ inverse @ pull > charge * sizes.var():
        return None
    logs = np.zeros(size)
    for _ in range(4):
        logs += (inverse @ (design @ (sizes * np.exp(-logs) - 1).clip(max=4))) @ design
    evened = noise * np.exp(-logs)
    evened -= evened.mean()
    return size * math.log(noise.std() / evened.std()) - float(logs.sum()) - charge, evened
