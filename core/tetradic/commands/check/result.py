"""The work of Check, and its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import attrs
import numpy as np

from tetradic.commands.check.graph_fit import GraphFit, graph_fit
from tetradic.commands.request import Request
from tetradic.commands.time_series import follow_lags, graph_lags
from tetradic.data.checks.advice import advise
from tetradic.data.checks.remarks import Remark
from tetradic.data.preparation import inspect, record
from tetradic.data.read_options import ReadOptions
from tetradic.data.table import Level, Table
from tetradic.errors import InputError, listed
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.interfaces import IndependenceTest
from tetradic.results import Result
from tetradic.results.text import columns, paragraphs

if TYPE_CHECKING:
    from tetradic.data import Data


@attrs.frozen
class Variable:
    name: str
    type: str
    """Continuous, discrete or ordinal; without data, measured or latent."""
    levels: tuple[Level, ...] | None = None
    missing: int = 0


@attrs.frozen(kw_only=True, eq=False, repr=False)
class CheckResult(Result):
    kind: str
    n: int
    variables: tuple[Variable, ...]
    problems: tuple[Remark, ...]
    fit: GraphFit | None = None
    _data: Any = None

    @property
    def product(self) -> Inputs | None:
        """The data as they were typed, without the columns that were set aside."""
        return None if self._data is None else Inputs(self._data)

    def __str__(self) -> str:
        cases = f", {self.n} cases" if self.n else ""
        heading = f"Data: {self.kind}, {len(self.variables)} variables{cases}"
        rows = [(v.name, v.type, v.missing, listed(v.levels or (), 8)) for v in self.variables]
        table = columns(["Variable", "Type", "Missing", "Levels"], rows)
        problems = "\n".join(f"{p.severity.title()}: {p.message}" for p in self.problems)
        return paragraphs(heading, table, problems or "No problems.", str(self.fit or ""))


def run_check(
    request: Request, test: str | IndependenceTest | None, alpha: float | None
) -> CheckResult:
    # Lagging has already applied the options for reading.
    reading = ReadOptions() if graph_lags(request) else None
    follow_lags(request)
    inputs = request.inputs
    graph = None if inputs.graph is None and inputs.model is None else request.graph()
    if test is not None and (graph is None or inputs.data is None):
        raise InputError("a test compares a graph with data. Give both, or leave out --test.")
    if inputs.data is None:
        return _without_data(request, graph or Graph())
    found = inspect(
        inputs.data, reading or request.take(ReadOptions), None if graph is None else graph.measured
    )
    record(found)
    data = found.data
    request.knowledge(data.names)
    fit = None if graph is None else graph_fit(request, data, test, alpha)
    request.finish()
    variables = _variables(data)
    return CheckResult(
        kind=data.kind,
        n=data.n,
        variables=variables,
        problems=(*found.notices, *_gaps(data, variables), *advise(data, alpha or 0.05)),
        fit=fit,
        data=data,
    )


def _without_data(request: Request, graph: Graph) -> CheckResult:
    """A graph or knowledge alone can still be malformed, or contradict itself."""
    knowledge = request.inputs.knowledge
    if not graph.nodes and knowledge is None:
        raise InputError("there is nothing to check. Give data, a graph or knowledge.")
    stated = (name for s in (knowledge.statements if knowledge else ()) for name in s.names)
    names = graph.nodes or tuple(dict.fromkeys(stated))
    request.knowledge(names)
    request.finish()
    variables = tuple(Variable(x, "latent" if x in graph.latents else "measured") for x in names)
    return CheckResult(kind="none", n=0, variables=variables, problems=())


def _variables(data: Data) -> tuple[Variable, ...]:
    if not isinstance(data, Table):
        kind = "continuous" if data.kind == "covariance" else "measured"
        return tuple(Variable(name, kind) for name in data.names)
    variables = []
    for column, name in enumerate(data.names):
        levels, place = data.levels[column], data.places[column]
        gaps = np.isnan(data.numbers[:, place]) if levels is None else data.codes[place] < 0
        missing = np.count_nonzero(gaps) if data.weights is None else data.weights @ gaps
        variables.append(Variable(name, data.type_of(column), levels, int(missing)))
    return tuple(variables)


def _gaps(data: Data, variables: tuple[Variable, ...]) -> list[Remark]:
    if not isinstance(data, Table) or data.complete:
        return []
    whole = data.whole_rows
    cases = int(np.count_nonzero(whole) if data.weights is None else data.weights @ whole)
    names = tuple(v.name for v in sorted(variables, key=lambda v: -v.missing) if v.missing)
    message = (
        f"Values are missing in {listed(names)}; {cases} of {data.n} cases are complete. Each "
        "independence test uses the rows that are complete for its own variables. Methods that "
        "need one covariance matrix use only the complete cases."
    )
    return [Remark("notice", "missing", names, message)]
