"""Reading beside Polars, and what typing and checking add to an analysis."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl

import tetradic
from tests.benchmarks.harness import process, timed
from tests.support.simulate import discrete_data, linear_data
from tetradic.data.preparation import prepare
from tetradic.data.read_options import ReadOptions

READERS = {
    "tetradic": (
        "import sys, tetradic; from tetradic.data.preparation import ReadOptions, typed;"
        "typed(tetradic.read(sys.argv[1]).data, ReadOptions())"
    ),
    "Polars": "import sys, polars; polars.read_csv(sys.argv[1], null_values='NA')",
}


def write_gigabyte(path, mixed):
    """A table of 50 columns, and the megabytes that it takes as an array of floats."""
    rng = np.random.default_rng(100)
    frame = pl.DataFrame(rng.standard_normal((20_000, 50)))
    if mixed:
        frame = frame.with_columns(
            pl.when(pl.nth(0) > 0).then(pl.lit("high")).otherwise(pl.lit("low")).alias("column_0"),
            pl.nth(range(1, 37, 4)).clip(-2, 2).cast(pl.Int64),
            pl.when(pl.nth(range(40, 50)) < 1.6).then(pl.nth(range(40, 50))),
        )
    body = frame.write_csv(include_header=False, null_value="NA").encode()
    copies = -(-(10**9) // len(body))
    with path.open("wb") as file:
        file.write(",".join(frame.columns).encode() + b"\n")
        file.writelines([body] * copies)
    return copies * frame.height * frame.width * 8 / 2**20


def bench_gigabyte():
    """Whole processes. Ours ends with a typed table, and Polars's with a frame."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for work, mixed in (("1 GB of numbers", False), ("1 GB, mixed, with gaps", True)):
            array = write_gigabyte(path, mixed)
            commands = [[sys.executable, "-c", code, path] for code in READERS.values()]
            rounds = [[process(command) for command in commands] for _ in range(3)]
            seconds, megabytes = np.median(rounds, axis=0).T.tolist()
            for name, time, peak in zip(READERS, seconds, megabytes, strict=True):
                yield {
                    "Work": work, "Package": name, "Seconds": time,
                    "Time ÷ Polars's": time / seconds[1], "Peak MB": peak,
                    "Peak ÷ array": peak / array,
                }  # fmt: skip


def bench_checks():
    """Typing and checking an array. For numbers that includes the correlations, which PC needs."""
    codes = discrete_data(37, 2, 100, 20_000)[0]
    arrays = {
        "2,000 × 100 numbers": linear_data(100, 4, 100)[0],
        "2,000 × 1,000 numbers": linear_data(1000, 4, 100)[0],
        "20,000 × 37 codes": codes,
        "1,000,000 × 37 codes": np.tile(codes, (50, 1)),
    }
    for work, array in arrays.items():
        call = partial(prepare, tetradic.read(array).data, ReadOptions())
        yield {"Work": work, "Seconds": median(timed(call)[0] for _ in range(3))}
