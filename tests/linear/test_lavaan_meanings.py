"""Syntax whose meaning is easy to mistake. Figures are lavaan's, with likelihood = "wishart"."""

import time
from pathlib import Path

import numpy as np
import pytest

import tetradic
from tests.linear.generated import alienation, by_place, in_r, needs_r
from tetradic import InputError
from tetradic.data.table import Table
from tetradic.sem.specification import Parameter
from tetradic_plugins.statwriter.lavaan_syntax import parse

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("name", "chi2", "df", "estimates"),
    [
        ("label-with-start", 5.499, 3, {("F", "b"): 0.797, ("F", "c"): 0.797}),
        ("start-on-marker", 0.712, 2, {("F", "a"): 0.8, ("F", "b"): 0.703}),
        ("covariate-intercept", 143.754, 2, {("b", "a"): 0.449}),
        ("single-latent-indicator", 0.712, 2, {("S", "S", "~~"): 0.846}),
        ("labelled-intercept", 0, 0, {("b", "a"): 0.657}),
    ],
)
def test_as_in_lavaan(name, chi2, df, estimates):
    result = tetradic.estimate(CASES / "lav-data.csv", CASES / f"{name}.lav")
    assert (result.fit["chi2"], result.fit["df"]) == pytest.approx((chi2, df), abs=1e-3)
    found = {key: by_place(result)[key].estimate for key in estimates}
    assert found == pytest.approx(estimates, abs=1e-3)


def random_syntax(seed):
    """Statements of every kind, whether or not they make an identified model."""
    rng = np.random.default_rng(seed)
    names, lines, pairs = list("abcdefghFG"), [], set()

    def term(left, name):
        pairs.add(frozenset([left, name]))
        return rng.choice([*[""] * 6, "0.5*", "NA*", "start(0.8)*", "0.3?", "k*", "m*"]) + name

    def others(left, among, most):
        free = [name for name in among if name != left and frozenset([left, name]) not in pairs]
        return " + ".join(term(left, x) for x in rng.permutation(free)[: rng.integers(1, most + 1)])

    lines += [f"F =~ {others('F', names[:4], 3)}", f"G =~ {others('G', [*names[2:6], 'F'], 3)}"]
    for left in rng.permutation(names)[: rng.integers(1, 5)]:
        lines.append(
            [f"{left} ~ {others(left, names, 3)}", f"{left} ~~ {others(left, names, 1)}",
             f"{left} ~~ {term(left, left)}", f"{left.lower()} ~ 1"][rng.choice([0, 0, 0, 1, 2, 3])]
        )  # fmt: skip
    return "\n".join(line for line in lines if line[-1] != " ")


@needs_r
def test_generated_syntax_frees_and_fixes_what_lavaan_does():
    texts = [random_syntax(seed) for seed in range(150)]
    script = """out <- lapply(input, lavaanify, auto = TRUE, model.type = 'sem', fixed.x = TRUE)"""
    for text, rows in zip(texts, in_r(script, texts), strict=True):
        theirs = {
            Parameter(r["lhs"], r["op"], r["rhs"]).place: None
            if r["free"] or r["exo"]
            else r["ustart"]
            for r in rows
            if r["op"] in ("=~", "~", "~~")
        }
        assert {p.place: p.value for p in parse(text).parameters} == theirs, text


def test_a_script_with_two_models_is_refused():
    with pytest.raises(InputError, match="several models: m1, m2"):
        tetradic.read(CASES / "two-models.lav")


@pytest.mark.parametrize(
    ("call", "named"),
    [
        ("cfa(m, data = d, orthogonal = TRUE)", "orthogonal"),
        ("sem(m, subset(d, x == 1),\n std.lv = TRUE)", "std.lv"),
        ("cfa(m, d, group = 'sex')", "--group"),
        ("lavaan(m, d)", r"lavaan\(\)"),
        ("sem(paste(m, 'a ~~ b'), d)", "outside its model"),
    ],
)
def test_a_call_that_changes_the_model_is_refused_by_name(call, named):
    with pytest.raises(InputError, match=named):
        parse(f"m <- 'F =~ a + b + c'\nfit <- {call}")


def test_a_lav_file_holds_every_feature():
    model = parse(
        "F =~ a + c(k, m)*b + c(0.5, NA)*c\ny ~ s*F + u + v + u:v\nF ~ c(0, NA)*1\n"
        "a | t*t1\nd := s^2\ne := sqrt(d) / 2\nk + m == 2*s"
    )
    again = parse(tetradic.export(model, to="lav").document.decode())
    for part in ("mean_structure", "by_group", "definitions", "products", "covariates"):
        assert getattr(again, part) == getattr(model, part)
    assert set(again.parameters) == set(model.parameters)
    assert again.constraints[0].at({"k": 1, "m": 2, "s": 4}) == (-5, [1, 1, -2])


@pytest.mark.parametrize("to", ["eqs", "lisrel", "calis"])
def test_other_formats_refuse_by_name(to):
    with pytest.raises(InputError, match="constraints on means"):
        tetradic.export(CASES / "lav-data.csv", parse("a ~ 0*1 + b"), to=to)


def test_thinning_obeys_the_time_limit():
    tetradic.estimate(*alienation(), estimator="gibbs", draws=20, warmup=20, thin=1)
    start = time.process_time()
    with pytest.raises(InputError, match="stopped"):
        tetradic.estimate(*alienation(), estimator="gibbs", thin=10**7, time_limit=0.2)
    assert time.process_time() - start < 3


@pytest.mark.parametrize("unit", [1e160, 1e-170])
def test_units_beyond_the_range_of_variances_are_refused(unit):
    table = Table.continuous("ab", np.random.default_rng(0).normal(size=(50, 2)) * [1, unit])
    with pytest.raises(InputError, match=r"'b'.* Rescale"):
        tetradic.estimate(table, parse("b ~ a"))
    with pytest.raises(InputError, match=r"'b'.* Rescale"):
        tetradic.regress(table, target="b")


def test_a_number_of_factors_selects_factor_analysis():
    found = tetradic.cluster(CASES / "lav-data.csv", factors=3)
    assert found.clusters == [list("abc"), list("def"), list("ghi")]
