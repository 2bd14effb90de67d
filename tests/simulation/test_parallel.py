"""Results are the same on any workers, and finished runs are not lost."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import attrs
import pytest

import tetradic
from tests.support.cli import COMMAND, run_json
from tests.support.simulate import linear_data
from tetradic import Graph, InputError, Registry, Search
from tetradic.running import current, started
from tetradic.running.parallel import Parallel, dispatch

STUDY = {"variables": 12, "n": [100, 400], "runs": 40}
DATA = linear_data(12, 3, seed=0, rows=300)[0]


@pytest.fixture(scope="module")
def rows():
    return tetradic.reliability(**STUDY, jobs=1).rows


@pytest.fixture(scope="module")
def frequencies():
    return tetradic.build(DATA, bootstrap=40, jobs=1).bootstrap


def script(code):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", code], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


@pytest.mark.parametrize("host_has_threads", [False, True])
def test_local_processes_run_a_scripts_own_plugin_and_change_nothing(host_has_threads):
    same, processes = script(f"""
import json, os, threading, time, attrs, numpy, tetradic
from tetradic.running import current, started
from tetradic.running.parallel import Parallel

if {host_has_threads}:
    threading.Thread(target=time.sleep, args=[999], daemon=True).start()

@attrs.frozen
class Own(tetradic.Search):
    def run(self, problem):
        return current().registry.get(tetradic.Search, "pc")().run(problem)

def pid(item):
    time.sleep(0.05)
    return current().registry.get(tetradic.Search, "own") and os.getpid()

registry, data = tetradic.Registry(Own), numpy.random.default_rng(0).random((99, 9))
with started(jobs=2, registry=registry):
    for attempt in range(20):
        if len(pids := set(Parallel().map(pid, range(30), "").values())) > 1:
            break
one, two = (
    tetradic.build(data, search="own", registry=registry, bootstrap=400, jobs=jobs).bootstrap
    for jobs in (1, 2)
)
print(json.dumps([one == two, len(pids)]))
""")
    assert (same, processes) == (True, 2)


@pytest.mark.parametrize("mishap", ["os._exit(1)", "time.sleep(999)", "1 / 0"])
def test_the_caller_takes_over_from_a_local_worker_that_fails(mishap):
    assert script(f"""
import os, time
from tetradic.running import started
from tetradic.running.parallel import Parallel

def work(item, caller=os.getpid()):
    time.sleep(0.02) if os.getpid() == caller else {mishap}
    return item * item

with started(jobs=2):
    print(list(Parallel().map(work, range(20), "").values()))
