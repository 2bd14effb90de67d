"""The cache of compiled kernels, shared by processes and outliving upgrades."""

import os
import subprocess
import sys

import pytest

SOURCE = """
from tetradic.running.kernels import kernel

@kernel
def factor():
    return {}

@kernel
def scaled(x):
    return x * factor()
"""
USE = """
import sys, numpy, sample
from tetradic.running.kernels import compiled
function = compiled(sample.scaled)
print(function(getattr(numpy, sys.argv[1])(7)), sum(function.stats.cache_hits.values()))
"""


@pytest.fixture
def start(tmp_path):
    (tmp_path / "sample.py").write_text(SOURCE.format(2))
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}

    def started(kind="int64", use=USE):
        command = [sys.executable, "-B", "-c", use, kind]
        return subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True)

    return started


def outcome(process):
    """The value, and whether it came from the cache."""
    value, hits = process.communicate()[0].split()
    return float(value), hits == "1"


@pytest.mark.study
def test_processes_share_a_cold_cache(start):
    kinds = ["int64", "float64", "int64", "float32"]
    assert [outcome(process)[0] for process in [*map(start, kinds)]] == [14] * 4
    later = [outcome(process) for process in [*map(start, kinds)]]
    assert [value for value, _ in later] == [14] * 4
    assert any(cached for _, cached in later)


def test_an_upgrade_that_keeps_size_and_time_runs_the_new_code(start, tmp_path):
    assert outcome(start()) == (14, False)
    assert outcome(start()) == (14, True)
    before = (path := tmp_path / "sample.py").stat()
    path.write_text(SOURCE.format(3))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert outcome(start()) == (21, False)


def test_a_cache_file_cut_short_is_made_again(start, tmp_path):
    outcome(start())
    (path,) = tmp_path.glob("cache/**/*.kernel")
    path.write_bytes(path.read_bytes()[:40])
    assert outcome(start()) == (14, False)
    assert outcome(start()) == (14, True)


FILES = {
    "base.py": """
from tetradic.running.kernels import generic, kernel

@generic
def measure(box): ...

@kernel
def first():
    return 2
""",
    "boxes.py": """
from typing import NamedTuple
from base import measure
from tetradic.running.kernels import kernel

class Box(NamedTuple):
    side: int

@measure.register(Box)
@kernel
def _measure(box):
    return box.side * 5
""",
    "sample.py": """
from base import first, measure
from tetradic.running.kernels import kernel

@kernel
def scaled(box):
    return measure(box) * first()
""",
}


def test_an_upgrade_of_a_kernel_in_another_file_runs_the_new_code(start, tmp_path):
    use = USE.replace("getattr(numpy, sys.argv[1])", "__import__('boxes').Box")
    for name, source in FILES.items():
        (tmp_path / name).write_text(source)
    assert outcome(start(use=use)) == (70, False)
    assert outcome(start(use=use)) == (70, True)
    (tmp_path / "base.py").write_text(FILES["base.py"].replace("return 2", "return 3"))
    assert outcome(start(use=use)) == (105, False)
    (tmp_path / "boxes.py").write_text(FILES["boxes.py"].replace("* 5", "* 1"))
    assert outcome(start(use=use)) == (21, False)
