"""/linearmodel: `name Normal mean variance`, `name Uniform low high` or `a <-> b covariance`.

Line breaks may fall anywhere, but a line `curve: a b form centre scale` bends an edge.
The coefficients stand in the file's /graph.
"""

from collections.abc import Iterator

import attrs

from tetradic.errors import InputError, listed, unknown
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.models.additive import AdditiveModel, Curve
from tetradic.models.linear import DISTRIBUTIONS, Error, LinearModel, checked
from tetradic_plugins.tetrad_formats.sections import graph as graph_section
from tetradic_plugins.tetrad_formats.words import Quoted, Section, number, quote

_HEADING = "Variable Dist. Type Parameters"
_CENTRED = "means: unknown"
_CURVE = "curve:"
_CATEGORIES = "categories:"


def read(section: Section) -> Inputs:
    if (graph := section.graph) is None:
        raise InputError("/linearmodel needs a /graph with the coefficients.", section.where)
    words: list[tuple[str, str]] = []
    centred, categories, curves = False, {}, {}
    for line, where in section.lines:
        bare = not isinstance(line[0], Quoted)
        if bare and line == _CENTRED.split():
            centred = True
        elif bare and line[0] == _CATEGORIES and len(line) > 2:
            categories[str(line[1])] = tuple(map(str, line[2:]))
        elif bare and line[0] == _CURVE:
            if len(line) != 6:
                raise InputError(
                    "a curve needs a cause, an effect, a form, a centre and a scale.", where
                )
            pair = _known(graph, line[1], where), _known(graph, line[2], where)
            curves[pair] = Curve(str(line[3]), number(line[4], where), number(line[5], where))
        else:
            words += [(word, where) for word in line]
    if [word.lower() for word, _ in words[:4]] == _HEADING.lower().split():
        del words[:4]
    edges = set[tuple[str, str, str]](graph.edges)
    errors: dict[str, Error] = {}
    covariances: dict[tuple[str, str], float] = {}
    for start in range(0, len(words), 4):
        entry = words[start : start + 4]
        name, where = _known(graph, *entry[0]), entry[0][1]
        if len(entry) < 4:
            raise InputError(f"'{name}' needs a distribution and its two parameters.", where)
        if (form := entry[1][0].lower()) == "<->":
            a, b = sorted((name, _known(graph, *entry[2])), key=graph.number)
            if (a, "<->", b) not in edges:
                raise InputError(f"/graph has no edge {a} <-> {b}. Add it there.", where)
            if (a, b) in covariances:
                raise InputError(f"the covariance of '{a}' and '{b}' is given twice.", where)
            covariances[a, b] = number(*entry[3])
        elif form not in DISTRIBUTIONS:
            raise unknown("distribution", entry[1][0], map(str.title, DISTRIBUTIONS), entry[1][1])
        elif name in errors:
            raise InputError(f"the error of '{name}' is given twice. Remove one.", where)
        else:
            error = DISTRIBUTIONS[form](number(*entry[2]), number(*entry[3]))
            errors[name] = checked(error, name, where)
    if missing := [name for name in graph.nodes if name not in errors]:
        raise InputError(f"no error is given for {listed(missing)}. Add a line.", section.where)
    ordered = tuple(errors[n] for n in graph.nodes)
    model = LinearModel(graph, ordered, covariances, centred, categories)
    return Inputs(model=AdditiveModel(model, curves) if curves else model)


def _known(graph: Graph, name: str, where: str) -> str:
    if name not in graph.index:
        raise unknown("variable", name, graph.nodes, where)
    return str(name)


def lines(model: LinearModel | AdditiveModel) -> Iterator[str]:
    if isinstance(model, AdditiveModel):
        yield from lines(model.linear)
        for (a, b), (form, centre, scale) in model.curves.items():
            yield f"{_CURVE} {quote(a)} {quote(b)} {form} {centre!r} {scale!r}"
        return
    yield from graph_section.lines(model.graph)
    yield from ("", "/linearmodel", _HEADING)
    if model.centred:
        yield _CENTRED
    for name, levels in model.categories.items():
        yield " ".join([_CATEGORIES, *(quote(str(word)) for word in (name, *levels))])
    for name, error in zip(model.names, model.errors, strict=True):
        first, second = attrs.astuple(checked(error, name))
        yield f"{quote(name)} {type(error).__name__} {first!r} {second!r}"
    for (a, b), value in model.covariances.items():
        yield f"{quote(a)} <-> {quote(b)} {float(value)!r}"
