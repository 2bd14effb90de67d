"""Whether cases that are alike get each of the compared values of the cause."""

from __future__ import annotations

from typing import Any

import numpy as np

from tetradic.arrays import Bools, Floats
from tetradic_plugins.effects.intervals import kish
from tetradic_plugins.effects.sample import Sample

MOST_UNMATCHED = 0.2
"""With a larger share of cases that have next to no chance of a value, no average is supported."""
MOST_EXTRAPOLATED = 2 / 3
"""With a larger share still, the outcome's model is not asked to stand in for them."""


def floors(sample: Sample) -> Floats:
    """For each arm, the propensity below which a case has next to no chance of it."""
    shares = np.bincount(sample.x.astype(np.int64), sample.weights) / sample.weights.sum()
    return np.asarray(np.minimum(shares / 10, 0.02))


def matched(sample: Sample, propensities: Floats, margin: float = 1) -> Bools:
    """The cases that have a real chance of both compared values."""
    return np.asarray((propensities[:, :2] >= margin * floors(sample)[:2]).all(axis=1))


def of_arms(sample: Sample, propensities: Floats, members: Floats) -> dict[str, Any]:
    """The overlap among the cases that the effect is to average over."""
    weights = sample.weights * members
    unmatched = float(weights @ ~matched(sample, propensities) / weights.sum())
    inverse = sample.weights[:, None] / np.maximum(propensities[:, :2], floors(sample)[:2])
    return {
        "supported": unmatched <= MOST_UNMATCHED,
        "unmatched": unmatched,
        "propensity": np.quantile(propensities[members > 0, 1], [0, 0.05, 0.5, 0.95, 1]).tolist(),
        "effective_cases": [kish(inverse[sample.x == arm, arm]) for arm in (0, 1)],
    }


def of_doses(sample: Sample, residuals: Floats) -> dict[str, Any]:
    """The share of a continuous cause's variance that the adjustment leaves."""
    left = min(sample.mean(residuals**2) / sample.mean((sample.x - sample.mean(sample.x)) ** 2), 1)
    return {"supported": left > 0.01, "variance_left": left}
