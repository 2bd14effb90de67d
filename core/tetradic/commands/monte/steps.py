"""Draws a model's data, in the form that was asked for."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np

from tetradic.commands.assignments import assignments
from tetradic.commands.direction_warnings import warn_of_directions
from tetradic.commands.monte.summaries import cell_counts, covariance_in
from tetradic.commands.request import Request
from tetradic.data.covariance import Covariance
from tetradic.data.table import Table
from tetradic.errors import InputError
from tetradic.io.tabular import blocks_of
from tetradic.models import Model
from tetradic.models.linear import LinearModel
from tetradic.models.simulation.sampling import Sample, population_covariance
from tetradic.options import Names
from tetradic.running import current

MOST_BYTES_HELD = 2**27
"""More rows than this are drawn only as they are written."""
MOST_SERIES_CELLS = 10**8
MOST_MATRIX_VARIABLES = 20_000


def given_model(request: Request, do: Names | Mapping[str, object]) -> Model:
    model = request.inputs.model
    if not isinstance(model, Model):
        raise InputError("there is no model with parameters. Make one with makemodel or estimate.")
    request.graph()  # says which variables are taken as latent
    if not do:
        return model
    fixed = assignments(do, model)
    warn_of_directions(model.graph, fixed, model.graph.measured)
    return model.intervened(fixed)


def exact(model: Model, n: int, form: str) -> Covariance:
    if not isinstance(model, LinearModel) or form in ("raw", "counts"):
        raise InputError("--population gives the covariances or correlations of a linear model.")
    _check_width(model)
    return _in_form(population_covariance(model, n), form)


def drawn(model: Model, n: int, seed: int, form: str) -> Table | Sample | Covariance:
    if form == "counts" and Sample(model, 0, seed).kind != "discrete":
        raise InputError("cell counts need a Bayes network. Choose another form.")
    rows = _series(model, n, seed) if model.graph.lags else Sample(model, n, seed)
    if form == "raw":
        return rows.table if isinstance(rows, Sample) and rows.nbytes <= MOST_BYTES_HELD else rows
    if form == "counts":
        return cell_counts(_watched(rows))
    if n < 2:
        raise InputError("covariances need two cases or more.")
    _check_width(model)
    return _in_form(covariance_in(_watched(rows)), form)


def _series(model: Model, n: int, seed: int) -> Table:
    from tetradic.models.dynamic import simulate_series

    if n > (most := MOST_SERIES_CELLS // len(model.graph.nodes)):
        raise InputError(f"a series from this dynamic model can have at most {most} steps.")
    return simulate_series(model, n, seed)


def _watched(rows: Table | Sample) -> Iterator[Table]:
    run, done = current(), 0
    for block in blocks_of(rows):
        run.report("Drawing cases", done, rows.n)
        done += block.rows
        yield block


def _check_width(model: Model) -> None:
    if len(model.graph.nodes) > MOST_MATRIX_VARIABLES:
        raise InputError(f"a matrix can have at most {MOST_MATRIX_VARIABLES} variables.")


def _in_form(data: Covariance, form: str) -> Covariance:
    if not np.isfinite(data.matrix).all():
        raise InputError("the covariances are too large to hold. Shrink the model's parameters.")
    if form == "covariance":
        return data
    if not data.deviations.all():
        name = data.names[data.deviations.argmin()]
        raise InputError(f"'{name}' is constant, so it has no correlations. Ask for covariances.")
    return Covariance(data.names, data.correlation, data.n)
