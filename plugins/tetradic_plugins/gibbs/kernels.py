"""The log posterior, its gradient, and the moves of a chain.

A chain's position has one unbounded coordinate for each distinct parameter: the parameter
itself, the log of its distance from one bound, or the logit of its place between two.
"""

import math
from typing import NamedTuple

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.running.kernels import kernel

LAYERS = 6
_MOST_LEAPS = 64
_ACCEPTANCE = 0.8

# numba would compile `density` once more for each literal True or False.
_DERIVE, _PLAIN = np.True_, np.False_


class Target(NamedTuple):
    cells: Ints
    """For each parameter: its row, its column, whether it is a path, and its slot or −1."""
    constants: Floats
    """For each parameter: its value if fixed, or else its multiple of its slot."""
    joined: Ints
    """The variables whose errors covary."""
    priors: Floats
    """For each slot: the mean, precision, lower and upper bound."""
    sample: Floats
    weight: float
    """(N − 1) / 2."""


@kernel
def _invert(matrix: Floats, size: int) -> tuple[float, bool]:
    """Gauss-Jordan in place, skipping zeros. Gives log|det| and whether all pivots were > 0."""
    logarithm, product, positive = 0.0, 1.0, True
    for k in range(size):
        pivot = matrix[k, k]
        positive = positive and pivot > 0
        product *= abs(pivot)
        if not 1e-100 < product < 1e100:
            if not 0 < product < math.inf:
                return math.nan, False
            logarithm, product = logarithm + math.log(product), 1.0
        matrix[k, k] = 1.0
        reciprocal = 1 / pivot
        for j in range(size):
            matrix[k, j] *= reciprocal
        for i in range(size):
            factor = matrix[i, k]
            if i != k and factor != 0:
                matrix[i, k] = 0.0
                for j in range(size):
                    matrix[i, j] -= factor * matrix[k, j]
    return logarithm + math.log(product), positive


@kernel
def _multiply(a: Floats, b: Floats, out: Floats, rows: int, inner: int, columns: int) -> None:
    for i in range(rows):
        for j in range(columns):
            out[i, j] = 0.0
        for k in range(inner):
            factor = a[i, k]
            if factor != 0:
                for j in range(columns):
                    out[i, j] += factor * b[k, j]


@kernel
def _prior(priors: Floats, position: Floats, notes: Floats, slope: Floats) -> float:
    """The log prior with its Jacobian. Notes each parameter, and its derivative by the position."""
    total = 0.0
    for k in range(len(position)):
        x, low, high = position[k], priors[k, 2], priors[k, 3]
        value, rate, slope[k] = x, 1.0, 0.0
        if abs(x) > 500 and (low > -math.inf or high < math.inf):
            return -math.inf
        if low > -math.inf and high < math.inf:
            share, rest = 1 / (1 + math.exp(-x)), 1 / (1 + math.exp(x))
            value, rate = low + (high - low) * share, (high - low) * share * rest
            total += math.log(rate)
            slope[k] = rest - share
        elif low > -math.inf or high < math.inf:
            rate = math.exp(x) if low > -math.inf else -math.exp(x)
            value = (low if low > -math.inf else high) + rate
            total += x
            slope[k] = 1.0
        pull = (value - priors[k, 0]) * priors[k, 1]
        total -= pull * (value - priors[k, 0]) / 2
        slope[k] -= pull * rate
        notes[0, k], notes[1, k] = value, rate
    return total


@kernel
def density(
    target: Target,
    position: Floats,
    work: Floats,
    notes: Floats,
    slope: Floats,
    derive: bool | np.bool_,
) -> tuple[float, float]:
    """The log posterior and log|Σ| + tr(SΣ⁻¹). If `derive`, the gradient goes to `slope`."""
    cells, constants, joined, priors, sample, weight = target
    prior = _prior(priors, position, notes, slope)
    if not prior > -math.inf:
        return -math.inf, math.inf
    size, p = work.shape[1], len(sample)
    totals, errors, implied = work[0], work[1], work[2]
    precision, first, second = work[3], work[4], work[5]
    for i in range(size):
        for j in range(size):
            totals[i, j] = errors[i, j] = 0.0
        totals[i, i] = 1.0
    for e in range(len(cells)):
        row, column, slot = cells[e, 0], cells[e, 1], cells[e, 3]
        value = constants[e] if slot < 0 else constants[e] * notes[0, slot]
        if cells[e, 2]:
            totals[row, column] = -value
        else:
            errors[row, column] = errors[column, row] = value
    for i in range(len(joined)):
        for j in range(len(joined)):
            first[i, j] = errors[joined[i], joined[j]]
    if not _invert(first, len(joined))[1] or math.isnan(_invert(totals, size)[0]):
        return -math.inf, math.inf
    for i in range(size):
        for j in range(p):
            first[i, j] = totals[j, i]
    _multiply(errors, first, second, size, size, p)
    _multiply(totals, second, implied, size, size, p)
    for i in range(p):
        for j in range(p):
            precision[i, j] = implied[i, j]
    discrepancy, positive = _invert(precision, p)
    for i in range(p):
        for j in range(p):
            discrepancy += precision[i, j] * sample[i, j]
    if not (positive and math.isfinite(discrepancy)):
        return -math.inf, math.inf
    if derive:
        # The discrepancy's derivative by Σ is M = Σ⁻¹ − Σ⁻¹SΣ⁻¹, and `second` ends as TᵀM.
        _multiply(precision, sample, second, p, p, p)
        _multiply(second, precision, errors, p, p, p)
        for i in range(p):
            for j in range(p):
                errors[i, j] = precision[i, j] - errors[i, j]
        _multiply(first, errors, second, size, p, p)
        for e in range(len(cells)):
            row, column, slot = cells[e, 0], cells[e, 1], cells[e, 3]
            if slot >= 0:
                total = 0.0
                for j in range(p):
                    other = implied[column, j] if cells[e, 2] else first[column, j]
                    total += second[row, j] * other
                total *= 1 if row == column else 2
                slope[slot] -= weight * total * constants[e] * notes[1, slot]
    return prior - weight * discrepancy, discrepancy


