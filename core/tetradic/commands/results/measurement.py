"""The result of purify and of cluster."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import attrs

from tetradic.constraints.tetrads import ChiSquare
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, methods, paragraphs


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MeasurementResult(Result):
    clusters: list[list[str]]
    """The indicators of each latent."""
    latents: list[str]
    dropped: list[str]
    reasons: dict[str, str]
    """Why each was dropped."""
    impurities: tuple[Edge, ...]
    """The cross-loadings and correlated errors that an impure model keeps."""
    graph: Graph
    fit: ChiSquare | None
    """With the latents free to covary."""
    finished: bool

    @property
    def product(self) -> Inputs:
        return Inputs(graph=self.graph, result=self)

    def __str__(self) -> str:
        impurities = "\n".join(["Impurities:", *map(str, self.impurities)])
        settings = self.settings
        if "one_by_one" in settings:
            search = "single tetrads" if settings["one_by_one"] else "pooled tetrads"
            settings = settings | {"search": search}
        return paragraphs(
            methods(settings, "search", "test", "alpha"),
            describe(self.latents, self.clusters, self.reasons),
            impurities if self.impurities else "",
            f"Fit, with the latents free to covary: {self.fit}" if self.fit else "",
            fit_basis(settings) if self.fit else "",
        )


def fit_basis(settings: Mapping[str, Any]) -> str:
    """What a fit was made to, if the tetrad test has correlations of its own."""
    if not (kind := settings.get("correlations")):
        return ""
    return f"The fit is to {kind} correlations, so it differs from that of estimate."


def describe(latents: list[str], clusters: list[list[str]], reasons: Mapping[str, str]) -> str:
    rows = zip(latents, map(" ".join, clusters), strict=True)
    return paragraphs(
        columns(["Latent", "Indicators"], rows) if latents else "No latent was found.",
        columns(["Dropped", "Because"], reasons.items()) if reasons else "",
    )
