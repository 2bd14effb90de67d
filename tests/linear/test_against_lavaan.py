"""Maximum likelihood and the lavaan export, beside lavaan itself."""

from itertools import pairwise

import pytest

import tetradic
from tests.linear.generated import by_place, generated, in_r, needs_r, place
from tests.support.paths import EXAMPLES
from tetradic import Covariance, Graph
from tetradic_plugins.statwriter.lavaan_syntax import parse

pytestmark = needs_r

SEEDS = range(50)
MEASURES = "as.list(fitMeasures(fit, c('chisq', 'df', 'pvalue', 'rmsea', 'cfi', 'srmr')))"
FIT = f"""out <- lapply(input, function(case) {{
  S <- case$S; dimnames(S) <- list(case$names, case$names);
  fit <- sem(case$model, sample.cov = S, sample.nobs = case$n, likelihood = 'wishart');
  list(fit = {MEASURES}, rows = parameterEstimates(fit, standardized = TRUE),
       indices = modindices(fit), covariates = I(lavNames(fit, 'ov.x')),
       residuals = residuals(fit)$cov, names = lavNames(fit))
}})"""
SOURCE = f"""out <- lapply(input, function(path) {{
  job <- new.env(); capture.output(source(path, local = job)); fit <- job$fit;
  list(fit = {MEASURES}, rows = parameterEstimates(fit))
}})"""


@pytest.fixture(scope="module")
def fits():
    cases = [generated(seed) for seed in SEEDS]
    sent = [{"model": m, "S": c.matrix.tolist(), "names": c.names, "n": c.n} for m, c in cases]
    return [
        (tetradic.estimate(covariance, model=parse(text)), theirs)
        for (text, covariance), theirs in zip(cases, in_r(FIT, sent), strict=True)
    ]


def assert_same_fit(ours, theirs):
    names = {"chisq": "chi2", "pvalue": "p"}
    for name, value in theirs.items():
        assert ours.fit[names.get(name, name)] == pytest.approx(value, abs=1e-3), name


@pytest.mark.parametrize("seed", SEEDS)
def test_estimates_errors_and_fit(fits, seed):
    ours, theirs = fits[seed]
    assert_same_fit(ours, theirs["fit"])
    rows = {place(r["lhs"], r["op"], r["rhs"]): r for r in theirs["rows"] if r["op"] != "=="}
    assert by_place(ours).keys() == rows.keys()
    for key, row in by_place(ours).items():
        assert row.estimate == pytest.approx(rows[key]["est"], abs=1e-3), key
        assert row.standardised == pytest.approx(rows[key]["std.all"], abs=1e-3), key
        if not (row.op == "~~" and row.lhs in theirs["covariates"]):  # lavaan fixes those
            assert row.se == pytest.approx(rows[key]["se"], abs=1e-3), key


@pytest.mark.parametrize("seed", SEEDS[:20])
def test_residuals_and_modification_indices(fits, seed):
    ours, theirs = fits[seed]
    order = [ours.residuals["names"].index(name) for name in theirs["names"]]
    for i, row in zip(order, theirs["residuals"], strict=True):
        assert ours.residuals["covariances"][i, order] == pytest.approx(row, abs=1e-3)
    found = {place(m.lhs, m.op, m.rhs): m for m in ours.modification_indices}
    compared = 0
    for row in theirs["indices"]:
        key = place(row["lhs"], row["op"], row["rhs"])
        if key in found and row["lhs"] not in theirs["covariates"] and row.get("mi", 0) > 0.01:
            # lavaan multiplies by N where its χ² has N − 1.
            assert found[key].index == pytest.approx(row["mi"], rel=5e-3, abs=1e-3), key
            assert found[key].change == pytest.approx(row["epc"], rel=5e-3, abs=1e-3), key
            compared += 1
    assert compared


def test_the_export_runs_in_lavaan_and_gives_our_fit(tmp_path):
    tw = tetradic.read(EXAMPLES / "tw.dat").data
    odd = ["a'); stop('x", "NA", "1 b\nF =~ c", "é#"]
    jobs = [(covariance, parse(text)) for text, covariance in map(generated, range(10))]
    jobs += [
        (EXAMPLES / "alienation.dat",),
        (tw, Graph((), [("en", "fi"), ("en", "po"), ("po", "cv"), ("T", "fi"), ("T", "cv")])),
        (tw, Graph(["cv"], [("en", "fi"), ("po", "fi")])),
        (tw, Graph((), [("en", "fi"), ("en", "po"), ("en", "cv")])),
        (Covariance(odd, tw.matrix, tw.n), Graph((), pairwise(odd))),
    ]
    fan = Graph((), [("x", f"y{i}") for i in range(12)])
    loadings = [(f"F{i}", f"v{i}{item}") for i in range(12) for item in "abc"]
    for graph in (fan, Graph((), loadings, dict(loadings))):
        jobs.append((tetradic.monte(tetradic.makemodel(graph, seed=1), n=2000, seed=1), graph))
    paths = [tmp_path / f"{i}.R" for i in range(len(jobs))]
    for job, path in zip(jobs, paths, strict=True):
        path.write_bytes(tetradic.export(*job, to="lavaan").document)
    for job, theirs in zip(jobs, in_r(SOURCE, list(map(str, paths))), strict=True):
        ours = tetradic.estimate(*job)
        if isinstance(job[-1], Graph):  # lavaan's baseline depends on which causes it fixes
            del theirs["fit"]["cfi"]
        assert_same_fit(ours, theirs["fit"])
        values = [row["est"] for row in theirs["rows"] if row["est"]]
        expected = [p.estimate for p in ours.parameters if p.estimate]
        assert sorted(values) == pytest.approx(sorted(expected), rel=1e-4, abs=1e-3)
