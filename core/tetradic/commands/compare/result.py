"""The graph that a search aims at, and the result of Compare."""

from __future__ import annotations

from typing import Any

import attrs

from tetradic.commands.compare.cluster_errors import ClusterErrors, cluster_errors
from tetradic.commands.compare.error_rates import Pair, Rate, tally
from tetradic.commands.request import Request
from tetradic.commands.time_series import add_time_order
from tetradic.data.facts import TrueGraph
from tetradic.errors import listed, unknown
from tetradic.graph.classes import CLASSES
from tetradic.graph.dynamic import widened
from tetradic.graph.equivalence.classes import equivalence_class, poipg_of
from tetradic.graph.equivalence.latent_projection import mag_of
from tetradic.graph.knowledge import Background, Knowledge
from tetradic.graph.measurement import indicators_of
from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, Search
from tetradic.problem import Problem
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs
from tetradic.running import current

_MOST_SHOWN = 50
_WITH_LATENTS = ("mixed", "ancestral", "poipg")
_STEPS_BACK = 4  # times the longest lag


def aimed_at(true: Graph, kind: str, knowledge: Background | None = None) -> Graph:
    """The graph that a search for this class would find if it never erred."""
    if true.kind in ("pattern", "poipg", "cyclic-pag"):
        return true
    if not CLASSES[kind].equivalence:
        return mag_of(true) if kind == "ancestral" or true.latents else true
    latents = kind == "poipg" or true.kind != "dag" or bool(true.latents)
    knowledge = knowledge or Knowledge().resolve(true.measured)
    if kind != "cyclic-pag":
        kind = "poipg" if latents else "pattern"
    if knowledge.empty and kind != "cyclic-pag":
        return poipg_of(true) if latents else equivalence_class(true)
    names, lags, registry = true.measured, true.lags, current().registry
    search = registry.default(Search, "graph", kind, heuristic=False)
    oracle = registry.default(IndependenceTest, "graph")
    # In a series, still earlier steps relate the variables, and are out of sight.
    whole = widened(true, _STEPS_BACK * lags.depth) if lags else true
    problem = Problem(TrueGraph(whole, names, lags), {IndependenceTest: oracle()}, knowledge)
    return problem.solve(search()).graph


def with_shapes(target: Graph, true: Graph, found: Graph) -> Graph:
    """The true pattern, with the true direction of each edge that the search directed by shape."""
    shaped = {pair for pair, reason in found.reasons.items() if reason == "shape"}
    if not shaped or target.kind != "pattern" or true.kind != "dag":
        return target
    edges = {frozenset(edge[::2]): edge for edge in target.edges}
    edges |= {pair: edge for edge in true.edges if (pair := frozenset(edge[::2])) in shaped}
    return target.evolve(edges=edges.values())


def structures(found: Graph, true: Graph, clusters: ClusterErrors) -> tuple[Graph, Graph]:
    """Of two measurement models, the graphs among the latents, under their true names."""
    names = {
        name: clusters.matches.get(name, f"{name} (spurious)") for name in indicators_of(found)
    }
    edges = [(names[a], c, names[b]) for a, c, b in found.edges if a in names and b in names]
    # A latent without indicators stays hidden, as a common cause of the others.
    theirs, latents = indicators_of(true), set(true.latents)
    among = [edge for edge in true.edges if edge.a in latents and edge.b in latents]
    hidden = {name for a, _, b in among for name in (a, b) if name not in theirs}
    return Graph(names.values(), edges), Graph(theirs, among, sorted(hidden))


