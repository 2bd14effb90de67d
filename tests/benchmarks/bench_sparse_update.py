"""Update in large, sparse linear models, as whole processes, beside the dense method."""

import sys
import tempfile
from pathlib import Path

import tetradic
from tests.benchmarks.harness import TETRADIC, process

DENSE = (
    "import tetradic.models.conditioning as c; c.MOST_DENSE = 10**9;"
    "from tetradic_cli.__main__ import start; start()"
)


def bench_one_target():
    with tempfile.TemporaryDirectory() as folder:
        for size in (5_000, 20_000):
            path = Path(folder, "model.lm")
            tetradic.write(tetradic.makemodel(variables=size, degree=4, seed=1), path)
            query = ["update", path, "--target", "x5", "--evidence", "x7=1,x9=2"]
            methods = {"sparse": TETRADIC, "dense": [sys.executable, "-c", DENSE]}
            for method, command in list(methods.items())[: 1 if size > 5_000 else 2]:
                seconds, megabytes = min(process([*command, *query]) for _ in range(3))
                yield {"variables": size, "method": method, "seconds": seconds, "MB": megabytes}
