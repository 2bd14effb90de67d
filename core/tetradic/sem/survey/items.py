"""Which of a model's variables are ordinal items, and which are covariates."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

import attrs
import numpy as np

from tetradic.arrays import Floats
from tetradic.data.selection import matches
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.sem.specification import Specification

MOST_POINTS = 7
"""Whole numbers with no more values than this are answers on a scale."""


def on_a_scale(column: Floats) -> bool:
    """Whether a column holds a few whole numbers."""
    if (column[:50] % 1 > 0).any():
        return False
    values = np.unique(column[~np.isnan(column)])
    return len(values) <= MOST_POINTS and not (values % 1).any()


def _ordinal_items(model: Specification, table: Table, continuous: Collection[str]) -> set[str]:
    """Effects that are declared ordinal or have thresholds, and indicators on a short scale.

    Beside any of those, or beside latents, so is every binary effect.
    """
    paths = [p.edge for p in model.parameters if p.is_path]
    causes = set(covariates_of(model))
    columns = {name: v for v, name in enumerate(table.names) if name not in {*continuous, *causes}}
    items = {p.lhs for p in model.mean_structure if p.op != "~1"} | table.ordinal
    # An indicator that stands for its latent, with a known error variance, is a total score.
    known = {p.lhs for p in model.parameters if p.is_variance and p.value is not None}
    known |= {p.lhs for p in model.mean_structure}  # or one with an intercept, as in growth
    indicators = {b for a, _, b in paths if a in model.latents} - known
    items |= {
        v for v in indicators.intersection(columns) if on_a_scale(table.values[:, columns[v]])
    }
    if items.intersection(columns) or model.latents:
        effects = {b for _, _, b in paths}.intersection(columns) - known
        items |= {v for v in effects if len(table.levels[columns[v]] or ()) == 2}
    return items.intersection(columns)


def with_items(model: Specification, table: Table, continuous: Collection[str]) -> Table:
    """The table as numbers, with the model's ordinal items named in its `ordinal`.

    `continuous` names the variables that are never items, and may have wildcards.
    """
    numbers: set[str] = set()
    for pattern in continuous:
        with suppress(InputError):  # it may fit only columns that the model does not use
            numbers.update(matches([pattern], table.names))
    items = frozenset(_ordinal_items(model, table, numbers))
    table = attrs.evolve(table, ordinal=table.ordinal | items).as_continuous()
    return attrs.evolve(table, ordinal=items)


def covariates_of(model: Specification) -> list[str]:
    """The measured causes that nothing in the model explains, nor joins to what it explains."""
    if model.from_syntax:
        return list(model.covariates)
    paths = [p.edge for p in model.parameters if p.is_path]
    sources = {a for a, _, _ in paths} - {b for _, _, b in paths} - set(model.latents)
    links = [{p.lhs, p.rhs} for p in model.parameters if p.op == "~~" and p.lhs != p.rhs]
    while mixed := [link for link in links if len(link & sources) == 1]:
        sources.difference_update(*mixed)
    return [name for name in model.measured if name in sources]
