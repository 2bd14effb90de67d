"""The Bayesian Interchange Format: `variable` and `probability` blocks."""

import math
import re
from collections.abc import Iterator
from itertools import product
from pathlib import Path

from tetradic.errors import InputError
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic.models.bayes import BayesNetwork
from tetradic_plugins.tetrad_formats.networks import NetworkDraft, level_word
from tetradic_plugins.tetrad_formats.words import Quoted, number, quote, unquote

_MARKS = frozenset("{}()[],;|")
_TOKEN = re.compile(
    r'(\n)|(//.*|/\*(?s:.*?)(?:\*/|\Z))|"((?:[^"\n]|"")*)"|([{}()\[\],;|"]|[^\s{}()\[\],;|"]+)'
)


class _Tokens:
    """A file's words and punctuation, taken in turn."""

    def __init__(self, text: str, source: str) -> None:
        self._source, self._at, line = source, 0, 1
        self._tokens: list[tuple[str, int]] = []
        for piece in _TOKEN.finditer(text):
            if piece[1] or piece[2]:
                line += piece[0].count("\n")
            else:
                self._tokens.append((piece[4] or Quoted(unquote(piece[3])), line))

    def __bool__(self) -> bool:
        return self._at < len(self._tokens)

    @property
    def where(self) -> str:
        """The place of the token last taken."""
        return f"{self._source}, line {self._tokens[self._at - 1][1]}"

    def take(self) -> str:
        if not self:
            raise InputError("the file ends inside a block. It may have been cut off.", self.where)
        self._at += 1
        return self._tokens[self._at - 1][0]

    def expect(self, *choices: str) -> str:
        if (token := self.take()).lower() not in choices:
            wanted = " or ".join(f"'{choice}'" for choice in choices)
            raise InputError(f"expected {wanted}, but found '{token}'.", self.where)
        return token.lower()

    def until(self, end: str, allowed: str | None = ",") -> list[str]:
        """The tokens before a mark. Of other marks, only the allowed ones may come first."""
        tokens = []
        while (token := self.take()) != end or isinstance(token, Quoted):
            if allowed is not None and _is_mark(token) and token not in allowed:
                raise InputError(f"expected '{end}', but found '{token}'.", self.where)
            tokens.append(token)
        return tokens

    def numbers(self) -> list[float]:
        where = self.where
        return [number(token, where) for token in self.until(";") if token != ","]


def _is_mark(token: str) -> bool:
    return token in _MARKS and not isinstance(token, Quoted)


def _items(tokens: list[str], count: int | None = None) -> list[str]:
    """The members of a list. Where commas part them, or there is just one, they may hold spaces."""
    groups: list[list[str]] = [[]]
    for token in tokens:
        if _is_mark(token):
            groups.append([])
        else:
            groups[-1].append(token)
    if len(groups) == 1 and count != 1:
        return tokens
    return [group[0] if len(group) == 1 else " ".join(group) for group in groups if group]


def read(path: Path) -> Inputs:
    tokens, draft = _Tokens(read_text(path), str(path)), NetworkDraft()
    latents: list[str] = []
    while tokens:
        block = tokens.expect("network", "variable", "probability")
        if block == "network":
            tokens.until("}", None)
        elif block == "variable":
            _read_variable(tokens, draft, latents)
        else:
            _read_probability(tokens, draft)
    return Inputs(model=draft.finish(str(path), latents))


def _read_variable(tokens: _Tokens, draft: NetworkDraft, latents: list[str]) -> None:
    name = " ".join(tokens.until("{", ""))
    while (entry := tokens.expect("type", "property", "}")) != "}":
        if entry == "property":
            if "".join(tokens.until(";", None)) == "latent=true":
                latents.append(name)
            continue
        tokens.expect("discrete")
        tokens.expect("[")
        count, where = "".join(tokens.until("]")), tokens.where
        tokens.expect("{")
        draft.declare(name, count, _items(tokens.until("}"), 1 if count == "1" else None), where)
        tokens.expect(";")
    if name not in draft.levels:
        raise InputError(f"'{name}' has no line 'type discrete'.", tokens.where)


def _read_probability(tokens: _Tokens, draft: NetworkDraft) -> None:
    tokens.expect("(")
    family = tokens.until(")", ",|")
    name, *parents = _items(family, 1 if " ".join(family) in draft.levels else None) or [""]
    if len(parents) == 1 and parents[0] not in draft.levels and " " in parents[0]:
        parents = family[2:]
    shape, default = draft.begin(name, parents, tokens.where), None
    tokens.expect("{")
    while (entry := tokens.expect("(", "table", "default", "property", "}")) != "}":
        where = tokens.where
        if entry == "(":
            values = _items(tokens.until(")"), len(parents))
            if len(values) != len(parents):
                raise InputError(f"a row of '{name}' needs a value for each parent.", where)
            given = tuple(draft.code(*pair, where) for pair in zip(parents, values, strict=True))
            draft.fill(name, given, tokens.numbers(), where)
        elif entry == "table":  # the variable's own value changes slowest
            p, rows = tokens.numbers(), math.prod(shape[:-1])
            if len(p) != math.prod(shape):
                needed = math.prod(shape)
                raise InputError(f"'{name}' needs {needed} probabilities, not {len(p)}.", where)
            for row, given in enumerate(product(*map(range, shape[:-1]))):
                draft.fill(name, given, p[row::rows], where)
        elif entry == "default":
            default = tokens.numbers(), where
        else:
            tokens.until(";", None)
    if default:
        draft.fill(name, None, *default)


def lines(network: BayesNetwork) -> Iterator[str]:
    names = [quote(name) for name in network.names]
    yield from ("network unknown {", "}")
    for name, word, levels in zip(network.names, names, network.levels, strict=True):
        yield f"variable {word} {{"
        yield f"  type discrete [ {len(levels)} ] {{ {', '.join(map(level_word, levels))} }};"
        if name in network.latents:
            yield '  property latent = "true";'
        yield "}"
    for v, parents in enumerate(network.parents):
        condition = " | " + ", ".join(names[u] for u in parents) if parents else ""
        yield f"probability ( {names[v]}{condition} ) {{"
        for given, p in network.rows(v):
            start = f"({', '.join(map(level_word, given))})" if parents else "table"
            yield f"  {start} {', '.join(map(repr, p))};"
        yield "}"
