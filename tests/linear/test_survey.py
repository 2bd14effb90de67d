"""Fits to ordinal, incomplete, heavy-tailed, clustered and grouped data, beside lavaan."""

import pandas as pd
import pytest

import tetradic
from tests.linear.generated import in_r, needs_r
from tests.linear.surveys import (
    FOUR,
    GROUPS,
    KINDS,
    MLM,
    MLR,
    SCALAR,
    TWO,
    WISHART,
    WLSMV,
    fitted,
    gaps_from,
    in_lavaan,
    survey,
)
from tests.support.paths import real
from tetradic_plugins.statwriter.lavaan_syntax import parse

pytestmark = [needs_r, pytest.mark.study]

ALLOWED = {"estimate": 1e-3, "standardised": 1e-3, "error": 0.01, "test": 0.01, "index": 0.01}


def assert_close(ours, theirs, signed=True):
    gaps = gaps_from(ours, theirs, signed)
    assert not {kind: gap for kind, gap in gaps.items() if not gap[0] < ALLOWED[kind]}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    frames = [survey(seed, **kind[1]) for seed, kind in enumerate(KINDS.values())]
    sent = [(frame, k[2], k[4]) for frame, k in zip(frames, KINDS.values(), strict=True)]
    theirs = in_lavaan(sent, tmp_path_factory.mktemp("surveys"))
    return dict(zip(KINDS, zip(frames, theirs, strict=True), strict=True))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_model_and_data(cases, kind):
    (method, _, model, options, _), (frame, theirs) = KINDS[kind], cases[kind]
    ours = fitted(frame, model, **options)
    assert ours.fit["method"] == method and f"{ours.fit['chi2']:.3f}" in str(ours)
    assert len(ours.to_frame()) == len(ours.parameters)
    assert_close(ours, theirs)


DATA = [
    ({}, WISHART),
    ({"tails": 6}, MLM),
    ({"tails": 6, "gaps": 0.1}, MLR | {"missing": "ml"}),
    ({"cuts": FOUR}, WLSMV),
]


def test_nested_tests_and_modification_indices(tmp_path):
    (path := tmp_path / "equal.lav").write_text("F =~ a + k*b + k*c\nG =~ d + k*e + f")
    code = f"list(test = lavTestLRT(fit, run({path.read_text()!r}))[2, ], mi = modindices(fit))"
    frames = [survey(seed, **shape) for seed, (shape, _) in enumerate(DATA)]
    sent = [(frame, TWO, own, code) for frame, (_, own) in zip(frames, DATA, strict=True)]
    for frame, theirs in zip(frames, in_lavaan(sent, tmp_path), strict=True):
        ours, [test] = fitted(frame, TWO, against=path), theirs["extra"]["test"]
        found = ours.comparisons[1]
        assert found.df_difference == test["Df diff"] == 2
        assert found.chi2_difference == pytest.approx(test["Chisq diff"], rel=0.01)
        largest, scaling = (
            ours.modification_indices[0],
            ours.fit["chi2"] / ours.fit["unscaled_chi2"],
        )
        expected = max(row["mi"] for row in theirs["extra"]["mi"])
        assert largest.index == pytest.approx(expected * scaling, rel=0.01)


def test_the_ladder_of_invariance(tmp_path):
    frames = [survey(seed, **shape) for seed, (shape, _) in enumerate(DATA)]
    sent = []
    for frame, (_, own) in zip(frames, DATA, strict=True):
        kinds = "'loadings', 'thresholds'" if own is WLSMV else "'loadings'"
        fits = [f"run(case$model, group.equal = c({x}))" for x in (kinds, f"{kinds}, 'intercepts'")]
        code = f"{{m <- {fits[0]}; s <- {fits[1]}; lavTestLRT(fit, m, s)[2:3, ]}}"
        sent.append((frame, TWO, own | GROUPS, code))
    for frame, theirs in zip(frames, in_lavaan(sent, tmp_path), strict=True):
        steps = fitted(frame, TWO, group="sex", invariance=True).comparisons
        assert [step.model for step in steps[:3]] == ["configural", "metric", "scalar"]
        for step, row in zip(steps[1:], theirs["extra"], strict=False):
            assert step.df_difference == row["Df diff"]
            assert step.chi2_difference == pytest.approx(row["Chisq diff"], rel=0.01)


def test_the_exported_script_gives_our_fit(cases, tmp_path):
    kinds = ["growth", "defined", "constraints", "product", "partial", "tails", "units", "gaps"]
    kinds += ["covariates", "pairwise", "ordinal-scalar"]
    paths = [tmp_path / f"{kind}.R" for kind in kinds]
    for kind, path in zip(kinds, paths, strict=True):
        script = tetradic.export(
            cases[kind][0], parse(KINDS[kind][2]), to="lavaan", **KINDS[kind][3]
        )
        path.write_bytes(script.document)
    run = """out <- lapply(input, function(path) {
      job <- new.env(); capture.output(source(path, local = job));
      tests <- lavInspect(job$fit, 'test'); tests[[length(tests)]][c('stat', 'df')] })"""
    for kind, theirs in zip(kinds, in_r(run, list(map(str, paths))), strict=True):
        fit = fitted(cases[kind][0], KINDS[kind][2], **KINDS[kind][3]).fit
        assert (fit["chi2"], fit["df"]) == pytest.approx(
            (theirs["stat"], theirs["df"]), rel=0.01
        ), kind


def test_factor_scores(tmp_path):
    frames = [survey(1, 200, gaps=0.1), survey(2, 200, cuts=FOUR)]
    options = [{"missing": "ml"}, WLSMV]
    sent = [(f, TWO, x, "unclass(lavPredict(fit))") for f, x in zip(frames, options, strict=True)]
    for frame, theirs in zip(frames, in_lavaan(sent, tmp_path), strict=True):
        scores = fitted(frame, TWO).factor_scores()
        assert scores.values == pytest.approx(pd.DataFrame(theirs["extra"]).to_numpy(), abs=2e-3)


@pytest.mark.study
def test_real_scales(tmp_path):
    def case(name, ours, theirs):
        frame, model = (
            pd.read_csv(real(f"scales/{name}.csv")),
            real(f"scales/{name}.lav").read_text(),
        )
        items = {"ordered": list(parse(model).measured)} if "WLSMV" in theirs.values() else {}
        return frame, model, theirs | items | {"bad.marker.crit": 0}, ours

    wlsmv = {"estimator": "WLSMV", "missing": "pairwise"}
    scalar = {"group": "school", "group.equal": SCALAR} | WISHART
    cases = [
        case("bfi", {}, wlsmv),
        case("fear-guilt", {}, wlsmv),
        case("growth", {}, {"call": "growth"} | WISHART),
        case("holzinger", {}, WISHART),
        case("holzinger", {"group": "school", "equal": SCALAR}, scalar),
    ]
    for own, theirs in zip(cases, in_lavaan([own[:3] for own in cases], tmp_path), strict=True):
        # Two of bfi's markers are reverse-keyed, and here their latents are turned round.
        assert_close(fitted(*own[:2], **own[3]), theirs, signed="A1" not in own[0])


def test_bfi_gives_the_tests_that_lavaan_is_slow_to():
    frame, model = pd.read_csv(real("scales/bfi.csv")), real("scales/bfi.lav").read_text()
    fits = fitted(frame, model, continuous="*").fit, fitted(frame.iloc[:, :25].dropna(), model).fit
    assert [fit["method"] for fit in fits] == ["FIML-MLR", "WLSMV"]
    assert [fit["chi2"] for fit in fits] == pytest.approx([4047.7, 6049.3], abs=0.1)
