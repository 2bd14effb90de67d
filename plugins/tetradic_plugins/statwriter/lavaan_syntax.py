"""lavaan's model syntax, with the defaults of its `sem` function."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import attrs

from tetradic.errors import InputError
from tetradic.graph.mixed import Origin
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic.sem.specification import Parameter, Place, Specification
from tetradic_plugins.statwriter.lavaan_constraints import constrained
from tetradic_plugins.statwriter.lavaan_statements import (
    NAME,
    VALUE,
    Statement,
    in_script,
    split,
    statements,
)


@attrs.define
class _Entry:
    """What the file has said about one parameter. A list has one item, or one for each group."""

    parameter: Parameter
    where: str
    values: list[float | None] = attrs.Factory(list)
    starts: list[float | None] = attrs.Factory(list)
    labels: list[str] = attrs.Factory(list)

    def forms(self) -> tuple[Parameter, ...]:
        """The parameter, or each group's form of it."""
        values, labels = self.values or [None], self.labels or [""]
        count = max(len(values), len(labels))
        if {len(values), len(labels)} - {1, count}:
            raise InputError("each c() needs one item for each group.", self.where)
        return tuple(
            self.parameter._replace(value=values[g % len(values)], label=labels[g % len(labels)])
            for g in range(count)
        )


def read(path: Path) -> Inputs:
    return Inputs(model=parse(read_text(path), str(path)))


def parse(text: str, source: str = "the model") -> Specification:
    """The model of some syntax, which may stand in an R assignment: `model <- '...'`."""
    text, growth = in_script(text, source)
    entries: dict[Place, _Entry] = {}
    places: dict[tuple[str, ...], str] = {}
    products: dict[str, tuple[str, str]] = {}
    relations: list[Statement] = []
    for statement in statements(text, source):
        left, op, right, where = statement
        if op in ("==", ":="):
            relations.append(statement)
            continue
        for lhs in (_name(term, where, products) for term in split(left, "+")):
            places.setdefault((lhs,), where)
            for term in split(right, "+"):
                term = ["0", "*", "1"] if op == "~" and term == ["0"] else term
                *modifiers, last = split(term, "*")
                *starts, last = split(last, "?")
                if op == "~" and last == ["1"]:
                    new = Parameter(lhs, "~1", "")
                else:
                    new = _checked(Parameter(lhs, op, _name(last, where, products)), where)
                    places.setdefault((lhs if op == "|" else new.rhs,), where)
                entry = entries.setdefault(new.place, _Entry(new, where))
                if entry.parameter.op != new.op:
                    raise InputError(f"{new.name} is also written as a loading or a path.", where)
                for modifier in modifiers:
                    *earlier, modifier = split(modifier, "?")
                    starts += earlier
                    relations += _modify(entry, modifier, where)
                for start in starts:
                    _modify(entry, ["start", "(", *start, ")"], where)
    if not entries:
        raise InputError("it holds no model. Write lines such as 'F =~ a + b + c'.", source)
    model = _with_defaults(entries, [name for (name,) in places], growth)
    for name, factors in products.items():
        if {name, *factors}.intersection(model.latents):
            message = f"products of latents, such as {name}, are not supported."
            raise InputError(message, places[name,])
    return constrained(attrs.evolve(model, origin=Origin(places), products=products), relations)


def _checked(new: Parameter, where: str) -> Parameter:
    if new.is_path and new.lhs == new.rhs:
        raise InputError(f"'{new.lhs}' cannot cause itself. Remove that term.", where)
    if new.op == "|" and not re.fullmatch("t[1-9][0-9]*", new.rhs):
        raise InputError("thresholds are named t1, t2 and so on.", where)
    if new.op == "~*~" and new.lhs != new.rhs:
        raise InputError(f"a scale is written '{new.lhs} ~*~ {new.lhs}'.", where)
    return new


def _name(words: list[str], where: str, products: dict[str, tuple[str, str]]) -> str:
    match words:
        case [word] if NAME.fullmatch(word):
            return word.strip("`")
        case [a, ":", b] if NAME.fullmatch(a) and NAME.fullmatch(b):
            a, b = a.strip("`"), b.strip("`")
            products[f"{a}:{b}"] = (a, b)
            return f"{a}:{b}"
        case ["efa", "(", *_]:
            raise InputError("exploratory blocks, efa(), are not supported.", where)
    found = f"'{' '.join(words)}'" if words else "nothing"
    raise InputError(
        f"expected one variable, but found {found}. Join terms with +, "
        "and put an unusual name in `backquotes`.",
        where,
    )


