"""Gives each latent the direction of most of its indicators."""

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.sem.ram import Equations
from tetradic.sem.specification import Specification
from tetradic.sem.start_values import guessed_moments


def oriented(model: Specification, correlation: Floats) -> Specification:
    """The same model, with a marker of −1 where the default marker is reverse-keyed.

    A latent stays as it is if a label or another fixed value depends on its sign.
    """
    if not model.markers:
        return model
    equations = Equations(model)
    guess, scales = guessed_moments(equations, correlation, np.ones(len(correlation)))
    signs, parameters = np.sign(scales), list(model.parameters)
    stated = [p for p in model.parameters if p.place not in model.markers and not p.is_variance]
    stated += [*model.mean_structure, *(p for own in model.by_group.values() for p in own)]
    pinned = {name for p in stated if p.label or p.value for name in (p.lhs, p.rhs)}
    paths, effects = equations.paths_by(equations.cells.columns), equations.cells.rows
    markers = {p.edge.a: at for at, p in enumerate(parameters) if p.place in model.markers}
    for latent, at in sorted(
        markers.items(), key=lambda item: effects[item[1]] >= len(correlation)
    ):
        if parameters[at].value != 1:
            continue
        own = equations.index[latent]
        loadings = [k for k in paths[own] if parameters[k].op == parameters[at].op]
        keys = np.sign(guess[own]) * signs
        signs[own] = keys[effects[at]]
        free = latent not in pinned and not parameters[at].label
        if free and signs[own] * keys[effects[loadings]].sum() < 0:
            parameters[at], signs[own] = parameters[at]._replace(value=-1.0), -signs[own]
    return attrs.evolve(model, parameters=tuple(parameters))
