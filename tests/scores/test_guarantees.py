"""What holds of every score-based search, whatever the data."""

import math
import sys
import time
from itertools import permutations

import attrs
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetradic
from tests.scores.reference import PlainBic
from tests.support import brute
from tests.support.cli import run, run_json, spawn
from tests.support.paths import EXAMPLES
from tests.support.simulate import discrete_data, linear_data, names, population
from tetradic import InputError, Knowledge, Problem, Score
from tetradic.data.table import Table
from tetradic.graph.equivalence.classes import member
from tetradic.running import kernels, started
from tetradic_plugins.boss import Boss
from tetradic_plugins.ges import GES
from tetradic_plugins.scores import GaussianBic, MixedBic

SEARCHES = pytest.mark.parametrize("search", ["ges", "boss", "boss-fci"])
PATTERNS = pytest.mark.parametrize("search", ["ges", "boss"])


def table(kind, size=12, seed=0, rows=150):
    """Few rows of a dense model, on which the searches meet many near ties."""
    data = (discrete_data if kind == "discrete" else linear_data)(size, 4, seed, rows=rows)[0]
    frame = pd.DataFrame(data, columns=names(size))
    if kind == "mixed":
        frame[names(3)] = np.array(list("abc"))[np.digitize(data[:, :3], [-0.5, 0.5])]
    return frame


@st.composite
def knowledge(draw):
    """Consistent with itself, but not with the data."""
    order = draw(st.permutations(names(6)))
    cut, skip = draw(st.integers(0, 3)), draw(st.integers(0, 3))
    pairs = list(permutations(order, 2))
    forward = [(a, b) for a, b in pairs if order.index(a) < order.index(b)]
    required = draw(st.lists(st.sampled_from(forward), max_size=3, unique=True))
    forbidden = set(draw(st.lists(st.sampled_from(pairs), max_size=8))) - set(required)
    return [order[:cut], order[cut + skip :]], sorted(forbidden), required


@SEARCHES
@settings(max_examples=60)
@given(knowledge(), st.integers(0, 999), st.sampled_from(["continuous", "continuous", "discrete"]))
def test_knowledge_is_honoured_in_a_valid_graph(search, known, seed, kind):
    (early, late), forbidden, required = known
    found = tetradic.build(
        table(kind, 6, seed, rows=600), search=search, knowledge=Knowledge(*known)
    ).graph
    forbidden = {*forbidden, *((b, a) for a in early for b in late)}
    if search == "boss-fci":
        dags = [{(a, b) for a, c, b in found.edges if c == "-->"}]
        assert member(found).nodes == found.nodes
    else:
        dags = brute.dags_in(found)
    assert dags
    for arrows in dags:
        assert arrows >= set(required)
        assert not arrows & forbidden


@PATTERNS
@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from(["continuous", "discrete", "mixed"]))
def test_patterns_are_valid(search, seed, kind):
    brute.assert_valid_pattern(tetradic.build(table(kind, 6, seed), search=search).graph)


@SEARCHES
@pytest.mark.parametrize("kind", ["continuous", "discrete", "mixed"])
def test_column_order_and_jobs_change_nothing(search, kind):
    frame = table(kind, 40 if kind == "continuous" else 14)
    expected = tetradic.build(frame, search=search, jobs=1, seed=3).graph
    assert expected.edges
    for seed in range(3):
        shuffled = frame.sample(frac=1, axis=1, random_state=seed)
        assert tetradic.build(shuffled, search=search, jobs=seed + 1, seed=3).graph == expected
        old = dict(zip(names(frame.shape[1]), shuffled.columns, strict=True))
        renamed = tetradic.build(shuffled.set_axis(list(old), axis=1), search=search, seed=3).graph
        assert tetradic.Graph(frame, [(old[a], c, old[b]) for a, c, b in renamed.edges]) == expected


@SEARCHES
def test_exact_ties_do_not_follow_the_column_order(search):
    weights = np.zeros((6, 6))
    weights[[4, 4, 4, 4, 5, 5], [0, 1, 2, 3, 0, 1]] = 0.7
    data = population(weights, 60)
    orders = list(permutations(names(4)))
    assert len({tetradic.build(data.select(order), search=search).graph for order in orders}) == 1


@SEARCHES
@pytest.mark.parametrize("kind", ["continuous", "discrete", "mixed"])
def test_compiling_changes_nothing(search, kind, monkeypatch):
    graphs = []
    for budget in (math.inf, -1):
        monkeypatch.setattr(kernels, "_BUDGET", budget)
        graphs.append(tetradic.build(table(kind, 14, rows=400), search=search).graph)
    assert graphs[0] == graphs[1]


