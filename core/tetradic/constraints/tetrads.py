"""A tetrad test bound to data, as searches see it, and the tetrads there are to ask about.

A tetrad is a row `a, b, c, d` of column numbers. Its difference is ρac·ρbd − ρad·ρbc.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.constraints.tester import as_tester
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.errors import InputError
from tetradic.interfaces import PValues, TetradTest
from tetradic.running.distributions import chi2_p, normal_quantile

if TYPE_CHECKING:
    from tetradic.data import Data
    from tetradic.problem import Problem

_SPLITS = np.array([[0, 1, 2, 3], [0, 2, 1, 3], [0, 3, 1, 2]])


class ChiSquare(NamedTuple):
    chi2: float
    df: int
    p: float

    @classmethod
    def of(cls, chi2: float, df: int) -> ChiSquare:
        chi2 = max(float(chi2), 0.0)
        return cls(chi2, df, chi2_p(chi2, df))

    def to_dict(self) -> dict[str, float]:
        return self._asdict()

    def __str__(self) -> str:
        return f"chi-square {self.chi2:.3f} on {self.df} df, p = {self.p:.4f}"


class Tetrad(NamedTuple):
    """A tetrad by name, for reports. What was not asked is None."""

    variables: tuple[str, ...]
    entailed: bool | None = None
    residual: float | None = None
    p: float | None = None
    holds: bool | None = None

    @classmethod
    def each(
        cls,
        names: Sequence[str],
        rows: Ints,
        entailed: Bools | None,
        tester: TetradTester | None,
        p: Floats,
        alpha: float,
    ) -> Iterator[Tetrad]:
        fields = [[None] * len(rows) if entailed is None else entailed.tolist()]
        if tester is not None:
            fields += [tester.residuals(rows).tolist(), p.tolist(), (p > alpha).tolist()]
        return map(cls, map(tuple, np.array(names, object)[rows].tolist()), *fields)

    def to_dict(self) -> dict[str, object]:
        return self._asdict()

    def __str__(self) -> str:
        a, b, c, d = self.variables
        return f"r({a},{c}) r({b},{d}) - r({a},{d}) r({b},{c})"


class TetradTester(ABC):
    """Answers batches of tetrads. `bind` may return one, to offer more than p-values."""

    correlation: Floats
    """The correlations whose tetrads are tested."""

    surrogate: Covariance
    """A matrix with the same vanishing tetrads, to be fitted as if from normal data."""

    calibrated = True
    """Whether normal theory on the surrogate stands for this test's own sampling theory."""

    batch = 2**16
    """How many tetrads to ask at once, so that a search stays responsive."""

    @abstractmethod
    def __call__(self, tetrads: Ints) -> Floats:
        """The p-value of each tetrad."""

    def sampling(self, pairs: Ints) -> Floats | None:
        """The sampling covariance of these correlations, if the test can judge tetrads jointly."""
        return None

    def residuals(self, tetrads: Ints) -> Floats:
        (a, b, c, d), r = tetrads.T, self.correlation
        return np.asarray(r[a, c] * r[b, d] - r[a, d] * r[b, c])

    def joint(self, tetrads: Ints) -> ChiSquare | None:
        """Bollen's test that several tetrads, none of them redundant, all vanish."""
        pairs, slopes = jacobian(self.correlation, tetrads)
        if (sampling := self.sampling(pairs)) is None:
            return None
        residuals = self.residuals(tetrads)
        weighted = np.linalg.lstsq(slopes @ sampling @ slopes.T, residuals, rcond=None)[0]
        return ChiSquare.of(float(residuals @ weighted), len(tetrads))

    def correlated(self, alpha: float) -> Bools:
        """Which pairs of distinct variables have a significant correlation."""
        r, n = self.surrogate.correlation, self.surrogate.n
        limit = np.tanh(np.sqrt(critical(alpha) / max(n - 3, 1)))
        return np.asarray((np.abs(r) > limit) & ~np.eye(len(r), dtype=bool))

    def one_factor(self, foursomes: Ints, alpha: float) -> Bools:
        """Whether all three tetrads of each foursome hold."""
        return self.all_hold(foursomes, _SPLITS, alpha)

    def all_hold(self, rows: Ints, places: Ints, alpha: float) -> Bools:
        """Whether each row of variables passes all the tetrads at these places in it."""
        left = np.arange(len(rows))
        for tetrad in places:
            left = left[self(rows[left][:, tetrad]) > alpha]
        return np.bincount(left, minlength=len(rows)) > 0


class _Plain(TetradTester):
    """A plain function of tetrads."""

    calibrated = False
    batch = 1024

    def __init__(self, pvalues: PValues, name: str, data: Data) -> None:
        self._pvalues, self.surrogate = as_tester(pvalues, name), covariance_of(data)
        self.correlation = self.surrogate.correlation

    def __call__(self, tetrads: Ints) -> Floats:
        return self._pvalues(tetrads) if len(tetrads) else np.empty(0)


def bind_tetrads(test: TetradTest, data: Data) -> TetradTester:
    if data.n < 5:
        raise InputError(f"tetrads cannot be tested on {data.n} cases. Give at least 5.")
    bound = test.bind(data)
    return bound if isinstance(bound, TetradTester) else _Plain(bound, test.name, data)


_bound: WeakKeyDictionary[Problem, TetradTester] = WeakKeyDictionary()


def tetrad_tester(problem: Problem) -> TetradTester:
    """The problem's tetrad test, bound to its data once."""
    if problem not in _bound:
        _bound[problem] = bind_tetrads(problem.part(TetradTest), problem.data)
    return _bound[problem]


def critical(alpha: float) -> float:
    """The χ² on one degree of freedom whose p-value is alpha."""
    return normal_quantile(alpha) ** 2


def jacobian(matrix: Floats, tetrads: Ints) -> tuple[Ints, Floats]:
    """The pairs that some tetrads involve, and each difference's slope in each pair's entry."""
    ends = np.sort(tetrads[:, [[0, 2], [1, 3], [0, 3], [1, 2]]])
    pairs, places = np.unique(ends.reshape(-1, 2), axis=0, return_inverse=True)
    partners = matrix[ends[..., 0], ends[..., 1]][:, [1, 0, 3, 2]] * [1, 1, -1, -1]
    slopes = np.zeros((len(tetrads), len(pairs)))
    np.put_along_axis(slopes, places.reshape(-1, 4), partners, axis=1)
    return pairs, slopes


def pairs_of(items: Ints) -> Ints:
    """Every two of the items, in order."""
    return np.column_stack([items[end] for end in np.triu_indices(len(items), 1)])


def crossed(left: Ints, right: Ints) -> Ints:
    """Each row of `left` followed by each row of `right`."""
    return np.hstack([np.repeat(left, len(right), axis=0), np.tile(right, (len(left), 1))])


def tetrads_of(foursomes: Ints) -> Ints:
    """The three tetrads of each foursome, one after another."""
    return foursomes[:, _SPLITS].reshape(-1, 4).astype(np.int32)


def all_tetrads(size: int) -> Iterator[Ints]:
    """The tetrads of every foursome, in blocks."""
    for a in range(size - 3):
        for b in range(a + 1, size - 2):
            yield tetrads_of(crossed(np.array([[a, b]]), pairs_of(np.arange(b + 1, size))))
