"""dagitty's model syntax, as in `dag { a -> {b c}  u [latent] }`."""

import math
import re
from collections.abc import Iterator
from itertools import product

from tetradic.errors import InputError, listed
from tetradic.graph.classes import Kind, allows_latents
from tetradic.graph.mixed import Graph, Origin
from tetradic.graph.validation import unmarked_selection
from tetradic.io.exporting import check_names
from tetradic.running import current

_OPERATORS = {"-->": "->", "---": "--", "<->": "<->", "o-o": "@-@", "o->": "@->", "o--": "@--"}
_CONNECTORS = {operator: c for c, operator in _OPERATORS.items()} | {
    "<-": "<--",
    "<-@": "<-o",
    "--@": "--o",
}
_TYPES = ("dag", "pdag", "mag", "pag", "graph", "digraph")
_CLASSES: dict[str, Kind] = {"pag": "poipg", "mag": "ancestral"}
_ROLES = dict.fromkeys(("latent", "l", "unobserved", "u"), "latent") | {
    "selected": "selected", "s": "selected", "adjusted": "adjusted", "a": "adjusted",
}  # fmt: skip
_NAME = r'"(?:\\"|[^"\n])*+"|[\w.]+'
_TOKEN = re.compile(rf"{_NAME}|[<@]-[>@]|@--|--@|<-|->|--|-[\d.]+|\S")
# dagitty's keywords, and names that every JavaScript object has already.
_UNFIT = re.compile(
    r"[\0-\x1f\x7f]|\\\Z|\A(graph|node|constructor|toString|valueOf|hasOwnProperty|__\w+__|)\Z"
)


def lines(graph: Graph) -> Iterator[str]:
    rule = "it is a reserved word, holds a control character or ends in a backslash"
    check_names(graph, "dagitty", _UNFIT.search, rule)
    if graph.unmarked_selection:
        raise unmarked_selection("dagitty")
    words = {name: '"' + name.replace('"', '\\"') + '"' for name in graph.nodes}
    roles = dict.fromkeys(graph.latents, " [latent]") | dict.fromkeys(graph.selected, " [selected]")
    kind = graph.kind if allows_latents(graph.kind) else graph.apparent_kind
    yield {"poipg": "pag {", "ancestral": "mag {", "pattern": "pdag {"}.get(kind, "dag {")
    yield from (word + roles.get(name, "") for name, word in words.items())
    for a, connector, b in graph.edges:
        value = graph.coefficients.get((a, b)) if connector == "-->" else None
        beta = "" if value is None else f' [beta="{float(value)!r}"]'
        yield f"{words[a]} {_OPERATORS[connector]} {words[b]}{beta}"
    yield "}"


def recognises(head: str) -> bool:
    """A model in braces, or bare statements that start with an edge."""
    first = rf"\s*(({_NAME})|{{[^}}]*}})\s*(->|<-|<->)\s*({_NAME}|{{)"
    if re.search(r"(?m)^[-+\d][-+\d.,; \t]*$", head):  # a table, with an arrow in a name
        return False
    return bool(re.match(r"(?i)\s*(dag|pdag|mag|pag)(\s+\w+)?\s*{", head) or re.match(first, head))


def parse(text: str, source: str) -> Graph:
    try:
        return _Parser(text, source).graph()
    except RecursionError:
        raise InputError("its braces are nested too deeply.", source) from None


