"""The TETRAD 3 manual's examples, and real data."""

import pandas as pd
import polars as pl
import pytest

import tetradic
from tests.pc.running import pc
from tests.support.brute import assert_valid_pattern
from tests.support.paths import EXAMPLES, real
from tests.support.simulate import linear_data
from tetradic import Graph


def edges(text):
    return Graph(edges=[edge.split() for edge in text.split(",")])


def test_build_dat_gives_figure_5_5():
    result = pc(EXAMPLES / "build.dat")
    assert result.graph == edges("x1 --- x2, x1 --- x3, x2 --> x4, x3 --> x4, x4 --> x5, x5 --> x6")
    printed = {
        "x2 x3 x1": (0.0188, 0.4015), "x1 x6 x4": (0.0123, 0.5820), "x2 x6 x4": (-0.0119, 0.5954),
        "x3 x6 x4": (0.0039, 0.8597), "x1 x5 x4": (-0.0055, 0.8043), "x3 x5 x4": (0.0004, 0.9852),
        "x2 x5 x4": (0.0055, 0.8047), "x4 x6 x5": (-0.0181, 0.4187),
        "x1 x4 x2 x3": (0.0029, 0.8963),
    }  # fmt: skip
    found = {" ".join([r.x, r.y, *r.given]): r for r in result.removed}
    assert found.keys() == printed.keys()
    for key, (correlation, p) in printed.items():
        assert found[key].statistic == pytest.approx(correlation, abs=5e-5)
        assert found[key].p == pytest.approx(p, abs=1e-3)
    assert ["x2", "--", "x3", "x1", "0.0188", "0.4008"] in map(str.split, str(result).splitlines())


def test_pub_dat():
    nine = (
        "ab --> gpq, ab --> pre, ab --> cite, gpq --> qfj, pre --> cite, qfj --> pubs, "
        "qfj --> cite, sex --> pubs, pubs --> cite"
    )
    assert pc(EXAMPLES / "pub.dat").graph == edges(nine)
    assert pc(EXAMPLES / "pub.dat", alpha=0.1).graph == edges(nine + ", pre --> pubs")


def test_afqt_dat():
    graph = pc(EXAMPLES / "afqt.dat").graph
    touching = {str(edge) for edge in graph.edges if "afqt" in edge}
    assert touching == {"no --> afqt", "wk --> afqt", "ar --> afqt"}


def test_college_plans():
    path = real("college-plans.discrete.txt")
    result = pc(path)
    assert result.settings["test"] == "g2"
    assert result.graph == edges(
        "sex --> pe, iq --> cp, iq --> pe, iq --- ses, pe --> cp, ses --> cp, ses --> pe"
    )
    assert ("sex", "-->", "cp") in pc(path, test="fisher-z").graph.edges


@pytest.mark.parametrize("kind", ["continuous", "discrete"])
def test_sachs(kind):
    graph = pc(real(f"sachs.2005.{kind}.txt")).graph
    assert_valid_pattern(graph)
    adjacent = {frozenset((a, b)) for a, _, b in graph.edges}
    assert {frozenset(("raf", "mek")), frozenset(("erk", "akt"))} <= adjacent


def test_frames_arrays_and_files_agree_and_keep_names(tmp_path):
    data, _ = linear_data(6, 2, 5)
    names = ["body mass", "größe", "c", "d", "e", "f"]
    frame = pd.DataFrame(data, columns=names)
    frame.to_csv(path := tmp_path / "data.csv", index=False)
    numbered = pc(data).graph
    assert numbered.edges
    for source in (frame, pl.DataFrame(data, names, orient="row"), path, tetradic.read(path)):
        assert pc(source).graph == Graph.from_arrays(names, numbered.pairs, numbered.marks)


@pytest.mark.parametrize(("size", "alpha"), [(10, 0.05), (20, 0.05), (40, 0.025)])
def test_the_default_alpha_falls_with_the_number_of_variables(size, alpha):
    result = pc(linear_data(size, 2, 0)[0])
    assert result.settings["alpha"] == alpha
    assert f"Alpha: {alpha}" in str(result)
    assert (result.removed is None) == (size > 30)
