"""lavaan's model syntax, with the defaults of its `sem` function."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

import attrs

from tetradic.errors import InputError
from tetradic.graph.mixed import Origin
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic.running import current
from tetradic.sem.specification import Parameter, Specification

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOKEN = re.compile(
    rf"""[#!].*|`[^`]+`|"[^"]*"|'[^']*'|=\s*~|~\*~|~~|<~|:=|==|{_NUMBER}(?![\w.])|[\w.]+|\S"""
)
_NAME = re.compile(r"`[^`]+`|(?!\.\d)(?:[^\W\d]|\.)[\w.]*")
_VALUE = re.compile(rf"[-+]?{_NUMBER}")
_IN_SCRIPT = re.compile(r"""^[ \t]*[\w.]+\s*(?:<-|=)\s*(['"])(.*?)\1""", re.MULTILINE | re.DOTALL)
_OPERATORS = {"=~", "~", "~~", "==", ":=", "<~", "~*~", "|", "<", ">"}


@attrs.define
class _Entry:
    """What the file has said about one parameter."""

    parameter: Parameter
    settled: bool = False
    """Whether it was given a value or NA, so that no default applies."""


def read(path: Path) -> Inputs:
    return Inputs(model=parse(read_text(path), str(path)))


def parse(text: str, source: str = "the model") -> Specification:
    """The model of some syntax, which may stand in an R assignment: `model <- '...'`."""
    if quoted := next((m for m in _IN_SCRIPT.finditer(text) if "~" in m[2]), None):
        text = "\n" * text.count("\n", 0, quoted.start(2)) + quoted[2]
    entries: dict[tuple[str, ...], _Entry] = {}
    places: dict[tuple[str, ...], str] = {}
    equalities: list[tuple[str, str, str]] = []
    intercepts: dict[str, str] = {}
    for left, op, right, where in _statements(text, source):
        if op == "==":
            equalities.append(("".join(left), "".join(right), where))
            continue
        for lhs in (_name(term, where) for term in _split(left, "+")):
            places.setdefault((lhs,), where)
            for term in _split(right, "+"):
                if op == "~" and term[-1:] == ["1"]:
                    intercepts[lhs] = where
                    if len(term) > 1:
                        raise _no_means(where)
                    continue
                *modifiers, last = _split(["*" if word == "?" else word for word in term], "*")
                new = Parameter(lhs, op, _name(last, where))
                if new.is_path and lhs == new.rhs:
                    raise InputError(f"'{lhs}' cannot cause itself. Remove that term.", where)
                places.setdefault((new.rhs,), where)
                entry = entries.setdefault(new.place, _Entry(new))
                for modifier in modifiers["?" in term :]:  # `0.5?x` is a starting value
                    equalities += _modify(entry, modifier, where)
    if not entries:
        raise InputError("it holds no model. Write lines such as 'F =~ a + b + c'.", source)
    specification = _with_defaults(entries, [name for (name,) in places], Origin(places))
    for name in intercepts.keys() & specification.latents:
        raise _no_means(intercepts[name])
    return attrs.evolve(specification, parameters=_equated(specification.parameters, equalities))


def _no_means(where: str) -> InputError:
    return InputError("only covariances are modelled. Remove this constraint on a mean.", where)


def _statements(text: str, source: str) -> Iterator[tuple[list[str], str, list[str], str]]:
    """Each statement's words before its operator, the operator, the words after, and its place."""
    found: list[tuple[list[str], str]] = []
    for count, line in enumerate(text.split("\n"), 1):
        tokens = [
            "=~" if token[0] + token[-1] == "=~" else token
            for token in _TOKEN.findall(line)
            if token[0] not in "#!"
        ]
        for words in filter(None, _split(tokens, ";")):
            before = found[-1][0] if found else []
            continues = words[0] in ("+", "*") or words[0] in _OPERATORS
            if before and (continues or before[-1] in ("+", "*") or before[-1] in _OPERATORS):
                before += words
            else:
                found.append((words, f"{source}, line {count}"))
    for words, where in found:
        at = next((at for at, word in enumerate(words) if word in _OPERATORS), None)
        if at is None:
            raise InputError("expected one of the operators =~, ~ and ~~.", where)
        if words[at] == ":=":
            current().warn(f"{where}: parameters defined with := are not computed.")
        elif words[at] in ("=~", "~", "~~", "=="):
            yield words[:at], words[at], words[at + 1 :], where
        else:
            raise InputError(f"the operator {words[at]} is not supported. Use =~, ~ or ~~.", where)