@SEARCHES
def test_a_plain_python_score_gives_the_same_graph(search):
    frame = table("continuous", 6, rows=2000)
    expected = tetradic.build(frame, search=search, penalty=2).graph
    assert tetradic.build(frame, search=search, score=PlainBic()).graph == expected


@attrs.frozen
class Scripted(Score):
    function: object

    def bind(self, data):
        return self.function


@SEARCHES
def test_odd_scores_end_and_bad_ones_are_named(search):
    def erratic(v, parents):
        return -math.inf if len(parents) > 2 else hash((v, *sorted(parents))) % 1000

    frame = table("continuous", 7)
    assert 0 < len(tetradic.build(frame, search=search, score=Scripted(erratic)).graph.edges) <= 11
    with pytest.raises(InputError, match="score 'scripted' gave nan for x1"):
        tetradic.build(frame, search=search, score=Scripted(lambda v, parents: math.nan))


@SEARCHES
@pytest.mark.parametrize("answers", [0, 200, 400])
def test_a_stopped_search_returns_what_it_has(search, answers):
    frame, asked = table("continuous", 12, rows=2000), []
    score = PlainBic().bind(Table.continuous(names(12), frame.to_numpy()))

    class Enough:
        def is_set(self):
            return len(asked) >= answers

    def counted(v, parents):
        asked.append(v)
        return score(v, parents)

    result = tetradic.build(
        frame, search=search, score=Scripted(counted), cancel=Enough(),
        knowledge=Knowledge(required=[("x1", "x2")]),
    )  # fmt: skip
    assert not result.finished
    assert len(asked) == answers
    assert ("x1", "-->", "x2") in result.graph.edges
    assert len(result.graph.edges) > 5 or answers < 400


def test_the_time_limit_stops_compiled_restarts():
    data, dag = linear_data(60, 4, 0)
    tetradic.build(data, search="boss")
    start = time.monotonic()
    result = tetradic.build(data, search="boss", restarts=10**9, time_limit=1)
    assert time.monotonic() - start < 10
    assert not result.finished
    assert abs(len(result.graph.edges) - len(dag.edges)) < 10


@pytest.mark.parametrize("search", [GES(), Boss(restarts=10)], ids=["ges", "boss"])
@pytest.mark.parametrize("score", [GaussianBic(), MixedBic()], ids=["gaussian", "mixed"])
@pytest.mark.parametrize(("rows", "noise"), [(500, 0), (500, 1e-9), (500, 1e-5), (6, 1e-3)])
def test_singular_data_give_finite_scores_and_an_end(search, score, rows, noise):
    """The checks of the data would refuse most of these, so they go to the search itself."""
    base = linear_data(8, 3, 1, rows=rows)[0]
    copies = np.column_stack([base[:, 0], base[:, 1] + base[:, 2], base.sum(axis=1)])
    copies += noise * np.random.default_rng(0).standard_normal(copies.shape)
    problem = Problem(Table.continuous(names(11), np.hstack([base, copies])), {Score: score})
    for v, *parents in ([0, 8], [3, 0, 8], [9, 1, 2], list(range(11))):
        value, gains = problem.score.family(v, parents)
        assert np.isfinite([value, *gains]).all()
    with started() as state:
        state.limit(60)
        found = search.run(problem)
    assert state.finished
    assert any({a, b} == {"x1", "x9"} for a, _, b in found.edges)


@PATTERNS
def test_depth_limits_the_parents(search):
    dag = member(tetradic.build(table("continuous", rows=2000), search=search, depth=1).graph)
    assert np.bincount(dag.pairs[:, 1]).max() == 2


@SEARCHES
def test_the_command_line_agrees_with_the_library(search):
    path = EXAMPLES / "build.dat"
    shown = run_json("build", path, "--search", search, "--penalty", 1.5)
    assert shown["graph"] == tetradic.build(path, search=search, penalty=1.5).graph.to_dict()
    assert shown["settings"]["penalty"] == 1.5
    assert "gaussian-bic" in run("build", path, "--search", search).stdout
    assert "above 0" in run("build", path, "--search", search, "--penalty", 0, code=2).stderr


def test_a_small_job_does_not_load_numba():
    code = (
        "import sys, tetradic;"
        "[tetradic.build(sys.argv[1], search=s) for s in ('ges', 'boss', 'boss-fci')];"
        "print('numba' in sys.modules)"
    )
    done = spawn("-c", code, EXAMPLES / "build.dat", command=[sys.executable])
    assert done.stdout.strip() == "False"
