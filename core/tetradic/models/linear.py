"""A linear model with a value for every parameter."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.table import Level, Table
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph

CENTRED = (
    "A matrix holds no means, so this model's values are deviations from the mean "
    "(in standard deviations, if it was fitted to correlations)."
)


@attrs.frozen
class Normal:
    """A normal error."""

    mean: float = attrs.field(default=0.0, converter=float)
    variance: float = attrs.field(default=1.0, converter=float)

    def standard(self, rng: np.random.Generator, out: Floats) -> None:
        """Draw from the distribution of this shape with mean 0 and variance 1."""
        rng.standard_normal(out=out)


@attrs.frozen
class Exponential:
    """A skewed error: an exponential, moved and scaled."""

    mean: float = attrs.field(default=0.0, converter=float)
    variance: float = attrs.field(default=1.0, converter=float)

    def standard(self, rng: np.random.Generator, out: Floats) -> None:
        out[:] = rng.standard_exponential(len(out)) - 1


@attrs.frozen
class Laplace:
    """An error with heavy tails."""

    mean: float = attrs.field(default=0.0, converter=float)
    variance: float = attrs.field(default=1.0, converter=float)

    def standard(self, rng: np.random.Generator, out: Floats) -> None:
        out[:] = rng.laplace(0, 0.5**0.5, len(out))


@attrs.frozen
class Uniform:
    """An error that is uniform on an interval."""

    low: float = attrs.field(default=0.0, converter=float)
    high: float = attrs.field(default=1.0, converter=float)

    @property
    def mean(self) -> float:
        return (self.low + self.high) / 2

    @property
    def variance(self) -> float:
        return (self.high - self.low) * (self.high - self.low) / 12

    def standard(self, rng: np.random.Generator, out: Floats) -> None:
        out[:] = rng.uniform(-(3**0.5), 3**0.5, len(out))


Error = Normal | Uniform | Exponential | Laplace
DISTRIBUTIONS: dict[str, type[Error]] = {
    kind.__name__.lower(): kind for kind in (Normal, Uniform, Exponential, Laplace)
}


def checked(error: Error, name: str, where: str = "") -> Error:
    """The error, if it is a distribution."""
    if not math.isfinite(error.mean + error.variance):
        raise InputError(f"the error of '{name}' needs a finite mean and variance.", where)
    if error.variance < 0:
        raise InputError(f"the error of '{name}' has a negative variance.", where)
    if isinstance(error, Uniform) and error.low > error.high:
        raise InputError(f"the error of '{name}' needs its lower bound first.", where)
    return error


@attrs.frozen(eq=False, slots=False, repr=False)
class LinearModel:
    """Each variable is a weighted sum of its parents plus an error, whose mean is its intercept.

    Arrays follow the order of `graph.nodes`, latents included.
    """

    graph: Graph
    """Each `-->` has a coefficient there, and each `<->` an entry in `covariances`."""
    errors: tuple[Error, ...]
    covariances: Mapping[tuple[str, str], float] = attrs.Factory(dict)
    """Of errors. Each pair is in the order of its edge."""
    centred: bool = False
    """Whether the means are unknown, so that every value is a deviation from its mean."""
    categories: Mapping[str, tuple[Level, ...]] = attrs.Factory(dict)
    """Of text variables. One that is in the graph is coded 0, 1, ...; any other has indicators."""
    kind = "linear"

    def __attrs_post_init__(self) -> None:
        if len(self.errors) != len(self.names):
            raise InputError("a linear model needs one error for each variable.")
        values = {"-->": self.graph.coefficients, "<->": self.covariances}
        for a, connector, b in self.graph.edges:
            where = self.graph.origin.lines.get((a, b), "")
            if connector not in values:
                raise InputError(f"a linear model cannot hold {a} {connector} {b}.", where)
            if (a, b) not in values[connector]:
                missing = "coefficient" if connector == "-->" else "covariance"
                raise InputError(f"{a} {connector} {b} has no {missing}. Give it one.", where)

    @classmethod
    def from_matrices(
        cls,
        names: Sequence[str],
        weights: Floats,
        error_covariance: Floats,
        error_means: Floats | None = None,
        latents: Iterable[str] = (),
    ) -> "LinearModel":
        """A model with normal errors, and an edge for each entry that is not 0."""
        arrows, links = np.argwhere(weights), np.argwhere(np.triu(error_covariance, 1))
        coefficients = {(names[a], names[b]): float(weights[a, b]) for a, b in arrows}
        covariances = {(names[a], names[b]): float(error_covariance[a, b]) for a, b in links}
        edges = [*coefficients, *((a, "<->", b) for a, b in covariances)]
        means = np.zeros(len(names)) if error_means is None else error_means
        errors = tuple(map(Normal, means, np.diag(error_covariance)))
        return cls(Graph(names, edges, latents, coefficients), errors, covariances)

    def __repr__(self) -> str:
        return f"<LinearModel: {len(self.names)} variables, {len(self.graph.pairs)} edges>"

    @property
    def names(self) -> tuple[str, ...]:
        return self.graph.nodes

    @cached_property
    def weights(self) -> Floats:
        """The coefficients, indexed [cause, effect]."""
        weights, index = np.zeros((len(self.names),) * 2), self.graph.index
        for (a, b), value in self.graph.coefficients.items():
            weights[index[a], index[b]] = value
        return weights

    @cached_property
    def error_means(self) -> Floats:
        return np.array([error.mean for error in self.errors])

    @cached_property
    def error_covariance(self) -> Floats:
        matrix, index = np.diag([error.variance for error in self.errors]), self.graph.index
        for (a, b), value in self.covariances.items():
            matrix[index[a], index[b]] = matrix[index[b], index[a]] = value
        return matrix

    @cached_property
    def total_effects(self) -> Floats:
        """How much a unit of each error adds to each variable, indexed [error, variable]."""
        if self._sparse:
            return self._passed_down(np.eye(len(self.names))).T
        try:
            return np.asarray(np.linalg.inv(np.eye(len(self.names)) - self.weights), np.float64)
        except np.linalg.LinAlgError:
            raise InputError("a cycle leaves the equations without one solution.") from None

    @property
    def _sparse(self) -> bool:
        """Whether following the edges is cheaper than inverting a matrix."""
        size = len(self.names)
        return size > 100 and len(self.graph.pairs) < size**2 / 50 and self.graph.lists.acyclic

    def _passed_down(self, errors: Floats) -> Floats:
        """The variables' values, a row each, from such rows of their errors."""
        values, lists = np.array(errors, order="C"), self.graph.lists
        for v in lists.causal_order():
            if parents := list(lists.parents[v]):
                values[v] += self.weights[parents, v] @ values[parents]
        return values

    @cached_property
    def mean(self) -> Floats:
        """The means that the model implies."""
        if self._sparse:
            return self._passed_down(self.error_means)
        return self.error_means @ self.total_effects

    @cached_property
    def covariance(self) -> Floats:
        """The covariance matrix that the model implies."""
        if self._sparse:
            matrix = self._passed_down(self._passed_down(self.error_covariance).T)
        else:
            matrix = self.total_effects.T @ self.error_covariance @ self.total_effects
        return (matrix + matrix.T) / 2

    @cached_property
    def _sampler(self) -> Callable[[np.random.Generator, Floats], None]:
        """Fills variables × rows. Errors are drawn by name, so the declared order changes none."""
        graph, by_name = self.graph, sorted(range(len(self.names)), key=self.names.__getitem__)
        errors = list(map(checked, self.errors, self.names))
        linked, root = self.correlated_errors()
        scales = np.sqrt([error.variance for error in errors])
        scales[linked] = 1
        try:
            rank = {name: place for place, name in enumerate(graph.causal_order())}
            edges = sorted(graph.coefficients.items(), key=lambda item: (rank[item[0][1]], item[0]))
            steps, total = (
                [(graph.index[a], graph.index[b], value) for (a, b), value in edges],
                None,
            )
        except InputError:  # with feedback, the equations are solved together
            steps, total = [], self.total_effects.T

        def draw(rng: np.random.Generator, values: Floats) -> None:
            for v in by_name:
                errors[v].standard(rng, values[v])
            values[linked] = root @ values[linked]
            with np.errstate(over="ignore", invalid="ignore"):
                values *= scales[:, None]
                values += self.error_means[:, None]
                for cause, effect, coefficient in steps:
                    values[effect] += coefficient * values[cause]
                if total is not None:
                    values[:] = total @ values
                if not np.isfinite(values.sum()):
                    raise InputError(
                        "the model's values grow too large to hold. Shrink its parameters."
                    )

        return draw

    def correlated_errors(self) -> tuple[list[int], Floats]:
        """The variables with correlated errors, and a square root of those errors' covariance."""
        names = sorted({name for pair in self.covariances for name in pair})
        linked = [self.graph.index[name] for name in names]
        for name, v in zip(names, linked, strict=True):
            if not isinstance(self.errors[v], Normal):
                raise InputError(
                    f"'{name}' has a correlated error, which must be normal to be drawn."
                )
        if not linked:
            return linked, np.empty((0, 0))
        values, vectors = np.linalg.eigh(self.error_covariance[np.ix_(linked, linked)])
        if values[0] < -1e-12 * values[-1]:
            raise InputError(
                "the errors' covariances are too large for their variances. Shrink them."
            )
        return linked, (vectors * np.sqrt(values.clip(0))) @ vectors.T

    def draw(self, rows: int, rng: np.random.Generator) -> Table:
        """Independent cases of every variable."""
        self._sampler(rng, values := np.empty((len(self.names), rows)))
        return Table.continuous(self.names, values.T)

    @cached_property
    def without_arrows(self) -> "LinearModel":
        """The model of the errors alone."""
        links = [(a, "<->", b) for a, b in self.covariances]
        return attrs.evolve(self, graph=Graph(self.names, links))

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False)  # what is cached may not pickle

    def intervened(self, values: Mapping[str, object]) -> "LinearModel":
        """The model in which these variables are set to these values, whatever their causes."""
        graph, errors = self.graph, list(self.errors)
        for name, value in values.items():
            errors[graph.number(name)] = Normal(as_number(name, value), 0)
        coefficients = {e: c for e, c in graph.coefficients.items() if e[1] not in values}
        covariances = {e: c for e, c in self.covariances.items() if values.keys().isdisjoint(e)}
        edges = [*coefficients, *((a, "<->", b) for a, b in covariances)]
        cut = Graph(
            graph.nodes, edges, graph.latents, coefficients, graph.origin, notes=graph.notes
        )
        return attrs.evolve(self, graph=cut, errors=tuple(errors), covariances=covariances)

    def to_dict(self) -> dict[str, Any]:
        rows = [(b, "~", a, value) for (a, b), value in self.graph.coefficients.items()]
        rows += [(v, "~~", v, e.variance) for v, e in zip(self.names, self.errors, strict=True)]
        rows += [(a, "~~", b, value) for (a, b), value in self.covariances.items()]
        return {
            "kind": self.kind,
            "graph": self.graph.to_dict(),
            "parameters": [
                {"lhs": lhs, "op": op, "rhs": rhs, "estimate": value, "se": None}
                for lhs, op, rhs, value in rows
            ],
            "errors": {
                name: {"distribution": type(error).__name__.lower(), **attrs.asdict(error)}
                for name, error in zip(self.names, self.errors, strict=True)
            },
        }


def as_number(name: str, value: object) -> float:
    try:
        if math.isfinite(number := float(str(value))):
            return number
    except ValueError:
        pass
    raise InputError(f"'{name}' is continuous, so it must be set to a number, not '{value}'.")
