"""Fills the page's template. Everything that comes from the user is escaped."""

import base64
import hashlib
from collections.abc import Collection
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import attrs
import jinja2
from markupsafe import Markup

from tetradic import __version__
from tetradic.errors import listed
from tetradic.graph.classes import CLASSES
from tetradic.graph.mixed import Edge
from tetradic.io.exporting import Illustrator
from tetradic.options import as_names
from tetradic.registry import built_in
from tetradic.results import plain
from tetradic.results.text import rounded
from tetradic.running import current
from tetradic_plugins.report import findings
from tetradic_plugins.report.analysis import Account, Analysis
from tetradic_plugins.report.pairs import (
    RIVAL,
    Coefficient,
    Key,
    Pair,
    coding_of,
    coefficients_of,
    pairs_of,
)

MOST_ROWS = 300
"""Of any table."""
_LEAST_SCALE = 0.85  # pixels to a point, below which a picture scrolls and does not shrink
_GLYPHS = {"-->": "→", "<--": "←", "---": "—", "<->": "↔", "o->": "o→", "<-o": "←o", "o-o": "o–o"}
_GLYPHS |= {"o--": "o—", "--o": "—o"}


class Figure(NamedTuple):
    svg: Markup
    least_width: int


def page_of(analysis: Analysis, summary: list[findings.Verdict], command: str) -> str:
    pictures = {account.latents: _Drawing(analysis, account) for account in analysis.accounts}
    pairs = pairs_of(analysis, (picture.graph for picture in pictures.values()), MOST_ROWS)
    coefficients = coefficients_of(analysis)
    script, names = _source("page.js"), analysis.sources[0].files
    return _template().render(
        analysis=analysis,
        title=analysis.plan.title
        or f"Causal analysis of {Path(names[0]).name if names else 'the data'}",
        summary=summary,
        warnings=current().warnings,
        command=command,
        pictures={latents: picture.figure(pairs) for latents, picture in pictures.items()},
        path_diagram=_path_diagram(pictures.get(False), coefficients, pairs),
        pairs=list(pairs.values()),
        coefficients=coefficients,
        coding=coding_of(analysis),
        style=Markup(_source("page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


class _Drawing:
    """The picture of one search's graph, by the exporter that can illustrate a page."""

    def __init__(self, analysis: Analysis, account: Account) -> None:
        self._illustrator = built_in().all(Illustrator)[0]()
        content = attrs.evolve(account.found, bootstrap=account.bootstrap.value).product
        self._part = content, as_names(analysis.plan.around), analysis.plan.outcome
        self.graph = self._illustrator.excerpt(*self._part)

    def figure(
        self, pairs: dict[Key, Pair], labels: tuple[dict[Edge, str], str] | None = None
    ) -> Figure:
        """Each edge is a button that opens the evidence about its pair."""

        def button(ends: Collection[str]) -> str:
            return f' data-pair="{pairs[frozenset(ends)].number}" tabindex="0" role="button"'

        svg, width = self._illustrator.inline(*self._part, button, labels)
        return Figure(Markup(svg), round(width * _LEAST_SCALE))


def _path_diagram(
    drawing: _Drawing | None, coefficients: dict[Key, Coefficient], pairs: dict[Key, Pair]
) -> Figure | None:
    settled = [c for c in coefficients.values() if not c.arbitrary and c.edge.connector == "-->"]
    if drawing is None or not settled:
        return None
    labels = {c.edge: rounded(c.row.standardised) for c in settled}
    return drawing.figure(pairs, (labels, "Numbers: standardised coefficients."))


def _source(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "number": lambda value: "" if value is None or value != value else rounded(value, 3),
        "p": findings.p_value,
        "count": findings.count,
        "percent": "{:.0%}".format,
        "alpha": "{:.3g}".format,
        "glyph": lambda connector: _GLYPHS.get(connector, "none"),
        "listed": listed,
        "plain": plain,
    }
    environment.globals |= {
        "version": __version__,
        "pair_key": lambda x, y: frozenset((x, y)),
        "is_clear": findings.is_clear,
        "CLASSES": CLASSES,
        "MOST_ROWS": MOST_ROWS,
        "RIVAL": RIVAL,
        "STABLE": findings.STABLE,
    }
    return environment.get_template("page.html")
