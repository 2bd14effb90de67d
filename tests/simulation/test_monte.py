"""Monte's data follow the model, whatever the threads and the form."""

import tracemalloc
from collections import Counter
from itertools import product

import attrs
import numpy as np
import pytest
from scipy import stats

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, real
from tetradic import Graph, InputError
from tetradic.commands.monte import steps as _monte
from tetradic.models.bayes import BayesNetwork
from tetradic.models.linear import LinearModel, Normal, Uniform
from tetradic.running import kernels

COEFFICIENTS = {("T", "x"): 2.0, ("T", "y"): -1.0, ("x", "y"): 0.5}
LINEAR = LinearModel(
    Graph("Txy", COEFFICIENTS, ["T"], COEFFICIENTS), (Normal(1, 1), Uniform(0, 6), Normal(-1, 4))
)
# x = 2T + e has variance 4 + 3, and y = −T + x/2 + e' = e/2 + e' has 3/4 + 4.
MEANS, COVARIANCE = [5, 0.5], [[7, 1.5], [1.5, 4.75]]

PRIOR, MIDDLE = np.array([0.3, 0.7]), np.array([[0.1, 0.0, 0.9], [0.5, 0.5, 0.0]])
LAST = np.random.default_rng(0).dirichlet([2, 2], (3, 2))
NETWORK = BayesNetwork(
    ("c", "b", "T"),
    (("no", "yes"), (2, 0, 4), (0, 1)),
    ((1, 2), (2,), ()),
    (LAST, MIDDLE, PRIOR),
    ("T",),
)


def test_linear_rows_have_the_models_moments_and_hide_latents():
    table = tetradic.monte(LINEAR, n=400_000, seed=0).data
    assert table.names == ("x", "y")
    assert table.numbers.mean(axis=0) == pytest.approx(MEANS, abs=0.015)
    assert np.cov(table.numbers.T) == pytest.approx(np.array(COVARIANCE), abs=0.04)


def test_population_matrices_are_exact():
    exact = tetradic.monte(LINEAR, population=True, n=50).data
    assert (exact.n, exact.matrix.tolist()) == (50, COVARIANCE)
    scaled = tetradic.monte(LINEAR, population=True, form="correlation").data
    assert scaled.matrix[0].tolist() == pytest.approx([1, 1.5 / np.sqrt(7 * 4.75)])


def test_errors_have_their_distributions():
    model = LinearModel(Graph("ab"), (Uniform(-5, 3), Normal(2, 9)))
    a, b = tetradic.monte(model, n=20_000, seed=1).data.numbers.T
    assert stats.kstest(a, "uniform", (-5, 8)).pvalue > 0.01
    assert stats.kstest(b, stats.norm(2, 3).cdf).pvalue > 0.01


def test_correlated_errors_and_feedback():
    weights, noise = np.array([[0, 0.5], [0.4, 0]]), np.array([[1, -0.6], [-0.6, 2]])
    model = LinearModel.from_matrices("ab", weights, noise)
    a, b = tetradic.monte(model, n=200_000, seed=2).data.numbers.T
    assert np.cov([a - 0.4 * b, b - 0.5 * a]) == pytest.approx(noise, abs=0.02)
    with pytest.raises(InputError, match="too large for their variances"):
        tetradic.monte(LinearModel.from_matrices("ab", weights, np.array([[1, 2], [2, 1]])))


def test_an_intervention_cuts_the_causes():
    x, y = tetradic.monte(LINEAR, n=100_000, do="x=10", seed=3).data.numbers.T
    assert set(x) == {10}
    assert (y.mean(), y.var()) == pytest.approx((-1 + 5 - 1, 1 + 4), abs=0.06)
    c, b = tetradic.monte(NETWORK, n=100_000, do={"b": 4}, seed=3).data.values.T
    assert set(b) == {4}
    assert c.mean() == pytest.approx(PRIOR @ LAST[2, :, 1], abs=0.005)


def test_discrete_rows_fit_the_joint_distribution_at_the_nominal_rate():
    joint = np.einsum("t,tb,btc->cb", PRIOR, MIDDLE, LAST).ravel()
    p = []
    for seed in range(200):
        c, b = tetradic.monte(NETWORK, n=2000, seed=seed).data.codes
        p.append(stats.chisquare(np.bincount(3 * c + b, minlength=6), 2000 * joint).pvalue)
    assert stats.kstest(p, "uniform").pvalue > 0.01


def test_impossible_values_are_never_drawn():
    seen = tetradic.monte(attrs.evolve(NETWORK, latents=()), n=10**6, seed=0)
    _, b, t = seen.data.codes
    assert set(np.unique(2 * b + t)) == {2 * b + t for t, b in np.argwhere(MIDDLE)}


def test_alarm_marginals_match_exact_inference():
    pyagrum = pytest.importorskip("pyagrum")
    inference = pyagrum.LazyPropagation(pyagrum.loadBN(str(real("alarm.bif"))))
    inference.setNumberOfThreads(1)
    table = tetradic.monte(real("alarm.bif"), n=200_000, seed=5).data
    for name, codes in zip(table.names, table.codes, strict=True):
        exact = inference.posterior(name).tolist()
        assert np.bincount(codes) / table.n == pytest.approx(exact, abs=0.005)


