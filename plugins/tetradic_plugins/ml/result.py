"""The result of maximum likelihood, and its text."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import chain
from typing import Any

import attrs
import numpy as np

from tetradic import Graph, Inputs
from tetradic.commands.estimate.result import EstimateResult, ParameterEstimate
from tetradic.data.table import Table
from tetradic.graph.mixed import Edge
from tetradic.models.linear import CENTRED
from tetradic.results import plain
from tetradic.results.text import Quantity, columns, paragraphs
from tetradic.sem.fitting import Fit
from tetradic.sem.preparation import with_values
from tetradic.sem.specification import Parameter
from tetradic_plugins.ml.checks import impropriety

MOST_VARIABLES_MODIFIED = 200
_SHOWN = 5
_SIGNIFICANT = 3.841


@attrs.frozen
class Estimate(ParameterEstimate):
    """A fixed parameter has no z or p."""

    lhs: str
    op: str
    rhs: str
    estimate: float
    se: float
    standardised: float
    fixed: bool
    label: str
    z: float | None
    p: float | None


@attrs.frozen
class Modification:
    lhs: str
    op: str
    rhs: str
    index: float
    """The fall in χ² expected from freeing the parameter."""
    change: float
    """The change expected in the parameter."""


@attrs.frozen(kw_only=True, eq=False, repr=False)
class LinearFit(EstimateResult):
    parameters: tuple[Estimate, ...]
    fit: dict[str, float]
    admissible: bool
    """False if a variance is negative, or the errors' covariances are impossible."""
    graph: Graph
    arbitrary: tuple[Edge, ...]
    _found: Fit
    _data: object

    @classmethod
    def of(cls, found: Fit, data: object) -> LinearFit:
        specification, rows = found.specification, []
        numbers = np.array([found.estimates, found.errors, found.standardised]).T.tolist()
        for (lhs, op, rhs, value, label), row in zip(
            specification.parameters, numbers, strict=True
        ):
            z = row[0] / row[1] if value is None else None
            p = None if z is None else math.erfc(abs(z) / math.sqrt(2))
            rows.append(Estimate(lhs, op, rhs, row[0], row[1], row[2], z is None, label, z, p))
        return cls(
            parameters=tuple(rows),
            fit=found.measures(),
            admissible=found.admissible,
            graph=specification.graph,
            arbitrary=specification.arbitrary,
            found=found,
            data=data,
        )

    @property
    def product(self) -> Inputs | None:
        if not self.admissible:
            return None
        model = with_values(self._found.specification, self._found.estimates, self._data)
        return Inputs(model=model, result=self)

    @cached_property
    def residuals(self) -> dict[str, Any]:  # type: ignore[override]
        """Sample less implied covariances, as they are and in the scale of correlations."""
        names, found = self._found.specification.measured, self._found
        scales = found.scaled.scales[: len(names)]
        covariances = found.residuals * np.outer(scales, scales)
        return {"names": names, "covariances": covariances, "correlations": found.residuals}

    @cached_property
    def modification_indices(self) -> tuple[Modification, ...] | None:  # type: ignore[override]
        """Of each identified parameter that could be freed, largest first. None for huge models."""
        specification = self._found.specification
        if len(specification.names) > MOST_VARIABLES_MODIFIED:
            return None
        edges, indices, changes = self._found.modification_indices()
        latents, rows = set(specification.latents), []
        for at in np.argsort(-indices.round(9), kind="stable")[: np.count_nonzero(indices)]:
            a, connector, b = edges[at]
            loading = connector == "-->" and a in latents and b not in latents
            lhs, op, rhs = (a, "=~", b) if loading else Parameter.of(edges[at])[:3]
            rows.append(Modification(lhs, op, rhs, float(indices[at]), float(changes[at])))
        return tuple(rows)

    def to_dict(self) -> dict[str, Any]:
        extra = {"residuals": self.residuals, "modification_indices": self.modification_indices}
        return super().to_dict() | dict(plain(extra))

    def __str__(self) -> str:
        fit, graph = self.fit, self.graph
        heading = f"Maximum likelihood: {len(graph.measured)} measured variables, {fit['n']} cases"
        heading = "\n".join([heading, *self._found.specification.remarks()])
        invalid = "" if self.admissible else f"NOT A VALID FIT: {impropriety(self._found)}"
        blocks = [invalid, heading, self._measures(), self._estimates()]
        if fit["df"]:
            blocks += [self._largest_residuals(), self._largest_indices()]
        return paragraphs(*blocks, "" if isinstance(self._data, Table) else CENTRED)

    def _measures(self) -> str:
        fit = self.fit
        if not fit["df"]:
            return f"Chi-square {fit['chi2']:.3f} on 0 df: these data cannot test the model."
        return (
            f"Chi-square {fit['chi2']:.3f} on {fit['df']} df, p = {fit['p']:.4f}\n"
            f"RMSEA {fit['rmsea']:.3f}   CFI {fit['cfi']:.3f}   SRMR {fit['srmr']:.3f}   "
            f"BIC {fit['bic']:.3f}"
        )

    def _estimates(self) -> str:
        groups: dict[tuple[str, str, bool], list[Estimate]] = {}
        for e in self.parameters:
            groups.setdefault((e.op, e.lhs, e.lhs == e.rhs), []).append(e)
        rows = []
        for e in chain.from_iterable(groups.values()):
            se = "fixed" if e.fixed else Quantity(e.se)
            rows.append((_name(e), Quantity(e.estimate), se, e.z, e.p, e.standardised))
        return columns(["Parameter", "Estimate", "SE", "z", "p", "Standardised"], rows)

    def _largest_residuals(self) -> str:
        names, residuals = self._found.specification.measured, self._found.residuals
        a, b = np.triu_indices(len(names))
        sizes = np.abs(residuals[a, b]).round(4)
        largest = [k for k in np.argsort(-sizes, kind="stable")[:_SHOWN] if sizes[k]]
        rows = [(f"{names[a[k]]}, {names[b[k]]}", float(residuals[a[k], b[k]])) for k in largest]
        return columns(["Largest residuals", "As correlation"], rows) if rows else ""

    def _largest_indices(self) -> str:
        if self.modification_indices is None:
            return f"Modification indices need at most {MOST_VARIABLES_MODIFIED} variables."
        largest = [m for m in self.modification_indices[:_SHOWN] if m.index > _SIGNIFICANT]
        rows = [(_name(m), m.index, Quantity(m.change)) for m in largest]
        header = ["Largest modification indices", "Index", "Expected change"]
        return columns(header, rows) if rows else "No modification index is significant at .05."


def _name(row: Estimate | Modification) -> str:
    label = getattr(row, "label", "")
    return f"{row.lhs} {row.op} {row.rhs}" + (f" ({label})" if label else "")
