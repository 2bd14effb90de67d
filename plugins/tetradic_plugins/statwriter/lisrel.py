"""LISREL's model with only y and η variables. Every matrix starts fixed at zero."""

from collections.abc import Iterator

from tetradic import Covariance
from tetradic.sem.specification import Parameter, Specification
from tetradic_plugins.statwriter import jobs
from tetradic_plugins.statwriter.jobs import decimal, wrapped

# A line that ends in the word C is continued on the next.
_RESERVED = "C"


def lines(specification: Specification, covariance: Covariance) -> Iterator[str]:
    labels = jobs.Namer(8, _RESERVED).names(specification.names)
    indicators = _indicators(specification)
    y = {name: i for i, name in enumerate(specification.measured, 1)}
    recast = [name for name in specification.measured if name not in indicators]
    eta = {name: i for i, name in enumerate([*specification.latents, *recast], 1)}

    def element(parameter: Parameter) -> str:
        a, _, b = parameter.edge
        if parameter.is_path:
            return f"LY({y[b]},{eta[a]})" if b in indicators else f"BE({eta[b]},{eta[a]})"
        matrix, index = ("TE", y) if a in indicators else ("PS", eta)
        return f"{matrix}({max(index[a], index[b])},{min(index[a], index[b])})"

    yield jobs.TITLE
    yield from jobs.mapping(labels, "! ")
    yield f"DA NI={len(y)} NO={covariance.n} MA=CM"
    yield "LA"
    yield from wrapped(labels[name] for name in y)
    yield "CM SY"
    yield from jobs.triangle(covariance)
    yield f"MO NY={len(y)} NE={len(eta)} LY=FU,FI BE=FU,FI PS=SY,FI TE=SY,FI"
    yield "LE"
    yield from wrapped(labels[name] for name in eta)
    yield from wrapped((f"LY({y[name]},{eta[name]})" for name in recast), "VA 1.0 ")
    yield from (f"VA {decimal(p.value)} {element(p)}" for p in specification.parameters if p.value)
    yield from wrapped((element(p) for p in specification.parameters if p.value is None), "FR ")
    for first, *others in jobs.equal_sets(specification):
        yield from wrapped(map(element, others), f"EQ {element(first)} ")
    yield "OU ME=ML AD=OFF IT=500"


def _indicators(specification: Specification) -> set[str]:
    """The measured variables that can be plain y variables. Each other one needs an η."""
    edges = [p.edge for p in specification.parameters if p.value != 0 and not p.is_variance]
    latents = set(specification.latents)
    paths = [(a, b) for a, connector, b in edges if connector == "-->"]
    found = {b for _, b in paths} - latents - {a for a, _ in paths}
    found -= {b for a, b in paths if a not in latents}
    links = [{a, b} for a, connector, b in edges if connector == "<->"]
    while mixed := [link for link in links if len(link & found) == 1]:
        found.difference_update(*mixed)
    return found
