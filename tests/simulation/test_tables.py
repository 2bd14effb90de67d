"""Data that are saved read back, and a user's text never becomes a formula."""

import csv
import zipfile

import attrs
import numpy as np
import pytest

import tetradic
from tests.support.cli import run
from tests.support.paths import EXAMPLES
from tetradic import InputError, Table
from tetradic.data.preparation import prepare
from tetradic.data.read_options import ReadOptions

OPEN = [".csv", ".tsv", ".parquet", ".xlsx", ".ods", ".dat"]
ENDINGS = [*OPEN, ".sav", ".zsav", ".dta", ".xpt"]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "'=quoted", "a;=1", 'say "=1", then']


def saved(source, path):
    tetradic.write(source, path)
    return prepare(tetradic.read(path).data, ReadOptions())


def cells(table):
    """Each discrete column's values as text, with None for a gap."""
    return {
        name: [[*map(str, levels), None][code] for code in table.codes[place]]
        for name, levels, place in zip(table.names, table.levels, table.places, strict=True)
        if levels
    }


def mixed(names, labels):
    rng = np.random.default_rng(0)
    numbers = rng.standard_normal((200, 1)) * 1e-7
    codes = np.array([rng.integers(-1, len(labels), 200), rng.integers(-1, 3, 200)], np.int16)
    numbers[3], codes[1, codes[0] < 0], codes[1, 3] = np.nan, 0, 0
    return Table(tuple(names), (tuple(labels), None, (2, 0, -4)), numbers, codes)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_mixed_table_with_gaps_reads_back(tmp_path, ending):
    table = mixed(["size", "x", "code"], ["small", "very large"])
    back = saved(table, tmp_path / f"table{ending}")
    assert back.is_discrete.tolist() == [True, False, True]
    assert (back.names, cells(back)) == (table.names, cells(table))
    tolerance = 1e-15 if ending == ".xpt" else 0
    np.testing.assert_allclose(back.numbers, table.numbers, rtol=tolerance)


@pytest.mark.parametrize("ending", ENDINGS)
def test_covariances_and_counts_read_back_with_their_sample_size(tmp_path, ending):
    linear, bayes = (
        tetradic.makemodel(EXAMPLES / "makemod.g", kind=kind, seed=0)
        for kind in ("linear", "bayes")
    )
    matrix = tetradic.monte(linear, n=77, form="covariance", seed=0).data
    back = saved(matrix, tmp_path / f"matrix{ending}")
    assert (back.names, back.n) == (matrix.names, 77)
    np.testing.assert_allclose(back.matrix, matrix.matrix, rtol=1e-15)
    counts = tetradic.monte(bayes, n=5000, form="counts", seed=0).data
    back = saved(counts, tmp_path / f"counts{ending}")
    assert (cells(back), back.weights.tolist()) == (cells(counts), counts.weights.tolist())


@pytest.mark.parametrize("ending", OPEN)
def test_text_like_a_formula_stays_text_and_reads_back(tmp_path, ending):
    table = mixed(["=name()", "@x", "a,b"], FORMULAS)
    back = saved(table, path := tmp_path / f"table{ending}")
    assert back.names == table.names
    assert cells(back)["=name()"] == cells(table)["=name()"]
    if ending in (".csv", ".tsv"):
        header, *rows = csv.reader(path.read_text().splitlines(), delimiter=",\t"[ending == ".tsv"])
        assert not any(text.startswith(tuple("=+-@")) for text in header + [r[0] for r in rows])
    elif ending in (".xlsx", ".ods"):
        with zipfile.ZipFile(path) as archive:
            xml = b"".join(map(archive.read, archive.namelist()))
        assert b"=1+1" in xml and b"<f>" not in xml and b":formula" not in xml


def test_a_category_that_would_read_as_a_gap_is_refused_where_types_are_not_kept(tmp_path):
    table = mixed("abc", ["EU", "NA"])
    with pytest.raises(InputError, match="'NA' of 'a' would read back as a missing value"):
        tetradic.write(table, tmp_path / "table.csv")
    assert not list(tmp_path.iterdir())
    for ending in (".parquet", ".dat"):
        assert cells(saved(table, tmp_path / f"table{ending}"))["a"] == cells(table)["a"]


@pytest.mark.parametrize("ending", [".parquet", ".dat"])
def test_many_numbered_categories_stay_categories_where_types_are_kept(tmp_path, ending):
    model = tetradic.makemodel(EXAMPLES / "makemod.g", categories=9, seed=0)
    assert saved(tetradic.monte(model, seed=0), tmp_path / f"table{ending}").kind == "discrete"


def test_limits_of_a_format_are_named(tmp_path):
    long = Table.continuous(["x"], np.zeros((2**20, 1)))
    with pytest.raises(InputError, match="a worksheet holds 1048575 rows"):
        tetradic.write(long, tmp_path / "table.xlsx")
    with pytest.raises(InputError, match="would read back as data"):
        tetradic.write(attrs.evolve(long, names=("1",)), tmp_path / "table.csv")
    with pytest.raises(InputError, match="cannot hold"):
        tetradic.write(attrs.evolve(long, names=("a b",)), tmp_path / "table.dta")


def test_command_line_saves_without_printing_and_frames_match(tmp_path):
    run("makemodel", EXAMPLES / "makemod.g", "-o", model := tmp_path / "m.lm")
    assert run("monte", model, "--seed", 1, "-o", tmp_path / "rows.parquet").stdout == ""
    frame = tetradic.monte(model, seed=1).to_frame(backend="pandas")
    assert (tetradic.read(tmp_path / "rows.parquet").data.block == frame.to_numpy()).all()


def test_another_reader_agrees_on_a_wide_workbook(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    names, rows = [f"<v{i}> & é" for i in range(750)], np.random.default_rng(0).random((3, 750))
    rows[1, 2] = np.nan
    tetradic.write(Table.continuous(names, rows), path := tmp_path / "table.xlsx")
    header, *back = openpyxl.load_workbook(path)["data"].values
    assert list(header) == names
    np.testing.assert_array_equal(np.array(back, float), rows)
