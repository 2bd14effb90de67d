"""The method follows from the data, keeps its error rate, and refuses what it cannot fit."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import tetradic
from tests.linear.generated import by_place
from tests.linear.surveys import FOUR, GROWTH, ITEMS, MEDIATION, SKEWED, TWO, fitted, survey
from tetradic import Covariance, Graph, InputError
from tetradic.data.table import Table
from tetradic.sem.fit_indices import of_test
from tetradic_plugins.statwriter.lavaan_syntax import parse

SHAPES = {"WLSMV": {"cuts": SKEWED}, "MLM": {"tails": 5}, "FIML": {"gaps": 0.2}, "ML": {}}
MEASUREMENT = Graph((), ["Fa", "Fb", "Fc", "Gd", "Ge", "Gf", "FG"], "FG")


@pytest.mark.study
@pytest.mark.parametrize("method", SHAPES)
def test_a_true_model_is_rejected_at_the_nominal_rate(method):
    model, fits, covered = parse(TWO), [], []
    for seed in range(500):
        rows = survey(seed, 500, effect=0, **SHAPES[method])[ITEMS].to_numpy()
        result = tetradic.estimate(Table.continuous(ITEMS, rows), model)
        fits.append(result.fit)
        truth = 0.7 / 0.8 * ((1.13 / 0.98) ** 0.5 if method == "WLSMV" else 1)
        covered.append(result.parameters[1].low < truth < result.parameters[1].high)
    assert np.mean([fit["method"] == method for fit in fits]) >= 0.99
    assert 0.03 <= np.mean([fit["p"] < 0.05 for fit in fits]) <= 0.08
    assert 0.92 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize("method", SHAPES)
def test_the_searches_report_the_fit_that_estimate_does(method):
    frame = survey(3, 1500, **SHAPES[method])[ITEMS]
    fit = fitted(frame, TWO).fit
    others = [
        tetradic.cluster(frame).fit.to_dict(),
        tetradic.purify(frame, MEASUREMENT).fit.to_dict(),
        tetradic.mimbuild(frame, MEASUREMENT).fit,
        tetradic.respecify(frame, MEASUREMENT).start,
    ]
    for other in others:
        assert other["method"] == fit["method"] == method
        assert other["chi2"] == pytest.approx(fit["chi2"], rel=1e-3)


@pytest.mark.parametrize("cuts", [None, FOUR])
def test_a_table_needs_no_complete_row(cuts):
    frame = survey(0, 3000, cuts=cuts, effect=0)[ITEMS]
    frame = frame.mask(np.arange(3000)[:, None] % 6 == np.arange(6))
    result = fitted(frame, TWO)
    assert result.fit["n"] == 3000 and not result.warnings
    assert by_place(result)["F", "G", "~~"].standardised == pytest.approx(0.507, abs=0.06)
    assert tetradic.cluster(frame).clusters == [list("abc"), list("def")]


def test_an_ordinal_mediator_recovers_its_model():
    rng = np.random.default_rng(0)
    x, noise = rng.integers(0, 2, 8000), rng.normal(size=(3, 8000))
    b = 0.8 * x + noise[0]
    c = 0.6 * b + 0.8 * noise[1]
    frame = pd.DataFrame({"x": x, "b": np.searchsorted(FOUR, b), "c": c > 0, "y": c + noise[2]})
    result = fitted(frame.astype(float), "b ~ x\nc ~ b\ny ~ c", ordinal="b")
    assert result.ordinal == ("b", "c") and result.fit["p"] > 0.01
    for row, truth in zip(result.parameters, (0.8, 0.6, 1), strict=False):
        assert abs(row.estimate - truth) < 3 * row.se < 0.1


@settings(max_examples=8, deadline=None)
@given(st.sampled_from(list(SHAPES)), st.integers(0, 1000))
def test_order_origin_units_and_counts_change_nothing(method, seed):
    rng = np.random.default_rng(seed)
    frame = survey(seed, 300, **SHAPES[method])[[*ITEMS, "y"]].assign(w=rng.integers(1, 3, 300))
    whole = frame.loc[frame.index.repeat(frame["w"])].sample(frac=1, random_state=seed)
    whole = whole.assign(y=whole["y"] * 1e4 + 1e9).iloc[:, ::-1]
    options = {"method": method.lower()}
    a = fitted(frame, TWO + "y ~ G", weights="w", **options)
    b = fitted(whole, TWO + "y ~ G", **options)
    assert a.fit["chi2"] == pytest.approx(b.fit["chi2"], rel=1e-4)
    z = [[p.z for p in r.parameters if p.op != "~1" and p.z] for r in (a, b)]
    assert z[0] == pytest.approx(z[1], rel=1e-3)


def test_defined_parameters_need_only_covariances():
    frame = survey(0)[["a", "b", "c", "x"]]
    matrix = Covariance(frame.columns, frame.cov(), len(frame))
    p, _, q, *_, indirect, _ = tetradic.estimate(matrix, parse(MEDIATION)).parameters
    assert indirect.estimate == pytest.approx(p.estimate * q.estimate)
    assert indirect.se == pytest.approx(np.hypot(p.estimate * q.se, q.estimate * p.se))


def test_a_reverse_keyed_marker_does_not_turn_its_latent_round():
    frame = survey(0)
    plain, result = fitted(frame, TWO), fitted(frame.assign(a=-frame["a"]), TWO)
    assert [p.estimate for p in result.parameters[1:]] == pytest.approx(
        [p.estimate for p in plain.parameters[1:]], abs=1e-5
    )
    scale, items = result.scales[0], frame[list("abc")]
    assert scale.reversed == ("a",) and result.parameters[0].estimate == -1
    assert scale.alpha == pytest.approx(1.5 * (1 - items.var().sum() / items.sum(axis=1).var()))
    common = (0.8 + 0.7 + 0.6) ** 2 * (1 + 0.16 * 1.49)
    assert scale.omega == pytest.approx(common / (common + 3 * 0.49), abs=0.03)
    assert scale.ave == pytest.approx(np.mean([row.r2 for row in result.r2[:3]]))
    kept = fitted(frame.assign(a=-frame["a"]), "F =~ 1*a + b + c")
    assert kept.parameters[1].estimate < 0
    assert tetradic.cluster(frame.assign(a=-frame["a"])[ITEMS]).reversed == ["a"]


@given(st.integers(1, 3000), st.floats(0.2, 30))
def test_the_interval_of_rmsea_inverts_the_noncentral_distribution(df, ratio):
    fit = of_test(df * ratio, df, (1e6, df + 5), 500, 501)
    for name, share in (("rmsea_low", 0.95), ("rmsea_high", 0.05)):
        below = stats.ncx2.cdf(df * ratio, df, fit[name] ** 2 * df * 500)
        assert below == pytest.approx(share, abs=1e-3) if fit[name] else below <= share


def test_causes_can_be_left_free_to_covary():
    frame, graph = survey(0), Graph((), ["ay", "by"])
    assert tetradic.estimate(frame, graph).fit["p"] < 1e-9
    assert tetradic.estimate(frame, graph, covary_causes=True).fit["df"] == 0


def test_a_saved_growth_model_has_its_means(tmp_path):
    rng = np.random.default_rng(0)
    rows = rng.normal(5, 1, (2000, 1)) + rng.normal(2, 0.5, (2000, 1)) * np.arange(4)
    frame = pd.DataFrame(rows + rng.normal(size=(2000, 4)), columns=list("abcd"))
    tetradic.write(fitted(frame, GROWTH), tmp_path / "m.lm")
    model = tetradic.read(tmp_path / "m.lm").model
    means = dict(zip(model.names, model.mean, strict=True))
    assert [means[name] for name in "isd"] == pytest.approx([5, 2, 11], abs=0.1)


def test_factor_scores_line_up_with_their_rows(tmp_path):
    frame = survey(0, cuts=FOUR, gaps=0.1)
    frame.loc[3, ITEMS] = np.nan
    tetradic.write(fitted(frame, TWO, factor_scores=True), tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv", skip_blank_lines=False)
    assert len(scores) == len(frame) and scores["F"].isna().to_numpy().nonzero()[0].tolist() == [3]
    assert scores["F"].corr(frame[list("abc")].mean(axis=1)) > 0.95


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("F =~ a + b", {}, "not identified"),
        (TWO + "F ~ 1", {}, "not identified.*--continuous"),
        (TWO + "a | t4", {}, "no a | t4"),
        (TWO + "a ~~ k*a", {}, "is ordinal"),
        (TWO + "F =~ c(k, m)*b", {}, "--group"),
        (TWO + "F =~ c(k, m, n)*b", {"group": "sex"}, "each of 2 groups"),
        (TWO, {"equal": "loadings"}, "--group"),
        (TWO, {"group": "sex", "equal": "loading"}, "Did you mean 'loadings'"),
        (TWO, {"group": "sex", "estimator": "gibbs"}, "takes no groups"),
        (TWO, {"group": "a"}, "needs a"),
        (TWO, {"unit": "sex"}, "too few"),
        (TWO, {"invariance": True}, "--group"),
        (TWO, {"time_limit": 0}, "stopped"),
        ("F =~ a + k*b + m*c\nk + m == 1\nk + m == 2", {}, "cannot all hold"),
    ],
)
def test_refusals(model, options, message):
    with pytest.raises(InputError, match=message):
        fitted(survey(0, cuts=FOUR), model, **options)


def test_a_level_that_one_group_lacks_is_named():
    frame = survey(0, cuts=FOUR)
    frame.loc[frame["sex"] == "u", "b"] = frame["b"].clip(upper=3)
    with pytest.raises(InputError, match="group 'u', no row has 'b' at 4"):
        fitted(frame, TWO, group="sex")


def test_models_that_are_not_nested_get_no_test(tmp_path):
    (path := tmp_path / "other.lav").write_text("F =~ a + k*b + k*d\nG =~ c + e + f")
    with pytest.raises(InputError, match="neither model"):
        fitted(survey(0), TWO, against=path)


@pytest.mark.parametrize("options", [{}, {"group": "sex"}])
def test_thresholds_and_groups_are_not_saved_as_a_linear_model(tmp_path, options):
    result = fitted(survey(0, cuts=None if options else FOUR), TWO, **options)
    with pytest.raises(InputError):
        tetradic.write(result, tmp_path / "model.lm")


@pytest.mark.parametrize(("shape", "named"), [("WLSMV", "ordinal items"), ("FIML", "gaps")])
def test_jobs_of_covariances_refuse_what_they_cannot_hold(shape, named):
    frame = survey(0, **SHAPES[shape])
    with pytest.raises(InputError, match=named):
        tetradic.export(frame, parse(TWO), to="eqs")
    assert "/MATRIX" in tetradic.export(frame, parse(TWO), to="eqs", method="ml").text


def test_gibbs_standardises_as_maximum_likelihood_does():
    frame = survey(0, 2000)
    drawn = fitted(frame, TWO, estimator="gibbs", draws=100, warmup=100, thin=1)
    expected = [p.standardised for p in fitted(frame, TWO).parameters]
    assert [p.standardised for p in drawn.parameters] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("method", SHAPES)
def test_respecify_finds_a_missing_edge(method):
    frame = survey(1, 3000, effect=0, tails=SHAPES[method].get("tails"))[ITEMS]
    frame["d"] += 0.4 * frame["a"]
    if method == "WLSMV":
        frame[ITEMS] = np.searchsorted(SKEWED, frame)
    if method == "FIML":
        frame = frame.mask(np.random.default_rng(0).random(frame.shape) < 0.2)
    result = tetradic.respecify(frame, MEASUREMENT)
    assert result.start["p"] < 1e-9 and result.models[0].fit["p"] > 0.001
    assert ("a", "-->", "d") in [edge for model in result.models for edge in model.added]


def test_a_growth_curve_takes_answers_on_a_scale_as_numbers():
    result = fitted(survey(0, cuts=FOUR), GROWTH)
    assert not result.ordinal and 2 < result.parameters[-2].estimate < 3
