"""Data and graphs of any size, on a seed that nothing was tuned to."""

from functools import lru_cache
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd

import tetradic
from tests.latent.models import misspecified, questionnaire
from tests.support.simulate import dag_of, discrete_data, linear_data, names, random_weights
from tetradic.data.facts import Facts
from tetradic_plugins.tetrad_formats.sections import of_text

SEED = 7411
kept = lru_cache(4)


def framed(rows):
    return pd.DataFrame(rows, columns=names(rows.shape[1]))


@kept
def linear(size, rows, degree=3):
    data, graph = linear_data(size, degree, SEED, rows)
    return framed(data), graph


@kept
def discrete(size, rows, levels=3):
    data, graph = discrete_data(size, 2, SEED, rows, levels)
    return framed(data), graph


@kept
def dag(size, degree=3):
    return dag_of(random_weights(size, degree, np.random.default_rng(SEED)))


@kept
def model(size, kind):
    return tetradic.makemodel(dag(size, 2), kind=kind, seed=SEED).product.model


@kept
def survey(size, rows, impure=True, graded=False):
    """Five items to a latent, and the pure model that was meant."""
    latents = max(2, size // 5)
    known = questionnaire(latents, 5, latents // 2 if impure else 0, SEED)
    loadings = [(f"F{i // 5 + 1}", x) for i, x in enumerate(known.names)]
    meant = tetradic.Graph(known.names, loadings, known.graph.latents)
    return framed(known.graded(rows) if graded else known.rows(rows)), meant


def misfitting(size, rows):
    start, true = misspecified(max(2, size // 5), 5, 1, SEED)
    return framed(true.rows(rows)), start


def sampled(edges, size, rows):
    """Standardised linear data from edges that run from lower to higher numbers."""
    rng = np.random.default_rng(SEED)
    weights = np.zeros((size, size))
    weights[tuple(np.sort(edges).T)] = rng.uniform(0.3, 0.9, len(edges))
    weights *= rng.choice([-1, 1], weights.shape)
    data = rng.standard_normal((rows, size)) @ np.linalg.inv(np.eye(size) - weights)
    return framed(data / data.std(0))


def hub(size, rows):
    return sampled([(0, v) for v in range(1, size)], size, rows)


def scale_free(size, rows):
    return sampled(list(nx.barabasi_albert_graph(size, 2, SEED).edges), size, rows)


def with_gaps(frame):
    return frame.mask(np.random.default_rng(SEED).random(frame.shape) < 0.05)


def heavy_knowledge(size):
    """Ten tiers, and a tenth of all ordered pairs forbidden one by one."""
    nodes = names(size)
    tiers = (f"{tier + 1} {' '.join(nodes[tier::10])}" for tier in range(10))
    pairs = np.argwhere(np.random.default_rng(SEED).random((size, size)) < 0.1).tolist()
    forbidden = (f"{nodes[a]} {nodes[b]}" for a, b in pairs if a != b)
    lines = ["/knowledge", "addtemporal", *tiers, "forbiddirect", *forbidden]
    return of_text("\n".join(lines), "knowledge").knowledge


def facts(size):
    """Of a chain: two variables are independent given any one between them."""
    return Facts(names(size), ((x, y, [z]) for x, z, y in combinations(names(size), 3)))
