"""Fits a model, and refuses or flags whatever is not a proper fit."""

import numpy as np

from tetradic import Covariance, InputError
from tetradic.errors import listed
from tetradic.running import current
from tetradic.sem.fitting import Fit, fit
from tetradic.sem.identification import names_of, undetermined, unidentified_among
from tetradic.sem.regression import correlation_root
from tetradic.sem.signs import oriented
from tetradic.sem.specification import Specification

_RESTARTS = 8
_LARGE = 500
"""A model with more parameters is restarted only once."""


def checked_fit(model: Specification, covariance: Covariance) -> Fit:
    """Maximum likelihood from one covariance matrix."""
    if model.markers:
        correlation_root(covariance)
    restarts = _RESTARTS if len(model.parameters) <= _LARGE else 1
    found = fit(oriented(model, covariance.correlation), covariance, restarts=restarts)
    if not (found.converged and found.identified):
        stopped = "stopped before the fit converged."
        raise InputError(_failure(found) if current().finished else stopped)
    return found


def impropriety(negative: list[str]) -> str:
    what = (
        f"the variance estimated for {listed(negative)} is negative"
        if negative
        else "the estimated errors have correlations that no variables can have"
    )
    return f"{what}. The model may be wrong, or the sample too small."


def _failure(found: Fit) -> str:
    equations = found.scaled.equations
    if len(slots := unidentified_among(equations, np.arange(equations.count))):
        return (
            f"the model is not identified: no data could determine {names_of(equations, slots)}. "
            "Fix or remove one of these, add indicators, or give priors and use --estimator gibbs."
        )
    slots = undetermined(found.information, 1e-7)
    lost = f" These data do not determine {names_of(equations, slots)}." if len(slots) else ""
    what = "the estimates are not unique" if found.converged else "the fit did not converge"
    return f"{what}.{lost} Simplify the model, or give priors and use --estimator gibbs."
