"""Data of many shapes from known DAGs, made without the code under test."""

import numpy as np
import pandas as pd

import tetradic
from tests.support.paths import real
from tests.support.simulate import dag_of, names, random_weights

CURVES = [
    np.square,
    lambda x: np.tanh(2 * x),
    lambda x: np.sin(2 * x),
    np.abs,
    lambda x: x**3,
    np.array,
]


def unit(x):
    return (x - x.mean()) / x.std()


def non_normal(rng, rows):
    return unit([rng.uniform, rng.exponential, rng.laplace, rng.gumbel][rng.integers(4)](size=rows))


def _variable(kind, causes, weights, rng):
    rows = len(causes)
    noise, line = rng.standard_normal(rows), causes @ weights
    if kind == "non-normal":
        return line + non_normal(rng, rows)
    if kind == "curves":
        terms = (
            np.sign(w) * unit(CURVES[rng.integers(6)](x))
            for x, w in zip(causes.T, weights, strict=True)
        )
        return unit(sum(terms) + 0.7 * noise)
    if kind == "waves":  # draws from a Gaussian process
        angles = causes.T[:, :, None] * rng.normal(size=(len(weights), 1, 30)) + rng.uniform(
            0, 7, 30
        )
        return sum(unit(np.cos(a) @ rng.normal(size=30)) for a in angles) + 0.8 * noise
    if kind == "network":  # the noise is inside the mechanism
        inputs = np.column_stack([causes, noise]) @ rng.normal(0, 0.7, (len(weights) + 1, 10))
        return unit(np.tanh(inputs + rng.normal(0, 0.5, 10)) @ rng.normal(size=10))
    if kind == "spread" and len(weights):
        return line + noise * np.exp(0.4 * unit(line))
    return line + noise


def sample(kind, size, degree, rows, seed):
    """Standardised columns, or for "exponentiated" the normal ones' exponentials; and the DAG."""
    rng = np.random.default_rng(seed)
    weights = random_weights(size, degree, rng)
    dag, data = dag_of(weights), np.zeros((rows, size))
    for v in map(dag.number, dag.causal_order()):
        parents = np.flatnonzero(weights[:, v])
        data[:, v] = _variable(kind, data[:, parents], weights[parents, v], rng)
    data = (data - data.mean(0)) / data.std(0)
    return pd.DataFrame(np.exp(data) if kind == "exponentiated" else data, columns=names(size)), dag


def errors(found, dag):
    """The pairs whose edge differs from the DAG's. An undirected edge counts."""
    ours, theirs = ({frozenset(edge[::2]): edge for edge in g.edges} for g in (found, dag))
    return sum(ours.get(pair) != theirs.get(pair) for pair in ours.keys() | theirs.keys())


def measured(name):
    """One of the real tables, and its known graph."""
    stem, graph, column, kept = {
        "Sachs, 853 rows": ("sachs", "sachs-17", "condition", "cd3cd28"),
        "Sachs": ("sachs", "sachs", "condition", None),
        "Light tunnel": ("light-tunnel", "light-tunnel", "experiment", "reference"),
    }[name]
    frame = pd.read_csv(real(f"structure/{stem}.csv"))
    frame = frame[frame[column] == kept] if kept else frame
    return frame.drop(columns=column), tetradic.read(real(f"structure/{graph}.g")).graph
