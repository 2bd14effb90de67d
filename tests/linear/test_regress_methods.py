"""Robust errors and the logistic model, against R and their own error rates."""

import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.linear.generated import in_r, needs_r
from tetradic import InputError


def sample(seed, n=400):
    rng = np.random.default_rng(seed)
    x, z, noise, unit = *rng.normal(size=(3, n)), np.arange(n) % 40
    shared = rng.normal(size=(2, 40))[:, unit]
    return pd.DataFrame({
        "x": x, "z": z, "unit": unit, "w": x + 2 * shared[0],
        "plain": z + noise, "uneven": z + noise * np.abs(x), "clustered": noise + shared[1],
        "binary": (0.5 + z + rng.logistic(size=n) > 0) * 1,
    })  # fmt: skip


@needs_r
def test_against_r(tmp_path):
    (frame := sample(0)).to_csv(path := tmp_path / "rows.csv", index=False)
    script = """d <- read.csv(input); X <- model.matrix(~ x + z, d); B <- solve(crossprod(X));
      m <- lm(uneven ~ x + z, d); k <- lm(clustered ~ x + z, d);
      g <- glm(binary ~ x + z, binomial, d); se <- function(M) sqrt(diag(B %*% M %*% B));
      out <- list(cbind(coef(m), se(crossprod(X * resid(m) / (1 - hatvalues(m))))),
        cbind(coef(k), sqrt(39 / 40 * rowSums(sapply(0:39, function(u)
          coef(lm(clustered ~ x + z, d[d$unit != u, ])) - coef(k))^2))),
        coef(summary(g))[, 1:2])"""
    cases = [("uneven", "OLS-HC3", {}), ("clustered", "OLS-CR3", {"unit": "unit"})]
    cases.append(("binary", "logistic", {}))
    for (target, method, options), theirs in zip(cases, in_r(script, str(path)), strict=True):
        result = tetradic.regress(frame, target=target, regressors=["x", "z"], **options)
        rows = [(c.estimate, c.se) for c in (result.intercept, *result.parameters)]
        assert result.method == method and "Regressor" in str(result)
        assert np.array(rows) == pytest.approx(np.array(theirs), rel=1e-3)


@pytest.mark.study
@pytest.mark.parametrize(
    ("target", "regressor", "options"),
    [
        ("plain", "x", {}),
        ("uneven", "x", {}),
        ("binary", "x", {}),
        ("clustered", "w", {"unit": "unit"}),
    ],
)
def test_a_needless_regressor_is_significant_at_the_nominal_rate(target, regressor, options):
    named = {"target": target, "regressors": [regressor, "z"], **options}
    results = [tetradic.regress(sample(seed), **named) for seed in range(400)]
    p = [c.p for result in results for c in result.parameters if c.rhs == regressor]
    assert 0.025 <= np.mean(np.less(p, 0.05)) <= 0.085
    assert target != "plain" or np.mean([r.method == "OLS" for r in results]) > 0.98


def test_perfect_prediction_gives_firths_estimate():
    """In a 2 × 2 table that is the odds ratio with half a case more in each cell."""
    frame = pd.DataFrame([(0, 0)] * 20 + [(0, 1)] * 10 + [(1, 1)] * 12, columns=["x", "y"])
    result = tetradic.regress(frame, target="y")
    assert result.method == "logistic-Firth"
    assert result.parameters[0].estimate == pytest.approx(np.log(12.5 / 0.5 / (10.5 / 20.5)))


def test_the_method_can_be_chosen():
    options = {"target": "binary", "regressors": "z"}
    assert tetradic.regress(sample(0), method="ols", **options).method == "OLS"
    assert tetradic.regress(sample(0), continuous="binary", **options).method.startswith("OLS")
    with pytest.raises(InputError, match="two values"):
        tetradic.regress(sample(0), target="plain", regressors="z", method="logistic")
