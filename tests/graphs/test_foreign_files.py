"""Graphs and networks as other programs write them, and ours as those programs read them."""

import json
import shutil
import subprocess

import networkx as nx
import numpy as np
import pytest

import tetradic
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError
from tetradic.models.bayes import BayesNetwork
from tetradic.problem import found_in

COLLIDER = Graph(edges=["ac", "bc"])
PAG = Graph(edges=[("a", "o->", "b"), ("c", "<->", "b"), ("b", "d"), ("a", "o-o", "e")])
SELECTED = Graph(edges=["xy", "xs", "ys", "ux"], latents="u", selected="s")


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


def graph_in(path, **options):
    return tetradic.Request([path], options).inputs.graph


def test_a_matrix_that_does_not_name_its_coding_is_refused(saved):
    cpdag = saved("pc.adj", '"","a","b","c"\n"a",0,0,0\n"b",0,0,0\n"c",1,1,0\n')
    assert "--coding pcalg, causal-learn, lingam" in run("describe", cpdag, code=2).stderr
    assert run_json("describe", cpdag, "--coding", "pcalg")["variables"][2]["parents"] == ["a", "b"]
    pag = saved("fci.adj", ",a,b,c\na,0,2,0\nb,2,0,2\nc,0,2,0\n")
    query = "dsep", pag, "--x", "a", "--y", "c", "--given", "b"
    assert "--coding" in run(*query, code=2).stderr
    assert run_json(*query, "--coding", "causal-learn")["separated"]


@pytest.mark.parametrize(
    ("coding", "matrix", "edges"),
    [
        ("pcalg", [[0, 1, 0], [1, 0, 0], [0, 1, 0]], "a --- b, b --> c"),
        ("pcalg", [[0, 2, 0], [1, 0, 2], [0, 3, 0]], "a o-> b, b --> c"),
        ("pcalg-cpdag", [[0, 1, 0], [1, 0, 0], [0, 0, 0]], "a --- b"),
        ("pcalg-pag", [[0, 1, 0], [1, 0, 0], [0, 0, 0]], "a o-o b"),
        ("causal-learn", [[0, -1, 0], [-1, 0, -1], [0, 1, 0]], "a --- b, b --> c"),
        ("causal-learn", [[0, 2, 0], [1, 0, 1], [0, 1, 0]], "a o-> b, b <-> c"),
        ("gcastle", [[0, 1, 0], [1, 0, 1], [0, 0, 0]], "a --- b, b --> c"),
        ("lingam", [[0, 0, 0], [1, 0, np.nan], [0, np.nan, 0]], "a --> b, b <-> c"),
        ("tetradic", [[0, 2, 0], [1, 0, 2], [0, 3, 0]], "a o-> b, b --> c"),
    ],
)
def test_codings(saved, coding, matrix, edges):
    expected = Graph("abc", map(str.split, edges.split(", ")))
    assert Graph.from_matrix(matrix, coding, "abc") == expected
    rows = [",".join(map(str, [name, *row])) for name, row in zip("abc", matrix, strict=True)]
    assert graph_in(saved("g.adj", "\n".join([f"{coding},a,b,c", *rows]))) == expected


def test_pcalg_matrices_that_could_be_of_either_type_are_refused():
    with pytest.raises(InputError, match="pcalg-cpdag or pcalg-pag"):
        Graph.from_matrix([[0, 1], [1, 0]], "pcalg")


@pytest.mark.parametrize(
    "text",
    [
        "0.0e+00 0.0e+00\n-2.5e+00 0.0e+00\n",
        "# from savetxt\n0,0\n-2.5,0\n",
        "x1,x2\n0,0\n-2.5,0\n",
        ";x1;x2\nx1;0;0\nx2;-2,5;0\n",
        '"x1" "x2"\n"x1" 0 0\n"x2" -2.5 0\n',
    ],
)
def test_weighted_matrices_with_and_without_names(saved, text):
    assert graph_in(saved("g.adj", text), coding="lingam").coefficients == {("x1", "x2"): -2.5}
    assert graph_in(saved("g.adj", text), coding="gcastle").coefficients == {("x2", "x1"): -2.5}


def tetrad_json(names, edges, enum=str):
    nodes = [{"name": name, "nodeType": enum("MEASURED")} for name in names]
    rows = [
        {"node1": {"name": a}, "node2": {"name": b}, "endpoint1": enum(x), "endpoint2": enum(y)}
        for a, b, x, y in edges
    ]
    return {"nodes": nodes, "edgesSet": rows}


