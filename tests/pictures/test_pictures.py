"""Pictures, judged by reading the drawing back."""

import io
import sys
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

import tetradic
from tests.pictures.graphs import AWKWARD, CYCLIC, DAG, MARKUP, PATTERN, POIPG, graphs
from tests.pictures.seeing import as_seen, boxes, drawing, groups, labels, outline, points, words
from tests.support.cli import run, spawn
from tests.support.paths import EXAMPLES, ROOT
from tetradic import Graph, InputError, Inputs, Knowledge
from tetradic.results.notebook import bundle

NAMES = list("abcdefgh")


@pytest.mark.parametrize("graph", [DAG, PATTERN, POIPG, CYCLIC, Graph("ab"), Graph()])
def test_every_kind_of_graph(graph):
    assert as_seen(drawing(graph)) == graph
    assert tetradic.export(graph, to="pdf").document.startswith(b"%PDF")
    assert tetradic.export(graph, to="png").document.startswith(b"\x89PNG")


@settings(max_examples=150)
@given(graphs(names=NAMES, most=8), st.data(), st.sampled_from(["down", "right"]), st.booleans())
def test_marks_and_tiers_are_drawn_where_they_belong(graph, data, direction, labelled):
    tier = {name: data.draw(st.integers(0, 3)) for name in graph.nodes}
    tiers = [[name for name in tier if tier[name] == t] for t in range(3)]
    values = {(a, b): 0.5 for a, connector, b in graph.edges if labelled and connector == "-->"}
    graph = Graph(graph.nodes, graph.edges, graph.latents, values)
    svg = drawing(Inputs(graph=graph, knowledge=Knowledge(tiers)), direction=direction)
    assert as_seen(svg) == graph
    assert words(svg).count("0.50") == len(values)
    assert_labels_lie_beside_their_edges(svg)
    if any(tiers):
        place = {n: c.imag if direction == "down" else c.real for n, (c, *_) in boxes(svg).items()}
        assert all(place[a] < place[b] for a in tier for b in tier if tier[a] < tier[b])


def assert_labels_lie_beside_their_edges(svg):
    t = np.linspace(0, 1, 50)[:, None]
    weights = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    for edge in groups(svg, "edge"):
        for text in edge.findall("{*}text"):
            line = points(edge.find("{*}path").get("d"))
            curve = [weights @ line[i : i + 4] for i in range(0, len(line) - 1, 3)]
            assert (
                np.abs(np.array(curve) - complex(float(text.get("x")), float(text.get("y")))).min()
                < 45
            )


@pytest.mark.parametrize("pairs", [60, 200])
def test_unconnected_parts_fill_a_block(pairs):
    values = {(f"a{i}", f"b{i}"): 0.5 for i in range(pairs)}
    graph = Graph([f"c{i}" for i in range(50)], values, coefficients=values)
    svg = drawing(graph)
    assert as_seen(svg) == graph
    assert_labels_lie_beside_their_edges(svg)
    width, height = map(float, svg.get("viewBox").split()[2:])
    assert 1 < width / height < 2.5


def test_labelled_edges_within_a_tier(tmp_path):
    # With h --> b labelled and in one rank, Graphviz 14 ends the process on this graph.
    arrows = dict.fromkeys(map(tuple, ["hb", "jc", "fi", "li", "jk", "kl"]), 0.3)
    others = [
        text.split() for text in ("a --- k", "b o-o e", "b o-> h", "c --- e", "e o-o k", "h --- m")
    ]
    graph = Graph("abcdefghijklm", [*arrows, *others], coefficients=arrows)
    knowledge = Knowledge(map(list, ["bfh", "dj", "gk", "cl", "ai"]))
    tetradic.write(Inputs(graph=graph, knowledge=knowledge), tmp_path / "g.dat")
    svg = ElementTree.fromstring(spawn("export", tmp_path / "g.dat", "--to", "svg").stdout)
    assert as_seen(svg) == graph
    assert words(svg).count("0.30") == 6


def test_a_result_brings_its_tiers_as_ranks(tmp_path):
    run("build", EXAMPLES / "pub.dat", "-o", tmp_path / "pub.svg")
    svg = ElementTree.parse(tmp_path / "pub.svg").getroot()
    y = {name: centre.imag for name, (centre, *_) in boxes(svg).items()}
    assert y["sex"] < y["ab"] < y["gpq"] == y["pre"] < y["qfj"] < y["pubs"] < y["cite"]
    assert [words(band)[0] for band in groups(svg, "tier")][:3] == [
        "1st tier",
        "2nd tier",
        "3rd tier",
    ]


def test_the_legend_explains_only_what_is_drawn():
    (legend,) = groups(drawing(DAG), "legend")
    assert words(legend) == ["A causes B", "A", "B", "not measured", "Numbers: coefficients."]
    (legend,) = groups(drawing(POIPG), "legend")
    assert len(legend.findall("{*}ellipse")) == 3
    assert not groups(drawing(DAG, legend=False), "legend")


