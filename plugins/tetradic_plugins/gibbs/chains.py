"""Starts, tunes and runs the chains."""

from __future__ import annotations

import math
from functools import cached_property

import attrs
import numpy as np

from tetradic import InputError
from tetradic.arrays import Floats
from tetradic.running import current
from tetradic.running.kernels import compiled
from tetradic_plugins.gibbs.diagnostics import Diagnostics, diagnose
from tetradic_plugins.gibbs.kernels import advance
from tetradic_plugins.gibbs.posterior import Posterior

MOST_NUMBERS = 50_000_000
"""Of chains × draws × parameters."""

# Chains that have not mixed are run again, this much longer, while the operations are few enough.
_THINNINGS = (1, 5, 25)
_MOST_OPERATIONS = 1e11

_OPERATIONS_A_CALL = 2e8
_FEWEST_DRAWS = 20


@attrs.frozen(eq=False, slots=False)
class Sample:
    """Arrays start with chains × draws."""

    rows: Floats
    thin: int

    @property
    def positions(self) -> Floats:
        return self.rows[..., : self.rows.shape[2] // 2 - 1]

    @property
    def parameters(self) -> Floats:
        return self.rows[..., self.rows.shape[2] // 2 - 1 : -2]

    @property
    def levels(self) -> Floats:
        return self.rows[..., -2]

    @property
    def discrepancies(self) -> Floats:
        return self.rows[..., -1]

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return diagnose(self.parameters)


class Chain:
    def __init__(
        self, posterior: Posterior, rng: np.random.Generator, mode: Floats, root: Floats
    ) -> None:
        self.posterior, self.rng, self.step = posterior, rng, 0.5
        self.workspace = posterior.workspace()
        self.state = np.zeros((5, len(mode)))
        # Twice as widely spread as the posterior, so that R-hat has something to see.
        offset = 2 * root @ rng.standard_normal(len(mode))
        floor = posterior.evaluate(mode[None])[0][0] - 10 * len(mode) - 20
        while not posterior.evaluate((mode + offset)[None])[0][0] >= floor:
            offset /= 2
        self.state[0] = mode + offset

    @property
    def cost(self) -> float:
        """About how many operations one iteration takes."""
        return self.posterior.cost * (3 + min(3 / self.step, 128))

    def run(self, root: Floats, widths: Floats, count: int, thin: int, gain: float) -> Floats:
        """So many rows, or fewer if time runs out. With a `gain`, the step size is tuned."""
        rows, done, run = np.empty((count, 2 * len(root) + 2)), 0, current()
        owed = thin  # the iterations before the next row is kept, which may take many calls
        while done < count and not run.expired():
            most = math.ceil(_OPERATIONS_A_CALL / self.cost)
            batch = rows[done : done + (max(most // thin, 1) if owed == thin else 1)]
            self.step = compiled(advance)(
                self.posterior.target, root, widths, self.step, gain, min(owed, most),
                self.state, *self.workspace, self.rng, batch,
            )  # fmt: skip
            done, owed = (done + len(batch), thin) if owed <= most else (done, owed - most)
        return rows[:done]


def sample(
    posterior: Posterior, chains: int, draws: int, warmup: int, thin: int | None, seed: int
) -> Sample:
    if chains * max(draws, warmup) * (posterior.equations.count + 1) > MOST_NUMBERS:
        raise InputError(
            f"chains × draws × parameters may be at most {MOST_NUMBERS:,}. Use --thin instead."
        )
    mode, covariance = posterior.approximation()
    root = np.asarray(np.linalg.cholesky(covariance), np.float64)
    team = [Chain(posterior, rng, mode, root) for rng in np.random.default_rng(seed).spawn(chains)]
    found = None
    for every in _THINNINGS if thin is None else (thin,):
        if found is not None:
            operations = every * draws * sum(chain.cost for chain in team)
            if found.diagnostics.mixed or operations > _MOST_OPERATIONS:
                break
            covariance = _blended(covariance, found)
        _run(team, covariance, warmup // 4, every, gain=0.3)
        covariance = _blended(covariance, _run(team, covariance, warmup // 2, every, gain=0.1))
        _run(team, covariance, warmup // 4, every, gain=0.1 / every)
        latest = _run(team, covariance, draws, every, gain=0.0)
        if latest.rows.shape[1] >= (_FEWEST_DRAWS if found is None else draws):
            found = latest
        elif found is None:
            raise InputError("stopped before the chains had any draws to keep. Allow more time.")
    assert found is not None
    return found


def _run(team: list[Chain], covariance: Floats, count: int, thin: int, gain: float) -> Sample:
    """The chains advance in rounds, so that all have draws if time runs out."""
    root = np.ascontiguousarray(np.linalg.cholesky(covariance))
    widths = 8 / np.sqrt(np.linalg.inv(covariance).diagonal())
    a_round = math.ceil(5 * _OPERATIONS_A_CALL / (thin * max(chain.cost for chain in team)))
    rounds = []
    for done in range(0, count, a_round):
        size = min(a_round, count - done)
        rows = current().map(lambda c, size=size: c.run(root, widths, size, thin, gain), team)  # type: ignore[misc]
        rounds.append(np.array([own[: min(map(len, rows))] for own in rows]))
        if rounds[-1].shape[1] < size:
            break
        current().report("Warming up" if gain else "Sampling", done + size, count)
    return Sample(np.concatenate(rounds, axis=1), thin)


def _blended(covariance: Floats, drawn: Sample) -> Floats:
    """The covariance within the chains, drawn towards an earlier guess while draws are few."""
    if drawn.rows.shape[1] < 2:
        return covariance
    centred = drawn.positions - drawn.positions.mean(axis=1, keepdims=True)
    centred = centred.reshape(-1, len(covariance))
    guessed = 20 * len(covariance)
    found: Floats = (centred.T @ centred + guessed * covariance) / (len(centred) + guessed)
    return found
