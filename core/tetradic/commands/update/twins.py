"""Counterfactuals, by a twin model: the world as it was, beside the world as it would have been."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeVar, cast

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.commands.update.query import Query
from tetradic.commands.update.result import Posteriors, Predictions
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import Graph
from tetradic.models.bayes import BayesNetwork, check_shape
from tetradic.models.linear import LinearModel, Normal, as_number
from tetradic.running import current

R = TypeVar("R", Posteriors, Predictions)


class Twins:
    """Each variable that may change gets a twin, which shares all that is unobserved about it."""

    def __init__(self, model: BayesNetwork | LinearModel, query: Query) -> None:
        if not query.do:
            raise InputError("--counterfactual needs --do, to say what would have been different.")
        graph, self._do = model.graph, query.do
        changed = {*query.do, *(v for name in query.do for v in graph.descendants(name))}
        targets = query.targets or [v for v in query.shown if v in changed and v not in query.do]
        if not targets:
            raise InputError(f"nothing in the model depends on {listed(query.do)}.")
        wanted, mark = {*targets, *query.joint}, "*"
        needed = wanted.union(*map(graph.ancestors, wanted))
        while any(name.endswith(mark) for name in graph.nodes):
            mark += "*"
        twin = {v: v + mark for v in graph.nodes if v in wanted or (v in changed and v in needed)}
        self._names = {copy: name for name, copy in twin.items()}
        self.model = (
            _linear(model, twin, query.do)
            if isinstance(model, LinearModel)
            else _network(model, twin, query.do)
        )
        self.query = query._replace(
            do={}, targets=[twin[v] for v in targets], joint=[twin[v] for v in query.joint]
        )

    def renamed(self, result: R) -> R:
        """The result with each twin under its own variable's name."""

        def keys(figures: Mapping[str, Any] | None) -> Any:
            return figures and {self._names[name]: x for name, x in figures.items()}

        if isinstance(result, Predictions):
            table = cast(Table, result.product.data)
            headers = dict(self._names)
            for copy, figures in result.posteriors.items():
                name = self._names[copy]
                headers[f"SD({copy})"] = f"SD({name})"
                headers |= {f"P({copy}={x})": f"P({name}={x})" for x in figures}
            table = attrs.evolve(table, names=tuple(headers.get(v, v) for v in table.names))
            predictions, posteriors = keys(result.predictions), keys(result.posteriors)
            return attrs.evolve(result, table=table, predictions=predictions, posteriors=posteriors)
        joint = result.joint and result.joint | {
            "variables": [self._names[name] for name in result.joint["variables"]]
        }
        return attrs.evolve(
            result, posteriors=keys(result.posteriors), joint=joint,
            standard_errors=keys(result.standard_errors),
            do=self._do, counterfactual=True, unrolled=None,
        )  # fmt: skip


def _linear(model: LinearModel, twin: Mapping[str, str], do: Mapping[str, object]) -> LinearModel:
    """A twin is its variable, plus the effect of each parent's change."""
    graph, errors = model.graph, list(model.errors)
    coefficients = dict(graph.coefficients)
    for name, copy in twin.items():
        errors.append(Normal(as_number(name, do[name]) if name in do else 0, 0))
        if name not in do:
            coefficients[name, copy] = 1
            for parent in twin.keys() & graph.parents(name):
                slope = graph.coefficients[parent, name]
                coefficients[twin[parent], copy], coefficients[parent, copy] = slope, -slope
    edges = [*coefficients, *((a, "<->", b) for a, b in model.covariances)]
    both = Graph([*graph.nodes, *twin.values()], edges, graph.latents, coefficients)
    return attrs.evolve(model, graph=both, errors=tuple(errors))


def _network(
    model: BayesNetwork, twin: Mapping[str, str], do: Mapping[str, object]
) -> BayesNetwork:
    """A twin keeps its variable's value as often as the two distributions allow."""
    current().warn(
        "A network's tables do not determine counterfactuals. These assume that each variable "
        "keeps its value as often as its table allows (for two values, monotonicity)."
    )
    number = {model.graph.number(v): len(model.names) + i for i, v in enumerate(twin)}
    parents, tables, set_apart = list(model.parents), list(model.tables), model.intervened(do)
    for v in number:
        if model.names[v] in do:
            parents.append(())
            tables.append(set_apart.tables[v])
            continue
        own, table = model.parents[v], model.tables[v]
        moved = [axis for axis, u in enumerate(own) if u in number]
        sizes = [table.shape[axis] for axis in moved]
        check_shape(twin[model.names[v]], [*table.shape[:-1], *sizes, *table.shape[-1:] * 2])
        cells = np.indices([*table.shape[:-1], *sizes], sparse=True)
        after = [
            cells[len(own) + moved.index(a)] if a in moved else cells[a] for a in range(len(own))
        ]
        parents.append((*own, *(number[own[axis]] for axis in moved), v))
        tables.append(_coupling(*np.broadcast_arrays(table[cells[: len(own)]], table[(*after,)])))
    names, levels = (
        (*model.names, *twin.values()),
        (*model.levels, *(model.levels[v] for v in number)),
    )
    return BayesNetwork(names, levels, tuple(parents), tuple(tables), model.latents)


def _coupling(before: Floats, after: Floats) -> Floats:
    """The maximal coupling of two distributions, as P(value after | value before)."""
    shared = np.minimum(before, after)
    stays = np.divide(shared, before, out=np.ones_like(shared), where=before > 0)[..., None]
    gained = (after - shared) / np.maximum((after - shared).sum(axis=-1, keepdims=True), 1e-300)
    return np.asarray(stays * np.eye(before.shape[-1]) + (1 - stays) * gained[..., None, :])
