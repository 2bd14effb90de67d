"""Random DAGs, and parameters for a DAG. Draws follow the names, not the order of declaration."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tetradic.data.table import Level
from tetradic.errors import InputError, unknown
from tetradic.graph.mixed import Graph
from tetradic.models import Model
from tetradic.models.additive import AdditiveModel
from tetradic.models.bayes import MOST_CATEGORIES, MOST_CELLS, BayesNetwork, as_levels, check_shape
from tetradic.models.dynamic import growth
from tetradic.models.linear import DISTRIBUTIONS, Error, LinearModel, Normal, checked
from tetradic.models.simulation.options import BayesOptions, LinearOptions, ModelOptions

MOST_VARIABLES = 100_000
MOST_EDGES = 1_000_000

_MOST_GROWTH = 0.9


def check_size(size: int, degree: float) -> None:
    """Refuse a random DAG that cannot be drawn."""
    if degree > size - 1:
        raise InputError(f"with {size} variables, the degree can be at most {size - 1}.")
    if size > MOST_VARIABLES or size * degree > 2 * MOST_EDGES:
        limits = f"{MOST_VARIABLES} variables and {MOST_EDGES} edges"
        raise InputError(f"a random DAG can have at most {limits}.")


def random_dag(variables: int, degree: float, hidden: int, rng: np.random.Generator) -> Graph:
    """A DAG with this average degree, on x1, x2, ... and the latents L1, L2, ...

    Its edges are a random set of pairs, directed by a random order. The latents are chosen from
    the nodes with two or more children, while there are any.
    """
    size = variables + hidden
    check_size(size, degree)
    count = round(size * degree / 2)
    chosen = rng.choice(size * (size - 1) // 2, count, replace=False)
    firsts = np.cumsum(np.arange(size))  # the number of each effect's first pair, less its own
    effects = firsts.searchsorted(chosen, "right")
    causes = chosen - firsts[effects - 1]
    shuffled = rng.permutation(size)
    confounds = np.bincount(causes, minlength=size)[shuffled] > 1
    latent = np.zeros(size, bool)
    latent[np.argsort(~confounds, kind="stable")[:hidden]] = True
    number = np.argsort(np.concatenate([rng.permutation(shuffled[~latent]), shuffled[latent]]))
    latents = [f"L{i + 1}" for i in range(hidden)]
    names = [f"x{i + 1}" for i in range(variables)] + latents
    return Graph.from_arrays(names, number[np.column_stack([causes, effects])], latents=latents)


def parameterised(
    graph: Graph, options: ModelOptions, rng: np.random.Generator, earlier: object = None
) -> Model:
    """A model of a DAG. It keeps an `earlier` model's errors or categories, unless told others."""
    curves = earlier.curves if isinstance(earlier, AdditiveModel) else {}
    earlier = earlier.linear if isinstance(earlier, AdditiveModel) else earlier
    allowed = earlier.covariances if isinstance(earlier, LinearModel) else {}
    for edge in graph.edges:
        if edge.connector == "-->" or (isinstance(options, LinearOptions) and edge[::2] in allowed):
            continue
        remedy = "Give the pair a latent parent" if edge.connector == "<->" else "Direct it"
        where = graph.origin.lines.get((edge.a, edge.b), "")
        raise InputError(f"a model is made from a DAG, which cannot hold {edge}. {remedy}.", where)
    if not graph.nodes:
        raise InputError("the graph has no variables.")
    graph.causal_order()
    if isinstance(options, LinearOptions):
        model = _linear(graph, options, rng, earlier if isinstance(earlier, LinearModel) else None)
        if options.curves:
            return AdditiveModel.drawn(model, options.curves, rng)
        return AdditiveModel(model, curves) if curves else model
    return _bayes(graph, options, rng, earlier if isinstance(earlier, BayesNetwork) else None)


def _linear(
    graph: Graph, options: LinearOptions, rng: np.random.Generator, earlier: LinearModel | None
) -> LinearModel:
    arrows = [(a, b) for a, connector, b in graph.edges if connector == "-->"]
    sizes = rng.uniform(options.low, options.high, len(arrows))
    sizes[rng.random(len(arrows)) < options.negative] *= -1
    values = dict(zip(sorted(arrows), sizes.tolist(), strict=True)) | graph.coefficients
    errors = dict(zip(earlier.names, earlier.errors, strict=True)) if earlier else {}
    errors |= {name: _error(name, given) for name, given in _each(graph, options.errors).items()}
    # In a series, the lagged coefficients that were drawn shrink until it is stationary.
    drawn = set(arrows).difference(graph.coefficients) if graph.lags else ()
    delays = {
        (a, b): delay for a, b in drawn if (delay := graph.lags.lag(a) - graph.lags.lag(b)) > 0
    }

    def shrunk(factor: float) -> LinearModel:
        coefficients = {e: values[e] * factor ** delays.get(e, 0) for e in arrows}
        return LinearModel(
            Graph(graph.nodes, graph.edges, graph.latents, coefficients, graph.origin),
            tuple(errors.get(name, Normal()) for name in graph.nodes),
            earlier.covariances if earlier else {},
        )

    factor = 1.0
    if delays and (given := growth(shrunk(0.0))) < 1:
        while growth(shrunk(factor)) > max(_MOST_GROWTH, (1 + given) / 2):
            factor *= 0.9
    return shrunk(factor)


