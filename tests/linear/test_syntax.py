"""Reading lavaan's syntax and /priors."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetradic
from tests.linear.generated import ALIENATION, alienation
from tetradic import InputError
from tetradic.sem.priors import Prior, priors_of
from tetradic_plugins.statwriter.lavaan_syntax import parse


def values(text):
    return {p.name: p.value for p in parse(text).parameters}


@pytest.mark.parametrize(
    "text",
    [
        "F=~a+b+c;y~F",
        "# a model\nF =~ a +  ! comment\n  b\n  + c\n\ny ~\n F\n",
        "F =~ 1*a + start(2)*b + 0.5?c\ny ~ 1 + F\nab := 2*3",
        "library(lavaan)\nmodel <- '\n F =~ a + b + c\n y ~ F\n'\nfit <- sem(model, data)",
        "F =~ `a` + NA*b\nF =~ c\ny ~ F",
    ],
)
def test_spellings_of_one_model(text):
    variances = {f"{v} ~~ {v}": None for v in "abcyF"}
    assert values(text) == {"F =~ a": 1, "F =~ b": None, "F =~ c": None, "y ~ F": None, **variances}


def test_equalities():
    model = parse('y ~ a*u + equal("y~u")*v + label("b")*w + c*x + (-1e-1)*z\na == b\nc == 2')
    u, v, w, x, z = model.parameters[:5]
    assert u.label == v.label == w.label != "" and u.value is None
    assert (x.value, z.value) == (2, -0.1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y x", "operators"),
        ("y ~ a b", "one variable"),
        ("y ~ a:b:c", "one variable"),
        ("y ~ F:a", "products of latents"),
        ("y ~ a +", "found nothing"),
        ("y ~ y", "itself"),
        ("y ~ c(1, k)*a", "not supported"),
        ("y ~ lower(0)*a", "lower.* not supported"),
        ("y ~ 1e999*a", "not supported"),
        ("y ~ 1*a + 2*a", "two different values"),
        ("y | u", "thresholds"),
        ("y <~ a + b", "composites"),
        ("k > 0", "inequality"),
        ("level: 1", "blocks"),
        ("efa('e')*G =~ p + q", "exploratory"),
        ("k == m*m", "nonlinear"),
        ("k == n", "label 'n'"),
        ("d := system(k)", "not supported"),
        ("k := m", "new name"),
    ],
)
def test_errors_name_the_line(line, message):
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        parse(f"F =~ p + k*q + m*r\n{line}")


@given(st.lists(st.sampled_from([*"ab1+*~;()?`'\n-", "=~", "~~", "==", "NA", " ", "equal"])))
def test_any_text_gives_a_model_or_a_message(pieces):
    try:
        model = parse("".join(pieces))
    except InputError as error:
        assert str(error)
    else:
        assert {p.lhs for p in model.parameters if p.is_variance} == set(model.graph.nodes)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    (path := tmp_path / "model.LAV").write_text(ALIENATION, encoding, newline="\r\n")
    assert tetradic.read(path).model.parameters == alienation()[1].parameters


def priors(tmp_path, text):
    (path := tmp_path / "priors.txt").write_text(f"/priors\n{text}\n")
    return priors_of(parse("y ~ k*a + b + 2*c; a ~~ b"), tetradic.read(path).priors)


def test_own_priors_come_before_those_of_groups(tmp_path):
    text = "k flat -1 1\ncoefficients normal 0 2\nb<->a normal 1 3 -inf 4\ny~~y Normal 5 6"
    k, b, link, variance, *others = priors(tmp_path, text)
    assert (k, b) == (Prior(low=-1, high=1), Prior(0, 2))
    assert (link, variance, others[0]) == (Prior(1, 3, high=4), Prior(5, 6, 0), Prior(low=0))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("y ~ a normal 0", "expected a parameter"),
        ("y ~ a gamma 1 1", "expected a parameter"),
        ("y ~ a normal 0 0", "above 0"),
        ("y ~ a normal 0 x", "a number"),
        ("y ~ a flat 2 1", "lower bound"),
        ("y ~ bb flat", "Did you mean 'y ~ b'"),
        ("y ~ c flat", "fixed at 2"),
        ("y ~~ y flat -2 -1", "variance"),
        ("b --> y flat", "already"),
    ],
)
def test_bad_priors_name_the_line(tmp_path, line, message):
    with pytest.raises(InputError, match=f"line 3: .*{message}"):
        priors(tmp_path, f"y ~ b flat\n{line}")
