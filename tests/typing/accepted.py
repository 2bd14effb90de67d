"""A user's script that strict mypy must accept."""

import threading
from pathlib import Path

import numpy as np
import polars as pl

import tetradic

known = tetradic.Knowledge(tiers=[["a"], ["b"]])
found: tetradic.BuildResult = tetradic.build(
    Path("data.csv"), knowledge=known, alpha=[0.01, 0.05], jobs=2, cancel=threading.Event()
)
parents: tuple[str, ...] = found.graph.parents("b")
tetradic.build(np.zeros((9, 2)), search="boss", penalty=2, drop=["id"], an_outside_option="min")
tetradic.build(pl.DataFrame(), knowledge="known.txt", progress=print)

fitted: tetradic.EstimateResult = tetradic.estimate("data.csv", graph=found)
slopes: list[float] = [row.estimate for row in fitted.parameters if row.op == "~"]
low: float | None = tetradic.effect("data.csv", found.graph, cause="a", outcome="b").effects[0].low
separated: bool = tetradic.dsep(found, x="a", y="b").separated
count: int = len(tetradic.dsep(found).independencies)
model: tetradic.Model = tetradic.makemodel(variables=5, seed=1).model
tetradic.write(tetradic.monte(model=model, n=10), "sample.csv")
clusters: list[list[str]] = tetradic.cluster("items.csv").clusters
