"""Splits lavaan's syntax into statements, and finds it in an R script."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tetradic.errors import InputError, listed

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
NAME = re.compile(r"`[^`]+`|(?!\.\d)(?:[^\W\d]|\.)[\w.]*")
VALUE = re.compile(rf"[-+]?{_NUMBER}")

_TOKEN = re.compile(
    rf"""[#!].*|`[^`]+`|"[^"]*"|'[^']*'|=\s*~|~\*~|~~|<~|:=|==|{_NUMBER}(?![\w.])|[\w.]+|\S"""
)
_ASSIGNED = re.compile(r"""^[ \t]*([\w.]+)\s*(?:<-|=)\s*(['"])(.*?)\2""", re.MULTILINE | re.DOTALL)
_CALL = re.compile(r"\b(cfa|sem|growth|lavaan|efa|sam)\s*\(((?:[^()]|\([^()]*\))*)")
_HARMLESS = re.compile(
    r"model|data|sample[._](cov|nobs|mean)|likelihood|meanstructure|verbose|warn"
)
_OPTIONS = {
    "group": "--group",
    "group.equal": "--equal",
    "ordered": "--ordinal",
    "cluster": "--unit",
    "estimator": "--method",
    "missing": "--method",
}
_REFUSED = {
    "<~": "composites (<~)",
    "<": "inequality constraints",
    ">": "inequality constraints",
}
_OPERATORS = {"=~", "~", "~~", "==", ":=", "~*~", "|", *_REFUSED}


class Statement(NamedTuple):
    left: list[str]
    op: str
    right: list[str]
    where: str


def in_script(text: str, source: str) -> tuple[str, bool]:
    """The syntax in `model <- '...'` or else the text, and whether `growth` is what fits it."""
    models = [match for match in _ASSIGNED.finditer(text) if "~" in match[3]]
    if not models:
        return text, False
    if len(models) > 1:
        names = listed(match[1] for match in models)
        raise InputError(f"it holds several models: {names}. Which one? Keep only that.", source)
    [model] = models
    rest = re.sub("#.*", "", text[: model.start()] + text[model.end() :])
    if re.search(r"""['"][^'"\n]*~[^'"\n]*['"]""", rest):
        raise InputError("the script has syntax outside its model. Join the parts.", source)
    calls = _CALL.findall(rest)
    for function, arguments in calls:
        if function not in ("cfa", "sem", "growth"):
            message = (
                f"{function}() is not supported. Write the model for sem(), cfa() or growth()."
            )
            raise InputError(message, source)
        for name in re.findall(r"([\w.]+)\s*=(?!=)", re.sub(r"\([^()]*\)", "", arguments)):
            if not _HARMLESS.fullmatch(name):
                remedy = f"use {_OPTIONS[name]}" if name in _OPTIONS else "say it in the model"
                message = f"the argument {name}= of {function}() is not supported."
                raise InputError(f"{message} Remove it, and {remedy}.", source)
    lines_before = "\n" * text.count("\n", 0, model.start(3))
    return lines_before + model[3], any(function == "growth" for function, _ in calls)


def statements(text: str, source: str) -> Iterator[Statement]:
    found: list[tuple[list[str], str]] = []
    for count, line in enumerate(text.split("\n"), 1):
        tokens = [
            "=~" if token[0] + token[-1] == "=~" else token
            for token in _TOKEN.findall(line)
            if token[0] not in "#!"
        ]
        for words in filter(None, split(tokens, ";")):
            before = found[-1][0] if found else []
            continues = words[0] in _OPERATORS or words[0] in "+-*/"
            if before and (continues or before[-1] in _OPERATORS or before[-1] in "+-*/,("):
                before += words
            else:
                found.append((words, f"{source}, line {count}"))
    for words, where in found:
        at = next((at for at, word in enumerate(words) if word in _OPERATORS), None)
        if at is None and words[1:2] == [":"]:
            raise InputError(f"blocks such as '{words[0]}:' are not supported.", where)
        if at is None:
            raise InputError("expected one of the operators =~, ~ and ~~.", where)
        if words[at] in _REFUSED:
            raise InputError(f"{_REFUSED[words[at]]} are not supported.", where)
        yield Statement(words[:at], words[at], words[at + 1 :], where)


def split(words: list[str], separator: str) -> list[list[str]]:
    """The words between those separators that are outside brackets."""
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += (word == "(") - (word == ")")
        if word == separator and depth <= 0:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts
