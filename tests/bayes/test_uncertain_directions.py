"""What an answer rests on stays with it: doubtful directions, time order, unknown means."""

import numpy as np
import pandas as pd
import pytest

import tetradic as T
from tests.support.cli import run, run_json
from tetradic import Covariance, Graph, InputError

PATTERN = Graph("abcd", [("a", "---", "b"), ("b", "c"), ("d", "c")])


def table(discrete=False):
    a, b, c, d = np.random.default_rng(0).standard_normal((4, 2000))
    frame = pd.DataFrame({"a": a, "b": a + b, "c": a + b + c + d, "d": d})
    return (frame > 0).astype(int) if discrete else frame


def series(n=1500):
    a, b = np.random.default_rng(1).standard_normal((2, n))
    for t in range(1, n):
        a[t] += 0.7 * a[t - 1]
        b[t] += 0.5 * a[t - 1]
    return pd.DataFrame({"a": a, "b": b})


def says(result, words):
    return any(words in warning for warning in result.warnings)


@pytest.mark.parametrize("ending", ["lm", "bn"])
def test_a_saved_model_keeps_its_arbitrary_directions(tmp_path, ending):
    data, path = table(ending == "bn"), tmp_path / f"m.{ending}"
    T.write(T.estimate(data, graph=PATTERN), path)
    assert not T.effect(data, path, cause="a", outcome="c").identified
    assert T.effect(data, path, cause="b", outcome="c").identified
    assert says(T.update(path, do={"b": 1}, target="a"), "arbitrarily")
    assert not T.update(path, do={"b": 1}, target="c").warnings
    assert says(T.monte(path, do={"a": 1}, n=10, seed=1), "arbitrarily")
    assert says(T.effect(path, cause="d", outcome="c"), "update --do")


def test_a_picked_member_keeps_its_arbitrary_directions(tmp_path):
    T.write(T.equivalent(PATTERN, pick=True), path := tmp_path / "one.g")
    assert not T.effect(table(), path, cause="a", outcome="c").identified
    assert says(T.export(path, to="dagitty"), "arbitrarily")


@pytest.mark.parametrize("ending", ["g", "json"])
def test_contested_edges_reach_the_effect(tmp_path, ending):
    path = tmp_path / f"g.{ending}"
    T.write(PATTERN.with_notes("contested", [("b", "c")]), path)
    assert T.read(path).graph == PATTERN
    assert says(T.effect(table(), path, cause="b", outcome="c"), "contested")
    assert not T.effect(table(), path, cause="d", outcome="a").effects[0].estimate
    assert says(T.update(T.estimate(table(), path), do={"b": 1}), "contested")


def test_build_notes_its_contested_edges():
    a, b, c, d, hidden = np.random.default_rng(2).standard_normal((5, 3000))
    found = T.build(
        pd.DataFrame({"a": a, "b": a + b + hidden, "c": c + d + hidden, "d": d}), search="pc"
    )
    assert found.product.graph.noted("contested") == found.contested != ()


def test_a_fit_to_a_matrix_has_no_means(tmp_path):
    fit = T.estimate(Covariance(tuple("abcd"), table().cov().to_numpy(), 2000), graph=PATTERN)
    T.write(fit, tmp_path / "m.lm")
    assert "deviations from the mean" in str(fit)
    assert says(T.update(tmp_path / "m.lm", evidence={"a": 1}), "deviations from the mean")
    assert not T.update(T.estimate(table(), graph=PATTERN), evidence={"a": 1}).warnings


@pytest.mark.parametrize("form", [None, "%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%Y%m%d"])
def test_time_may_not_run_backward(tmp_path, form):
    days = pd.date_range("2001-01-01", periods=1500)
    data = series().assign(when=days.strftime(form) if form else days)
    forward, backward = data, data[::-1].reset_index(drop=True)
    if form:
        forward.to_csv(forward := tmp_path / "f.csv", index=False)
        backward.to_csv(backward := tmp_path / "b.csv", index=False)
    found = T.build(forward, lags=1, alpha=0.001)
    assert set(map(str, found.graph.edges)) == {"a_lag1 --> a", "a_lag1 --> b"}
    assert not says(found, "unconnected")
    with pytest.raises(InputError, match="--time when"):
        T.build(backward, lags=1)


def test_a_panel_sorted_by_time_is_told_its_unit():
    data = series(600).assign(year=np.repeat(range(2000, 2020), 30), id=np.tile(range(30), 20))
    assert says(T.build(data, lags=1), "--unit id --time year")


def test_a_zero_has_no_interval_and_points_to_the_lag():
    graph = Graph(["b_lag1"], [("a_lag1", "a"), ("a_lag1", "b")])
    result = T.effect(series(), graph=graph, cause="a", outcome="b")
    assert says(result, "--cause a_lag1")
    assert "95%" not in str(result)


def test_tiny_groups_and_linearity_are_named():
    data = table().assign(a=[0] * 4 + [1] * 1996)
    result = T.effect(data, graph=Graph(edges=["ab"]), cause="a", outcome="b")
    assert result.groups == {"0": 4, "1": 1996}
    assert says(result, "Only 4 cases")
    assert "linear regression" in str(result)


def test_a_value_may_hold_a_comma(tmp_path):
    data = table(discrete=True)
    data["a"] = data.a.map({0: "lower, middle", 1: "upper"})
    T.write(T.estimate(data, graph=Graph(edges=["ab"])), path := tmp_path / "m.bn")
    found = run_json("update", path, "--evidence", "a=lower, middle")
    assert found["posteriors"]["b"]["1"] == pytest.approx(data.b[data.a != "upper"].mean())
    assert "gives no value" in run("update", path, "--evidence", "a=upper,b", code=2).output
