"""Update: counterfactuals, arbitrary directions, and probabilities in a linear model."""

import numpy as np
import polars as pl
import pytest

import tetradic
from tests.support.cli import run
from tetradic import Graph, InputError
from tetradic.models.bayes import BayesNetwork

# Pearl, Glymour and Jewell, "Causal Inference in Statistics", section 4.2.3.
HOMEWORK = tetradic.makemodel(
    Graph(
        edges=["xh", "xy", "hy"], coefficients={("x", "h"): 0.5, ("x", "y"): 0.7, ("h", "y"): 0.4}
    )
).model
JOE = {"x": 0.5, "h": 1, "y": 1.5}


def test_the_textbook_counterfactual():
    result = tetradic.update(HOMEWORK, evidence=JOE, do={"h": 2}, counterfactual=True)
    assert result.posteriors == {"y": {"mean": pytest.approx(1.9), "sd": 0}}
    assert "Had it been set: h = 2" in str(result)


def test_a_table_gets_a_counterfactual_for_each_case(tmp_path):
    cases = pl.DataFrame({"x": [0.5, 1.5], "h": [1.0, 0.25], "y": [1.5, None]})
    result = tetradic.update(HOMEWORK, cases, do={"x": 0}, counterfactual=True)
    assert result.predictions["h"] == pytest.approx([0.75, -0.5])
    assert result.predictions["y"] == pytest.approx([1.5 - 0.9 * 0.5, 0.4 * -0.5])
    assert result.posteriors["y"]["sd"] == pytest.approx([0, 1])
    tetradic.write(result, tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv").columns == ["h", "SD(h)", "y", "SD(y)"]


def test_the_probability_of_necessity_is_the_excess_risk_ratio():
    tables = np.array([0.5, 0.5]), np.array([[0.8, 0.2], [0.4, 0.6]])
    network = BayesNetwork(("x", "y"), ((0, 1),) * 2, ((), (0,)), tables)
    result = tetradic.update(network, evidence={"x": 1, "y": 1}, do={"x": 0}, counterfactual=True)
    assert result.posteriors["y"]["0"] == pytest.approx((0.6 - 0.2) / 0.6)
    assert any("monotonicity" in warning for warning in result.warnings)


@pytest.mark.parametrize("seed", range(5))
def test_with_no_evidence_a_counterfactual_is_an_intervention(seed):
    graph = Graph(edges=["zx", "zy", "xm", "my", "xy"])
    network = tetradic.makemodel(graph, kind="bayes", categories=3, seed=seed).model
    asked = {"do": {"x": 1}, "target": ["y", "z"]}
    found = tetradic.update(network, counterfactual=True, **asked).posteriors
    for name, expected in tetradic.update(network, **asked).posteriors.items():
        assert found[name] == pytest.approx(expected)
    same = tetradic.update(network, evidence={"x": 1, "y": 2}, counterfactual=True, **asked)
    assert same.posteriors["y"]["2"] == pytest.approx(1)


def test_a_counterfactual_needs_a_change():
    with pytest.raises(InputError, match="needs --do"):
        tetradic.update(HOMEWORK, evidence=JOE, counterfactual=True)


@pytest.mark.parametrize("discrete", [False, True])
def test_an_arbitrary_direction_gives_each_possibility(tmp_path, discrete):
    a, b, c = np.random.default_rng(0).standard_normal((3, 500)).cumsum(axis=0)
    data = pl.DataFrame({"a": a, "b": b, "c": c})
    data = data.select((pl.all() > 0).cast(int)) if discrete else data
    pattern = Graph(edges=[("a", "---", "b"), ("b", "---", "c")])
    tetradic.write(
        tetradic.estimate(data, pattern), path := tmp_path / ("m.bn" if discrete else "m.lm")
    )
    result = tetradic.update(path, do={"a": 1}, target="c")
    assert result.posteriors == {}
    found = {one["assuming"]: one["posteriors"]["c"] for one in result.possibilities}
    for assuming, edges in (("a --> b", ["ab", "bc"]), ("b --> a", ["ba", "bc"])):
        directed = tetradic.update(tetradic.estimate(data, Graph(edges=edges)), do={"a": 1})
        assert found.pop(assuming) == pytest.approx(directed.posteriors["c"], abs=1e-3)
    assert not found
    assert "If b --> a:" in run("update", path, "--do", "a=1").stdout
    with pytest.raises(InputError, match="arbitrarily"):
        tetradic.update(path, data.select("b"), do={"a": 1}, target="c")


@pytest.mark.parametrize("labels", [("no", "yes"), (0, 1)])
def test_a_linear_model_predicts_no_probability_outside_0_to_1(tmp_path, labels):
    z, e = np.random.default_rng(0).standard_normal((2, 500))
    data = pl.DataFrame({"z": z, "y": np.array(labels)[(z + e / 2 > 0) * 1]})
    tetradic.write(tetradic.estimate(data, Graph(edges=["zy"])), path := tmp_path / "m.lm")
    predicted = tetradic.update(path, data.select("z")).predictions["y"]
    assert (predicted.min(), predicted.max()) == (0, 1)
    assert tetradic.update(path, do={"z": 5}).posteriors["y"]["mean"] == 1
