import numpy as np
import pandas as pd
import pytest

import tetradic
from tetradic.models.junction import JunctionTree, TooLargeError
from tetradic.models.simulation.sampling import Sample
from tetradic_plugins.multinomial.expectation import Expectation


def gappy(size, degree, rows, share, categories):
    made = tetradic.makemodel(variables=size, degree=degree, categories=categories, seed=size)
    network = made.product.model
    cases = Sample(network, rows, 0).table.codes.T.astype(np.int16, order="C")
    cases[np.random.default_rng(0).random(cases.shape) < share] = -1
    return network, cases


@pytest.mark.parametrize("share", [0.05, 0.3, 0.9])
def test_clumps_of_gaps_give_what_the_junction_tree_does(share):
    network, cases = gappy(12, 3, 40, share, "3")
    tree, weights = JunctionTree(network), np.arange(1.0, 41)
    logs, expected = tree.expect(cases, weights, tree.values)
    log_likelihood, found = Expectation(network, cases, weights)(tree.values)
    assert log_likelihood == pytest.approx(logs @ weights)
    np.testing.assert_allclose(found, expected, atol=1e-10)


def test_scattered_gaps_need_no_junction_tree():
    network, cases = gappy(400, 3, 1000, 0.01, "2")
    with pytest.raises(TooLargeError):
        JunctionTree(network)
    frame = pd.DataFrame(cases, columns=network.names).mask(cases < 0)
    fitted = tetradic.estimate(frame, network.graph, discrete=network.names).product.model
    for name, parents, table in zip(network.names, network.parents, network.tables, strict=True):
        if not parents:
            assert fitted.tables[fitted.graph.number(name)] == pytest.approx(table, abs=0.07)