def _modify(entry: _Entry, words: list[str], where: str) -> list[Statement]:
    """Apply what stands before a `*`, and return any equality that it states."""
    function, inner = "", words
    match words:
        case ["equal", "(", other, ")"]:
            own = "".join(entry.parameter[:3])
            return [Statement([own], "==", ["".join(other.strip("\"'").split())], where)]
        case ["start" | "label" as function, "(", *inner, ")"]:
            pass
    match inner:
        case ["c", "(", *listed, ")"] | ["(", *listed, ")"]:
            inner = listed
    items = ["".join(item) for item in split(inner, ",")]
    given = [item for item in items if item != "NA"]
    if function != "label" and all(VALUE.fullmatch(x) and math.isfinite(float(x)) for x in given):
        values = [None if item == "NA" else float(item) for item in items]
        if function:
            entry.starts = values
        else:
            entry.values, before = values, entry.values
        fixed = entry.values and None not in entry.values
        if (not function and before not in ([], values)) or (
            fixed and entry.starts not in ([], entry.values)
        ):
            name = entry.parameter.name
            raise InputError(f"{name} is given two different values. Keep one.", where)
        return []
    labels = ["" if item == "NA" else item.strip("\"'") for item in items]
    if function == "start" or not all(NAME.fullmatch(x) for x in labels if x):
        message = f"'{''.join(words)}*' is not supported. Use numbers and NA, or else labels."
        raise InputError(message, where)
    if entry.labels not in ([], labels):
        raise InputError(f"{entry.parameter.name} is given two labels. Keep one.", where)
    entry.labels = labels
    return []


def correlated_by_default(
    stated: list[Parameter], names: Iterable[str]
) -> tuple[list[str], list[str], list[str]]:
    """The groups within which `sem` frees each covariance: latent sources, outcomes, covariates."""
    latents = {p.lhs for p in stated if p.op == "=~"}
    indicators = {p.rhs for p in stated if p.op == "=~"}
    effects = {p.lhs for p in stated if p.op == "~"}
    causes = {p.rhs for p in stated if p.op == "~"}
    covarying = {name for p in stated if p.op in ("~~", "~1") for name in (p.lhs, p.rhs)}
    # A product with an effect among its factors is no covariate either.
    covarying |= {name for name in causes if effects.intersection(name.split(":"))}
    structural = [name for name in names if name not in indicators]
    sources = [name for name in structural if name not in effects]
    return (
        [name for name in sources if name in latents],
        [name for name in structural if name in effects and name not in causes],
        [v for v in sources if v in causes and v not in latents and v not in covarying],
    )


def _with_defaults(entries: dict[Place, _Entry], names: list[str], growth: bool) -> Specification:
    loadings: dict[str, list[_Entry]] = {}
    for entry in entries.values():
        if entry.parameter.op == "=~":
            loadings.setdefault(entry.parameter.lhs, []).append(entry)
    indicators = Counter(e.parameter.rhs for own in loadings.values() for e in own)
    measured = [name for name in names if name not in loadings]

    perfect, markers = set(), set()
    for first, *others in loadings.values():
        if not first.values:  # a starting value takes the place of the marker's 1
            first.values = [1.0 if start is None else start for start in first.starts or [None]]
            markers |= set() if first.starts else {first.parameter.place}
        if not others and indicators[first.parameter.rhs] == 1:
            perfect.add(first.parameter.rhs)
    forms = {place: entry.forms() for place, entry in entries.items()}
    stated = [own[0] for own in forms.values()]
    implied = [Parameter(v, "~~", v, 0.0 if v in perfect else None) for v in [*measured, *loadings]]
    factors, outcomes, covariates = correlated_by_default(stated, [*loadings, *measured])
    for group in (factors, outcomes, covariates):
        implied += [Parameter(a, "~~", b) for a, b in combinations(group, 2)]
    if growth:
        implied += [Parameter(v, "~1", "", 0.0) for v in measured if v not in covariates]
        implied += [Parameter(v, "~1", "") for v in loadings]
    else:
        implied += _growth_intercepts(stated)
    whole = stated + [parameter for parameter in implied if parameter.place not in entries]
    return Specification(
        tuple(measured),
        tuple(loadings),
        tuple(p for p in whole if p.is_path or p.op == "~~"),
        tuple(covariates),
        mean_structure=tuple(p for p in whole if not (p.is_path or p.op == "~~")),
        by_group={place: own for place, own in forms.items() if len(own) > 1},
        markers=frozenset(markers),
        from_syntax=True,
    )


def _growth_intercepts(stated: list[Parameter]) -> list[Parameter]:
    """The defaults of `growth`, where those of `sem` would leave a growth curve unidentified.

    That is where a latent with fixed loadings has a free mean, and its items have no intercepts.
    """
    loadings = [p for p in stated if p.op == "=~"]
    means = {p.lhs for p in stated if p.op == "~1" and p.value is None}
    means -= {p.lhs for p in loadings if p.value is None}
    items = dict.fromkeys(p.rhs for p in loadings if p.lhs in means)
    if any(p.lhs in items and p.op in ("~1", "|") for p in stated):
        return []
    curves = dict.fromkeys(p.lhs for p in loadings if p.rhs in items and p.lhs not in items)
    return [Parameter(v, "~1", "", 0.0 if v in items else None) for v in (*items, *curves)]