@attrs.frozen
class Difference:
    """A pair's edges in each graph, where they differ."""

    x: str
    y: str
    found: str
    true: str


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Comparison(Result):
    """A rate is None where there was nothing to get wrong."""

    shd: int
    edge_omission: float | None
    edge_commission: float | None
    arrow_omission: float | None
    arrow_commission: float | None
    edge_precision: float | None
    edge_recall: float | None
    arrow_precision: float | None
    arrow_recall: float | None
    counts: dict[str, Rate]
    """For each rate, its numerator and denominator."""
    differences: tuple[Difference, ...]
    clusters: ClusterErrors | None
    """For two measurement models. All else is then about the edges among the latents."""
    true: Graph
    """What the found graph was scored against."""
    _target: str

    @classmethod
    def of(cls, first: Request, second: Request, against: str | None) -> Comparison:
        found = first.graph()
        if against is None and found.stated and not CLASSES[found.stated].equivalence:
            against = "ancestral" if found.stated == "ancestral" else "dag"
        if against is None and found.kind == "cyclic-pag":
            against = found.kind
        true = _measured_as_in(found, second)
        if lags := true.lags.depth:
            lags = max(lags, found.lags.depth)
            found, true = widened(found, lags), widened(true, lags)
            add_time_order(second, true.measured, true.lags)
        clusters = cluster_errors(found, true) if indicators_of(found) else None
        knowledge = None
        if clusters is not None:
            found, true = structures(found, true, clusters)
        elif against != "dag":
            found = equivalence_class(found) if found.latents else found
            _check_names(found, true)
            knowledge = second.knowledge(true.measured)
        if against is None:
            latents = found.kind == "poipg" or true.latents or true.kind in _WITH_LATENTS
            against = "poipg" if latents else "pattern"
        if against == "pattern" and true.latents:
            second.run.warn("The true graph has latents, so it has a POIPG and no pattern.")
            against = "poipg"
        if against != "dag":
            true = with_shapes(aimed_at(true, against, knowledge), true, found)
            if found.kind == "dag" and not lags and aimed_at(found, against) != found != true:
                second.run.warn("The found graph is a DAG. To score two DAGs, use --against dag.")
        second.run.settings["against"] = against
        differing, rates = tally(found, true)
        shares: dict[str, Any] = {name: rate.share for name, rate in rates.items()}
        ours, theirs = _by_pair(found), _by_pair(true)
        differences = (Difference(*p, ours.get(p, ""), theirs.get(p, "")) for p in differing)
        return cls(
            shd=len(differing),
            counts=dict(rates),
            differences=tuple(differences),
            clusters=clusters,
            true=true,
            target="graph" if against == "dag" else CLASSES[against].title,
            **shares,
        )

    def __str__(self) -> str:
        title = f"the true {self._target}"
        title += " among the latents" if self.clusters else ""
        rows = [(label(name), *rate, rate.share) for name, rate in self.counts.items()]
        shown = [(d.found or "none", d.true or "none") for d in self.differences[:_MOST_SHOWN]]
        more = f"\nand {self.shd - len(shown)} more." if self.shd > len(shown) else ""
        measures = {} if self.clusters is None else self.clusters.to_dict()
        shares = [(label(name), v) for name, v in measures.items() if isinstance(v, float)]
        return paragraphs(
            columns(["Measurement model", "Rate"], shares, 3) if shares else "",
            f"Structural Hamming distance from {title}: {self.shd}",
            columns(["", "Count", "Of", "Rate"], rows, 3),
            columns(["Found", "True"], shown) + more if shown else "",
        )


def label(key: str) -> str:
    return "SHD" if key == "shd" else key.replace("_", " ").capitalize()


def _measured_as_in(found: Graph, request: Request) -> Graph:
    """The true graph. A capital letter does not hide a variable that the search saw."""
    given = request.inputs.main_graph()
    if seen := given.origin.presumed.intersection(found.measured):
        return given.with_latents(set(given.latents) - seen)
    return request.graph()


def _check_names(found: Graph, true: Graph) -> None:
    measured = set(true.measured)
    for name in found.nodes:
        if name not in measured:
            where = found.origin.lines.get((name,), "the found graph")
            raise unknown("measured variable of the true graph", name, true.measured, where)
    if missing := [name for name in true.measured if name not in found.index]:
        current().warn(
            f"Taken to have no edges, since the found graph lacks them: {listed(missing)}."
        )


def _by_pair(graph: Graph) -> dict[Pair, str]:
    texts: dict[Pair, str] = {}
    for edge in graph.edges:
        pair = min(edge.a, edge.b), max(edge.a, edge.b)
        texts[pair] = f"{texts[pair]}, {edge}" if pair in texts else str(edge)
    return texts
