"""The nonlinear tests, DirectLiNGAM, curved models, and the forecast of an endless search."""

import numpy as np
import pytest
from scipy import stats

import tetradic
from tests.adaptive.models import errors, sample
from tests.support.cli import run
from tetradic import Graph, IndependenceTest, InputError
from tetradic.constraints import forecast
from tetradic.data.table import Table
from tetradic.registry import installed

NULLS = {
    "lines": lambda z, w, e, f: (z + e, z + w + f, z, w),
    "curves": lambda z, w, e, f: (z * z + np.sin(2 * w) + e, 2 * abs(z) + w * w + f, z, w),
    "a log-normal cause": lambda z, w, e, f: (np.exp(z) + e, np.exp(z) + w + f, np.exp(z), w),
    "all log-normal": lambda z, w, e, f: np.exp([z + w + e, z + w + f, z, w]),
    "an interaction": lambda z, w, e, f: (z * w + e, z * w + f, z, w),
}


def rejections(test, model, runs):
    rng, plugin = np.random.default_rng(0), installed().get(IndependenceTest, test)()
    tables = (np.column_stack(list(model(*rng.standard_normal((4, 500))))) for _ in range(runs))
    query = np.array([[0, 1, 2, 3]], np.int32)
    return np.mean([plugin.bind(Table.continuous("xyzw", t))(query)[0] < 0.05 for t in tables])


@pytest.mark.parametrize(
    ("test", "null"), [("rcot", x) for x in NULLS] + [("nonlinear", x) for x in list(NULLS)[:-1]]
)
def test_the_level_holds(test, null):
    assert 0.005 < rejections(test, NULLS[null], 200) < 0.1


@pytest.mark.parametrize("test", ["nonlinear", "rcot"])
def test_a_curve_without_correlation_is_seen(test):
    assert rejections(test, lambda z, w, e, f: (z + e, 0.3 * (z + e) ** 2 + w + f, z, w), 20) > 0.9


def test_direct_lingam_finds_the_dag_and_its_coefficients():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(-1, 1, (3, 3000))
    found = tetradic.build(
        np.column_stack([3 * (2 * a + b) + c, a, 2 * a + b]), search="direct-lingam"
    )
    assert found.graph.coefficients == pytest.approx({("x2", "x3"): 2, ("x3", "x1"): 3}, abs=0.06)
    frame, dag = sample("non-normal", 20, 3, 2000, 0)
    assert errors(tetradic.build(frame, search="direct-lingam").graph, dag) <= 1


def test_direct_lingam_warns_of_normal_noise():
    result = tetradic.build(sample("normal", 6, 2, 500, 0)[0], search="direct-lingam")
    assert any("passes as normal" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("form", "law"), [("exponential", stats.expon(1, 2)), ("laplace", stats.laplace(3, 2**0.5))]
)
def test_errors_have_their_distributions(form, law):
    model = tetradic.makemodel(Graph("x"), errors=f"{form}:3:4", seed=0)
    assert (
        stats.kstest(tetradic.monte(model, n=200_000, seed=0).to_frame()["x"], law.cdf).pvalue
        > 0.01
    )


def test_a_curve_in_a_file_is_drawn_as_written(tmp_path):
    (path := tmp_path / "model.lm").write_text(
        "/graph\nx y 3\n\n/linearmodel\nx Normal 0 1\ny Normal 0 0\ncurve: x y sine 1 4\n"
    )
    x, y = tetradic.monte(path, n=50, seed=0).to_frame().to_numpy().T
    assert y == pytest.approx(3 * 2**0.5 * np.sin((x - 1) / 2))
    assert set(tetradic.monte(path, n=5, seed=0, do={"y": 2}).to_frame()["y"]) == {2}


def test_a_curved_model_reads_back_whole(tmp_path):
    path = tmp_path / "model.lm"
    run(
        "makemodel", "--variables", 8, "--curves", 1, "--errors", "laplace", "--seed", 1, "-o", path
    )
    made = tetradic.makemodel(variables=8, curves=1, errors="laplace", seed=1)
    assert len(made.model.curves) == 8
    first, second = (tetradic.monte(model, n=20, seed=2).to_frame() for model in (made, path))
    assert first.equals(second)


def test_reliability_covers_curves():
    study = tetradic.reliability(
        variables=8, curves=1, n=1000, runs=5, search=["adaptive", "boss"], seed=0, jobs=1
    )
    adaptive, linear = (row["shd"] for row in study.rows)
    assert adaptive < 1.5 < linear / 2


@pytest.mark.parametrize("search", ["pc", "fci"])
def test_an_endless_search_is_refused_with_the_remedies(search, monkeypatch):
    monkeypatch.setattr(forecast, "PATIENCE", 0.3)
    rng = np.random.default_rng(0)
    items = rng.standard_normal((20_000, 1)) + rng.standard_normal((20_000, 80))
    with pytest.raises(InputError, match=r"79 neighbours.*--depth"):
        tetradic.build(items, search=search)
    assert tetradic.build(items, search=search, depth=1).finished
