"""Why this edge, the danger signs, and whether a graph fits."""

import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.independence.test_values import fisher_p
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import linear_data, names, population
from tetradic import Covariance, Graph, Knowledge

BUILD, PUB = EXAMPLES / "build.dat", EXAMPLES / "pub.dat"


def _by_test(options):
    return {"search": "fci" if options.get("latents") else "pc"} | options


@pytest.mark.parametrize(
    ("path", "options", "pair", "words"),
    [
        (BUILD, {}, "x3 x2", "independent given x1 (p = 0.401"),
        (
            BUILD,
            {},
            "x4 x2",
            "x2 --> x4 <-- x3 is a collider, as its ends test independent given x1",
        ),
        (BUILD, {}, "x5 x6", "x4 points into x5, which is no collider"),
        (BUILD, {}, "x1 x2", "No collider, rule or knowledge directs it"),
        (BUILD, {"search": "ges"}, "x1 x2", "Removing the edge would change the score by -"),
        (BUILD, {"search": "ges"}, "x1 x6", "Adding the edge would change the score by -"),
        (BUILD, {"knowledge": Knowledge(required=[("x1", "x6")])}, "x1 x6", "requiredirect x1 x6"),
        (PUB, {}, "ab sex", "They test independent (p = 0.206"),
        (PUB, {}, "ab gpq", "pub.dat, line 15 and"),
        (EXAMPLES / "lung.dat", {"latents": True}, "inc smo", "The circle at inc: nothing decides"),
    ],
)
def test_explanations(path, options, pair, words):
    assert words in str(tetradic.build(path, **_by_test(options)).explain(*pair.split()))


def test_the_closest_call_is_the_highest_p():
    data = np.random.default_rng(0).standard_normal((60, 3)) @ np.triu(np.ones((3, 3))) + np.arange(
        3
    )
    result = tetradic.build(data, alpha=0.99)
    assert (
        f"given x2 (p = {fisher_p(data[:, [0, 2, 1]]):.3g}" in result.explain("x1", "x3").adjacency
    )


def test_explain_on_the_command_line():
    assert "No edge between x1 and x4" in run("build", BUILD, "--explain", "x1", "x4").stdout
    assert run_json("build", BUILD, "--explain", "x5", "x4")["explanation"]["edge"] == [
        "x4",
        "-->",
        "x5",
    ]
    assert "Did you mean 'x1'" in run("build", BUILD, "--explain", "X1", "x4", code=2).stderr


def test_a_sound_sample_raises_no_danger_sign():
    assert not any(
        tetradic.build(linear_data(12, 2, seed, 5000)[0], search="pc").warnings for seed in range(3)
    )


def test_a_nearly_complete_graph_is_a_danger_sign():
    (warning,) = tetradic.build(Covariance(names(6), np.eye(6) + 1, 10**6), search="pc").warnings
    assert "Nearly every pair" in warning


def test_many_contested_edges_are_a_danger_sign():
    assert "edges are contested" in tetradic.build(EXAMPLES / "afqt.dat", search="pc").warnings[0]


def test_dependent_but_unconnected_variables_are_a_danger_sign():
    weights = np.zeros((3, 3))
    weights[0, 1:] = 300, 0.4  # x2 is nearly a copy of x1, so each screens the other off from x3
    (warning,) = tetradic.build(population(weights, n=2000), search="pc").warnings
    assert "and x3 are clearly dependent but unconnected" in warning


def test_a_missing_edge_is_found_with_its_mend():
    weights = np.diag([0.8] * 4, 1)
    weights[0, 3] = 0.5
    chain = Graph(edges=zip(names(4), names(5)[1:], strict=True))
    fit = tetradic.check(population(weights, n=2000), graph=chain).fit
    assert (fit.fits, fit.tested) == (False, 6)
    assert fit.failures[0].mend == ("x1", "-->", "x4")
    assert fit.failures[0].adjusted_p == pytest.approx(6 * fit.failures[0].p)
    mended = Graph(edges=[*chain.edges, fit.failures[0].mend])
    assert tetradic.check(population(weights, n=2000), graph=mended).fit.fits


def test_a_true_graph_is_rejected_at_no_more_than_the_level():
    samples = (linear_data(10, 2, seed, rows=300) for seed in range(200))
    fits = [tetradic.check(pd.DataFrame(d, columns=g.nodes), graph=g).fit.fits for d, g in samples]
    assert 0.91 <= np.mean(fits) < 1


@pytest.mark.parametrize(("name", "flags"), [("build", []), ("lung", ["--latents"])])
def test_a_found_pattern_or_poipg_fits_its_data(tmp_path, name, flags):
    run("build", data := EXAMPLES / f"{name}.dat", *flags, "-o", found := tmp_path / "found.g")
    assert "The graph fits" in run("check", data, found).stdout
    assert run_json("check", data, found)["fit"]["failures"] == []
