"""Which parameters the covariances cannot determine, by the rank of the information matrix."""

import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.errors import listed
from tetradic.sem.discrepancy import tied
from tetradic.sem.ram import Equations
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.start_values import feasible


def unidentified(specification: Specification) -> list[Parameter]:
    """The free parameters that can change together while the implied covariances do not."""
    equations = Equations(specification)
    return named(equations, unidentified_among(equations, np.arange(equations.count)))


def named(equations: Equations, slots: Ints) -> list[Parameter]:
    parameters = equations.specification.parameters
    return [parameters[at] for at in np.flatnonzero(np.isin(equations.slots, slots))]


def unidentified_among(equations: Equations, slots: Ints) -> Ints:
    """Those of some distinct parameters that are not identified, were the others known."""
    if not len(slots) or (equations.plain and not len(equations.joined)):
        return slots[:0]
    # The rank is the same at almost all values. A second try guards against unlucky ones.
    rng = np.random.default_rng(0)
    rows, _, is_path = equations.cells
    factors = np.ones(len(rows))
    parents = np.bincount(rows[is_path], minlength=equations.size)[rows]
    sizes = np.where(
        is_path, np.maximum(parents, 1) ** -0.5, np.where(equations.is_variance, 1, 0.3)
    )
    for _ in range(2):
        signs = np.where(equations.is_variance, 1, rng.choice([-1, 1], len(rows)))
        values = sizes * signs * rng.uniform(0.5, 1, len(rows))
        generic = _with_moderate_constants(equations, values)
        if (point := feasible(generic, values, factors)) is None:
            return slots[:0]
        information = point.information(equations.vectors, equations.vectors)
        information = tied(information, equations.ties(factors))
        slots = slots[undetermined(information[np.ix_(slots, slots)], 1e-12)]
        if not len(slots):
            break
    return slots


def _with_moderate_constants(equations: Equations, values: Floats) -> Equations:
    """A value fixed in the data's units may be so far from 1 as to pass for a loss of rank."""
    specification = equations.specification
    parameters = tuple(
        p._replace(value=float(value)) if p.value and not 0.1 <= abs(p.value) <= 10 else p
        for p, value in zip(specification.parameters, values, strict=True)
    )
    return Equations(Specification(specification.measured, specification.latents, parameters))


def undetermined(information: Floats, tolerance: float) -> Ints:
    """The parameters that take part in a direction without information."""
    diagonal = information.diagonal()
    scale = np.where(diagonal > 1e-24, diagonal, np.inf) ** -0.5
    values, vectors = np.linalg.eigh(information * np.outer(scale, scale))
    return np.flatnonzero((vectors[:, values < tolerance] ** 2).sum(axis=1) > 1e3 * tolerance)


def names_of(equations: Equations, slots: Ints) -> str:
    return listed((parameter.name for parameter in named(equations, slots)), 30)
