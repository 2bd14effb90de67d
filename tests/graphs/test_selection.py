"""Separation and equivalence in selected samples, against their definitions."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import tetradic
from tests.graphs.truth import digraph, graph_of, separated
from tetradic import Graph, InputError, Knowledge
from tetradic.graph.equivalence.path_claims import path_claims
from tetradic.graph.marks import ARROW, CIRCLE, SPELLINGS, TAIL

SQUARE = Graph(
    edges=[(end, a + b) for a, b in ("ab", "bc", "cd", "da") for end in (a, b)] + [("a", "e")],
    selected=["ab", "bc", "cd", "da"],
)


def selected_dag(seed, size=5):
    """Some pairs have an edge, some a latent cause, and some an effect that is selected on."""
    rng, edges, roles = np.random.default_rng(seed), [], {"L": [], "S": []}
    names = [f"x{i}" for i in range(size)]
    for a, b in combinations(rng.permutation(names).tolist(), 2):
        role = rng.choice(["", "edge", "L", "S"], p=[0.55, 0.2, 0.07, 0.18])
        if role == "edge":
            edges.append((a, b))
        elif role:
            roles[role].append(node := f"{role}{a}{b}")
            edges += [(node, end) if role == "L" else (end, node) for end in (a, b)]
    return Graph(names, edges, roles["L"], selected=roles["S"] or ["S"])


def questions(names):
    for x, y in combinations(names, 2):
        others = [z for z in names if z not in (x, y)]
        for size in range(len(others) + 1):
            yield from ((x, y, given) for given in combinations(others, size))


def facts(dag, names):
    parents = {v: list(own) for v, own in digraph(dag).pred.items()}
    return {
        (x, y, z) for x, y, z in questions(names) if separated(parents, x, y, (*z, *dag.selected))
    }


def is_ancestral(marks):
    """No arrowhead meets an undirected edge, or points at an ancestor of its other end."""
    heads = {b for (_, b), mark in marks.items() if mark == ARROW}
    if any(mark == TAIL == marks[b, a] and b in heads for (a, b), mark in marks.items()):
        return False
    below = {(b, a) for (a, b), mark in marks.items() if mark == TAIL and marks[b, a] == ARROW}
    while more := {(a, d) for a, b in below for c, d in below if b == c} - below:
        below |= more
    return not any(a == b or marks.get((b, a)) == ARROW for a, b in below)


def dag_of(names, marks):
    """A latent for each double-headed edge, and a selected effect for each undirected one."""
    edges, selected = [], []
    for (a, b), mark in marks.items():
        if mark == TAIL == marks[b, a]:
            selected.append(node := f"S{sorted((a, b))}")
            edges.append((a, node))
        elif mark == ARROW:
            edges.append((a, "-->" if marks[b, a] == TAIL else "<->", b))
    return Graph(names, edges, selected=selected)


@cache
def true_poipg(dag):
    """The marks shared by all ancestral graphs with the same separations, by trying every one."""
    names, known = dag.measured, facts(dag, dag.measured)
    apart = {(x, y): z for x, y, z in sorted(known)}
    pairs = [pair for pair in combinations(names, 2) if pair not in apart]

    def members(marks, left):
        for (x, z), given in apart.items():
            for y in names:
                joined = (x, y) in marks and (z, y) in marks
                if joined and (marks[x, y] == ARROW == marks[z, y]) == (y in given):
                    return
        if not is_ancestral(marks):
            return
        if not left:
            yield from [marks] if facts(dag_of(names, marks), names) == known else []
            return
        (a, b), *rest = left
        for at_a, at_b in product((TAIL, ARROW), repeat=2):
            yield from members(marks | {(b, a): at_a, (a, b): at_b}, rest)

    found = list(members({}, pairs))
    shared = {e: m if all(g[e] == m for g in found) else CIRCLE for e, m in found[0].items()}
    return Graph(names, [(a, SPELLINGS[shared[b, a], shared[a, b]], b) for a, b in pairs])


SPARSE = [dag for dag in map(selected_dag, range(60)) if len(dag.pairs) <= 7][:30]
CASES = [SQUARE, *SPARSE]


@pytest.mark.parametrize("dag", CASES)
def test_the_poipg_has_the_marks_that_all_equivalent_graphs_share(dag):
    found = tetradic.equivalent(dag).graph
    assert found == true_poipg(dag)
    assert found.selection
    for cause, effect in path_claims(found).directed_paths:
        assert cause in dag.ancestors(effect)


@pytest.mark.parametrize("dag", CASES[:12])
def test_a_dag_and_its_poipg_separate_what_the_selected_sample_does(dag):
    known, poipg = facts(dag, dag.measured), tetradic.equivalent(dag).graph
    for graph in dag, poipg, tetradic.equivalent(poipg, pick=True).picked:
        asked = questions(dag.measured)
        assert {q for q in asked if tetradic.dsep(graph, x=q[0], y=q[1], given=q[2])} == known
        listed = set(tetradic.dsep(graph).independencies)
        assert listed <= known
        assert {fact[:2] for fact in listed} == {fact[:2] for fact in known}


def test_a_chordless_cycle_is_put_down_to_selection():
    expected = graph_of("a --- b, b --- c, c --- d, d --- a, e o-- a")
    assert tetradic.equivalent(SQUARE).graph == expected


@pytest.mark.parametrize("ending", [".g", ".json", ".dagitty", ".tetrad", ".adj"])
def test_marks_of_selection_read_back(tmp_path, ending):
    tetradic.write(graph := tetradic.equivalent(SQUARE).graph, path := tmp_path / f"g{ending}")
    assert tetradic.read(path).graph == graph
    assert tetradic.read(path).graph.selection


def test_a_graph_says_that_it_allows_for_selection_where_no_mark_does(tmp_path):
    graph = tetradic.equivalent(Graph(edges=["xs", "ys"], selected="s")).graph
    assert graph == graph_of("x o-o y")
    for ending in ".g", ".json", ".tetrad":
        tetradic.write(graph, path := tmp_path / f"g{ending}")
        assert tetradic.read(path).graph.selection
    for ending in ".adj", ".dagitty":
        with pytest.raises(InputError, match="allows for selection"):
            tetradic.write(graph, tmp_path / f"g{ending}")


def test_knowledge_is_refused_under_selection():
    with pytest.raises(InputError, match="selected sample"):
        tetradic.equivalent(SQUARE, Knowledge(tiers=["a", "b"]))


def test_an_effect_that_selection_biases_is_not_identified():
    question = {"cause": "x", "outcome": "y"}
    assert not tetradic.effect("dag { s [selected] x -> y -> s <- x }", **question).identified
    assert tetradic.effect("dag { s [selected] s <- x -> y }", **question).identified
    poipg = graph_of("a o-> x, b o-> x, x --> y").evolve(selection=True)
    assert tetradic.effect(poipg.evolve(selection=False), **question).identified
    assert not tetradic.effect(poipg, **question).identified