@kernel
def evaluate(
    target: Target, positions: Floats, work: Floats, notes: Floats, slope: Floats, out: Floats
) -> None:
    """The log posterior at each position. `notes` and `slope` are left as of the last."""
    for i in range(len(positions)):
        out[i] = density(target, positions[i], work, notes, slope, i == len(positions) - 1)[0]


@kernel
def _leap(
    target: Target,
    root: Floats,
    step: float,
    leaps: int,
    state: Floats,
    work: Floats,
    notes: Floats,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Follow a Hamiltonian path to a proposal. Gives its log posterior and log acceptance ratio.

    A path that leaves the possible region gives −∞, and the ratio as of its last point inside.
    """
    position, proposal, momentum, slope, force = state[0], state[1], state[2], state[3], state[4]
    count = len(position)
    level, start, ratio = 0.0, 0.0, -math.inf
    for i in range(count):
        proposal[i], momentum[i] = position[i], rng.standard_normal()
    for leap in range(leaps + 1):
        level = density(target, proposal, work, notes, slope, _DERIVE)[0]
        if level == -math.inf:
            break
        for i in range(count):
            force[i] = 0.0
            for j in range(i + 1):
                force[j] += step / 2 * slope[i] * root[i, j]
        height = level
        for i in range(count):
            momentum[i] += force[i] if leap else 0.0
            height -= momentum[i] ** 2 / 2
            momentum[i] += force[i]
        if leap:
            ratio = -math.inf if math.isnan(height) else height - start
        else:
            start = height
        for i in range(count if leap < leaps else 0):
            move = 0.0
            for j in range(i + 1):
                move += root[i, j] * momentum[j]
            proposal[i] += step * move
    return level, ratio


@kernel
def _draw_one(
    target: Target,
    k: int,
    width: float,
    level: float,
    state: Floats,
    work: Floats,
    notes: Floats,
    rng: np.random.Generator,
) -> tuple[float, float]:
    """Draw one parameter given the others, by shrinking an interval around it (Neal's slice)."""
    position = state[0]
    here, floor = position[k], level + math.log(1 - rng.random())
    low = here - width * rng.random()
    high = low + width
    for attempt in range(61):
        position[k] = here if attempt == 60 else low + (high - low) * rng.random()
        level, discrepancy = density(target, position, work, notes, state[3], _PLAIN)
        if level >= floor:
            break
        if position[k] < here:
            low = position[k]
        else:
            high = position[k]
    return level, discrepancy


@kernel
def advance(
    target: Target,
    root: Floats,
    widths: Floats,
    step: float,
    gain: float,
    thin: int,
    state: Floats,
    work: Floats,
    notes: Floats,
    rng: np.random.Generator,
    out: Floats,
) -> float:
    """Fill rows with a position, its parameters, log posterior and discrepancy. Gives the step.

    Each iteration moves all parameters at once, and then draws some of them singly.
    """
    count = len(widths)
    level = density(target, state[0], work, notes, state[3], _PLAIN)[0]
    discrepancy = 0.0
    for row in range(len(out)):
        for _ in range(thin):
            jittered = step * (0.6 + 0.6 * rng.random())
            leaps = min(int(2.1 * math.sqrt(rng.random()) / jittered) + 1, _MOST_LEAPS)
            reached, ratio = _leap(target, root, jittered, leaps, state, work, notes, rng)
            chance = math.exp(min(ratio, 0.0))
            if rng.random() < chance and reached > -math.inf:
                level = reached
                for i in range(count):
                    state[0, i] = state[1, i]
            # Shorter steps would not keep a path inside, so only its error tunes them.
            step = min(max(step * math.exp(gain * (chance - _ACCEPTANCE)), 1e-3), 1.5)
            for _ in range(2 + leaps // 4):
                k = min(int(rng.random() * count), count - 1)
                level, discrepancy = _draw_one(target, k, widths[k], level, state, work, notes, rng)
        for i in range(count):
            out[row, i], out[row, count + i] = state[0, i], notes[0, i]
        out[row, 2 * count], out[row, 2 * count + 1] = level, discrepancy
    return step
