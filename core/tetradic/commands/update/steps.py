"""The steps of Update: a query or a table of cases, put to a model or to its twin."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import attrs
import numpy as np

from tetradic.commands.update.query import Query
from tetradic.commands.update.result import Posteriors, Predictions
from tetradic.data.encoding import indicator_name
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.uncertain_directions import arbitrary_for
from tetradic.models.bayes import BayesNetwork
from tetradic.models.linear import LinearModel
from tetradic.running import current

Fitted: TypeAlias = BayesNetwork | LinearModel
Answer: TypeAlias = Callable[[Fitted, Query], Any]


def answered(answer: Answer, counterfactual: bool, model: Fitted, query: Query) -> Any:
    """What `answer` gives, in the twin model for a counterfactual."""
    if not counterfactual:
        return _as_probabilities(answer(model, query), model)
    from tetradic.commands.update.twins import Twins

    twins = Twins(model, query)
    return _as_probabilities(twins.renamed(answer(twins.model, twins.query)), model)


def refuse_arbitrary(model: Fitted, query: Query, outcomes: list[str]) -> None:
    if edges := arbitrary_for(model.graph, query.do, outcomes):
        raise InputError(
            f"the answer depends on directions that were chosen arbitrarily: {listed(edges)}. "
            "Settle them with knowledge and fit again, or use `effect` for each possibility."
        )


def in_each_direction(answer: Answer, model: Fitted, query: Query) -> Posteriors:
    """What rests on an arbitrary direction is given for each possibility, and not as one figure."""
    graph, seen = model.graph, [*query.evidence]
    result: Posteriors = answer(model, query)
    if not arbitrary_for(graph, query.do, [*result.posteriors, *query.joint, *seen]):
        return result
    from tetradic.commands.update.directions import equivalents

    names = [v for v in result.posteriors if v not in query.do]
    unsettled = [v for v in names if arbitrary_for(graph, query.do, [v, *seen])]
    asked, possibilities = query._replace(targets=unsettled or names), []
    for assuming, other in equivalents(model, query.do):
        found = answer(other, asked)
        possibilities.append(
            {"assuming": assuming, "posteriors": found.posteriors, "joint": found.joint}
        )
    if not possibilities:
        refuse_arbitrary(
            model, query, [*query.targets, *query.joint, *seen] if unsettled != names else names
        )
        current().warn(f"So no figure is given for {listed(unsettled)}.")

    def settled(figures: dict[str, Any] | None) -> Any:
        return figures and {v: x for v, x in figures.items() if v not in unsettled}

    return attrs.evolve(
        result, posteriors=settled(result.posteriors), possibilities=possibilities,
        standard_errors=settled(result.standard_errors),
        joint=None if arbitrary_for(graph, query.do, [*query.joint, *seen]) else result.joint,
    )  # fmt: skip


def _as_probabilities(result: Posteriors | Predictions, model: Fitted) -> Posteriors | Predictions:
    """A linear model's mean of a 0/1 variable is a probability, so it is cut to that range."""
    if not isinstance(model, LinearModel) or not model.categories:
        return result
    posteriors: dict[str, Any] = dict(result.posteriors)
    for name, levels in model.categories.items():
        own = [name] * (len(levels) == 2) + [indicator_name(name, level) for level in levels]
        if own := [v for v in own if v in posteriors]:
            means = np.array([posteriors[v]["mean"] for v in own])
            cut = means.clip(0, 1) / np.maximum(means.clip(0, 1).sum(axis=0), 1)
            if (np.abs(cut - means) > 1e-9).any():
                current().warn(
                    f"The linear model puts the probability of '{name}' outside 0 to 1, so it "
                    "was cut to that range. Do not rely on figures near the ends."
                )
            for v, mean in zip(own, cut, strict=True):
                posteriors[v] = posteriors[v] | {"mean": mean if mean.ndim else float(mean)}
    if isinstance(result, Posteriors):
        return attrs.evolve(result, posteriors=posteriors)
    table, likely = cast(Table, result.product.data), {v: p["mean"] for v, p in posteriors.items()}
    numbers = table.numbers.copy()
    for name, mean in likely.items():
        numbers[:, table.places[table.names.index(name)]] = mean
    table = attrs.evolve(table, numbers=numbers)
    return attrs.evolve(result, posteriors=posteriors, predictions=likely, table=table)
