"""From a pure measurement model to an impure one, as in Silva's pairwise discovery."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tetradic.commands.measurement import measurement_result
from tetradic.commands.results.measurement import MeasurementResult
from tetradic.constraints.clustering import Clustering, Clusters, members, without
from tetradic.constraints.tetrads import ChiSquare, TetradTester, critical
from tetradic.data.covariance import Covariance
from tetradic.graph.measurement import covarying, fresh_names, measurement_graph
from tetradic.graph.mixed import Edge
from tetradic.running import current
from tetradic.sem.fitting import Fit, fit
from tetradic.sem.pure_measurement import fit_pure
from tetradic.sem.specification import Parameter, Specification
from tetradic.sem.survey.measuring import Measurer
from tetradic_plugins.clusters.score_tests import explained
from tetradic_plugins.clusters.separable import separable_triples

LATENTS_TRIED = 3
EDGES_TRIED = 5


class _Model(NamedTuple):
    core: list[list[int]]
    """The clusters that establish the latents."""
    clusters: list[list[int]]
    """Those, and the other items under the latent that each measures most."""
    latents: list[str]
    added: list[Edge]
    fit: Fit
    cost: float


def impure_result(
    tester: TetradTester, measurer: Measurer, pure: Clustering, alpha: float
) -> MeasurementResult:
    """Bring the dropped items back, and keep each further latent that lowers the BIC."""
    data, size = tester.surrogate, len(tester.correlation)
    kept = members(pure.clusters)
    related = np.flatnonzero(tester.correlated(alpha / size**2).any(axis=1)).tolist()
    dropped = [x for x in related if x not in kept]
    core = [list(cluster) for cluster in pure.clusters]
    items = sorted(kept.union(dropped))
    best = _elaborated(data, core, items, set(dropped)) if core and dropped else None
    doubtful = set(dropped)
    while not current().expired():
        outside = [x for x in items if x not in members(core)]
        for triple in separable_triples(tester, core, outside, alpha)[:LATENTS_TRIED]:
            larger = sorted([*without(core, triple, 1), triple])
            model = _elaborated(data, larger, items, doubtful.union(triple))
            if model is not None and (best is None or model.cost < best.cost):
                best, core, doubtful = model, larger, doubtful.union(triple)
                break
        else:
            break
    if best is not None and not pure.clusters and not (best.fit.ok and best.fit.p > alpha / 50):
        best = None  # with no pure latent to build on, only a good fit is evidence of any
    if best is None:
        if pure.clusters and dropped:
            current().warn("No identified model holds the dropped items, so they stay out.")
        return measurement_result(tester, measurer, pure)
    found, chi_square = Clustering(best.clusters, pure.reasons), None
    if best.fit.df > 0:
        chi_square = ChiSquare.of(best.fit.chi2, best.fit.df)
    if not best.fit.admissible:
        current().warn("The impure model has an impossible variance or correlation. Distrust it.")
    return measurement_result(
        tester, measurer, found, best.latents, (), sorted(best.added), chi_square
    )


def _elaborated(
    data: Covariance, core: list[list[int]], items: list[int], doubtful: set[int]
) -> _Model | None:
    """Add and remove cross-loadings and correlated errors of the doubtful items, by the BIC."""
    names, latents = data.names, fresh_names(len(core), data.names)
    clusters = _assigned(data, core, items)
    graph = measurement_graph(
        latents, [[names[x] for x in c] for c in clusters], covarying(latents)
    )
    base = Specification.of(graph)
    candidates = [edge for x in sorted(doubtful) for edge in _links(x, clusters, latents, names)]
    candidates = list(dict.fromkeys(candidates))
    # Each edge is the best of many, which the extended BIC charges for.
    price = math.log(data.n) + critical(1 / (len(candidates) + 1))
    added: list[Edge] = []
    found = fit(base, data)
    while not current().expired():
        current().report("Adding impurities", min(len(added), len(doubtful)), len(doubtful))
        for edges in _moves(found, added, candidates, price):
            trial = fit(base.adding(edges), data, found)
            gain = found.chi2 - trial.chi2 - price * (len(edges) - len(added))
            if trial.converged and trial.identified and trial.df > 0 and gain > 0:
                added, found = edges, trial
                break
        else:
            break
    if not (found.converged and found.identified and found.df > 0):
        return None
    cost = found.bic + (price - math.log(data.n)) * len(added)
    return _Model(core, [sorted(cluster) for cluster in clusters], latents, added, found, cost)


def _assigned(data: Covariance, core: Clusters, items: list[int]) -> list[list[int]]:
    """Assign every item to a latent. The strongest pure item comes first, as its marker."""
    model = fit_pure(data, core)
    homes, errors = (
        explained(model).argmax(axis=1),
        dict(zip(model.items, model.errors, strict=True)),
    )
    outside = [x for x in items if x not in errors]
    return [
        sorted(cluster, key=errors.__getitem__) + [x for x in outside if homes[x] == latent]
        for latent, cluster in enumerate(core)
    ]


def _links(
    x: int, clusters: Clusters, latents: list[str], names: tuple[str, ...]
) -> Iterator[Edge]:
    for latent, cluster in zip(latents, clusters, strict=True):
        if x not in cluster:
            yield Edge(latent, "-->", names[x])
        yield from (Edge(names[min(x, y)], "<->", names[max(x, y)]) for y in cluster if y != x)


def _moves(
    found: Fit, added: list[Edge], candidates: list[Edge], price: float
) -> Iterator[list[Edge]]:
    """The sets of edges worth a fit: without one that has become weak, or with a promising one."""
    places = [parameter.place for parameter in found.specification.parameters]
    for edge in added:
        at = places.index(Parameter.of(edge).place)
        if found.estimates[at] ** 2 < price * found.errors[at] ** 2:
            yield [other for other in added if other != edge]
    absent = [edge for edge in candidates if edge not in added]
    indices = found.modification_indices(absent)[1].round(6)
    for at in np.argsort(-indices, kind="stable")[:EDGES_TRIED]:
        if indices[at] > price / 2:
            yield [*added, absent[at]]
