"""Pictures of graphs, as SVG, PNG, PDF and Graphviz's DOT."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, BinaryIO

import attrs

from tetradic import Exporter, hookimpl
from tetradic.inputs import Inputs
from tetradic.interfaces import Plugin
from tetradic.io.exporting import WITH_GRAPH, Illustrator, write_lines
from tetradic.options import Bound, option
from tetradic_plugins.pictures.view import View

if TYPE_CHECKING:
    from tetradic.graph.mixed import Edge, Graph

DRAWABLE = (*WITH_GRAPH, "study")


@attrs.frozen(kw_only=True)
class Drawing(View):
    """Draws a graph, or the plot of a result that has one."""

    plot: bool = option(True, "Draw a result's plot, such as Gibbs chains, in place of its graph.")

    def draw(self, content: Inputs, file: BinaryIO, format: str, dpi: float = 200) -> None:
        from tetradic_plugins.pictures.picture import Picture
        from tetradic_plugins.pictures.scene import scene_of
        from tetradic_plugins.pictures.svg import svg_of

        plotted = self.plot and hasattr(content.result, "plot")
        if format == "svg" and not plotted:  # this needs no matplotlib, which is slow to load
            file.write(svg_of(scene_of(Picture.of(content, self))).encode())
            return
        from tetradic_plugins.pictures.canvas import figure_of, save

        figure = (
            content.result.plot() if plotted else figure_of(scene_of(Picture.of(content, self)))
        )
        save(figure, file, format, dpi)


@attrs.frozen
class Svg(Drawing, Illustrator):
    """A picture for the web, or for editing."""

    accepts = DRAWABLE
    endings = (".svg",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        self.draw(content, file, "svg")

    def excerpt(self, content: Inputs, around: Sequence[str], focus: str | None) -> Graph:
        from tetradic_plugins.pictures.inline import excerpt

        return excerpt(content, around, focus).graph

    def inline(
        self,
        content: Inputs,
        around: Sequence[str],
        focus: str | None,
        attributes: Callable[[Collection[str]], str],
        labels: tuple[Mapping[Edge, str], str] | None = None,
    ) -> tuple[str, float]:
        from tetradic_plugins.pictures.inline import clickable, excerpt

        picture = excerpt(content, around, focus)
        if labels is not None:
            picture = attrs.evolve(picture, labels=labels[0], label_meaning=labels[1], strengths={})
        return clickable(picture, attributes)


Resolution = Annotated[int, Bound("30 or more", lambda v: v >= 30)]


@attrs.frozen
class Png(Drawing, Exporter):
    """A picture in pixels."""

    accepts = DRAWABLE
    endings = (".png",)

    dpi: Resolution = option(200, "Dots to the inch.")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        self.draw(content, file, "png", self.dpi)


@attrs.frozen
class Pdf(Drawing, Exporter):
    """A picture for print."""

    accepts = DRAWABLE
    endings = (".pdf",)

    def write(self, content: Inputs, file: BinaryIO) -> None:
        self.draw(content, file, "pdf")


@attrs.frozen
class Dot(View, Exporter):
    """A picture's source, for Graphviz. It does not read back."""

    accepts = WITH_GRAPH
    endings = (".dot", ".gv")

    def write(self, content: Inputs, file: BinaryIO) -> None:
        from tetradic_plugins.pictures.dot import dot_lines
        from tetradic_plugins.pictures.picture import Picture

        write_lines(dot_lines(Picture.of(content, self)), file)


@hookimpl
def tetradic_plugins() -> list[type[Plugin]]:
    return [Svg, Png, Pdf, Dot]
