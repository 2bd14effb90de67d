"""Fits thousands of elaborations of one small model at once, by damped Fisher scoring.

The derivatives are those of `sem.discrepancy`, with a first axis that runs over the models.
"""

from collections.abc import Sequence

import numpy as np

from tetradic.arrays import Bools, Floats, Ints
from tetradic.graph.mixed import Edge
from tetradic.running import current
from tetradic.sem.discrepancy import expected_information
from tetradic.sem.moments import Scaled
from tetradic.sem.ram import Cells


class Batch:
    """A model is a row of edge numbers. Its values are the start's, then those of its edges.

    The `loose` parameters only set a latent's scale. They are freed, and the damping holds the
    scale, so that no fit runs away because such a loading should be near zero.
    """

    def __init__(self, scaled: Scaled, edges: Sequence[Edge], loose: Sequence[int]) -> None:
        self.scaled, self.loose = scaled, loose
        self.cells = Cells.of(edges, scaled.equations.index)

    def _directions(self, added: int) -> Floats:
        """Parameters × the distinct free ones."""
        equations, ties = self.scaled.equations, self.scaled.ties
        unit = np.eye(len(equations.slots) + added)
        own = unit[:, equations.free] if ties is None else unit[:, equations.free] @ ties
        return np.hstack([own, unit[:, list(self.loose)], unit[:, len(equations.slots) :]])

    def _at(self, models: Ints, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Each model's χ², and the gradient and information of its discrepancy."""
        scaled, equations = self.scaled, self.scaled.equations
        size, p, each = equations.size, equations.measured, np.arange(len(models))[:, None]
        rows, columns, is_path = (
            np.hstack([np.broadcast_to(own, (len(models), len(own))), new[models]])
            for own, new in zip(equations.cells, self.cells, strict=True)
        )
        both = np.zeros((2, len(models), size, size))
        both[1 - is_path, each, rows, columns] = values
        errors = both[1] + both[1].mT * (1 - np.eye(size))
        totals = _inverse(np.eye(size) - both[0])
        implied = totals[:, :p] @ errors @ totals.mT
        root, proper = _roots(implied[:, :, :p])
        white = _inverse(root)
        sample = white @ scaled.sample @ white.mT
        level = 2 * np.log(root.diagonal(0, 1, 2)).sum(axis=1) + sample.trace(0, 1, 2)
        chi2 = (scaled.n - 1) * (level - scaled.log_determinant - p)
        basis = (white @ np.concatenate([totals[:, :p], implied], axis=2)).mT
        u = basis[each, rows] * np.where(rows == columns, 0.5, 1.0)[..., None]
        v = basis[each, columns + size * is_path]
        slope = 2 * ((u @ (np.eye(p) - sample)) * v).sum(axis=2)
        crossed = u @ v.mT.copy()
        information = expected_information(u @ u.mT.copy(), v @ v.mT.copy(), crossed, crossed.mT)
        return np.where(proper & np.isfinite(chi2), chi2, np.inf), slope, information

    @np.errstate(all="ignore")  # a trial step may overflow, and is then refused
    def descend(self, models: Ints, values: Floats, steps: int) -> tuple[Floats, Floats, Floats]:
        """The values reached, their χ², and the χ² that one more step promises."""
        directions, values = self._directions(models.shape[1]), values.copy()
        chi2, slope, information = self._at(models, values)
        damping, hope = np.full(len(models), 0.02), chi2.copy()
        live = np.flatnonzero(np.isfinite(chi2))
        for left in range(steps, -1, -1):
            own, hessian = slope[live] @ directions, directions.T @ information[live] @ directions
            hessian += damping[live, None, None] * np.eye(directions.shape[1])
            step = np.linalg.solve(hessian, own[..., None])[..., 0]
            fall = (self.scaled.n - 1) / 2 * (step * own).sum(axis=1)
            hope[live] = chi2[live] - fall
            live, step = live[fall > 1e-4], step[fall > 1e-4]
            if not left or not len(live) or current().expired():
                break
            trial = values[live] - step @ directions.T
            reached = self._at(models[live], trial)
            better = reached[0] < chi2[live]
            for old, new in zip((values, chi2, slope, information), (trial, *reached), strict=True):
                old[live[better]] = new[better]
            damping[live] = np.maximum(damping[live] * np.where(better, 0.25, 8), 1e-6)
        return values, chi2, hope

    def identified(self, models: Ints, values: Floats) -> Bools:
        """Whether the information has full rank at these values, with the scales fixed."""
        directions = self._directions(models.shape[1])
        first = self.scaled.equations.count
        directions = np.delete(directions, range(first, first + len(self.loose)), axis=1)
        information = directions.T @ self._at(models, values)[2] @ directions
        found: Bools = _roots(information, 1e-9)[1]
        return found


def _roots(matrices: Floats, least: float = 1e-12) -> tuple[Floats, Bools]:
    """Cholesky factors, and which matrices are positive definite. The others get the identity."""
    root, proper = np.zeros_like(matrices), np.ones(len(matrices), bool)
    for j in range(matrices.shape[1]):
        column = matrices[:, j:, j] - np.einsum("mik,mk->mi", root[:, j:, :j], root[:, j, :j])
        proper &= column[:, 0] > least * np.abs(matrices[:, j, j])
        root[:, j:, j] = column / np.sqrt(np.where(proper, column[:, 0], np.inf))[:, None]
    root[~proper] = np.eye(matrices.shape[1])
    return root, proper


def _inverse(matrices: Floats) -> Floats:
    try:
        return np.asarray(np.linalg.inv(matrices), np.float64)
    except np.linalg.LinAlgError:
        return np.asarray(np.linalg.pinv(np.nan_to_num(matrices)), np.float64)
