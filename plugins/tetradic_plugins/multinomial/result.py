"""A fitted Bayes network, and its text."""

from __future__ import annotations

from typing import Any

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.commands.estimate.result import EstimateResult
from tetradic.errors import listed
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.models.bayes import BayesNetwork
from tetradic.results import plain
from tetradic.results.text import columns, paragraphs
from tetradic.running import current

MOST_ROWS_PRINTED = 200


@attrs.frozen
class Fit:
    n: int
    log_likelihood: float
    parameters: int
    bic: float
    """−2 log-likelihood + parameters × log n. Lower is better."""
    g2: float | None
    """None, like `df` and `p`, where the full table is too sparse or has gaps."""
    df: int | None
    p: float | None
    em_steps: int

    def to_dict(self) -> dict[str, Any]:
        return {"chi2": self.g2} | attrs.asdict(self)


@attrs.frozen(kw_only=True, eq=False, repr=False)
class FittedNetwork(EstimateResult):
    graph: Graph
    arbitrary: tuple[Edge, ...]
    """The directions chosen for a pattern's undirected edges."""
    fit: Fit
    unseen: dict[str, int]
    """For each variable that has any, how many combinations of its parents no case has."""
    _network: BayesNetwork
    _cases: list[Floats]

    @classmethod
    def of(
        cls, network: BayesNetwork, counts: list[Floats], fit: Fit, arbitrary: tuple[Edge, ...]
    ) -> FittedNetwork:
        cases = [table.sum(axis=-1).ravel() for table in counts]
        if fit.em_steps:  # an expected count is seldom exactly 0
            cases = [np.where(totals < 0.01, 0, totals) for totals in cases]
        empty = zip(network.names, (int((totals == 0).sum()) for totals in cases), strict=True)
        unseen = {name: rows for name, rows in empty if rows}
        if unseen:
            current().warn(
                f"Some combinations of parents were never seen, for {listed(unseen)}. "
                "The data say nothing about those rows."
            )
        if arbitrary:
            current().warn(
                "Some directions are arbitrary, so `update --do` on this network may mislead. "
                "`effect` gives every effect that the pattern allows."
            )
        return cls(
            graph=network.graph,
            arbitrary=arbitrary,
            fit=fit,
            unseen=unseen,
            network=network,
            cases=cases,
        )

    @property
    def product(self) -> Inputs:
        return Inputs(model=self._network)

    @property
    def tables(self) -> dict[str, Any]:  # type: ignore[override]
        """Each variable's `values`, `parents` and `rows`. A row has `given`, `p` and `n`."""
        tables: dict[str, Any] = self._network.to_dict()["tables"]
        for table, cases in zip(tables.values(), self._cases, strict=True):
            for row, n in zip(table["rows"], cases.tolist(), strict=True):
                row |= {"n": n, "unseen": n == 0}
        return tables

    def to_dict(self) -> dict[str, Any]:
        return {"tables": plain(self.tables)} | super().to_dict()

    def __str__(self) -> str:
        fit, size = self.fit, len(self._network.names)
        method = f", by EM in {fit.em_steps} steps" if fit.em_steps else ""
        chosen = "\n".join(map(str, self.arbitrary))
        test = (
            "No test of fit: it needs complete rows, and 5 cases for each cell of the full table."
            if fit.g2 is None
            else f"G² = {fit.g2:.3f}   df = {fit.df}   p = {fit.p:.4f}"
        )
        return paragraphs(
            f"Bayes network: {size} variables, {fit.n} cases{method}",
            chosen
            and f"One member of the pattern, in which these directions are arbitrary:\n{chosen}",
            *map(self._table, range(size)),
            "* No case has this combination of parents." if self.unseen else "",
            f"Log-likelihood = {fit.log_likelihood:.3f}   Parameters = {fit.parameters}   "
            f"BIC = {fit.bic:.3f}\n{test}",
        )

    def _table(self, v: int) -> str:
        network, cases = self._network, self._cases[v].tolist()
        name, parents = network.names[v], [network.names[u] for u in network.parents[v]]
        title = f"P({name} | {', '.join(parents)})" if parents else f"P({name})"
        if len(cases) > MOST_ROWS_PRINTED:
            return f"{title}\n{len(cases)} rows; see --json or -o."
        rows = [
            [*map(str, given), *p, round(n), "" if n else "*"]
            for (given, p), n in zip(network.rows(v), cases, strict=True)
        ]
        header = [*parents, *(f"{name}={level}" for level in network.levels[v]), "Cases", ""]
        return f"{title}\n{columns(header, rows)}"
