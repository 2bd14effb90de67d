"""What files hold: data, a graph, knowledge and a model, in any combination."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias

import attrs

from tetradic.errors import InputError

if TYPE_CHECKING:
    from os import PathLike

    from numpy import ndarray

    from tetradic.data import Data
    from tetradic.data.sheet import Sheet
    from tetradic.graph.knowledge import Knowledge
    from tetradic.graph.mixed import Graph
    from tetradic.models import Model
    from tetradic.results import Result
    from tetradic.sem.specification import Specification

FORMAT_VERSION = 1
"""Of saved files and JSON results."""


class Frame(Protocol):
    """A data frame of pandas, Polars, Arrow or the like."""

    @property
    def columns(self) -> Any: ...


KnowledgeSource: TypeAlias = "str | PathLike[str] | Knowledge | Inputs"
GraphSource: TypeAlias = "str | PathLike[str] | Graph | Model | Specification | Result | Inputs"
DataSource: TypeAlias = "str | PathLike[str] | Frame | ndarray | Data | Sheet | Result | Inputs"
Source: TypeAlias = "DataSource | GraphSource | KnowledgeSource"
"""A path, a frame, an array, or what `read` or a command returned."""


class Provenance(NamedTuple):
    """Where a result's data came from, and how their series were laid out."""

    files: tuple[str, ...] = ()
    unit: str | None = None
    time: str | None = None


@attrs.frozen
class Inputs:
    """The merged contents of any number of files."""

    data: Data | Sheet | None = None
    graph: Graph | None = None
    knowledge: Knowledge | None = None
    model: Any = None
    """A `Model`, or a `Specification` whose parameters have no values yet."""
    priors: Any = None
    files: tuple[str, ...] = ()
    result: Any = None
    """The result that this is the product of, for exporters that show more of it."""

    def merged(self, other: Inputs) -> Inputs:
        """Both together. Knowledge adds up; of anything else there can be only one."""
        changes: dict[str, Any] = {"files": tuple(dict.fromkeys(self.files + other.files))}
        for part in ("data", "graph", "knowledge", "model", "priors"):
            mine, theirs = getattr(self, part), getattr(other, part)
            if mine is None or theirs is None:
                changes[part] = theirs if mine is None else mine
            elif part == "knowledge":
                changes[part] = mine + theirs
            else:
                where = " and ".join(changes["files"])
                raise InputError(f"the {part} is given twice. Leave one out.", where)
        return attrs.evolve(self, result=self.result or other.result, **changes)

    @property
    def has_graph(self) -> bool:
        """Whether there is a graph, or a model that has one."""
        return self.graph is not None or self.model is not None

    def main_graph(self) -> Graph:
        """The graph, or else the model's."""
        if not self.has_graph:
            raise InputError("there is no graph. Give a file that holds one.")
        graph: Graph = self.graph or self.model.graph
        return graph

    @property
    def kind(self) -> str:
        """The kind of its main content, as exporters name it in `accepts`."""
        if self.model is not None:
            return str(self.model.kind)
        if self.graph is not None:
            return "graph"
        if self.data is not None:
            return self.data.kind
        return "knowledge" if self.result is None else "study"
