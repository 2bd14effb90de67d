"""Exact inference in a Bayes network, by a junction tree that is compiled once and reused."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats, end_to_end
from tetradic.errors import InputError, listed
from tetradic.models.bayes import BayesNetwork
from tetradic.models.junction.propagation import connect, propagate
from tetradic.models.junction.triangulation import eliminate
from tetradic.running import current
from tetradic.running.kernels import sized

Cases = NDArray[np.int16]
"""Cases × variables, as positions among the levels. −1 is unobserved."""

MOST_CELLS = 2**26
"""In all cliques together: about a gigabyte with their messages."""

MOST_JOINT_CELLS = 2**20

_NOTHING = np.empty(0)


class TooLargeError(InputError):
    """Exact inference would not fit in memory."""

    def __init__(self, clique: Iterable[str]) -> None:
        names = listed(clique, 40)
        self.need = f"exact inference needs over {MOST_CELLS:,} cells, with a clique of {names}"
        super().__init__(f"{self.need}. Use --samples for likelihood weighting.")


class JunctionTree:
    """Answers any number of queries about one network.

    Variables that every case will observe may be named as `observed`, which keeps them out of the
    cliques. The variables of `joint` are given a clique together. Both are variable numbers.
    """

    def __init__(
        self,
        network: BayesNetwork,
        observed: Collection[int] = (),
        joint: Sequence[int] = (),
        most_cells: int = MOST_CELLS,
    ) -> None:
        self.network, self._joint, self._observed = network, tuple(joint), list(observed)
        sizes = list(map(len, network.levels))
        families = [(*parents, v) for v, parents in enumerate(network.parents)]
        lengths = [table.size for table in network.tables]
        if joint:
            families.append(self._joint)
            lengths.append(math.prod(sizes[v] for v in joint))
            check_joint(network, joint)
        self.sizes = np.array(sizes, np.int64)
        starts, members = end_to_end(families)
        free = np.array([v for v in range(len(sizes)) if v not in observed], np.int64)
        cliques = eliminate(self.sizes, starts, members, free, most_cells)
        if cliques.cells > most_cells:
            raise TooLargeError(network.names[v] for v in cliques.members[cliques.starts[-2] :])
        self.cells = int(cliques.cells)
        self.table_starts = np.array([0, *accumulate(lengths)], np.int64)
        self.values = np.concatenate(
            [*network.tables, np.ones(lengths[-1] if joint else 0)], axis=None
        )
        """All the tables, end to end."""
        self._factors = (self.sizes, starts, members, self.table_starts)
        self._layout = sized(connect, 60 * len(cliques.members))(
            self.sizes, starts, members, cliques.starts, cliques.members
        )
        self._steps = 20 * self.cells + 10 * len(members)

    def posteriors(
        self, evidence: Mapping[str, object] | None = None, do: Mapping[str, object] | None = None
    ) -> dict[str, dict[str, float]]:
        """Every variable's distribution, given some values observed and some set."""
        network, case = self.network, self.case({**(evidence or {}), **(do or {})})
        targets = range(len(network.names))
        log, p = self.infer(case, targets, [network.graph.number(name) for name in do or ()])
        if log[0] == -math.inf:
            raise impossible(evidence or {})
        return labelled(network, targets, p[0])

    def case(self, values: Mapping[str, object]) -> Cases:
        """The one case in which just these variables are observed."""
        network = self.network
        case = np.full((1, len(network.names)), -1, np.int16)
        for name, value in values.items():
            case[0, network.graph.number(name)] = network.code(name, value)
        return case

    def infer(
        self, cases: Cases, targets: Sequence[int], do: Collection[int] = ()
    ) -> tuple[Floats, Floats]:
        """Each case's log-probability, and its row of the targets' posteriors, end to end."""
        logs, posteriors, _ = self._run(cases, None, targets, self._cut(do))
        return logs, posteriors

    def joint(self, case: Cases, do: Collection[int] = ()) -> Floats:
        """The posterior of the `joint` variables in one case, with an axis for each."""
        expected = self._run(case, np.ones(1), (), self._cut(do))[2]
        return expected[self.table_starts[-2] :].reshape(self.sizes[list(self._joint)])

    def expect(self, cases: Cases, weights: Floats, values: Floats) -> tuple[Floats, Floats]:
        """Under other tables: each case's log-probability, and the expected count of each cell."""
        logs, _, expected = self._run(cases, weights, (), values)
        return logs, expected

    def _cut(self, do: Collection[int]) -> Floats:
        """A variable that is set is observed too, but its table no longer counts."""
        values = self.values.copy() if do else self.values
        for v in do:
            values[self.table_starts[v] : self.table_starts[v + 1]] = 1
        return values

    def _run(
        self, cases: Cases, weights: Floats | None, targets: Sequence[int], values: Floats
    ) -> tuple[Floats, Floats, Floats]:
        if self._observed and cases[:, self._observed].min() < 0:
            raise InputError("this tree was compiled for cases that observe more variables.")
        wanted = np.array(targets, np.int64)
        posteriors = np.zeros((len(cases), self.sizes[wanted].sum()))
        work, run = sized(propagate, self._steps * len(cases)), current()
        step = max(1, 100_000_000 // self._steps)  # cases between looks at the clock
        logs = np.empty(len(cases))

        def some(start: int) -> Floats:
            rows = slice(start, start + step)
            expected = _NOTHING if weights is None else np.zeros(len(values))
            logs[rows] = work(
                *self._factors, values, *self._layout, cases[rows],
                _NOTHING if weights is None else weights[rows], wanted, posteriors[rows], expected,
            )  # fmt: skip
            return expected

        total, jobs = some(0), run.jobs if self.cells < MOST_CELLS / 16 else 1
        for begin in range(step, len(cases), step * jobs):
            if weights is None and run.expired():
                raise InputError(f"stopped after {begin} of {len(cases)} cases. Allow more time.")
            run.report("Cases", begin, len(cases))
            for part in run.map(some, range(begin, len(cases), step)[:jobs]):
                total = total + part
        return logs, posteriors, total


def labelled(
    network: BayesNetwork, targets: Sequence[int], figures: Floats
) -> dict[str, dict[str, float]]:
    """One figure for each level of each target, end to end, by name and value."""
    names, levels, rest = network.names, network.levels, iter(figures.tolist())
    return {names[v]: dict(zip(map(str, levels[v]), rest, strict=False)) for v in targets}


def check_joint(network: BayesNetwork, joint: Sequence[int]) -> None:
    if math.prod(len(network.levels[v]) for v in joint) > MOST_JOINT_CELLS:
        raise InputError(
            f"the joint table of {listed((network.names[v] for v in joint), 40)} would have more "
            f"than {MOST_JOINT_CELLS:,} cells. Ask for fewer variables."
        )


def impossible(
    evidence: Mapping[str, object], remedy: str = "Check it, or estimate with --dirichlet."
) -> InputError:
    stated = listed(f"{name}={value}" for name, value in evidence.items())
    return InputError(f"the evidence {stated} is impossible: its probability is 0. {remedy}")
