"""FCI under selection, with the oracle and on samples."""

import numpy as np
import pytest

import tetradic
from tests.graphs.test_selection import CASES, SQUARE, selected_dag, true_poipg
from tests.support.cli import run
from tetradic import Graph, InputError, Knowledge


@pytest.mark.parametrize("dag", CASES)
def test_with_the_oracle_it_finds_what_all_equivalent_graphs_share(dag):
    found = tetradic.build(dag, selection=True)
    assert found.graph == true_poipg(dag)
    assert not found.contested


@pytest.mark.parametrize("seed", range(20))
def test_with_the_oracle_it_finds_the_poipg_of_larger_graphs(seed):
    dag = selected_dag(seed, 8)
    assert tetradic.build(dag, selection=True).graph == tetradic.equivalent(dag).graph


def test_a_selected_sample_gives_undirected_edges_and_no_causal_claim():
    rng = np.random.default_rng(0)
    a, b, c, d, noise = rng.standard_normal((5, 40_000))
    gaps = (a - b) ** 2 + (b - c) ** 2 + (c - d) ** 2 + (d - a) ** 2
    kept = rng.random(len(a)) < np.exp(-gaps / 2)  # which leaves them jointly normal
    table = tetradic.Table.continuous("abcde", np.column_stack([a, b, c, d, a + noise])[kept])
    found = tetradic.build(table, selection=True, alpha=1e-4)
    assert found.graph == true_poipg(SQUARE)
    assert not found.directed_paths
    assert "a --- b   Both bear on the selection." in str(found)


@pytest.mark.parametrize("seed", range(10))
def test_conflicting_tests_still_give_the_poipg_of_some_graph(seed):
    model = tetradic.makemodel(variables=12, degree=4, seed=seed)
    data = tetradic.monte(model, n=80, seed=seed).data
    found = tetradic.build(data, selection=True, alpha=0.1).graph
    assert tetradic.equivalent(tetradic.equivalent(found, pick=True).picked).graph == found
    assert tetradic.build(data.select(data.names[::-1]), selection=True, alpha=0.1).graph == found


def test_knowledge_is_refused():
    with pytest.raises(InputError, match="selected sample"):
        tetradic.build(SQUARE, Knowledge(tiers=["a", "b"]), selection=True)


def test_selection_is_drawn_and_reads_back_from_dot(tmp_path):
    tetradic.write(SQUARE, tmp_path / "dag.g")
    run("build", tmp_path / "dag.g", "--selection", "-o", tmp_path / "found.svg")
    assert "selection" in (tmp_path / "found.svg").read_text()
    for graph in SQUARE, true_poipg(SQUARE), Graph(edges=[("a", "o-o", "b")], selection=True):
        tetradic.write(graph, tmp_path / "g.dot")
        back = tetradic.read(tmp_path / "g.dot").graph
        assert (back, back.selection) == (graph, graph.selection)
