"""Graph files: what is written reads back, and what cannot be held is refused."""

import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tetradic
from tests.pictures.graphs import CYCLIC, DAG, MARKUP, PATTERN, POIPG, graphs
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES, real
from tetradic import Graph, InputError

ENDINGS = [".json", ".tetrad", ".dagitty", ".gml", ".adj"]
KINDS = {"dag": DAG, "pattern": PATTERN, "poipg": POIPG, "cyclic": CYCLIC, "edgeless": Graph("ab")}
REFUSED = {(".gml", "pattern"), (".gml", "poipg"), (".gml", "cyclic"), (".adj", "cyclic")}


def read(tmp_path, name, text):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tetradic.read(tmp_path / name).graph


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_graph_reads_back_or_is_refused(tmp_path, ending, kind):
    path = tmp_path / f"graph{ending}"
    if (ending, kind) in REFUSED:
        with pytest.raises(InputError, match=r"cannot hold.*\.json"):
            tetradic.write(KINDS[kind], path)
        assert not list(tmp_path.iterdir())
    else:
        tetradic.write(KINDS[kind], path)
        back = tetradic.read(path).graph
        assert back == KINDS[kind]
        assert back.nodes == KINDS[kind].nodes


@pytest.mark.parametrize("ending", [".json", ".dagitty", ".gml"])
def test_coefficients_read_back_exactly(tmp_path, ending):
    tetradic.write(DAG, tmp_path / f"g{ending}")
    assert tetradic.read(tmp_path / f"g{ending}").graph.coefficients == DAG.coefficients


@pytest.mark.parametrize("ending", ENDINGS)
@given(data=st.data())
def test_no_name_is_changed_silently(tmp_path_factory, ending, data):
    graph = data.draw(graphs(["-->"], most=3) if ending == ".gml" else graphs(most=3))
    path = tmp_path_factory.getbasetemp() / f"names{ending}"
    try:
        tetradic.write(graph, path)
    except InputError as error:
        assert ending not in (".json", ".adj")
        assert "cannot hold the name" in str(error)
    else:
        assert tetradic.read(path).graph == graph


@pytest.mark.parametrize("ending", [".json", ".tetrad", ".dagitty", ".adj"])
def test_the_command_line_saves_a_pattern_that_commands_take(tmp_path, ending):
    path = tmp_path / f"pattern{ending}"
    found = run_json("build", EXAMPLES / "build.dat", "-o", path)["graph"]
    assert ["x1", "---", "x2"] in found["edges"]
    assert tetradic.read(path).graph.to_dict() == found
    assert '"x2" -> "x4"' in run("export", path, "--to", "dagitty").stdout


def test_the_command_line_refuses_to_drop_a_mark(tmp_path):
    refusal = run("build", EXAMPLES / "build.dat", "-o", tmp_path / "g.gml", code=2)
    assert "x1 --- x2" in refusal.stderr
    assert not list(tmp_path.iterdir())


def test_tetrad_text_is_what_tetrad_wrote():
    path = real("sachs.2005.ground.truth.graph.txt")
    ours, theirs = str(tetradic.export(path, to="tetrad")), path.read_text().strip()
    assert ours.split("\n")[:4] == theirs.split("\n")[:4]
    edges = [{line.partition(". ")[2] for line in text.split("\n")} for text in (ours, theirs)]
    assert edges[0] == edges[1]


def test_a_poipg_without_circles_is_no_dag_to_dagitty():
    knowledge = tetradic.Knowledge(["a", "b"], no_common=[("a", "b")])
    data = tetradic.Covariance("ab", [[1, 0.5], [0.5, 1]], 500)
    found = tetradic.build(data, knowledge=knowledge, latents=True)
    assert str(tetradic.export(found, to="dagitty")).split() == [
        *("pag", "{", '"a"', '"b"', '"a"', "->", '"b"', "}")
    ]


def test_adjacency_codings():
    pattern = Graph("abc", [("a", "---", "b"), ("b", "c")], "c")
    assert str(tetradic.export(pattern, to="adjacency")).split() == [
        *("cause,a,b,(c)", "a,0,1,0", "b,1,0,1", "(c),0,0,0")
    ]
    poipg = Graph("abc", [("a", "o->", "b"), ("b", "c")])
    assert str(tetradic.export(poipg, to="adjacency")).split() == [
        *("mark,a,b,c", "a,0,2,0", "b,1,0,2", "c,0,3,0")
    ]


def test_an_adjacency_table_holds_no_formula():
    text = str(tetradic.export(Graph(["=1+1", "+a", "-b", "@c", "\td"]), to="adjacency"))
    assert not any(cell[0] in "=+-@\t" for row in csv.reader(text.split("\n")) for cell in row)


