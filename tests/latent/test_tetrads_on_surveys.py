"""The default tetrad tests keep their level with gaps and heavy tails."""

import numpy as np
import pytest

from tests.linear.surveys import FOUR, ITEMS, survey
from tetradic.data.table import Table
from tetradic_plugins.tetrad_tests import Polychoric, Wishart


@pytest.mark.study
@pytest.mark.parametrize(
    ("test", "shape"),
    [(Polychoric, {"cuts": FOUR, "gaps": 0.25}), (Wishart, {"gaps": 0.2}), (Wishart, {"tails": 6})],
)
def test_a_vanishing_tetrad_is_rejected_at_about_the_nominal_rate(test, shape):
    p = []
    for seed in range(300):
        table = Table.continuous(ITEMS, survey(seed, effect=0, **shape)[ITEMS].to_numpy())
        p += list(test().bind(table)(np.array([[0, 1, 3, 4], [1, 2, 4, 5], [0, 1, 2, 3]])))
    assert 0.025 <= np.mean(np.less(p, 0.05)) <= 0.08
