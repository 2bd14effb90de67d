"""The E step of EM: expected counts, with inference only around each case's missing values."""

import math
from itertools import accumulate

import numpy as np

from tetradic.arrays import Floats, Ints, end_to_end
from tetradic.errors import InputError
from tetradic.models.bayes import BayesNetwork
from tetradic.models.junction import Cases, JunctionTree, TooLargeError
from tetradic.running.kernels import kernel, sized

MOST_STATES = 2**16
"""Of a clump that is enumerated."""


class Expectation:
    """Given all the tables end to end: the log-likelihood, and each cell's expected count."""

    def __init__(self, network: BayesNetwork, cases: Cases, weights: Floats) -> None:
        self._cases, self._weights = cases, weights
        self._tree: JunctionTree | TooLargeError
        try:
            self._tree = JunctionTree(network, set(np.flatnonzero(cases.min(axis=0) >= 0).tolist()))
            self._most_states = min(MOST_STATES, self._tree.cells // 4)
        except TooLargeError as error:
            self._tree, self._most_states = error, MOST_STATES
        families = [(*parents, v) for v, parents in enumerate(network.parents)]
        holders: list[list[int]] = [[] for _ in families]
        for table, family in enumerate(families):
            for v in family:
                holders[v].append(table)
        self.table_starts = np.array([0, *accumulate(t.size for t in network.tables)], np.int64)
        self._layout = (
            np.array(list(map(len, network.levels)), np.int64),
            *end_to_end(families),
            *end_to_end(holders),
        )

    def __call__(self, values: Floats) -> tuple[float, Floats]:
        cases, weights, expected = self._cases, self._weights, np.zeros(len(values))
        with np.errstate(divide="ignore"):
            logs = sized(_enumerate, 30 * cases.size)(
                *self._layout, self.table_starts, np.log(values), cases, weights,
                self._most_states, expected,
            )  # fmt: skip
        if (left := np.isnan(logs)).any():
            if isinstance(self._tree, TooLargeError):
                raise InputError(
                    f"for EM, {self._tree.need}. Leave out the rows or variables with most gaps."
                )
            logs[left], rest = self._tree.expect(cases[left], weights[left], values)
            expected += rest
        return float(logs @ weights), expected


@kernel
def _enumerate(
    sizes: Ints, starts: Ints, members: Ints, holder_starts: Ints, holders: Ints,
    table_starts: Ints, log_values: Floats, cases: Cases, weights: Floats,
    most_states: int, expected: Floats,
) -> Floats:  # fmt: skip
    """Each case's log-probability, or NaN where a clump has too many states to count the case."""
    count = len(sizes)
    logs, chances = np.zeros(len(cases)), np.empty(most_states + 1)
    case, gaps, tables = (
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
    )
    gap_seen, table_seen = np.full(count, -1, np.int64), np.full(count, -1, np.int64)
    # Clump k has gaps[gap_ends[k]:gap_ends[k + 1]], and likewise its tables.
    gap_ends, table_ends = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    states = np.empty(count, np.int64)
    for row in range(len(cases)):
        clumps = found = touched = 0
        for v in range(count):
            case[v] = max(cases[row, v], 0)
            if cases[row, v] >= 0 or gap_seen[v] == row:
                continue
            gaps[found], gap_seen[v], states[clumps] = v, row, 1
            at, found = found, found + 1
            while at < found:
                gap, at = gaps[at], at + 1
                states[clumps] = min(states[clumps] * sizes[gap], most_states + 1)
                for h in range(holder_starts[gap], holder_starts[gap + 1]):
                    t = holders[h]
                    if table_seen[t] != row:
                        tables[touched], table_seen[t], touched = t, row, touched + 1
                        for i in range(starts[t], starts[t + 1]):
                            u = members[i]
                            if cases[row, u] < 0 and gap_seen[u] != row:
                                gaps[found], gap_seen[u], found = u, row, found + 1
            if states[clumps] > most_states:
                logs[row] = math.nan
                break
            clumps += 1
            gap_ends[clumps], table_ends[clumps] = found, touched
        if math.isnan(logs[row]):
            continue
        for t in range(count):
            if table_seen[t] != row:
                cell = 0
                for i in range(starts[t], starts[t + 1]):
                    cell = cell * sizes[members[i]] + case[members[i]]
                logs[row] += log_values[table_starts[t] + cell]
                expected[table_starts[t] + cell] += weights[row]
        for k in range(clumps):
            for counting in range(2):  # first weigh the states, then share the case among them
                for state in range(states[k]):
                    log = 0.0
                    for j in range(table_ends[k], table_ends[k + 1]):
                        t, cell = tables[j], 0
                        for i in range(starts[t], starts[t + 1]):
                            cell = cell * sizes[members[i]] + case[members[i]]
                        if counting:
                            expected[table_starts[t] + cell] += weights[row] * chances[state]
                        log += log_values[table_starts[t] + cell]
                    chances[state] = log
                    for j in range(gap_ends[k], gap_ends[k + 1]):
                        case[gaps[j]] += 1
                        if case[gaps[j]] < sizes[gaps[j]]:
                            break
                        case[gaps[j]] = 0
                if not counting:
                    logs[row] += _normalise(chances, states[k])
    return logs


@kernel
def _normalise(chances: Floats, count: int) -> float:
    """Turn the first logarithms into probabilities, and return the log of their total."""
    top, total = -math.inf, 0.0
    for i in range(count):
        top = max(top, chances[i])
    for i in range(count):
        chances[i] = math.exp(chances[i] - top) if top > -math.inf else 0.0
        total += chances[i]
    for i in range(count):
        chances[i] /= max(total, 1.0)
    return top + math.log(max(total, 1.0))
