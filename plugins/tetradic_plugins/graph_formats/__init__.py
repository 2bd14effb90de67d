"""Graphs in other programs' formats: matrices, lists of edges, dagitty, DOT, GML and JSON."""

from __future__ import annotations

import re
from pathlib import Path
from typing import BinaryIO

import attrs

from tetradic import Exporter, Inputs, Reader, hookimpl, option
from tetradic.graph.classes import Coding
from tetradic.inputs import FORMAT_VERSION
from tetradic.interfaces import Plugin
from tetradic.io.exporting import TextReader, graph_of, write_lines


@attrs.frozen
class Adjacency(Exporter):
    """A graph as a square table, with commas between its cells."""

    endings = (".adj",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.graph_formats.adjacency import lines

        write_lines(lines(graph_of(content)), file)


@attrs.frozen
class Dagitty(Exporter):
    """A graph in dagitty's model syntax."""

    endings = (".dagitty",)
    handles = ("selection",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.graph_formats.dagitty import lines

        write_lines(lines(graph_of(content)), file)


@attrs.frozen
class Gml(Exporter):
    """A directed graph in GML, for DoWhy and networkx."""

    endings = (".gml",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.graph_formats.gml import lines

        write_lines(lines(graph_of(content)), file)


@attrs.frozen
class Json(Exporter):
    """A graph as JSON."""

    endings = (".json",)
    handles = ("unfinished", "selection", "feedback")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        import json

        from tetradic.graph.mixed import NOTES

        assert content.graph is not None
        document = {"format_version": FORMAT_VERSION, "graph": content.graph.to_dict()}
        if coefficients := content.graph.coefficients:
            document["coefficients"] = [[*edge, value] for edge, value in coefficients.items()]
        if content.graph.found:
            document["found"] = content.graph.found._asdict()
        document |= {note: edges for note in NOTES if (edges := content.graph.noted(note))}
        file.write(json.dumps(document).encode() + b"\n")


@attrs.frozen
class AdjacencyReader(TextReader):
    """A graph as a square table."""

    name = "adjacency"
    endings = (".adj", ".amat")

    coding: Coding | None = option(
        None, "The program that made an adjacency matrix, if its corner cell does not say."
    )

    def parse(self, text: str, source: str) -> Inputs:
        from tetradic_plugins.graph_formats.adjacency import parse

        return Inputs(graph=parse(text, source, self.coding))


@attrs.frozen
class DagittyReader(TextReader):
    """A graph in dagitty's model syntax."""

    name = "dagitty"
    endings = (".dagitty",)

    @classmethod
    def recognises(cls, head: str) -> bool:
        from tetradic_plugins.graph_formats.dagitty import recognises

        return recognises(head)

    def parse(self, text: str, source: str) -> Inputs:
        from tetradic_plugins.graph_formats.dagitty import parse

        return Inputs(graph=parse(text, source))


@attrs.frozen
class DotReader(TextReader):
    """A graph in Graphviz's DOT."""

    name = "dot"
    endings = (".dot", ".gv")

    @classmethod
    def recognises(cls, head: str) -> bool:
        start = r'(?i)(\s*//.*\n)*+\s*(strict\s+)?(di)?graph(\s+\w+|\s*"[^"]*")?\s*{'
        return re.match(start, head) is not None

    def parse(self, text: str, source: str) -> Inputs:
        from tetradic_plugins.graph_formats.dot import parse

        return Inputs(graph=parse(text, source))


@attrs.frozen
class EdgesReader(TextReader):
    """A graph as a table with a row for each edge."""

    name = "edges"
    endings = (".edges", ".edgelist")

    @classmethod
    def recognises(cls, head: str) -> bool:
        from tetradic_plugins.graph_formats.edge_list import recognises

        return recognises(head)

    def parse(self, text: str, source: str) -> Inputs:
        from tetradic_plugins.graph_formats.edge_list import parse

        return Inputs(graph=parse(text, source))


@attrs.frozen
class GmlReader(Reader):
    """A graph in GML."""

    name = "gml"
    endings = (".gml",)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.graph_formats.gml import read

        return read(path)


@attrs.frozen
class JsonReader(Reader):
    """A graph, or a result that has one, in tetradic's or Tetrad's JSON."""

    name = "json"
    endings = (".json",)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.graph_formats.json import read

        return read(path)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    readers = AdjacencyReader, DagittyReader, DotReader, EdgesReader, GmlReader, JsonReader
    return [Adjacency, Dagitty, Gml, Json, *readers]
