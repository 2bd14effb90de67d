"""The parameter table of a linear model: its variables, and which parameters are free."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from typing import ClassVar, NamedTuple

import attrs

from tetradic.data.encoding import coding
from tetradic.data.table import Level
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import Edge, Graph, Notes, Origin
from tetradic.sem.expressions import Expression

Place = tuple[str, str, str]


class Parameter(NamedTuple):
    """As in lavaan: `cause =~ indicator`, `effect ~ cause`, or the (error) covariance `a ~~ b`.

    A mean structure adds the intercept `a ~1`, the threshold `a | t1` and the scale `a ~*~ a`.
    """

    lhs: str
    op: str
    rhs: str
    value: float | None = None
    """The value at which it is fixed. None if it is free."""
    label: str = ""
    """Free parameters that share a label are equal."""

    @classmethod
    def of(cls, edge: tuple[str, str, str]) -> Parameter:
        """The free parameter of `a --> b` or `a <-> b`."""
        a, connector, b = edge
        return cls(b, "~", a) if connector == "-->" else cls(a, "~~", b)

    @property
    def name(self) -> str:
        return f"{self.lhs} {self.op} {self.rhs}".rstrip()

    @property
    def is_path(self) -> bool:
        return self.op in ("~", "=~")

    @property
    def is_variance(self) -> bool:
        return self.op == "~~" and self.lhs == self.rhs

    @property
    def edge(self) -> Edge:
        if self.op == "~":
            return Edge(self.rhs, "-->", self.lhs)
        return Edge(self.lhs, "-->" if self.op == "=~" else "<->", self.rhs)

    @property
    def place(self) -> Place:
        """The same for every way to spell one parameter."""
        lhs, op, rhs = self[:3]
        if op == "~~":
            return (lhs, op, rhs) if lhs < rhs else (rhs, op, lhs)
        return (rhs, "~", lhs) if op == "=~" else (lhs, op, rhs)

    @property
    def identity(self) -> str | tuple[str, str, str]:
        """The same for parameters that are equal."""
        return self.label or self.place


@attrs.frozen(eq=False, slots=False)
class Specification:
    """Each variable is a weighted sum of its causes plus an error. What is not listed is zero."""

    kind: ClassVar[str] = "specification"

    measured: tuple[str, ...]
    latents: tuple[str, ...]
    parameters: tuple[Parameter, ...]
    covariates: tuple[str, ...] = ()
    """Measured causes whose covariances the model does not try to explain."""
    arbitrary: tuple[Edge, ...] = ()
    """The edges of a pattern that had to be given a direction."""
    origin: Origin = attrs.Factory(Origin)
    notes: Notes = attrs.Factory(dict)
    categories: Mapping[str, tuple[Level, ...]] = attrs.Factory(dict)
    """As in the `Table` that it is fitted to."""
    mean_structure: tuple[Parameter, ...] = ()
    """The intercepts, thresholds and scales that were stated. The others have defaults."""
    by_group: Mapping[Place, tuple[Parameter, ...]] = attrs.Factory(dict)
    """Each group's form of the parameters that were written with `c(a, b)*`."""
    definitions: Mapping[str, Expression] = attrs.Factory(dict)
    constraints: tuple[Expression, ...] = ()
    """Linear expressions that must be zero."""
    products: Mapping[str, tuple[str, str]] = attrs.Factory(dict)
    """The measured variables, such as `a:b`, that are the product of two columns."""
    markers: frozenset[Place] = frozenset()
    """The loadings that are fixed at 1 only by default, to give a latent its scale."""
    from_syntax: bool = False
    """Whether it was written in lavaan's syntax, which says what the covariates are."""

    @classmethod
    def of(cls, graph: Graph) -> Specification:
        """The model of a graph of `-->` and `<->` edges. Each latent's first indicator scales it.

        A latent that only joins two variables stands for a correlated error.
        """
        written = {key: rank for rank, key in enumerate(graph.origin.lines)}
        edges = sorted(graph.edges, key=lambda edge: written.get((edge.a, edge.b), len(written)))
        touching: dict[str, list[Edge]] = {name: [] for name in graph.latents}
        for edge in edges:
            if edge.connector not in ("-->", "<->"):
                where = graph.origin.lines.get((edge.a, edge.b), "")
                raise InputError(f"the edge {edge} needs a direction.", where)
            for end in touching.keys() & (edge.a, edge.b):
                touching[end].append(edge)
        joints = {
            name: Edge(own[0].b, "<->", own[1].b)
            for name, own in touching.items()
            if len(own) == 2 and all(edge[:2] == (name, "-->") for edge in own)
        }
        latents = tuple(name for name in graph.latents if name not in joints)
        measured = set(graph.measured)
        found = {}
        for edge in (joints.get(edge.a, edge) for edge in edges):
            loading = edge.connector == "-->" and edge.a in touching and edge.b in measured
            parameter = Parameter(edge.a, "=~", edge.b) if loading else Parameter.of(edge)
            found[parameter.place] = parameter
        parameters = sorted(found.values(), key=lambda p: ("=~", "~", "~~").index(p.op))
        parameters += [Parameter(name, "~~", name) for name in graph.measured + latents]
        return cls(graph.measured, (), tuple(parameters), origin=graph.origin).hiding(latents)

    @property
    def names(self) -> tuple[str, ...]:
        return self.measured + self.latents

    @cached_property
    def graph(self) -> Graph:
        edges = [p.edge for p in self.parameters if p.lhs != p.rhs and p.value != 0]
        return Graph(self.names, edges, self.latents, origin=self.origin, notes=self.notes)

    def beyond_covariances(self) -> list[str]:
        """The names of its features that a model of one covariance matrix cannot hold."""
        uses = Counter(p.label for p in (*self.parameters, *self.mean_structure) if p.label)
        means = [
            p
            for p in self.mean_structure
            if p.op == "~1"
            and (uses[p.label] > 1 or p.value != (0 if p.lhs in self.latents else None))
        ]
        features = {
            "constraints on means": means,
            "thresholds": [p for p in self.mean_structure if p.op != "~1"],
            "values for several groups": self.by_group,
            "linear constraints": self.constraints,
            "parameters defined with :=": self.definitions,
        }
        return [name for name, present in features.items() if present]

    def require_covariances(self, user: str) -> None:
        """Refuse, by name, the features that a model of one covariance matrix cannot hold."""
        if features := self.beyond_covariances():
            raise InputError(
                f"{user} cannot take {listed(features)}. Remove those from the model; "
                "estimate fits them by default, and .lav and .R files hold them."
            )

    def remarks(self) -> list[str]:
        """Lines that tell the reader of a fit what was assumed."""
        parts = {"Latent": self.latents, "Directed arbitrarily": self.arbitrary}
        lines = [f"{title}: {', '.join(map(str, x))}" for title, x in parts.items() if x]
        return [*lines, *coding(self.categories, self.measured)]

    def adding(self, edges: Iterable[tuple[str, str, str]]) -> Specification:
        """The model with these `-->` and `<->` edges free as well."""
        new = {parameter.place: parameter for parameter in map(Parameter.of, edges)}
        kept = [parameter for parameter in self.parameters if parameter.place not in new]
        return attrs.evolve(self, parameters=(*kept, *new.values()))

    def with_covarying_causes(self) -> Specification:
        """The model in which the measured variables that have no cause are free to covary."""
        effects = {p.edge.b for p in self.parameters if p.is_path}
        causes = tuple(name for name in self.measured if name not in effects)
        model = self.adding((a, "<->", b) for a, b in combinations(causes, 2))
        return attrs.evolve(model, covariates=self.covariates or causes)

    def hiding(self, names: Iterable[str]) -> Specification:
        """The model with these variables latent as well, each with a scale."""
        hidden = dict.fromkeys(name for name in names if name not in self.latents)
        if not hidden:
            return self
        latents = {*self.latents, *hidden}
        parameters, markers = list(self.parameters), set(self.markers)
        own: dict[str, list[int]] = {name: [] for name in hidden}
        for at, parameter in enumerate(parameters):
            cause = parameter.edge.a
            if cause in own and (parameter.is_path or parameter.is_variance):
                own[cause].append(at)
        for name, places in own.items():
            paths = [at for at in places if parameters[at].is_path and parameters[at].value != 0]
            if not paths:
                raise InputError(
                    f"'{name}' is not in the data, and as a latent it has no indicator. "
                    "Correct the name, or leave it out.",
                    self.origin.lines.get((name,), ""),
                )
            if not any(parameters[at].value for at in places):
                first = min(paths, key=lambda at: parameters[at].edge.b in latents)
                parameters[first] = parameters[first]._replace(value=1.0)
                markers.add(parameters[first].place)
        return attrs.evolve(
            self,
            measured=tuple(name for name in self.measured if name not in hidden),
            latents=(*self.latents, *hidden),
            parameters=tuple(parameters),
            markers=frozenset(markers),
            covariates=tuple(name for name in self.covariates if name not in hidden),
        )
