"""Minimises the discrepancy by Fisher scoring, with Newton's steps to finish."""

import numpy as np

from tetradic.arrays import Floats
from tetradic.running import current
from tetradic.sem.ram import Equations, Point, gradient, point_at, tied

MOST_ITERATIONS = 200

# Steps that must be halved again and again mean that some estimate is running away.
_MOST_HALVINGS = 150

# Sizes of the fall in the discrepancy that a step predicts. They do not depend on any units.
_NEAR = 0.2
_ROUNDING = 1e-9
_CONVERGED = 1e-13

# Keeps a singular information matrix solvable.
_RIDGE = 1e-11


def descend(
    equations: Equations, sample: Floats, point: Point, ties: Floats | None
) -> tuple[Point, bool]:
    """The last point, and whether it is a minimum."""
    vectors, run = equations.vectors, current()
    level = point.discrepancy(sample)
    fall, halved = np.inf, 0
    for _ in range(MOST_ITERATIONS):
        misfit = point.misfit(sample)
        slope = gradient(misfit, vectors)
        slope = slope if ties is None else slope @ ties
        hessian = tied(point.information(vectors, vectors), ties)
        diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
        diagonal += _RIDGE * diagonal + 1e-30
        if fall < _NEAR:
            hessian = _if_definite(hessian + tied(point.curvature(misfit, vectors), ties), hessian)
        try:
            step = np.linalg.solve(hessian, slope)
        except np.linalg.LinAlgError:
            break
        fall = float(step @ slope)
        if abs(fall) < _CONVERGED:
            return point, True
        if not 0 < fall < np.inf or halved > _MOST_HALVINGS or run.expired():
            break
        step = step if ties is None else ties @ step
        for halvings in range(30):
            share = 0.5**halvings
            values = point.values.copy()
            values[equations.free] -= share * step
            if (trial := point_at(equations, values)) is not None:
                reached = trial.discrepancy(sample)
                if reached <= level - 0.1 * share * fall or fall < _ROUNDING:
                    break
        else:
            break
        assert trial is not None
        point, level, halved = trial, reached, halved + halvings
    return point, False


def _if_definite(matrix: Floats, otherwise: Floats) -> Floats:
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return otherwise
    return matrix
