"""What the result of estimate offers, whichever built-in estimator made it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tetradic.results import Result

if TYPE_CHECKING:
    from tetradic.arrays import Floats
    from tetradic.graph.mixed import Edge, Graph


class ParameterEstimate:
    """A row of the parameter table, named as in lavaan. Each estimator adds its own columns."""

    __slots__ = ()

    lhs: str
    op: str
    rhs: str
    estimate: float
    se: float
    fixed: bool

    if TYPE_CHECKING:

        def __getattr__(self, column: str) -> Any: ...


class EstimateResult(Result):
    """Each estimator's result derives from this, and has the members that apply to its model."""

    __slots__ = ()

    graph: Graph
    arbitrary: tuple[Edge, ...]
    """The edges that the graph left undirected, with the direction that was chosen."""
    fit: Any
    """The measures of fit."""

    parameters: Sequence[ParameterEstimate]
    """Of a linear model."""
    admissible: bool
    """By maximum likelihood: whether its variances and correlations are possible."""
    residuals: Mapping[str, Any]
    modification_indices: Sequence[Any] | None
    r2: Sequence[Any]
    scales: Sequence[Any]
    """Each latent's alpha, omega, average variance extracted and reverse-keyed items."""
    comparisons: Sequence[Any]
    """The steps of invariance, or two nested models, each tested against the one before."""
    draws: Mapping[str, Floats]
    """By Gibbs sampling: each parameter's draws, a row to a chain."""
    mixed: bool
    finished: bool
    tables: Mapping[str, Any]
    """Of a Bayes network."""
    unseen: Mapping[str, int]
