"""Knowledge holds in every slice of a time series, and names a column in any letter case."""

import numpy as np
import polars as pl
import pytest

import tetradic
from tetradic import Graph, InputError, Knowledge


def river(n=1500):
    """Rain feeds the river a step later, and the river floods at once."""
    rain, own, noise = np.random.default_rng(0).standard_normal((3, n))
    level = 0.8 * np.roll(rain, 1) + own
    return pl.DataFrame({"rain": rain, "river": level, "flood": 0.8 * level + noise})


def arrows(graph):
    return {(a, b) for a, connector, b in graph.edges if connector == "-->"}


def build(knowledge, **options):
    return tetradic.build(river(), knowledge, lags=2, alpha=0.001, **options).graph


@pytest.mark.parametrize("search", ["pc", "boss", "fci"])
def test_a_statement_about_lagged_variables_holds_in_every_slice(search):
    known = Knowledge(
        forbidden=[("river_lag1", "flood_lag1")], required=[("rain_lag2", "flood_lag1")]
    )
    found = arrows(build(known, search=search))
    assert {("rain_lag2", "flood_lag1"), ("rain_lag1", "flood")} <= found
    assert found.isdisjoint((f"river{lag}", f"flood{lag}") for lag in ("", "_lag1", "_lag2"))


@pytest.mark.parametrize("cause", ["rain_lag1", "Rain_Lag1", "ra*_lag1", "rain_lag*"])
def test_spellings_of_a_lagged_cause(cause):
    assert ("rain_lag1", "river") in arrows(build(Knowledge()))
    found = arrows(build(Knowledge(forbidden=[(cause, "river")])))
    assert found.isdisjoint([("rain_lag1", "river"), ("rain_lag2", "river_lag1")])


def test_a_lag_beyond_the_window_may_be_forbidden_and_not_required():
    assert build(Knowledge(forbidden=[("rain_lag5", "river")])) == build(Knowledge())
    with pytest.raises(InputError, match="over 5 steps"):
        build(Knowledge(required=[("rain_lag5", "river")]))
    with pytest.raises(InputError, match="unknown variable 'snow_lag1'"):
        build(Knowledge(forbidden=[("snow_lag1", "river")]))


def test_tiers_of_lagged_variables_may_only_repeat_the_order_of_time():
    assert build(Knowledge(tiers=["*_lag2", "*_lag1", ["rain", "river"]])) == build(Knowledge())
    with pytest.raises(InputError, match="already have their tiers"):
        build(Knowledge(tiers=["rain", "river_lag1"]))


def test_the_graph_found_under_knowledge_passes_under_it_elsewhere():
    known = Knowledge(required=[("river", "flood")], forbidden=[("flood", "rain")])
    graph = build(known)
    assert tetradic.equivalent(graph, known).count == 1
    assert ("river", "flood") in arrows(
        tetradic.estimate(river(), graph, known).product.model.graph
    )
    assert tetradic.check(river(), graph, known).fit is not None


def test_knowledge_directs_a_lagged_pattern_before_it_is_fitted():
    graph = Graph(edges=[("rain_lag1", "rain"), ("river", "---", "flood")])
    for edge in [("river", "flood"), ("flood", "river")]:
        fit = tetradic.estimate(river(), graph, Knowledge(required=[edge]))
        assert edge in arrows(fit.product.model.graph)
        assert not any("arbitrary" in warning for warning in fit.warnings)


LAGGED = Graph(edges=[("rain_lag1", "river"), ("river", "flood"), ("rain_lag1", "rain")])
COMMANDS = {
    "equivalent": lambda known: tetradic.equivalent(LAGGED, known),
    "estimate": lambda known: tetradic.estimate(river(), LAGGED, known),
    "effect": lambda known: tetradic.effect(river(), LAGGED, known, cause="river", outcome="flood"),
    "check": lambda known: tetradic.check(river(), LAGGED, known),
}


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("edge", [("rain", "river"), ("rain_lag2", "river_lag1")])
def test_a_lagged_edge_that_is_forbidden_is_refused(command, edge):
    COMMANDS[command](Knowledge(forbidden=[("river", "rain")]))
    with pytest.raises(InputError, match=f"forbiddirect {edge[0]}"):
        COMMANDS[command](Knowledge(forbidden=[edge]))


def test_knowledge_names_a_column_in_another_letter_case():
    known = Knowledge(tiers=["FLOOD", ["River", "RA*"]])
    assert ("flood", "river") in arrows(tetradic.build(river(), known).graph)


def test_letter_case_matters_where_it_tells_columns_apart():
    names = ["month", "Month", "y"]
    assert Knowledge(forbidden=[("Month", "Y")]).resolve(names).forbidden[:, 2].tolist() == [
        0,
        1,
        0,
    ]
    with pytest.raises(InputError, match="could be 'month' or 'Month'"):
        Knowledge(forbidden=[("MONTH", "y")]).resolve(names)