class _Parser:
    def __init__(self, text: str, source: str) -> None:
        rows = enumerate(text.split("\n"), 1)
        tokens = [(t, f"{source}, line {n}") for n, row in rows for t in _TOKEN.findall(row)]
        self.tokens = [("", source), *reversed(tokens)]
        self.places: dict[tuple[str, ...], str] = {}
        self.edges: list[tuple[str, str, str]] = []
        self.roles: dict[str, list[str]] = {role: [] for role in _ROLES.values()}
        self.coefficients: dict[tuple[str, str], float] = {}

    @property
    def next(self) -> str:
        return self.tokens[-1][0]

    @property
    def where(self) -> str:
        return self.tokens[-1][1]

    def skip(self, *tokens: str) -> bool:
        found = self.next.lower() in tokens
        if found:
            self.tokens.pop()
        return found

    def expected(self, what: str) -> InputError:
        found = repr(self.next) if self.next else "the end of the file"
        return InputError(f"expected {what}, but found {found}.", self.where)

    def word(self, pattern: str = _NAME) -> str:
        if not re.fullmatch(pattern, self.next):
            raise self.expected("a name")
        token = self.tokens.pop()[0]
        return token[1:-1].replace('\\"', '"') if token[0] == '"' else token

    def graph(self) -> Graph:
        self.skip("strict")
        kind, ahead = None, [token for token, _ in self.tokens[-3:-1]]
        if self.next.lower() in _TYPES and "{" in ahead and ahead[-1] not in _CONNECTORS:
            kind = _CLASSES.get(self.word().lower())
            if self.next != "{":
                self.word()
            nodes = self.block()
        else:
            nodes = self.statements("")
            if not self.edges:
                raise self.expected("an edge, or a model that starts like 'dag {'")
        if self.next:
            raise self.expected("nothing after the model's closing brace")
        if kind and any("o" in c for _, c, _ in self.edges):
            kind = "poipg"
        if adjusted := self.roles["adjusted"]:
            current().warn(f"dagitty marks {listed(adjusted)} as adjusted. For that, use --adjust.")
        return Graph(
            nodes, self.edges, self.roles["latent"], self.coefficients, Origin(self.places),
            kind=kind, selected=self.roles["selected"],
        )  # fmt: skip

    def block(self) -> list[str]:
        """Statements in braces. Returns the variables that they name."""
        if not self.skip("{"):
            raise self.expected("'{'")
        return self.statements("}")

    def statements(self, end: str) -> list[str]:
        names: list[str] = []
        while not (self.skip(end) if end else self.next == end):
            if not self.skip(";", ","):
                names += self.statement()
        return names

    def statement(self) -> list[str]:
        if len(self.tokens) > 1 and self.tokens[-2][0] == "=":  # a setting, such as bb="0,0,1,1"
            self.setting()
            return []
        if self.next in ("graph", "node"):  # how to draw the model
            self.tokens.pop()
            self.settings()
            return []
        first_edge, left = len(self.edges), self.operand()
        names = list(left)
        while self.next in _CONNECTORS:
            operator, where = self.tokens.pop()
            right = self.operand()
            for a, b in product(left, right):
                self.edges.append((a, _CONNECTORS[operator], b))
                self.places[a, b] = self.places[b, a] = where
            names += right
            left = right
        where, settings = self.where, self.settings()
        for key in settings if len(self.edges) == first_edge else ():
            if key.lower() in _ROLES:
                self.roles[_ROLES[key.lower()]] += names
        if "beta" in settings:
            self.set_coefficients(self.edges[first_edge:], settings["beta"], where)
        return names

    def operand(self) -> list[str]:
        if self.next == "{":
            return self.block()
        where, name = self.where, self.word()
        self.places.setdefault((name,), where)
        return [name]

    def settings(self) -> dict[str, str]:
        found = {}
        if self.skip("["):
            while not self.skip("]"):
                key, value = self.setting()
                found[key] = value
                self.skip(",", ";")
        return found

    def setting(self) -> tuple[str, str]:
        key = self.word()
        return key, self.word(rf"{_NAME}|-[\d.]+") if self.skip("=") else ""

    def set_coefficients(self, edges: list[tuple[str, str, str]], text: str, where: str) -> None:
        try:
            value = float(text)
        except ValueError:
            return  # a parameter's name
        if not math.isfinite(value):
            raise InputError(f"the coefficient {text} is not a finite number.", where)
        for a, connector, b in edges:
            if connector in ("-->", "<--"):
                self.coefficients[(a, b) if connector == "-->" else (b, a)] = value
