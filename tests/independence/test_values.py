"""Each test's p-values against scipy or a textbook computation."""

from itertools import combinations

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from tests.support.simulate import discrete_data, linear_data, names
from tetradic import IndependenceTest, Registry, Table
from tetradic.running import kernels
from tetradic.running.distributions import chi2_tail

seeds = st.integers(0, 2**32 - 1)
REGISTRY = Registry()


@pytest.fixture(params=["interpreted", "compiled"], autouse=True, scope="module")
def form(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(kernels, "_BUDGET", np.inf if request.param == "interpreted" else -1)
        yield


def bind(name, table, **options):
    return REGISTRY.get(IndependenceTest, name)(**options).bind(table)


def queries(size, given):
    return np.array(
        [(0, 1, *z) for z in combinations(range(2, size), given)] + [range(given + 2)[::-1]]
    )


def with_gaps(values, seed, share):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def table_of(values, discrete):
    """Columns with codes 0 to 2 where `discrete` is true."""
    discrete = np.array(discrete)
    codes = np.nan_to_num(values[:, discrete].T, nan=-1).astype(np.int16)
    levels = tuple((0, 1, 2) if d else None for d in discrete)
    return Table(tuple(names(len(discrete))), levels, values[:, ~discrete], codes)


def complete(values, query):
    chosen = values[:, query]
    return chosen[~np.isnan(chosen).any(axis=1)]


def residuals(targets, given):
    design = np.column_stack([np.ones(len(targets)), given])
    return targets - design @ np.linalg.lstsq(design, targets)[0]


def fisher_p(rows):
    r = np.corrcoef(residuals(rows[:, :2], rows[:, 2:]).T)[0, 1]
    return 2 * stats.norm.sf(abs(np.arctanh(r)) * np.sqrt(len(rows) - rows.shape[1] - 1))


def g2_p(rows):
    total = df = 0
    for stratum in {tuple(row) for row in rows[:, 2:]}:
        within = rows[(rows[:, 2:] == stratum).all(axis=1)]
        counts = stats.contingency.crosstab(*within[:, :2].T).count
        found = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood")
        total, df = total + found.statistic, df + found.dof
    return stats.chi2.sf(total, df) if df else 1


@settings(max_examples=15)
@given(seeds, st.integers(0, 3), st.sampled_from([0, 0.15]))
def test_fisher_z_on_the_rows_complete_for_each_query(seed, given, share):
    values = with_gaps(linear_data(6, 2, seed, rows=80)[0], seed, share)
    asked = queries(6, given)
    expected = [fisher_p(complete(values, query)) for query in asked]
    found = bind("fisher-z", Table.continuous(names(6), values))(asked)
    assert found == pytest.approx(expected, rel=1e-6)


@settings(max_examples=10)
@given(seeds, st.integers(0, 3), st.sampled_from([0, 0.15]))
def test_g2_adjusts_for_empty_rows_and_columns(seed, given, share):
    values = with_gaps(discrete_data(5, 2, seed, rows=150)[0], seed, share)
    asked = queries(5, given)
    found = bind("g2", table_of(values, [True] * 5), cases_per_df=0)(asked)
    assert found == pytest.approx([g2_p(complete(values, query)) for query in asked], rel=1e-6)


def test_g2_on_tables_too_large_for_bitsets_and_rows_past_one_block():
    values = with_gaps(discrete_data(7, 1, 0, rows=30_000)[0], 0, 0.02)
    for size in (1, 5):
        asked = queries(7, size)[:2]
        found = bind("g2", table_of(values, [True] * 7))(asked)
        assert found == pytest.approx([g2_p(complete(values, query)) for query in asked], rel=1e-6)


def test_a_table_too_sparse_to_test_keeps_its_edge():
    values = np.random.default_rng(0).integers(0, 3, (180, 4)).astype(float)
    query = np.array([[0, 1, 2, 3]])  # 36 degrees of freedom need 180 cases
    assert bind("g2", table_of(values, [True] * 4))(query) > 0
    assert bind("g2", table_of(values[:179], [True] * 4))(query) == 0


@settings(max_examples=10)
@given(seeds, st.integers(0, 2), st.sampled_from([0, 0.1]))
def test_the_mixed_test_is_wilks_lambda(seed, given, share):
    rng = np.random.default_rng(seed)
    discrete = rng.random(5) < 0.5
    values = linear_data(5, 2, seed, rows=120)[0]
    values = with_gaps(np.where(discrete, np.digitize(values, [-0.4, 0.4]), values), seed, share)
    expected = []
    for query in (asked := queries(5, given)):
        rows = complete(values, query)
        x, y, *z = (
            (column[:, None] == [0, 2]) * 1.0 if discrete[v] else column[:, None]
            for v, column in zip(query, rows.T, strict=True)
        )
        z = np.column_stack([np.empty((len(rows), 0)), *z])
        wide, narrow = residuals(y, z), residuals(y, np.hstack([z, x]))
        wilks = np.linalg.det(narrow.T @ narrow) / np.linalg.det(wide.T @ wide)
        cases = len(rows) - 1 - z.shape[1] - (x.shape[1] + y.shape[1] + 1) / 2
        expected.append(stats.chi2.sf(-cases * np.log(wilks), x.shape[1] * y.shape[1]))
    found = bind("degenerate-gaussian", table_of(values, discrete))(asked)
    assert found == pytest.approx(expected, rel=1e-6)


@settings(max_examples=10)
@given(seeds, st.sampled_from([0, 0.1]), st.sampled_from([1, 9]))
def test_the_rank_test_uses_normal_scores(seed, share, digits):
    values = with_gaps(linear_data(4, 2, seed, rows=90)[0].round(digits), seed, share)
    ranks = stats.rankdata(values, axis=0, nan_policy="omit")
    scores = stats.norm.ppf(ranks / (1 + np.isfinite(values).sum(axis=0)))
    asked = queries(4, 1)
    found = bind("rank", Table.continuous(names(4), np.exp(3 * values)))(asked)
    assert found == pytest.approx([fisher_p(complete(scores, query)) for query in asked], rel=1e-6)


@pytest.mark.parametrize("share", [0, 0.1])
@pytest.mark.parametrize(
    ("name", "discrete"),
    [
        ("fisher-z", [0] * 4),
        ("rank", [0] * 4),
        ("g2", [1] * 4),
        ("degenerate-gaussian", [1, 0] * 2),
    ],
)
def test_weights_count_as_repeated_rows(name, discrete, share):
    values = with_gaps(discrete_data(4, 2, 3, rows=200)[0], 3, share)
    table, weights = table_of(values, np.array(discrete, bool)), np.arange(200) % 3 + 1
    weighted = bind(name, attrs.evolve(table, weights=weights * 1.0))
    repeated = bind(name, table.take(np.repeat(np.arange(200), weights)))
    assert weighted(queries(4, 1)) == pytest.approx(repeated(queries(4, 1)), rel=1e-6)


def test_chi2_tail_agrees_with_scipy():
    df = np.repeat([1.0, 2, 3, 10, 51, 1000, 100_001], 9)
    statistic = df * np.tile([1e-9, 0.01, 0.5, 0.99, 1, 1.01, 1.5, 4, 90], 7)
    assert chi2_tail(statistic, df) == pytest.approx(stats.chi2.sf(statistic, df), 1e-8, 1e-290)
