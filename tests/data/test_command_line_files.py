"""Standard input, gzip, several outputs, code pages, full devices and interrupted saves."""

import gzip
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import attrs
import numpy as np
import pytest

import tetradic
from tests.support.cli import COMMAND, run, run_json, spawn
from tests.support.paths import EXAMPLES
from tetradic import InputError
from tetradic.io import reading
from tetradic.running.parallel.fingerprint import fingerprint

BUILD, SURVEY = EXAMPLES / "build.dat", EXAMPLES / "survey.csv"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and devices")


def test_several_outputs_are_all_saved(tmp_path):
    run("build", BUILD, "-o", tmp_path / "a.g", "-o", tmp_path / "b.json")
    graph = tetradic.build(BUILD).graph
    assert (
        tetradic.read(tmp_path / "a.g").graph == tetradic.read(tmp_path / "b.json").graph == graph
    )
    run("export", tmp_path / "a.g", "-o", tmp_path / "c.dagitty", "-o", tmp_path / "d.tetrad")
    assert (tmp_path / "c.dagitty").read_text().startswith("pdag")
    assert (tmp_path / "d.tetrad").read_text().startswith("Graph Nodes:")


def test_an_output_that_is_refused_does_not_cost_the_others(tmp_path):
    done = run("build", BUILD, "-o", tmp_path / "a.bif", "-o", tmp_path / "b.g", code=2)
    assert "a.bif" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["b.g"]


@pytest.mark.parametrize("twice", ["--depth 1 --depth 2", "--removed --no-removed", "--n 9 --n=8"])
def test_an_option_given_twice_is_refused(twice):
    assert "is given twice" in run("build", BUILD, *twice.split(), code=2).stderr


def test_lists_given_twice_add_up():
    assert run_json("build", BUILD, "--drop", "x1", "--drop", "x2")["settings"]["drop"] == [
        "x1",
        "x2",
    ]


def test_an_unused_option_names_what_is_missing(tmp_path):
    assert "--bootstrap" in run("build", BUILD, "--checkpoint", tmp_path / "c", code=2).stderr
    assert "Choose the test 'g2'" in run("build", BUILD, "--cases-per-df", 2, code=2).stderr
    assert run_json("cluster", BUILD, "--factors", 2)["settings"]["factors"] == 2


def test_a_count_beyond_any_integer_is_refused():
    done = run("equivalent", EXAMPLES / "equiv.g", "--most-dags", 10**20, code=2)
    assert "at most 10^18" in done.stderr


@pytest.mark.parametrize("name", ["survey.csv", "build.dat", "sprinkler.bif", "tw.lav"])
def test_a_gzip_file_reads_as_its_content(save, name):
    packed = save(gzip.compress((EXAMPLES / name).read_bytes()), f"{name}.gz")
    assert str(tetradic.check(packed)) == str(tetradic.check(EXAMPLES / name))
    assert tetradic.read(packed).files == (str(packed),)


def test_a_bad_gzip_file_is_named_and_leaves_no_copy(save, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    whole = gzip.compress(SURVEY.read_bytes())
    with pytest.raises(InputError, match=r"cut\.csv\.gz: it is a damaged gzip"):
        tetradic.check(save(whole[:-99], "cut.csv.gz"))
    monkeypatch.setattr(reading, "MOST_BYTES", len(whole))
    with pytest.raises(InputError, match="the limit"):
        tetradic.check(save(whole, "large.csv.gz"))
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(pack, tmp_path):
    done = subprocess.run(
        [*COMMAND, "check", "-"],
        input=pack(SURVEY.read_bytes()),
        capture_output=True,
        env=os.environ | {"TMPDIR": str(tmp_path)},
    )
    assert done.stdout.decode().splitlines() == str(tetradic.check(SURVEY)).splitlines()
    assert not list(tmp_path.iterdir())


def test_an_error_in_standard_input_names_its_line():
    done = spawn("check", "-", input="a,b\n1,2\n3,4\n5,6\n7\n8,9\n", code=2)
    assert "standard input, line 5" in done.stderr


def test_any_code_page_shows_a_formula_and_keeps_a_file_whole(save):
    western = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}}
    asked = ("--cause", "smoking", "--outcome", "cancer")
    done = spawn("effect", EXAMPLES / "front-door.g", *asked, encoding="cp1252", **western)
    assert "sum" in done.stdout and "P(tar" in done.stdout
    graph = save("/graph\n年齢 β\n", "a.g")
    done = spawn("export", graph, "--to", "sections", encoding="utf-8", **western)
    assert "年齢" in done.stdout and "β" in done.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full device")
@pytest.mark.parametrize("arguments", [["--help"], ["describe", EXAMPLES / "equiv.g"]])
def test_a_full_device_gives_a_message(arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"Error: cannot write the output: No space left on device.\n"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full device")
@pytest.mark.parametrize("ending", [".csv", ".parquet", ".xlsx", ".dat"])
def test_so_does_a_save_to_one(tmp_path, ending):
    (path := tmp_path / f"full{ending}").symlink_to("/dev/full")
    with pytest.raises(InputError, match="cannot write it"):
        tetradic.write(np.random.default_rng(0).random((300, 4)), path)


@posix
@pytest.mark.parametrize(
    ("name", "ending"), [("SIGINT", ".csv"), ("SIGTERM", ".parquet"), ("SIGTERM", ".xlsx")]
)
def test_an_interrupted_save_leaves_nothing(tmp_path, name, ending):
    tetradic.write(tetradic.makemodel(variables=40, seed=0), model := tmp_path / "m.lm")
    (folder := tmp_path / "out").mkdir()
    rows = "1000000" if ending == ".xlsx" else "20000000"
    with subprocess.Popen(
        [*COMMAND, "monte", model, "--n", rows, "-o", folder / f"rows{ending}"],
        env=os.environ | {"TMPDIR": str(folder)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not any(
            path.is_dir() or path.stat().st_size for path in folder.glob("[.t][tm][ep]*")
        ):
            time.sleep(0.05)
        process.send_signal(number := getattr(signal, name))
    assert process.returncode == 128 + number
    assert not list(folder.iterdir())


def constant_test(p):
    @attrs.frozen
    class Constant(tetradic.IndependenceTest):
        accepts = ("covariance",)

        def bind(self, data):
            return lambda queries: np.full(len(queries), p)

    return Constant()


def test_a_checkpoint_is_refused_once_a_plugins_closure_has_changed(tmp_path):
    options = {"bootstrap": 2, "jobs": 1, "checkpoint": tmp_path / "runs"}
    for _ in range(2):
        assert not tetradic.build(BUILD, test=constant_test(1.0), **options).graph.edges
    with pytest.raises(InputError, match="checkpoint of other"):
        tetradic.build(BUILD, test=constant_test(0.0), **options)


@pytest.mark.parametrize(("old", "new"), [("+", "-"), ("2", "3"), ("5", "6"), ("7", "8")])
def test_a_fingerprint_follows_code_and_what_it_uses(old, new):
    def made(code):
        exec(code, scope := {"__name__": "notebook"})
        return fingerprint(scope["Plugin"]())

    code = (
        "WIDTH = 5\n"
        "def helper(x, by=7): return helper(x + WIDTH)\n"
        "class Plugin:\n"
        "    def bind(self): return lambda x: helper(x) * 2\n"
    )
    assert made(code) == made(f"# a comment\n{code}") != made(code.replace(old, new))
