"""What Build promises on any input."""

from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.pc.running import pc
from tests.support.brute import assert_valid_pattern, split, true_pattern
from tests.support.simulate import discrete_data, linear_data, names
from tetradic import Facts, Graph, Knowledge

seeds = st.integers(0, 2**32 - 1)


def random_arrows(rng, most=7):
    nodes = list(rng.permutation(names(rng.integers(2, most + 1))).tolist())
    share = rng.uniform(0.2, 0.7)
    return nodes, [pair for pair in combinations(nodes, 2) if rng.random() < share][:10]


def true_knowledge(rng, order, arrows):
    """Some tiers, forbidden and required edges that the DAG obeys, and all edges so forbidden."""
    tier = {
        v: t
        for v, t in zip(order, np.sort(rng.integers(0, 3, len(order))), strict=True)
        if rng.random() < 0.4
    }
    forbidden = [p for p in permutations(order, 2) if p not in arrows and rng.random() < 0.15]
    required = [arrow for arrow in arrows if rng.random() < 0.15]
    tiers = [[v for v in tier if tier[v] == t] for t in range(3)]
    untimely = [(a, b) for a, b in permutations(tier, 2) if tier[a] > tier[b]]
    return Knowledge(tiers, forbidden, required), forbidden + untimely, required


def noisy_sample(rng, discrete):
    """Few rows of a dense model, so that the tests contradict each other."""
    size, seed = int(rng.integers(4, 11)), int(rng.integers(2**32))
    data, dag = (discrete_data if discrete else linear_data)(size, 3, seed, rows=150)
    frame = pd.DataFrame(data, columns=dag.nodes)
    return frame.loc[:, frame.nunique() > 1]


@given(seeds)
def test_the_oracle_gives_the_true_pattern(seed):
    order, arrows = random_arrows(np.random.default_rng(seed))
    result = pc(Graph(sorted(order), arrows))
    assert result.graph == true_pattern(order, arrows)
    assert not result.contested


@given(seeds)
def test_the_oracle_gives_the_true_pattern_under_knowledge(seed):
    rng = np.random.default_rng(seed)
    order, arrows = random_arrows(rng)
    knowledge, forbidden, required = true_knowledge(rng, order, arrows)
    result = pc(Graph(sorted(order), arrows), knowledge=knowledge)
    assert result.graph == true_pattern(order, arrows, forbidden, required)
    assert not result.contested


@given(seeds, st.booleans(), st.sampled_from([0.01, 0.2, 0.5]))
def test_any_sample_gives_a_valid_pattern(seed, discrete, alpha):
    frame = noisy_sample(np.random.default_rng(seed), discrete)
    assert_valid_pattern(pc(frame, alpha=alpha).graph)


@given(seeds)
def test_even_arbitrary_facts_give_a_valid_pattern(seed):
    rng, nodes = np.random.default_rng(seed), names(7)
    facts = [
        (x, y, [z for z in nodes if z not in (x, y) and rng.random() < 0.3])
        for x, y in combinations(nodes, 2)
        if rng.random() < 0.7
    ]
    assert_valid_pattern(pc(Facts(nodes, facts)).graph)


@given(seeds, st.booleans())
def test_false_knowledge_still_holds_in_a_valid_pattern(seed, discrete):
    rng = np.random.default_rng(seed)
    frame = noisy_sample(rng, discrete)
    order = rng.permutation(frame.columns).tolist()
    arrows = [pair for pair in combinations(order, 2) if rng.random() < 0.3]
    knowledge, forbidden, required = true_knowledge(rng, order, arrows)
    graph = pc(frame, knowledge=knowledge, alpha=0.2).graph
    assert_valid_pattern(graph)
    directed, undirected = split(graph)
    assert set(required) <= set(directed)
    assert not set(forbidden) & {*directed, *undirected, *(edge[::-1] for edge in undirected)}


@given(seeds, st.booleans())
def test_order_of_columns_and_rows_and_units_change_nothing(seed, discrete):
    rng = np.random.default_rng(seed)
    frame = noisy_sample(rng, discrete)
    changed = frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])]
    if not discrete:
        changed = (changed + 50) * rng.choice([-1e9, 1e-9, 3.0], frame.shape[1])
    first, second = (pc(f, alpha=0.2) for f in (frame, changed))
    assert first.graph == second.graph
    assert Graph(edges=first.contested) == Graph(edges=second.contested)
    sets = [
        {(frozenset((r.x, r.y)), frozenset(r.given)) for r in b.removed} for b in (first, second)
    ]
    assert sets[0] == sets[1]


@given(seeds)
def test_column_order_does_not_matter_without_names_either(seed):
    data, _ = linear_data(25, 4, seed, rows=200)
    order = np.random.default_rng(seed).permutation(25)
    first, second = pc(data).graph, pc(data[:, order]).graph
    assert Graph.from_arrays(first.nodes, order[second.pairs], second.marks) == first


@pytest.mark.parametrize("make", [linear_data, discrete_data])
def test_jobs_change_nothing(make):
    data, _ = make(300 if make is linear_data else 60, 4, 1, rows=5000)
    one, several = (pc(data, jobs=jobs, removed=True).to_dict() for jobs in (1, 3))
    assert one == several


@given(seeds)
def test_forbidding_a_true_edge_invents_no_collider(seed):
    nodes = names(int(np.random.default_rng(seed).integers(3, 7)))
    complete = Graph(nodes, combinations(nodes, 2))
    a, b = np.random.default_rng(seed).choice(nodes, 2, replace=False).tolist()
    graph = pc(complete, knowledge=Knowledge(forbidden=[(a, b), (b, a)])).graph
    assert [edge.connector for edge in graph.edges] == ["---"] * (len(complete.edges) - 1)
