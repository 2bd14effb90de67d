"""Fits a model, and refuses or flags whatever is not a proper fit."""

import numpy as np

from tetradic import InputError, Inputs
from tetradic.errors import listed
from tetradic.running import current
from tetradic.sem.fitting import Fit, fit
from tetradic.sem.identification import names_of, undetermined, unidentified_among
from tetradic.sem.preparation import model_and_data

_RESTARTS = 8
_LARGE = 500
"""A model with more parameters is restarted only once."""


def checked_fit(inputs: Inputs) -> Fit:
    run = current()
    if inputs.priors:
        run.warn("Maximum likelihood ignores the priors. To use them, add --estimator gibbs.")
    specification, covariance = model_and_data(inputs)
    restarts = _RESTARTS if len(specification.parameters) <= _LARGE else 1
    found = fit(specification, covariance, restarts=restarts)
    if not (found.converged and found.identified):
        raise InputError(_failure(found) if run.finished else "stopped before the fit converged.")
    if not found.admissible:
        run.warn(f"This is not a valid fit: {impropriety(found)}")
    return found


def impropriety(found: Fit) -> str:
    what = (
        f"the variance estimated for {listed(found.negative)} is negative"
        if found.negative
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
