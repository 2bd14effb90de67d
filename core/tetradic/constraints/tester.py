"""The form in which searches use an independence test that is bound to data."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.interfaces import PValues
from tetradic.running import current


class Tester(ABC):
    """Answers batches of queries. `bind` may return one, to offer more than p-values."""

    __test__ = False

    cost: float = 1e-6
    """About how many seconds a query takes."""

    threadsafe: bool = False
    """Whether it gains from, and may be called by, several threads at once."""

    most_given: int = 2**31
    """No larger conditioning set can be tested."""

    statistic: str = ""
    """The name of what `statistics` returns."""

    @abstractmethod
    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        """The p-value of each row `x, y, *given`. Any that is at most `floor` may be given as 0."""

    def statistics(self, queries: Ints) -> Floats:
        """The figure to report beside each p-value; NaN where the data allow no test."""
        return np.full(len(queries), np.nan)

    def relations(self, queries: Ints) -> tuple[Floats, Floats, list[str | None]]:
        """Each query's p, its strength as a correlation or else NaN, and "line" or "curve"."""
        linear = self.statistic == "Corr."
        strength = self.statistics(queries) if linear else np.full(len(queries), np.nan)
        return self(queries), strength, ["line" if linear else None] * len(queries)

    def association(self, pairs: Ints) -> tuple[Floats, Floats]:
        """Each pair's marginal p-value, and a strength of 0 or more that rises as p falls.

        The strength is NaN where the data allow no test.
        """
        p = self(pairs)
        return p, -np.log(np.maximum(p, 1e-300))

    def dependent(self, size: int, alpha: float) -> tuple[Ints, Floats]:
        """The pairs x < y that are marginally dependent or untestable, and their strengths.

        A pair that there was no time to test counts as dependent.
        """
        run, kept, strengths = current(), [], []
        for block in _all_pairs(size):
            while len(block):
                late = run.expired()
                pairs, block = np.split(block, [len(block) if late else self.batch])
                run.report("Testing pairs", pairs[0, 0], size)
                p, strength = (np.zeros(len(pairs)),) * 2 if late else self.association(pairs)
                chosen = (p <= alpha) | np.isnan(strength)
                kept.append(pairs[chosen])
                strengths.append(strength[chosen])
        return np.concatenate([np.empty((0, 2), "i4"), *kept]), np.concatenate([[], *strengths])

    @property
    def batch(self) -> int:
        """How many queries to ask at once, so that a search stays responsive."""
        return int(min(max(0.02 / self.cost, 1), 32768))


def _all_pairs(size: int) -> Iterator[Ints]:
    step = max(1, 2**18 // size)
    for start in range(0, size - 1, step):
        rows = np.arange(start, min(start + step, size))
        x, y = np.nonzero(rows[:, None] < np.arange(size))
        yield np.column_stack([x + start, y]).astype(np.int32)


class _Plain(Tester):
    """A plain function of queries. Its answers are checked, and its cost is measured."""

    def __init__(self, pvalues: PValues, name: str) -> None:
        self._pvalues, self._name, self.cost = pvalues, name, 0.01

    def __call__(self, queries: Ints, floor: float = 0.0) -> Floats:
        start = time.perf_counter()
        p = np.asarray(self._pvalues(queries), np.float64)
        self.cost = max(self.cost / 8, (time.perf_counter() - start) / max(len(p), 1), 1e-9)
        if p.shape != (len(queries),) or not ((p >= 0) & (p <= 1 + 1e-9)).all():
            raise InputError(
                f"the test '{self._name}' did not give a p-value for each query. If it cannot "
                'take gaps, it should declare needs = ("complete",).'
            )
        return p


def as_tester(pvalues: PValues, name: str) -> Tester:
    return pvalues if isinstance(pvalues, Tester) else _Plain(pvalues, name)
