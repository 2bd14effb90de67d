"""Effects: accuracy and speed beside DoubleML, the intervals' coverage, and a million rows."""

import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import tetradic
from tests.bayes.coverage import coverage_after_search
from tests.benchmarks.harness import TETRADIC, process, timed
from tests.effects import worlds
from tests.support.paths import DATA


def acic(instance):
    """An instance of ACIC 2016, and its cases' mean effect."""
    outcomes = pl.read_csv(DATA / "effects/acic-outcomes.csv", infer_schema_length=None)
    frame = pl.read_csv(DATA / "effects/acic-covariates.csv", infer_schema_length=None)
    frame = frame.with_columns(x=outcomes[f"treated{instance}"], y=outcomes[f"outcome{instance}"])
    return frame, outcomes[f"effect{instance}"].mean()


def ours(frame, seed, **options):
    graph = worlds.confounded(*frame.columns[:-2])
    result = tetradic.effect(frame, graph, cause="x", outcome="y", seed=seed, **options)
    return result.estimate, result.low, result.high


def double_ml(frame, seed):
    import doubleml
    from lightgbm import LGBMClassifier, LGBMRegressor

    np.random.seed(seed)  # noqa: NPY002  (it has no other seed)
    others = frame.drop("x", "y").to_dummies(pl.selectors.string()).to_numpy()
    data = doubleml.DoubleMLData.from_arrays(others, frame["y"].to_numpy(), frame["x"].to_numpy())
    with warnings.catch_warnings(action="ignore"):
        fit = doubleml.DoubleMLIRM(
            data, LGBMRegressor(verbose=-1), LGBMClassifier(verbose=-1)
        ).fit()
    return fit.coef[0], *fit.confint().to_numpy()[0]


def bench_acic():
    """Five instances, with two seeds each."""
    samples, seconds = [acic(instance) for instance in range(1, 6)], {}
    for name, estimate in (("tetradic", ours), ("DoubleML", double_ml)):
        estimate(samples[0][0], 0)
        runs = [
            (truth, *timed(partial(estimate, frame, seed), 1))
            for frame, truth in samples
            for seed in (0, 1)
        ]
        seconds[name] = float(np.mean([run[1] for run in runs]))
        yield {
            "Package": name, "Seconds": seconds[name], "Ratio": seconds[name] / seconds["tetradic"],
            "RMSE": float(np.mean([(found[0] - truth) ** 2 for truth, _, found in runs]) ** 0.5),
            "Covered, of 10": sum(int(low <= truth <= high) for truth, _, (_, low, high) in runs),
        }  # fmt: skip


def bench_study_coverage():
    """500 samples of each kind."""
    for world in worlds.WORLDS:
        yield {"Kind": world.__name__} | worlds.study(world, 500, seed=100)._asdict()


def bench_study_found_graph():
    """The share of 500 samples in which some interval holds the effect, with no graph given."""
    for rows in (100, 1000):
        yield {"Rows": rows, "Coverage": coverage_after_search(500, 100, rows)}


def bench_million():
    """A whole process, on a million rows with 20 confounders. The true effect is 1."""
    rng = np.random.default_rng(0)
    z = rng.standard_normal((20, 10**6))
    bends = z[0] ** 2 / 2 + np.sin(2 * z[1]) + z[2] * (z[3] > 0) * (z[4] > 0)
    for shape, bend in (("linear", 0), ("curved", bends)):
        x = worlds.coin(rng, z.sum(axis=0) / 5 + bend / 2)
        y = x + z.sum(axis=0) / 3 + bend + rng.standard_normal(len(x))
        frame = pl.DataFrame({f"z{j}": column for j, column in enumerate(z)} | {"x": x, "y": y})
        with tempfile.TemporaryDirectory() as folder:
            frame.write_parquet(data := Path(folder, "data.parquet"))
            tetradic.write(worlds.confounded(*frame.columns[:-2]), graph := Path(folder, "graph.g"))
            command = [*TETRADIC, "effect", data, graph, "--cause", "x", "--outcome", "y"]
            seconds, megabytes = process(command)
        estimate, low, high = ours(frame, 0)
        yield {
            "Shape": shape, "Seconds": seconds, "Megabytes": megabytes,
            "Estimate": f"{estimate:.4f} [{low:.4f}, {high:.4f}]",
        }  # fmt: skip
