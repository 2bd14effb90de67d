"""What readers and exporters share. It loads no numpy."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, BinaryIO

from tetradic.errors import InputError, listed
from tetradic.interfaces import Exporter, Reader

if TYPE_CHECKING:
    from pathlib import Path

    from tetradic.graph.mixed import Edge, Graph
    from tetradic.inputs import Inputs

WITH_GRAPH = ("graph", "linear", "additive", "bayes", "specification")
"""The kinds of content that have a graph."""


def graph_of(content: Inputs) -> Graph:
    """The model's graph, or else the graph."""
    graph: Graph = content.main_graph() if content.model is None else content.model.graph
    return graph


def check_marks(graph: Graph, format: str, connectors: Collection[str], remedy: str) -> None:
    """Refuse a graph whose edges are not all of these kinds."""
    if lost := [edge for edge in graph.edges if edge.connector not in connectors]:
        raise InputError(f"{format} cannot hold the marks of {listed(lost, 3)}. {remedy}")


def check_names(graph: Graph, format: str, unfit: Callable[[str], object], rule: str) -> None:
    """Refuse a graph with names that the format's readers would take for something else."""
    if names := [repr(name) for name in graph.nodes if unfit(name)]:
        raise InputError(
            f"{format} cannot hold the name {listed(names, 3)}: {rule}. "
            "Rename the variable, or save as .g, .lm or .bn."
        )


def write_lines(lines: Iterable[str], file: BinaryIO) -> None:
    file.writelines(f"{line}\n".encode() for line in lines)


class TextReader(Reader):
    """A reader that can also parse text that came from elsewhere, such as a worksheet."""

    @abstractmethod
    def parse(self, text: str, source: str) -> Inputs:
        """The content of some text. `source` names its place in messages."""

    def read(self, path: Path) -> Inputs:
        from tetradic.io.text import read_text

        return self.parse(read_text(path), str(path))


class Illustrator(Exporter):
    """An exporter that also draws graphs for a web page.

    It draws what lies `around` some variables. With none, it draws the whole graph, or if that is
    too large, what lies around the `focus`.
    """

    @abstractmethod
    def excerpt(self, content: Inputs, around: Sequence[str], focus: str | None) -> Graph:
        """The part of the graph that `inline` draws."""

    @abstractmethod
    def inline(
        self,
        content: Inputs,
        around: Sequence[str],
        focus: str | None,
        attributes: Callable[[Collection[str]], str],
        labels: tuple[Mapping[Edge, str], str] | None = None,
    ) -> tuple[str, float]:
        """An SVG element, and its width in points.

        Each edge gets the `attributes` for its two ends, and a wide stroke to click on. `labels`
        are texts for the edges, and what those mean.
        """
