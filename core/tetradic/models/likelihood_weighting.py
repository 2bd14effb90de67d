"""Likelihood weighting: approximate posteriors for networks too dense for a junction tree."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats
from tetradic.errors import InputError
from tetradic.models.bayes import BayesNetwork
from tetradic.running import current

FEWEST_EFFECTIVE = 100


class Weighted(NamedTuple):
    """The estimate and standard error of each group's table, flattened."""

    tables: list[Floats]
    errors: list[Floats]
    log_probability: float
    effective: float
    """How many independent draws would be as precise."""


def weigh(
    network: BayesNetwork,
    evidence: Mapping[int, int],
    groups: Sequence[Sequence[int]],
    samples: int,
    seed: int,
) -> Weighted:
    """Estimate the joint posterior of each group of variables. Evidence maps variables to codes."""
    rng, run = np.random.default_rng(seed), current()
    shapes = [[len(network.levels[v]) for v in group] for group in groups]
    sums = [np.zeros((2, math.prod(shape))) for shape in shapes]  # of weights, and of their squares
    totals, top, drawn = np.zeros(2), -math.inf, 0
    order = network.graph.lists.causal_order()
    step = max(256, 2**21 // len(order))
    while drawn < samples and not (drawn and run.expired()):
        run.report("Sampling", drawn, samples)
        size = min(step, samples - drawn)
        drawn += size
        codes, logs = np.empty((len(order), size), np.int16), np.zeros(size)
        for v in order:
            rows = network.tables[v][tuple(codes[list(network.parents[v])])]
            if v in evidence:
                codes[v] = evidence[v]
                with np.errstate(divide="ignore"):
                    logs += np.log(rows[..., evidence[v]])
            else:
                bounds = rows.cumsum(axis=-1)
                codes[v] = (rng.random((size, 1)) * bounds[..., -1:] >= bounds).sum(axis=1)
        if logs.max() == -math.inf:
            continue
        shrink = np.exp(min(top - logs.max(), 0) * np.array([1, 2]))
        top = max(top, logs.max())
        weights = np.exp((logs - top) * np.array([[1], [2]]))
        totals = totals * shrink + weights.sum(axis=1)
        for group, shape, total in zip(groups, shapes, sums, strict=True):
            cells = np.ravel_multi_index(tuple(codes[list(group)]), shape)
            total *= shrink[:, None]
            total += [np.bincount(cells, power, total.shape[1]) for power in weights]
    if not totals[0]:
        raise InputError(
            f"none of {drawn:,} samples fits the evidence, so it is impossible or very rare. "
            "Check it, or raise --samples."
        )
    if drawn < samples:
        run.warn(f"Sampling was stopped early, after {drawn:,} samples.")
    effective = float(totals[0] ** 2 / totals[1])
    if effective < FEWEST_EFFECTIVE:
        run.warn(
            f"The samples are worth only {effective:.0f} independent ones, so neither the "
            "posteriors nor their errors can be trusted. Raise --samples."
        )
    tables = [first / totals[0] for first, _ in sums]
    errors = [
        np.sqrt(np.maximum(squares * (1 - 2 * p) + totals[1] * p**2, 0)) / totals[0]
        for p, (_, squares) in zip(tables, sums, strict=True)
    ]
    return Weighted(tables, errors, float(top + math.log(totals[0] / drawn)), effective)
