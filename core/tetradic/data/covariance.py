"""A covariance matrix with its sample size."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from tetradic.arrays import Floats
from tetradic.data.table import Table, complete_rows
from tetradic.errors import InputError
from tetradic.graph.lags import Lags

if TYPE_CHECKING:
    from tetradic.data import Data


class Covariance:
    """Covariances or correlations of named variables, from `n` cases."""

    kind = "covariance"
    lags = Lags()

    def __init__(self, names: Sequence[str], matrix: ArrayLike, n: int, source: str = "") -> None:
        self.names = tuple(names)
        self.n = n
        self.source = source
        self.matrix = np.array(matrix, np.float64)
        if self.matrix.shape != (len(self.names),) * 2:
            size = len(self.names)
            raise InputError(f"{size} variables need a {size} × {size} matrix.", source)

    def __repr__(self) -> str:
        return f"<Covariance: {len(self.names)} variables, n = {self.n}>"

    @cached_property
    def deviations(self) -> Floats:
        return np.sqrt(np.diag(self.matrix))

    @cached_property
    def correlation(self) -> Floats:
        scale = 1 / self.deviations
        correlation: Floats = self.matrix * np.outer(scale, scale)
        np.fill_diagonal(correlation, 1)
        return correlation

    def essence(self) -> tuple[object, ...]:
        """What a checkpoint's fingerprint covers: not where it was read from."""
        return self.names, self.n, self.matrix

    def select(self, names: Sequence[str]) -> Covariance:
        """These variables, in this order."""
        if tuple(names) == self.names:
            return self
        index = {name: column for column, name in enumerate(self.names)}
        chosen = [index[name] for name in names]
        return Covariance(names, self.matrix[np.ix_(chosen, chosen)], self.n, self.source)


class _OfTable(Covariance):
    """Shares a table's correlations, and forms the covariances only when they are asked for."""

    def __init__(self, table: Table) -> None:
        self.names, self.n, self.source = table.names, table.n, ""
        _, self.deviations, self.correlation = table.moments

    @cached_property
    def matrix(self) -> Floats:  # type: ignore[override]
        return self.correlation * np.outer(self.deviations, self.deviations)


def covariance_of(data: Data) -> Covariance:
    """The one covariance matrix, for methods that need one. Rows with gaps are left out."""
    if isinstance(data, Covariance):
        return data
    if not isinstance(data, Table):
        raise InputError("this method needs a table or a covariance matrix.")
    return _OfTable(complete_rows(data))
