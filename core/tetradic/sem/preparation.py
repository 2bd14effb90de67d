"""Turns a graph or a model into a specification, and its estimates into a linear model."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import combinations_with_replacement, compress, product

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.covariance import Covariance, covariance_of
from tetradic.data.encoding import with_indicators
from tetradic.data.sheet import Sheet
from tetradic.data.table import Level, Table
from tetradic.errors import InputError, listed
from tetradic.graph.lags import Lags
from tetradic.graph.mixed import CIRCLE, TAIL, Graph
from tetradic.inputs import Inputs
from tetradic.models.linear import LinearModel, Normal
from tetradic.running import current
from tetradic.sem.ram import Equations
from tetradic.sem.regression import complete_means
from tetradic.sem.specification import Parameter, Specification


def specification_for(model: object, graph: Graph) -> Specification:
    """The model, or else the graph's. The graph says what is latent. A pattern gives a member."""
    if isinstance(model, Specification):
        if graph.nodes != model.graph.nodes or not np.array_equal(graph.pairs, model.graph.pairs):
            raise InputError("there is both a graph and a lavaan model. Leave one out.")
        return model.hiding(graph.latents)
    if not ((graph.marks == CIRCLE).any() or (graph.marks[:, 1] == TAIL).any()):
        return attrs.evolve(Specification.of(graph), notes=graph.notes)
    from tetradic.graph.equivalence.classes import noted_member

    chosen = noted_member(graph)
    arbitrary = chosen.noted("arbitrary")
    return attrs.evolve(Specification.of(chosen), arbitrary=arbitrary, notes=chosen.notes)


def expand_categories(inputs: Inputs) -> Inputs:
    """The same, with indicators in the data and the model for unordered text categories."""
    if not (
        inputs.has_graph and isinstance(inputs.data, Table) and needing_indicators(inputs.data)
    ):
        return inputs
    model, table = expanded(_specified(inputs, inputs.data.names), inputs.data)
    return attrs.evolve(inputs, data=table, graph=model.graph, model=model)


def _specified(inputs: Inputs, columns: Collection[str]) -> Specification:
    specification = specification_for(inputs.model, inputs.main_graph())
    if unmade := [name for name in specification.products if name not in columns]:
        raise InputError(f"only estimate forms products such as {unmade[0]}. Add it as a column.")
    if not specification.measured:
        raise InputError("none of the model's variables is in the data. Check the names.")
    if absent := sorted(set(specification.measured).difference(columns)):
        raise InputError(f"the model needs {listed(absent)}. Do not leave those columns out.")
    return specification


def model_and_data(inputs: Inputs, user: str = "this method") -> tuple[Specification, Covariance]:
    """The specification in some prepared inputs, and the covariances of its variables."""
    specification, data = model_and_numbers(inputs)
    specification.require_covariances(user)
    return specification, covariance_of(data)


def model_and_numbers(inputs: Inputs) -> tuple[Specification, Table | Covariance]:
    """The same with the rows themselves, if there are any, and their categories as numbers."""
    inputs = expand_categories(inputs)
    if not inputs.has_graph or inputs.data is None or isinstance(inputs.data, Sheet):
        raise InputError("this needs a graph or a model, and a table or a covariance matrix.")
    specification = _specified(inputs, inputs.data.names)
    if specification.arbitrary:
        edges = listed(specification.arbitrary)
        current().warn(f"The graph leaves directions open. These were chosen arbitrarily: {edges}.")
    data = inputs.data.as_continuous() if isinstance(inputs.data, Table) else inputs.data
    if isinstance(data, Table) and data.categories:
        specification = attrs.evolve(specification, categories=data.categories)
        current().settings["categories"] = data.categories
    if isinstance(data, Table) and isinstance(inputs.data, Table):
        data = attrs.evolve(data, ordinal=inputs.data.ordinal)
    data = data if isinstance(data, Table) else covariance_of(data)
    return specification, data.select(specification.measured)


def with_values(
    specification: Specification, values: Floats, data: object, means: Floats | None = None
) -> LinearModel:
    """The model with these values. Without `means`, raw data give theirs, and a latent's is 0."""
    equations, graph = Equations(specification), specification.graph
    paths, errors = equations.matrices(values)
    if means is None:
        means = np.zeros(equations.size)
        if isinstance(data, Table):
            means[: equations.measured] = complete_means(data.select(specification.measured))
    index = equations.index
    arrows = {(a, b): float(paths[index[b], index[a]]) for a, c, b in graph.edges if c == "-->"}
    links = {(a, b): float(errors[index[a], index[b]]) for a, c, b in graph.edges if c == "<->"}
    return LinearModel(
        Graph(graph.nodes, graph.edges, graph.latents, arrows, notes=graph.notes),
        tuple(map(Normal, means - paths @ means, np.maximum(errors.diagonal(), 0))),
        links,
        centred=not isinstance(data, Table),
        categories={**_binary(specification, data), **specification.categories},
    )


def _binary(specification: Specification, data: object) -> dict[str, tuple[Level, ...]]:
    """The variables that hold only 0 and 1, whose means are probabilities."""
    if not isinstance(data, Table):
        return {}
    own = [
        v for v in specification.measured if v.rpartition("=")[0] not in specification.categories
    ]
    values = data.select(own).values
    only = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
    return dict.fromkeys(compress(own, only), (0, 1))


def needing_indicators(table: Table) -> list[str]:
    """The text variables with three or more unordered categories. A series takes none."""
    return (
        []
        if table.lags or Lags.named(table.names)
        else [v for v in table.nominal if v in table.worded]
    )


def expanded(model: Specification, table: Table) -> tuple[Specification, Table]:
    """Each such variable becomes indicators, which share its edges and have correlated errors."""
    table = table.select(model.measured)
    design = with_indicators(table, split := needing_indicators(table))
    parts: dict[str, list[str]] = {name: [name] for name in model.latents}
    for column, name in design.sources.items():
        parts.setdefault(name, []).append(column)

    def copies(p: Parameter) -> Iterator[Parameter]:
        if (name := min({p.lhs, p.rhs}.intersection(split), default=None)) is None:
            yield p
            return
        if p.op == "=~" or p.label or p.value:
            raise InputError(
                f"'{name}' has categories without an order, so it cannot measure a latent, or have "
                "a fixed or equal parameter. Give an order with --ordinal, or change the model."
            )
        own = combinations_with_replacement(parts[name], 2)
        for lhs, rhs in own if p.is_variance else product(parts[p.lhs], parts[p.rhs]):
            yield p._replace(lhs=lhs, rhs=rhs)

    return attrs.evolve(
        model,
        measured=design.table.names,
        parameters=tuple(copy for p in model.parameters for copy in copies(p)),
        covariates=tuple(column for name in model.covariates for column in parts[name]),
        notes={
            frozenset(ends): note
            for pair, note in model.notes.items()
            for ends in product(*(parts.get(name, ()) for name in pair))
        },
    ), design.table
