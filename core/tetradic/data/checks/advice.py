"""Advice on data that can be analysed, but perhaps not well by the default test."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from tetradic.data.checks.remarks import Remark
from tetradic.data.table import Table
from tetradic.errors import listed

if TYPE_CHECKING:
    from tetradic.data import Data

STRONG_SKEW = 2
_CASES_PER_CELL = 5
_SAMPLE_CELLS = 50_000


def advise(data: Data, alpha: float = 0.05) -> list[Remark]:
    """Remarks of the kinds "skew", "sparse" and "small-sample"."""
    remarks = list(_small_sample(data.n, len(data.names), alpha))
    return [*_skew(data), *_sparse(data), *remarks] if isinstance(data, Table) else remarks


def _small_sample(n: int, variables: int, alpha: float) -> Iterator[Remark]:
    """The TETRAD manual's rule of thumb (section 5.8). On wide data it would flood the graph."""
    level = 0.2 if n <= 100 else 0.1
    if 0 < n <= 300 and alpha < level and variables <= 50:
        message = (
            f"With {n} cases, tests tend to remove true edges. The TETRAD manual suggests "
            f"--alpha {level}; try several levels, and trust what they share."
        )
        yield Remark("advice", "small-sample", (), message)


def _skew(table: Table) -> Iterator[Remark]:
    if not (size := table.numbers.shape[1]) or table.n < 20:
        return
    step = table.rows // max(_SAMPLE_CELLS // size, 200) + 1
    weights = np.ones(table.rows) if table.weights is None else table.weights
    # Some rows pick out the suspects, and all of them decide.
    suspects = np.flatnonzero(_skewness(table.numbers[::step], weights[::step]) > STRONG_SKEW / 3)
    strong = [v for v in suspects if _skewness(table.numbers[:, [v]], weights) > STRONG_SKEW]
    if names := tuple(table.names[v] for v in np.flatnonzero(~table.is_discrete)[strong]):
        message = (
            f"Strongly skewed: {listed(names)}. Tests that assume normal data may mislead. "
            "Use --test rank, or take logarithms."
        )
        yield Remark("advice", "skew", names, message)


def _skewness(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The size of each column's skewness."""
    gaps = np.isnan(values)
    totals = weights @ ~gaps if gaps.any() else weights.sum()
    with np.errstate(all="ignore"):
        centred = values - weights @ (np.where(gaps, 0, values) if gaps.any() else values) / totals
        centred[gaps] = 0
        squares = centred * centred
        third = weights @ (squares * centred) / totals
        return np.asarray(np.abs(third) / (weights @ squares / totals) ** 1.5)


def _sparse(table: Table) -> Iterator[Remark]:
    sizes = {name: len(x) for name, x in zip(table.names, table.levels, strict=True) if x}
    largest = sorted(sizes, key=lambda name: (-sizes[name], name))[:3]
    cells = math.prod(sizes[name] for name in largest)
    if len(largest) > 1 and table.n < _CASES_PER_CELL * cells:
        message = (
            f"Sparse tables: {listed(largest)} form {cells:,} cells for {table.n:,} cases, so "
            "tests on them have little power and edges may be lost. Merge categories, or "
            "name ordered ones with --continuous."
        )
        yield Remark("advice", "sparse", tuple(largest), message)
