"""Counts each family's table, completing the counts by EM where values are missing."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.distinct import distinct_rows
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.graph.equivalence.classes import noted_member
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.models.bayes import MOST_CELLS, BayesNetwork
from tetradic.running import current
from tetradic.running.distributions import chi2_p
from tetradic_plugins.multinomial.counting import count_families
from tetradic_plugins.multinomial.expectation import Expectation
from tetradic_plugins.multinomial.result import Fit, FittedNetwork

CASES_PER_CELL = 5
"""With fewer in the full table, G² is too far from χ² to test the fit."""

_CONVERGED = 1e-9  # gain in log-likelihood for each case


def fit_network(inputs: Inputs, dirichlet: float, most_steps: int) -> FittedNetwork:
    data, graph = inputs.data, inputs.main_graph()
    assert isinstance(data, Table)
    if not math.isfinite(dirichlet):
        raise InputError("dirichlet must be a finite number.")
    for name, codes in zip(data.names, data.codes, strict=True):
        if not (data.complete and data.n) and codes.max(initial=-1) < 0:
            raise InputError(f"'{name}' has no values. Leave it out of the graph.")
    dag = _dag(graph, data)
    column = {name: v for v, name in enumerate(data.names)}
    parents = [tuple(column[u] for u in dag.parents(name)) for name in data.names]
    families = [(*given, v) for v, given in enumerate(parents)]
    counts = count_families(data, families)
    levels = tuple(levels or () for levels in data.levels)
    tables = _normalised(counts, dirichlet if data.complete else 1.0)
    network = BayesNetwork(data.names, levels, tuple(parents), tables, notes=dag.notes)
    steps = 0
    if data.complete:
        log_likelihood = sum(map(_log_likelihood, counts, tables))
    else:
        network, counts, log_likelihood, steps = _em(network, data, dirichlet, most_steps)
    free = [table.size - table.size // table.shape[-1] for table in tables]
    g2, df, p = _test(data, counts, free)
    bic = sum(free) * math.log(data.n) - 2 * log_likelihood
    return FittedNetwork.of(
        network,
        counts,
        Fit(data.n, log_likelihood, sum(free), bic, g2, df, p, steps),
        arbitrary=dag.noted("arbitrary"),
    )


def _dag(graph: Graph, data: Table) -> Graph:
    remedy = "Use --estimator ml for a linear model, or `effect` for an effect."
    if graph.latents:
        raise InputError(f"tables need measured variables, not {listed(graph.latents)}. {remedy}")
    for edge in graph.edges:
        if edge.connector not in ("-->", "---"):
            raise InputError(f"a Bayes network cannot hold the edge {edge}. {remedy}")
    if absent := [name for name in graph.nodes if name not in data.names]:
        raise InputError(f"the graph needs {listed(absent)}, which the data in use lack.")
    dag = noted_member(graph) if any(edge.connector == "---" for edge in graph.edges) else graph
    dag.causal_order()  # refuses a cycle
    return dag


def _normalised(counts: Sequence[Floats], dirichlet: float) -> tuple[Floats, ...]:
    """Rows without a case are uniform."""
    tables = []
    for table in counts:
        filled = table + dirichlet
        filled += filled.sum(axis=-1, keepdims=True) == 0
        tables.append(filled / filled.sum(axis=-1, keepdims=True))
    return tuple(tables)


def _log_likelihood(counts: Floats, probabilities: Floats) -> float:
    seen = counts > 0
    return float(counts[seen] @ np.log(probabilities[seen]))


def _em(
    start: BayesNetwork, data: Table, dirichlet: float, most_steps: int
) -> tuple[BayesNetwork, list[Floats], float, int]:
    """The network, its expected counts, its log-likelihood and the number of steps taken."""
    distinct, run = distinct_rows(data), current()
    assert distinct.weights is not None
    expect = Expectation(start, np.ascontiguousarray(distinct.codes.T), distinct.weights)
    tables, before = start.tables, -math.inf
    for step in range(most_steps + 1):
        values = np.concatenate(tables, axis=None)
        log_likelihood, expected = expect(values)
        parts = np.split(expected, expect.table_starts[1:-1])
        counts = [part.reshape(table.shape) for part, table in zip(parts, tables, strict=True)]
        objective = log_likelihood + (dirichlet * np.log(values).sum() if dirichlet else 0)
        if objective - before < _CONVERGED * data.n:
            break
        if step == most_steps or run.expired():
            run.warn(f"EM had not converged after {step} steps. Allow more --em-steps or time.")
            break
        run.report("EM", step, most_steps)
        tables, before = _normalised(counts, dirichlet), objective
    return attrs.evolve(start, tables=tables), counts, log_likelihood, step


def _test(
    data: Table, counts: list[Floats], free: list[int]
) -> tuple[float, int, float] | tuple[None, None, None]:
    """G² against the full table, with df and p. A dynamic network is tested given its past."""
    sizes = [table.shape[-1] for table in counts]
    if not data.complete or math.prod(sizes) > min(data.n // CASES_PER_CELL, MOST_CELLS):
        return None, None, None
    lags = Graph(data.names).lags
    past = [v for v, name in enumerate(data.names) if name in lags.past]
    present = [v for v in range(len(sizes)) if v not in past]
    full = count_families(data, [(*past, *present)])[0].reshape(
        math.prod(sizes[v] for v in past), -1
    )
    tables = [full, *(counts[v] for v in present)]
    saturated, *fitted = map(_log_likelihood, tables, _normalised(tables, 0))
    g2 = max(2 * (saturated - sum(fitted)), 0.0)
    df = full.size - len(full) - sum(free[v] for v in present)
    return g2, df, chi2_p(g2, df)
