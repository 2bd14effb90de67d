"""A label is text from first to last, and what a file declares is used."""

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlsxwriter

import tetradic
from tests.data.samples import as_text, contents, prepared, types
from tetradic import Graph, InputError
from tetradic.commands.request import Request
from tetradic.running import started

NOISE = np.random.default_rng(0).normal(size=(3, 400)).round(3)
FIRMS = [202400000000000000 + firm for firm in range(100) for _ in range(4)]


def late(labels):
    """The last label appears only far down, after the rows that settle the layout."""
    return (labels[:-1] * 300)[:300] + (labels * 100)[:100]


@pytest.mark.usefixtures("either_parser")
@pytest.mark.parametrize(
    "labels",
    [["1.1", "2.1", "1.10"], ["1", "2", "01"], ["7", "9007199254740992", "9007199254740993"]],
)
def test_labels_that_are_equal_as_numbers_stay_apart(save, labels):
    path = save(as_text({"code": (cells := late(labels)), "x": NOISE[0], "y": NOISE[1]}))
    assert contents(prepared(path, discrete="code"))["code"] == cells
    with started():
        groups = Request([path], {}).data(labels={"groups": "code"}).groups
    assert [groups.levels[code] for code in groups.codes] == cells


def test_labels_in_sections_and_codes_with_zeros(save):
    cells = late(["1.1", "2.1", "1.10"])
    path = save("/raw\n" + as_text({"code": cells, "b": late(["1", "01", "2", "3"])}, " "), "a.dat")
    assert contents(prepared(path)) == {"code": cells, "b": late(["1", "01", "2", "3"])}
    path = save(as_text({"code": late(["1", "2", "01"]), "y": NOISE[0]}))
    assert prepared(path).levels[0] == ("01", "1", "2")


def test_plain_numbers_as_categories_stay_numbers(save):
    path = save(as_text({"dose": late(["0.5", "1.0", "10"]), "y": NOISE[0]}))
    assert prepared(path, discrete="dose").levels[0] == (0.5, 1, 10)


@pytest.mark.parametrize("form", ["csv", "parquet", "pandas", "polars"])
def test_long_ids_keep_their_units_apart(tmp_path, form):
    frame = pl.DataFrame({"firm": FIRMS, "x": NOISE[0], "y": NOISE[1]})
    source = frame.to_pandas() if form == "pandas" else frame
    if form in ("csv", "parquet"):
        getattr(frame, f"write_{form}")(source := tmp_path / f"firms.{form}")
    graph = Graph(edges=[("x_lag1", "x"), ("x_lag1", "y")])
    assert tetradic.check(source, graph, unit="firm").n == 300
    assert tetradic.check(source).settings["types"]["set_aside"] == ["firm"]


def workbook(path, rows):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_workbooks_numbers_are_never_read_as_text(tmp_path, decimal):
    ratio, dose = [1.125, 2, 2.375, 3, 1.625, 4.875], [3, "2,5", 9.125, "1.250,5", 12, 7]
    path = workbook(tmp_path / "a.xlsx", [("ratio", "dose"), *zip(ratio, dose, strict=True)])
    found = contents(prepared(path, decimal=decimal))
    assert found == {"ratio": ratio, "dose": [3, 2.5, 9.125, 1250.5, 12, 7]}


@pytest.mark.parametrize("ending", [".xlsx", ".ods", ".csv"])
def test_labels_like_comments_and_empty_rows_survive(tmp_path, ending):
    columns = {"host": ["//a", "b", "//a", None] * 3, "y": [1.5, 2.5, None, None] * 3}
    tetradic.write(pl.DataFrame(columns), path := tmp_path / f"a{ending}")
    assert contents(prepared(path)) == columns


def test_currencies_do_not_mix(save):
    prices = ["$12", "$7.5", "€9", "¥1200", "$3", "$4", "$8"]
    with pytest.raises(InputError, match=r"line 5, column 'price': the column mixes \$, €, ¥"):
        tetradic.check(save(as_text({"price": prices, "y": NOISE[0, :7]})))


@pytest.mark.parametrize("given", ["ord", "ord=<5<5-9<10-19<20+", "ord=<5 < 5-9 < 10-19 < 20+"])
def test_ranges_with_an_open_end_are_ordered(save, given):
    path = save(as_text({"ord": late(["20+", "5-9", "<5", "10-19"]), "y": NOISE[0]}))
    assert prepared(path, ordinal=given).levels[0] == ("<5", "5-9", "10-19", "20+")


def test_a_nominal_variable_is_categories_however_few_have_labels(tmp_path):
    region = np.arange(400) % 12 + 1.0
    frame = pd.DataFrame({"region": region, "y": 3 * abs(region - 6.5) + NOISE[0]})
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "a.sav",
        variable_value_labels={"region": {1: "North"}},
        variable_measure={"region": "nominal", "y": "nominal"},
    )
    assert types(path) == {"region": "discrete", "y": "continuous"}
    assert len(tetradic.build(path).graph.edges) == 1


def test_declared_categories_have_no_sums():
    a, b = np.random.default_rng(0).integers(0, 3, (2, 600))
    frame = pd.DataFrame({"a": a, "b": b, "gap": a - b})
    graph = tetradic.build(frame, discrete="*").graph
    assert graph == tetradic.build(frame.map("v{}".format)).graph
    assert graph.parents("gap") == ("a", "b")
