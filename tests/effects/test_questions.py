"""The treated, subgroups, ratios, doses, several causes, instruments and mediators."""

import numpy as np
import polars as pl
import pytest
from scipy import stats

import tetradic
from tests.effects.worlds import ask, calibration, coin, confounded
from tests.support.cli import run, run_json
from tetradic import Covariance, Graph, InputError

XY = {"cause": "x", "outcome": "y"}
INSTRUMENTED = Graph(edges=["ix", "xy", "wi", "wy", ("x", "<->", "y")])
MEDIATED = Graph(edges=["zx", "zm", "zy", "xm", "my", "xy"])


def modified(n=4000):
    """The effect is 1 where z = 0, and 3 where z = 1. Three quarters of the treated have z = 1."""
    rng = np.random.default_rng(0)
    z = np.arange(n) % 2
    x = (rng.random(n) < 0.2 + 0.4 * z) * 1
    order = rng.permutation(n)
    return {"z": z[order], "x": x[order], "y": (x * (1 + 2 * z) + z + rng.normal(size=n))[order]}


def covariance(frame):
    return Covariance(tuple(frame.columns), np.cov(frame.to_numpy().T), len(frame))


def test_the_treated_and_subgroups():
    columns = modified()
    for among, truth in ((None, 2), ("treated", 2.5), ("z=1", 3)):
        assert ask(columns, among=among).estimate == pytest.approx(truth, abs=0.12)
    rows = ask(columns, by="z").effects[0].subgroups
    assert {row["level"]: row["estimate"] for row in rows} == pytest.approx({0: 1, 1: 3}, abs=0.15)


def test_a_number_divides_at_its_quartiles():
    z, x, e = np.random.default_rng(0).random((3, 4000))
    rows = ask({"z": z, "x": x, "y": 8 * x * z + e}, by="z").effects[0].subgroups
    assert [row["estimate"] for row in rows] == pytest.approx([1, 3, 5, 7], abs=0.25)


def test_ratios_and_the_e_value():
    cells = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "w": [9000, 1000, 6100, 3900]})
    ratio, odds = (
        tetradic.effect(cells, confounded(), weights="w", scale=scale, **XY)
        for scale in ("ratio", "odds")
    )
    katz = stats.contingency.relative_risk(3900, 10_000, 1000, 10_000).confidence_interval()
    assert (ratio.estimate, ratio.low, ratio.high) == pytest.approx((3.9, *katz), rel=1e-3)
    exact = stats.contingency.odds_ratio([[3900, 6100], [1000, 9000]], kind="sample")
    expected = exact.statistic, *exact.confidence_interval()
    assert (odds.estimate, odds.low, odds.high) == pytest.approx(expected, rel=1e-3)
    assert ratio.sensitivity["e_value"] == pytest.approx(7.26, abs=0.01)  # VanderWeele and Ding's


def test_every_level_is_compared_with_the_control():
    rng = np.random.default_rng(0)
    z = rng.standard_normal(1500)
    arm = np.where(coin(rng, z**2 - 1), 0, rng.integers(3, size=1500))
    y = 10 * (arm == 0) + z**2 + rng.standard_normal(1500)
    rows = (
        ask({"z": z, "x": np.array(["active", "placebo", "sham"])[arm], "y": y}).effects[0].levels
    )
    assert (rows[0]["level"], rows[0]["estimate"]) == ("placebo", None)
    means = {row["level"]: row["mean"] for row in rows}
    assert means == pytest.approx({"active": 11, "placebo": 1, "sham": 1}, abs=0.25)


def dosed(rng, n=2000):
    z, e, f = rng.standard_normal((3, n))
    x = z / 2 + e
    return {"z": z, "x": x, "y": x**2 + x * z + np.abs(z) + f}


def test_a_dose_response_curve_and_its_plot(tmp_path):
    pl.DataFrame(dosed(np.random.default_rng(0))).write_csv(data := tmp_path / "data.csv")
    tetradic.write(confounded("z"), graph := tmp_path / "graph.g")
    words = "effect", data, graph, "--cause", "x", "--outcome", "y", "--at", "-1,0,1,2"
    rows = run_json(*words, "-o", tmp_path / "curve.svg")["effects"][0]["levels"]
    assert [row["mean"] for row in rows] == pytest.approx(np.add([1, 0, 1, 4], 0.798), abs=0.2)
    assert (tmp_path / "curve.svg").read_text().count("FillBetween") == 1
    assert "Keep --at within" in run(*words[:-1], "0,50", code=2).output


@pytest.mark.parametrize("kinds", ["numbers", "categories", "mixed", "covariance"])
def test_several_causes_are_set_together(kinds):
    rng = np.random.default_rng(0)
    z, e, f, g = rng.standard_normal((4, 4000))
    a = z + e if kinds in ("numbers", "covariance") else coin(rng, z)
    b = coin(rng, a - z) if kinds == "categories" else a - z + f
    frame = pl.DataFrame({"z": z, "a": a, "b": b, "y": a + 2 * b + z + g})
    graph = Graph(edges=["za", "zb", "zy", "ab", "ay", "by"])
    data = covariance(frame) if kinds == "covariance" else frame
    result = tetradic.effect(data, graph, cause=["a", "b"], outcome="y", confidence=0.999)
    assert 2.6 < result.low < 3 < result.high < 3.4
    (found,) = result.effects
    each = sorted(row["estimate"] or 0 for row in found.parts or found.levels)
    assert each == pytest.approx([1, 2] if found.parts else [0, 1, 2, 3], abs=0.15)


