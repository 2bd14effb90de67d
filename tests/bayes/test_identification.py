import json
import shutil
import subprocess
from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tetradic
from tests.bayes.coverage import GRAPHS, graph_of
from tests.bayes.networks import joint, margin, network_for, random_edges
from tests.support.brute import dags_in, true_pattern
from tests.support.paths import EXAMPLES
from tetradic import Covariance, Graph, InputError, Table
from tetradic.graph.equivalence.classes import equivalence_class, poipg_of


def random_graph(rng, size, hidden, density=0.45):
    names = [f"v{i}" for i in range(size)]
    latents = [f"L{i}" for i in range(hidden)]
    edges = random_edges(names, density, rng)
    edges += [(u, str(v)) for u in latents for v in rng.choice(names, 2, replace=False)]
    return Graph(names, edges, latents)


def value(tree, at, names, table):
    """A printed formula's tree, term by term."""

    def probability(group):
        return table[tuple(at[v] if v in group else slice(None) for v in names)].sum()

    if "p" in tree:
        return probability(tree["p"] + tree["given"]) / probability(tree["given"])
    if "divide" in tree:
        return value(tree["divide"], at, names, table) / value(tree["by"], at, names, table)
    points = product((0, 1), repeat=len(tree["sum"]))
    places = (at | dict(zip(tree["sum"], point, strict=True)) for point in points)
    return sum(np.prod([value(f, p, names, table) for f in tree["product"]]) for p in places)


def linear_model(graph, rng):
    """The population covariance of the measured variables, and all total effects."""
    weights = np.zeros((len(graph.nodes),) * 2)
    weights[*graph.pairs.T] = rng.uniform(0.4, 1.2, len(graph.pairs))
    total = np.linalg.inv(np.eye(len(weights)) - weights)
    return Covariance(graph.nodes, total.T @ total, 10**6).select(graph.measured), total


def assert_formula_is_true(graph, x, y, rng):
    network = network_for([(a, b) for a, _, b in graph.edges], rng, graph.nodes, concentration=2)
    names = graph.measured
    observed = margin(network, joint(network), names)
    cells = np.indices(observed.shape, np.int16).reshape(len(names), -1)
    counts = Table(
        names, ((0, 1),) * len(names), np.empty((cells.shape[1], 0)), cells, observed.ravel() * 1e12
    )
    (found,) = tetradic.effect(counts, graph, cause=x, outcome=y).effects
    truth = [margin(network, joint(network, {x: level}), [y])[1] for level in (0, 1)]
    for level in (0, 1):
        assert value(found.expression, {x: level, y: 1}, names, observed) == pytest.approx(
            truth[level]
        )
    assert found.estimate == pytest.approx(truth[1] - truth[0], abs=1e-9)
    covariance, total = linear_model(graph, rng)
    (found,) = tetradic.effect(covariance, graph, cause=x, outcome=y).effects
    assert found.estimate == pytest.approx(total[graph.index[x], graph.index[y]], abs=1e-7)


@pytest.mark.parametrize("name", GRAPHS)
def test_famous_formulas_equal_the_true_intervention(name):
    for seed in range(3):
        assert_formula_is_true(graph_of(GRAPHS[name]), "x", "y", np.random.default_rng(seed))


def test_the_front_door_reads_as_in_the_textbook():
    result = tetradic.effect(graph_of(GRAPHS["front door"]), cause="x", outcome="y")
    assert "P(y | do(x)) = Σ_{m} P(m | x) [Σ_{x'} P(x') P(y | m, x')]" in str(result)


@pytest.mark.parametrize("text", ["x>y U>x U>y", "z>x x>y U>x U>y", "x>m m>y U>x U>m"])
def test_bows_are_not_identified(text):
    result = tetradic.effect(graph_of(text), cause="x", outcome="y")
    assert (result.identified, result.effects) == (False, ())
    assert "hedge" in result.reason


def has_hedge(graph, x, y):
    """By search over all subsets, for a graph whose latents each have two measured children."""
    links = [set(graph.children(u)) for u in graph.latents]

    def grown(start, within, joined):
        for _ in within:
            start = start | {v for v in within if any(joined(v, w) for w in start)}
        return start

    def confounded(v, w):
        return {v, w} in links

    def parent(v, w):
        return v in graph.parents(w)

    relevant = grown({y}, set(graph.measured) - {x}, parent)
    districts = {frozenset(grown({v}, relevant, confounded)) for v in relevant}
    subsets = [set(s) for k in range(2, 8) for s in combinations(graph.measured, k)]
    return any(
        d < s and grown(set(d), s, confounded) == s == grown(set(d), s, parent)
        for d in districts
        for s in subsets
    )


def test_random_effects_are_identified_unless_hedged_and_then_are_true():
    rng, formulas, refusals = np.random.default_rng(0), 0, 0
    while formulas < 40:
        graph = random_graph(rng, 6, rng.integers(2, 6), 0.5)
        x = str(rng.choice(graph.measured))
        for y in graph.descendants(x):
            result = tetradic.effect(graph, cause=x, outcome=y)
            assert result.identified != has_hedge(graph, x, y)
            refusals += not result.identified
            if result.identified and (result.effects[0].adjust is None or rng.random() < 0.2):
                formulas += result.effects[0].adjust is None
                assert_formula_is_true(graph, x, y, rng)
    assert refusals > 20


def slope(covariance, x, y, adjust):
    matrix = covariance.select([x, *adjust, y]).matrix
    return np.linalg.solve(matrix[:-1, :-1], matrix[:-1, -1])[0]


