"""The text of a fitted linear model."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from tetradic.data.table import Level
from tetradic.errors import listed
from tetradic.models.linear import CENTRED
from tetradic.results.text import Quantity, columns, paragraphs
from tetradic_plugins.ml.checks import impropriety

if TYPE_CHECKING:
    from tetradic_plugins.ml.result import Estimate, LinearFit, Modification

_SHOWN = 5
_SIGNIFICANT = 3.841
_TITLES = {
    "ML": "Maximum likelihood",
    "MLM": "Maximum likelihood with robust errors (MLM)",
    "MLR": "Maximum likelihood with robust errors (MLR)",
    "FIML": "Full-information maximum likelihood (FIML)",
    "FIML-MLR": "Full-information maximum likelihood with robust errors (FIML-MLR)",
    "WLSMV": "Diagonally weighted least squares (WLSMV)",
}


def described(result: LinearFit, from_rows: bool) -> str:
    fit = result.fit
    size = f"{len(result.graph.measured)} measured variables, {fit['n']} cases"
    lines = [f"{_TITLES[fit['method']]}: {size}", *result.specification.remarks()]
    if result.ordinal:
        lines.append(f"Ordinal: {listed(result.ordinal)}")
    if result.groups:
        lines.append("Groups: " + ", ".join(f"{x['group']} ({x['n']})" for x in result.groups))
    invalid = "" if result.admissible else f"NOT A VALID FIT: {impropriety(result.negative)}"
    blocks = [invalid, "\n".join(lines), _measures(result), _comparisons(result)]
    blocks += [_estimates(result), _scales(result)]
    if fit["df"]:
        blocks += [_largest_residuals(result), _largest_indices(result)]
    return paragraphs(*blocks, "" if from_rows else CENTRED)


def _measures(result: LinearFit) -> str:
    fit, lines = result.fit, []
    if fit["df"]:
        test = f"hi-square {fit['chi2']:.3f} on {fit['df']} df, p = {fit['p']:.4f}"
        plain = fit["method"] in ("ML", "FIML")
        lines += [
            f"C{test}" if plain else f"Scaled c{test} (unscaled {fit['unscaled_chi2']:.3f})",
            f"RMSEA {fit['rmsea']:.3f}   CFI {fit['cfi']:.3f}   SRMR {fit['srmr']:.3f}   "
            f"BIC {fit['bic']:.3f}",
            f"RMSEA's 90% interval {fit['rmsea_low']:.3f} to {fit['rmsea_high']:.3f}   "
            f"TLI {fit['tli']:.3f}",
        ]
    else:
        lines.append(f"Chi-square {fit['chi2']:.3f} on 0 df: these data cannot test the model.")
    if fit["log_likelihood"] is not None:
        lines.append(f"Log-likelihood {fit['log_likelihood']:.3f}   AIC {fit['aic']:.3f}")
    return "\n".join(lines)


def _comparisons(result: LinearFit) -> str:
    header = ["Model", "Chi-square", "df", "CFI", "RMSEA", "SRMR", "Difference", "on df", "p"]
    rows = [
        (c.model + " (not valid)" * (not c.admissible), c.chi2, c.df, c.cfi, c.rmsea, c.srmr,
         c.chi2_difference, c.df_difference, c.p)
        for c in result.comparisons
    ]  # fmt: skip
    return columns(header, rows) if rows else ""


def _estimates(result: LinearFit) -> str:
    """Intercepts at 0 and scales at 1 go without saying."""
    r2 = {(row.variable, row.group): row.r2 for row in result.r2}
    groups: dict[Level | None, dict[tuple[str, str, bool], list[Estimate]]] = {}
    for e in result.parameters:
        if not (e.fixed and (e.op, e.estimate) in (("~1", 0), ("~*~", 1))):
            groups.setdefault(e.group, {}).setdefault((e.op, e.lhs, e.lhs == e.rhs), []).append(e)
    header = ["Estimate", "SE", "z", "p", "Standardised", "2.5%", "97.5%", "R-squared"]
    tables = []
    for group, own in groups.items():
        rows = []
        for e in chain.from_iterable(own.values()):
            se = "fixed" if e.fixed else Quantity(e.se)
            ends = (None, None) if e.fixed else (Quantity(e.low), Quantity(e.high))
            share = r2.get((e.lhs, group)) if (e.op, e.lhs) == ("~~", e.rhs) else None
            rows.append(
                (_name(e), Quantity(e.estimate), se, e.z, e.p, e.standardised, *ends, share)
            )
        tables.append(columns(["Parameter" if group is None else f"Group {group}", *header], rows))
    return paragraphs(*tables)


def _scales(result: LinearFit) -> str:
    rows = [
        (_in(s.latent, s.group), len(s.items), s.alpha, s.omega, s.ave, ", ".join(s.reversed))
        for s in result.scales
    ]
    last = "Reverse-keyed" if any(s.reversed for s in result.scales) else ""
    return columns(["Scale", "Items", "Alpha", "Omega", "AVE", last], rows, 3) if rows else ""


def _largest_residuals(result: LinearFit) -> str:
    names = result.residuals["names"]
    a, b = np.triu_indices(len(names))
    each = result.residuals.get("groups", [result.residuals])
    residuals = np.concatenate([own["correlations"][a, b] for own in each])
    groups, sizes = [x["group"] for x in result.groups] or [None], np.abs(residuals).round(4)
    rows = []
    for at in (at for at in np.argsort(-sizes, kind="stable")[:_SHOWN] if sizes[at]):
        group, k = divmod(at, len(a))
        rows.append((_in(f"{names[a[k]]}, {names[b[k]]}", groups[group]), float(residuals[at])))
    return columns(["Largest residuals", "As correlation"], rows) if rows else ""


def _largest_indices(result: LinearFit) -> str:
    if result.modification_indices is None:
        return f"Modification indices need at most {result.most_modified} variables."
    largest = [m for m in result.modification_indices[:_SHOWN] if m.index > _SIGNIFICANT]
    rows = [(_in(_name(m), m.group), m.index, Quantity(m.change)) for m in largest]
    header = ["Largest modification indices", "Index", "Expected change"]
    return columns(header, rows) if rows else "No modification index is significant at .05."


def _in(name: str, group: object) -> str:
    return name if group is None else f"{name} in {group}"


def _name(row: Estimate | Modification) -> str:
    label = getattr(row, "label", "") if row.op != ":=" else ""
    return f"{row.lhs} {row.op} {row.rhs}".rstrip() + (f" ({label})" if label else "")
