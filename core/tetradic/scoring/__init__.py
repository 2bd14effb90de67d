"""What scores and searches by score share."""

from __future__ import annotations

import math


def penalties(penalty: float | None, n: float, size: int) -> tuple[float, float]:
    """What each parameter costs, and what each edge costs besides, in log-likelihood."""
    each = math.log(max(n, 2)) / 2
    return (each, math.log(size)) if penalty is None else (penalty * each, 0.0)
