"""Parts of a large linear model's means and covariances, in memory linear in its edges."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from tetradic.arrays import Floats, Ints
from tetradic.errors import InputError
from tetradic.graph.traversal import reach
from tetradic.models.linear import LinearModel
from tetradic.running import current

_CELLS_AT_A_TIME = 2**22


class SparseMoments:
    """Each question is solved among the ancestors of the variables that it names."""

    def __init__(self, model: LinearModel) -> None:
        self._model, lists = model, model.graph.lists
        size = len(model.names)
        self._rank = np.argsort(lists.causal_order()) if lists.acyclic else np.arange(size)
        self._equations = sparse.eye_array(size) - self._matrix(model.graph.coefficients).T
        links, variances = self._matrix(model.covariances), [e.variance for e in model.errors]
        self._errors = (links + links.T + sparse.diags_array(np.array(variances))).tocsr()

    def _matrix(self, entries: Mapping[tuple[str, str], float]) -> sparse.csr_array:
        index = self._model.graph.index
        ends = np.array([(index[a], index[b]) for a, b in entries], np.int64).reshape(-1, 2)
        values = np.array(list(entries.values()), float)
        return sparse.csr_array((values, (ends[:, 0], ends[:, 1])), shape=(len(index),) * 2)

    def _part(self, variables: Sequence[int]) -> tuple[Ints, Ints, Any]:
        """Their ancestors, each variable's place among those, and those ancestors' equations."""
        lists = self._model.graph.lists
        kept = np.fromiter(reach(variables, lists.parents.__getitem__), np.int64)
        kept = kept[np.argsort(self._rank[kept])]
        place = np.full(len(self._rank), -1)
        place[kept] = np.arange(len(kept))
        equations = self._equations.tocsr()[kept][:, kept].tocsc()
        try:  # in causal order they are triangular, and their factors have no further entries
            solver = splu(equations, "NATURAL", 0.0) if lists.acyclic else splu(equations)
        except RuntimeError:
            raise InputError("a cycle leaves the equations without one solution.") from None
        return kept, place, solver

    def _blocks(self, variables: Sequence[int]) -> Iterator[Sequence[int]]:
        step = max(1, _CELLS_AT_A_TIME // len(self._rank))
        for start in range(0, len(variables), step):
            if start:
                current().check_time()
            yield variables[start : start + step]

    def means(self, variables: Sequence[int]) -> Floats:
        if not variables:
            return np.empty(0)
        kept, place, solver = self._part(variables)
        return np.asarray(solver.solve(self._model.error_means[kept]))[place[variables]]

    def variances(self, variables: Sequence[int]) -> Floats:
        found = [np.empty(0)]
        for block in self._blocks(variables):
            kept, place, solver = self._part(block)
            effects = solver.solve(_units(len(kept), place[block]), "T")
            found.append((self._errors[kept][:, kept] @ effects * effects).sum(axis=0))
        return np.concatenate(found)

    def covariance(self, rows: Sequence[int], columns: Sequence[int]) -> Floats:
        if len(rows) < len(columns):
            return self.covariance(columns, rows).T
        if not columns:
            return np.empty((len(rows), 0))
        kept, place, solver = self._part([*rows, *columns])
        errors = self._errors[kept][:, kept]
        blocks = (_units(len(kept), place[block]) for block in self._blocks(columns))
        return np.hstack([solver.solve(errors @ solver.solve(b, "T"))[place[rows]] for b in blocks])


def _units(size: int, places: Ints) -> Floats:
    units = np.zeros((size, len(places)), order="F")
    units[places, np.arange(len(places))] = 1
    return units
