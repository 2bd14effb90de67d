"""The Bayesian Interchange Format: `variable` and `probability` blocks.

Names and states are written as the plain words that pyAgrum and bnlearn both take. Where that
changes one, a property holds the original, percent-encoded: `name`, and `labels` for states that
are text or `numbers` for those that are not.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from urllib import parse

import attrs

from tetradic.data.table import Level
from tetradic.errors import InputError, listed
from tetradic.inputs import Inputs
from tetradic.io.text import read_text
from tetradic.models.bayes import BayesNetwork, as_levels
from tetradic.running import current
from tetradic_plugins.tetrad_formats.networks import NetworkDraft
from tetradic_plugins.tetrad_formats.words import Quoted, number, unquote

_MARKS = frozenset("{}()[],;|")
_BOUND = r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|[Ii]nf)"
_INTERVAL = rf"\({_BOUND}, ?{_BOUND}\]|\[{_BOUND}, ?{_BOUND}[\])]"  # as cut() labels its bins
_TOKEN = re.compile(
    r'(\n)|(//.*|/\*(?s:.*?)(?:\*/|\Z))|"((?:[^"\n]|"")*)"'
    rf'|({_INTERVAL}|[{{}}()\[\],;|"]|[^\s{{}}()\[\],;|"]+)'
)
_KEYWORDS = "network|variable|probability|property|type|discrete|default|table"
_NAME = re.compile(rf"(?!({_KEYWORDS})\Z)[A-Za-z_]\w*", re.ASCII)
_STATE = re.compile(rf"(?!({_KEYWORDS})\Z)[A-Za-z_][\w.-]*|-?\d+", re.ASCII)

Properties = Mapping[str, Mapping[str, str]]


class _Tokens:
    """A file's words and punctuation, taken in turn."""

    def __init__(self, text: str, source: str) -> None:
        self._source, self._at, line = source, 0, 1
        self._tokens: list[tuple[str, int, bool]] = []  # with its line, and if a space precedes it
        for piece in _TOKEN.finditer(text):
            if piece[1] or piece[2]:
                line += piece[0].count("\n")
            else:
                spaced = text[piece.start() - 1].isspace()
                self._tokens.append((piece[4] or Quoted(unquote(piece[3])), line, spaced))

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

    def states(self, end: str) -> list[str]:
        """Like `until`, where brackets may be part of a word, as in `(0_18]`.

        A row's states end at the last `)` before its `;`.
        """
        start = self._at
        self.until(";" if end == ")" else end, ",()[]")
        run = self._tokens[start : self._at]
        ends = [i for i, (token, _, _) in enumerate(run) if token == end and _is_mark(token)]
        if not ends:
            raise InputError(f"expected '{end}', but found ';'.", self.where)
        self._at = start + ends[-1] + 1
        words: list[str] = []
        for token, _, spaced in run[: ends[-1]]:
            if words and not spaced and all(map(_is_piece, (words[-1], token))):
                words[-1] += token
            else:
                words.append(token)
        return words

    def numbers(self) -> list[float]:
        where = self.where
        return [number(token, where) for token in self.until(";") if token != ","]


def _is_mark(token: str) -> bool:
    return token in _MARKS and not isinstance(token, Quoted)


def _is_piece(token: str) -> bool:
    return token != "," and not isinstance(token, Quoted)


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
    properties: dict[str, dict[str, str]] = {}
    while tokens:
        block = tokens.expect("network", "variable", "probability")
        if block == "network":
            tokens.until("}", None)
        elif block == "variable":
            properties |= _read_variable(tokens, draft)
        else:
            _read_probability(tokens, draft)
    latents = [name for name, own in properties.items() if own.get("latent") == "true"]
    return Inputs(model=_restored(draft.finish(str(path), latents), properties))


