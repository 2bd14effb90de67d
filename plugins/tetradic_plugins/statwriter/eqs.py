"""In EQS a `*` frees a parameter, and covariances that are not listed are zero."""

from collections.abc import Iterable, Iterator

from tetradic import Covariance, InputError
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.statwriter import jobs
from tetradic_plugins.statwriter.jobs import decimal, signed, wrapped

MOST_VARIABLES = 998

# A label must not pass for a numbered variable, or for the word that makes a range.
_RESERVED = r"[VFED]\d+|TO"


def lines(specification: Specification, covariance: Covariance) -> Iterator[str]:
    measured, latents = specification.measured, specification.latents
    if max(len(measured), len(latents)) > MOST_VARIABLES:
        raise InputError(f"EQS numbers its variables up to {MOST_VARIABLES}. Export fewer.")
    labels = jobs.Namer(8, _RESERVED).names(specification.names)
    numbered = {name: f"V{i}" for i, name in enumerate(measured, 1)}
    numbered |= {name: f"F{i}" for i, name in enumerate(latents, 1)}
    equations = jobs.equations_of(specification)
    # Only what has no equation can have a variance: an exogenous variable, or an error.
    independent = {
        name: own.translate(str.maketrans("VF", "ED")) if name in equations else own
        for name, own in numbered.items()
    }

    def pair(parameter: Parameter) -> str:
        a, _, b = parameter.edge
        table = numbered if parameter.is_path else independent
        return f"{table[b]},{table[a]}"

    yield from ("/TITLE", f" {jobs.TITLE}")
    yield "/SPECIFICATIONS"
    yield f" CASES={covariance.n}; VARIABLES={len(measured)};"
    yield " METHOD=ML; MATRIX=COVARIANCE; ANALYSIS=COVARIANCE;"
    yield "/LABELS"
    yield from jobs.mapping(labels, "! ")
    yield from wrapped((f"{numbered[name]}={label};" for name, label in labels.items()), " ")
    if equations:
        yield "/EQUATIONS"
    for name, paths in equations.items():
        terms = [_value(path) + numbered[path.edge.a] for path in paths]
        yield from wrapped(
            [numbered[name], "=", *signed([*terms, f"{independent[name]};"])], " ", "   "
        )
    moments = [parameter for parameter in specification.parameters if not parameter.is_path]
    variances = (f"{independent[p.lhs]} = {_value(p)};" for p in moments if p.is_variance)
    yield from _section("/VARIANCES", variances)
    covariances = [p for p in moments if not p.is_variance and p.value != 0]
    yield from _section("/COVARIANCES", (f"{pair(p)} = {_value(p)};" for p in covariances))
    equal = jobs.equal_sets(specification)
    constraints = (f"({pair(first)}) = ({pair(p)});" for first, *others in equal for p in others)
    yield from _section("/CONSTRAINTS", constraints)
    yield "/MATRIX"
    yield from jobs.triangle(covariance, " ")
    yield "/END"


def _value(parameter: Parameter) -> str:
    return "*" if parameter.value is None else decimal(parameter.value)


def _section(header: str, statements: Iterable[str]) -> list[str]:
    body = [f" {statement}" for statement in statements]
    return [header, *body] if body else []
