"""The adjacency search against a textbook PC-stable, and how conflicts are settled."""

from itertools import combinations, permutations

import attrs
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.independence.test_values import fisher_p
from tests.pc.running import pc
from tests.support.cli import run
from tests.support.simulate import linear_data
from tetradic import Facts, Graph, IndependenceTest, one_at_a_time


def textbook(data, alpha, depth):
    size = data.shape[1]
    adjacent = set(permutations(range(size), 2))
    for k in range(min(depth, size - 2) + 1):
        pools = [[z for z in range(size) if (x, z) in adjacent] for x in range(size)]
        for x, y in list(adjacent):
            subsets = combinations(set(pools[x]) - {y}, k)
            if any(fisher_p(data[:, [x, y, *given]]) > alpha for given in subsets):
                adjacent -= {(x, y), (y, x)}
    return {frozenset(pair) for pair in adjacent}


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 1, 9]))
def test_adjacencies_are_those_of_pc_stable(seed, depth):
    data, _ = linear_data(9, 4, seed, rows=500)
    graph = pc(data, alpha=0.1, depth=depth).graph
    assert set(map(frozenset, graph.pairs.tolist())) == textbook(data, 0.1, depth)


@attrs.frozen
class Listed(IndependenceTest):
    """Looks up keys such as 'ac|b'. Anything else is dependent."""

    accepts = ("facts",)
    table: dict

    def bind(self, data):
        def pvalue(x, y, given):
            pair, rest = ("".join(sorted(data.names[v] for v in vs)) for vs in ((x, y), given))
            return self.table.get(f"{pair}|{rest}", 0.0)

        return one_at_a_time(pvalue)


def build(nodes, table, **options):
    return pc(Facts(list(nodes)), test=Listed(table), **options)


def test_the_set_with_the_highest_p_decides_a_collider():
    assert str(build("abc", {"ac|": 0.06, "ac|b": 0.9}).graph) == "a --- b\nb --- c"
    assert str(build("abc", {"ac|": 0.9, "ac|b": 0.06}).graph) == "a --> b\nc --> b"


def test_the_weightier_of_two_conflicting_colliders_wins():
    table = {"ac|": 0.5, "bd|": 0.5, "ad|": 0.5}
    left = build("abcd", table | {"ac|b": 1e-9, "bd|c": 0.01})
    assert str(left.graph) == "a --> b\nc --> b\nc --- d"
    assert left.contested == (("c", "-->", "b"),)
    assert "c --> b #" in str(left)
    right = build("abcd", table | {"ac|b": 0.01, "bd|c": 1e-9})
    assert str(right.graph) == "a --- b\nb --> c\nd --> c"


def test_conflicts_can_be_shown_as_double_headed(tmp_path):
    (path := tmp_path / "hidden.g").write_text("/graph\na b\nT b\nT c\nd c\n")
    text = run("build", path, "--test", "oracle", "--conflicts", "double-headed").stdout
    assert "a --> b\nb <-> c #\nd --> c" in text


def test_a_chordless_cycle_of_non_colliders_gets_its_weakest_collider():
    table = {"ac|bd": 0.9, "bd|ac": 0.9, "ac|b": 0.04}  # so d is the least sure non-collider
    result = build("abcd", table)
    assert result.graph == Graph(
        edges=[("a", "d"), ("c", "d"), ("a", "---", "b"), ("b", "---", "c")]
    )
    assert set(result.contested) == {("a", "-->", "d"), ("c", "-->", "d")}


def test_listed_facts_from_a_file(tmp_path):
    (path := tmp_path / "facts.dat").write_text("/independence\na b c d\na b\na d | c\nb d | c\n")
    result = pc(path)
    assert result.settings["test"] == "facts"
    assert str(result.graph) == "a --> c\nb --> c\nc --> d"


def test_more_variables_than_rows_and_extreme_units():
    data, _ = linear_data(40, 2, 0, rows=25)
    scales = 10.0 ** np.random.default_rng(0).integers(-29, 29, 40)
    assert pc(data).graph == pc(data * scales).graph