def _read_variable(tokens: _Tokens, draft: NetworkDraft) -> dict[str, dict[str, str]]:
    """Declare it, and give its properties under its name."""
    name, properties = " ".join(tokens.until("{", "")), {}
    while (entry := tokens.expect("type", "property", "}")) != "}":
        if entry == "property":
            key, _, value = "".join(tokens.until(";", None)).partition("=")
            properties[key] = value
            continue
        tokens.expect("discrete")
        tokens.expect("[")
        count, where = "".join(tokens.until("]")), tokens.where
        tokens.expect("{")
        draft.declare(name, count, _items(tokens.states("}"), 1 if count == "1" else None), where)
        tokens.expect(";")
    if name not in draft.levels:
        raise InputError(f"'{name}' has no line 'type discrete'.", tokens.where)
    return {name: properties}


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
            values = _items(tokens.states(")"), len(parents))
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
    network, properties = _plainly(network)
    names = network.names
    yield from ("network unknown {", "}")
    for name, levels in zip(names, network.levels, strict=True):
        yield f"variable {name} {{"
        yield f"  type discrete [ {len(levels)} ] {{ {', '.join(map(str, levels))} }};"
        if name in network.latents:
            yield '  property latent = "true";'
        yield from (f'  property {key} = "{value}";' for key, value in properties[name].items())
        yield "}"
    for v, parents in enumerate(network.parents):
        condition = " | " + ", ".join(names[u] for u in parents) if parents else ""
        yield f"probability ( {names[v]}{condition} ) {{"
        for given, p in network.rows(v):
            start = f"({', '.join(map(str, given))})" if parents else "table"
            yield f"  {start} {', '.join(map(repr, p))};"
        yield "}"


def _plainly(network: BayesNetwork) -> tuple[BayesNetwork, Properties]:
    """The network in plain words, and the properties that restore it."""
    names, levels, properties = _words(network.names, _NAME), [], {}
    for name, word, own in zip(network.names, names, network.levels, strict=True):
        levels.append(as_levels(_words(own, _STATE)))
        properties[word] = {} if word == name else {"name": parse.quote(name, "")}
        if list(map(repr, levels[-1])) != list(map(repr, own)):
            key = "labels" if any(isinstance(x, str | bool) for x in own) else "numbers"
            properties[word][key] = " ".join(parse.quote(str(level), "") for level in own)
    if changed := [
        name for name, word in zip(network.names, names, strict=True) if properties[word]
    ]:
        current().warn(
            f"BIF takes only plain words, so other programs will see changed names or states for "
            f"{listed(changed)}. They read back here as they were."
        )
    return _renamed(network, names, levels), properties


def _restored(network: BayesNetwork, properties: Properties) -> BayesNetwork:
    """The reverse. A property that does not fit the words beside it is another program's."""
    names = [parse.unquote(properties[word].get("name", word)) for word in network.names]
    if len(set(names)) < len(names) or _words(names, _NAME) != list(network.names):
        names = list(network.names)
    levels = []
    for word, plain in zip(network.names, network.levels, strict=True):
        own = properties[word]
        texts = [parse.unquote(x) for x in own.get("labels", own.get("numbers", "")).split(" ")]
        fits = own.keys() & {"labels", "numbers"} and len(set(texts)) == len(texts)
        if fits and _words(texts, _STATE) == list(map(str, plain)):
            plain = tuple(texts) if "labels" in own else as_levels(texts)
        levels.append(plain)
    return _renamed(network, names, levels)


def _renamed(
    network: BayesNetwork, names: Sequence[str], levels: Sequence[tuple[Level, ...]]
) -> BayesNetwork:
    new = dict(zip(network.names, names, strict=True))
    latents = tuple(new[name] for name in network.latents)
    return attrs.evolve(network, names=tuple(names), levels=tuple(levels), latents=latents)


def _words(items: Sequence[Level], plain: re.Pattern[str]) -> list[str]:
    """Distinct words: each item's own text, if that is plain."""
    taken, words = set(filter(plain.fullmatch, map(str, items))), []
    for word in map(str, items):
        if not plain.fullmatch(word):
            stem = re.sub(r"\W", "_", word, flags=re.ASCII)
            word = stem = stem if _NAME.fullmatch(stem) else f"_{stem}"
            number = 1
            while word in taken:
                word = f"{stem}_{(number := number + 1)}"
            taken.add(word)
        words.append(word)
    return words
