"""Standard errors of maximum-likelihood estimates, from the expected information."""

import math

import numpy as np

from tetradic.arrays import Floats
from tetradic.sem.discrepancy import Point
from tetradic.sem.moments import Scaled

_MOST_INFLATION = 1e9  # beyond this variance inflation, the information counts as singular


def inverse_information(information: Floats, ties: Floats | None) -> Floats | None:
    """Over all the free parameters, equal ones included. None if the information is singular."""
    try:
        inverse = np.asarray(np.linalg.inv(information), np.float64)
    except np.linalg.LinAlgError:
        return None
    inflation = inverse.diagonal() * information.diagonal()
    if not ((inflation > 0.5) & (inflation < _MOST_INFLATION)).all():
        return None
    return inverse if ties is None else ties @ inverse @ ties.T


def from_information(scaled: Scaled, inverse: Floats | None) -> Floats:
    """Each parameter's error: 0 if it is fixed, and NaN if the model is not identified."""
    variances = np.zeros(len(scaled.factors))
    variances[scaled.equations.free] = math.nan if inverse is None else 2 * inverse.diagonal()
    return _in_data_units(scaled, variances)


def from_regressions(scaled: Scaled, point: Point) -> Floats:
    """The same for a DAG, whose information has one block for each equation."""
    variances = 2 * point.values**2
    for effect, paths in scaled.equations.paths_into.items():
        parents = scaled.equations.cells.columns[paths]
        inverse = np.linalg.inv(point.implied[parents[:, None], parents])
        variances[paths] = point.errors[effect, effect] * inverse.diagonal()
    return _in_data_units(scaled, variances)


def _in_data_units(scaled: Scaled, variances: Floats) -> Floats:
    return np.sqrt(variances / (scaled.n - 1)) / np.abs(scaled.factors)
