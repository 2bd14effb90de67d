"""Reads a measurement model from a graph, and turns clusters into a result."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tetradic.commands.indicators import in_order
from tetradic.commands.results.measurement import MeasurementResult, ModelTest
from tetradic.constraints.clustering import Clustering, Reason
from tetradic.constraints.tetrads import ChiSquare, TetradTester
from tetradic.errors import InputError
from tetradic.graph.measurement import (
    covarying,
    fresh_names,
    indicators_of,
    linked_indicators,
    measurement_graph,
)
from tetradic.graph.mixed import Edge, Graph
from tetradic.running import current
from tetradic.sem.pure_measurement import fit_pure
from tetradic.sem.specification import Specification
from tetradic.sem.survey.measuring import Measurer, Measures


def measurement_result(
    tester: TetradTester,
    measurer: Measurer,
    found: Clustering,
    latents: Sequence[str] | None = None,
    structure: Sequence[Edge] = (),
    impurities: Sequence[Edge] = (),
    fit: ChiSquare | None = None,
) -> MeasurementResult:
    """Unless a structure is given, the graph lets every two latents covary."""
    names, run = tester.surrogate.names, current()
    clusters = [[names[x] for x in cluster] for cluster in found.clusters]
    latents = list(latents or fresh_names(len(clusters), names))
    homes = {x: latent for latent, own in zip(latents, found.clusters, strict=True) for x in own}
    reasons = {
        name: _sentence(found.reasons.get(x, Reason("it is in no cluster")), names, homes)
        for x, name in enumerate(names)
        if x not in homes
    }

    def normal() -> tuple[Measures | None, bool]:
        own = fit or fit_pure(tester.surrogate, found.clusters).fitted(1e-6).chi_square()
        return None if own is None else own.to_dict(), True

    measures, against = None, []
    if clusters:
        free = measurement_graph(latents, clusters, [*covarying(latents), *impurities])
        measures = measurer(Specification.of(free), normal)[0]
    for cluster in found.clusters:
        keys = np.sign(np.linalg.eigh(tester.correlation[np.ix_(cluster, cluster)])[1][:, -1])
        against += [names[x] for x in np.compress(keys * (keys.sum() or keys[0]) < 0, cluster)]
    if not run.finished:
        run.warn("The work was stopped early, so the clusters may be impure or incomplete.")
    return MeasurementResult(
        clusters=clusters,
        latents=latents,
        dropped=list(reasons),
        reasons=reasons,
        impurities=tuple(impurities),
        graph=measurement_graph(
            latents, clusters, [*(structure or covarying(latents)), *impurities]
        ),
        reversed=against,
        fit=ModelTest.among(measures) if measures and measures["df"] > 0 else None,
        finished=run.finished,
    )


def _sentence(reason: Reason, names: Sequence[str], homes: Mapping[int, str]) -> str:
    words = reason.words
    if (other := reason.other) is not None:
        latent = homes.get(other, f"the latent of {names[other]}")
        words = words.replace("{}", latent if reason.latent else names[other])
    if reason.p is None:
        return words
    return f"{words} (p = {reason.p:.1g})" if reason.p > 1e-15 else f"{words} (p < 1e-15)"


def stated_clusters(graph: Graph) -> tuple[dict[str, list[str]], dict[str, str]]:
    """Each latent's pure indicators according to the graph, and why each other one is impure."""
    loadings = indicators_of(graph)
    # A latent with two children and no other edge is a correlated error only between indicators.
    measuring = {x for own in loadings.values() for x in own}
    for latent in graph.latents:
        if latent not in loadings and measuring.isdisjoint(own := graph.children(latent)):
            loadings[latent] = [x for x in own if x not in graph.latents]
    if not any(loadings.values()):
        raise InputError("the graph has no latent with indicators. Give a measurement model.")
    against = dict(_stated_faults(graph, loadings))
    links = {pair for pair in linked_indicators(graph) if pair.isdisjoint(against)}
    links -= {frozenset(own) for own in loadings.values() if measuring.isdisjoint(own)}
    sizes = {x: len(own) for own in loadings.values() for x in own}
    while links:
        ends = in_order(set().union(*links))
        name = max(ends, key=lambda x: (sum(x in pair for pair in links), sizes[x], ends.index(x)))
        partner = min(x for pair in links if name in pair for x in pair - {name})
        against[name] = f"the model links it to {partner}"
        links = {pair for pair in links if name not in pair}
    pure = {a: in_order(set(loadings[a]) - set(against)) for a in in_order(loadings) if loadings[a]}
    return pure, against


def _stated_faults(graph: Graph, loadings: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    homes: dict[str, list[str]] = {name: [] for name in graph.measured}
    for latent in in_order(loadings):
        for name in loadings[latent]:
            homes[name].append(latent)
    for edge in sorted(graph.edges):
        a, connector, b = edge
        if a in homes and b in loadings:
            yield a, f"the model has the edge {edge}"
        elif b in homes and (
            connector != "-->"
            if a in loadings
            else connector == "-->" and homes.get(a, homes[b]) != homes[b]
        ):
            yield b, f"the model has the edge {edge}"
    for name, own in homes.items():
        if len(own) != 1:
            yield name, f"the model gives it {' and '.join(own) or 'no latent'}"
