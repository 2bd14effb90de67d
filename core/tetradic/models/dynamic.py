"""Dynamic networks: models of `x` given `x_lag1` and so on, unrolled or run forward in time.

The equations or tables of the present hold at every step. Those of the past say how it starts.
"""

from collections.abc import Callable

import attrs
import numpy as np

from tetradic.arrays import Floats, Ints
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.lags import Lags, lagged_name
from tetradic.graph.mixed import Graph
from tetradic.models import Model
from tetradic.models.bayes import BayesNetwork
from tetradic.models.linear import LinearModel
from tetradic.models.simulation.sampling import Sample, generator
from tetradic.running import current
from tetradic.running.kernels import kernel, sized

Dynamic = BayesNetwork | LinearModel

MOST_VARIABLES = {"bayes": 20_000, "linear": 4_000}
"""In an unrolled model."""


def unroll(model: Dynamic, steps: int) -> Dynamic:
    """An ordinary model of `x_t0`, `x_t1` and so on. The start, before those, keeps its names.

    Example:
        >>> model = tetradic.makemodel(tetradic.Graph(edges=[("x_lag1", "x")]), seed=1).model
        >>> print(tetradic.unroll(model, 2).graph)
        x_lag1 --> x_t0
        x_t0 --> x_t1
    """
    return _repeated(model, steps, lambda v, t: f"{v}_t{t}" if t >= 0 else lagged_name(v, -t))


def rewound(model: Dynamic, back: int) -> Dynamic:
    """The model with its start moved back, so that the first lags follow their own causes."""
    return _repeated(model, back + 1, lambda v, t: lagged_name(v, back - t))