def instrumented(rng, strength, n=500):
    w, u, a, b, c = rng.standard_normal((5, n))
    x = strength * (w + a) + u + b / 2
    return pl.DataFrame({"w": w, "i": w + a, "x": x, "y": x + w + 2 * u + c / 2})


def test_an_instrument_is_found_in_the_graph():
    assert tetradic.effect(INSTRUMENTED, **XY).instruments == {"names": ("i",), "given": ("w",)}
    invalid = Graph(edges=[*INSTRUMENTED.edges, "iy"])
    assert tetradic.effect(invalid, **XY).instruments is None
    frame = instrumented(np.random.default_rng(0), 1, 3000)
    rows, matrix = (
        tetradic.effect(data, INSTRUMENTED, **XY) for data in (frame, covariance(frame))
    )
    assert 0.8 < rows.low < 1 < rows.high < 1.2
    assert (rows.low, rows.high) == pytest.approx((matrix.low, matrix.high), abs=0.01)
    assert not rows.identified
    assert "This assumes that the effect is the same in all cases" in str(rows)


def test_an_instrument_is_adjusted_for_a_curve():
    w, u, a, b = np.random.default_rng(0).standard_normal((4, 3000))
    x = w**2 + a + u
    frame = pl.DataFrame({"w": w, "i": w**2 + a, "x": x, "y": x + w**2 + u + b})
    assert tetradic.effect(frame, INSTRUMENTED, **XY).estimate == pytest.approx(1, abs=0.08)


def test_the_interval_survives_a_weak_instrument():
    rng, held, unbounded = np.random.default_rng(0), 0, 0
    for _ in range(100):
        result = tetradic.effect(instrumented(rng, 0.1), INSTRUMENTED, **XY)
        unbounded += result.low is None
        held += result.low is None or result.low < 1 < result.high
    assert held >= 90
    assert 20 < unbounded < 80


def mediated(rng, n=1500):
    """With an interaction: the natural direct effect is 1, and the indirect one 2."""
    z, e, f = rng.standard_normal((3, n))
    x = coin(rng, z)
    m = x + z + e
    return pl.DataFrame({"z": z, "x": x, "m": m, "y": x + m + x * m + z**2 + f})


def test_mediators_split_the_effect():
    result = tetradic.effect(mediated(np.random.default_rng(0), 5000), MEDIATED, via="m", **XY)
    parts = [part["estimate"] for part in result.effects[0].mediation.values()]
    assert parts == pytest.approx([1, 2], abs=0.2)
    assert sum(parts) == pytest.approx(result.estimate)
    z, x, m, y = np.random.default_rng(0).standard_normal((4, 2000)).cumsum(axis=0)
    frame = pl.DataFrame({"z": z, "x": x, "m": m, "y": y + x})
    rows, matrix = (
        tetradic.effect(data, MEDIATED, via="m", **XY).effects[0].mediation["indirect"]
        for data in (frame, covariance(frame))
    )
    assert rows == pytest.approx(matrix, abs=0.01)
    assert rows["low"] < 1 < rows["high"]


@pytest.mark.study
def test_the_intervals_of_curves_and_mediators_cover():
    rng, doses, indirect = np.random.default_rng(1), [], []
    for _ in range(50):
        result = ask(dosed(rng, 800), at=[0, 1.5])
        doses.append((2.25, result.estimate, result.low, result.high))
        result = tetradic.effect(mediated(rng, 800), MEDIATED, via="m", jobs=1, **XY)
        indirect.append((2, *result.effects[0].mediation["indirect"].values()))
    for found in map(calibration, (doses, indirect)):
        assert found.coverage >= 0.86
        assert found.width < 1.4


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"among": "some"}, "COLUMN=VALUE"),
        ({"by": "m"}, "setting x changes 'm'"),
        ({"by": "zz"}, "Did you mean 'z'"),
        ({"via": "z"}, "not measured on a path"),
        ({"scale": "odds"}, "discrete outcome"),
        ({"cause": "m", "scale": "ratio"}, "Name them with --at"),
        ({"cause": "m", "among": "treated"}, "needs a discrete cause"),
        ({"via": "m", "estimator": "ipw"}, "cannot split"),
        ({"via": "m", "graph": Graph(edges=[*MEDIATED.edges, ("m", "<->", "y")])}, "confounding"),
        ({"via": "m", "graph": Graph(edges=["xz", "zm", "zy", "my"])}, "Add to --via: z"),
    ],
)
def test_questions_without_an_answer_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        tetradic.effect(
            mediated(np.random.default_rng(0), 200), **{"graph": MEDIATED} | XY | options
        )