""") == [item * item for item in range(20)]


def test_a_plugin_that_cannot_be_pickled_runs_locally():
    lock = threading.Lock()

    @attrs.frozen
    class Locked(Search):
        def run(self, problem):
            with lock:
                time.sleep(0.04)
                return Graph(problem.names)

    assert tetradic.build(DATA, search=Locked(), bootstrap=20, jobs=2).bootstrap.resamples == 20
    with ProcessPoolExecutor(1) as pool, pytest.raises(InputError, match="cannot be sent"):
        tetradic.build(DATA, search=Locked(), bootstrap=20, executor=pool)


@pytest.mark.parametrize(
    "executor",
    [
        lambda: ThreadPoolExecutor(3),
        lambda: ProcessPoolExecutor(2, multiprocessing.get_context("spawn")),
    ],
)
def test_any_executor(executor, rows, frequencies):
    with executor() as pool:
        assert tetradic.reliability(**STUDY, executor=pool).rows == rows
        assert tetradic.build(DATA, bootstrap=40, executor=pool).bootstrap == frequencies


@pytest.mark.parametrize("threads", [False, True])
def test_a_time_limit_keeps_only_finished_items(threads):
    def work(item):
        while item >= 3 and not current().expired():
            time.sleep(0.01)
        return item

    with ThreadPoolExecutor(1) as pool, started(jobs=1) as run:
        run.limit(1)
        done = Parallel(executor=pool if threads else None).map(work, range(9), "")
    assert (done, run.finished) == ({0: 0, 1: 1, 2: 2}, False)


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **options
    ) as cluster:
        yield cluster


def test_a_cluster_gives_the_local_results(cluster, rows):
    options = "--variables", 12, "--n", "100,400", "--runs", 40
    result = run_json("reliability", *options, "--scheduler", cluster.scheduler_address)
    assert result["rows"] == list(rows)


def test_the_data_are_sent_to_a_cluster_once(cluster, frequencies, monkeypatch):
    from distributed import Client

    sent, submit = [], Client.submit

    def watched(client, function, *arguments, **options):
        sent.extend(len(argument) for argument in arguments if isinstance(argument, bytes))
        return submit(client, function, *arguments, **options)

    monkeypatch.setattr(Client, "submit", watched)
    result = tetradic.build(DATA, bootstrap=40, scheduler=cluster.scheduler_address)
    assert result.bootstrap == frequencies
    assert len(sent) == 1 and DATA.nbytes < sent[0] < 3 * DATA.nbytes


def test_killing_a_worker_midway_changes_nothing(cluster):
    @attrs.frozen
    class Slow(Search):
        def run(self, problem):
            time.sleep(0.03)
            return current().registry.get(Search, "pc")().run(problem)

    rows = tetradic.reliability(**STUDY, search="pc", jobs=1).rows
    killed = []

    def progress(report):
        if report.done >= 10 and not killed:
            killed.append(report.done)
            os.kill(cluster.workers[0].pid, signal.SIGKILL)

    options = {"search": "slow", "registry": Registry(Slow), "progress": progress}
    result = tetradic.reliability(**STUDY, **options, scheduler=cluster.scheduler_address)
    assert (result.rows, killed) == (rows, [10])


def test_a_scheduler_that_does_not_answer(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dispatch, "_PATIENCE", 0.3)
    with socket.socket() as ours, pytest.raises(InputError, match="no Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))
        tetradic.reliability(**STUDY, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_an_address_of_the_wrong_form():
    pytest.importorskip("distributed")
    with pytest.raises(InputError, match="unknown address scheme"):
        tetradic.reliability(**STUDY, scheduler="foo://")


def test_a_cancelled_study_resumes_without_repeating_a_run(tmp_path, rows):
    path, cancel, seen = tmp_path / "runs.jsonl", threading.Event(), []

    def progress(report):
        seen.append(report.done)
        if report.done == 25:
            cancel.set()

    options = STUDY | {"checkpoint": path, "progress": progress, "jobs": 1}
    first = tetradic.reliability(**options, cancel=cancel)
    assert (first.finished, sum(row["runs"] for row in first.rows)) == (False, 25)
    with path.open("ab") as file:
        file.write(b'[[null, 400, 12], [{"sh')
    seen.clear()
    second = tetradic.reliability(**options)
    assert (second.finished, second.rows) == (True, rows)
    assert [done for done in seen if done] == list(range(26, 81))


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_process_resumes(tmp_path, stop):
    path = tmp_path / "runs.jsonl"
    options = ["reliability", "--variables", "12", "--n", "100", "--runs", "250"]
    command = [*COMMAND, *options, "--checkpoint", path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        while process.poll() is None and (not path.exists() or path.read_text().count("\n") < 20):
            time.sleep(0.01)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    before = path.read_text()
    assert 20 <= before.count("\n") < 250
    assert run_json(*options, "--checkpoint", path)["rows"] == run_json(*options)["rows"]
    assert path.read_text().startswith(before) and path.read_text().count("\n") <= 252


def test_a_checkpoint_extends_to_more_resamples(tmp_path, frequencies):
    tetradic.build(DATA, bootstrap=15, checkpoint=(path := tmp_path / "runs.jsonl"))
    assert tetradic.build(DATA, bootstrap=40, checkpoint=path).bootstrap == frequencies
    assert len(path.read_text().splitlines()) == 41


def test_a_checkpoint_is_never_mixed_with_another_study_or_file(tmp_path):
    tetradic.build(DATA, bootstrap=3, checkpoint=(path := tmp_path / "runs.jsonl"))
    for data, options in [(DATA[1:], {}), (DATA, {"seed": 1}), (DATA, {"alpha": 0.2})]:
        with pytest.raises(InputError, match="checkpoint of other inputs"):
            tetradic.build(data, bootstrap=3, checkpoint=path, **options)
    path.write_text("my notes")
    with pytest.raises(InputError, match="not a checkpoint"):
        tetradic.build(DATA, bootstrap=3, checkpoint=path)
    assert path.read_text() == "my notes"
