"""Regression on lines, curves and products of columns, chosen by forward selection."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from tetradic.arrays import Floats

MOST_PAIRED = 20
"""How many columns are tried in products with each other."""
MOST_TERMS = 60
"""How many terms one round of selection may add."""
_MOST_CELLS = 12_000_000


class Piece(NamedTuple):
    """A function of one column."""

    column: int
    shape: Literal["line", "square", "hinge", "step", "log"] = "line"
    knot: float = 0.0

    def of(self, z: Floats) -> Floats:
        match self.shape:
            case "line":
                return z
            case "square":
                return z * z
            case "hinge":
                return np.maximum(z - self.knot, 0)
            case "step":
                return (z > self.knot).astype(np.float64)
        return np.log(z - self.knot)


Term = tuple[Piece, ...]
"""The product of its pieces. With none, it is the intercept."""


def lines(columns: Iterable[int]) -> list[Term]:
    return [(Piece(j),) for j in columns]


def curves(columns: Sequence[Floats], among: Iterable[int], knots: int = 5) -> list[Term]:
    """For each column with more than two values: its square, hinges, steps, and a log if skewed."""
    found = []
    for j in among:
        z, least = columns[j][:5000], float(columns[j].min())
        if len(np.unique(z)) > 2:
            cuts = np.unique(
                np.quantile(z, (np.arange(knots) + 0.5) / knots, method="lower")
            ).tolist()
            found.append(Piece(j, "square"))
            found += [Piece(j, "hinge", cut) for cut in cuts if cut > least]
            found += [Piece(j, "step", cut) for cut in cuts]
            if least > -2 and (above := float(np.median(z)) - least) > 0:
                found.append(Piece(j, "log", least - 0.05 * above))
    return [(piece,) for piece in found]


def products(first: Sequence[Term], second: Sequence[Term] | None = None) -> list[Term]:
    """Of each term with each of the second, or else with each other."""
    pairs = combinations(first, 2) if second is None else ((a, b) for a in first for b in second)
    return [tuple(sorted(a + b)) for a, b in pairs]


def design(terms: Sequence[Term], columns: Sequence[Floats], rows: int) -> Floats:
    """Rows × terms, for the first so many rows."""
    matrix = np.ones((rows, len(terms)), order="F")
    for place, term in enumerate(terms):
        for piece in term:
            matrix[:, place] *= piece.of(columns[piece.column][:rows])
    return matrix


def expit(score: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-score.clip(-30, 30))))


def deviance(score: Floats, y: Floats, weights: Floats, binary: bool) -> float:
    return float(
        weights @ (2 * (np.logaddexp(0, score) - y * score) if binary else (y - score) ** 2)
    )


def fitted(matrix: Floats, y: Floats, weights: Floats, binary: bool) -> Floats:
    """The coefficients of least squares or logistic regression. The intercept comes first.

    A weak ridge keeps them finite where the terms are collinear or separate the events.
    """
    spread = matrix[:5000].var(axis=0) + 1e-9
    if not binary:
        weighted = matrix.T * weights
        return np.asarray(np.linalg.solve(weighted @ matrix + np.diag(1e-6 * spread), weighted @ y))
    ridge, beta = 0.1 * spread, np.zeros(matrix.shape[1])
    rate = (weights @ y + 0.5) / (weights.sum() + 1)
    beta[0], best, step = math.log(rate / (1 - rate)), math.inf, np.zeros_like(beta)
    for _ in range(40):
        score = matrix @ (beta + step)
        loss = deviance(score, y, weights, True) + ridge @ (beta + step) ** 2
        if loss > best + 1e-9:
            step /= 2
            continue
        beta, gain, best, p = beta + step, best - loss, loss, expit(score)
        if gain < 0.01:
            break
        curvature = (matrix.T * (weights * p * (1 - p))) @ matrix + np.diag(ridge)
        step = np.linalg.solve(curvature, matrix.T @ (weights * (y - p)) - ridge * beta)
    return beta


class Selection:
    """A model that grows by the terms that the data call for."""

    def __init__(
        self, columns: Sequence[Floats], y: Floats, weights: Floats, binary: bool, kept: list[Term]
    ) -> None:
        self._columns, self._y, self._weights, self._binary = columns, y, weights, binary
        self.terms: list[Term] = list(dict.fromkeys([(), *kept]))

    def extend(self, candidates: list[Term], least: float | None = None) -> list[Term]:
        """Add the best candidate while its robust score statistic is at least `least`.

        By default that is what the best of so many would seldom reach by chance.
        """
        candidates = [term for term in dict.fromkeys(candidates) if term not in self.terms]
        if not candidates:
            return []
        least = least or 2 * math.log(len(candidates)) + 4
        rows = min(len(self._y), _MOST_CELLS // (len(candidates) + len(self.terms) + MOST_TERMS))
        known, y, w = design(self.terms, self._columns, rows), self._y[:rows], self._weights[:rows]
        mean, variance = known @ fitted(known, y, w, self._binary), np.ones(rows)
        if self._binary:
            mean = expit(mean)
            variance = np.maximum(mean * (1 - mean), 1e-4)
        root, error = np.sqrt(w * variance), (y - mean) * np.sqrt(w / variance)
        pool = design(candidates, self._columns, rows)
        pool *= root[:, None]
        basis = np.empty((rows, len(self.terms) + MOST_TERMS), order="F")
        known = orthonormal(known * root[:, None])
        basis[:, : (size := known.shape[1])] = known
        error -= known @ (known.T @ error)
        whole = np.einsum("ij,ij->j", pool, pool)
        left, reach = whole - ((known.T @ pool) ** 2).sum(axis=0), error @ pool
        added: list[Term] = []
        while len(added) < MOST_TERMS and size < rows / 5:
            gains = reach**2 / np.where(left > 1e-6 * whole, left, np.inf)
            if gains[j := int(gains.argmax())] <= least * (error @ error + 1e-12 * (y @ y)) / rows:
                break
            new = pool[:, j] - basis[:, :size] @ (pool[:, j] @ basis[:, :size])
            new /= np.linalg.norm(new)
            left[j], slope = 0, new @ error
            if slope**2 < min(least, 6) * (new**2 @ error**2):  # a few outlying rows made it
                continue
            shared = new @ pool
            left, reach, error = left - shared**2, reach - slope * shared, error - slope * new
            basis[:, size], size = new, size + 1
            added.append(candidates[j])
        self.terms += added
        return added


def orthonormal(matrix: Floats) -> Floats:
    """An orthonormal basis of the columns."""
    gram = matrix.T @ matrix
    lengths = np.sqrt(gram.diagonal()) + 1e-150
    values, vectors = np.linalg.eigh(gram / np.outer(lengths, lengths))
    kept = values > 1e-11 * values[-1]
    return np.asarray(matrix @ (vectors[:, kept] / np.sqrt(values[kept]) / lengths[:, None]))


def select(
    columns: Sequence[Floats],
    y: Floats,
    weights: Floats,
    binary: bool,
    causes: Sequence[int] = (),
    kept: Sequence[Term] = (),
) -> list[Term]:
    """The terms of a model of y. The columns `causes` are in it, and may modify any other term."""
    others = [j for j in range(len(columns)) if j not in causes]
    few = len(others) * 100 <= (min(y.sum(), len(y) - y.sum()) * 4 if binary else len(y)) + 500
    model = Selection(
        columns, y, weights, binary, [*lines(causes), *kept, *lines(others if few else ())]
    )
    strong = lines(others) if few else model.extend(lines(others), 4)
    bends = curves(columns, others)
    paired = [*strong, *(term for term in lines(others) if term not in strong)][:MOST_PAIRED]
    modifiers = products(lines(causes[:10]), lines(others))
    found = model.extend([*bends, *products(paired), *modifiers])
    if found:
        simple = [term for term in found if len(term) == 1][:12]
        joint = [term for term in found if all(piece.column not in causes for piece in term)]
        second = products(simple) + products(simple, paired[:10])
        model.extend([*bends, *modifiers, *second, *products(lines(causes[:10]), joint)])
        # What is known to bend needs less evidence for each further knot.
        bent = list(dict.fromkeys(term[0].column for term in simple))[:5]
        model.extend([t for t in curves(columns, bent, 16) if t[0].shape == "hinge"], 5)
    model.extend(products(lines(causes[:2]), bends))
    return model.terms
