"""Recognises a covariance matrix laid out as a table, and checks any covariance matrix."""

from collections.abc import Callable, Sequence

import numpy as np

from tetradic.arrays import Floats
from tetradic.data.cells import is_number, tidy
from tetradic.data.checks import collinearity
from tetradic.data.checks.remarks import flag
from tetradic.data.covariance import Covariance
from tetradic.data.sheet import Coded, Sheet
from tetradic.errors import InputError, listed
from tetradic.running import current

_EXTRA_ROWS = 6  # for means, deviations and sample sizes
_CORNER = 30  # the rows and columns by which a matrix is told from a square table of cases
_SIZE_ROW = "sample size"


def matrix_in(sheet: Sheet, n: int | None, numeric: Callable[[str], Floats]) -> Covariance | None:
    """The covariance or correlation matrix that the sheet is, if it is one."""
    found = None
    if -3 <= sheet.rows - len(sheet.names) <= _EXTRA_ROWS and sheet.weights is None:
        found = _labelled(sheet, numeric) or _unlabelled(sheet, numeric, n is not None)
    if found is None:
        if n is not None:
            raise InputError(
                f"--n is for a square covariance matrix, and this table has {sheet.rows} rows "
                f"of {len(sheet.names)} columns. Leave out --n.",
                sheet.source,
            )
        return None
    names, matrix = found
    if (n := n or _stated_size(sheet, numeric(names[0]))) is None:
        raise InputError(
            "this is a covariance or correlation matrix, not rows of data. "
            "Give its sample size with --n.",
            sheet.source,
        )
    for triangle in (np.triu, np.tril):
        blank = triangle(np.ones(matrix.shape, bool)) & ~np.eye(len(matrix), dtype=bool)
        if not np.nan_to_num(matrix[blank]).any():
            matrix = np.where(blank, matrix.T, matrix)
    return Covariance(names, matrix, n, sheet.source)


def _stated_size(sheet: Sheet, column: Floats) -> int | None:
    for labels, codes in sheet.labelled.values():
        for row, code in enumerate(codes):
            named = code >= 0 and str(labels[code]).casefold() == _SIZE_ROW
            if named and column[row] >= 2 and column[row].is_integer():
                return int(column[row])
    return None


def _labelled(sheet: Sheet, numeric: Callable[[str], Floats]) -> tuple[list[str], Floats] | None:
    """A matrix with a column that names its rows after the other columns."""
    for own, (labels, codes) in sheet.labelled.items():
        rows = {tidy(str(labels[code])).casefold(): r for r, code in enumerate(codes) if code >= 0}
        others = [name for name in sheet.names if name != own]
        names = [name for name in others if name.casefold() in rows]
        if len(names) > 1 and not any(_holds_numbers(sheet, x) for x in {*others} - {*names}):
            chosen = [rows[name.casefold()] for name in names]
            if sheet.rows > len(names) + (_SIZE_ROW in rows):
                current().warn("Only the rows that are named after columns are in the matrix.")
            return names, np.array([numeric(name)[chosen] for name in names]).T
    return None


def _unlabelled(
    sheet: Sheet, numeric: Callable[[str], Floats], asked: bool
) -> tuple[list[str], Floats] | None:
    names = [name for name in sheet.names if _holds_numbers(sheet, name)]
    if len(names) == sheet.rows + 1:
        names = names[1:]  # the rows are numbered
    if len(names) != sheet.rows or len(names) < 2:
        return None
    if not (asked or _is_matrix(np.array([numeric(x)[:_CORNER] for x in names[:_CORNER]]))):
        return None
    return names, np.array([numeric(name) for name in names]).T


def _is_matrix(corner: Floats) -> bool:
    """Whether it is symmetric, or half empty, allowing for typing errors but not for chance."""
    lower, upper = (half[np.tri(len(corner), k=-1, dtype=bool)] for half in (corner, corner.T))
    if (corner.diagonal() == 1).all() and (np.abs(lower) < 1).all() and lower.any():
        return True
    varied = len(set(corner[corner == corner].tolist())) > 2 * len(corner)
    halved = not (np.nan_to_num(lower).any() and np.nan_to_num(upper).any())
    equal = np.isclose(lower, upper, rtol=1e-3, atol=0)
    mirrored = halved or equal.all() or (varied and equal[(lower != 0) | (upper != 0)].mean() > 0.6)
    return bool(mirrored and (varied or (corner.diagonal() > 0).all()))


def _holds_numbers(sheet: Sheet, name: str) -> bool:
    column = sheet.column(name)
    if isinstance(column, Coded):
        return any(is_number(tidy(str(label))) for label in column.labels)
    return not np.isnan(column).all()


def symmetric(data: Covariance) -> Covariance:
    """The matrix, once it is known to be whole and symmetric to within rounding."""
    matrix, names = data.matrix, data.names
    if not np.isfinite(matrix).all():
        a, b = np.argwhere(~np.isfinite(matrix))[0]
        raise InputError(
            f"the covariance of '{names[a]}' and '{names[b]}' is missing or infinite. "
            f"Supply it, or use {flag('drop', [names[a]])}.",
            data.source,
        )
    if (matrix.diagonal() < 0).any():
        name = names[np.argmin(matrix.diagonal())]
        raise InputError(
            f"the matrix is not positive definite: the variance of '{name}' is negative. "
            "Correct it.",
            data.source,
        )
    if (matrix == matrix.T).all():
        return data
    if (uneven := np.abs(matrix - matrix.T) > 1e-6 * np.outer(*[data.deviations] * 2)).any():
        a, b = np.argwhere(uneven)[0]
        raise InputError(
            f"the matrix is not symmetric: '{names[a]}' and '{names[b]}' have both "
            f"{matrix[a, b]:g} and {matrix[b, a]:g}. Correct one, or leave a triangle empty.",
            data.source,
        )
    return Covariance(names, (matrix + matrix.T) / 2, data.n, data.source)


def refuse_indefinite(data: Covariance) -> None:
    """With no more cases than variables a matrix is singular, which is no fault."""
    correlation = data.correlation
    if collinearity.exceeds(correlation, collinearity.EXACT):
        return
    rounding = 1e-4 if data.n <= len(data.names) else collinearity.EXACT
    if not collinearity.exceeds(correlation, -rounding):
        names = _culprits(data.names, correlation, rounding)
        raise InputError(
            f"the matrix is not positive definite: no data can have these correlations among "
            f"{listed(names)}. Look for a typing error or coarse rounding there, "
            f"or use {flag('drop', names[:1])}.",
            data.source,
        )
    rows = data.n if data.n <= len(data.names) else data.n + len(data.names) + 5
    found = collinearity.in_moments(data.names, None, data.deviations, correlation, rows)
    collinearity.refuse(found, data.source, "the matrix is not positive definite, since ")


def _culprits(names: Sequence[str], correlation: Floats, rounding: float) -> list[str]:
    """Few variables whose own matrix is indefinite, the most involved first."""
    bounded = np.clip(np.nan_to_num(correlation), -1e6, 1e6)
    order = np.argsort(-np.abs(np.linalg.eigh(bounded)[1][:, 0]), kind="stable")
    size = 2
    while size < len(order) and collinearity.exceeds(
        bounded[order[:size]][:, order[:size]], -rounding
    ):
        size += 1 + size // 12
    return [names[v] for v in order[:size]]
