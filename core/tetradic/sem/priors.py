"""Priors for the parameters of a linear model."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from tetradic.errors import InputError, unknown
from tetradic.sem.specification import Parameter, Specification

GROUPS = ("coefficients", "variances", "covariances")


class Prior(NamedTuple):
    """A normal distribution cut to an interval. With an infinite `sd` it is flat."""

    mean: float = 0.0
    sd: float = math.inf
    low: float = -math.inf
    high: float = math.inf

    @property
    def proper(self) -> bool:
        return self.sd < math.inf or self.high - self.low < math.inf


class PriorLine(NamedTuple):
    target: Parameter | str
    """A parameter, a label, or one of the groups."""
    prior: Prior
    where: str = ""


def priors_of(specification: Specification, lines: Sequence[PriorLine]) -> list[Prior]:
    """The prior of each distinct free parameter: its own, else its group's, else a flat one."""
    by_place = {parameter.place: parameter for parameter in specification.parameters}
    by_label = {p.label: p for p in specification.parameters if p.label}
    own: dict[object, PriorLine] = {}
    shared: dict[object, PriorLine] = {}
    for line in lines:
        target, _, where = line
        if isinstance(target, str) and target.lower() in GROUPS and target not in by_label:
            earlier = shared.setdefault(target.lower(), line)
        else:
            found = by_label.get(target) if isinstance(target, str) else by_place.get(target.place)
            name = target if isinstance(target, str) else target.name
            if found is None:
                known = [*(p.name for p in by_place.values()), *by_label, *GROUPS]
                raise unknown("parameter", name, known, where)
            if found.value is not None:
                raise InputError(f"{name} is fixed at {found.value:g}. Remove its prior.", where)
            earlier = own.setdefault(found.identity, line)
        if earlier is not line:
            raise InputError(f"there is a prior for this already, at {earlier.where}.", where)

    priors: dict[object, Prior] = {}
    for parameter in specification.parameters:
        if parameter.value is None:
            key = parameter.identity
            group = GROUPS[0 if parameter.is_path else 1 if parameter.is_variance else 2]
            _, prior, where = own.get(key) or shared.get(group) or PriorLine("", Prior())
            prior = priors.setdefault(key, prior)
            if parameter.is_variance:
                if prior.high <= 0:
                    raise InputError(f"{parameter.name} is a variance, and so above 0.", where)
                priors[key] = prior._replace(low=max(prior.low, 0.0))
    return list(priors.values())
