"""A graph that a search found may lack edges, and may have some the wrong way round."""

from itertools import combinations, permutations

import numpy as np
import polars as pl
import pytest

import tetradic
from tests.bayes.coverage import coverage_after_search, graph_of, linear_sample
from tests.effects import worlds
from tetradic import Graph, Knowledge
from tetradic.commands.effect import orders

XY = {"cause": "x", "outcome": "y"}


def weak(n=400):
    """x has an effect of 0.05 on y, which is too small for a search to keep."""
    z, e, f = np.random.default_rng(3).standard_normal((3, n))
    return pl.DataFrame({"z": z, "x": z + e, "y": z + 0.05 * (z + e) + f})


def test_a_missing_edge_is_no_proof_of_no_effect(tmp_path):
    order = Knowledge(["z", "x", "y"])
    found = tetradic.build(weak(), order)
    assert "y" not in found.graph.neighbours("x")
    tetradic.write(found, path := tmp_path / "found.g")
    full = tetradic.effect(weak(), Graph(edges=["zx", "zy", "xy"]), **XY)
    for graph in ((), [found], [found.graph], [path]):
        result = tetradic.effect(weak(), order, *graph, **XY)
        assert result.estimate == pytest.approx(full.estimate)
        assert result.low < 0.05 < result.high
        assert "no proof of no effect" in str(result)


def test_time_order_and_a_given_graph_do_exclude_an_effect():
    for source in (Knowledge(["z", "y", "x"]), Graph(edges=["zx", "zy"])):
        result = tetradic.effect(weak(), source, **XY)
        assert (result.estimate, result.low, result.high) == (0, 0, 0)


@pytest.mark.parametrize("unit", [None, "site_id"])
def test_the_units_that_a_search_does_not_see_are_adjusted_for(unit):
    frame = pl.DataFrame(worlds.sites(np.random.default_rng(0))[0])
    result = tetradic.effect(frame, Knowledge(["x", "y"]), unit=unit, **XY)
    assert -0.15 < result.low < 0 < result.high < 0.15


def test_clear_directions_leave_the_interval_narrow():
    graph = graph_of("x>c b>c c>y")
    data, _ = linear_sample(graph, 3000, np.random.default_rng(0))
    found, given = tetradic.effect(data, **XY), tetradic.effect(data, graph, **XY)
    assert found.high - found.low < 1.3 * (given.high - given.low)


@pytest.mark.study
@pytest.mark.parametrize("search", [None, "pc"])
def test_intervals_cover_with_a_found_graph(search):
    assert coverage_after_search(150, 0, 1000, search=search) >= 0.9


@pytest.mark.parametrize("seed", range(3))
def test_the_weights_of_orders_equal_a_sum_over_every_dag(seed):
    rng, n = np.random.default_rng(seed), 30
    matrix = np.corrcoef(rng.standard_normal((4, 4)) @ rng.standard_normal((4, n)))
    precedes, forbidden = np.zeros((2, 4, 4), bool)
    precedes[0, 3] = forbidden[1, 2] = True

    def weight(v, parents):
        block = [*parents, v]
        left = 1 / np.linalg.inv(matrix[np.ix_(block, block)])[-1, -1]
        allowed = not forbidden[list(parents), v].any()
        return allowed * left ** (-n / 2) * (orders.EDGE_ODDS / n**0.5) ** len(parents)

    expected = np.zeros(8)
    for order in (order for order in permutations(range(4)) if order.index(0) < order.index(3)):
        total = 1
        for place, v in enumerate(order):
            total *= sum(weight(v, s) for k in range(4) for s in combinations(order[:place], k))
        expected[sum({0: 1, 1: 2, 3: 4}[v] for v in order[: order.index(2)])] += total
    around = orders.Neighbourhood(matrix, n, [0, 1, 2, 3], [[]] * 4, precedes, forbidden)
    assert orders.predecessors(around) == pytest.approx(expected / expected.sum())
