"""Saving never harms an input, and never turns text into a formula."""

import csv
import re
import shutil
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import tetradic
from tests.support.cli import run, spawn
from tests.support.paths import EXAMPLES
from tetradic.interfaces import Exporter
from tetradic.registry import built_in, installed

TRAPS = ["=1+1", "+A1", "-A1+1", "@SUM(A1)", "a;=2+2", "b,=3+3", "c\t=4+4"]
TABLES = [e for e in installed().all(Exporter) if {".csv", ".tsv", ".xlsx", ".ods"} & {*e.endings}]


@pytest.fixture
def source(tmp_path):
    return shutil.copy(EXAMPLES / "build.dat", tmp_path / "input.dat")


def unharmed(source):
    return source.read_bytes() == (EXAMPLES / "build.dat").read_bytes()


@pytest.mark.parametrize("command", sorted({*built_in().commands} - {"plugins"}))
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_no_command_saves_over_its_input(source, command, link):
    getattr(other := source.with_name("other.dat"), link)(source)
    assert "is an input" in run(command, source, "-o", other, code=2).stderr
    assert unharmed(source)


def test_nor_over_an_input_that_an_option_names(tmp_path):
    (dag := tmp_path / "dag.g").write_text(text := "/graph\na b\nb c\n")
    run("equivalent", shutil.copy(dag, tmp_path / "b.g"), "--contains", dag, "-o", dag, code=2)
    assert dag.read_text() == text


def test_a_checkpoint_is_not_written_over_an_input(source):
    run("build", source, "--bootstrap", 3, "--checkpoint", source, code=2)
    assert unharmed(source)


def trapped(kind):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((99, len(TRAPS))), columns=TRAPS)
    if kind == "covariance":
        return tetradic.Covariance(TRAPS, np.cov(frame.T), 99)
    return frame.assign(label=rng.choice(TRAPS, 99))


def assert_no_formula(path):
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as book:
            parts = b"".join(map(book.read, book.namelist()))
        assert b"SUM(A1)" in parts
        assert not re.search(rb"<f[ >]|table:formula", parts)
        return
    separator = "\t" if path.suffix == ".tsv" else ","
    with path.open(newline="") as file:
        cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
    assert any("SUM(A1)" in cell for cell in cells)
    signed = [cell for cell in cells if re.match(r"\s*[=+\-@]", cell)]
    assert all(re.fullmatch(r"-[\d.]+(e-?\d+)?", cell) for cell in signed)


@pytest.mark.parametrize("exporter", TABLES, ids=lambda exporter: exporter.name)
@pytest.mark.parametrize("kind", ["rows", "covariance"])
def test_names_and_labels_stay_text(tmp_path, exporter, kind):
    tetradic.write(trapped(kind), path := tmp_path / f"table{exporter.endings[0]}")
    assert_no_formula(path)


FULL_DISK = """
import resource, signal, sys
from pathlib import Path
import tetradic
from tetradic.interfaces import Exporter
from tetradic.registry import installed

signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
linear, bayes = (tetradic.makemodel(variables=9, kind=k, seed=0) for k in ("linear", "bayes"))
rows = tetradic.monte(linear, n=300, seed=0)
for exporter in installed().all(Exporter):
    takes, path = exporter.accepts, Path(sys.argv[1], exporter.name)
    graph = linear.product.model.graph
    inputs = [rows] if "continuous" in takes else [graph] if "graph" in takes else [bayes]
    inputs += [rows] * ("specification" in takes and not {"study", "continuous"} & {*takes})
    content = tetradic.read(*inputs)
    try:
        tetradic.write(content, path, exporter.name)
    except tetradic.InputError as error:
        assert "extra" in str(error), error
        continue
    before = path.read_bytes()
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, resource.RLIM_INFINITY))
    try:
        tetradic.write(content, path, exporter.name)
    except tetradic.InputError as error:
        print(exporter.name, "refused:", error)
    except Exception as error:
        print(exporter.name, repr(error))
    else:
        print(exporter.name, "saved")
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    assert path.read_bytes() == before, exporter.name
"""


@pytest.mark.skipif(sys.platform == "win32", reason="a limit on file size plays the full disk")
def test_a_full_disk_gives_a_message_and_spares_the_old_file(tmp_path):
    lines = spawn("-c", FULL_DISK, tmp_path, command=[sys.executable]).stdout.splitlines()
    assert len(lines) > 20
    assert [line for line in lines if "cannot write it" not in line] == []
    assert len(list(tmp_path.iterdir())) == len(lines)
