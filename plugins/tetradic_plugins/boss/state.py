"""The arrays that the kernels of the order search work on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Bools, Floats, Ints


class Store(NamedTuple):
    """The families that have been scored, found by a hash that is the XOR of their members'."""

    salts: Ints
    table: Ints
    keys: Ints
    scores: Floats
    spans: Ints
    """Where a family's parents and wanted parents lie in `items`; the parent to drop, if any."""
    items: Ints
    worth: NDArray[np.float32]
    """Ranks the wanted parents. Single precision keeps rounding error from breaking ties."""
    gains: Floats
    fixed: Bools
    """[effect, cause]: whether knowledge requires or forbids the edge."""
    most_parents: int
    tolerance: float


class Chain(NamedTuple):
    """An order, with each variable's family among those before it."""

    order: Ints
    place: Ints
    family: Ints
    best: Ints
    """The order and the families to return to if a kick does not pay."""
    touches: Bools
    """[u, v]: whether v's family has or wants u."""
    queue: Ints
    waiting: Bools
    marks: Ints
    """Holds a family's number at each variable that it has or wants."""
    trail: Ints
    """For each place tried: the moving variable's family, and that of the one it passed."""
    totals: Floats
    """For each place tried, the gain. While the order is first built, each starting score."""
    counts: Ints
    given: Bools
    """[effect, cause]: the parents to start from."""
    tiers: Floats
    slack: int
    """A variable is moved no further once that has added this many edges more than it had."""
