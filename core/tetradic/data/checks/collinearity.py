"""Finds exact collinearity: duplicate columns, recodings and linear combinations."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tetradic.arrays import Floats, Ints
from tetradic.data.checks.remarks import flag
from tetradic.data.table import Table
from tetradic.errors import InputError

EXACT = 1e-10
"""A smaller eigenvalue of the correlation matrix is zero, whatever the units and the order."""

_MOST_ROUNDING = 1e-4  # the share of a variance that rounding may be held to explain
_CONFIRMED = 1e-7  # for a relation that is exact in the complete rows, in all its rows
_SPARE_ROWS = 5  # with fewer rows to spare, columns are related by chance
_NEIGHBOURS = 10
_FEWEST_RARE = 5  # two variables that are nearly constant can agree by chance


class Relation(NamedTuple):
    name: str
    """The column to drop."""
    others: tuple[str, ...]
    text: str


def refuse(relations: Sequence[Relation], source: str, opening: str = "") -> None:
    if not relations:
        return
    shown = sorted(relations, key=lambda relation: (len(relation.others), relation.name))[:5]
    more = f"\n  and {len(relations) - 5} more" if len(relations) > 5 else ""
    raise InputError(
        f"{opening}some columns are duplicates or exact linear combinations of others:\n"
        + "\n".join(f"  {relation.text}" for relation in shown)
        + f"{more}\nMend this with {flag('drop', sorted(r.name for r in relations))}",
        source,
    )


def exceeds(correlation: Floats, floor: float | Floats) -> bool:
    """Whether every eigenvalue, of one matrix or a stack of them, is above the floor."""
    shifted = correlation.copy()
    np.einsum("...ii->...i", shifted)[...] -= floor
    try:
        return bool(np.isfinite(np.linalg.cholesky(shifted)[..., -1:, -1:]).all())
    except np.linalg.LinAlgError:
        return False


def in_table(table: Table, nominal: Collection[str] = ()) -> list[Relation]:
    """Relations whose columns, once dropped, leave none. No column may be constant.

    The codes of the `nominal` variables are mere labels, and have no sums.
    """
    if table.kind == "continuous" and table.complete:
        return in_moments(table.names, *table.moments, table.rows, table.numbers)
    recodings = list(_recodings(table))
    suspects = _suspects(table).difference((r.name for r in recodings), nominal)
    if len(suspects) < 2:
        return recodings
    table = table.select(list(_comparable(table, suspects)))
    return recodings + (_in_rows(table.names, table.values) if len(table.names) > 1 else [])


def in_moments(
    names: Sequence[str],
    means: Floats | None,
    deviations: Floats,
    correlation: Floats,
    rows: int,
    values: Floats | None = None,
) -> list[Relation]:
    """Among all the columns; or, with too few rows for that, among each and its neighbours."""
    if rows >= len(names) + _SPARE_ROWS:
        floor = EXACT if values is None else _floors(values, deviations)
        return _solve(names, means, deviations, correlation, floor)
    groups = _neighbourhoods(correlation, rows)
    absent = groups < 0
    blocks = correlation[groups[:, :, None], groups[:, None, :]]
    blocks = np.where(absent[:, :, None] | absent[:, None, :], np.eye(groups.shape[1]), blocks)
    found: dict[str, Relation] = {}
    if not exceeds(blocks, EXACT):
        singular = groups[np.linalg.eigvalsh(blocks)[:, 0] <= EXACT]
        for group in sorted(singular.tolist(), key=lambda group: names[group[0]]):
            v = [v for v in group if v >= 0 and names[v] not in found]
            centre = None if means is None else means[v]
            solved = _solve([names[i] for i in v], centre, deviations[v], correlation[np.ix_(v, v)])
            found |= {relation.name: relation for relation in solved}
    return list(found.values())


def _floors(values: Floats, deviations: Floats) -> Floats:
    """The share of each variance that is no more than the rounding of a fixed number of places."""
    floors = np.full(len(deviations), EXACT)
    if len(values) >= 1.5 * len(deviations) + 10:  # or else chance does as much
        scaled = values[:: len(values) // 16 + 1] * 10.0 ** np.arange(7)[:, None, None]
        rounded = (np.abs(scaled - np.rint(scaled)) < 1e-6).all(axis=1)
        places = rounded.argmax(axis=0)  # 0 for whole numbers, which are exact, and for long ones
        shares = (10.0**-places / deviations) ** 2 / 6
        floors += np.where(places > 0, np.fmin(shares, _MOST_ROUNDING), 0)
    return floors


def _neighbourhoods(correlation: Floats, rows: int) -> Ints:
    """A row for each column that has close correlates: itself, then those, padded with −1."""
    size, most = len(correlation), min(_NEIGHBOURS, max(rows - _SPARE_ROWS - 1, 1))
    floor, step = np.clip(3 / np.sqrt(rows), 0.2, 0.5), max(1, (1 << 16) // size)
    cells = np.concatenate(
        [
            np.flatnonzero(np.abs(correlation[start : start + step]) > floor) + start * size
            for start in range(0, size, step)
        ]
    )
    own, other = np.divmod(cells, size)
    strength = np.where(own == other, 2, np.abs(correlation[own, other]))
    other = other[np.argsort(4 * own - strength)]
    rank = np.arange(len(own)) - np.searchsorted(own, np.arange(size))[own]
    groups = np.full((size, most + 1), -1)
    groups[own[rank <= most], rank[rank <= most]] = other[rank <= most]
    return groups[groups[:, 1] >= 0]


def _solve(
    names: Sequence[str],
    means: Floats | None,
    deviations: Floats,
    correlation: Floats,
    floor: float | Floats = EXACT,
) -> list[Relation]:
    """Express the columns that weigh most in the null space in terms of the rest."""
    if exceeds(correlation, floor):
        return []
    values, vectors = np.linalg.eigh(np.nan_to_num(correlation) - floor * np.eye(len(names)))
    null = vectors[:, values <= 0]
    noise = 1e-5 + np.sqrt(np.einsum("ij,ij->j", null, correlation @ null).max(initial=0))
    ranks, left, dropped = np.argsort(np.argsort(names)), null.copy(), []
    for _ in null.T:
        weights = np.einsum("ij,ij->i", left, left)
        dropped.append(int(np.argmax(np.where(weights > weights.max() * 0.9999, ranks, -1))))
        left -= np.outer(left @ left[dropped[-1]], left[dropped[-1]] / weights[dropped[-1]])
    relations = []
    for v, row in zip(dropped, -np.linalg.solve(null[dropped].T, null.T), strict=True):
        row[v] = 0
        terms = sorted(np.flatnonzero(np.abs(row) > noise).tolist(), key=names.__getitem__)
        slopes = row[terms] * deviations[v] / deviations[terms]
        parts = [(slope, names[t]) for slope, t in zip(slopes, terms, strict=True)]
        if means is not None:
            constant = means[v] - slopes @ means[terms]
            parts += [(constant, "")] * bool(
                abs(constant) > noise * (deviations[v] + abs(means[v]))
            )
        others = tuple(names[t] for t in terms)
        relations.append(Relation(names[v], others, f"{names[v]} = {_sum(parts)}"))
    return relations


def _sum(parts: Sequence[tuple[float, str]]) -> str:
    text = ""
    for slope, name in parts[:12]:
        size = f"{abs(slope):.4g}"
        term = name if size == "1" and name else f"{size} {name}".strip()
        text += f" {'-' if slope < 0 else '+'} {term}"
    text = f"-{text[3:]}" if text.startswith(" -") else text[3:]
    return text + (f" + {len(parts) - 12} more terms" if len(parts) > 12 else "")


def _has_substance(column: NDArray[Any]) -> bool:
    """Whether enough of the values differ from the commonest."""
    counts = np.unique(column, return_counts=True)[1]
    return bool(len(column) - counts.max(initial=0) >= _FEWEST_RARE)


def _comparable(table: Table, suspects: set[str]) -> Iterator[str]:
    """The variables that can take part in a linear relation."""
    for name, levels, place in zip(table.names, table.levels, table.places, strict=True):
        if name not in suspects:
            continue
        if levels is None:
            yield name
        elif len(levels) == 2 or name in table.ordinal or not isinstance(levels[-1], str):
            codes = table.codes[place]
            yield from [name] * _has_substance(codes[codes >= 0])


def _suspects(table: Table) -> set[str]:
    """A relation holds in any of the rows, so a few of them clear most variables."""
    wanted = 2 * len(table.names) + 256
    while wanted < table.rows / 2 and len(table.names) > 1 and table.complete:
        correlation = _moments(table.take(np.arange(0, table.rows, table.rows // wanted)).values)[2]
        if exceeds(correlation, 10 * _MOST_ROUNDING):
            return set()
        inflation = np.linalg.inv(correlation + 1e-11 * np.eye(len(correlation))).diagonal()
        table = table.select([table.names[v] for v in np.flatnonzero(~(np.abs(inflation) < 50))])
        wanted *= 8
    return set(table.names)


def _moments(values: Floats) -> tuple[Floats, Floats, Floats]:
    """As `Table.moments`, but a constant column has a zero on the diagonal."""
    means, deviations, correlation = Table.continuous([""] * values.shape[1], values).moments
    np.fill_diagonal(correlation, deviations > 1e-14 * np.abs(means))
    return means, deviations, correlation


def _in_rows(names: Sequence[str], values: Floats) -> list[Relation]:
    """Relations that hold in all the rows that are complete for their own columns."""
    present = np.asfortranarray(~np.isnan(values))
    if present.all():
        return in_moments(names, *_moments(values), len(values), values)
    index = {name: v for v, name in enumerate(names)}
    found: dict[str, Relation] = {}

    def among(group: list[int], confirming: bool) -> list[Relation]:
        rows = np.flatnonzero(present[:, group].all(axis=1))
        if len(rows) < len(group) + _SPARE_ROWS or len(group) < 2:
            return []
        rows = rows if confirming else rows[:: len(rows) // (4 * len(group) + 400) + 1]
        shared = values[rows[:, None], group]
        means, deviations, correlation = _moments(shared)
        v = np.flatnonzero(correlation.diagonal())
        if confirming and not all(map(_has_substance, shared.T)):
            return []
        floor = _floors(shared[:, v], deviations[v]) + confirming * _CONFIRMED
        own = [names[group[i]] for i in v.tolist()]
        return _solve(own, means[v], deviations[v], correlation[v][:, v], floor)

    for group in sorted(_groups_with_rows(values, present), key=lambda group: names[group[0]]):
        group = [v for v in group if names[v] not in found]
        for suspect in among(group, confirming=False):
            members = [index[name] for name in (suspect.name, *suspect.others) if name not in found]
            found |= {relation.name: relation for relation in among(members, confirming=True)}
    return list(found.values())


def _groups_with_rows(values: Floats, present: NDArray[np.bool_]) -> Iterator[list[int]]:
    """Sets of columns that share enough complete rows to show a relation."""
    rows, size = values.shape
    if (complete := present.all(axis=1).sum()) >= size + _SPARE_ROWS:
        yield list(range(size))
        if complete >= max(2 * size, rows / 4):
            return
    step = rows // 2000 + 1
    filled = np.where(present[::step], values[::step], np.nanmean(values, axis=0))
    for neighbours in _neighbourhoods(_moments(filled)[2], rows).tolist():
        group, shared = neighbours[:1], present[:, neighbours[0]]
        for v in (v for v in neighbours[1:] if v >= 0):
            if np.count_nonzero(both := shared & present[:, v]) > len(group) + 4 * _SPARE_ROWS:
                group, shared = [*group, v], both
        yield group


def _recodings(table: Table) -> Iterator[Relation]:
    """Discrete variables that divide the rows alike, whatever their labels."""
    names = [name for name, levels in zip(table.names, table.levels, strict=True) if levels]
    sample = table.codes[:, :: table.rows // 512 + 1]
    alike: dict[bytes, list[int]] = {}
    for v, changes in enumerate(np.packbits(sample[:, 1:] != sample[:, :-1], axis=1)):
        alike.setdefault(changes.tobytes(), []).append(v)
    for group in (group for group in alike.values() if len(group) > 1):
        first: dict[bytes, str] = {}
        for v in sorted(group, key=names.__getitem__):
            codes = table.codes[v]
            _, starts, places = np.unique(codes, return_index=True, return_inverse=True)
            twin = first.setdefault(np.where(codes < 0, -1, starts[places]).tobytes(), names[v])
            if twin != names[v] and _has_substance(codes[codes >= 0]):
                yield Relation(names[v], (twin,), f"{names[v]} = {twin}, apart from any labels")