@pytest.mark.parametrize(
    "text",
    [
        '"","a","b","c"\n"a",0,1,0\n"b",1,0,1\n"c",0,0,0\n',
        "\ufeff;a;b;c\r\na;0;1;0\r\nb;1;0;1\r\nc;0;0;0\r\n;;;\r\n",
        "\ta\tb\tc\nc\t\t\t\nb\t1\t\t1\na\t\t1\t\n".encode("utf-16"),
        "\n, a, b, c  \na, 0.0, 1.0, 0.0 \n\nb, TRUE, FALSE, TRUE\nc, 0, 0, 0",
        ",a,b,c\na,0,3,0\nb,3,0,2\nc,0,3,0\n",
    ],
)
def test_adjacency_tables_as_other_programs_save_them(tmp_path, text):
    with pytest.raises(InputError, match="--coding"):
        read(tmp_path, "g.adj", text)
    graph = tetradic.Request([tmp_path / "g.adj"], {"coding": "tetradic"}).inputs.graph
    assert graph == Graph([], [("a", "---", "b"), ("b", "c")])


def test_dagitty_as_people_write_it(tmp_path):
    text = """dag Example {
        bb="0,0,1,1"
        x [exposure,pos="-1.2,0.5"] ; u [unobserved]
        x -> m -> y [beta=-.5]
        { x y } <- u
        z.1<->y; "a b" -- z.1
    }"""
    graph = read(tmp_path, "g.dagitty", text)
    edges = [("x", "m"), ("m", "y"), ("u", "x"), ("u", "y")]
    assert graph == Graph([], [*edges, ("z.1", "<->", "y"), ("a b", "---", "z.1")], "u")
    assert graph.coefficients == {("x", "m"): -0.5, ("m", "y"): -0.5}


def test_gml_as_dowhy_users_write_it(tmp_path):
    text = """graph[directed 1 node[id "Z" label "Z"] node[id "U" label "U" observed "no"]
        node[id "y"] edge[source "Z" target "y"] edge[source "U" target "y"]]"""
    assert read(tmp_path, "g.gml", text) == Graph([], [("Z", "y"), ("U", "y")], "U")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.dagitty", "dag {\na -> \n}", "line 3: expected a name"),
        ("g.dagitty", "dag { a -> b", "end of the file"),
        ("g.dagitty", 'dag { "a -> b }', "line 1"),
        ("g.dagitty", "dag { a } dag { b }", "nothing after"),
        ("g.dagitty", "a b", "starts like"),
        ("g.dagitty", "pag {\na @- b }", "line 2.*expected a name"),
        ("g.dagitty", "dag {\n\na -> a }", "line 3.*itself"),
        ("g.dagitty", "dag " + "{" * 5000, "nested"),
        ("g.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "not valid GML"),
        ("g.gml", "graph [ node 1 ]", "not valid GML"),
        ("g.gml", 'graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', "labelled 'a'"),
        ("g.adj", "cause,a,b\na,0,yes\nb,0,0", "line 2.*yes"),
        ("g.adj", ",a,b\na,0,1", "'b' has a column but no row"),
        ("g.adj", ",a,b\na,0,1\nb,0", "line 3"),
        ("g.adj", ",a,b\na,1,1\nb,0,0", "itself"),
        ("g.adj", "mark,a,b\na,0,2\nb,0,0", "no kind of edge"),
        ("g.adj", ",a,(a)\na,0,0\n(a),0,0", "once"),
        ("g.adj", "0,1\n0", "line 2"),
        ("g.json", '{"graph": {"nodes": [1], "edges": []}}', "no .graph."),
        ("g.json", '{"graph": {"nodes": [], "edges": [["a", "=>", "b"]]}}', "kind of edge"),
        ("g.json", '{"format_version": 99}', "Upgrade"),
        ("g.json", '{"graph":{"nodes":[],"edges":[]},"coefficients":[["a","b",NaN]]}', "number"),
        pytest.param("g.json", "9" * 5000, "not valid JSON", id="huge-json"),
        pytest.param("g.gml", f"graph [ x {'9' * 5000} ]", "not valid GML", id="huge-gml"),
        ("g.json", "{", "not valid JSON"),
    ],
)
def test_bad_files_name_the_place(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message) as caught:
        read(tmp_path, name, text)
    assert name in str(caught.value)


def test_dot_quotes_names():
    assert r'"<b>&\"x" [label="<b>&amp;\"x"]' in str(tetradic.export(Graph([MARKUP]), to="dot"))
