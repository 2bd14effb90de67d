"""An R script that fits a model with lavaan: to covariances, or to the rows if it needs them."""

from collections.abc import Iterable, Iterator, Sequence

import attrs
import numpy as np

from tetradic import Covariance, InputError
from tetradic.data.covariance import covariance_of
from tetradic.data.table import Table
from tetradic.sem.specification import Specification
from tetradic.sem.survey.data import Method, Survey, planned
from tetradic.sem.survey.table import checked_kinds
from tetradic_plugins.statwriter import jobs
from tetradic_plugins.statwriter.lavaan import r_namer, statements

_ARGUMENTS = {
    "ML": 'likelihood = "wishart"',
    "MLM": 'estimator = "MLM"',
    "MLR": 'estimator = "MLR"',
    "FIML": 'missing = "ml"',
    "FIML-MLR": 'estimator = "MLR", missing = "ml"',
    "WLSMV": 'estimator = "WLSMV", missing = "pairwise"',
}


def lines(
    model: Specification, data: Table | Covariance, method: Method | None, equal: Sequence[str]
) -> Iterator[str]:
    model, survey = planned(model, data, method, bool(equal))
    levels = {name: len(own) for name, own in survey.levels.items()} if survey else {}
    equal = sorted(checked_kinds(model, len(survey.samples) if survey else 1, equal, levels))
    if survey is None:
        model, data = jobs.matrix_job(model, covariance_of(data))
    elif levels:
        model = attrs.evolve(model, covariates=survey.covariates)
    namer = r_namer()
    names = namer.names(model.names)
    yield f"# {jobs.TITLE}"
    yield from jobs.mapping(names, "# ")
    yield from ("library(lavaan)", "", "model <- '")
    yield from (f"  {line}" for line in statements(model, names, namer, levels))
    yield from ("'", "")
    if isinstance(data, Table) and survey is not None:
        yield from _from_rows(data, survey, names, namer, equal)
    else:
        yield from _from_matrix(covariance_of(data), names)
    yield "print(summary(fit, fit.measures = TRUE, standardized = TRUE))"


def _from_matrix(covariance: Covariance, names: dict[str, str]) -> Iterator[str]:
    yield from _vector("variables", _quoted(names[name] for name in covariance.names))
    rows = covariance.matrix.tolist()
    yield from _vector("triangle", [repr(v) for i, row in enumerate(rows) for v in row[: i + 1]])
    yield f"S <- matrix(0, {len(rows)}, {len(rows)}, dimnames = list(variables, variables))"
    yield "S[upper.tri(S, diag = TRUE)] <- triangle"
    yield from ("S[lower.tri(S)] <- t(S)[lower.tri(S)]", "")
    yield f'fit <- sem(model, sample.cov = S, sample.nobs = {covariance.n}, likelihood = "wishart")'


def _from_rows(
    table: Table, survey: Survey, names: dict[str, str], namer: jobs.Namer, equal: Sequence[str]
) -> Iterator[str]:
    """Groups and units are written as numbers, so no label can become code."""
    arguments = ["model", "data = rows", _ARGUMENTS[survey.method]]
    yield f"rows <- data.frame(row.names = 1:{table.rows})"
    for name, column in zip(table.names, table.values.T.tolist(), strict=True):
        values = ["NA" if v != v else repr(v).removesuffix(".0") for v in column]
        yield from _vector(f"rows${names[name]}", values)
    for argument, labels in (("group", table.groups), ("cluster", table.units)):
        if labels is not None:
            name = namer.name(argument)
            yield from _vector(f"rows${name}", list(map(str, labels.codes + 1)))
            arguments.append(f'{argument} = "{name}"')
    if table.groups is not None:
        groups = enumerate(table.groups.levels, 1)
        yield from jobs.mapping({str(label): f"group {k}" for k, label in groups}, "# ")
    if table.weights is not None:
        if (table.weights % 1).any():
            raise InputError("lavaan's rows cannot hold counts with fractions. Round the weights.")
        yield from _vector("counts", [str(round(count)) for count in table.weights.tolist()])
        yield "rows <- rows[rep(seq_along(counts), counts), , drop = FALSE]"
    if survey.levels:
        yield from _vector("items", _quoted(names[name] for name in survey.levels))
        arguments.append("ordered = items")
    if survey.method.startswith("FIML") and np.isnan(table.select(survey.covariates).values).any():
        arguments.append("fixed.x = FALSE")
    if equal:
        arguments.append(f"group.equal = c({', '.join(_quoted(equal))})")
    yield ""
    yield from _vector("fit", arguments, "sem")


def _quoted(words: Iterable[str]) -> list[str]:
    return [f'"{word}"' for word in words]


def _vector(name: str, items: list[str], function: str = "c") -> Iterator[str]:
    words = [*(f"{item}," for item in items[:-1]), f"{items[-1]})"]
    return jobs.wrapped(words, f"{name} <- {function}(", "  ")