def _error(name: str, given: Any) -> Error:
    if isinstance(given, Error):
        return checked(given, name)
    form, *parameters = _members(given) or [""]
    if str(form).lower() not in DISTRIBUTIONS:
        raise unknown("distribution", str(form), DISTRIBUTIONS)
    try:
        first, second = map(float, parameters or (0, 1))
    except (TypeError, ValueError):
        forms = "normal:MEAN:VARIANCE or uniform:LOW:HIGH"
        raise InputError(f"an error is written as {forms}, not '{given}'.") from None
    return checked(DISTRIBUTIONS[str(form).lower()](first, second), name)


def _bayes(
    graph: Graph, options: BayesOptions, rng: np.random.Generator, earlier: BayesNetwork | None
) -> BayesNetwork:
    levels = dict(zip(earlier.names, earlier.levels, strict=True)) if earlier else {}
    levels |= {name: _numbered(name, n) for name, n in _each(graph, options.categories).items()}
    levels |= {name: _listed(name, values) for name, values in _each(graph, options.values).items()}
    levels = {name: levels.get(name, (0, 1)) for name in graph.nodes}
    parents = {name: sorted(graph.parents(name)) for name in graph.nodes}
    shapes = {name: [len(levels[v]) for v in (*parents[name], name)] for name in sorted(levels)}
    for name, shape in shapes.items():
        check_shape(name, shape)
    if sum(map(math.prod, shapes.values())) > 4 * MOST_CELLS:
        raise InputError("the tables would be too large. Use fewer edges or categories.")
    tables = {}
    for name, shape in shapes.items():
        table = rng.standard_exponential(shape) if options.tables == "random" else np.ones(shape)
        tables[name] = table / table.sum(axis=-1, keepdims=True)
    return BayesNetwork(
        graph.nodes,
        tuple(levels.values()),
        tuple(tuple(graph.index[parent] for parent in parents[name]) for name in graph.nodes),
        tuple(tables[name] for name in graph.nodes),
        graph.latents,
        graph.origin,
    )


def _numbered(name: str, count: object) -> tuple[Level, ...]:
    text = str(count)
    if not (text.isdecimal() and len(text) < 9 and 2 <= int(text) <= MOST_CATEGORIES):
        raise InputError(f"'{name}' needs from 2 to {MOST_CATEGORIES} categories, not '{count}'.")
    return tuple(range(int(text)))


def _listed(name: str, given: Any) -> tuple[Level, ...]:
    levels = as_levels([str(value) for value in _members(given)])
    if len(set(levels)) < max(len(levels), 2) or "" in levels or len(levels) > MOST_CATEGORIES:
        raise InputError(f"'{name}' needs two or more different values, as in {name}=low:high.")
    return levels


def _members(given: Any) -> list[Any]:
    if isinstance(given, str):
        return given.split(":")
    return list(given) if isinstance(given, Sequence | np.ndarray) else [given]


def _each(graph: Graph, given: Any) -> dict[str, Any]:
    """Each variable's setting, from a mapping, or from entries `setting` and `name=setting`."""
    if isinstance(given, Mapping):
        return {graph.nodes[graph.number(name)]: setting for name, setting in given.items()}
    general, particular = [], {}
    for entry in given if isinstance(given, list | tuple) else [given]:
        if isinstance(entry, str) and "=" in entry:
            splits = [at for at, mark in enumerate(entry) if mark == "="]
            at = next((at for at in splits if entry[:at] in graph.index), splits[0])
            particular[entry[:at]] = entry[at + 1 :]
        else:
            general.append(entry)
    if len(general) > 1:
        raise InputError(
            f"'{general[0]}' and '{general[1]}' cannot both hold for every variable. "
            "Write colons within one setting, and name= before a variable's own."
        )
    return (dict.fromkeys(graph.nodes, general[0]) if general else {}) | _each(graph, particular)
