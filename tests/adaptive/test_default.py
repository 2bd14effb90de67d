"""The default search, on data of many shapes."""

import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.adaptive.models import errors, measured, sample
from tests.support.brute import assert_valid_pattern
from tests.support.paths import EXAMPLES
from tests.support.simulate import discrete_data
from tetradic import Graph, Knowledge
from tetradic.graph.equivalence.classes import member

KINDS = ["normal", "exponentiated", "non-normal", "curves", "waves", "network", "spread"]


def square(rows=500):
    x, noise = np.random.default_rng(0).standard_normal((2, rows))
    return pd.DataFrame({"x": x, "y": x * x + 0.5 * noise})


@pytest.mark.parametrize(
    ("options", "search"),
    [
        ({}, "adaptive"),
        ({"latents": True}, "boss-fci"),
        ({"alpha": 0.01}, "pc"),
        ({"test": "fisher-z"}, "pc"),
        ({"conflicts": "double-headed"}, "pc"),
        ({"alpha": 0.01, "latents": True}, "fci"),
    ],
)
def test_the_options_select_the_search(options, search):
    assert tetradic.build(square(), **options).settings["search"] == search


def test_covariances_and_categories_have_their_own_defaults():
    assert tetradic.build(EXAMPLES / "build.dat").settings["search"] == "boss"
    assert tetradic.build(discrete_data(25, 2, 0)[0]).settings["search"] == "pc"
    rng = np.random.default_rng(0)
    items = (rng.standard_normal((500, 1)) + rng.standard_normal((500, 25)) > 0).astype(int)
    assert tetradic.build(items).settings["search"] == "boss"


def test_a_square_is_found_directed_and_marked(tmp_path):
    result = tetradic.build(square())
    assert "x --> y (by shape)" in str(result)
    (evidence,) = result.to_dict()["evidence"]
    assert (evidence["shape"], evidence["directed_by"]) == ("curve", "shape")
    assert evidence["strength"] == pytest.approx((2 / 2.25) ** 0.5, abs=0.02)
    assert "shape" in str(result.explain("x", "y"))
    for ending in (".g", ".json"):
        tetradic.write(result, path := tmp_path / f"found{ending}")
        assert tetradic.read(path).graph.directed_by("x", "y") == "shape"
    tetradic.write(result, path := tmp_path / "found.svg")
    assert "directed by curves" in path.read_text()


def test_compare_holds_a_direction_from_shape_to_the_true_one():
    result = tetradic.build(square())
    assert tetradic.compare(result, Graph(edges=["xy"])).shd == 0
    assert tetradic.compare(result, Graph(edges=["yx"])).shd == 1


def test_with_latents_shape_directs_nothing():
    assert tetradic.build(square(), latents=True).graph.edges == (("x", "o-o", "y"),)


@pytest.mark.parametrize("search", ["adaptive", "pc", "boss"])
def test_an_edges_strength_is_its_partial_correlation(search):
    a, b, noise = np.random.default_rng(1).standard_normal((3, 800))
    frame = pd.DataFrame({"a": a, "b": b, "c": a - 0.5 * b + noise})
    precision = np.linalg.inv(frame.cov())
    expected = -precision[:2, 2] / np.sqrt(precision.diagonal()[:2] * precision[2, 2])
    result = tetradic.build(frame, search=search)
    assert [one.strength for one in result.evidence] == pytest.approx(expected, abs=1e-5)
    assert {(one.shape, one.directed_by) for one in result.evidence} == {("line", "collider")}
    assert [(one.x, one.y, one.given) for one in result.removed] == [("a", "b", ())]


@pytest.mark.parametrize("seed", range(3))
def test_normal_data_give_the_linear_pattern_on_any_scale(seed):
    frame, _ = sample("normal", 20, 3, 2000, seed)
    linear = tetradic.build(frame, search="boss").graph
    assert tetradic.build(frame).graph == linear
    assert errors(tetradic.build(np.exp(frame)).graph, linear) <= 2


@pytest.mark.parametrize("kind", ["non-normal", "curves", "waves", "spread"])
def test_shapes_give_nearly_the_whole_dag(kind):
    samples = [sample(kind, 20, 3, 1000, seed) for seed in range(100, 104)]
    assert np.mean([errors(tetradic.build(frame).graph, dag) for frame, dag in samples]) <= 2.5


@pytest.mark.parametrize("kind", KINDS)
def test_the_pattern_is_valid_and_ignores_order_units_and_jobs(kind):
    frame, _ = sample(kind, 12, 3, 400, 7)
    rng, found = np.random.default_rng(0), tetradic.build(frame).graph
    assert len(member(found).edges) == len(found.edges)  # some DAG has its arrows and colliders
    if "shape" not in found.reasons.values():
        assert_valid_pattern(found)
    moved = frame * rng.choice([-1e-6, 3, 1e9], 12)
    moved = moved.iloc[rng.permutation(400), rng.permutation(12)]
    assert tetradic.build(moved, jobs=1).graph == found


def test_knowledge_outranks_shape():
    result = tetradic.build(square(), knowledge=Knowledge(required=[("y", "x")]))
    assert result.graph.edges == (("y", "-->", "x"),)
    assert result.evidence[0].directed_by == "knowledge"


def test_curves_are_found_across_gaps_and_beside_categories():
    rng = np.random.default_rng(2)
    frame = square(1500).assign(kind=rng.choice(list("abc"), 1500))
    frame["z"] = np.abs(frame.y - 1) + (frame.kind == "b") + 0.5 * rng.standard_normal(1500)
    found = tetradic.build(frame.mask(rng.random(frame.shape) < 0.05)).graph
    assert found == Graph(edges=["xy", "yz", ("kind", "z")])


def test_a_weak_edge_stays_where_the_model_fits():
    rng = np.random.default_rng(3)
    a, b, noise = rng.exponential(size=(3, 20_000))
    found = tetradic.build(pd.DataFrame({"a": a, "b": b, "c": a + 0.06 * b + noise})).graph
    assert found == Graph(edges=["ac", "bc"])


def test_misfit_in_a_large_sample_buys_no_edge():
    """No sum of curves of a and c fits their product, and b would help to."""
    rng = np.random.default_rng(4)
    a, c = rng.uniform(1, 3, (2, 30_000))
    b, d = (a * c + spread * rng.standard_normal(30_000) for spread in (2, 0.7))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": d})
    assert "b" in tetradic.build(frame, search="boss").graph.neighbours("d")
    assert tetradic.build(frame).graph == Graph(edges=["ab", "cb", "ad", "cd"])


@pytest.mark.parametrize(("name", "most"), [("Sachs", 22), ("Light tunnel", 24)])
def test_real_tables(name, most):
    frame, dag = measured(name)
    assert errors(tetradic.build(frame).graph, dag) <= most


def test_check_sees_a_missing_curve():
    assert not tetradic.check(square(), Graph("xy")).fit.fits


@pytest.mark.parametrize("kind", KINDS[1:])
def test_check_seldom_fails_a_true_graph(kind):
    assert sum(tetradic.check(*sample(kind, 8, 3, 600, seed)).fit.fits for seed in range(10)) >= 8


def test_outliers_alone_make_few_edges():
    tables = (np.random.default_rng(seed).standard_cauchy((1000, 20)) for seed in range(3))
    assert sum(len(tetradic.build(table).graph.edges) for table in tables) <= 3
