"""Prepares the content for an exporter, and holds the file that it writes."""

from __future__ import annotations

from io import BytesIO
from typing import ClassVar

import attrs

from tetradic.commands.estimate.preparation import add_products, row_labels
from tetradic.commands.request import Request, prefer_model
from tetradic.commands.time_series import follow_lags
from tetradic.data.table import Table
from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs
from tetradic.interfaces import TABLES, Exporter
from tetradic.io.losses import check_whole
from tetradic.results import Result


def prepared(request: Request, exporter: Exporter) -> Inputs:
    """The checked inputs, less whatever main content the exporter cannot hold."""
    prefer_model(request)
    model, raw = request.inputs.model, request.inputs.data
    follow_lags(request)
    labels: dict[str, str | None] = {}
    if "groups" in exporter.handles:
        add_products(request, labels := row_labels(request, raw is not request.inputs.data))
    content = attrs.evolve(request.inputs, model=model)
    holds_data = not (TABLES | {"covariance"}).isdisjoint(exporter.accepts)
    graph = request.graph(selection=True) if content.has_graph else None
    if graph is not None and (chosen := graph.noted("arbitrary")):
        request.run.warn(f"These directions were chosen arbitrarily: {listed(chosen)}.")
    if content.data is not None:
        data = request.data(None if holds_data or graph is None else graph.measured, labels=labels)
        if isinstance(data, Table):
            data = attrs.evolve(data, used_by=exporter.name)
        content = attrs.evolve(content, data=data)
    if content.model is None or content.data is not None:  # the data say what is latent
        content = attrs.evolve(content, graph=graph)
    without_model = attrs.evolve(content, model=None, graph=graph)
    for offer in (content, without_model, attrs.evolve(without_model, graph=None)):
        if offer.kind in exporter.accepts and offer.kind != "knowledge":
            check_whole(content, offer, exporter)
            return offer
    if content.knowledge is not None and "knowledge" in exporter.accepts:
        return Inputs(knowledge=content.knowledge, priors=content.priors)
    takes = " or ".join(exporter.accepts)
    raise InputError(f"the format '{exporter.name}' needs {takes} input. Give a file with that.")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class ExportResult(Result):
    is_product: ClassVar[bool] = True

    format: str
    text: str | None
    """None if the format is not text."""
    _document: bytes

    @classmethod
    def of(cls, exporter: Exporter, content: Inputs) -> ExportResult:
        exporter.write(content, file := BytesIO())
        document = file.getvalue()
        try:
            text = None if b"\0" in document else document.decode()
        except UnicodeDecodeError:
            text = None
        return cls(format=exporter.name, text=text, document=document)

    @property
    def document(self) -> bytes:
        return self._document

    def __str__(self) -> str:
        if self.text is None:
            return f"A {self.format} file of {len(self._document):,} bytes. Save it with -o."
        return self.text.removesuffix("\n")
