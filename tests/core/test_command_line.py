"""What all commands share: output, errors, files, start-up and Ctrl-C."""

import signal
import subprocess
import sys

import numpy as np
import pytest

import tetradic
from tests.support.cli import COMMAND, run, run_json, spawn
from tests.support.paths import EXAMPLES
from tetradic import Covariance, Graph
from tetradic.io.writing import replacing
from tetradic.registry import built_in

BUILD = EXAMPLES / "build.dat"


def loaded(*arguments):
    """The modules that a command imports."""
    log = spawn(*arguments, command=[sys.executable, "-X", "importtime", *COMMAND[1:]]).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_the_command_prints_what_the_library_returns():
    result = tetradic.build(str(BUILD), alpha=0.01)
    assert run("build", BUILD, "--alpha", 0.01).stdout == f"{result}\n"
    assert run_json("build", BUILD, "--alpha", 0.01) == result.to_dict()
    assert {"graph", "contested", "removed", "finished", "warnings"} <= result.to_dict().keys()
    assert result.settings["format_version"] == 1


def test_plugins_lists_names_kinds_and_options():
    listed = {(p["kind"], p["name"]): p for p in run_json("plugins")["plugins"]}
    assert {("test", name) for name in ("fisher-z", "g2", "facts", "oracle")} <= listed.keys()
    assert listed["search", "pc"]["options"][0]["choices"] == ["mark", "double-headed"]
    assert not tetradic.plugins().broken


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["bild"], "Did you mean 'build'"),
        (["build"], "there are no data"),
        (["build", "nowhere.csv"], "nowhere.csv: cannot read"),
        (["build", BUILD, BUILD], "given twice"),
        (["build", BUILD, "--test", "fisherz"], "Did you mean 'fisher-z'"),
        (["build", BUILD, "--test", "g2"], "takes discrete input, not covariance"),
        (["build", BUILD, "--alpha", "1.5"], "between 0 and 1"),
        (["build", BUILD, "--cases-per-df", "2"], "does not apply to boss or gaussian-bic"),
        (["build", BUILD, "-o", "graph.unknown"], "names no format"),
    ],
)
def test_bad_input_exits_2_with_a_message(arguments, message):
    result = run(*arguments, code=2)
    assert message in result.stderr
    assert not result.stdout


@pytest.mark.parametrize("ending", [".g", ".json"])
def test_a_saved_graph_reads_back(tmp_path, ending):
    run("build", BUILD, "-o", path := tmp_path / f"found{ending}")
    assert tetradic.read(path).graph == tetradic.build(BUILD).graph
    odd = ["two words", 'say "x"', "{", "/graph", "-->", "(T)", "#", "Upper", "lower", "1", "a\nb"]
    for latents in ([], odd[:2]):
        graph = Graph(odd, [(a, "o->", b) for a, b in zip(odd, odd[2:], strict=False)], latents)
        tetradic.write(graph, path)
        assert tetradic.read(path).graph == graph


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "build.dat").write_text(BUILD.read_text())
    assert "is an input" in run("build", path, "-o", path, code=2).stderr
    assert path.read_text() == BUILD.read_text()


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_old_file(tmp_path, fault):
    (path := tmp_path / "old.g").write_text("old")
    with pytest.raises((KeyboardInterrupt, tetradic.InputError)), replacing(path) as file:
        file.write(b"half")
        raise fault
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("old.g", "old")]


def test_help_loads_no_numpy():
    assert "numpy" not in loaded("--help")
    assert "numpy" not in loaded("build", "--help")
    assert all(f"  {name} " in run("--help").stdout for name in built_in().commands)


def test_a_small_job_loads_nothing_heavy():
    assert not {"numba", "scipy", "polars", "networkx", "rich"} & loaded("build", BUILD)


@pytest.fixture(scope="module")
def hub(tmp_path_factory):
    """Sixty variables with one hidden cause: no set separates any pair, and all must be tried."""
    path = tmp_path_factory.mktemp("hub") / "hub.dat"
    tetradic.write(Covariance([f"x{i}" for i in range(60)], np.eye(60) + 1, 10**8), path)
    return path


def test_a_time_limit_gives_the_graph_so_far(hub):
    result = run("build", hub, "--search", "pc", "--time-limit", 0.3)
    assert "Unfinished pattern" in result.stdout
    assert "x0 --- x1" in result.stdout
    assert "unfinished" in result.stderr


def test_a_long_run_shows_progress_and_stops_at_ctrl_c(hub):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [*COMMAND, "build", hub, "--search", "pc", "--time-limit", "120"], **pipes
    ) as process:
        assert any("has 59 neighbours" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Unfinished pattern" in process.communicate(timeout=60)[0]
    assert process.returncode == 130


@pytest.mark.parametrize("ending", [".g", ".json", ".dagitty", ".adj", ".tetrad"])
def test_a_poipg_without_circles_stays_a_poipg(tmp_path, ending):
    tetradic.write(Graph(edges=["ab"], kind="poipg"), path := tmp_path / f"graph{ending}")
    assert tetradic.read(path).graph.kind == "poipg"
    tetradic.write(Graph(edges=["ab"]), path)
    assert tetradic.read(path).graph.kind == "dag"


def test_a_format_that_cannot_say_poipg_refuses(tmp_path):
    with pytest.raises(tetradic.InputError, match="POIPG"):
        tetradic.write(Graph(edges=["ab"], kind="poipg"), tmp_path / "graph.gml")
