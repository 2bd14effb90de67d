"""PROC CALIS with LINEQS. A named coefficient is free. Exogenous variables covary by default."""

from collections.abc import Iterator
from itertools import combinations

from tetradic import Covariance
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.statwriter import jobs
from tetradic_plugins.statwriter.jobs import decimal, signed, wrapped

_RESERVED = "INTERCEPT|INTERCEP"


def lines(specification: Specification, covariance: Covariance) -> Iterator[str]:
    namer = jobs.Namer(32, _RESERVED)
    columns = namer.names(specification.measured)
    names = columns | namer.names(specification.latents, prefix="F_")
    equations = jobs.equations_of(specification)
    independent = names | {
        name: namer.name(f"{'E' if name in columns else 'D'}{i}")
        for i, name in enumerate(equations, 1)
    }
    free: dict[object, str] = {}

    def value(parameter: Parameter) -> str:
        if parameter.value is not None:
            return decimal(parameter.value)
        key = parameter.identity
        if key not in free:
            letter = "b" if parameter.is_path else "v" if parameter.is_variance else "c"
            free[key] = namer.name(f"{letter}{len(free) + 1}")
        return free[key]

    yield f"/* {jobs.TITLE} */"
    yield from jobs.mapping(names, "/* ", " */")
    yield from ("data moments(type=cov);", "  length _name_ $32;", "  _type_ = 'cov';")
    yield from wrapped(["input _name_ $", *columns.values(), ";"], "  ", "    ")
    yield "  datalines;"
    for name, row in zip(columns.values(), covariance.matrix.tolist(), strict=True):
        yield from wrapped([name, *map(decimal, row)], "", "  ")
    yield ";"
    yield f"proc calis cov data=moments nobs={covariance.n} method=ml;"
    yield from wrapped(["var", *columns.values(), ";"], "  ", "    ")
    sums = [
        [
            f"{names[name]} =",
            *signed([*(f"{value(p)} * {names[p.edge.a]}" for p in paths), independent[name]]),
        ]
        for name, paths in equations.items()
    ]
    yield from _statement("lineqs", sums) if sums else ["  lineqs;"]
    moments = {p.place: p for p in specification.parameters if not p.is_path}
    for a, b in combinations([name for name in names if name not in equations], 2):
        moments.setdefault(Parameter(a, "~~", b).place, Parameter(a, "~~", b, 0.0))
    variances = [[independent[p.lhs], "=", value(p)] for p in moments.values() if p.is_variance]
    yield from _statement("variance", variances)
    covariances = [p for p in moments.values() if not p.is_variance]
    yield from _statement(
        "cov", [[independent[p.lhs], independent[p.rhs], "=", value(p)] for p in covariances]
    )
    yield "run;"


def _statement(keyword: str, parts: list[list[str]]) -> Iterator[str]:
    if parts:
        yield f"  {keyword}"
    for count, (*words, last) in enumerate(parts, 1):
        yield from wrapped([*words, last + ("," if count < len(parts) else ";")], "    ", "      ")
