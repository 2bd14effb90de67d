"""The sample moments that a model is fitted to, in units in which every variance is near 1."""

from __future__ import annotations

import numpy as np

from tetradic.data.covariance import Covariance
from tetradic.errors import InputError
from tetradic.sem import start_values
from tetradic.sem.discrepancy import Point
from tetradic.sem.ram import Equations
from tetradic.sem.regression import correlation_root
from tetradic.sem.specification import Specification

MOST_PARAMETERS = 3000
"""Except in a DAG without latents, which needs no matrix of that size."""


class Scaled:
    """A model and its data, with each variable divided by its scale."""

    def __init__(self, specification: Specification, covariance: Covariance) -> None:
        covariance = covariance.select(specification.measured)
        self.equations = equations = Equations(specification)
        self.n, self.sample = covariance.n, covariance.correlation
        root = correlation_root(covariance)
        self.log_determinant = 2 * float(np.log(root.diagonal()).sum())
        self.is_dag = equations.plain and not len(equations.joined)
        if equations.count > MOST_PARAMETERS and not self.is_dag:
            raise InputError(
                f"the model has {equations.count:,} free parameters, and the limit is "
                f"{MOST_PARAMETERS:,}. Fit a part of it."
            )
        self.guess, self.scales = start_values.guessed_moments(
            equations, self.sample, covariance.deviations
        )
        self.factors = equations.cells.factors(self.scales)
        self.ties = equations.ties(self.factors)

    def start(self) -> Point:
        values = start_values.regressed(self.equations, self.guess)
        if (point := start_values.feasible(self.equations, values, self.factors)) is None:
            raise InputError("the fixed values imply an impossible covariance matrix. Free some.")
        return point
