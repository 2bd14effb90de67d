"""Results as frames and as plots."""

import numpy as np
import pytest

import tetradic
from tests.pictures.seeing import drawing, groups, labels, words
from tests.support.cli import run
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError
from tetradic.commands.reliability.plot import reliability_panels
from tetradic.models.linear import LinearModel
from tetradic_plugins.gibbs.plot import chains_plot

NETWORK = """
variable rain { type discrete [ 2 ] { yes, no }; }
variable wet { type discrete [ 2 ] { yes, no }; }
probability ( rain ) { table 0.2, 0.8; }
probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }
"""


@pytest.fixture
def network(tmp_path):
    (tmp_path / "rain.bif").write_text("network rain { }" + NETWORK)
    return tmp_path / "rain.bif"


@pytest.mark.parametrize("backend", ["polars", "pandas", "pyarrow"])
def test_frames_of_each_backend(backend):
    result = tetradic.build(EXAMPLES / "build.dat", latents=True, bootstrap=2, alpha=[0.05, 0.1])
    edges = result.to_frame(backend=backend)
    assert type(edges).__module__.startswith(backend)
    assert edges.shape == (6, 3)
    assert result.to_frame("removed", backend).shape[0] == 15 - 6
    assert result.to_frame("alphas.graphs", backend).shape == (12, 4)
    assert result.to_frame("bootstrap.pairs", backend).shape[0] >= 6
    assert tetradic.plugins().to_frame(backend=backend).shape[0] > 10


def test_what_frames_hold(network):
    built = tetradic.build(EXAMPLES / "build.dat", latents=True)
    assert ("x5", "-->", "x6") in built.to_frame("graph").rows()
    assert ("x4", "x6") in built.to_frame("directed_paths").rows()
    assert {"x": "x2", "y": "x3", "given": ["x1"]} in built.to_frame("removed")[:, :3].to_dicts()
    fitted = tetradic.estimate(EXAMPLES / "alienation.dat")
    assert fitted.to_frame().columns[:5] == ["lhs", "op", "rhs", "estimate", "se"]
    assert fitted.to_frame("fit")["df"].to_list() == [6]
    assert fitted.to_frame("residuals").shape == (21, 4)
    posterior = tetradic.update(network, evidence={"wet": "yes"}).to_frame()
    assert posterior.row(0) == ("rain", "yes", pytest.approx(0.18 / 0.26))
    graph = Graph([], [("a", "b")])
    tables = tetradic.makemodel(graph, kind="bayes", seed=1).to_frame("tables")
    assert tables.filter(variable="a")["probability"].sum() == pytest.approx(1)
    assert tetradic.compare(graph, Graph("ab")).to_frame("summary")["shd"].to_list() == [1]
    assert tetradic.equivalent(Graph("ab")).to_frame().columns == ["a", "connector", "b"]


def test_frames_refuse_what_is_not_there():
    result = tetradic.build(EXAMPLES / "build.dat")
    with pytest.raises(InputError, match="Did you mean 'removed'"):
        result.to_frame("remove")
    with pytest.raises(InputError, match="Did you mean 'pandas'"):
        result.to_frame(backend="panda")


def test_bootstrap_frequencies_are_written_on_edges():
    result = tetradic.build(EXAMPLES / "pub.dat", bootstrap=10)
    pairs = result.to_dict()["bootstrap"]["pairs"]
    shares = {" ".join(e["edge"]): e["frequency"] for pair in pairs for e in pair["edges"]}
    expected = {str(edge): f"{shares.get(str(edge), 0):.0%}" for edge in result.graph.edges}
    assert labels(drawing(result)) == expected
    assert len(set(expected.values())) > 2


def test_contested_edges_are_dashed():
    # No DAG gives this chain: it has colliders at both b and c.
    matrix = np.eye(4) + 0.4 * (np.eye(4, k=1) + np.eye(4, k=-1))
    svg = drawing(tetradic.build(tetradic.Covariance("abcd", matrix, 1000), search="pc"))
    dashed = [g[0].text for g in groups(svg, "edge") if g[1].get("stroke-dasharray")]
    assert [set(title.split()[::2]) for title in dashed] == [{"b", "c"}]
    assert "the tests conflict over this edge's direction" in words(svg)


def test_arbitrary_directions_are_dashed():
    pattern = tetradic.Graph(edges=[("a", "---", "b"), ("b", "d"), ("c", "d")])
    svg = drawing(tetradic.equivalent(pattern, pick=True))
    dashed = [g[0].text for g in groups(svg, "edge") if g[1].get("stroke-dasharray")]
    assert [set(title.split()[::2]) for title in dashed] == [{"a", "b"}]
    assert "this edge's direction was chosen arbitrarily" in words(svg)


def test_models_draw_their_graphs(network):
    assert labels(drawing(network)) == {}
    assert len(groups(drawing(network), "edge")) == 1
    weights, errors = np.array([[0, 0.5], [0, 0]]), np.array([[1, -0.3], [-0.3, 1]])
    model = LinearModel.from_matrices("ab", weights, errors)
    assert labels(drawing(model)) == {"a --> b": "0.50", "a <-> b": "−0.30"}


def test_a_reliability_plot_shows_its_rates():
    rates = {"Omission": {"$a{$": [0.1, 0.3, None], "b": [0.0, 0.2, 0.1]}}
    errors = {"Omission": {"$a{$": [0.01, 0.02, None], "b": [0.0, 0.0, 0.0]}}
    figure = reliability_panels([1000, 100, 500], rates, errors)
    figure.draw_without_rendering()
    line, _, (bars,) = figure.axes[0].containers[0]
    np.testing.assert_equal(line.get_xydata(), [[100, 0.3], [500, np.nan], [1000, 0.1]])
    assert bars.get_segments()[0][:, 1] == pytest.approx([0.28, 0.32])
    assert [text.get_text() for text in figure.legends[0].get_texts()] == ["$a{$", "b"]


def test_a_plot_of_chains_shows_each_chain():
    draws = np.random.default_rng(0).normal(size=(3, 50, 2))
    figure = chains_plot(["a", "$b{$"], draws)
    figure.draw_without_rendering()
    trace = figure.axes[2]
    assert trace.get_title("left") == "$b{$"
    np.testing.assert_equal([line.get_ydata() for line in trace.lines], draws[:, :, 1])


def test_the_command_line_saves_plots(tmp_path):
    run("reliability", EXAMPLES / "shaw.g", "--n", "50,200", "--runs", 2, "-o", tmp_path / "r.svg")
    assert "Sample size" in (tmp_path / "r.svg").read_text()
    data = tetradic.Covariance("ab", [[1, 0.5], [0.5, 1]], 100)
    sampled = tetradic.estimate(data, Graph([], ["ab"]), estimator="gibbs")
    assert "b ~ a" in str(tetradic.export(sampled, to="svg"))
    assert list(labels(drawing(sampled, plot=False))) == ["a --> b"]
    assert "image/png" in sampled._repr_mimebundle_()
    assert sampled.to_frame("draws")["b ~ a"].mean() == pytest.approx(0.5, abs=0.03)