@pytest.mark.parametrize("model", [LINEAR, NETWORK])
def test_a_seed_gives_the_same_rows_whatever_the_jobs(model):
    one, three = (tetradic.monte(model, n=600_000, seed=6, jobs=j).data.values for j in (1, 3))
    assert (one == three).all()
    assert (one != tetradic.monte(model, n=600_000, seed=7).data.values).any()


def test_interpreted_and_compiled_sampling_agree(monkeypatch):
    drawn = []
    for budget in (float("inf"), -1):
        monkeypatch.setattr(kernels, "_BUDGET", budget)
        drawn.append(tetradic.monte(NETWORK, n=501, seed=8).data.codes.tolist())
    assert drawn[0] == drawn[1]


def test_the_seed_used_is_reported(tmp_path):
    tetradic.write(LINEAR, path := tmp_path / "model.lm")
    first = run("monte", path, "--n", 5)
    seed = first.stderr.split("Seed: ")[1].split()[0]
    assert run("monte", path, "--n", 5, "--seed", seed).stdout == first.stdout
    rows = [list(map(float, line.split(","))) for line in first.stdout.splitlines()[1:]]
    assert run_json("monte", path, "--n", 5, "--seed", seed)["data"]["rows"] == rows
    result = tetradic.monte(LINEAR, n=5)
    assert str(tetradic.monte(LINEAR, n=5, seed=result.settings["seed"])) == str(result)


def test_summaries_are_those_of_the_same_rows():
    options = {"n": 1_500_000, "seed": 9}
    rows = tetradic.monte(LINEAR, **options).data.numbers.T
    for form, expected in {"covariance": np.cov(rows), "correlation": np.corrcoef(rows)}.items():
        assert tetradic.monte(LINEAR, form=form, **options).data.matrix == pytest.approx(expected)
    c, b = tetradic.monte(NETWORK, **options).data.codes
    counts = tetradic.monte(NETWORK, form="counts", **options).data
    assert counts.codes.T.tolist() == list(map(list, product(range(2), range(3))))
    assert counts.weights.tolist() == np.bincount(3 * c + b).tolist()


def test_counts_of_many_variables():
    model = tetradic.makemodel(variables=70, kind="bayes", seed=0).model
    model = model.intervened(dict.fromkeys(model.names[5:], 1))
    rows, counts = (tetradic.monte(model, form=form, seed=0).data for form in ("raw", "counts"))
    cells = dict(zip(map(tuple, counts.codes.T), counts.weights, strict=True))
    assert cells == Counter(map(tuple, rows.codes.T))


@pytest.mark.parametrize("ending", [".csv", ".parquet", ".dat"])
def test_streamed_rows_equal_held_ones(tmp_path, monkeypatch, ending):
    model = tetradic.makemodel(variables=600, kind="bayes", tables="uniform", seed=0)
    held = tetradic.monte(model, n=4200, seed=1).data
    monkeypatch.setattr(_monte, "MOST_BYTES_HELD", 0)
    result = tetradic.monte(model, n=4200, seed=1)
    tetradic.write(result, path := tmp_path / f"rows{ending}")
    column = tetradic.read(path).data.column("x600")
    assert getattr(column, "codes", column).tolist() == held.codes[-1].tolist()
    assert "table" not in vars(result.data)
    with pytest.raises(InputError, match="Save them with -o"):
        str(result)


def test_many_rows_are_never_in_memory_at_once():
    tracemalloc.start()
    try:
        result = tetradic.monte(NETWORK, n=40_000_000, seed=0)
        assert sum(block.rows for block in result.data.blocks()) == 40_000_000
        assert tracemalloc.get_traced_memory()[1] < result.data.nbytes / 3
    finally:
        tracemalloc.stop()


def test_build_recovers_the_model_from_its_data():
    model = tetradic.makemodel(EXAMPLES / "makemod.g", seed=0)
    for options in ({"population": True}, {"n": 5000, "seed": 0}):
        found = tetradic.build(tetradic.monte(model, **options), alpha=0.001).graph
        assert found == Graph(edges=[("x1", "---", "x2"), ("x2", "y"), ("x3", "y")])


def test_a_dynamic_model_gives_one_series():
    model = LinearModel.from_matrices(["x", "x_lag1"], np.array([[0, 0], [0.8, 0]]), np.eye(2))
    (x,) = tetradic.monte(model, n=20_000, seed=0).data.numbers.T
    assert np.corrcoef(x[1:], x[:-1])[0, 1] == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (EXAMPLES / "makemod.g", {}, "Make one with makemodel"),
        (LINEAR, {"form": "counts"}, "need a Bayes network"),
        (NETWORK, {"population": True}, "of a linear model"),
        (LINEAR, {"do": "z=1"}, "unknown variable 'z'"),
        (LINEAR, {"do": "x=high"}, "set to a number"),
        (NETWORK, {"do": "c=yess"}, "Did you mean 'yes'"),
        (LINEAR, {"do": "x=0.1", "form": "correlation"}, "'x' is constant"),
        (LINEAR, {"n": 0}, "1 or more"),
    ],
)
def test_bad_requests_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        tetradic.monte(model, **options)
