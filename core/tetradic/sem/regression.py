"""Least squares from a covariance matrix."""

from collections.abc import Sequence

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError

# A variable with less of its variance left than this is a linear function of others.
_COLLINEAR = 1e-12
_WIDEST_UNIT = 1e70  # the variance of a variance's estimate has its fourth power


def check_units(names: Sequence[str], deviations: Floats) -> None:
    """Refuse a variable whose variance, or that estimate's, is beyond the range of floats."""
    for name, deviation in zip(names, deviations.tolist(), strict=True):
        if not 1 / _WIDEST_UNIT < deviation < _WIDEST_UNIT:
            raise InputError(
                f"'{name}' has a standard deviation of {deviation:.2g}, which is too far from 1 "
                "to compute with. Rescale it by a power of ten."
            )


@attrs.frozen(eq=False)
class Regression:
    coefficients: Floats
    covariance: Floats
    """Of the coefficients."""
    df: int
    r2: float
    residual_variance: float

    @property
    def errors(self) -> Floats:
        return np.sqrt(self.covariance.diagonal())

    @property
    def t(self) -> Floats:
        return self.coefficients / self.errors

    @property
    def p(self) -> Floats:
        return two_sided(self.t, self.df)


def two_sided(t: Floats, df: int) -> Floats:
    from scipy.special import stdtr

    return np.asarray(2 * stdtr(df, -np.abs(t)), np.float64)


def least_squares(covariance: Covariance, target: str, regressors: Sequence[str]) -> Regression:
    """The regression with an intercept, on N − k − 1 degrees of freedom."""
    chosen = covariance.select([*regressors, target])
    root = correlation_root(chosen)
    n, df = covariance.n, covariance.n - len(regressors) - 1
    units = chosen.deviations[-1] / chosen.deviations[:-1]
    inverse = np.linalg.inv(root[:-1, :-1]) * units
    unexplained = float(root[-1, -1]) ** 2
    return Regression(
        coefficients=root[-1, :-1] @ inverse,
        covariance=inverse.T @ inverse * (unexplained / df),
        df=df,
        r2=1 - unexplained,
        residual_variance=unexplained * float(chosen.deviations[-1]) ** 2 * (n - 1) / df,
    )


def complete_means(table: Table) -> Floats:
    """The means over the rows without gaps, from which the covariances come too."""
    return table.take(np.flatnonzero(table.whole_rows)).moments[0]


def correlation_root(covariance: Covariance) -> Floats:
    """The Cholesky factor of the correlations, or an error that names a redundant variable."""
    names, matrix = covariance.names, covariance.correlation
    if covariance.n <= len(names):
        raise InputError(
            f"{covariance.n} cases are too few for {len(names)} variables. Use fewer variables."
        )
    if not covariance.deviations.all():
        constant = names[int(covariance.deviations.argmin())]
        raise InputError(f"'{constant}' is constant in the rows that are used. Leave it out.")
    check_units(names, covariance.deviations)
    if (root := _root(matrix)) is not None:
        return root
    good, bad = 1, len(names)
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if _root(matrix[:middle, :middle]) is None else (middle, bad)
    raise InputError(f"'{names[good]}' is a linear function of other variables. Leave one out.")


def _root(matrix: Floats) -> Floats | None:
    try:
        root = np.linalg.cholesky(matrix).astype(np.float64, copy=False)
    except np.linalg.LinAlgError:
        return None
    return root if root.diagonal().min(initial=1) ** 2 > _COLLINEAR else None
