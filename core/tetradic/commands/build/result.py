"""The result of Build, and its text."""

from __future__ import annotations

from functools import cached_property
from itertools import compress, groupby
from typing import TYPE_CHECKING, Any

import attrs

from tetradic.commands.build.evidence import Evidence, Weighing, evidence
from tetradic.commands.build.removals import Removal
from tetradic.constraints.finding import Finding
from tetradic.data.checks.remarks import describe_types
from tetradic.graph.classes import CLASSES, allows_latents
from tetradic.graph.mixed import Edge, Graph
from tetradic.inputs import Inputs
from tetradic.problem import Problem
from tetradic.results import Result, plain
from tetradic.results.text import columns, paragraphs

if TYPE_CHECKING:
    from tetradic.commands.build.explanation import Explanation
    from tetradic.commands.build.latent_check import HiddenCauses
    from tetradic.commands.stability import AlphaSweep, Bootstrap
    from tetradic.graph.equivalence.path_claims import PathClaims
    from tetradic.graph.knowledge import Pair

_EXTRAS = ("latent_check", "alphas", "bootstrap", "explanation")
_CLAIMS = {
    "directed_paths": "Directed paths",
    "direct_causes": "Certainly direct causes",
    "no_directed_paths": "Not connected by directed paths",
}


@attrs.frozen(kw_only=True, eq=False, repr=False)
class BuildResult(Result):
    graph: Graph
    contested: tuple[Edge, ...]
    removed: tuple[Removal, ...] | None
    """None unless there are few variables or they were asked for."""
    finished: bool
    latent_check: HiddenCauses | None = None
    alphas: AlphaSweep | None = None
    bootstrap: Bootstrap | None = None
    explanation: Explanation | None = None
    _problem: Problem
    _finding: Finding
    _weighing: Weighing

    @cached_property
    def evidence(self) -> tuple[Evidence, ...]:
        """For each edge: its strength, p and shape, and what directs it."""
        test = self._weighing.test if self.finished else None
        return evidence(self.graph, test, self._problem.data.n or 0)

    @property
    def _latents(self) -> bool:
        return allows_latents(self.graph.kind)

    @property
    def product(self) -> Inputs:
        return Inputs(graph=self.graph.with_notes("contested", self.contested), result=self)

    @property
    def tiers(self) -> list[list[str]]:
        """The variables of each tier of the knowledge, earliest first."""
        tiers = self._problem.knowledge.tiers
        used = sorted(set(tiers[tiers == tiers].tolist()))
        return [list(compress(self._problem.names, tiers == tier)) for tier in used]

    @cached_property
    def _claims(self) -> PathClaims:
        from tetradic.graph.equivalence.path_claims import path_claims

        return path_claims(self.product.main_graph(), self._problem.knowledge)

    @property
    def directed_paths(self) -> tuple[Pair, ...]:
        """Each certain cause, direct or not, with its effect."""
        return self._claims.directed_paths

    @property
    def no_directed_paths(self) -> tuple[Pair, ...]:
        """Each pair of which the first certainly does not cause the second."""
        return self._claims.no_directed_paths

    @property
    def direct_causes(self) -> tuple[Pair, ...]:
        return self._claims.direct_causes

    def explain(self, x: str, y: str) -> Explanation:
        """Why two variables are or are not adjacent, and what gave each mark."""
        from tetradic.commands.build.explanation import explain

        return explain(self._problem, self._finding, self._weighing, x, y)

    def to_dict(self) -> dict[str, Any]:
        fields = {k: v for k, v in Result.to_dict(self).items() if k not in _EXTRAS or v}
        claims = {key: list(map(list, getattr(self, key))) for key in _CLAIMS if self._latents}
        coefficients = [[*pair, float(value)] for pair, value in self.graph.coefficients.items()]
        fields["evidence"] = [one.to_dict() for one in self.evidence]
        fields["found"] = self.graph.found and self.graph.found._asdict()
        fields |= {"coefficients": coefficients} if coefficients else {}
        return fields | claims

    def __str__(self) -> str:
        extras = (str(extra) for key in _EXTRAS if (extra := getattr(self, key)) is not None)
        parts = self._heading(), self._removals(), self._kept(), self._edges(), self._paths()
        return paragraphs(*parts, *extras)

    def _heading(self) -> str:
        data, settings = self._problem.data, self.settings | {"alpha": f"{self._problem.alpha:.4g}"}
        cases = f", {data.n} cases" if data.n else ""
        shown = [key for key in ("search", "test", "score", "alpha") if self.settings.get(key)]
        method = "   ".join(f"{key.title()}: {settings[key]}" for key in shown)
        lines = [f"Data: {data.kind}, {len(data.names)} variables{cases}"]
        if data.kind == "mixed":
            lines.append(describe_types(self.settings.get("types", {})))
        return "\n".join([*lines, method])

    def _removals(self) -> str:
        if not self.removed:
            return ""
        rows = [
            (f"{r.x} -- {r.y}", " ".join(r.given), plain(r.statistic), r.p) for r in self.removed
        ]
        statistic = self._weighing.test.statistic if self._weighing.test else ""
        return columns(["Edge removed", "Given", statistic, "p"], rows)

    def _kept(self) -> str:
        if self.removed is None or not any(one.strength for one in self.evidence):
            return ""
        rows = [
            (f"{e.edge.a} -- {e.edge.b}", e.strength, e.p, e.shape or "", e.directed_by or "")
            for e in self.evidence
        ]
        return columns(["Edge kept", "Strength", "p", "Shape", "Directed by"], rows)

    def _edges(self) -> str:
        contested = set(self.contested)
        lines = [self._line(edge, edge in contested) for edge in self.graph.edges]
        name, premise = (
            CLASSES[self.graph.kind].title,
            "allowing" if self._latents else "assuming no",
        )
        if not self.finished:
            lacking = "" if self._finding.skeleton else " or lack some"
            name = f"unfinished {name}, which may have surplus edges{lacking}"
        title = f"{name[0].upper()}{name[1:]} ({premise} latent common causes):"
        note = "# The tests conflict over the direction of this edge." if contested else ""
        return paragraphs("\n".join([title, *(lines or ["No edges."])]), note)

    def _line(self, edge: Edge, contested: bool) -> str:
        """An edge with any coefficient, and any reason for its direction but the usual ones."""
        value = self.graph.coefficients.get((edge.a, edge.b))
        reason = self.graph.reasons.get(frozenset((edge.a, edge.b)), "knowledge")
        words = [str(edge), "" if value is None else f"{value:.4g}", "#" * contested]
        return " ".join(filter(None, [*words, "" if reason == "knowledge" else f"(by {reason})"]))

    def _paths(self) -> str:
        from tetradic.graph.equivalence.path_claims import legend

        if not self._latents:
            return legend(self.graph) if self.graph.kind == "cyclic-pag" else ""
        blocks = []
        for key, title in _CLAIMS.items():
            by_cause = groupby(getattr(self, key), lambda pair: pair[0])
            lines = [f"{a} to {', '.join(b for _, b in pairs)}" for a, pairs in by_cause]
            blocks.append("\n".join([f"{title}:", *(lines or ["None."])]))
        return paragraphs(legend(self.graph), *blocks)
