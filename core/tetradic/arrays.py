"""Array type aliases, and the flat layout in which kernels take lists of lists."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def end_to_end(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    """Lists as a kernel takes them: `starts` and `items`, with list k from `starts[k]` on."""
    starts = np.array([0, *accumulate(map(len, lists))], np.int64)
    return starts, np.array(list(chain.from_iterable(lists)), np.int64)
