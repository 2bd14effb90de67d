"""The result of describe, and its text."""

from __future__ import annotations

import attrs

from tetradic.commands.listing import first_of
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs


@attrs.frozen
class Relatives:
    name: str
    degree: int
    parents: tuple[str, ...]
    children: tuple[str, ...]
    neighbours: tuple[str, ...]

    @classmethod
    def of(cls, graph: Graph, v: str) -> Relatives:
        return cls(v, graph.degree(v), graph.parents(v), graph.children(v), graph.neighbours(v))

    @property
    def row(self) -> tuple[object, ...]:
        directed = {*self.parents, *self.children}
        others = [v for v in self.neighbours if v not in directed]
        return self.name, self.degree, *map(", ".join, (self.parents, self.children, others))


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Description(Result):
    kind: str
    variables: tuple[Relatives, ...]
    ancestors: tuple[str, ...] | None = None
    descendants: tuple[str, ...] | None = None
    paths: tuple[tuple[str, ...], ...] | None = None

    @classmethod
    def of(
        cls, graph: Graph, x: str | None, y: str | None, directed: bool, most: int
    ) -> Description:
        if x is None:
            if y is not None:
                raise InputError("paths need a start. Name it with --x.")
            return cls(
                kind=graph.kind, variables=tuple(Relatives.of(graph, v) for v in graph.nodes)
            )
        paths = None if y is None else first_of(graph.paths(x, y, directed=directed), most, "paths")
        return cls(
            kind=graph.kind,
            variables=(Relatives.of(graph, x),),
            ancestors=graph.ancestors(x),
            descendants=graph.descendants(x),
            paths=paths,
        )

    def __str__(self) -> str:
        header = ["Variable", "Degree", "Parents", "Children", "Other neighbours"]
        kin = {"Ancestors": self.ancestors, "Descendants": self.descendants}
        lines = [f"{title}: {', '.join(x) or 'none'}" for title, x in kin.items() if x is not None]
        if self.paths is not None:
            link = " --> " if self.settings["directed"] else " - "
            lines += ["Paths:", *map(link.join, self.paths)] if self.paths else ["Paths: none"]
        return paragraphs(columns(header, (v.row for v in self.variables)), "\n".join(lines))
