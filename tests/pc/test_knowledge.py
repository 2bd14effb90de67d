"""Knowledge and /graph sections, as the manual's section 5.7 describes them."""

from itertools import combinations

import pytest

from tests.pc.running import pc
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError, Knowledge


@pytest.fixture
def build(tmp_path):
    def run(text, **options):
        (path := tmp_path / "known.txt").write_text(text)
        return pc(EXAMPLES / "build.dat", path, **options)

    return run


def lines(result):
    return str(result.graph).splitlines()


@pytest.mark.parametrize(
    "text",
    [
        "/knowledge\naddtemporal\n2 x1\n1 x2",
        "/Knowledge\nAddTemporal\n1 x2\n2 x1 x3\nREMOVETEMPORAL\nx3",
        "{ a comment\nof two lines }\n/KNOWLEDGE\nforbiddirect\nx1 x2 { why }\n",
        "/knowledge\nforbiddirect\nx1 x2\nx1 x3\n\nallowdirect\nx1 x3",
        "/knowledge\nrequiredirect\nx2 x1\n\nforbidcommon\nx1 x2\nx1 x3\n\nallowcommon\nx1 x2",
    ],
)
def test_one_direction_brings_its_consequences(build, text):
    assert lines(build(text))[:2] == ["x2 --> x1", "x1 --> x3"]


def test_a_required_edge_is_kept_against_the_data(build):
    assert "x1 --> x6" in lines(build("/knowledge\nrequiredirect\nx1 x6"))


def test_forbidding_both_directions_removes_the_edge(build):
    assert "x5 --> x6" not in lines(build("/knowledge\nforbiddirect\nx5 x6\nx6 x5"))


def test_a_graph_selects_variables_and_requires_its_measured_edges(build):
    result = build("/graph\nx2 x1\nx3\nx4\nT x2\nT x3")
    assert result.graph.nodes == ("x1", "x2", "x3", "x4")
    assert lines(result) == ["x2 --> x1", "x1 --> x3", "x2 --> x4", "x3 --> x4"]


def test_settime_is_a_time_limit_that_the_option_overrides(build):
    assert not build("/knowledge\nsettime 0").finished
    assert build("/knowledge\nsettime 0", time_limit=600).finished
    assert build("/knowledge\nsettime 5").finished


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("addtemporal\n1 x1\n2 xx2", "line 4: unknown variable 'xx2'. Did you mean 'x2'"),
        ("forbiddirekt\nx1 x2", "line 2: unknown command .* 'forbiddirect'"),
        ("forbiddirect\nx1 x2 x3", "line 3: .* two names"),
        ("forbiddirect\nx1 x1", "line 3: 'x1' is paired with itself"),
        ("addtemporal\n1 x1\n2 x1", "line 4: 'x1' is already in tier 1 .*line 3"),
        ("requiredirect\nx1 x2\nx2 x3\nx3 x1", r"line \d.*line \d.*line \d: .* cycle"),
        ("requiredirect\nx1 x2\nforbiddirect\nx1 x2", "line 3: the edge x1 --> x2 .*line 5"),
        ("addtemporal\n1 x2\n2 x1\nrequiredirect\nx1 x2", "line 6: the edge x1 --> x2 .*line 4"),
        ("addtemporal\n1 x3\n2 x1\nrequiredirect\nx1 x2\nx2 x3", "line 7: .* earlier tier"),
        ("forbiddirect\nx1 x2\n/graph\nx1 x2", "line 5: the edge x1 --> x2 .*line 3"),
    ],
)
def test_mistakes_name_their_line(build, text, message):
    with pytest.raises(InputError, match=message):
        build(f"/knowledge\n{text}\n")


def test_knowledge_that_leaves_only_a_cycle_costs_an_edge_and_says_so():
    triangle = Graph(edges=combinations("abc", 2))
    result = pc(triangle, knowledge=Knowledge(forbidden=["ab", "bc", "ca"]))
    assert len(result.graph.edges) == 2
    assert set(lines(result)) < {"b --> a", "c --> b", "a --> c"}
    assert "cycle" in result.warnings[0]
