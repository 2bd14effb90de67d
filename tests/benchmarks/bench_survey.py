"""Fits to survey data, beside lavaan in the same run."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import tetradic
from tests.benchmarks.harness import TETRADIC, process, timed, warm
from tests.linear.generated import in_r
from tests.support.paths import DATA

_TIMED = """data <- read.csv(input$path);
  run <- function() do.call(cfa, c(list(input$model, data = data), input$options));
  invisible(cfa(input$model, data = data));
  seconds <- system.time(fit <- run())[['elapsed']];
  if (seconds < 3) seconds <- median(replicate(5, system.time(run())[['elapsed']]));
  tests <- lavInspect(fit, 'test');
  out <- list(seconds = seconds, chi2 = tests[[length(tests)]]$stat)"""


def bench_bfi():
    frame, path = pd.read_csv(DATA / "scales/bfi.csv"), DATA / "scales/bfi.lav"
    model, items = tetradic.read(path), list(frame.columns[:25])
    whole, numbers = frame.dropna(subset=items), {"continuous": "*"}
    wlsmv, scalar = {"estimator": "WLSMV", "ordered": items}, ["loadings", "intercepts"]
    ours, theirs = {"group": "gender", "method": "ml"}, {"group": "gender", "likelihood": "wishart"}
    works = {
        "WLSMV, complete rows": (whole, {}, wlsmv),
        "WLSMV, pairwise": (frame, {}, wlsmv | {"missing": "pairwise"}),
        "FIML with MLR": (frame, numbers, {"estimator": "MLR", "missing": "ml"}),
        "Two groups, configural": (whole, ours, theirs),
        "Two groups, scalar": (whole, ours | {"equal": scalar}, theirs | {"group.equal": scalar}),
    }
    with tempfile.TemporaryDirectory() as folder:
        for work, (rows, options, arguments) in works.items():
            rows.to_csv(table := Path(folder, "rows.csv"), index=False)
            sent = {"path": str(table), "model": path.read_text()}
            peer = in_r(_TIMED, sent | {"options": arguments | {"bad.marker.crit": 0}})

            def fit(rows=rows, options=options):
                return tetradic.estimate(rows, model, **options)

            warm(fit, 0.5)
            seconds, result = timed(fit)
            yield {
                "Work": work, "Seconds": seconds, "lavaan": peer["seconds"],
                "Ratio": peer["seconds"] / seconds,
                "Chi-square": f"{result.fit['chi2']:.1f}", "lavaan's": f"{peer['chi2']:.1f}",
            }  # fmt: skip


def bench_wide():
    """A whole process: ten factors with ten ordinal items each, and 10,000 rows."""
    rng, names = np.random.default_rng(0), [f"x{k}" for k in range(100)]
    factors = rng.normal(size=(10_000, 10)) + 0.6 * rng.normal(size=(10_000, 1))
    hidden = 0.6 * factors.repeat(10, axis=1) + 0.7 * rng.normal(size=(10_000, 100))
    lines = (f"F{k} =~ {' + '.join(names[10 * k : 10 * k + 10])}" for k in range(10))
    with tempfile.TemporaryDirectory() as folder:
        table, model = Path(folder, "rows.csv"), Path(folder, "model.lav")
        rows = pd.DataFrame(np.searchsorted([-1, 0, 0.7, 1.5], hidden), columns=names)
        rows.to_csv(table, index=False)
        model.write_text("\n".join(lines))
        seconds, megabytes = process([*TETRADIC, "estimate", table, model])
    yield {"Work": "WLSMV, 100 items, 10,000 rows", "Seconds": seconds, "MB": megabytes}
