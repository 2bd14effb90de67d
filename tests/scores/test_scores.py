"""Each score against its definition, and what it does with gaps."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tetradic
from tests.benchmarks.harness import adjacency_errors, true_pattern
from tests.scores.reference import linear_bic, tallies
from tests.support.paths import real
from tests.support.simulate import discrete_data, linear_data, names
from tetradic import Covariance, InputError
from tetradic.data.table import Table
from tetradic.running import kernels
from tetradic.scoring.moments import moments_of
from tetradic_plugins.scores import Bdeu, DiscreteBic, GaussianBic, MixedBic

N = 400
NUMBERS = linear_data(7, 4, 0, rows=N)[0] * np.arange(1, 8) + 5
CODES = discrete_data(7, 3, 1, rows=N)[0] % [3, 2, 3, 3, 2, 3, 3]
CONTINUOUS = Table.continuous(names(7), NUMBERS)
DISCRETE = Table.discrete(names(7), [range(c.max() + 1) for c in CODES.T], CODES.T.astype("i2"))
CUT = np.argsort(np.argsort(NUMBERS[:, :3], axis=0), axis=0) * [2, 3, 4] // N
MIXED = Table(
    tuple(names(7)), ((0, 1), (0, 1, 2), (0, 1, 2, 3), *[None] * 4), NUMBERS[:, 3:],
    CUT.T.astype("i2"),
)  # fmt: skip


def discrete_bic(v, parents):
    cells, rows, q, r = tallies(CODES, v, parents)
    fit = sum(count * math.log(count / rows[cell[:-1]]) for cell, count in cells.items())
    return fit - q * (r - 1) * math.log(N) / 2 - len(parents) * math.log(7)


def bdeu(v, parents, prior=3.0):
    """By the chain rule: each case is predicted from those before it."""
    _, _, q, r = tallies(CODES, v, parents)
    seen, total = {}, 0.0
    for row in CODES.tolist():
        counts = seen.setdefault(tuple(row[u] for u in parents), [0] * r)
        total += math.log((counts[row[v]] + prior / q / r) / (sum(counts) + prior / q))
        counts[row[v]] += 1
    return total - 0.5 * len(parents)


def mixed_bic(v, parents):
    blocks = [np.eye(c.max() + 1)[c][:, :-1] for c in CUT.T] + list(NUMBERS.T[3:, :, None])
    design = np.hstack([np.ones((N, 1)), *(blocks[u] for u in parents)])
    errors = blocks[v] - design @ np.linalg.lstsq(design, blocks[v])[0]
    before, after = (np.linalg.det(np.atleast_2d(np.cov(x.T))) for x in (blocks[v], errors))
    parameters = (design.shape[1] - 1) * blocks[v].shape[1]
    return N / 2 * math.log(before / after) - 0.5 * parameters * math.log(N) / 2


GAUSSIAN = linear_bic(np.cov(NUMBERS.T), N, 1 + 2 * math.log(7) / math.log(N))
CASES = {
    "gaussian": (GaussianBic(), CONTINUOUS, GAUSSIAN),
    "covariance": (GaussianBic(), Covariance(names(7), np.cov(NUMBERS.T), N), GAUSSIAN),
    "penalty": (GaussianBic(3.0), CONTINUOUS, linear_bic(np.cov(NUMBERS.T), N, 3)),
    "discrete": (DiscreteBic(), DISCRETE, discrete_bic),
    "bdeu": (Bdeu(3.0, 0.5), DISCRETE, bdeu),
    "mixed": (MixedBic(0.5), MIXED, mixed_bic),
    "mixed on numbers": (MixedBic(), CONTINUOUS, GAUSSIAN),
}


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("budget", [math.inf, -1], ids=["interpreted", "compiled"])
def test_scores_and_gains_follow_the_definition(case, budget, monkeypatch):
    monkeypatch.setattr(kernels, "_BUDGET", budget)
    plugin, data, expected = CASES[case]
    scorer, rng = plugin.bind(data), np.random.default_rng(0)
    for count in [0, 1, 2, 3, 4, 5, 6, 2, 1, 3, 0, 1]:
        v, *parents = rng.permutation(7)[: count + 1].tolist()
        score, gains = scorer.family(v, parents)
        assert score == pytest.approx(expected(v, parents), abs=1e-5)
        assert scorer(v, parents) == pytest.approx(score)
        for u in set(range(7)) - {v}:
            gain = expected(v, list(set(parents) ^ {u})) - score
            assert max(gains[u], 0) == pytest.approx(max(gain, 0), abs=1e-5)


@pytest.mark.parametrize(
    ("data", "score"),
    [(CONTINUOUS, "gaussian-bic"), (DISCRETE, "discrete-bic"), (MIXED, "mixed-bic")],
)
def test_the_data_choose_the_score(data, score):
    assert tetradic.build(data, search="ges").settings["score"] == score


@pytest.mark.parametrize("search", ["ges", "boss"])
def test_the_default_penalty_keeps_wide_noise_empty(search):
    noise = np.random.default_rng(0).standard_normal((500, 400))
    flooded = 400 * 399 / 2 * stats.chi2.sf(math.log(500), 1)
    assert len(tetradic.build(noise, search=search, penalty=1).graph.edges) > 0.7 * flooded > 700
    assert len(tetradic.build(noise, search=search).graph.edges) <= 5


def test_weighted_rows_count_as_repeated_ones():
    rows, counts = np.unique(CODES, axis=0, return_counts=True)
    cells = Table(
        DISCRETE.names, DISCRETE.levels, np.empty((len(rows), 0)), rows.T.astype("i2"), counts * 1.0
    )
    for plugin in (DiscreteBic(), Bdeu(), MixedBic()):
        assert plugin.bind(cells)(0, [2, 4]) == pytest.approx(plugin.bind(DISCRETE)(0, [2, 4]))


def test_correlations_across_gaps_are_the_likeliest():
    """Where y is missing for large x, the likelihood factors and has a closed form."""
    rng = np.random.default_rng(0)
    x = rng.standard_normal(20_000)
    y, seen = 0.8 * x + rng.standard_normal(len(x)), x < 0.5
    fit = stats.linregress(x[seen], y[seen])
    explained = fit.slope**2 * x.var()
    expected = math.sqrt(explained / (explained + y[seen].var() * (1 - fit.rvalue**2)))
    table = Table.continuous("xy", np.column_stack([x, np.where(seen, y, np.nan)]))
    moments = moments_of(table)
    assert abs(fit.rvalue - expected) > 0.1
    assert moments.correlation[0, 1] == pytest.approx(expected, abs=2e-3)
    assert moments.scarcity[0, 1] == pytest.approx(1 / seen.mean())


def test_a_table_with_no_complete_row_still_gives_its_graph():
    errors = edges = 0
    for seed in range(4):
        data, dag = linear_data(30, 2, seed)
        gaps = np.random.default_rng(seed).random(data.shape) < 0.2
        gaps[np.arange(2000), np.arange(2000) % 30] = True
        result = tetradic.build(np.where(gaps, np.nan, data), search="boss")
        assert any("2000 of 2000 rows have missing values" in text for text in result.warnings)
        errors += adjacency_errors(result.graph, true_pattern(dag))
        edges += len(dag.pairs)
    assert errors < 0.05 * edges


def test_a_discrete_score_says_what_gaps_cost():
    frame = pd.DataFrame(CODES.astype(float), columns=names(7))
    frame.iloc[:40, 2] = np.nan
    result = tetradic.build(frame, search="ges")
    assert any("left out 40 of 400 rows" in text for text in result.warnings)
    assert result.graph == tetradic.build(frame[40:], search="ges").graph
    frame.iloc[:300, 2] = np.nan
    with pytest.raises(InputError, match=r"only 100 of 400 rows.*mixed-bic.*x3"):
        tetradic.build(frame, search="ges", score="discrete-bic")
    assert tetradic.build(frame, search="ges").graph.edges


def test_real_mixed_data_with_gaps_in_every_row():
    result = tetradic.build(real("myocardial-infarction.txt"), search="ges")
    pressures = {"C37", "C38"}  # systolic and diastolic, in intensive care
    assert any({a, b} == pressures for a, _, b in result.graph.edges)


def test_recoding_categories_changes_nothing():
    frame = pd.DataFrame(np.column_stack([CUT, NUMBERS[:, 3:]]), columns=names(7))
    graphs = [
        tetradic.build(frame.assign(x3=np.array(list(labels))[CUT[:, 2]]), search="boss").graph
        for labels in ("abcd", "cadb")
    ]
    assert graphs[0] == graphs[1]
    assert graphs[0].edges


def test_too_many_required_parents_are_refused():
    codes = np.random.default_rng(0).integers(0, 4, (200, 15))
    knowledge = tetradic.Knowledge(required=[("x*", "x15")])
    with pytest.raises(InputError, match="14 parents of 'x15'"):
        tetradic.build(codes, search="ges", knowledge=knowledge)
