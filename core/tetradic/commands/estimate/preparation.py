"""Prepares a table for an estimator of linear models: products, groups, units and ordinal items."""

from __future__ import annotations

from collections.abc import Mapping

import attrs
import numpy as np

from tetradic.commands.request import Request, suited
from tetradic.data.read_options import ReadOptions
from tetradic.data.series import Grouping, Series
from tetradic.data.table import ROW_LABELS, Table
from tetradic.errors import InputError, unknown
from tetradic.inputs import Inputs
from tetradic.interfaces import Estimator
from tetradic.options import as_names


def row_labels(request: Request, lagged: bool) -> dict[str, str | None]:
    """The columns of the groups and units. Series with lags have used theirs already."""
    if lagged:
        return {}
    if (series := request.take(Series)).time is not None:
        raise InputError("--time applies only to a graph with lags. Leave it out.")
    return {"groups": request.take(Grouping).group, "units": series.unit}


def add_products(request: Request, labels: Mapping[str, str | None]) -> None:
    """Settle the data with a column for each product, `a:b`, that the model names."""
    model, raw = request.inputs.model, request.inputs.data
    products = {
        k: v
        for k, v in getattr(model, "products", {}).items()
        if raw is not None and k not in raw.names
    }
    if not products or raw is None:
        return
    factors = [name for pair in products.values() for name in pair]
    table = request.data({*model.measured, *factors}, labels=labels)
    if not isinstance(table, Table):
        raise InputError(f"the product {min(products)} needs rows of data. Give a table.")
    for name in sorted(set(factors).difference(table.names)):
        raise unknown("variable", name, raw.names)
    columns = [table.select([name]).as_continuous().values[:, 0] for name in factors]
    numbers = np.column_stack([table.numbers, *map(np.multiply, columns[::2], columns[1::2])])
    names, levels = (*table.names, *products), (*table.levels, *[None] * len(products))
    request.settle(attrs.evolve(table, names=names, levels=levels, numbers=numbers))


def prepared(request: Request, inputs: Inputs, plugin: Estimator) -> Inputs:
    """The inputs as the estimator takes them. It is told of ordinal items if it handles them."""
    data = inputs.data
    if not isinstance(data, Table):
        return attrs.evolve(inputs, data=suited(data, plugin))  # type: ignore[arg-type]
    if data.lags:  # units only kept the series apart
        inputs = attrs.evolve(inputs, data=(data := attrs.evolve(data, units=None)))
    for label in ("groups", "units"):
        if getattr(data, label) is not None and label not in (*plugin.needs, *plugin.handles):
            option = ROW_LABELS[label]
            raise InputError(
                f"'{plugin.name}' takes no {label}. Leave out --{option}, or use --estimator ml."
            )
    if data.kind not in plugin.accepts and "continuous" in plugin.accepts:
        from tetradic.sem.preparation import expand_categories

        inputs = expand_categories(inputs)
        data = inputs.data if isinstance(inputs.data, Table) else data
    if "ordinal" not in plugin.handles:
        return attrs.evolve(inputs, data=suited(data, plugin))
    from tetradic.sem.preparation import specification_for
    from tetradic.sem.survey.items import with_items

    model = specification_for(inputs.model, inputs.main_graph())
    continuous = as_names(request.take(ReadOptions).continuous)
    return attrs.evolve(
        inputs, data=with_items(model, attrs.evolve(data, used_by=plugin.name), continuous)
    )
