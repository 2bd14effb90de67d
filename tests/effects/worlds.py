"""Simulated studies with a known effect of x on y, each of which misleads a plain regression."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.signal import lfilter
from scipy.special import expit

import tetradic
from tetradic import Graph


def confounded(*names):
    return Graph(edges=[("x", "y"), *((z, end) for z in names for end in "xy")])


def coin(rng, score):
    return (rng.random(len(score)) < expit(score)).astype(int)


def linear(rng, n=500):
    z = rng.standard_normal((n, 4))
    x = coin(rng, z @ [0.8, -0.5, 0.5, 0])
    y = x + z @ [1, 1, -0.5, 0.5] + rng.standard_normal(n)
    return dict(zip("abcd", z.T, strict=True)) | {"x": x, "y": y}, 1


def linear_dose(rng, n=200):
    a, b, e, f = rng.standard_normal((4, n))
    x = a - b + e
    return {"a": a, "b": b, "x": x, "y": x / 2 + a + b + f}, 0.5


def curved(rng, n=1000):
    z = rng.standard_normal(n)
    return {"z": z, "x": coin(rng, 0.8 * z**2 - 1), "y": z**2 + rng.standard_normal(n)}, 0


def curved_dose(rng, n=1000):
    z, e, f = rng.standard_normal((3, n))
    x = np.sin(2 * z) + z**2 / 2 + e
    return {"z": z, "x": x, "y": x / 2 + np.abs(z) * 2 + np.sin(2 * z) + f}, 0.5


def interaction(rng, n=1000):
    a, b, e = rng.standard_normal((3, n))
    return {"a": a, "b": b, "x": coin(rng, a * b), "y": 2 * a * b + e}, 0


def modifier(rng, n=400):
    z = rng.integers(2, size=n)
    x = coin(rng, -3.0 * z)
    return {"z": z, "x": x, "y": x * (4 - 8 * z) + z + rng.standard_normal(n)}, 0


def dose_modifier(rng, n=600):
    z = rng.integers(2, size=n)
    x = z + rng.standard_normal(n) * (1 + 2 * z)
    return {"z": z, "x": x, "y": x * (2 * z - 1) + rng.standard_normal(n)}, 0


def event(rng, n=1500):
    z, grid = rng.standard_normal(n), np.linspace(-6, 6, 2001)
    x, gain = coin(rng, 1.5 * z - 1), expit(3 * grid - 1) - expit(3 * grid - 2.5)
    truth = np.average(gain, weights=np.exp(-(grid**2) / 2))
    return {"z": z, "x": x, "y": coin(rng, 3 * z + 1.5 * x - 2.5)}, truth


def unequal(rng, n=1000):
    x = (rng.random(n) < 0.1).astype(int)
    return {"x": x, "y": rng.standard_normal(n) * (1 + 2 * x)}, 0


def clustered(rng, n=1000):
    clinic = np.arange(n) % 20
    y = rng.standard_normal(20)[clinic] / 2 + rng.standard_normal(n)
    return {"clinic_id": clinic, "x": clinic % 2, "y": y}, 0


def sites(rng, n=1000):
    site = rng.integers(12, size=n)
    level, (e, f) = rng.standard_normal(12)[site], rng.standard_normal((2, n))
    return {"site_id": site, "x": level + e, "y": level + f}, 0


def missing(rng, n=1500):
    z = rng.standard_normal(n)
    x = coin(rng, z)
    y = x + z + rng.standard_normal(n)
    return {"z": np.where(coin(rng, 1.5 * (y - 1)), np.nan, z), "x": x, "y": y}, 1


def rare(rng, n=2000):
    x = (np.arange(n) < 60).astype(int)
    return {"x": x, "y": (rng.random(n) < 0.02).astype(int)}, 0


def log_normal(rng, n=1000):
    z, e, f = rng.standard_normal((3, n))
    return {"z": np.exp(z), "x": np.exp(0.7 * z + 0.7 * e), "y": np.exp(0.7 * z + 0.7 * f)}, 0


def walks(rng, n=300):
    return dict(zip("xy", rng.standard_normal((2, n)).cumsum(axis=1), strict=True)), 0


def serial(rng, n=500):
    x, e = lfilter([1], [1, -0.7], rng.standard_normal((2, n)))
    return {"x": x, "y": x + e}, 1


WORLDS = (
    linear, linear_dose, curved, curved_dose, interaction, modifier, dose_modifier, event, unequal,
    clustered, sites, missing, rare, log_normal, walks, serial,
)  # fmt: skip


def ask(columns, **options):
    graph = confounded(*(name for name in columns if name not in ("x", "y", "clinic_id")))
    frame = pl.DataFrame(columns, nan_to_null=True)
    return tetradic.effect(frame, graph, **{"cause": "x", "outcome": "y", "jobs": 1} | options)


class Calibration(NamedTuple):
    coverage: float
    width: float
    """The mean width of the 95% intervals, over that which the errors' own spread requires."""
    bias: float
    """In standard deviations of the estimates."""


def calibration(figures):
    """From rows of truth, estimate, low and high."""
    truth, estimate, low, high = np.array(figures, float).T
    errors = estimate - truth
    return Calibration(
        float(np.mean((low <= truth) & (truth <= high))),
        float(np.mean(high - low) / (3.92 * np.sqrt(np.mean(errors**2)))),
        float(errors.mean() / errors.std()),
    )


def study(world, runs, seed=0, **options):
    rng, figures = np.random.default_rng(seed), []
    for _ in range(runs):
        columns, truth = world(rng)
        result = ask(columns, **options)
        figures.append((truth, result.estimate, result.low, result.high))
    return calibration(figures)
