"""The product, and a third party's package, installed outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support.cli import spawn
from tests.support.paths import EXAMPLES, ROOT

PIP = [sys.executable, "-m", "pip", "--quiet"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]


def install(source, folder):
    subprocess.run([*PIP, "install", *OFFLINE, "--target", folder, source], check=True)


def build_with(folder):
    """Run Build from this folder's copy. Without `site`, the checkout's own install is unseen."""
    path = os.pathsep.join([str(folder), sysconfig.get_path("purelib")])
    python, options = (
        [sys.executable, "-S"],
        {"cwd": folder, "env": os.environ | {"PYTHONPATH": path}},
    )
    where = spawn("-c", "import tetradic; print(tetradic.__file__)", command=python, **options)
    assert Path(where.stdout).is_relative_to(folder)
    return spawn(
        folder / "bin" / "tetradic", "build", EXAMPLES / "build.dat", command=python, **options
    )


def test_a_wheel(tmp_path):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", tmp_path, ROOT], check=True)
    install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    assert "x2 --> x4" in build_with(tmp_path / "site").stdout
    assert len(list(tmp_path.glob("site/*/py.typed"))) == 3


@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs git")
def test_a_git_url(tmp_path):
    install(f"git+{ROOT.as_uri()}", tmp_path)
    assert "x2 --> x4" in build_with(tmp_path).stdout


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    install(Path(__file__).parent / "outside_package", folder)
    return lambda *arguments, **options: spawn(
        *arguments, env=os.environ | {"PYTHONPATH": str(folder)}, **options
    )


def test_an_outside_test_and_search_are_selected_by_name(outside):
    choice = ["--test", "plain-z", "--search", "adjacencies-only", "--lost", "2", "--json"]
    result = json.loads(outside("build", EXAMPLES / "build.dat", *choice).stdout)
    assert [a + b for a, _, b in result["graph"]["edges"]] == [
        "x1x2",
        "x1x3",
        "x2x4",
        "x3x4",
        "x4x5",
        "x5x6",
    ]
    assert (result["settings"]["test"], result["settings"]["lost"]) == ("plain-z", 2)


def test_plugins_may_share_an_option_name(outside):
    for search, value in (("adjacencies-only", 0.5), ("pc", "double-headed")):
        choice = ["--search", search, "--conflicts", value, "--json"]
        result = json.loads(outside("build", EXAMPLES / "build.dat", *choice).stdout)
        assert result["settings"]["conflicts"] == value


def test_a_broken_plugin_stops_only_those_who_select_it(outside):
    assert "Broken: faulty" in outside("plugins").stdout
    assert "Test: fisher-z" in outside("build", EXAMPLES / "build.dat", "--search", "pc").stdout
    failed = outside("build", EXAMPLES / "build.dat", "--test", "faulty", code=2)
    assert "'faulty' is broken" in failed.stderr
