"""The sections that hold each part of the content."""

from collections.abc import Iterator
from typing import Any

from tetradic import Covariance, InputError, Inputs
from tetradic.io.losses import beyond_graph
from tetradic.io.tabular import blocks_of
from tetradic.models.bayes import BayesNetwork
from tetradic_plugins.tetrad_formats.sections import (
    bayesnetwork,
    continuousraw,
    covariance,
    graph,
    knowledge,
    lavaan,
    linearmodel,
    priors,
    raw,
)


def lines(content: Inputs) -> Iterator[str]:
    if content.data is not None:
        yield from _data(content.data)
    if isinstance(content.model, BayesNetwork):
        yield from bayesnetwork.lines(content.model)
    elif content.kind in ("linear", "additive"):
        yield from linearmodel.lines(content.model)
    elif content.kind == "specification":
        yield from graph.lines(content.main_graph())
        if content.data is not None or content.priors or not _is_its_graph(content):
            yield from lavaan.lines(content)
    elif content.model is not None:
        raise InputError(f"a file of sections cannot hold a {content.model.kind}.")
    elif content.graph is not None:
        yield from graph.lines(content.graph)
    if content.knowledge is not None:
        yield from knowledge.lines(content.knowledge)
    if content.priors:
        yield from priors.lines(content.priors)


def _is_its_graph(content: Inputs) -> bool:
    """Several covariates may covary freely in lavaan's syntax, which a graph would deny."""
    return len(content.model.covariates) < 2 and not beyond_graph(content)


def _data(data: Any) -> Iterator[str]:
    if isinstance(data, Covariance):
        yield from covariance.lines(data)
        return
    for number, table in enumerate(blocks_of(data)):
        section = raw if table.kind == "discrete" else continuousraw
        yield from section.lines(table, header=not number)
