"""Says in plain words why a pair is or is not adjacent, and what gave each mark."""

from collections.abc import Iterator
from itertools import combinations

import attrs
import numpy as np

from tetradic.arrays import Ints
from tetradic.commands.build.evidence import Weighing
from tetradic.constraints.adjacency import Skeleton
from tetradic.constraints.finding import Finding
from tetradic.errors import InputError, listed
from tetradic.graph.classes import CLASSES, allows_latents
from tetradic.graph.equivalence.classes import member
from tetradic.graph.equivalence.cpdag import closed_pattern, known_heads
from tetradic.graph.mixed import ARROW, CIRCLE, CONNECTORS, TAIL, Edge, Graph
from tetradic.graph.orientation import Draft
from tetradic.graph.triples import unshielded_triples
from tetradic.interfaces import Score
from tetradic.problem import Problem

_MOST_NEIGHBOURS, _MOST_GIVEN = 12, 4
_MARKS = {ARROW: "arrowhead", TAIL: "tail", CIRCLE: "circle"}


@attrs.frozen
class Explanation:
    x: str
    y: str
    edge: Edge | None
    adjacency: str
    """Why the pair is or is not adjacent."""
    marks: tuple[str, ...]
    """Why the edge has its marks."""

    def __str__(self) -> str:
        title = str(self.edge or f"No edge between {self.x} and {self.y}")
        return "\n  ".join([f"{title}:", self.adjacency, *self.marks])


def explain(problem: Problem, finding: Finding, weighing: Weighing, x: str, y: str) -> Explanation:
    graph, latents = finding.graph, allows_latents(finding.graph.kind)
    pair = graph.number(x), graph.number(y)
    if x == y:
        raise InputError("name two different variables to explain.")
    rows = np.flatnonzero((np.sort(graph.pairs) == sorted(pair)).all(axis=1))
    if not len(rows):
        return Explanation(x, y, None, _why_apart(problem, finding, weighing, *pair), ())
    edge, (a, b) = graph.edges[rows[0]], graph.pairs[rows[0]].tolist()
    by_end = latents or graph.kind == "cyclic-pag"
    marks = list((_poipg_marks if by_end else _pattern_marks)(problem, finding, edge, a, b))
    if edge in finding.contested:
        marks.append("It is contested: other tests speak against this, but they weigh less.")
    return Explanation(x, y, edge, _why_adjacent(problem, finding, a, b), tuple(marks))


def _why_apart(problem: Problem, finding: Finding, weighing: Weighing, x: int, y: int) -> str:
    latents = allows_latents(finding.graph.kind)
    known, names = problem.knowledge, problem.names
    if known.forbidden[x, y] and known.forbidden[y, x] and (known.no_common[x, y] or not latents):
        places = dict.fromkeys(known.cite(names[a], names[b]) for a, b in ((x, y), (y, x)))
        return f"The knowledge forbids both directions ({'; '.join(places)})."
    test = weighing.test
    if test and np.isnan(test.association(np.array([[x, y]], np.int32))[1][0]):
        return "They share too few rows to be tested, so there may be one."
    if finding.skeleton:
        given, p = _separation(finding.skeleton, x, y)
        if p > problem.alpha:
            return f"They test independent{_given(names, given)} ({_against(p, problem)})."
    if Score not in problem.parts:
        return "The search left the edge out, though no test on record separates them."
    if latents or (gain := _gain_from_adding(problem, finding, x, y)) is None:
        return "The best-scoring graph that was found has no such edge."
    return f"Adding the edge would change the score by {gain:+.2f} at best."


def _why_adjacent(problem: Problem, finding: Finding, a: int, b: int) -> str:
    names = problem.names
    for cause, effect in ((a, b), (b, a)):
        if problem.knowledge.required[cause, effect]:
            place = problem.knowledge.cite(names[cause], names[effect])
            return f"The knowledge requires the edge ({place})."
    if finding.skeleton:
        given, p = _closest_call(finding.skeleton, a, b)
        closest = f"{_given(names, given) or ' with nothing given'} ({_against(p, problem)})"
        if p > problem.alpha:
            return f"The search did not remove the edge, though they test independent{closest}."
        return f"No set that was tried makes them independent. The closest call is{closest}."
    if Score not in problem.parts or allows_latents(finding.graph.kind):
        return "The search kept the edge, and left no record of why."
    parents, score = _dag(finding).lists.parents, finding.score or problem.score
    cause, effect = (a, b) if a in parents[b] else (b, a)
    rest = [v for v in parents[effect] if v != cause]
    loss = score(effect, rest) - score(effect, list(parents[effect]))
    return f"Removing the edge would change the score by {loss:+.2f}."


