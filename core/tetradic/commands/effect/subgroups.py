"""Divides the cases into subgroups, and joins several causes into one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from tetradic.commands.effect.asked import Asked, levels_of, question_for
from tetradic.data.cells import number_in
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.graph.identification.question import EffectQuestion
from tetradic.models.bayes import code_among

MOST_SUBGROUPS = 100
MOST_COMBINATIONS = 64


def _rows(data: Table | Covariance) -> Table:
    if not isinstance(data, Table):
        raise InputError("subgroups need rows of data. Give a table.")
    return data


def among(data: Table | Covariance, column: str, value: str) -> Table:
    table, levels = _rows(data), levels_of(data, column)
    one = table.select([column])
    if levels is not None:
        chosen = one.codes[0] == code_among(levels, column, value)
    else:
        chosen = one.numbers[:, 0] == number_in(value)
    if not chosen.any():
        raise InputError(f"no case has {column} = {value}.")
    return table.take(np.flatnonzero(chosen))


def divided(data: Table | Covariance, column: str) -> Iterator[tuple[object, Table]]:
    """Each level's cases. A number with many values is cut at its quartiles."""
    table, levels = _rows(data), levels_of(data, column)
    one, labels = table.select([column]), list[object](levels or ())
    if len(labels) > MOST_SUBGROUPS:
        raise InputError(f"'{column}' has more than {MOST_SUBGROUPS} levels. Merge some.")
    if levels is not None:
        codes = one.codes[0].astype(np.int64)
    else:
        values = one.numbers[:, 0]
        tops = np.unique(seen := values[~np.isnan(values)])
        if len(tops) > 10:
            tops = np.unique(np.quantile(seen, [0.25, 0.5, 0.75, 1], method="lower"))
        codes = np.searchsorted(tops, values)
        spans = [(values[codes == k].min(), top) for k, top in enumerate(tops)]
        labels = [f"{low:g}" if low == top else f"{low:g} to {top:g}" for low, top in spans]
    for code, label in enumerate(labels):
        if len(rows := np.flatnonzero(codes == code)):
            yield label, table.take(rows)


def joined(data: Table | Covariance, asked: Asked) -> tuple[Table | Covariance, EffectQuestion]:
    """The data with several causes as one variable, and the question about it.

    Categories become their combinations. For numbers it is the first cause, and each other one is
    replaced by its difference from that: holding those fixed makes all rise together.
    """
    if asked.at or asked.via or asked.control is not None or asked.treated is not None:
        raise InputError("--at, --via, --control and --treated are for one cause.")
    plain = attrs.evolve(asked, scale="difference", among=None)
    parts = [question_for(data, plain, name) for name in asked.causes]
    others = asked.causes[1:]
    rest = [name for name in data.names if name not in asked.causes]
    if isinstance(data, Covariance):
        mix = np.eye(len(data.names))
        mix[1 : len(parts), 0] = -1
        matrix = mix @ data.select([*asked.causes, *rest]).matrix @ mix.T
        data = Covariance((asked.cause, *others, *rest), matrix, data.n)
    elif all(part.treated is not None for part in parts):
        return _combinations(data, asked, parts, rest)
    else:
        numbers = np.column_stack([_amount(data, part) for part in parts])
        numbers[:, 1:] -= numbers[:, :1]
        kept = data.select(rest)
        data = attrs.evolve(
            kept, names=(asked.cause, *others, *rest), levels=(None,) * len(parts) + kept.levels,
            numbers=np.hstack([numbers, kept.numbers]),
        )  # fmt: skip
    return data, attrs.evolve(question_for(data, asked, asked.cause), adjust=tuple(others))


def _amount(table: Table, part: EffectQuestion) -> np.ndarray:
    one = table.select([part.cause])
    if part.treated is None:
        return one.numbers[:, 0]
    if len(one.levels[0] or ()) > 2:
        raise InputError(
            f"'{part.cause}' has several categories, so it cannot rise together with a number. "
            "Make the causes all one kind, with --continuous or --discrete."
        )
    return np.where(one.codes[0] < 0, np.nan, one.codes[0] == part.treated)


def _combinations(
    table: Table, asked: Asked, parts: Sequence[EffectQuestion], rest: list[str]
) -> tuple[Table, EffectQuestion]:
    causes, kept = table.select(asked.causes), table.select(rest)
    levels = [levels or () for levels in causes.levels]
    shape = list(map(len, levels))
    if np.prod(shape, dtype=float) > MOST_COMBINATIONS:
        raise InputError(f"the causes have more than {MOST_COMBINATIONS} combinations. Name fewer.")

    def label(codes: Sequence[int | None]) -> str:
        return " and ".join(str(own[k or 0]) for own, k in zip(levels, codes, strict=True))

    codes = np.where(
        causes.whole_rows, np.ravel_multi_index(tuple(causes.codes.clip(0)), shape), -1
    )
    labels = tuple(map(label, np.ndindex(*shape)))
    table = attrs.evolve(
        kept, names=(asked.cause, *rest), levels=(labels, *kept.levels),
        codes=np.vstack([codes.astype(np.int16), kept.codes]),
    )  # fmt: skip
    ends = attrs.evolve(
        asked, control=label([p.control for p in parts]), treated=label([p.treated for p in parts])
    )
    return table, question_for(table, ends, asked.cause)
