"""MIMbuild: gets a pure measurement model, then searches among its latents."""

from __future__ import annotations

from tetradic.commands.indicators import find_clusters, items_problem, measurer_of, tetrad_test
from tetradic.commands.measurement import measurement_result, stated_clusters
from tetradic.commands.request import Request
from tetradic.commands.results.measurement import MeasurementResult
from tetradic.commands.results.mimbuild import MimbuildResult
from tetradic.commands.search_options import (
    SearchOptions,
)
from tetradic.constraints.clustering import Clustering
from tetradic.constraints.finding import Finding
from tetradic.constraints.tetrads import ChiSquare, TetradTester, bind_tetrads, tetrad_tester
from tetradic.errors import InputError
from tetradic.graph.equivalence.classes import member
from tetradic.graph.measurement import measurement_graph
from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, Plugin, Score, Search, TetradTest
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.sem.fitting import fit
from tetradic.sem.specification import Specification
from tetradic.sem.survey.measuring import Measurer, Measures
from tetradic_plugins.mimbuild.latent_covariance import LATENTS, LatentCovariance
from tetradic_plugins.mimbuild.unsettled import unsettled_edges

ALPHA = 0.05
"""For clustering, and the most that the default level among the latents can be."""

Parts = dict[type[Plugin], Plugin]


def structural_plugins(request: Request, options: SearchOptions) -> tuple[Search, Parts]:
    """By default a search by score, which measures best, unless the options call for tests."""
    choice, choices = options.search, options.choices
    tests = (options.test, options.alpha, options.depth) != (None, None, None)
    uses = (IndependenceTest,) if tests and options.score is None else (Score,)
    search = request.plugin(Search, choice, "covariance", None if choice else "pattern", uses=uses)
    if search.returns not in ("pattern", "poipg") or "covariance" not in search.accepts:
        hint = " Name it with --clustering." if search.returns == "clusters" else ""
        raise InputError(f"the search '{search.name}' cannot find a graph among latents.{hint}")
    for interface, chosen in choices.items():
        if chosen is not None and interface not in search.uses:
            raise InputError(f"the search '{search.name}' uses no {interface.kind}.")
    parts = {used: request.plugin(used, choices.get(used), LATENTS) for used in search.uses}
    for part in parts.values():
        if LATENTS not in part.accepts:
            if "covariance" not in part.accepts:
                raise InputError(f"the {part.kind} '{part.name}' needs rows, which latents lack.")
            request.run.warn(f"'{part.name}' takes the latents as observed, so expect extra edges.")
    return search, parts


def measurement_of(
    request: Request, clustering: str | Search | None, test: str | TetradTest | None
) -> tuple[TetradTester, Measurer, MeasurementResult]:
    """The measurement model that was given, or else the one that clustering finds."""
    if not request.inputs.has_graph:
        plugin, data = tetrad_test(request, test, request.data(), "tetrad_test")
        search = request.plugin(Search, clustering, data.kind, "clusters", key="clustering")
        request.finish()
        problem = items_problem(plugin, data, ALPHA, search)
        found, tester = find_clusters(search, problem), tetrad_tester(problem)
        measurer = measurer_of(request, data)
        return tester, measurer, measurement_result(tester, measurer, found)
    if clustering is not None:
        raise InputError("the model already gives the clusters. Leave out it or --clustering.")
    graph = request.graph()
    stated, against = stated_clusters(graph)
    for name, reason in against.items():
        where = graph.origin.lines.get((name,), "")
        raise InputError(f"'{name}' is not a pure indicator: {reason}. Run purify first.", where)
    plugin, data = tetrad_test(request, test, request.data(only=graph.measured), "tetrad_test")
    request.finish()
    clusters = [[x for x, name in enumerate(data.names) if name in own] for own in stated.values()]
    for latent, cluster in zip(stated, clusters, strict=True):
        if len(cluster) < 2:
            where = graph.origin.lines.get((latent,), "")
            raise InputError(f"'{latent}' needs at least two indicators. Add one.", where)
    tester, measurer = bind_tetrads(plugin, data), measurer_of(request, data)
    return (
        tester,
        measurer,
        measurement_result(tester, measurer, Clustering(clusters), list(stated)),
    )


def _misfits(measurement: MeasurementResult, n: int) -> bool:
    """With Bartlett's correction, since χ² runs high where there are few cases for each item."""
    if measurement.fit is None:
        return False
    lost = (2 * len(measurement.graph.measured) + 5) / 6 + 2 * len(measurement.latents) / 3
    return ChiSquare.of(measurement.fit.chi2 * (1 - lost / (n - 1)), measurement.fit.df).p < 0.001


def _fit(
    tester: TetradTester, measurer: Measurer, measurement: MeasurementResult, structure: Graph
) -> Measures | None:
    """The fit of a DAG of the pattern; all of them fit alike."""
    if not measurement.graph.measured or current().expired():
        return None
    try:
        edges = member(structure).edges
    except InputError as error:
        current().warn(f"The model's fit is not known: {error}")
        return None
    model = Specification.of(measurement_graph(measurement.latents, measurement.clusters, edges))

    def normal() -> tuple[Measures, bool]:
        found = fit(model, tester.surrogate, restarts=3)
        if not (found.converged and found.identified):
            raise InputError("the data do not determine its parameters.")
        return found.measures(), found.admissible

    return measurer(model, normal)[0]


def structural_search(
    request: Request,
    tester: TetradTester,
    measurer: Measurer,
    measurement: MeasurementResult,
    search: Search,
    parts: Parts,
    options: SearchOptions,
) -> MimbuildResult:
    """Search for the graph among the latents of a pure measurement model."""
    latents, run = measurement.latents, current()
    finding, unsettled = Finding(Graph(latents)), []
    if len(latents) > 1:
        column = {name: x for x, name in enumerate(tester.surrogate.names)}
        clusters = [[column[name] for name in cluster] for cluster in measurement.clusters]
        alpha = options.alpha or min(ALPHA, 1 / len(latents))
        data = LatentCovariance(latents, tester, clusters)
        problem = Problem(
            data, parts, request.knowledge(latents), alpha, options.depth, options.seed
        )
        finding = problem.solve(search)
        if IndependenceTest in parts:
            run.settings["alpha"] = alpha
            if 1 in (problem.test.most_given, options.depth):
                unsettled = unsettled_edges(finding.graph)
    if not run.finished:
        run.warn("The search was stopped early, so the graph is unfinished.")
    if _misfits(measurement, tester.surrogate.n):
        run.warn(
            f"The measurement model does not fit ({measurement.fit}). "
            "Impure indicators can add or hide edges; see purify."
        )
    return MimbuildResult(
        graph=measurement_graph(latents, measurement.clusters, finding.graph.edges),
        structure=finding.graph,
        contested=finding.contested,
        unsettled=tuple(unsettled),
        clusters=measurement.clusters,
        latents=latents,
        dropped=measurement.dropped,
        reasons=measurement.reasons,
        fit=_fit(tester, measurer, measurement, finding.graph),
        finished=run.finished,
    )
