"""TETRAD's files, old and new, and the Bayes networks of BIF."""

from __future__ import annotations

import re
from pathlib import Path
from typing import BinaryIO

import attrs

from tetradic import Exporter, Inputs, Reader, hookimpl
from tetradic.graph.classes import allows_latents
from tetradic.interfaces import TABLES, Plugin
from tetradic.io.exporting import WITH_GRAPH, TextReader, check_names, graph_of, write_lines


@attrs.frozen
class Sections(Exporter):
    """TETRAD's own file of /name sections."""

    accepts = TABLES | {"covariance", "knowledge", "additive", *WITH_GRAPH}
    endings = (".dat", ".g", ".txt", ".lm", ".bn")
    handles = ("priors", "unfinished", "selection", "feedback")
    priority = 1

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic.io.exporting import write_lines
        from tetradic_plugins.tetrad_formats.saving import lines

        write_lines(lines(content), file)


_UNFIT = r"[\s\0-\x1f,;]|\A[(\[]|\A\Z"


@attrs.frozen
class Tetrad(Exporter):
    """A graph in the text that Tetrad 6 and 7 load."""

    endings = (".tetrad",)
    handles = ("selection",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        graph = graph_of(content)
        rule = "it holds a space, comma or semicolon, or starts with a bracket"
        check_names(graph, "Tetrad's graph text", re.compile(_UNFIT).search, rule)
        latents = set(graph.latents)
        bracketed = {name for name in latents if "(" in name or ")" in name}
        check_names(graph, "Tetrad's graph text", bracketed.__contains__, "a latent loses its ()")
        words = {x: f"({x})" for x in latents} | {x: f"[{x}]" for x in graph.selected}
        nodes = ";".join(words.get(name, name) for name in graph.nodes)
        edges = (f"{number}. {edge}" for number, edge in enumerate(graph.edges, 1))
        attribute = ["", "Graph Attributes:", f"Kind: {graph.kind.upper()}"]
        attribute += ["Sample: SELECTED"] * graph.unmarked_selection
        kind = attribute if allows_latents(graph.unmarked_kind) or graph.unmarked_selection else []
        write_lines(["Graph Nodes:", nodes, "", "Graph Edges:", *edges, *kind], file)


@attrs.frozen
class Bif(Exporter):
    """A Bayes network in the Bayesian Interchange Format."""

    accepts = ("bayes",)
    endings = (".bif",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic.io.exporting import write_lines
        from tetradic_plugins.tetrad_formats.bif import lines

        write_lines(lines(content.model), file)


@attrs.frozen
class BifReader(Reader):
    """A Bayes network in the Bayesian Interchange Format."""

    name = "bif"
    endings = (".bif",)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tetrad_formats.bif import read

        return read(path)


@attrs.frozen
class SectionsReader(Reader):
    """TETRAD's own file of /name sections."""

    name = "sections"

    @classmethod
    def recognises(cls, head: str) -> bool:
        from tetradic_plugins.tetrad_formats.words import starts_with_section

        return starts_with_section(head)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tetrad_formats.sections import read

        return read(path)


@attrs.frozen
class TetradGraphReader(Reader):
    """A graph in the text that Tetrad 6 and 7 save."""

    name = "tetrad"

    @classmethod
    def recognises(cls, head: str) -> bool:
        from tetradic_plugins.tetrad_formats.graph_text import recognises

        return recognises(head)

    def read(self, path: Path) -> Inputs:
        from tetradic_plugins.tetrad_formats.graph_text import read

        return read(path)


@attrs.frozen
class CovarianceReader(TextReader):
    """Tetrad's covariance file, with any separator."""

    name = "tetrad-covariance"
    priority = 1

    @classmethod
    def recognises(cls, head: str) -> bool:
        from tetradic_plugins.tetrad_formats.covariance_text import recognises

        return recognises(head)

    def parse(self, text: str, source: str) -> Inputs:
        from tetradic_plugins.tetrad_formats.covariance_text import of_text

        return of_text(text, source)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Sections, Tetrad, Bif, BifReader, SectionsReader, TetradGraphReader, CovarianceReader]
