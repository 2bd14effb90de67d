"""The sections that hold each part of the content."""

from collections.abc import Iterator
from typing import Any

from tetradic import Covariance, InputError, Inputs
from tetradic.io.tabular import blocks_of
from tetradic.models.bayes import BayesNetwork
from tetradic.models.linear import LinearModel
from tetradic_plugins.tetrad_formats.sections import (
    bayesnetwork,
    continuousraw,
    covariance,
    graph,
    knowledge,
    linearmodel,
    raw,
)


def lines(content: Inputs) -> Iterator[str]:
    if content.data is not None:
        yield from _data(content.data)
    if isinstance(content.model, BayesNetwork):
        yield from bayesnetwork.lines(content.model)
    elif isinstance(content.model, LinearModel):
        yield from linearmodel.lines(content.model)
    elif content.model is not None:
        raise InputError(f"a file of sections cannot hold a {content.model.kind}.")
    elif content.graph is not None:
        yield from graph.lines(content.graph)
    if content.knowledge is not None:
        yield from knowledge.lines(content.knowledge)


def _data(data: Any) -> Iterator[str]:
    if isinstance(data, Covariance):
        yield from covariance.lines(data)
        return
    for number, table in enumerate(blocks_of(data)):
        section = raw if table.kind == "discrete" else continuousraw
        yield from section.lines(table, header=not number)
