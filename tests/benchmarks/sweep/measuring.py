"""Measurements, each made in a child process under a cap on time and memory."""

import multiprocessing
import os
import resource
import signal
import subprocess
import tempfile
import warnings
from pathlib import Path

import pandas as pd

import tetradic
from tests.benchmarks.harness import TETRADIC, process, timed
from tests.benchmarks.sweep.jobs import JOBS
from tetradic.data.facts import Facts
from tetradic.running.kernels import worth_compiling

MOST_BYTES = 6 << 30
PREPARING = 60
"""The seconds that making the inputs may take, outside the cap."""


class Child:
    """A process that stays warm from one measurement to the next, until one passes its cap."""

    def __init__(self):
        self.process = None

    def measure(self, prepare, name, size, cap):
        """What the call that `prepare` returns gives, or a few words on why it gave nothing."""
        if self.process is None:
            context = multiprocessing.get_context("spawn")
            self.pipe, theirs = context.Pipe()
            self.process = context.Process(target=_serve, args=(theirs,))
            self.process.start()
            theirs.close()
        self.pipe.send((prepare, name, size))
        try:
            for patience in (PREPARING, cap, cap):
                if not self.pipe.poll(patience):
                    self.close()
                    return f"over {patience} s"
                done, answer = self.pipe.recv()
                if done:
                    return answer
        except EOFError:
            self.close()
            return "crashed"

    def close(self):
        if self.process is not None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.join()
            self.process = None


def _serve(pipe):
    os.setpgrp()
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    warnings.simplefilter("ignore")
    worth_compiling(float("inf"))  # as in a session that has done some work
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    while True:
        prepare, name, size = pipe.recv()
        try:
            with tempfile.TemporaryDirectory() as folder:
                runs = prepare(JOBS[name], size, Path(folder))
                next(runs)
                answer = None
                for _ in range(2):
                    pipe.send((False, None))
                    answer = next(runs, answer)
        except tetradic.InputError:
            answer = "refused"
        except MemoryError:
            answer = f"over {MOST_BYTES >> 30} GB"
        except subprocess.CalledProcessError:
            answer = "failed"
        except Exception as error:
            answer = type(error).__name__
        pipe.send((True, answer))


# Each way of measuring yields once it is prepared, and then once for each run. The last counts.


def _seconds(call):
    """A first run is mostly imports and the loading of kernels, unless it is long."""
    yield
    yield (first := timed(call, 1)[0])
    if first < 3:
        yield timed(call, 9, 0.3)[0]


def _options(job, size):
    return job.options(*size) if callable(job.options) else job.options


def in_library(job, size, _):
    """From inputs in memory to the text or the file's bytes."""
    inputs, options = job.inputs(*size), _options(job, size)

    def call():
        result = getattr(tetradic, job.command)(*inputs, **options)
        return result.document or str(result)

    return _seconds(call)


def by_peer(job, size, _):
    call = job.peer(*job.inputs(*size))
    return _seconds(call) if callable(call) else iter([None, call])


def as_process(job, size, folder):
    """From files to the printed or saved result: the seconds and the peak megabytes."""
    files = [_saved(each, folder / str(i)) for i, each in enumerate(job.inputs(*size))]
    flags = [f"--{key}={value}" for key, value in _options(job, size).items()]
    if job.command in ("export", "report"):
        flags += ["-o", folder / ("output.html" if job.command == "report" else "output")]
    yield
    yield process([*TETRADIC, job.command, *files, *flags], stderr=subprocess.DEVNULL)


def _saved(content, stem):
    path = stem.with_suffix(".csv" if isinstance(content, pd.DataFrame) else ".txt")
    if isinstance(content, pd.DataFrame):
        import polars

        polars.from_pandas(content).write_csv(path)
    elif isinstance(content, Facts):
        facts = (" ".join([*pair, *"|" * bool(given), *given]) for pair, given in content.facts)
        path.write_text("\n".join(["/independence", " ".join(content.names), *facts]))
    else:
        tetradic.write(content, path)
    return path
