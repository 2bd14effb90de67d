"""/bayesnetwork: `name count values...`, then each variable's parents and rows of `p(x=v)= 0.5`.

Line breaks may fall anywhere. A /graph is needed only for latents and notes on edges.
"""

import re
from collections.abc import Iterator

import attrs

from tetradic.errors import InputError
from tetradic.graph.mixed import Graph
from tetradic.inputs import Inputs
from tetradic.models.bayes import BayesNetwork
from tetradic_plugins.tetrad_formats.networks import NetworkDraft, level_word
from tetradic_plugins.tetrad_formats.sections import graph as graph_section
from tetradic_plugins.tetrad_formats.words import Line, Quoted, Section, number, quote

_HEADING = ("Number of Values of", "Variable Categories Categories")
_DISTRIBUTION = "The Probability Distribution"
_PIECE = re.compile(r"[()=:]|[^()=:]+")
_RULE = re.compile(r"-{3,}")


class _Words:
    """The section's words, with `(`, `)`, `=` and `:` set apart."""

    def __init__(self, section: Section) -> None:
        self._words = [
            (piece, where)
            for words, where in section.lines
            for word in words
            if isinstance(word, Quoted) or not _RULE.fullmatch(word)
            for piece in ([word] if isinstance(word, Quoted) else _PIECE.findall(word))
        ]
        self._at = 0

    def __bool__(self) -> bool:
        return self._at < len(self._words)

    @property
    def where(self) -> str:
        """The place of the next word."""
        return self._words[min(self._at, len(self._words) - 1)][1]

    def at(self, pattern: str) -> bool:
        """Whether these words come next. `_` stands for any."""
        wanted = pattern.lower().split()
        ahead = self._words[self._at : self._at + len(wanted)]
        return len(ahead) == len(wanted) and all(
            part == "_" or (word.lower() == part and not isinstance(word, Quoted))
            for (word, _), part in zip(ahead, wanted, strict=True)
        )

    def take(self, pattern: str = "_") -> list[str]:
        """Pass these words, and return those that `_` stands for."""
        parts = pattern.split()
        ahead = [word for word, _ in self._words[self._at : self._at + len(parts)]]
        if not self.at(pattern):
            wanted, found = pattern.replace("_", "..."), " ".join(ahead)
            raise InputError(f"expected '{wanted}', but found '{found}'.", self.where)
        self._at += len(parts)
        return [word for word, part in zip(ahead, parts, strict=True) if part == "_"]

    def skip(self, pattern: str) -> None:
        if self.at(pattern):
            self.take(pattern)

    def at_table(self) -> bool:
        return not self or self.at("_ Parents :") or self.at(_DISTRIBUTION)

    def at_row(self) -> bool:
        return self.at("when _ =") or self.at("p (")

    def at_declaration(self) -> bool:
        """Whether a line of a name, a count and that many values comes next."""
        end = self._at
        while end < len(self._words) and self._words[end][1] == self.where:
            end += 1
        line = [word for word, _ in self._words[self._at : end]]
        return len(line) > 2 and line[1] == str(len(line) - 2) and not line[0].isdecimal()


def read(section: Section) -> Inputs:
    words, draft, declared = _Words(section), NetworkDraft(), []
    words.skip(" ".join(_HEADING))
    while not words.at_table():
        declared.append(_read_declaration(words, draft))
    words.skip(_DISTRIBUTION)
    while words:
        _read_table(words, draft)
    graph = section.graph or graph_section.read(section._replace(lines=declared)).graph
    assert graph is not None
    network = draft.finish(section.where, graph.latents, graph.origin.presumed)
    if section.graph is not None:
        _check_agreement(graph, network, section.where)
    return Inputs(model=attrs.evolve(network, notes=graph.notes) if graph.notes else network)


def _read_declaration(words: _Words, draft: NetworkDraft) -> Line:
    where = last = words.where
    name, count = words.take("_ _")
    if not count.isdecimal() or len(count) > 9:
        message = f"expected a variable and its number of categories, but found '{name} {count}'."
        raise InputError(message, where)
    wanted, values = int(count), list[str]()
    while not words.at_table() and (
        words.where == last or (len(values) < wanted and not words.at_declaration())
    ):
        last = words.where
        values += words.take()
    draft.declare(name, count, values, where)
    return Line([name], where)


def _read_table(words: _Words, draft: NetworkDraft) -> None:
    where, parents = words.where, []
    (name,) = words.take("_ Parents :")
    while not (words.at_table() or words.at_row()):
        parents += words.take()
    size = draft.begin(name, parents, where)[-1]
    while not words.at_table():
        where, given = words.where, {}
        if words.at("when"):
            words.take("when")
        while words.at("_ ="):
            place, (parent, value) = words.where, words.take("_ = _")
            if parent not in parents or parent in given:
                raise InputError(f"'{parent}' is given twice, or is no parent of {name}.", place)
            given[parent] = draft.code(parent, value, place)
        if len(given) < len(parents):
            raise InputError(f"a row of '{name}' needs 'when' and a value for each parent.", where)
        where, p = words.where, dict[int, float]()
        while not p or words.at("p ("):
            place, (variable, value, probability) = words.where, words.take("p ( _ = _ ) = _")
            if variable != name:
                raise InputError(f"p({variable}=...) stands in the table of '{name}'.", place)
            if (code := draft.code(name, value, place)) in p:
                raise InputError(f"p({name}={value}) is given twice in one row.", place)
            p[code] = number(probability, place)
        row = [p[code] for code in range(size) if code in p]
        draft.fill(name, tuple(given[parent] for parent in parents), row, where)


def _check_agreement(graph: Graph, network: BayesNetwork, where: str) -> None:
    for name in graph.nodes:
        if name not in network.names:
            raise InputError(f"'{name}' is in /graph, and is not declared here.", where)
    if graph.edges and (odd := sorted(set(graph.edges) ^ set(network.graph.edges))):
        raise InputError(f"/graph and the parents disagree about {odd[0]}. Correct one.", where)


def lines(network: BayesNetwork) -> Iterator[str]:
    if network.latents or network.notes:
        yield from (*graph_section.lines(network.graph), "")
    # Where capitals would mark latents, /graph quotes the names, and so does this.
    _, *names = graph_section.lines(Graph(network.names))
    yield from ("/bayesnetwork", *_HEADING)
    for name, levels in zip(names, network.levels, strict=True):
        yield f"{name} {len(levels)} {' '.join(map(level_word, levels))}"
    yield _DISTRIBUTION
    for v, name in enumerate(map(quote, network.names)):
        parents = [quote(network.names[u]) for u in network.parents[v]]
        yield from ("-" * 28, " ".join([name, "Parents:", *parents]))
        labels = [_enclosed(_equation(name, level_word(level))) for level in network.levels[v]]
        for given, p in network.rows(v):
            if parents:
                yield " ".join(["when", *map(_equation, parents, map(level_word, given))])
            yield "  ".join(f"{label}= {value!r}" for label, value in zip(labels, p, strict=True))


def _equation(name: str, value: str) -> str:
    """A quoted word must stand by itself."""
    return f"{name} = {value}" if '"' in name + value else f"{name}={value}"


def _enclosed(equation: str) -> str:
    return f"p( {equation} )" if '"' in equation else f"p({equation})"
