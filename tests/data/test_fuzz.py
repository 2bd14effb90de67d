"""Any input gives a result or an InputError, and both parsers give the same one."""

import io
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tetradic
from tests.data.samples import MIXED, contents, unchecked
from tetradic import InputError
from tetradic_plugins.tables import delimited

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
fuzz = settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])

CELLS = [
    "",
    " ",
    "0",
    "1",
    "2",
    "-1.5",
    "2,5",
    "1.234",
    "1e999",
    "1e-320",
    "NA",
    "*",
    ".",
    "a",
    "b",
]
CELLS += [
    '"',
    '"a,b"',
    '""',
    "//",
    "#",
    "é",
    "\0",
    "inf",
    "nan",
    "5%",
    "²",
    "+3",
    "1e3",
    " 7 ",
    "\r",
]
CELLS += ["1e308", "-1e200", "9" * 30]
PIECES = [*CELLS, *" \t,;|\n\n\n{}():<", "-->", "o-o", "1*", "1.", "\ufeff", "9" * 30, "x*", "```"]
PIECES += ["/graph", "/raw", "addtemporal", "forbiddirect", "requiredgroup", "settime", "_||_"]
OPENINGS = [
    *("", "a,b\n", "50\na b\n", "/covariance\n50\na b\n1 ", "/raw\na b\n", "/continuousraw\na b\n"),
    *("/cellcount\na\n", "/variables\na :", "/data\na b\n", "/graph\n", "/knowledge\n"),
    *("/independence\na b\n", "Graph Nodes:\n", "Graph Nodes:\na;b\nGraph Edges:\n"),
]


def survives(path, **options):
    try:
        result = tetradic.check(path, **options)
    except InputError as error:
        return bool(str(error))
    return bool(str(result) and result.to_dict())


@st.composite
def tables(draw):
    """Mostly regular rows, with a few odd cells."""
    separator, width = draw(st.sampled_from(",;\t ")), draw(st.integers(1, 4))
    usual = st.sampled_from([["1", "2", "3"], ["0.5", "-2.25", "7"], ["x", "y"], ["0,5", "12"]])
    pools = [draw(usual) for _ in range(width)]
    rows = [[*"abcd"[:width]]]
    rows += [
        [x[(i + i // 3) % len(x)] for x in pools] for i in range(draw(st.sampled_from([3, 4, 40])))
    ]
    for _ in range(draw(st.integers(0, 4))):
        row, at = draw(st.sampled_from(rows)), draw(st.integers(0, width - 1))
        row[at : at + draw(st.sampled_from([1, 1, 1, 0, 4]))] = [draw(st.sampled_from(CELLS))]
    return draw(st.sampled_from(["\n", "\r\n"])).join(map(separator.join, rows))


@fuzz
@given(st.sampled_from(OPENINGS), st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_text(save, opening, pieces, spaced):
    assert survives(save(opening + (" " * spaced).join(pieces)))


@fuzz
@given(st.binary(max_size=60))
def test_bytes(save, content):
    assert survives(save(content))


@fuzz
@given(
    tables(),
    st.sampled_from([{}, {"n": 9}, {"weights": "a"}, {"ordinal": "a"}, {"continuous": "*"}]),
)
def test_tables(save, content, options):
    assert survives(save(content), **options)


@fuzz
@given(tables())
def test_the_parsers_agree(save, content):
    def outcome():
        try:
            return contents(unchecked(path))
        except InputError as error:
            return str(error)

    path = save(content)
    expected = outcome()
    with patch.object(delimited, "SMALL_BYTES", 0):
        assert outcome() == expected


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_damaged_bytes(save, ending):
    frame, buffer = pd.DataFrame(MIXED), io.BytesIO()
    (frame.to_excel if ending == "xlsx" else frame.to_parquet)(buffer)
    whole = buffer.getvalue()
    for at in range(0, len(whole), len(whole) // 40):
        assert survives(save(whole[:at] + b"\xff" + whole[at + 1 :], f"table.{ending}"))
