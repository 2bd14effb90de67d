"""Rows drawn from a model, in blocks. Each block has its own seed, so threads change nothing."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import attrs
import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.models import Model
from tetradic.models.linear import LinearModel
from tetradic.running import current, started

_BLOCK_CELLS = 2**19
_LEAST_BLOCK_ROWS = 1024


def generator(seed: int, *key: int) -> np.random.Generator:
    """One of a seed's independent streams of random numbers."""
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


class Sample:
    """The measured variables of `n` independent cases. Rows are drawn when they are asked for."""

    def __init__(self, model: Model, n: int, seed: int) -> None:
        self.names, self.n, self._seed = model.graph.measured, n, seed
        if not self.names:
            raise InputError("every variable of the model is latent, so there is nothing to draw.")
        self._model, self._jobs = model, current().jobs
        self._rows = max(_LEAST_BLOCK_ROWS, _BLOCK_CELLS // len(model.graph.nodes))
        self._empty = model.draw(0, generator(seed)).select(self.names)
        self.kind = self._empty.kind

    def __repr__(self) -> str:
        return f"<Sample: {self.n} rows of {len(self.names)} variables, {self.kind}>"

    @property
    def nbytes(self) -> int:
        return self.n * (8 * int(self._empty.numbers.shape[1]) + 2 * len(self._empty.codes))

    @cached_property
    def table(self) -> Table:
        """All the rows at once."""
        return self._between(0, self.n)

    def select(self, names: Sequence[str]) -> Table:
        return self.table.select(names)

    def blocks(self) -> Iterator[Table]:
        """The rows in turn, a few megabytes at a time."""
        step = 4 * self._rows
        for start in range(0, self.n, step):
            yield self._between(start, min(start + step, self.n))

    def _between(self, start: int, stop: int) -> Table:
        numbers = np.empty((stop - start, self._empty.numbers.shape[1]), order="F")
        codes = np.empty((len(self._empty.codes), stop - start), np.int16)

        def fill(first: int) -> None:
            rng, rows = generator(self._seed, first // self._rows), min(self._rows, stop - first)
            block = self._model.draw(rows, rng).select(self.names)
            numbers[first - start :][:rows] = block.numbers
            codes[:, first - start :][:, :rows] = block.codes

        with started(jobs=self._jobs) as run:
            run.map(fill, range(start, stop, self._rows))
        return attrs.evolve(self._empty, numbers=numbers, codes=codes)


def population_covariance(model: LinearModel, n: int) -> Covariance:
    """The exact covariance of the measured variables, labelled as from `n` cases."""
    model.correlated_errors()
    return Covariance(model.names, model.covariance, n).select(model.graph.measured)
