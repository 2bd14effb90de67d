"""The result of cequiv, and its text."""

import attrs

from tetradic.commands.request import graph_of
from tetradic.errors import InputError, listed
from tetradic.graph.equivalence.classes import equivalence_class, member, poipg_of
from tetradic.graph.equivalence.cyclic import difference
from tetradic.graph.equivalence.members import has_latents
from tetradic.graph.mixed import Graph
from tetradic.inputs import Source
from tetradic.results import Result


@attrs.frozen(kw_only=True, eq=False, repr=False)
class CequivResult(Result):
    equivalent: bool
    difference: str | None

    def __bool__(self) -> bool:
        return self.equivalent

    def __str__(self) -> str:
        if self.equivalent:
            return "The graphs are equivalent: they imply the same independencies."
        return f"The graphs are not equivalent.\n{self.difference}"


def solve(sources: list[Source]) -> CequivResult:
    if len(sources) != 2:
        raise InputError(f"cequiv compares two graphs, not {len(sources)}. Give two graph files.")
    found = _difference(*(member(graph_of(source)) for source in sources))
    return CequivResult(equivalent=not found, difference=found or None)


def _difference(first: Graph, second: Graph) -> str:
    if strays := sorted(set(first.measured) ^ set(second.measured)):
        raise InputError(
            f"only one of the graphs has {listed(strays)} among its measured variables. Give both "
            "the same ones; a name alone on a line adds a variable."
        )
    if not (has_latents(first) or has_latents(second)):
        acyclic = first.apparent_kind == second.apparent_kind == "dag"
        same = acyclic and equivalence_class(first) == equivalence_class(second)
        return "" if same else difference(first, second)
    if "cyclic" in (first.kind, second.kind):
        raise InputError(
            "graphs with cycles can be compared only if neither has latents or double-headed "
            "edges. Remove those; if a name with a capital is no latent, put it in quotes."
        )
    one, other = (poipg_of(Graph(first.measured, g.edges, g.latents)) for g in (first, second))
    ours, theirs = ({frozenset((e.a, e.b)): e for e in g.edges} for g in (one, other))
    for pair in sorted(
        ours.keys() | theirs.keys(), key=lambda p: (p in ours and p in theirs, *sorted(p))
    ):
        if ours.get(pair) != theirs.get(pair):
            a, b = (edges.get(pair, "no edge there") for edges in (ours, theirs))
            return f"The POIPG of the first has {a}, where that of the second has {b}."
    return ""