@settings(max_examples=120)
@given(st.integers(0, 2**32))
def test_a_pattern_gives_each_effect_of_its_members_once(seed):
    rng = np.random.default_rng(seed)
    dag = random_graph(rng, 5, 0, 0.65)
    arrows = [(a, b) for a, _, b in dag.edges]
    pattern = true_pattern(dag.nodes, arrows, required=arrows[: seed % 2])
    covariance, _ = linear_model(dag, rng)
    x, y = rng.choice(dag.nodes, 2, replace=False).tolist()
    expected = set()
    for member in dags_in(pattern):
        parents = [a for a, b in member if b == x]
        expected.add(0 if y in parents else round(slope(covariance, x, y, parents), 7))
    result = tetradic.effect(covariance, pattern, cause=x, outcome=y)
    assert sorted(e.estimate for e in result.effects) == pytest.approx(sorted(expected), abs=1e-6)
    assert result.identified == (len(expected) == 1)


def test_a_pattern_with_very_many_members_is_not_listed():
    clique = [(f"c{i}", "---", f"c{j}") for i in range(25) for j in range(i)]
    pattern = Graph((), [*clique, ("c0", "---", "x"), ("x", "---", "y")])
    result = tetradic.effect(pattern, cause="x", outcome="y")
    assert [e.assuming for e in result.effects] == ["x --> y", "y --> x"]


def test_a_poipg_gives_no_number_but_the_true_one():
    rng, outcomes = np.random.default_rng(1), []
    for _ in range(60):
        dag = random_graph(rng, 7, 2, 0.3)
        (covariance, total), poipg = linear_model(dag, rng), poipg_of(dag)
        for x, y in rng.choice(dag.measured, (12, 2)).tolist():
            if x != y:
                result = tetradic.effect(covariance, poipg, cause=x, outcome=y, latents=True)
                outcomes.append(result.identified and result.effects[0].estimate != 0)
                for found in result.effects:
                    assert found.estimate == pytest.approx(total[dag.index[x], dag.index[y]])
    assert sum(outcomes) > 10


def test_the_manuals_poipg():
    found = tetradic.build(EXAMPLES / "lung.dat", latents=True, alpha=0.05)
    answers = {
        x: tetradic.effect(EXAMPLES / "lung.dat", found, cause=x, outcome="cd")
        for x in ("smo", "inc", "hd")
    }
    assert answers["smo"].effects[0].sets.minimal == ((),)
    assert "inc o-> smo" in answers["inc"].reason
    assert answers["hd"].effects[0].estimate == 0


DAGITTY = """
library(dagitty)
cases <- jsonlite::fromJSON(file("stdin"), simplifyVector = FALSE)
cat(jsonlite::toJSON(lapply(cases, function(q) lapply(c("minimal", "canonical"), function(type)
  unname(lapply(adjustmentSets(dagitty(q[[1]]), q[[2]], q[[3]], type = type), as.character))))))
"""


def by_dagitty(cases):
    if not shutil.which("Rscript"):
        pytest.skip("R is not here")
    spelling = {"-->": "->", "<->": "<->", "---": "--", "o->": "@->", "o-o": "@-@"}
    texts = []
    for kind, graph, x, y in cases:
        nodes = [v + " [latent]" * (v in graph.latents) for v in graph.nodes]
        edges = [f"{a} {spelling[c]} {b}" for a, c, b in graph.edges]
        texts.append([kind + " {\n" + "\n".join(nodes + edges) + "\n}", x, y])
    done = subprocess.run(
        ["Rscript", "-e", DAGITTY], input=json.dumps(texts), capture_output=True, text=True
    )
    if "no package called" in done.stderr:
        pytest.skip("dagitty is not here")
    return json.loads(done.stdout)


def test_adjustment_sets_agree_with_dagitty():
    rng, cases = np.random.default_rng(2), []
    views = {"dag": lambda dag: dag, "pdag": equivalence_class, "pag": poipg_of}
    while len(cases) < 240:
        kind = ("dag", "pdag", "pag")[len(cases) % 3]
        dag = random_graph(rng, 9, 0 if kind == "pdag" else rng.integers(4), 0.3)
        x, y = rng.choice(dag.measured, 2, replace=False).tolist()
        if y in dag.descendants(x):
            cases.append((kind, views[kind](dag), x, y))
    several = 0
    for (kind, graph, x, y), (minimal, canonical) in zip(cases, by_dagitty(cases), strict=True):
        result = tetradic.effect(graph, cause=x, outcome=y, latents=kind == "pag")
        sets = result.effects[0].sets if result.identified else None
        assert set(sets.minimal if sets else ()) == {tuple(sorted(s)) for s in minimal}
        if sets and kind == "dag":
            assert [list(sets.valid)] == [sorted(s) for s in canonical]
        several += len(minimal) > 1
    assert several > 10


def test_just_the_valid_sets_are_admitted_and_the_optimal_one_varies_least():
    rng, checked = np.random.default_rng(3), 0
    while checked < 15:
        dag = random_graph(rng, 6, 0)
        x, y = rng.choice(dag.nodes, 2, replace=False).tolist()
        if y not in dag.descendants(x):
            continue
        checked += 1
        (covariance, total), widths = linear_model(dag, rng), {}
        others = sorted(set(dag.nodes) - {x, y})
        for adjust in (s for k in range(5) for s in combinations(others, k)):
            ask = partial(tetradic.effect, covariance, dag, cause=x, outcome=y, adjust=adjust)
            if np.isclose(slope(covariance, x, y, adjust), total[dag.index[x], dag.index[y]], 1e-9):
                widths[adjust] = ask().effects[0].high - ask().effects[0].low
            else:
                with pytest.raises(InputError, match="does not give this effect"):
                    ask()
        optimal = tetradic.effect(dag, cause=x, outcome=y).effects[0].sets.optimal
        assert widths[optimal] == pytest.approx(min(widths.values()), rel=1e-5)
