"""The rules that keep compiled code fresh and optional."""

import ast
import os
import sys
from importlib import import_module

import pytest

from tests.support.cli import spawn
from tests.support.paths import ROOT
from tetradic.running.kernel_cache import sources

MARKS = {"kernel", "reassociating", "in_place"}
LARGE_JOB = """
import numpy, sys, tetradic
data = numpy.random.default_rng(0).standard_normal((200, 300)).cumsum(axis=1)
print(tetradic.build(data, progress=lambda p: p.total or print(p.stage, file=sys.stderr)).graph)
"""


def test_kernels_use_only_files_that_their_cache_follows():
    """Otherwise it would keep the old code, or the old constant, after an upgrade."""
    checked = 0
    for path in [*ROOT.glob("core/**/*.py"), *ROOT.glob("plugins/**/*.py")]:
        tree = ast.parse(path.read_text())
        origins = {
            alias.asname or alias.name: node.module
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            and (node.level or node.module.startswith("tetradic"))
            for alias in node.names
            if alias.name not in ("Bools", "Floats", "Ints")  # mere annotations
        }
        for function in ast.walk(tree):
            if MARKS & {getattr(d, "id", "") for d in getattr(function, "decorator_list", ())}:
                module = import_module(".".join(path.relative_to(ROOT).with_suffix("").parts[1:]))
                nodes = (node for statement in function.body for node in ast.walk(statement))
                used = {origins.get(node.id) for node in nodes if isinstance(node, ast.Name)}
                assert used - {None} <= sources(module.__name__), f"{path}: {function.name}"
                checked += 1
    assert checked


@pytest.mark.study
def test_the_first_large_job_says_that_it_compiles(tmp_path):
    options = {"command": [sys.executable], "env": os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}}
    first, second = (spawn("-c", LARGE_JOB, **options) for _ in range(2))
    assert "Compiling" in first.stderr
    assert second.stderr == ""
    assert "x1 --- x2" in first.stdout
    assert first.stdout == second.stdout


@pytest.mark.study
def test_compiling_does_not_count_against_the_time_limit(tmp_path):
    job = LARGE_JOB.replace("build(data,", "build(data, time_limit=2.5,")
    job = "import numba, scipy.linalg" + job.replace(").graph", ").finished")
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    done = spawn("-c", job, command=[sys.executable], env=env)
    assert "Compiling" in done.stderr
    assert done.stdout.strip() == "True"


@pytest.mark.study
def test_a_large_job_runs_where_no_cache_can_be_written():
    # Permissions do not stop root, so every folder's check is made to fail as it would.
    read_only = """
import tempfile
def refuse(*args, **kwargs): raise PermissionError(13, "Read-only")
tempfile.TemporaryFile = refuse
"""
    done = spawn("-c", read_only + LARGE_JOB, command=[sys.executable])
    assert "Compiling" in done.stderr
    assert "x1 --- x2" in done.stdout
