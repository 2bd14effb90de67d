"""What is known of which variable causes which, directly or not, kept free of contradictions."""

import numpy as np

from tetradic.arrays import Ints
from tetradic.graph.marks import ARROW, CIRCLE, TAIL


class Ancestry:
    """Matrices are indexed [cause, effect]. Each variable counts as its own cause."""

    def __init__(self, size: int) -> None:
        self.causes, self.cannot = np.eye(size, dtype=bool), np.zeros((size, size), bool)

    def mark(self, a: int, b: int) -> int:
        """The mark at b, on an edge with a."""
        return TAIL if self.causes[b, a] else ARROW if self.cannot[b, a] else CIRCLE

    def affirm(self, cause: int, effect: int) -> bool:
        """Record that one causes the other, with all that follows. False if it cannot."""
        if self.cannot[cause, effect]:
            return False
        if not self.causes[cause, effect]:
            above, below = self._above(cause), self._below(effect)
            self.causes[np.ix_(above, below)] = True
            self.cannot[below] |= self.cannot[cause]
            self.cannot[:, above] |= self.cannot[:, [effect]]
        return True

    def deny(self, cause: int, effect: int) -> bool:
        """Record that one does not cause the other. False if it does."""
        if self.causes[cause, effect]:
            return False
        self.cannot[np.ix_(self._below(cause), self._above(effect))] = True
        return True

    def _above(self, v: int) -> Ints:
        return np.flatnonzero(self.causes[:, v])

    def _below(self, v: int) -> Ints:
        return np.flatnonzero(self.causes[v])
