"""TETRAD's sections, and the files of modern Tetrad."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tetradic
from tests.data.samples import DISCRETE, contents, prepared, unchecked
from tests.support.paths import real
from tetradic import Graph, InputError, Table
from tetradic_plugins.tetrad_formats.sections import cellcount, continuousraw, raw

TRICKY = ["NA", "*", "1", "True", "<", ":", "continuous", "/raw", "a:b", "{", "#", " ", "```", "Å"]
WORDS = st.text(max_size=4) | st.sampled_from(TRICKY)
LEVELS = st.lists(
    WORDS | st.integers(2, 99) | st.just(0.5) | st.booleans(), unique=True, min_size=2
)


@st.composite
def tables(draw):
    names = draw(st.lists(WORDS, min_size=1, max_size=4, unique=True))
    levels = [draw(st.none() | LEVELS.map(tuple)) for _ in names]
    rows = draw(st.integers(1, 5))

    def column(cells):
        return draw(st.lists(cells, min_size=rows, max_size=rows))

    numbers = [column(st.floats(allow_infinity=False)) for own in levels if own is None]
    codes = [column(st.integers(-1, len(own) - 1)) for own in levels if own]
    return Table(
        tuple(names),
        tuple(levels),
        np.array(numbers).reshape(-1, rows).T,
        np.array(codes, np.int16).reshape(-1, rows),
        np.array(column(st.integers(1, 9)), float) if draw(st.booleans()) else None,
        frozenset(x for x, own in zip(names, levels, strict=True) if own and draw(st.booleans())),
    )


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(tables(), st.sampled_from([raw, continuousraw]))
def test_rows_written_in_chunks_read_back(save, table, section):
    lines = [*section.lines(table), *section.lines(table, header=False)]
    found = unchecked(save("\n".join(lines), "table.dat"))
    assert contents(found) == {name: column * 2 for name, column in contents(table).items()}
    assert (found.levels, found.ordinal, found.n) == (table.levels, table.ordinal, 2 * table.n)


def test_cell_counts_read_back(save):
    frame = pd.DataFrame(DISCRETE)
    found = prepared(save("\n".join(cellcount.lines(prepared(frame)))))
    cells = zip(*contents(found).values(), strict=True)
    assert dict(zip(cells, found.weights, strict=True)) == frame.value_counts().to_dict()


def test_the_section_decides_the_type(save):
    body = "\n7\na b\n" + "".join(f"{i} {i % 2}\n" for i in range(7))
    assert prepared(save("/Raw" + body)).levels == (tuple(range(7)), (0, 1))
    assert prepared(save("/Continuousraw" + body)).levels == (None, None)
    assert prepared(save("/data" + body)).levels == (None, (0, 1))
    declared = "/variables\na: Continuous\nb: 1 0 2\n/data" + body
    assert prepared(save(declared)).levels == (None, (1, 0, 2))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("/raw\na b\n1 2\n1", "line 4: expected 2 values, but found 1"),
        ("/raw\n3\na b\n1 2", "states 3 cases, but holds 1"),
        ("/raw\n1 2\n2 1", "must begin with a line of names"),
        ("/continuousraw\na b\n1 2\n1 x", "line 4: expected a number, but found 'x'"),
        ("/cellcount\na b\n1 2 -3", "line 3, column 'count': a weight counts cases"),
        ("/variables\na: x y\n/raw\na\nz", "line 5: 'z' is not a category of 'a'"),
        ("/variables\na: x y\n/graph\na b", "needs a section of rows"),
        (
            "/covariance\n50\na b c\n1\n.5 1\n.2 1",
            "line 6: the lower triangle for 3 variables has 6",
        ),
        ("/covariance\n50\na a\n1\n.5 1", "two columns are named 'a'"),
        ("/covariance\n3\na b\n1\n.5 1", "too few rows"),
        ("/covarience\n50", "Did you mean '/covariance'"),
        ("/independence\na b c\na d | b", "line 3: unknown variable 'd'"),
        ("Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> c", "line 5: unknown variable 'c'"),
        ("Graph Nodes:\na;[S]\n", "selection variable"),
    ],
)
def test_faults_are_named(save, content, message):
    with pytest.raises(InputError, match=message):
        tetradic.check(save(content))


@pytest.mark.parametrize(
    "content",
    [
        "/Covariance\n50\na b c\n2\n.5 1\n-.25 .125 3\n",
        "{ note }\n/covariance 50 a b\nc 2 .5\n1 −.25 .125 3",
        "50\ra b c\r2\r .5 1\r-.25 .125 3\r",
        "// note\n50\na\tb\tc\n2\n0.5\t1\n-0.25\t0.125\t3\n",
        "50\na b c\n2 .5 -.25\n.5 1 .125\n-.25 .125 3\n",
        "50\na b c\n2\n0,5 1\n-0,25 0,125 3\n",
        "/covariance\n50\na b c\n2 .5 -.25\n1 .125\n3\n",
        "50,,\na,b,c\n2,,\n0.5,1,\n-0.25,0.125,3\n",
        "/covariance;;\r\n50;;\r\na;b;c\r\n2;;\r\n0,5;1;\r\n-0,25;0,125;3\r\n",
        '"50"\n"a","b","c"\n"2"\n"0.5","1"\n"-0.25","0.125","3"\n',
        "50\na b c\n2\n.5 1\n-.25 .125 3\n\n/knowledge\naddtemporal\n1 a\n",
    ],
)
def test_covariance_files(save, content):
    found = prepared(save(content, "matrix.txt"))
    assert (found.names, found.n) == (("a", "b", "c"), 50)
    assert found.matrix.tolist() == [[2, 0.5, -0.25], [0.5, 1, 0.125], [-0.25, 0.125, 3]]


def test_names_with_spaces_in_a_separated_covariance_file(save):
    assert prepared(save("50\nnet income\tage\n2\n.5\t1\n"), n=70).names == ("net income", "age")


def test_modern_knowledge(save):
    content = (
        "/knowledge\naddtemporal\n\n0* age sex\n1 q*\n2\n\nforbiddirect\n\nrequiredirect\nage q1"
    )
    known = tetradic.read(save(content)).knowledge.resolve(["age", "sex", "q1", "q2"])
    assert known.forbidden[[0, 1, 2, 3], [1, 0, 0, 1]].all()
    assert not known.forbidden[[0, 1, 2, 3], [2, 3, 3, 2]].any()
    assert np.argwhere(known.required).tolist() == [[0, 2]]


def test_modern_graphs(save):
    content = (
        "Graph Nodes:\r\na;b;c;(L)\r\n\r\nGraph Edges:\r\n1. L --> a\r\n2. a --> b dd nl\r\n"
        "c <-o b [b o-> c]:0.8000;[no edge]:0.2000\r\n\r\nGraph Attributes:\r\nBIC: -12.5\r\n\r\n"
        "Ambiguous triples (i.e. list of triples for which there is ambiguous data):\r\n<a, b, c>"
    )
    expected = Graph("abc", [("L", "a"), ("a", "b"), ("b", "o->", "c")], ["L"])
    assert tetradic.read(save(content, "graph.txt")).graph == expected
    assert len(tetradic.read(real("sachs.2005.ground.truth.graph.txt")).graph.edges) == 20


def test_a_coefficient_may_wrap(save):
    graph = tetradic.read(save("/graph\nx1 x2\n1.0376\nx3")).graph
    assert (graph.nodes, graph.coefficients) == (("x1", "x2", "x3"), {("x1", "x2"): 1.0376})


def test_independence_facts_give_their_pattern(save):
    found = tetradic.build(save("/independence\na b c\na _||_ b\n")).graph
    assert found == Graph("abc", [("a", "c"), ("b", "c")])


def test_a_poipg_without_circles_reads_back_as_one(tmp_path):
    for poipg in (False, True):
        graph = Graph(edges=[("kind:", "poipg")], kind="poipg" if poipg else None)
        tetradic.write(graph, path := tmp_path / "graph.g")
        found = tetradic.read(path).graph
        assert (found.edges, found.kind == "poipg") == (graph.edges, poipg)


def test_text_that_spells_another_level_stays_apart(save):
    table = Table.discrete(["x"], [("True", True, "56", 56)], np.array([[0, 1, 2, 3]], np.int16))
    found = unchecked(save("\n".join(raw.lines(table)), "table.dat"))
    assert (found.levels, found.codes.tolist()) == (table.levels, [[0, 1, 2, 3]])