def _given(names: tuple[str, ...], given: list[int]) -> str:
    return f" given {listed(names[z] for z in sorted(given))}" if given else ""


def _against(p: float, problem: Problem) -> str:
    return f"p {'< 1e-300' if p < 1e-300 else f'= {p:.3g}'}, alpha = {problem.alpha:.3g}"


def _separation(skeleton: Skeleton, x: int, y: int) -> tuple[list[int], float]:
    """The set that removed an edge, and its p."""
    pair = np.array([[x, y]], np.int32)
    for _, queries, p in skeleton.separations_of(pair):
        if len(p):
            return queries[0, 2:].tolist(), float(p[0])
    return [], float(skeleton.problem.test(pair)[0])


def _closest_call(skeleton: Skeleton, x: int, y: int) -> tuple[list[int], float]:
    [(_, (starts, members))] = skeleton.pooled(np.array([[x, y]]))
    pools = [
        [z for z in members[starts[v] : starts[v + 1]].tolist() if z not in (x, y)] for v in (x, y)
    ]
    best: tuple[list[int], float] = [], -1.0
    for size in range(min(skeleton.depth, _MOST_GIVEN) + 1):
        sets = [given for pool in pools for given in combinations(pool[:_MOST_NEIGHBOURS], size)]
        if sets:
            queries: Ints = np.array([(x, y, *given) for given in sets], np.int32)
            p = skeleton.problem.test(queries)
            if p.max() > best[1]:
                best = list(sets[p.argmax()]), float(p.max())
    return best


def _dag(finding: Finding) -> Graph:
    return finding.dag or member(finding.graph)


def _gain_from_adding(problem: Problem, finding: Finding, x: int, y: int) -> float | None:
    dag, names, score = _dag(finding), problem.names, finding.score or problem.score
    gains = [
        score(b, [*dag.lists.parents[b], a]) - score(b, [*dag.lists.parents[b]])
        for a, b in ((x, y), (y, x))
        if not problem.knowledge.forbidden[a, b] and names[a] not in dag.descendants(names[b])
    ]
    return max(gains, default=None)


def _poipg_marks(_: Problem, finding: Finding, edge: Edge, a: int, b: int) -> Iterator[str]:
    for end, name, mark in zip(
        ((b, a), (a, b)), edge[::2], CONNECTORS[edge.connector], strict=True
    ):
        why = "nothing decides it" if mark == CIRCLE else finding.reasons.get(end, "the search")
        yield f"The {_MARKS[mark]} at {name}: {why}."


def _pattern_marks(problem: Problem, finding: Finding, edge: Edge, a: int, b: int) -> Iterator[str]:
    graph, known, names = finding.graph, problem.knowledge, problem.names
    if edge.connector == "---":
        yield "No collider, rule or knowledge directs it: DAGs with either direction fit alike."
        return
    at = Draft.of(graph, latents=False).at
    for other, head in [(a, b), (b, a)] if edge.connector == "<->" else [(a, b)]:
        flanks = [
            c for c, mark in at[head].items() if mark == ARROW and c not in (other, *at[other])
        ]
        if known.required[other, head]:
            why = f"the knowledge requires it ({known.cite(names[other], names[head])})"
        elif known.forbidden[head, other]:
            why = f"the knowledge forbids the other way ({known.cite(names[head], names[other])})"
        elif graph.directed_by(edge.a, edge.b) == "shape" and finding.dag:
            why = "shape. Curves or non-normal noise fit this direction, or one that implies it"
        elif not CLASSES[graph.kind].equivalence or frozenset(edge[::2]) in graph.reasons:
            why = graph.directed_by(edge.a, edge.b) or "the search"
        elif flanks:
            why = f"{names[other]} --> {names[head]} <-- {names[flanks[0]]} is a collider"
            if finding.skeleton and edge not in finding.contested:
                given, p = _separation(finding.skeleton, other, flanks[0])
                if p > problem.alpha and head not in given:
                    why += f", as its ends test independent{_given(names, given)} (p = {p:.3g})"
        else:
            why = _rules(graph, problem).get((other, head), "the search")
        yield f"The arrowhead at {names[head]}: {why}."


def _rules(graph: Graph, problem: Problem) -> dict[tuple[int, int], str]:
    """The rule behind each arrowhead that follows from the colliders and the knowledge."""
    size, pairs = len(graph.nodes), graph.pairs
    triples, known = unshielded_triples(size, pairs), known_heads(pairs, problem.knowledge)
    draft = closed_pattern(size, pairs, triples, graph.marks == ARROW, known)
    return draft.explained(graph.nodes, np.arange(size))
