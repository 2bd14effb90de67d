"""A table reads the same however it was saved, or the message names the cause."""

import re

import pytest

import tetradic
from tests.data.samples import CONTINUOUS, DISCRETE, MIXED, WORDS, as_text, contents, prepared
from tetradic import InputError
from tetradic.io import reading, text

pytestmark = pytest.mark.usefixtures("either_parser")


def floats(form):
    return lambda x: form(x) if isinstance(x, float) else str(x)


def inserted(table, at, line):
    lines = as_text(table).splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]]) + "\n"


def commas(table):
    return "," * (len(table) - 1)


def indexed(table, name):
    header, *rows = as_text(table).splitlines()
    return "\n".join([name + header, *(f"{i},{row}" for i, row in enumerate(rows))])


def spaced(x):
    return f'"{x}"' if " " in str(x) else str(x)


SAVED = {
    "plain": as_text,
    "tabs": lambda t: as_text(t, "\t"),
    "semicolons": lambda t: as_text(t, ";"),
    "pipes": lambda t: as_text(t, "|"),
    "colons": lambda t: as_text(t, ":"),
    "spaces": lambda t: as_text(t, " ", spaced),
    "aligned": lambda t: as_text(t, " ", lambda x: spaced(x).rjust(14)),
    "padded": lambda t: as_text(t, " , "),
    "all quoted": lambda t: as_text(t, ",", '"{}"'.format),
    "decimal commas": lambda t: as_text(t, ";", floats(lambda x: str(x).replace(".", ","))),
    "quoted decimal commas": lambda t: as_text(
        t, ",", floats(lambda x: f'"{x}"'.replace(".", ","))
    ),
    "thousands commas": lambda t: as_text(t, ",", floats('"{:,}"'.format)),
    "thousands points": lambda t: as_text(
        t, ";", floats(lambda x: f"{x:_}".replace(".", ",").replace("_", "."))
    ),
    "thousands spaces": lambda t: as_text(
        t, ";", floats(lambda x: f"{x:_}".replace(".", ",").replace("_", "\xa0"))
    ),
    "exponents": lambda t: as_text(t, ",", floats("{:.9E}".format)),
    "currency": lambda t: as_text(t, ",", floats("${}".format)),
    "brackets": lambda t: as_text(t, ",", floats(lambda x: f"({-x})" if x < 0 else str(x))),
    "minus signs": lambda t: as_text(t, ",", floats(lambda x: str(x).replace("-", "−"))),
    "byte-order mark": lambda t: as_text(t).encode("utf-8-sig"),
    "UTF-16": lambda t: as_text(t, "\t").replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda t: as_text(t).encode("cp1252"),
    "decomposed accents": lambda t: as_text(t).replace("é", "e\u0301").replace("ü", "u\u0308", 3),
    "CRLF": lambda t: as_text(t).replace("\n", "\r\n"),
    "CR": lambda t: as_text(t).replace("\n", "\r"),
    "CR CR LF": lambda t: as_text(t).replace("\n", "\r\r\n"),
    "no last line end": lambda t: as_text(t).rstrip(),
    "blank rows": lambda t: "\n" + inserted(t, 30, "  ") + "\n\n",
    "rows of separators": lambda t: inserted(t, 30, commas(t)) + commas(t),
    "separators at the ends": lambda t: as_text(t).replace("\n", ",\n"),
    "title": lambda t: "Survey of 2019, wave 2\n\n" + as_text(t),
    "long title": lambda t: "A survey of the town in 2019\n" + as_text(t, " ", spaced),
    "numpy header": lambda t: "# " + as_text(t),
    "numpy header with spaces": lambda t: "# " + as_text(t, " ", spaced),
    "year as title": lambda t: "2019\n" + as_text(t),
    "padded title": lambda t: f"Survey{commas(t)}\n{commas(t)}\n" + as_text(t),
    "export details": lambda t: "Exported by: lab\nRows: 60\n" + as_text(t),
    "comments": lambda t: "// from the lab\n# version 2\n" + inserted(t, 40, "// second day"),
    "stated separator": lambda t: "sep=;\n" + as_text(t, ";"),
    "units": lambda t: inserted(t, 1, ",".join(["(kg)"] * len(t))),
    "groups above the names": lambda t: "Group" + ",Other" * (len(t) - 1) + "\n" + as_text(t),
    "two files joined": lambda t: inserted(t, 31, ",".join(t)),
    "pandas index": lambda t: indexed(t, ","),
    "R row names": lambda t: indexed(t, ""),
}


@pytest.mark.parametrize("table", [MIXED, CONTINUOUS, DISCRETE, WORDS], ids="mcdw")
@pytest.mark.parametrize("way", SAVED)
def test_a_saved_table_reads_as_it_was(save, way, table):
    assert contents(prepared(save(SAVED[way](table)))) == table


def test_skipped_lines_are_told_even_after_reading_first(save):
    inputs = tetradic.read(save("Survey\n\n" + as_text(MIXED)))
    assert any("Skipped line 1" in warning for warning in tetradic.build(inputs).warnings)


@pytest.mark.parametrize("table", [CONTINUOUS, DISCRETE, WORDS, MIXED], ids="cdwm")
def test_without_a_header_no_row_is_lost(save, table):
    found = contents(prepared(save(as_text(table).partition("\n")[2])))
    assert found == {f"x{i}": column for i, column in enumerate(table.values(), 1)}


