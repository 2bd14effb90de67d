"""Categories in regressions, exported jobs and tetrad tests, and the text of estimates."""

import numpy as np
import pandas as pd
import pytest

import tetradic
from tetradic import Graph, InputError


@pytest.fixture
def cars():
    rng = np.random.default_rng(0)
    origin = rng.choice([1, 2, 3], 600, p=[0.5, 0.3, 0.2])
    weight, a, b = rng.normal(size=(3, 600))
    mpg = np.array([0, 0, 3, -2])[origin] + weight + rng.normal(size=600)
    return pd.DataFrame({"origin": origin, "weight": weight, "a": a, "b": b, "mpg": mpg})


def slopes(frame, **options):
    result = tetradic.regress(frame, **{"target": "mpg", **options})
    return {row.rhs: row.estimate for row in result.parameters}


def test_indicators_are_differences_of_means_whatever_the_codes(cars):
    cars.loc[:9, "origin"] = np.nan
    means = cars.groupby("origin").mpg.mean()
    for labels in ([1, 2, 3], [3, 1, 2], ["us", "eu", "jp"]):
        frame = cars.assign(origin=cars.origin.map(dict(enumerate(labels, 1))))
        expected = {f"origin={labels[k - 1]}": means[k] - means[1] for k in (2, 3)}
        assert slopes(frame, regressors="origin") == pytest.approx(expected)
        assert f"Baseline: origin={labels[0]}" in str(tetradic.regress(frame, target="mpg"))


@pytest.mark.parametrize("kind", ["ordinal", "continuous"])
def test_declared_scales_stay_one_column(cars, kind):
    expected = {"origin": np.polyfit(cars.origin, cars.mpg, 1)[0]}
    assert slopes(cars, regressors="origin", **{kind: "origin"}) == pytest.approx(expected)


def test_the_coding_of_text_is_shown(cars):
    frame = cars.assign(side=np.where(cars.weight > 1, "N", "A"))
    means = frame.groupby("side").mpg.mean()
    assert slopes(frame, regressors="side") == pytest.approx({"side=N": means.N - means.A})
    assert "Coding of side: A = 0, N = 1" in str(tetradic.regress(frame, target="side"))


def test_selection_searches_the_typed_data(cars):
    for frame in (cars, cars.assign(**{x: cars[x] > 0 for x in ("weight", "a", "b", "mpg")})):
        built = tetradic.build(frame, latents=True, alpha=0.001)
        result = tetradic.regress(frame, target="mpg", select="causes", alpha=0.001)
        assert result.graph.edges == built.graph.edges
        assert built.settings["test"] != "fisher-z"
        assert f"Test: {built.settings['test']}" in str(result)
        assert [row.rhs for row in result.parameters] == ["origin=2", "origin=3", "weight"]


@pytest.mark.parametrize(
    "call",
    [
        lambda x, **o: tetradic.export(x, Graph(edges=[("origin", "mpg")]), to="lavaan", **o),
        lambda x, **o: tetradic.export(x, Graph(edges=[("origin", "mpg")]), to="eqs", **o),
        lambda x, **o: tetradic.regress(x, target="origin", **o),
        tetradic.tetrads,
        tetradic.cluster,
    ],
)
def test_codes_taken_as_numbers_are_told_once(cars, call):
    (told,) = [text for text in call(cars).warnings if "codes as numbers" in text]
    assert "origin" in told
    assert not any("codes" in text for text in call(cars, ordinal="origin").warnings)
    worded = cars.assign(origin=cars.origin.map({1: "us", 2: "eu", 3: "jp"}))
    if call(cars).settings["command"] == "export":
        assert any(text.startswith("Baseline: origin=") for text in call(worded).warnings)
    else:
        with pytest.raises(InputError, match="use --ordinal origin"):
            call(worded)


def test_measurement_results_name_their_methods():
    rng = np.random.default_rng(0)
    scores = np.repeat(rng.normal(size=(800, 2)), 4, axis=1) + rng.normal(size=(800, 8))
    for items, test in ((scores, "wishart"), (np.digitize(scores, [-1, 0, 1]), "polychoric")):
        found = tetradic.cluster(items)
        for result in (found, tetradic.purify(items, found), tetradic.mimbuild(items)):
            heading = str(result).split("\n")[0]
            assert "Search: " in heading
            assert f"est: {test}" in heading
            assert ("(WLSMV)" in str(result)) == (test == "polychoric")


def test_small_coefficients_keep_their_digits_and_rows_are_grouped(cars):
    frame = cars.assign(weight=cars.weight * 1e4)
    slope = f"{np.polyfit(frame.weight, frame.a, 1)[0]:#.3g}"
    assert slope in str(tetradic.regress(frame, target="a", regressors="weight"))
    graph = Graph(edges=[("weight", "a"), ("weight", "mpg"), ("weight", "b"), ("a", "mpg")])
    text = str(tetradic.estimate(frame, graph))
    assert slope in text
    sides = [line.split()[0] for line in text.split("Largest")[0].split("\n") if " ~ " in line]
    assert sides == sorted(sides, key=sides.index)
