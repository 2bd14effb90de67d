"""Edge frequencies over resamples, and edges over significance levels."""

import attrs
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tests.support.simulate import linear_data, names
from tetradic import Covariance, Graph, InputError, Knowledge, Search, Table
from tetradic.commands.stability import Bootstrap
from tetradic.data.subsamples import halver


def test_frequencies_by_hand():
    edges = [[("a", "b")], [("b", "a")], [("b", "a"), ("c", "o->", "a")], []]
    found = Graph("abc", [("b", "a"), ("b", "---", "c")])
    graphs = [np.hstack([g.pairs, g.marks]) for g in (Graph("abc", e) for e in edges)]
    result = Bootstrap.of(found, "abc", graphs, "subsampling", 10)
    assert [result.frequency("a", "b", c) for c in (None, "-->", "<--")] == [0.75, 0.25, 0.5]
    assert (result.frequency("b", "c"), result.frequency("c", "a", "o->")) == (0, 0.25)
    assert result.to_dict()["pairs"][2] == {
        "x": "a", "y": "c", "found": None, "adjacent": 0.25,
        "edges": [{"edge": ["c", "o->", "a"], "frequency": 0.25}],
    }  # fmt: skip
    assert "b --> a    0.50  0.25  0.00     0.25" in str(result)


@pytest.mark.parametrize("from_matrix", [False, True])
def test_absent_edges_come_at_the_significance_level(from_matrix):
    """Drawn with replacement, they would come at 2Φ(−1.96/√2) = 17%."""
    rng, frequencies = np.random.default_rng(0), []
    for _ in range(10):
        data = rng.standard_normal((400, 15))
        source = Covariance(names(15), np.cov(data.T), 400) if from_matrix else data
        result = tetradic.build(source, alpha=0.05, depth=0, bootstrap=20).bootstrap
        frequencies.append(sum(pair.adjacent for pair in result.pairs) / 105)
    assert np.mean(frequencies) == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("search", ["pc", "ges", "fci"])
def test_true_edges_are_frequent_and_absent_ones_rare(search):
    data, dag = linear_data(15, 2, seed=1)
    result = tetradic.build(data, search=search, bootstrap=20).bootstrap
    present = sum(result.frequency(a, b) for a, _, b in dag.edges)
    assert present / len(dag.edges) > 0.9
    assert (sum(pair.adjacent for pair in result.pairs) - present) / (105 - len(dag.edges)) < 0.03


@pytest.mark.parametrize(("rows", "size"), [(60, 3), (12, 8), (10, 14)])
def test_halves_of_a_matrix_are_distributed_as_halves_of_normal_rows(rows, size):
    rng = np.random.default_rng(2)
    ours, theirs = [], []
    for _ in range(1000):
        data = rng.standard_normal((rows, size)) @ np.triu(np.ones((size, size)))
        whole = np.cov(data.T)
        ours.append((halver(Covariance(names(size), whole, rows))(rng).matrix - whole)[1, :2])
        theirs.append((np.cov(data[: rows // 2].T) - whole)[1, :2])
    assert stats.ks_2samp(ours, theirs).pvalue.min() > 0.01


def test_a_matrixs_frequencies_ignore_the_order_of_its_columns():
    matrix = tetradic.read(EXAMPLES / "pub.dat").data
    one, other = (
        tetradic.build(data, bootstrap=30).bootstrap
        for data in (matrix, matrix.select(matrix.names[::-1]))
    )
    for pair in one.pairs:
        for connector, frequency in pair.connectors.items():
            assert other.frequency(pair.x, pair.y, connector) == frequency


def test_counts_are_resampled_by_case_not_by_row():
    codes = np.array([[0, 0, 1, 1], [0, 1, 0, 1]], np.int16)
    table = Table.discrete("ab", [(0, 1)] * 2, codes)
    counts = attrs.evolve(table, weights=np.array([400.0, 100, 100, 400]))
    result = tetradic.build(counts, bootstrap=20).bootstrap
    assert (result.cases, result.frequency("a", "b")) == (500, 1)


@pytest.mark.parametrize("options", [{}, {"search": "boss"}, {"latents": True}])
@pytest.mark.parametrize("kind", ["continuous", "discrete", "mixed"])
def test_a_column_that_a_resample_leaves_constant_gets_no_edges(kind, options):
    data = np.random.default_rng(3).standard_normal((300, 2)) @ [[1, 1], [0, 0.5]]
    data = data > 0 if kind == "discrete" else data
    frame = pd.DataFrame(data, columns=["a", "b"])
    for name, row in (("rare", 0), ("rarer", 1)):
        usual, odd = (0.1, 0.7) if kind == "continuous" else ("no", "yes")
        frame[name] = np.where(np.arange(300) == row, odd, usual)
    result = tetradic.build(frame, Knowledge(tiers=["a", "b"]), bootstrap=20, **options)
    assert result.bootstrap.resamples == 20
    assert (result.bootstrap.frequency("a", "b"), result.bootstrap.frequency("rare", "rarer")) == (
        1,
        0,
    )


def test_missing_values():
    data, dag = linear_data(6, 2, seed=4)
    data[np.random.default_rng(0).random(data.shape) < 0.05] = np.nan
    result = tetradic.build(data, bootstrap=10).bootstrap
    assert np.mean([result.frequency(a, b) for a, _, b in dag.edges]) > 0.9


def test_failed_resamples_are_counted_and_left_out():
    data = linear_data(3, 1, seed=5, rows=50)[0]

    @attrs.frozen
    class Fussy(Search):
        def run(self, problem):
            if problem.data.values[0, 0] != data[0, 0]:
                raise InputError("the first row is gone.")
            return Graph(problem.names)

    result = tetradic.build(data, search=Fussy(), bootstrap=40)
    assert 10 < result.bootstrap.resamples < 30
    assert f"{40 - result.bootstrap.resamples} of 40 resamples failed" in result.warnings[-1]


def test_facts_cannot_be_resampled():
    with pytest.raises(InputError, match="needs a table or a covariance matrix"):
        tetradic.build(EXAMPLES / "makemod.g", bootstrap=5)


def test_command_line_gives_frequencies_beside_the_full_graph():
    result = run_json("build", EXAMPLES / "build.dat", "--bootstrap", 20)
    pairs = result["bootstrap"]["pairs"]
    assert [pair["found"] for pair in pairs[:6]] == result["graph"]["edges"]
    assert [pair["adjacent"] for pair in pairs[:6]] == [1] * 6
    assert "20 resamples of 1000" in run("build", EXAMPLES / "build.dat", "--bootstrap", 20).stdout


def test_several_alphas_show_what_survives():
    """In the manual, pre --> pubs joins the nine edges at .10."""
    result = run_json("build", EXAMPLES / "pub.dat", "--alpha", "0.05,0.1")["alphas"]
    assert [len(graph["edges"]) for graph in result["graphs"]] == [9, 10]
    assert len(result["adjacent"]) == 9 and ["pre", "pubs"] not in result["adjacent"]
    assert ["ab", "-->", "gpq"] in result["surviving"]
    assert "Survives all" in run("build", EXAMPLES / "pub.dat", "--alpha", "0.05,0.1").stdout
