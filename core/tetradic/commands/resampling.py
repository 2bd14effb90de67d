"""How far a search's result holds up: over resamples of the data, and over significance levels."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeVar

import attrs
import numpy as np

from tetradic.commands.stability import AlphaSweep, Bootstrap
from tetradic.data import Data
from tetradic.data.covariance import Covariance
from tetradic.data.subsamples import Halver, halver, varying
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.interfaces import IndependenceTest, Search
from tetradic.models.simulation.sampling import generator
from tetradic.problem import Problem
from tetradic.running import current
from tetradic.running.parallel import Parallel

R = TypeVar("R")

MOST_RUNS = 1_000_000


def bootstrap(
    search: Search, problem: Problem, count: int, found: Graph, parallel: Parallel | None = None
) -> Bootstrap:
    """Each pair's frequency for every kind of edge, beside `found`, from the full data."""
    method = "subsampling" if isinstance(problem.data, Table) else "parametric"
    work = partial(_edges_for, search, attrs.evolve(problem))  # a copy, without its bound test
    edges = over_resamples(work, problem.data, count, problem.seed, parallel)
    graphs = [np.array(listed, np.int64).reshape(-1, 4) for listed in edges]
    return Bootstrap.of(found, problem.names, graphs, method, problem.data.n // 2)


def sweep_alphas(search: Search, problem: Problem, alphas: Sequence[float]) -> AlphaSweep:
    """The search's graph at each significance level, and the edges that survive them all."""
    if IndependenceTest not in search.uses:
        raise InputError(f"the search '{search.name}' uses no significance level.")
    graphs, run = dict[float, Graph](), current()
    for alpha in sorted(set(alphas)):
        graph = attrs.evolve(problem, alpha=alpha).solve(search).graph
        if not run.finished:
            run.warn(f"Stopped early: only {len(graphs)} significance levels were tried.")
            break
        graphs[alpha] = graph
    return AlphaSweep.of(graphs)


def over_resamples(
    work: Callable[[Table | Covariance], R],
    data: Data,
    count: int,
    seed: int,
    parallel: Parallel | None = None,
) -> list[R]:
    """What `work` gives for each of `count` random halves of the cases. See `Parallel.map`.

    Halves on which it raises InputError, or for which there is no time, are left out, with a
    warning. An estimate varies over the halves as it would over new samples of the full size.
    """
    if count > MOST_RUNS:
        raise InputError(f"{count} resamples are more than {MOST_RUNS}. Ask for fewer.")
    run, attempt = current(), partial(_attempt, work, halver(data), seed)
    outcomes = (parallel or Parallel()).map(attempt, range(count), "Resampling").values()
    failures = Counter(problem for problem, _ in outcomes if problem)
    if failures:
        message = f"{failures.total()} of {count} resamples failed: {failures.most_common()[0][0]}"
        if failures.total() == count:
            raise InputError(message)
        run.warn(message)
    if len(outcomes) < count:
        run.warn(f"Stopped early: {len(outcomes)} of {count} resamples were finished.")
    return [value for problem, value in outcomes if not problem]


def _attempt(work: Callable[[Any], Any], half: Halver, seed: int, number: int) -> tuple[str, Any]:
    try:
        return "", work(half(generator(seed, number)))
    except (InputError, np.linalg.LinAlgError) as error:
        return str(error), None
    finally:
        current().warnings.clear()  # those about the full data say it all


def graph_for(search: Search, problem: Problem, data: Table | Covariance) -> Graph:
    """The search's graph for other data on the same variables. A constant one gets no edges."""
    usable = varying(data) if isinstance(data, Table) else data
    if usable.names == problem.names:
        return attrs.evolve(problem, data=usable).solve(search).graph
    if len(usable.names) < 2:
        return Graph(problem.names)
    kept = np.isin(problem.names, usable.names)
    known, block = problem.knowledge, np.ix_(kept, kept)
    knowledge = attrs.evolve(
        known,
        tiers=known.tiers[kept],
        forbidden=known.forbidden[block],
        required=known.required[block],
        no_common=known.no_common[block],
    )
    found = attrs.evolve(problem, data=usable, knowledge=knowledge).solve(search)
    return found.graph.evolve(nodes=problem.names)


def _edges_for(search: Search, problem: Problem, data: Table | Covariance) -> list[int]:
    """Two columns and two marks for each edge."""
    graph = graph_for(search, problem, data)
    return list(np.hstack([graph.pairs, graph.marks]).ravel().tolist())
