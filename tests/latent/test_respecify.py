"""The searches for better models."""

from itertools import combinations

import pytest

import tetradic
from tests.latent.models import Known, in_top_group, measurement, misspecified
from tests.support.cli import run, run_json
from tests.support.paths import EXAMPLES
from tetradic import Graph, InputError, Knowledge
from tetradic.sem.identification import unidentified
from tetradic.sem.specification import Specification

ALIENATION = EXAMPLES / "alienation.dat"
ANOMIA = ("anomia67", "<->", "anomia71")
BOTH = pytest.mark.parametrize("search", ["tetrad-search", "likelihood-beam"])


@BOTH
def test_alienation(search, tmp_path):
    result = run_json("respecify", ALIENATION, "--search", search, "-o", tmp_path / "best.g")
    best = result["models"][0]
    assert best["added"] == [list(ANOMIA)]
    assert (best["fit"]["chi2"], best["fit"]["df"]) == (pytest.approx(6.331, abs=1e-3), 5)
    assert result["start"]["chi2"] == pytest.approx(71.470, abs=1e-3)
    data = tetradic.read(ALIENATION).data
    assert tetradic.estimate(data, tmp_path / "best.g").to_dict()["fit"]["df"] == 5
    assert "anomia67 <-> anomia71" in run("respecify", ALIENATION, "--search", search).stdout


def score_of(data, graph, weight):
    """The published formula, from the list that `tetrads` gives."""
    tetrads, total = tetradic.tetrads(data, graph).tetrads, 0
    for at, tetrad in enumerate(tetrads):
        holding = sum(other.holds for other in tetrads[at - at % 3 :][:3])
        if tetrad.entailed and (tetrad.holds or holding < 2):
            total += tetrad.p if tetrad.holds else -weight * (1 - tetrad.p)
    return total


@pytest.mark.parametrize("seed", range(3))
def test_the_manuals_search_finds_what_trying_every_edge_finds(seed):
    start, true = misspecified(2, 3, 1, seed)
    data, scores = true.sample(5000), {(): score_of(true.sample(5000), start, 1)}
    for a, b in combinations(sorted(start.nodes), 2):
        for edge in [(a, "-->", b), (b, "-->", a), (a, "<->", b)]:
            graph = Graph(start.nodes, [*start.edges, edge], start.latents)
            if (
                graph != start
                and graph.kind != "cyclic"
                and not unidentified(Specification.of(graph))
            ):
                scores[edge,] = score_of(data, graph, 1)
    top = max(scores.values())
    expected = {added for added, score in scores.items() if score > top - 1e-9}
    result = tetradic.respecify(data, start, depth=1, weight=1, unscreened=True, window=0)
    assert {model.added for model in result.models} == ({()} if () in expected else expected)
    assert result.models[0].score == pytest.approx(top)


@pytest.mark.study
def test_the_true_model_is_in_the_top_group():
    cases = [misspecified(3, 4, missing, seed) for missing in (1, 2) for seed in range(500, 520)]
    hits = [
        in_top_group(tetradic.respecify(k.sample(), start), start, k.graph) for start, k in cases
    ]
    assert sum(hits) >= 0.95 * len(cases)


@pytest.mark.parametrize("seed", range(500, 508))
def test_two_edges_are_restored_where_there_are_few_tetrads(seed):
    start, true = misspecified(3, 2, 2, seed)
    result = tetradic.respecify(true.population(10**6), start)
    assert result.models[0].fit["chi2"] < 25
    assert len(str(result).splitlines()) < 20
    if not unidentified(Specification.of(true.graph)):
        assert in_top_group(result, start, true.graph)


def test_forty_variables():
    start, true = misspecified(8, 5, 2, 500)
    assert in_top_group(tetradic.respecify(true.sample(), start), start, true.graph)


@BOTH
@pytest.mark.study
def test_a_true_model_is_left_alone(search):
    cases = [misspecified(3, 3, 0, seed) for seed in range(20)]
    firsts = [tetradic.respecify(k.sample(), start, search=search).models[0] for start, k in cases]
    assert sum(bool(model.added) for model in firsts) <= 2


@BOTH
@pytest.mark.study
def test_every_suggestion_is_identified_whatever_the_column_order(search):
    for seed in (0, 3):
        start, true = misspecified(3, 2, 2, seed)
        data = true.sample()
        result = tetradic.respecify(data, start, search=search, window=1000)
        assert not any(unidentified(Specification.of(start).adding(m.added)) for m in result.models)
        again = tetradic.respecify(data.select(data.names[::-1]), start, search=search, window=1000)
        assert again.models == result.models


def test_a_model_without_tetrads_gets_the_likelihood_search():
    start = Graph((), [("a", "b"), ("b", "c")])
    true = Known(Graph((), [*start.edges, ("a", "c")]), 0)
    result = tetradic.respecify(true.sample(), start)
    assert result.settings["search"] == "likelihood-beam"
    assert (("a", "-->", "c"),) in [model.added for model in result.models]
    with pytest.raises(InputError, match="entails no tetrads"):
        tetradic.respecify(true.sample(), start, search="tetrad-search")


@BOTH
def test_knowledge_depth_and_time(search):
    def added(**options):
        result = tetradic.respecify(ALIENATION, search=search, **options)
        return [model.added for model in result.models]

    knowledge = Knowledge(no_common=[ANOMIA[::2]], forbidden=[("*", "*")])
    edges = {edge for model in added(knowledge=knowledge) for edge in model}
    assert edges
    assert ANOMIA not in edges
    assert {edge.connector for edge in edges} == {"<->"}
    assert added(depth=0) == added(time_limit=0) == [()]
    required = Knowledge(required=[("anomia67", "anomia71")])
    graph = tetradic.respecify(ALIENATION, search=search, knowledge=required).graph
    assert ("anomia67", "-->", "anomia71") in graph.edges


def test_a_lavaan_models_constraints_are_kept(tmp_path):
    (tmp_path / "start.lav").write_text(
        "Ses =~ education + sei\nA =~ anomia67 + k*powerless67\nB =~ anomia71 + k*powerless71\n"
        "A ~ Ses\nB ~ A + Ses\n"
    )
    data = tetradic.read(ALIENATION).data
    result = tetradic.respecify(data, tmp_path / "start.lav")
    assert result.models[0].added == (ANOMIA,)
    assert tetradic.estimate(data, result).to_dict()["fit"]["df"] == 6


def test_an_unidentified_start_is_refused():
    graph = measurement(1, 3, extra=[("x1", "<->", "x2")])
    with pytest.raises(InputError, match="not identified"):
        tetradic.respecify(Known(graph, 0).sample(), graph)
