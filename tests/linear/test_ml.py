"""Maximum likelihood: published fits, invariances, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import tetradic
from tests.linear.generated import (
    ALIENATION,
    Draft,
    alienation,
    by_place,
    correlated_errors,
    generated,
    structural,
)
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, real
from tests.support.simulate import linear_data, names
from tetradic import Covariance, Graph, InputError
from tetradic.sem import fitting
from tetradic.sem.discrepancy import Point, gradient
from tetradic.sem.fitting import fit, fit_from
from tetradic.sem.moments import Scaled
from tetradic.sem.ricf import conditionally_fitted
from tetradic_plugins.statwriter.lavaan_syntax import parse

TW = tetradic.read(EXAMPLES / "tw.dat").data


def figures(result, *keys):
    rows = by_place(result)
    return [value for key in keys for value in (rows[key].estimate, rows[key].se)]


@pytest.mark.parametrize("link", [[("fi", "<->", "cv")], [("T", "fi"), ("T", "cv")]])
def test_timberlake_and_williams(link):
    result = tetradic.estimate(TW, Graph((), [("en", "fi"), ("en", "po"), ("po", "cv"), *link]))
    assert (result.fit["chi2"], result.fit["df"]) == pytest.approx((0.1235, 2), abs=1e-4)
    found = figures(result, ("en", "fi"), ("en", "po"), ("po", "cv"), ("cv", "fi", "~~"))
    assert found[::2] == pytest.approx([0.314, -0.480, 0.862, -0.235], abs=5e-4)


def test_alienation(tmp_path):
    text, path = (EXAMPLES / "alienation.dat").read_text(), tmp_path / "model.dat"
    additions = ["", "anomia67 <-> anomia71\n", "U powerless67\nU powerless71\n"]
    for more, expected in zip(additions, [(71.470, 6), (6.331, 5), (4.730, 4)], strict=True):
        path.write_text(text := text + more)
        found = run_json("estimate", path)
        assert (found["fit"]["chi2"], found["fit"]["df"]) == pytest.approx(expected, abs=5e-4)
    assert "Ses, Alien67, Alien71" in found["warnings"][0]
    paths = [("Ses", "Alien67"), ("Ses", "Alien71"), ("Alien67", "Alien71")]
    published = [-0.575, 0.056, -0.227, 0.052, 0.607, 0.051]
    assert figures(tetradic.estimate(path), *paths) == pytest.approx(published, abs=5e-4)
    assert figures(tetradic.estimate(*alienation()), *paths) == pytest.approx(published, abs=5e-4)


def test_the_text_and_the_json():
    text = run("estimate", EXAMPLES / "alienation.dat").stdout
    assert "Chi-square 71.470 on 6 df" in text and "Latent: Ses, Alien67, Alien71" in text
    found = run_json("estimate", EXAMPLES / "alienation.dat")
    first = found["modification_indices"][0]
    assert (first["lhs"], first["op"], first["rhs"]) == ("anomia67", "~~", "anomia71")
    assert found["fit"]["bic"] == pytest.approx(71.470 - 6 * np.log(932), abs=1e-3)
    assert np.shape(found["residuals"]["covariances"]) == (6, 6)


def test_political_democracy():
    result = tetradic.estimate(real("political-democracy.csv"), real("political-democracy.lav"))
    expected = {"chi2": 37.617, "df": 35, "rmsea": 0.032, "cfi": 0.996, "srmr": 0.044}
    assert {key: result.fit[key] for key in expected} == pytest.approx(expected, abs=5e-4)
    found = figures(result, ("ind60", "dem60"), ("ind60", "dem65"), ("dem60", "dem65"))
    assert found == pytest.approx([1.483, 0.402, 0.572, 0.223, 0.837, 0.099], abs=5e-4)


@settings(max_examples=40)
@given(st.integers(0, 99).filter(lambda seed: seed % 10 not in (6, 7)), st.randoms())
def test_units_signs_and_column_order_change_nothing(seed, random):
    text, covariance = generated(seed)
    scales = np.array(
        [random.choice([-1, 1]) * 10 ** random.uniform(-7, 7) for _ in covariance.names]
    )
    other = Covariance(covariance.names, covariance.matrix * np.outer(scales, scales), covariance.n)
    other = other.select(random.sample(other.names, len(scales)))
    before, after = (tetradic.estimate(data, parse(text)) for data in (covariance, other))
    given = parse(text).covariates
    shift = covariance.n * np.log(abs(scales[[v not in given for v in covariance.names]])).sum()
    moved = {"log_likelihood": before.fit["log_likelihood"] - shift}
    moved["aic"] = before.fit["aic"] + 2 * shift
    assert after.fit == pytest.approx(before.fit | moved, abs=1e-6)
    for field in ("z", "standardised"):
        a, b = ([abs(getattr(p, field) or 0) for p in r.parameters] for r in (before, after))
        assert a == pytest.approx(b, abs=1e-3)


@pytest.mark.parametrize("family", [structural, correlated_errors])
def test_the_chi_square_and_the_intervals_have_their_error_rates(family):
    draft = Draft(np.random.default_rng(1))
    family(draft)
    model = parse("\n".join(draft.lines))
    fits = [fit(model, draft.sample(800)) for _ in range(300)]
    assert all(found.ok for found in fits)
    assert stats.kstest([found.p for found in fits], "uniform").pvalue > 0.01
    truth = fit(model, draft.sample(400_000)).estimates
    free = [p.value is None for p in model.parameters]
    missed = np.mean([(abs(f.estimates - truth) > 1.96 * f.errors)[free] for f in fits])
    assert 0.04 < missed < 0.062


@pytest.mark.parametrize("seed", range(10))
def test_derivatives_match_finite_differences(seed):
    text, covariance = generated(seed)
    scaled = Scaled(parse(text), covariance)
    equations, point, sample = scaled.equations, scaled.start(), scaled.sample
    vectors, misfit = equations.vectors, point.misfit(sample)
    hessian = point.information(vectors, vectors) + point.curvature(misfit, vectors)
    for k, step in enumerate(1e-6 * np.eye(len(point.values))[equations.free]):
        up, down = Point(equations, point.values + step), Point(equations, point.values - step)
        slope = (up.discrepancy(sample) - down.discrepancy(sample)) / 2e-6
        assert gradient(misfit, vectors)[k] == pytest.approx(slope, rel=1e-5, abs=1e-6)
        change = gradient(up.misfit(sample), vectors) - gradient(down.misfit(sample), vectors)
        assert hessian[k] == pytest.approx(change / 2e-6, rel=1e-5, abs=1e-5)


def test_conditional_fitting_alone_reaches_the_maximum():
    text, covariance = generated(3)
    scaled = Scaled(parse(text), covariance)
    start = scaled.start()
    best = fit_from(scaled, start).point.values
    assert abs(start.values - best).max() > 0.05
    found = conditionally_fitted(scaled.equations, scaled.sample, start)
    assert found == pytest.approx(best, abs=1e-3)


def test_a_warm_start_gives_the_same_fit():
    covariance, model = alienation()
    larger = model.adding([("Ses", "-->", "anomia67")])
    warm, cold = fit(larger, covariance, start=fit(model, covariance)), fit(larger, covariance)
    assert warm.ok and warm.df == 3 and warm.estimates == pytest.approx(cold.estimates, rel=1e-4)
    assert warm.errors == pytest.approx(cold.errors, rel=1e-4)


def test_a_large_dag_is_least_squares():
    rows, dag = linear_data(400, 4, seed=0, rows=1000)
    result = tetradic.estimate(rows, dag)
    target = max(dag.nodes, key=dag.in_degree)
    parents = [names(400).index(name) for name in dag.parents(target)]
    expected = np.linalg.lstsq(rows[:, parents], rows[:, names(400).index(target)])[0]
    found = figures(result, *((name, target) for name in dag.parents(target)))
    assert found[::2] == pytest.approx(expected)
    assert result.modification_indices is None and "Modification indices need" in str(result)


def test_a_pattern_gives_a_member_and_names_the_arbitrary_edges():
    data = EXAMPLES / "build.dat"
    result = tetradic.estimate(data, tetradic.build(data))
    assert {frozenset(e[::2]) for e in result.arbitrary} == {
        frozenset(("x1", "x2")),
        frozenset(("x1", "x3")),
    }
    assert "Directed arbitrarily" in str(result)
    edges = [("x1", "x2"), ("x1", "x3"), ("x2", "x4"), ("x3", "x4"), ("x4", "x5"), ("x5", "x6")]
    assert result.fit == pytest.approx(tetradic.estimate(data, Graph((), edges)).fit)


def test_a_poipg_gives_a_member():
    poipg = Graph(
        (), [("po", "o-o", "en"), ("po", "o->", "cv"), ("en", "o->", "fi"), ("fi", "<->", "cv")]
    )
    result = tetradic.estimate(TW, poipg)
    assert result.fit["chi2"] == pytest.approx(0.1235, abs=1e-4) and len(result.arbitrary) == 3


@pytest.mark.parametrize(
    ("text", "named", "innocent"),
    [
        ("po ~ en; po ~~ en; cv ~ po", ["po ~ en", "po ~~ en"], "cv ~ po"),
        ("F =~ po + cv; fi ~ en; F ~~ 0*en", ["F =~ cv", "F ~~ F"], "fi ~ en"),
        ("F =~ NA*po + cv + en + fi", ["F =~ po", "F ~~ F"], "po ~~ po"),
        ("po ~ cv; cv ~ po; fi ~~ en", ["po ~ cv", "cv ~ po"], "fi ~~ en"),
    ],
)
def test_an_unidentified_model_names_its_parameters(text, named, innocent):
    with pytest.raises(InputError, match="not identified") as error:
        tetradic.estimate(TW, parse(text))
    assert all(name in str(error.value) for name in named) and innocent not in str(error.value)


def test_data_that_do_not_determine_the_estimates():
    matrix = np.eye(4) + np.kron(np.eye(2), np.ones((2, 2)))
    with pytest.raises(InputError, match=r"These data do not determine .*F =~ b"):
        tetradic.estimate(Covariance("abcd", matrix, 200), parse("F =~ a + b; G =~ c + d"))


def test_non_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr(fitting, "SCHEDULE", fitting.SCHEDULE._replace(most_steps=1))
    with pytest.raises(InputError, match="did not converge"):
        tetradic.estimate(*alienation())


def test_a_negative_variance_is_flagged_and_cannot_be_saved(tmp_path):
    path = tmp_path / "heywood.dat"
    path.write_text("/covariance\n200\na b c\n1\n.8 1\n.8 .5 1\n/graph\nF a\nF b\nF c\n")
    result = tetradic.estimate(path)
    assert by_place(result)["a", "a", "~~"].estimate == pytest.approx(1 - 0.8 * 0.8 / 0.5)
    assert not result.admissible and str(result).startswith("NOT A VALID FIT")
    done = run("estimate", path, "-o", tmp_path / "model.lm", code=2)
    assert "for a is negative" in done.stderr and not (tmp_path / "model.lm").exists()


def test_a_near_miss_of_a_column_is_an_error(tmp_path):
    (path := tmp_path / "model.lav").write_text(ALIENATION.replace("+ sei", "+ sei + educaton"))
    with pytest.raises(InputError, match=r"line 2.*Did you mean 'education'"):
        tetradic.estimate(alienation()[0], path)
    with pytest.raises(InputError, match="'zzz' is not in the data"):
        tetradic.estimate(TW, parse("zzz ~ po"))
    with pytest.raises(InputError, match="po"):
        tetradic.estimate(TW, parse("cv ~ po + en"), drop="po")


def test_the_fitted_model_has_the_means_and_feeds_other_commands(tmp_path):
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(500, 1))
    frame = pd.DataFrame(latent + rng.normal([5, -2, 30], 1, (500, 3)), columns=list("abc"))
    frame.loc[:9, "a"] = np.nan
    frame["note"] = np.nan
    result = tetradic.estimate(frame, parse("F =~ a + b + c"), method="ml")
    assert result.fit["n"] == 490 and "10 of 500" in " ".join(result.warnings)
    tetradic.write(result, tmp_path / "model.lm")
    model, whole = tetradic.read(tmp_path / "model.lm").model, frame[list("abc")].dropna()
    at = [model.names.index(name) for name in "abc"]
    assert model.mean[at] == pytest.approx(whole.mean().to_numpy())
    assert model.covariance[np.ix_(at, at)] == pytest.approx(whole.cov().to_numpy(), rel=1e-5)
    assert tetradic.estimate(frame, result).fit["chi2"] == pytest.approx(0, abs=1e-8)


def test_the_estimator_follows_the_data_and_the_model():
    rng = np.random.default_rng(0)
    items = np.clip(np.rint(3 + rng.normal(size=(400, 1)) + rng.normal(size=(400, 4))), 1, 5)
    frame = pd.DataFrame(items.astype(int), columns=list("abcd"))
    chain = Graph((), [("a", "b"), ("b", "c")])
    linear = [Graph((), [("F", v) for v in "abcd"]), Graph((), [("a", "<->", "b")]), parse("b ~ a")]
    assert {tetradic.estimate(frame, m).settings["estimator"] for m in linear} == {"ml"}
    discrete = tetradic.estimate(frame, chain).settings["estimator"]
    assert discrete != "ml"
    slope = by_place(tetradic.estimate(frame, chain, estimator="ml"))["a", "b"].estimate
    assert slope == pytest.approx(np.polyfit(frame.a, frame.b, 1)[0])
    frame["a"] = rng.integers(0, 12, 400)
    assert tetradic.estimate(frame, chain).settings["estimator"] == "ml"
    assert "tables" in tetradic.estimate(frame, chain, estimator=discrete).to_dict()


def test_a_model_takes_the_place_of_a_graph_in_the_data_file():
    result = tetradic.estimate(EXAMPLES / "alienation.dat", alienation()[1])
    assert result.fit["df"] == 4 and "graph is ignored" in result.warnings[0]
    job = tetradic.export(EXAMPLES / "alienation.dat", alienation()[1], to="eqs")
    assert "/COVARIANCES" in job.text


def test_a_constant_column_suits_a_bayes_network_but_not_a_linear_model():
    frame = pd.DataFrame({"a": [0, 1] * 20, "b": [1] * 40})
    assert "tables" in tetradic.estimate(frame, Graph((), [("a", "b")])).to_dict()
    with pytest.raises(InputError, match="'b' is constant"):
        tetradic.estimate(frame, parse("b ~ a"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", ["po ~~ 0*po", "po ~ 1e200*en"])
def test_impossible_fixed_values(text):
    with pytest.raises(InputError, match="fixed values"):
        tetradic.estimate(TW, parse(text))
