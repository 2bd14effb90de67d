"""Wilks's Λ, with Bartlett's small-sample correction."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic_plugins.fisher_z.regressions import Regressions, RegressionTester


class WilksTester(RegressionTester):
    statistic = "χ²"

    def chi2(self, found: Regressions) -> tuple[Floats, Floats]:
        ranks = found.x_rank + found.y_rank
        statistic = ((ranks + 1) / 2 - found.freedom) * np.log(found.wilks)
        return statistic, found.x_rank * found.y_rank * (found.freedom > ranks)

    def statistics(self, queries: Ints) -> Floats:
        statistic, df = self.chi2(self.regress(queries))
        return np.where(df, statistic, np.nan)
