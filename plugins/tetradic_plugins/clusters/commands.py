"""The commands cluster and purify."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from tetradic.commands.declaration import RunOptions, command
from tetradic.data.read_options import ReadOptions
from tetradic.inputs import Source
from tetradic.interfaces import Search, TetradTest
from tetradic.options import Probability

if TYPE_CHECKING:
    from tetradic.commands.results.measurement import MeasurementResult


@command(ReadOptions, RunOptions, Search, TetradTest)
def cluster(
    *inputs: Source,
    search: str | Search | None = None,
    test: str | TetradTest | None = None,
    alpha: Probability = 0.05,
    impure: bool = False,
    **options: Any,
) -> MeasurementResult:
    """Find latent variables and the items that measure each.

    A graph beside the data only selects the variables.

    Args:
        search: The search for clusters. With a number of factors, it is fa by default.
        test: The tetrad test. By default it is chosen from the data.
        alpha: The significance level, before it is corrected for the number of tests.
        impure: Go on to bring dropped items back, with cross-loadings and correlated errors.

    Example:
        >>> graph = tetradic.Graph(edges="LM La Lb Lc Md Me Mf".split(), latents="LM")
        >>> data = tetradic.monte(tetradic.makemodel(graph, seed=1), population=True)
        >>> tetradic.cluster(data).clusters
        [['a', 'b', 'c'], ['d', 'e', 'f']]
    """
    from tetradic.commands.indicators import find_clusters, items_problem, measurer_of, tetrad_test
    from tetradic.commands.measurement import measurement_result
    from tetradic.commands.request import Request
    from tetradic.constraints.tetrads import tetrad_tester

    request = Request(inputs, options)
    modelled = request.inputs.graph is not None or request.inputs.model is not None
    data = request.data(request.graph().measured if modelled else None)
    plugin, data = tetrad_test(request, test, data)
    if search is None and options.get("factors") is not None:
        search = "fa"
    searcher = request.plugin(Search, search, data.kind, "clusters")
    request.finish()
    problem = items_problem(plugin, data, alpha, searcher)
    found, tester = find_clusters(searcher, problem), tetrad_tester(problem)
    if not impure:
        return measurement_result(tester, measurer_of(request, data), found)
    from tetradic_plugins.clusters.impure import impure_result

    return impure_result(tester, measurer_of(request, data), found, alpha)


@command(ReadOptions, RunOptions, TetradTest)
def purify(
    *inputs: Source,
    test: str | TetradTest | None = None,
    alpha: Probability = 0.05,
    one_by_one: bool = False,
    **options: Any,
) -> MeasurementResult:
    """Drop indicators from a measurement model until each measures one latent and nothing else.

    Give data and a graph in which latents point to their indicators.

    Args:
        test: The tetrad test. By default it is chosen from the data.
        alpha: The chance of dropping any indicator from a model that is pure.
        one_by_one: Test single tetrads, as the manual does, not the pooled evidence of many.

    Example:
        >>> loadings = "LM La Lb Lc Ld Me Mf Mg".split()
        >>> true = tetradic.Graph(edges=[*loadings, "Md"], latents="LM")
        >>> data = tetradic.monte(tetradic.makemodel(true, seed=1), population=True)
        >>> tetradic.purify(data, tetradic.Graph(edges=loadings, latents="LM")).dropped
        ['d']
    """
    from tetradic.commands.indicators import measurer_of, tetrad_test
    from tetradic.commands.measurement import measurement_result, stated_clusters
    from tetradic.commands.request import Request
    from tetradic.constraints.clustering import TOO_FEW, Clustering, Reason
    from tetradic.constraints.tetrads import bind_tetrads
    from tetradic.errors import listed
    from tetradic_plugins.clusters.purify_pooled import purified
    from tetradic_plugins.clusters.purify_tetrads import purify_by_tetrads

    request = Request(inputs, options)
    graph = request.graph()
    plugin, data = tetrad_test(request, test, request.data(only=graph.measured))
    request.finish()
    stated, against = stated_clusters(graph)
    column = {name: x for x, name in enumerate(data.names)}
    homes = {
        column[name]: latent for latent, own in stated.items() for name in own if name in column
    }
    given = [[x for x in homes if homes[x] == latent] for latent in stated]
    tester, found = bind_tetrads(plugin, data), Clustering([])
    if given := [cluster for cluster in given if len(cluster) >= 2]:
        found = (purify_by_tetrads if one_by_one else purified)(tester, given, alpha, 2)
    reasons = {
        x: Reason(against[name]) if name in against else TOO_FEW for name, x in column.items()
    }
    latents = [homes[cluster[0]] for cluster in found.clusters]
    if lost := [latent for latent in stated if latent not in latents]:
        request.run.warn(f"Left out for want of two pure indicators: {listed(lost)}.")
    if few := [homes[cluster[0]] for cluster in found.clusters if len(cluster) < 3]:
        request.run.warn(f"With only two indicators, purity is not assured for {listed(few)}.")
    # Edges among the latents stand only while all the latents do.
    structure = [edge for edge in graph.edges if {edge.a, edge.b} <= set(graph.latents)]
    if not {end for a, _, b in structure for end in (a, b)} <= set(latents):
        structure = []
    found = Clustering(found.clusters, {**reasons, **found.reasons})
    return measurement_result(tester, measurer_of(request, data), found, latents, structure)
