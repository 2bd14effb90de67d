"""The result of purify and of cluster."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import attrs

from tetradic.constraints.tetrads import ChiSquare
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.results import Result
from tetradic.results.text import columns, methods, paragraphs


class ModelTest(ChiSquare):
    """A model's χ², and the method of fitting that it is from."""

    method = "ML"
    unscaled_chi2 = math.nan

    @classmethod
    def among(cls, measures: Mapping[str, Any]) -> ModelTest:
        test = cls(measures["chi2"], int(measures["df"]), measures["p"])
        test.method = measures.get("method", "ML")
        test.unscaled_chi2 = measures.get("unscaled_chi2", test.chi2)
        return test

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"method": self.method, "unscaled_chi2": self.unscaled_chi2}

    def __str__(self) -> str:
        return super().__str__() + ("" if self.method == "ML" else f" ({self.method})")


@attrs.frozen(kw_only=True, eq=False, repr=False)
class MeasurementResult(Result):
    clusters: list[list[str]]
    """The indicators of each latent."""
    latents: list[str]
    dropped: list[str]
    reasons: dict[str, str]
    """Why each was dropped."""
    reversed: list[str] = attrs.Factory(list)
    """The items that run against most of their cluster."""
    impurities: tuple[Edge, ...]
    """The cross-loadings and correlated errors that an impure model keeps."""
    graph: Graph
    fit: ModelTest | None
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
            f"Reverse-keyed: {' '.join(self.reversed)}" if self.reversed else "",
            impurities if self.impurities else "",
            f"Fit, with the latents free to covary: {self.fit}" if self.fit else "",
        )


def describe(latents: list[str], clusters: list[list[str]], reasons: Mapping[str, str]) -> str:
    rows = zip(latents, map(" ".join, clusters), strict=True)
    return paragraphs(
        columns(["Latent", "Indicators"], rows) if latents else "No latent was found.",
        columns(["Dropped", "Because"], reasons.items()) if reasons else "",
    )
