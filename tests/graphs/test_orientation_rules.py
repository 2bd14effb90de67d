"""For each orientation rule, a graph whose class cannot be found without it."""

import pytest

import tetradic
from tests.graphs.truth import graph_of, true_poipg
from tests.support.brute import true_pattern
from tetradic import Graph, Knowledge

MEEK = {
    1: ("ac bc cd", ""),
    2: ("ac bc cd ad", ""),
    3: ("ab ac ad bd cd", ""),
    4: ("ac ad ab cd db", "cd db"),
}
ZHANG = {
    1: "a c, b c, c d",
    2: "a c, d a, b c, b d, d c, e c, e d",
    3: "a b, a d, d b, e b, d e",
    4: "a b, a c, c b, d c",
    8: "b a, a c, e a, f a, d b, d c, e c, f c, g c, d g, e f, L e, g f, L g",
    9: "b a, c a, d b, c d",
    10: "c a, d a, e a, c b, b d, e b, c d, c e",
}


@pytest.mark.parametrize("rule", MEEK)
def test_meeks_rules(rule):
    arrows, required = ([tuple(pair) for pair in text.split()] for text in MEEK[rule])
    dag, knowledge = Graph(edges=arrows), Knowledge(required=required)
    truth = true_pattern(dag.nodes, arrows, required=required)
    assert tetradic.build(dag, knowledge=knowledge).graph == truth
    assert tetradic.equivalent(dag, knowledge=knowledge).graph == truth


@pytest.mark.parametrize("rule", ZHANG)
def test_zhangs_rules(rule):
    dag = graph_of(ZHANG[rule], "L" * ("L" in ZHANG[rule]))
    assert tetradic.build(dag, latents=True).graph == true_poipg(dag)


def test_modified_pc_points_an_edge_along_a_directed_path():
    """Rule 1 gives c --> d --> e. Only that path directs the edge between c and e."""
    dag = graph_of("a c, b c, c d, d e, c e, a e, b e, f d")
    found = tetradic.build(dag, heuristic=True).graph
    assert [edge.connector[-1] for edge in found.edges if (edge.a, edge.b) == ("c", "e")] == [">"]
