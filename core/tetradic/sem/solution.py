"""One group's estimates in the data's units, and what a paper derives from them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Level
from tetradic.sem.fitting import Fit
from tetradic.sem.specification import Parameter


class Solution(NamedTuple):
    group: Level | None
    parameters: tuple[Parameter, ...]
    estimates: Floats
    errors: Floats
    standardised: Floats
    implied: Floats
    """The covariances of all variables, measured ones first."""
    means: Floats | None
    """Their means, if the model has any."""
    residuals: Floats
    """Sample less implied covariances, divided by the `deviations`."""
    deviations: Floats
    scores: Floats
    """The covariances of the measured variables' own values, even if they are ordinal."""

    @classmethod
    def of(cls, found: Fit) -> Solution:
        deviations = found.scaled.scales[: len(found.scaled.sample)]
        return cls(
            None, found.specification.parameters, found.estimates, found.errors, found.standardised,
            found.implied, None, found.residuals, deviations,
            found.scaled.sample * np.outer(deviations, deviations),
        )  # fmt: skip


@attrs.frozen
class Explained:
    variable: str
    group: Level | None
    r2: float


@attrs.frozen
class Scale:
    """The reliability of the sum of a latent's items, once the reversed ones are turned round."""

    latent: str
    group: Level | None
    items: tuple[str, ...]
    reversed: tuple[str, ...]
    alpha: float
    omega: float
    ave: float
    """The average variance extracted: the mean of the squared standardised loadings."""


def explained(solution: Solution) -> Iterator[Explained]:
    effects = {p.edge.b for p in solution.parameters if p.is_path and p.value != 0}
    for p, share in zip(solution.parameters, solution.standardised.tolist(), strict=True):
        if p.is_variance and p.lhs in effects:
            yield Explained(p.lhs, solution.group, 1 - share)


def scales(solution: Solution, index: Mapping[str, int]) -> Iterator[Scale]:
    """For each latent with a free loading and several items. `index` numbers the variables."""
    loadings: dict[str, list[int]] = {}
    for at, p in enumerate(solution.parameters):
        if p.op == "=~" and p.value != 0 and index[p.rhs] < len(solution.scores):
            loadings.setdefault(p.lhs, []).append(at)
    for latent, own in loadings.items():
        if len(own) < 2 or not any(solution.parameters[at].value is None for at in own):
            continue
        items = tuple(solution.parameters[at].rhs for at in own)
        values, block = solution.estimates[own], np.ix_(*[[index[item] for item in items]] * 2)
        keys, scores = np.where(values < 0, -1.0, 1.0), solution.scores[block]
        common = (keys @ values) ** 2 * solution.implied[index[latent], index[latent]]
        yield Scale(
            latent,
            solution.group,
            items,
            reversed=tuple(item for item, key in zip(items, keys, strict=True) if key < 0),
            alpha=float(len(own) / (len(own) - 1) * (1 - scores.trace() / (keys @ scores @ keys))),
            omega=float(common / (keys @ solution.implied[block] @ keys)),
            ave=float((solution.standardised[own] ** 2).mean()),
        )
