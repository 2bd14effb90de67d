"""Regression on lines, curves and products of columns, chosen by forward selection."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from tetradic.arrays import Floats

MOST_PAIRED = 20
"""How many columns are tried in products with each other."""
MOST_TERMS = 60
"""How many terms one round of selection may add."""
_ROUNDS = 3
_TAIL = 15
"""The rows beyond the outermost knots."""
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
        return np.log(np.maximum(z - self.knot, 1e-6))


Term = tuple[Piece, ...]
"""The product of its pieces. With none, it is the intercept."""


def lines(columns: Iterable[int]) -> list[Term]:
    return [(Piece(j),) for j in columns]


def curves(columns: Sequence[Floats], among: Iterable[int], knots: int = 5) -> list[Term]:
    """For each column with more than two values: its square, hinges, steps, and a log if skewed."""
    found = []
    for j in among:
        z = np.sort(columns[j][:5000])
        if ((z > z[0]) & (z < z[-1])).any():
            least, places = float(columns[j].min()), (np.arange(knots) + 0.5) * len(z) / knots
            tails = [_TAIL, -_TAIL] if knots > 5 and len(z) > 25 * _TAIL else []
            cuts = sorted(set(z[[*places.astype(int), *tails]].tolist()))
            found.append(Piece(j, "square"))
            found += [Piece(j, "hinge", cut) for cut in cuts if cut > least]
            found += [Piece(j, "step", cut) for cut in cuts]
            if least > -2 and (above := float(z[len(z) // 2]) - least) > 0:
                found.append(Piece(j, "log", least - 0.05 * above))
    return [(piece,) for piece in found]


def products(first: Sequence[Term], second: Sequence[Term] | None = None) -> list[Term]:
    """Of each term with each of the second, or else with each other."""
    pairs = combinations(first, 2) if second is None else ((a, b) for a in first for b in second)
    return [tuple(sorted(a + b)) for a, b in pairs]


def design(
    terms: Sequence[Term], columns: Sequence[Floats], rows: int, kind: type = np.float64
) -> Floats:
    """Rows × terms, for the first so many rows."""
    matrix: Floats = np.empty((rows, len(terms)), kind, order="F")

    @lru_cache(64 if rows < 50_000 else 0)
    def values(piece: Piece) -> Floats:
        return piece.of(columns[piece.column][:rows]).astype(kind, copy=False)

    for column, term in zip(matrix.T, terms, strict=True):
        column[:] = values(term[0]) if term else 1
        for piece in term[1:]:
            column *= values(piece)
    return matrix


def expit(score: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-score.clip(-30, 30))))


def deviance(score: Floats, y: Floats, weights: Floats, binary: bool) -> float:
    return float(
        weights @ (2 * (np.logaddexp(0, score) - y * score) if binary else (y - score) ** 2)
    )


def ridge(matrix: Floats) -> Floats:
    """A weak penalty, which keeps a fit finite where terms are collinear or separate the events."""
    return np.asarray((matrix[:5000].var(axis=0) + 1e-4) * 0.1)


def fitted(matrix: Floats, y: Floats, weights: Floats, binary: bool) -> Floats:
    """The coefficients of least squares or logistic regression. The intercept comes first."""
    penalty = ridge(matrix)
    if not binary:
        weighted = matrix.T * weights
        return np.asarray(np.linalg.solve(weighted @ matrix + np.diag(penalty), weighted @ y))
    beta = np.zeros(matrix.shape[1])
    rate = (weights @ y + 0.5) / (weights.sum() + 1)
    beta[0], best = math.log(rate / (1 - rate)), math.inf
    step: Floats = np.zeros_like(beta)
    for _ in range(40):
        score = matrix @ (beta + step)
        loss = deviance(score, y, weights, True) + float(penalty @ (beta + step) ** 2)
        if loss > best + 1e-9:
            step /= 2
            continue
        beta, gain, best, p = beta + step, best - loss, loss, expit(score)
        if gain < 0.01:
            break
        curvature = (matrix.T * (weights * p * (1 - p))) @ matrix + np.diag(penalty)
        step[:] = np.linalg.solve(curvature, matrix.T @ (weights * (y - p)) - penalty * beta)
    return beta


class Selection:
    """A model that grows by the terms that the data call for."""

    def __init__(
        self, columns: Sequence[Floats], y: Floats, weights: Floats, binary: bool, kept: list[Term]
    ) -> None:
        self._columns, self._y, self._weights, self._binary = columns, y, weights, binary
        self.terms: list[Term] = list(dict.fromkeys([(), *kept]))

    def _working(self, rows: int) -> tuple[Floats, Floats, Floats, Floats]:
        """The fit as least squares: weighted design, coefficients, row factors and residuals."""
        known, y, w = design(self.terms, self._columns, rows), self._y[:rows], self._weights[:rows]
        beta, variance = fitted(known, y, w, self._binary), np.ones(rows)
        mean = known @ beta
        if self._binary:
            mean = expit(mean)
            variance = np.maximum(mean * (1 - mean), 1e-4)
        root = np.sqrt(w * variance)
        return known * root[:, None], beta, root, (y - mean) * np.sqrt(w / variance)

    def prune(self, kept: Collection[Term], least: float) -> None:
        """Remove the weakest term while its Wald statistic is under `least`."""
        rows = min(len(self._y), _MOST_CELLS // (len(self.terms) + MOST_TERMS))
        known, beta, _, error = self._working(rows)
        gram = known.T @ known
        spread = np.linalg.inv(gram + np.diag(1e-9 * gram.diagonal() + 1e-12))
        free = np.array([bool(term) and term not in kept for term in self.terms])
        gone, least = set(), least * (1 if self._binary else float(error @ error) / rows)
        while free.any():
            strength = np.where(free, beta**2 / np.maximum(spread.diagonal(), 1e-100), np.inf)
            if strength[j := int(strength.argmin())] >= least:
                break
            shift = spread[j] / spread[j, j]
            beta, spread, free[j] = (
                beta - shift * beta[j],
                spread - np.outer(shift, spread[j]),
                False,
            )
            gone.add(j)
        self.terms = [term for j, term in enumerate(self.terms) if j not in gone]

    def extend(self, candidates: list[Term], least: float | None = None) -> list[Term]:
        """Add the best candidate while its robust score statistic is at least `least`.

        By default that is what the best of so many would seldom reach by chance.
        """
        candidates = [term for term in dict.fromkeys(candidates) if term not in self.terms]
        if not candidates:
            return []
        least = least or 2 * math.log(len(candidates)) + 4
        rows = min(len(self._y), _MOST_CELLS // (len(candidates) + len(self.terms) + MOST_TERMS))
        known, _, root, error = self._working(rows)
        y = self._y[:rows]
        pool = design(candidates, self._columns, rows, np.float32)  # screening needs no more
        pool *= root[:, None].astype(np.float32)
        basis = np.empty((rows, len(self.terms) + MOST_TERMS), order="F")
        known = orthonormal(known)
        basis[:, : (size := known.shape[1])] = known
        error -= known @ (known.T @ error)
        whole = np.einsum("ij,ij->j", pool, pool)
        error /= np.linalg.norm(error) + 1e-6 * np.linalg.norm(y - y.mean()) + 1e-300
        left = whole - ((known.T.astype(np.float32) @ pool) ** 2).sum(axis=0, dtype=np.float64)
        reach = (error.astype(np.float32) @ pool).astype(np.float64)
        added: list[Term] = []
        while len(added) < MOST_TERMS and size < rows / 5:
            gains = reach**2 / np.where(left > 1e-4 * whole, left, np.inf)
            if gains[j := int(gains.argmax())] <= least * (error @ error + 1e-8) / rows:
                break
            new = pool[:, j] - basis[:, :size] @ (pool[:, j] @ basis[:, :size])
            new /= np.linalg.norm(new)
            left[j], slope = 0, new @ error
            if slope**2 < min(least, 6) * (new**2 @ error**2):  # a few outlying rows made it
                continue
            shared = new.astype(np.float32) @ pool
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


def _reshaped(terms: list[Term], columns: Sequence[Floats], causes: Sequence[int]) -> list[Term]:
    """Each term with one of its pieces in another shape."""
    used = {piece.column for term in terms for piece in term}.difference(causes)
    shapes = {j: lines([j]) + curves(columns, [j], 9) for j in used}
    return [
        other
        for term in terms
        for k, piece in enumerate(term)
        for other in products([term[:k] + term[k + 1 :]], shapes.get(piece.column, []))
    ]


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
    bends, cause = curves(columns, others), lines(causes[:10])
    paired = [*strong, *(term for term in lines(others) if term not in strong)][:MOST_PAIRED]
    fixed, modifiers = (
        list(model.terms) if few else [*lines(causes), *kept],
        products(cause, lines(others)),
    )
    wide = [*bends, *products(paired), *modifiers]
    found = model.extend(wide)
    found += model.extend(products(cause[:2], bends))
    for _ in range(_ROUNDS if found else 0):
        # Each term suggests its neighbours: other knots, and products with one more piece.
        own = [term for term in model.terms if term not in fixed]
        plain = [tuple(piece for piece in term if piece.column not in causes) for term in own]
        pieces = list(dict.fromkeys((piece,) for term in plain for piece in term))[:16]
        bent = list(dict.fromkeys(piece.column for (piece,) in pieces))[:8]
        near = [*plain, *lines(others), *curves(columns, bent, 12)]
        deeper = products([term for term in own if len(term) < 3][:30], pieces)
        swaps = _reshaped([term for term in own if len(term) > 1][:12], columns, causes)
        found = model.extend([*near, *products(cause[:2], near), *deeper, *swaps])
        model.prune(fixed, 6)
        if not found:
            break
    # What is known to bend needs less evidence for each further knot.
    bent = list({t[0].column: 0 for t in model.terms if len(t) == 1 and t[0].shape != "line"})[:3]
    model.extend([t for t in curves(columns, bent, 16) if t[0].shape == "hinge"], 5)
    # A slight misfit of the outcome is a bias, while a needless knot costs only a little variance.
    knots = int((min(y.sum(), len(y) - y.sum()) if binary else len(y)) ** 0.25 * 1.5) * bool(causes)
    spare = [t for t in curves(columns, bent, min(knots, 24)) if t[0].shape == "hinge"]
    return list(dict.fromkeys([*model.terms, *spare]))
