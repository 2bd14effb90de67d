"""Answers one query of a model."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from tetradic.arrays import Floats
from tetradic.commands.assignments import assignments
from tetradic.commands.direction_warnings import warn_of_directions
from tetradic.commands.update.result import Posteriors
from tetradic.errors import InputError, listed
from tetradic.graph.traversal import reach
from tetradic.models.bayes import BayesNetwork
from tetradic.models.conditioning import Conditional
from tetradic.models.dynamic import rewound, unroll
from tetradic.models.junction import JunctionTree, TooLargeError, check_joint, impossible, labelled
from tetradic.models.linear import CENTRED, LinearModel, Normal, as_number
from tetradic.options import Names, as_names
from tetradic.running import current

_CHEAP_CELLS = 2**22
"""A larger tree is worth fitting to the query, and not worth keeping."""


class Query(NamedTuple):
    evidence: dict[str, object]
    do: dict[str, object]
    targets: list[str]
    joint: list[str]
    shown: Sequence[str]
    """The variables to report on if no target is named."""


def pose_query(
    model: BayesNetwork | LinearModel,
    steps: int | None,
    evidence: Any,
    do: Any,
    target: Names,
    joint: Names,
    counterfactual: bool,
) -> tuple[BayesNetwork | LinearModel, Query]:
    """The checked query, and the model to put it to."""
    lags = model.graph.lags
    if steps is not None:
        model = unroll(model, steps)
    seen, fixed = assignments(evidence, model), assignments(do, model)
    targets, together = (list(dict.fromkeys(as_names(names))) for names in (target, joint))
    query = Query(seen, fixed, targets, together, model.names)
    for name in (*seen, *fixed, *targets, *together):
        model.graph.number(name)
    if both := [name for name in seen if name in fixed and not counterfactual]:
        raise InputError(
            f"'{both[0]}' is both observed and set. Keep one, or add --counterfactual."
        )
    # The start of a dynamic model holds associations, which say nothing about interventions.
    if back := max(map(lags.lag, fixed), default=0):
        if steps is not None:
            raise InputError("with --steps, set a variable from t0 on, not one of the start.")
        model = rewound(model, back)
    if fixed:
        warn_of_directions(model.graph, fixed, [*(targets or query.shown), *together, *seen])
    if isinstance(model, LinearModel) and model.centred:
        current().warn(f"{CENTRED} Give and read all values that way.")
    return model, query


def posteriors(
    model: BayesNetwork | LinearModel, query: Query, samples: int | None, seed: int, unrolled: bool
) -> Posteriors:
    if isinstance(model, LinearModel):
        fields = _normal(model, query)
    else:
        fields = _exact(model, query) if samples is None else _weighted(model, query, samples, seed)
    return Posteriors(
        evidence=query.evidence, do=query.do, unrolled=model if unrolled else None, **fields
    )


def ancestral_part(network: BayesNetwork, names: Iterable[str]) -> BayesNetwork:
    """The network of some variables and their ancestors. The rest cannot bear on them."""
    kept = sorted(reach(map(network.graph.number, names), network.parents.__getitem__))
    if len(kept) == len(network.names):
        return network
    number = {v: i for i, v in enumerate(kept)}
    return BayesNetwork(
        tuple(network.names[v] for v in kept),
        tuple(network.levels[v] for v in kept),
        tuple(tuple(number[u] for u in network.parents[v]) for v in kept),
        tuple(network.tables[v] for v in kept),
    )


@lru_cache(maxsize=4)
def _general_tree(network: BayesNetwork) -> JunctionTree | None:
    try:
        return JunctionTree(network, most_cells=_CHEAP_CELLS)
    except TooLargeError:
        return None


def _exact(network: BayesNetwork, query: Query) -> dict[str, Any]:
    fixed, names = query.evidence | query.do, query.targets or query.shown
    tree = None if query.joint else _general_tree(network)
    if tree is None:
        network = ancestral_part(network.intervened(query.do), [*names, *query.joint, *fixed])
        number = network.graph.number
        observed = {number(name) for name in fixed}
        tree = JunctionTree(network, observed, list(map(number, query.joint)))
    number, case = network.graph.number, tree.case(fixed)
    targets, do = list(map(number, names)), list(map(number, query.do))
    log, p = tree.infer(case, targets, do)
    if log[0] == -math.inf:
        raise impossible(query.evidence)
    fields = {"posteriors": labelled(network, targets, p[0]), "log_evidence": float(log[0])}
    if query.joint:
        fields["joint"] = _joint_rows(network, query.joint, p=tree.joint(case, do))
    return fields


def _weighted(network: BayesNetwork, query: Query, samples: int, seed: int) -> dict[str, Any]:
    from tetradic.models.likelihood_weighting import weigh

    names = query.targets or query.shown
    network = ancestral_part(network.intervened(query.do), [*names, *query.joint, *query.evidence])
    number = network.graph.number
    evidence = {number(name): network.code(name, value) for name, value in query.evidence.items()}
    targets, joint = list(map(number, names)), list(map(number, query.joint))
    check_joint(network, joint)
    found = weigh(network, evidence, [[v] for v in targets] + [joint] * bool(joint), samples, seed)
    fields = {
        "posteriors": labelled(network, targets, np.concatenate(found.tables)),
        "standard_errors": labelled(network, targets, np.concatenate(found.errors)),
        "log_evidence": found.log_probability,
        "effective_samples": found.effective,
    }
    if joint:
        fields["joint"] = _joint_rows(network, query.joint, p=found.tables[-1], se=found.errors[-1])
    return fields


def _joint_rows(network: BayesNetwork, names: list[str], **figures: Floats) -> dict[str, Any]:
    cells = product(*(map(str, network.levels[network.graph.number(name)]) for name in names))
    numbers = zip(*(array.ravel().tolist() for array in figures.values()), strict=True)
    rows = [
        {"values": list(cell), **dict(zip(figures, row, strict=True))}
        for cell, row in zip(cells, numbers, strict=True)
    ]
    return {"variables": names, "rows": rows}


def _normal(model: LinearModel, query: Query) -> dict[str, Any]:
    model, number = model.intervened(query.do) if query.do else model, model.graph.number
    warn_unless_normal(model, query.evidence)
    names = query.targets or query.shown
    case = np.array([[as_number(name, value) for name, value in query.evidence.items()]])
    wanted = [number(name) for name in (*names, *query.joint)]
    conditional = Conditional(model, list(map(number, query.evidence)), wanted)
    means, variances, possible = conditional.margins(case)
    if not possible[0]:
        raise impossible(query.evidence, "Check it against the variables that have no error.")
    size, mean, sd = len(names), means[0].tolist(), np.sqrt(variances).tolist()
    fields: dict[str, Any] = {
        "posteriors": {name: {"mean": mean[i], "sd": sd[i]} for i, name in enumerate(names)}
    }
    if query.joint:
        block = conditional.covariance(slice(size, None)).tolist()
        fields["joint"] = {"variables": query.joint, "mean": mean[size:], "covariance": block}
    return fields


def warn_unless_normal(model: LinearModel, observed: Collection[str]) -> None:
    other = [n for n, e in zip(model.names, model.errors, strict=True) if not isinstance(e, Normal)]
    if other and observed:
        current().warn(
            f"The errors of {listed(other)} are not normal, so these are best linear predictions, "
            "not exact posteriors."
        )