def _repeated(model: Dynamic, steps: int, naming: Callable[[str, int], str]) -> Dynamic:
    """The start and then `steps` copies of the present, each variable named for its time."""
    lags = _checked_lags(model)
    past = [v for v, name in enumerate(model.names) if lags.lag(name)]
    present = [v for v, name in enumerate(model.names) if not lags.lag(name)]
    if steps > (most := MOST_VARIABLES[model.kind] // len(present)):
        raise InputError(f"this model can be unrolled over at most {most} steps.")

    def at(name: str, now: int) -> str:
        base, lag = lags[name]
        return naming(base, now - lag)

    copies = [(v, 0) for v in past] + [(v, now) for now in range(steps) for v in present]
    index = {at(model.names[v], now): i for i, (v, now) in enumerate(copies)}
    hidden = {model.graph.index[name] for name in model.graph.latents}
    latents = tuple(name for name, (v, _) in zip(index, copies, strict=True) if v in hidden)
    notes = {
        frozenset(at(name, now) for name in pair): note
        for pair, note in model.graph.notes.items()
        for now in range(steps)
    }
    if isinstance(model, BayesNetwork):
        return BayesNetwork(
            tuple(index),
            tuple(model.levels[v] for v, _ in copies),
            tuple(
                tuple(index[at(model.names[u], now)] for u in model.parents[v]) for v, now in copies
            ),
            tuple(model.tables[v] for v, _ in copies),
            latents,
            notes=notes,
        )
    # Each slice keeps the order of its variables, and so does each pair of correlated errors.
    coefficients, covariances = (
        {
            (at(a, now), at(b, now)): value
            for (a, b), value in values.items()
            for now in range(1 if lags.lag(b) else steps)
        }
        for values in (model.graph.coefficients, model.covariances)
    )
    edges = [*coefficients, *((a, "<->", b) for a, b in covariances)]
    graph = Graph(index, edges, latents, coefficients, notes=notes)
    errors, known = tuple(model.errors[v] for v, _ in copies), model.categories
    named = zip(index, (model.names[v] for v, _ in copies), strict=True)
    categories = {copy: known[name] for copy, name in named if name in known}
    return LinearModel(graph, errors, covariances, model.centred, categories)


def _checked_lags(model: Dynamic) -> Lags:
    graph = model.graph
    if not (lags := graph.lags):
        raise InputError("the model is not dynamic: it has no variables named like x and x_lag1.")
    for v, name in enumerate(graph.nodes):
        base, lag = lags[name]
        if lag and lagged_name(base, lag - 1) not in graph.index:
            raise InputError(
                f"the model has '{name}', so it needs {lagged_name(base, lag - 1)} too."
            )
        if isinstance(model, BayesNetwork) and model.levels[v] != model.levels[graph.index[base]]:
            raise InputError(f"'{name}' needs the same categories as '{base}'.")
    for edge in graph.edges:
        first, second = lags.lag(edge.a), lags.lag(edge.b)
        if (first < second) if edge.connector == "-->" else (bool(first) != bool(second)):
            raise InputError(f"a dynamic model cannot hold the edge {edge}. Remove it.")
    return lags


def growth(model: LinearModel) -> float:
    """The factor by which a disturbance grows at each step in the long run. Under 1 is stable."""
    index, lags, weights = model.graph.index, model.graph.lags, model.weights.copy()
    past = [name for name in model.names if lags.lag(name)]
    rows = [index[name] for name in past]
    weights[:, rows] = 0
    carried = np.linalg.inv(np.eye(len(weights)) - weights)[rows]
    newer = [index.get(lagged_name(base, lag - 1), index[base]) for base, lag in lags.past.values()]
    return float(np.abs(np.linalg.eigvals(carried[:, newer])).max())


def simulate_series(model: Model, n: int, seed: int) -> Table:
    """One series of `n` steps of the measured variables, following a start drawn from the model."""
    if not isinstance(model, Dynamic):
        raise InputError("a time series needs a linear model or a Bayes network.")
    lags, parts = _checked_lags(model).depth, [model.graph.lags[name] for name in model.names]
    present = [v for v, (_, lag) in enumerate(parts) if not lag]
    names = [model.names[v] for v in present]
    # A variable lies this far from the start of the present step, in rows laid end to end.
    column = {name: i for i, name in enumerate(names)}
    shifts = np.array([column[base] - lag * len(names) for base, lag in parts], np.int64)
    if isinstance(model, BayesNetwork):
        table = _discrete_series(model, present, shifts, lags, n, seed)
    else:
        table = _linear_series(model, present, shifts, lags, n, seed)
    return table.select([name for name in names if name not in model.graph.latents])


def _discrete_series(
    network: BayesNetwork, present: list[int], shifts: Ints, lags: int, n: int, seed: int
) -> Table:
    width, graph = len(present), network.graph
    codes = np.zeros((lags + n) * width, np.int16)
    codes[lags * width + shifts] = Sample(attrs.evolve(network, latents=()), 1, seed).table.codes.T
    order = np.array([v for v in graph.lists.causal_order() if shifts[v] >= 0])
    sizes, starts, parents, offsets, bounds = network.for_drawing()
    chances = generator(seed, 0, 1).random((n, width))
    sized(_run_discrete, 10 * chances.size)(
        order, shifts, sizes, starts, parents, offsets, bounds, chances, codes
    )
    rows = np.ascontiguousarray(codes.reshape(-1, width)[lags:].T)
    return Table.discrete(
        [network.names[v] for v in present], [network.levels[v] for v in present], rows
    )


@kernel
def _run_discrete(
    order: Ints,
    shifts: Ints,
    sizes: Ints,
    starts: Ints,
    parents: Ints,
    offsets: Ints,
    bounds: Floats,
    chances: Floats,
    codes: Ints,
) -> None:
    for step in range(len(chances)):
        now = len(codes) - (len(chances) - step) * len(order)
        for v in order:
            row = 0
            for u in parents[starts[v] : starts[v + 1]]:
                row = row * sizes[u] + codes[now + shifts[u]]
            code, at = 0, offsets[v] + row * sizes[v]
            while code < sizes[v] - 1 and chances[step, shifts[v]] >= bounds[at + code]:
                code += 1
            codes[now + shifts[v]] = code


def _linear_series(
    model: LinearModel, present: list[int], shifts: Ints, lags: int, n: int, seed: int
) -> Table:
    width, past = len(present), np.flatnonzero(shifts < 0)
    if growth(model) >= 1:
        current().warn("The model is not stationary: its series grow without bound.")
    measured = attrs.evolve(model, graph=model.graph.with_latents(()))
    # With the past held at 0, a draw of the present is one step's own contribution.
    still = measured.intervened({model.names[v]: 0 for v in past})
    values = np.zeros((lags + n) * width)
    first = int(generator(seed, 0, 1).integers(2**32))
    values[lags * width + shifts] = Sample(measured, 1, first).table.numbers
    values[lags * width :] = Sample(still, n, seed).table.numbers[:, present].ravel()
    carried = np.ascontiguousarray(still.total_effects[past][:, present])
    with np.errstate(over="ignore", invalid="ignore"):
        sized(_run_linear, n * carried.size)(values, lags * width, shifts[past], carried)
    if not np.isfinite(values).all():
        raise InputError("the series grows too large to hold. Shrink the lagged coefficients.")
    return Table.continuous([model.names[v] for v in present], values.reshape(-1, width)[lags:])


@kernel
def _run_linear(values: Floats, start: int, shifts: Ints, carried: Floats) -> None:
    for now in range(start, len(values), carried.shape[1]):
        for k in range(len(shifts)):
            for v in range(carried.shape[1]):
                values[now + v] += values[now + shifts[k]] * carried[k, v]