ENDS = [("a", "c", "TAIL", "ARROW"), ("c", "b", "ARROW", "TAIL")]
ORDINAL = {"graph": tetrad_json("abc", ENDS, lambda name: {"ordinal": int(name == "ARROW")})}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.dot", "digraph {\na -> c;\nb -> c;\n}"),
        ("g.txt", "// a sketch\nstrict digraph G { {a b} -> c [color=red] }"),
        ("g.gv", 'digraph { 0 [label=a]; 1 [label=b]; 2 [label="c"]; 0 -> 2; 2 -> 1 [dir=back] }'),
        ("g.dot", "digraph { a -> c; b -> c; a -> b [style=invis]; z [style=invis] }"),
        ("g.dagitty", "a -> c\nb -> c\n"),
        ("g.txt", "dag { a -> c <- b }"),
        ("g.json", json.dumps(tetrad_json("abc", ENDS))),
        ("g.json", json.dumps(ORDINAL)),
        ("g.txt", "alpha: 0.05\n\nGraph Nodes:\na;b;c\n\nGraph Edges:\n1. a --> c\n2. b --> c\n"),
        ("g.adj", '"a" "b" "c" \n"a" 0 0 0 \n"b" 0 0 0 \n"c" 1 1 0 \n'),
        ("g.edges", "a c {}\nb c {}\n"),
        ("g.edges", '"","from","to"\n"1","a","c"\n"2","b","c"\n'),
        ("g.txt", "Target\tSource\nc\ta\nc\tb\n"),
        ("g.edgelist", "a --> c\nc <- b\n"),
    ],
)
def test_a_collider_as_programs_write_it(saved, name, text):
    assert graph_in(saved(name, text)) == COLLIDER


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.dot", "digraph { a -> }", "not valid DOT"),
        ("g.dot", "", "not valid DOT"),
        ("g.dot", "digraph { a -> b } digraph { b -> a }", "more than one"),
        ("g.dot", "digraph { a -> b [arrowhead=tee] }", "arrowhead=tee"),
        ("g.dot", "digraph { a -> b [dir=bth] }", "Did you mean 'both'"),
        ("g.dot", 'digraph { "" -> b }', "not valid DOT"),
        ("g.dot", "digraph { a -> a }", "itself"),
        ("g.edges", "from,to\na,b\nb,a\n", "line 3.*both ways"),
        ("g.edges", "from,to,strength\na,b,0\n", "'strength'"),
        ("g.edges", "a b c\n", "line 1.*coefficient"),
        ("g.json", json.dumps(tetrad_json("ab", [("a", "b", "STAR", "ARROW")])), "endpoints"),
        ("g.txt", "Graph Nodes:\na\n\nGraph Nodes:\nb\n", "line 4.*second graph"),
    ],
)
def test_unclear_files_are_refused_by_name(saved, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        graph_in(saved(name, text))


@pytest.mark.parametrize("header", ["cause effect", "a->b c"])
def test_a_table_whose_header_looks_like_a_graph_is_data(saved, header):
    assert tetradic.read(saved("t.txt", f"{header}\n1.5 2\n2.5 4\n3 1\n")).graph is None


def test_dot_keeps_marks_and_latents(saved, tmp_path):
    for graph in PAG, Graph(edges=["ux", "uy", ("x", "---", 'a "b" \\')], latents="u"):
        tetradic.write(graph, tmp_path / "g.dot")
        assert graph_in(tmp_path / "g.dot") == graph
    assert graph_in(saved("g.dot", "graph { a -- b }")) == Graph(edges=[("a", "---", "b")])
    tetrads = 'digraph g { "a" -> "b" [arrowtail=odot, arrowhead=normal]; }'
    assert graph_in(saved("g.dot", tetrads)) == Graph(edges=[("a", "o->", "b")])
    for mark in "observed=no", "latent=true", "style=dashed":
        assert graph_in(saved("g.dot", f"digraph {{ u [{mark}]; u -> x }}")).latents == ("u",)


def test_tetrads_remarks_on_edges_mark_a_pag(saved):
    path = saved("g.txt", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b pd pl\n")
    assert graph_in(path).kind == "poipg"


def test_networkx_graphs_and_lists_of_edges():
    network = nx.DiGraph([("a", "c"), ("b", "c")])
    for graph in network, list(network.edges), {("a", "-->", "c"), ("b", "c", 0.5)}:
        assert tetradic.describe(graph=graph, x="c").ancestors == ("a", "b")
    network.nodes["a"]["observed"] = "no"
    assert tetradic.read(network).graph.latents == ("a",)
    assert tetradic.read(SELECTED.to_networkx()).graph == SELECTED


@pytest.mark.parametrize("ending", [".g", ".json", ".dagitty", ".tetrad"])
def test_selection_variables_read_back(tmp_path, ending):
    tetradic.write(SELECTED, path := tmp_path / f"g{ending}")
    assert graph_in(path) == SELECTED


@pytest.mark.parametrize("ending", [".adj", ".gml"])
def test_a_format_that_would_lose_selection_refuses(tmp_path, ending):
    with pytest.raises(InputError, match=r"cannot mark s as selected.*\.dagitty"):
        tetradic.write(SELECTED, tmp_path / f"g{ending}")


@pytest.mark.parametrize("command", ["makemodel", "check", "cequiv"])
def test_a_command_that_cannot_allow_for_selection_refuses(saved, command):
    path = saved("g.dagitty", "dag { s [selected] x -> s <- y }")
    inputs = [path, path] if command == "cequiv" else [path]
    assert "selected on s" in run(command, *inputs, code=2).stderr


@pytest.mark.parametrize("ending", [".g", ".json"])
def test_a_saved_graph_remembers_its_search(tmp_path, ending):
    path, data = tmp_path / f"g{ending}", tetradic.read(EXAMPLES / "build.dat").data
    tetradic.write(stopped := tetradic.build(data, time_limit=0), path)
    assert not graph_in(path).finished
    with pytest.raises(InputError, match=r"stopped early.*\.g or \.json"):
        tetradic.write(stopped, tmp_path / "g.dagitty")
    tetradic.write(tetradic.build(data, search="pc"), path)
    assert graph_in(path).finished
    assert graph_in(path).found.search == "pc"
    assert found_in(graph_in(path), data)


def test_data_are_recognised_in_any_order_and_told_from_other_samples():
    values = np.random.default_rng(0).standard_normal((200, 3))
    values[::9, 1] = np.nan
    graph, table = tetradic.build(values[:100]).graph, tetradic.Table.continuous
    assert found_in(graph, table(["x3", "x2", "x1"], values[99::-1, ::-1]))
    assert not found_in(graph, table(["x1", "x2", "x3"], values[100:]))


@pytest.mark.parametrize(
    "states",
    [["_20_40]", "_40_60]"], ["(0_18]", "(18_65)"], ["(0,18]", "[18, 65)"], ["very low", "<5"]],
)
def test_bif_states_that_are_ranges(saved, states):
    low, high = states
    text = f"""network unknown {{ }}
        variable age {{ type discrete [ 2 ] {{ {low}, {high} }}; }}
        variable b {{ type discrete [ 2 ] {{ u, v }}; }}
        probability ( age ) {{ table 0.25, 0.75; }}
        probability ( b | age ) {{ ({high}) 0.5, 0.5; ({low}) 0.9, 0.1; }}"""
    found = tetradic.update(saved("cut.bif", text), evidence={"b": "u"}).posteriors["age"]
    assert found == pytest.approx({low: 0.375, high: 0.625})


@pytest.fixture
def awkward(tmp_path):
    """A network whose words BIF cannot hold, saved. The last variable is "high" with p = 0.35."""
    names = "age group", "age.group", "table", "income (€)"
    levels = ("18-24", "18 24", "table"), (0.5, -1e-5), ("01", "1"), ("very low", "high")
    tables = [0.5, 0.25, 0.25], [0.5, 0.5], [[0.5, 0.5]] * 2, [[0.9, 0.1], [0.5, 0.5], [0.3, 0.7]]
    network = BayesNetwork(names, levels, ((), (), (1,), (0,)), tuple(map(np.array, tables)))
    tetradic.write(network, tmp_path / "n.bif")
    assert tetradic.read(tmp_path / "n.bif").model.to_dict() == network.to_dict()
    return str(tmp_path / "n.bif")


def test_our_bif_loads_in_pyagrum(awkward):
    pyagrum = pytest.importorskip("pyagrum")
    network = pyagrum.loadBN(awkward)
    inference = pyagrum.LazyPropagation(network)
    assert inference.posterior("income____").tolist() == pytest.approx([0.65, 0.35])


def test_our_bif_loads_in_bnlearn(awkward):
    if not shutil.which("Rscript"):
        pytest.skip("R is not here")
    script = """if (!requireNamespace("bnlearn", quietly = TRUE)) quit(status = 3)
        f <- bnlearn::read.bif(commandArgs(TRUE)[1])
        cat(length(f), (f[[4]]$prob %*% f[[1]]$prob)["high", ])"""
    done = subprocess.run(["Rscript", "-e", script, awkward], capture_output=True, text=True)
    if done.returncode == 3:
        pytest.skip("bnlearn is not here")
    assert done.stdout.split() == ["4", "0.35"], done.stderr