def test_coefficients_keep_their_figures():
    assert labels(drawing(DAG)) == {f"a --> {MARKUP}": "0.25", f"b --> {MARKUP}": "−1.5e−07"}
    assert labels(drawing(DAG, edge_labels="none")) == {}
    with pytest.raises(InputError, match="--bootstrap"):
        drawing(DAG, edge_labels="frequencies")


def test_estimates_are_written_on_edges():
    fitted = tetradic.estimate(EXAMPLES / "alienation.dat")
    assert labels(drawing(fitted))["Alien67 --> Alien71"] == "0.70"  # lavaan gives 0.705


def test_names_stay_text():
    names = [name for name in AWKWARD if name != "a\nb"]
    graph = Graph([*names, "bell\a"])
    assert sorted(words(drawing(graph))) == sorted([*names, "bell "])
    assert tetradic.export(Graph([r"$\nonsense{$"]), to="png").document.startswith(b"\x89PNG")


def test_a_png_shows_circles_and_needs_no_system_font(tmp_path):
    tetradic.write(Graph([], [("a", "o->", "b")]), tmp_path / "g.json")
    arguments = [
        "export",
        tmp_path / "g.json",
        "--no-legend",
        "--dpi",
        720,
        "-o",
        tmp_path / "g.png",
    ]
    assert spawn(*arguments).stderr == ""
    svg, image = drawing(tmp_path / "g.json", legend=False), imread(tmp_path / "g.png")
    corner = complex(*map(float, svg.get("viewBox").split()[:2]))
    (edge,) = groups(svg, "edge")
    centre, half, _ = outline(edge)
    tip = points(edge.find("{*}polygon").get("points"))[0]

    def brightness(point):
        return image[round((point - corner).imag * 10), round((point - corner).real * 10), 0]

    assert brightness(centre) > 0.9
    assert max(map(brightness, [centre + half.real, centre - half.real, tip - 5j])) < 0.3


def test_a_character_that_no_font_has_is_refused():
    with pytest.raises(InputError, match=r"\.svg"):
        tetradic.export(Graph(["\U00014400"]), to="png")


def chain(size):
    return Graph.from_arrays([f"x{i}" for i in range(size)], [(i, i + 1) for i in range(size - 1)])


def test_a_neighbourhood(tmp_path):
    tetradic.write(chain(5000), tmp_path / "g.json")
    run("export", tmp_path / "g.json", "--around", "x70", "--radius", 2, "-o", tmp_path / "g.svg")
    svg = ElementTree.parse(tmp_path / "g.svg").getroot()
    assert as_seen(svg) == Graph([], [(f"x{i}", f"x{i + 1}") for i in range(68, 72)])
    assert words(svg).count("+1") == 2
    assert "Around x70: 5 of 5,000 variables." in words(svg)
    assert (
        "x70" in run("export", tmp_path / "g.json", "--around", "X70", "--to", "svg", code=2).stderr
    )


def test_a_graph_too_large_shows_a_part_and_says_so():
    graph = Graph([], [*chain(600).edges, ("x300", "x5")])
    result = tetradic.export(graph, to="svg")
    assert "--around" in result.warnings[0]
    assert "Around x300: 8 of 600 variables." in words(ElementTree.fromstring(result.document))
    with pytest.raises(InputError, match="Lower --radius"):
        drawing(graph, around="x1", radius=10**9)
    assert str(tetradic.export(graph, to="dot")).count("->") == 601


@pytest.mark.parametrize("format", ["svg", "png", "pdf"])
def test_pictures_repeat_exactly_from_any_thread(format):
    before = dict(matplotlib.rcParams)
    with ThreadPoolExecutor(4) as pool:
        files = set(pool.map(lambda _: tetradic.export(DAG, to=format).document, range(6)))
    assert len(files) == 1
    assert dict(matplotlib.rcParams) == before


def test_drawing_loads_neither_pyplot_nor_numba():
    script = (
        "import sys, tetradic; g = tetradic.Graph([], ['ab']); tetradic.export(g, to='svg');"
        "assert 'matplotlib' not in sys.modules; tetradic.export(g, to='png');"
        "print({'matplotlib.pyplot', 'numba'} & sys.modules.keys())"
    )
    assert spawn("-c", script, command=[sys.executable]).stdout == "set()\n"


def test_the_readme_shows_the_pattern_of_its_example():
    svg = ElementTree.parse(ROOT / "docs" / "images" / "build.svg").getroot()
    assert as_seen(svg) == tetradic.build(EXAMPLES / "build.dat").graph


def test_results_graphs_and_models_draw_themselves():
    result = tetradic.build(EXAMPLES / "build.dat")
    for shown in (result, result.graph, tetradic.export(result, to="svg")):
        assert (
            as_seen(ElementTree.fromstring(shown._repr_mimebundle_()["image/svg+xml"]))
            == result.graph
        )
    assert "x2 --&gt; x4" in result._repr_mimebundle_()["text/html"]
    assert "<b>" not in DAG._repr_mimebundle_()["text/html"]
    assert "image/svg+xml" not in bundle(tetradic.plugins())
    png = bundle(tetradic.export(DAG, to="png"))["image/png"]
    assert np.ptp(imread(io.BytesIO(b64decode(png)))) > 0.5
