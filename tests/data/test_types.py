"""The choice of types, its overrides, weights, and the columns that are set aside."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import tetradic
from tests.data.samples import DISCRETE, MIXED, as_text, contents, prepared, types, unchecked
from tests.support.cli import run, run_json
from tests.support.simulate import discrete_data, linear_data
from tetradic import InputError
from tetradic.data.checks.remarks import describe_types
from tetradic.data.preparation import prepare
from tetradic.data.read_options import ReadOptions

ROWS = 400
_rng = np.random.default_rng(3)
USELESS = {
    "constant": 7.5,
    "constant to rounding": [0.3, 0.1 + 0.2] * (ROWS // 2),
    "one word": "same",
    "empty": np.nan,
    "nearly empty": [1.5, 2.5] + [np.nan] * (ROWS - 2),
    "row": np.arange(ROWS),
    "shuffled": _rng.permutation(ROWS) + 1000,
    "with gaps": np.sort(_rng.permutation(ROWS + 99)[:ROWS]),
    "patient_id": _rng.integers(10**6, 10**7, ROWS // 4).repeat(4),
    "code": [f"P{i:04}" for i in range(ROWS)],
    "category": pd.Categorical([f"P{i}" for i in range(ROWS)]),
    "with a gap": [None, *range(1, ROWS)],
    "day": [20200131, 20200229] * (ROWS // 2),
    "iso": ["2020-01-31", "2020-02-29T10:30:00Z"] * (ROWS // 2),
    "us": ["1/31/2020", "2/29/20 9:15 PM"] * (ROWS // 2),
    "spelt": ["31 Jan 2020", "February 29, 2020"] * (ROWS // 2),
    "note": [f"seen by doctor {i % 300}" for i in range(ROWS)],
}


def test_the_rule():
    frame = pd.DataFrame(
        {
            "five": [i % 5 * 10.0 - 20 for i in range(60)],
            "six": [i % 6 for i in range(60)],
            "halves": [0.5, 1] * 30,
            "late half": [1, 2, 2] * 19 + [1, 2, 2.5],
            "capped": ["1", "2", "3+", "2"] * 15,
        }
    )
    assert unchecked(frame).levels == ((-20, -10, 0, 10, 20), None, None, None, ("1", "2", "3+"))


@given(
    arrays(
        st.sampled_from([np.int8, np.uint16, np.int64]),
        st.tuples(st.integers(1, 40), st.integers(1, 4)),
        elements=st.sampled_from([0, 1, 2, 3, 5, 9, 15, 100]),
    ),
    st.integers(1, 60),
)
def test_codes_are_the_distinct_values_whatever_the_storage(block, repeats):
    block = np.vstack([block[:1].repeat(30 * repeats, axis=0), block])
    for array in (block, np.asfortranarray(block), block.astype(float)):
        table = unchecked(array)
        assert list(contents(table).values()) == block.T.tolist()
        distinct = [tuple(sorted(set(column))) for column in block.T.tolist()]
        assert table.levels == tuple(x if len(x) <= 5 else None for x in distinct)


def test_overrides_apply_to_files_readings_and_tables(save):
    path = save(as_text(MIXED))
    for source in (path, tetradic.read(path), prepared(path)):
        found = types(source, discrete="age", continuous="kids", drop="s*")
        assert list(found.values()) == ["discrete", "continuous", "discrete", "continuous"]
        assert types(source, keep=["kids", "age"], ordinal="kids") == {
            "age": "continuous",
            "kids": "ordinal",
        }


def test_the_choice_is_shown(save):
    path = save(as_text(MIXED | {"id": range(60)}))
    chosen = run_json("build", path, "--ordinal", "kids")["settings"]["types"]
    assert describe_types(chosen).splitlines() == [
        "Continuous: age, net income, score",
        "Discrete: région",
        "Ordinal: kids",
        "Set aside: id",
    ]
    assert "North East, South, Süd-West" in run("check", path).stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": "agee"}, "Did you mean 'age'"),
        ({"continuous": "région"}, "row 1, column 'région'.* is not a number"),
        ({"continuous": "age", "discrete": "age"}, "cannot be both"),
        ({"ordinal": "région"}, "order of 'région' is unknown"),
        ({"ordinal": "région=South<North East"}, "lacks Süd-West"),
        ({"drop": "*"}, "no variable is left"),
        ({"weights": "score"}, "row 1, column 'score': a weight counts cases"),
        ({"n": 60}, "--n is for a square"),
    ],
)
def test_overrides_that_cannot_hold(options, message):
    with pytest.raises(InputError, match=message):
        prepared(pd.DataFrame(MIXED), **options)


@pytest.mark.parametrize(
    ("levels", "option"),
    [
        (("low", "Medium", "high"), "x"),
        (("5-9", "10-19", "20+"), "x"),
        ((2, 10, 30), "x"),
        (("S", "M", "L"), "x=S<M<L<XL"),
    ],
)
def test_ordinal_levels_are_in_order(levels, option):
    column = list(levels[::-1]) * 5
    table = prepared(pd.DataFrame({"x": column}), ordinal=option)
    assert (table.levels, table.ordinal, contents(table)) == ((levels,), {"x"}, {"x": column})


@pytest.mark.parametrize("name", USELESS)
@pytest.mark.parametrize("sample", [linear_data, discrete_data])
def test_a_useless_column_is_set_aside_and_changes_no_edge(save, name, sample):
    frame = pd.DataFrame(sample(6, 2, 1, ROWS)[0]).add_prefix("v")
    clean = tetradic.build(frame)
    frame.insert(2, name, USELESS[name])
    for source in (frame, save(frame.to_csv(index=False))):
        found = tetradic.build(source)
        assert found.graph == clean.graph
        assert any("Set aside" in warning and name in warning for warning in found.warnings)


def test_ranks_and_counts_are_not_ids():
    ranks = {name: _rng.permutation(50) + 1 for name in "ab"}
    frame = pd.DataFrame(ranks | {"paid": np.sort(_rng.choice(10**5, 50, replace=False))})
    assert prepared(frame).names == ("a", "b", "paid")


def test_a_named_column_is_never_set_aside():
    frame = pd.DataFrame(MIXED | {"year": range(1950, 2010), "same": 1})
    for options in ({"only": ["age", "year"]}, {"keep": ["age", "year"]}, {"continuous": "year"}):
        assert "year" in prepared(frame, **options).names
    with pytest.raises(InputError, match="'same' is constant"):
        prepared(frame, only=["age", "same"])
    forced = prepare(tetradic.read(frame).data, ReadOptions(), ["age"], discrete=["age"])
    assert forced.kind == "discrete"


@pytest.mark.parametrize("option", ["continuous", "discrete"])
def test_a_wildcard_does_not_bring_back_an_id(option):
    table = prepared(pd.DataFrame(DISCRETE | {"row": range(60)}), **{option: "*"})
    assert (table.names, table.kind) == (tuple(DISCRETE), option)


def test_unchecked_typing_keeps_everything(save):
    table = unchecked(save("id,a,b,c\n17,x,NA,2.5\n"))
    assert contents(table) == {"id": [17], "a": ["x"], "b": [None], "c": [2.5]}


def test_two_spellings_of_a_category_are_refused():
    frame = pd.DataFrame({"gene": ["AA", "Aa", "AA", "aa"] * 5})
    with pytest.raises(InputError, match=r"row 2.*'Aa' looks like another spelling of 'AA'"):
        prepared(frame)
    assert prepared(frame, discrete="gene").levels == (("AA", "Aa", "aa"),)


@pytest.mark.parametrize("sample", [linear_data, discrete_data])
def test_weights_are_repeated_rows(sample):
    frame = pd.DataFrame(sample(6, 2, 5, 300)[0]).add_prefix("v")
    counts = np.random.default_rng(0).integers(0, 4, 300)
    long = tetradic.build(frame.loc[frame.index.repeat(counts)])
    short = tetradic.build(frame.assign(w=counts), weights="w")
    assert short.graph == long.graph
    assert [r.p for r in short.removed] == pytest.approx([r.p for r in long.removed])


def test_cell_counts_are_not_mistaken_for_cases():
    cells = pd.DataFrame(DISCRETE).value_counts(["a", "b"]).reset_index(name="Freq")
    with pytest.raises(InputError, match="--weights Freq"):
        prepared(cells)
    assert prepared(cells, weights="Freq").n == 60
    assert prepared(cells.rename(columns={"Freq": "cell_count"})).n == 60


def test_limits():
    with pytest.raises(InputError, match="20,001 variables, and the limit is 20,000"):
        prepared(np.zeros((4, 20_001)))
    with pytest.raises(InputError, match="10,001 categories"):
        prepared(np.arange(10_001)[:, None], discrete="x1")
