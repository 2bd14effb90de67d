"""Makemodel's draws and options."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError
from tetradic.models.linear import Normal, Uniform
from tetradic.models.simulation.random_models import random_dag

GRAPH = EXAMPLES / "makemod.g"


def test_given_coefficients_are_kept_and_the_rest_drawn():
    graph = Graph(edges=[("a", "b"), ("b", "c")], coefficients={("a", "b"): -7.25})
    model = tetradic.makemodel(graph, seed=0).model
    assert model.graph.coefficients["a", "b"] == -7.25
    assert 0.5 <= model.graph.coefficients["b", "c"] <= 1.5
    assert set(model.errors) == {Normal(0, 1)}


def test_coefficients_are_uniform_on_the_range_with_the_share_negative():
    result = tetradic.makemodel(variables=1000, degree=4, low=0.1, high=0.9, negative=0.3, seed=1)
    values = np.array(list(result.graph.coefficients.values()))
    assert len(values) == 2000
    assert stats.kstest(abs(values), "uniform", (0.1, 0.8)).pvalue > 0.01
    assert stats.binomtest(int((values < 0).sum()), 2000, 0.3).pvalue > 0.01


def test_random_dags_favour_no_pair_and_no_direction():
    rng = np.random.default_rng(0)
    dags = [random_dag(5, 2, 0, rng) for _ in range(1000)]
    assert {(dag.kind, len(set(dag.edges))) for dag in dags} == {("dag", 5)}
    counts = Counter(edge for dag in dags for edge in dag.edges)
    assert len(counts) == 20
    assert stats.chisquare(list(counts.values())).pvalue > 0.01


def test_hidden_variables_are_common_causes():
    graph = tetradic.makemodel(variables=30, hidden=3, degree=3, seed=2).graph
    assert len(graph.measured) == 30
    assert [len(graph.children(latent)) > 1 for latent in graph.latents] == [True] * 3


def test_errors_of_the_manuals_session(tmp_path):
    errors = "x1=uniform:0:1,y=Uniform:-5:5,normal:2:4"
    run("makemodel", GRAPH, "--errors", errors, "-o", tmp_path / "m.lm")
    model = tetradic.read(tmp_path / "m.lm").model
    assert model.errors == (Uniform(0, 1), Normal(2, 4), Uniform(-5, 5), Normal(2, 4))
    changed = tetradic.makemodel(model, errors={"y": ("normal", 0, 9)}).model
    assert changed.errors == (Uniform(0, 1), Normal(2, 4), Normal(0, 9), Normal(2, 4))
    assert changed.graph.coefficients == model.graph.coefficients


def test_categories_values_and_the_uniform_template(tmp_path):
    options = "--categories", "y=4", "--values", "x2=2:0:4,x3=low:high"
    run("makemodel", GRAPH, *options, "--tables", "uniform", "-o", tmp_path / "m.bn")
    model = tetradic.read(tmp_path / "m.bn").model
    assert model.levels == ((0, 1), (2, 0, 4), (0, 1, 2, 3), ("low", "high"))
    assert model.tables[2].tolist() == np.full((3, 2, 4), 0.25).tolist()
    drawn = tetradic.makemodel(GRAPH, categories=3, values={"x2": [2, 0]}, seed=0).model
    assert drawn.tables[2].shape == (2, 3, 3)
    assert len(np.unique(drawn.tables[2])) == 18


@pytest.mark.parametrize("kind", ["linear", "bayes"])
def test_the_printed_model_is_a_file_and_its_seed_repeats_it(tmp_path, kind):
    (path := tmp_path / "model.txt").write_text(
        text := run("makemodel", GRAPH, "--kind", kind).stdout
    )
    again = run_json("makemodel", GRAPH, "--kind", kind, "--seed", text.split()[2])
    assert tetradic.read(path).model.to_dict().items() <= again.items()


def test_the_ending_picks_a_bayes_network(tmp_path):
    run("makemodel", GRAPH, "-o", tmp_path / "m.bif")
    assert tetradic.read(tmp_path / "m.bif").model.kind == "bayes"


@pytest.mark.parametrize("kind", ["linear", "bayes"])
def test_the_order_of_declaration_changes_neither_model_nor_data(kind):
    edges = [("a", "c"), ("b", "c"), ("c", "d"), ("a", "d")]
    tables = [
        tetradic.monte(tetradic.makemodel(Graph(nodes, edges), kind=kind, seed=3), seed=4).data
        for nodes in ("abcd", "dbca")
    ]
    assert (tables[0].values == tables[1].select("abcd").values).all()


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ([], {}, "no graph or model"),
        ([GRAPH], {"degree": 3}, "for a random DAG"),
        ([], {"variables": 4, "degree": 4}, "at most 3"),
        ([], {"variables": 10**9}, "at most 100000 variables"),
        ([], {"variables": 60, "degree": 50, "kind": "bayes"}, "fewer parents"),
        ([GRAPH], {"low": 2}, "at least low"),
        ([GRAPH], {"kind": "bayes", "low": 1}, "'low' does not apply"),
        ([GRAPH], {"errors": "x9=normal:0:1"}, "unknown variable 'x9'"),
        ([GRAPH], {"errors": "normal:0"}, "normal:MEAN:VARIANCE"),
        ([GRAPH], {"errors": "normal:0:-1"}, "negative variance"),
        ([GRAPH], {"values": ["x2=2", "0", "4"]}, "Write colons"),
        ([GRAPH], {"values": "x2=1:1"}, "different values"),
        ([GRAPH], {"categories": 1}, "from 2 to"),
        ([Graph(edges=[("a", "b"), ("b", "a")])], {}, "cycle"),
        ([Graph(edges=[("a", "---", "b")])], {}, "Direct it"),
        ([Graph(edges=[("a", "<->", "b")])], {}, "latent parent"),
    ],
)
def test_bad_requests_are_refused(inputs, options, message):
    with pytest.raises(InputError, match=message):
        tetradic.makemodel(*inputs, **options)