def _split(words: list[str], separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for word in words:
        if word == separator:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _name(words: list[str], where: str) -> str:
    if len(words) != 1 or not _NAME.fullmatch(words[0]):
        found = f"'{' '.join(words)}'" if words else "nothing"
        raise InputError(
            f"expected one variable, but found {found}. Join terms with +, "
            "and put an unusual name in `backquotes`.",
            where,
        )
    return words[0].strip("`")


def _modify(entry: _Entry, words: list[str], where: str) -> list[tuple[str, str, str]]:
    """Apply what stands before a `*`, and return any equality that it states."""
    match words:
        case ["start", "(", *_, ")"]:
            return []
        case ["equal", "(", other, ")"]:
            return [(_key(entry.parameter), "".join(other.strip("\"'").split()), where)]
        case ["label" | "c", "(", word, ")"]:
            words = [word]
        case ["(", *inner, ")"]:
            words = inner
    text, old = "".join(words), entry.parameter
    if text == "NA" or (_VALUE.fullmatch(text) and math.isfinite(float(text))):
        value = None if text == "NA" else float(text)
        if entry.settled and value != old.value:
            raise InputError(f"{old.name} is given two different values. Keep one.", where)
        entry.parameter, entry.settled = old._replace(value=value), True
    elif len(words) == 1 and _NAME.fullmatch(label := text.strip("\"'")):
        entry.parameter = old._replace(label=old.label or label)
        return [(old.label, label, where)] if old.label else []
    else:
        raise InputError(f"'{text}*' is not supported. Use one number, NA or a label.", where)
    return []


def _key(parameter: Parameter) -> str:
    return "".join(parameter[:3])


def correlated_by_default(
    stated: list[Parameter], names: Iterable[str]
) -> tuple[list[str], list[str], list[str]]:
    """The groups within which `sem` frees each covariance: latent sources, outcomes, covariates."""
    latents = {p.lhs for p in stated if p.op == "=~"}
    indicators = {p.rhs for p in stated if p.op == "=~"}
    effects = {p.lhs for p in stated if p.op == "~"}
    causes = {p.rhs for p in stated if p.op == "~"}
    covarying = {name for p in stated if p.op == "~~" for name in (p.lhs, p.rhs)}
    structural = [name for name in names if name not in indicators]
    sources = [name for name in structural if name not in effects]
    return (
        [name for name in sources if name in latents],
        [name for name in structural if name in effects and name not in causes],
        [v for v in sources if v in causes and v not in latents and v not in covarying],
    )


def _with_defaults(
    entries: dict[tuple[str, ...], _Entry], names: list[str], origin: Origin
) -> Specification:
    stated = [entry.parameter for entry in entries.values()]
    loadings: dict[str, list[Parameter]] = {}
    for parameter in stated:
        if parameter.op == "=~":
            loadings.setdefault(parameter.lhs, []).append(parameter)
    indicators = Counter(p.rhs for p in stated if p.op == "=~")
    measured = [name for name in names if name not in loadings]

    perfect = set()
    for first, *others in loadings.values():
        if not entries[first.place].settled:
            entries[first.place].parameter = first._replace(value=1.0)
        if not others and indicators[first.rhs] == 1 and first.rhs not in loadings:
            perfect.add(first.rhs)
    implied = [Parameter(v, "~~", v, 0.0 if v in perfect else None) for v in [*measured, *loadings]]
    factors, outcomes, covariates = correlated_by_default(stated, [*loadings, *measured])
    for group in (factors, outcomes, covariates):
        implied += [Parameter(a, "~~", b) for a, b in combinations(group, 2)]
    parameters = [entry.parameter for entry in entries.values()]
    parameters += [parameter for parameter in implied if parameter.place not in entries]
    return Specification(
        tuple(measured), tuple(loadings), tuple(parameters), tuple(covariates), origin=origin
    )


def _equated(
    parameters: tuple[Parameter, ...], equalities: list[tuple[str, str, str]]
) -> tuple[Parameter, ...]:
    """One label for each set of equal parameters. If one of a set is fixed, all are."""
    if not equalities and not any(parameter.label for parameter in parameters):
        return parameters
    groups = {_key(p): p.label or _key(p) for p in parameters}
    groups |= {p.label: p.label for p in parameters if p.label}
    fixed = [(_key(p), p.value) for p in parameters if p.value is not None]
    for a, b, where in equalities:
        if a in groups and _VALUE.fullmatch(b):
            fixed.append((a, float(b)))
        elif a in groups and b in groups:
            kept, lost = groups[b], groups[a]
            groups = {key: kept if group == lost else group for key, group in groups.items()}
        else:
            message = f"cannot equate '{a}' and '{b}'. Give two labels, or a label and a number."
            raise InputError(message, where)
    values: dict[str, float] = {}
    for key, value in fixed:
        if values.setdefault(groups[key], value) != value:
            raise InputError(f"'{groups[key]}' is fixed at two different values. Keep one.")
    sizes = Counter(groups[_key(p)] for p in parameters)
    return tuple(
        p._replace(value=values.get(group), label=group if p.label or sizes[group] > 1 else "")
        for p in parameters
        for group in [groups[_key(p)]]
    )