@pytest.mark.parametrize("names", [("0", "1", "2"), ("1990", "2000", "2010"), ("7157", "672", "5")])
def test_names_may_be_numbers(save, names):
    table = dict(zip(names, CONTINUOUS.values(), strict=True))
    assert contents(prepared(save(as_text(table)))) == table


@pytest.mark.parametrize("mark", ["", "NA", "NaN", "*", "?", ".", "n/a", "#N/A"])
@pytest.mark.parametrize("row", [0, 55])
def test_marks_of_missing_values(save, mark, row):
    table = {name: [*column[:row], None, *column[row + 1 :]] for name, column in MIXED.items()}
    table["age"] = MIXED["age"]
    path = save(as_text(table, ",", lambda x: mark if x is None else str(x)))
    assert contents(prepared(path)) == table


def test_further_marks(save):
    table = {**CONTINUOUS, "a": [-99, "refused", *CONTINUOUS["a"][2:]], "d": [-99, *range(59)]}
    found = contents(prepared(save(as_text(table)), missing=["-99", "refused"], continuous="d"))
    assert found["a"][:3] == [None, None, table["a"][2]]
    assert found["d"][:2] == [None, 0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1.5,2.5", "line 51: this row has 2 cells, but the table has 3"),
        ("1.5,2.5,3.5,4.5", "line 51: this row has 4 cells"),
        ("1.5,oops,2.5", "line 51, column 'b': 'oops' is not a number"),
        ("1.5,1_0,2.5", "line 51, column 'b': '1_0' is not a number"),
        ("1.5,12%,2.5", "line 51, column 'b': '12%' is not a number"),
        ('1.5,"2,5",2.5', "line 51, column 'b': '2,5' is not a number"),
        ("1.5,2.5,-inf", "line 51, column 'c': the value is infinite"),
        ('1.5,2.5,"3.5', 'line 51: a quotation mark (") opens'),
    ],
)
def test_a_bad_row_is_named(save, line, message):
    with pytest.raises(InputError, match=re.escape(message)):
        prepared(save(inserted(CONTINUOUS, 50, line)))


def test_a_stray_word_matters_only_in_a_column_that_is_used(save):
    path = save(inserted(CONTINUOUS, 50, "1.5,oops,2.5"))
    assert prepared(path, drop="b").names == ("a", "c")


def test_a_row_of_totals_is_no_case(save):
    path = save(as_text(MIXED) + "2900,180000,Total,1.5,90\n")
    with pytest.raises(InputError, match=r"line 62.*'Total', not a case"):
        prepared(path)


def test_decimal_commas_between_commas_are_refused(save):
    with pytest.raises(InputError, match="header has 3 names, but the rows have 6"):
        prepared(save(as_text(CONTINUOUS).replace(".", ",")))


def test_an_ambiguous_number_needs_the_option(save):
    table = {**WORDS, "a": [f"{1 + i % 7},{100 + 13 * i}" for i in range(60)]}
    path = save(as_text(table, "\t"))
    with pytest.raises(InputError, match=r"line 2, column 'a': '1,100' may be 1100 or 1.1"):
        prepared(path)
    assert contents(prepared(path, decimal="comma"))["a"][0] == 1.1
    assert contents(prepared(path, decimal="point", continuous="a"))["a"][0] == 1100


def test_points_beside_decimal_commas_are_thousands(save):
    table = {"a": [f"{i % 9},5" for i in range(60)], "b": [987, 12] * 29 + ["1.250", "2.500"]}
    assert contents(prepared(save(as_text(table, ";"))))["b"][-3:] == [12, 1250, 2500]


def test_quoted_cells_may_hold_anything(save):
    table = {**CONTINUOUS, "said": ['"a, ""b""\nc"', '5" disk', "'=1+1"] * 20}
    assert contents(prepared(save(as_text(table))))["said"] == ['a, "b" c', '5" disk', "=1+1"] * 20


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "it is empty"),
        ("a,b\n", "too few rows"),
        ("a,b\n1.5,2\n2.5,1\n3.5,7\n", "too few rows"),
        ("a,b,a\n" + "1.5,2.5,3.5\n" * 5, "two columns are named 'a'"),
        (b"PK\3\4 and so on", "it is not text"),
    ],
)
def test_files_without_a_table(save, content, message):
    with pytest.raises(InputError, match=message):
        prepared(save(content))


def test_limits_are_refused_before_reading(save, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "MOST_LINE_BYTES", 1000)
    with pytest.raises(InputError, match="a line is over"):
        prepared(save("x" * 100_000))
    monkeypatch.setattr(reading, "MOST_BYTES", 100)
    with pytest.raises(InputError, match="the limit"):
        prepared(save(as_text(MIXED)))
    with pytest.raises(InputError, match="it is a folder"):
        prepared(tmp_path)


def test_a_header_with_too_many_names_is_not_taken_for_a_title(save):
    for table in (CONTINUOUS, WORDS):
        with pytest.raises(InputError, match="line 1: the header has 4 names"):
            prepared(save("extra," + as_text(table)))


def test_a_space_is_no_empty_cell(save):
    with pytest.raises(InputError, match="line 62: this row has 2 cells"):
        prepared(save(as_text(CONTINUOUS, " ") + "1.5 2.5 "))
