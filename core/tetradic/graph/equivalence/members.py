"""An equivalence class narrowed by knowledge, and the enumeration of a pattern's DAGs."""

from collections.abc import Iterator

import numpy as np

from tetradic.errors import InputError
from tetradic.graph.classes import allows_latents
from tetradic.graph.equivalence.classes import equivalence_class, member
from tetradic.graph.equivalence.cpdag import known_heads
from tetradic.graph.equivalence.mag import AncestralDraft
from tetradic.graph.equivalence.pag import complete_rules
from tetradic.graph.equivalence.pag_knowledge import LatentKnowledge
from tetradic.graph.knowledge import Background
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.mixed import Edge, Graph
from tetradic.graph.orientation import MEEK, Draft, Rule, apply_rules, in_time
from tetradic.graph.traversal import bits_of, nodes_in
from tetradic.running import current

NO_KNOWLEDGE = (
    "knowledge of causes settles no mark in a selected sample, where a tail may point to the "
    "selection. Leave out the knowledge, and any lags."
)
_NO_MEMBER = "no equivalent graph obeys the knowledge"


def has_latents(graph: Graph) -> bool:
    """Whether its class is a POIPG rather than a pattern."""
    hidden = bool(graph.latents or graph.selected) and graph.kind != "pattern"
    return hidden or allows_latents(graph.kind) or bool((graph.marks[:, 0] == ARROW).any())


def pattern_under(graph: Graph, knowledge: Background) -> Draft:
    """What the DAGs share that are equivalent to a DAG, or in a pattern, and obey the knowledge."""
    pattern, names = equivalence_class(graph), graph.nodes
    member(pattern)
    draft = Draft.of(pattern, latents=False)
    apply_rules(draft, rules := in_time(MEEK))
    _refuse_missing_edges(draft, knowledge, names)
    heads = known_heads(pattern.pairs, knowledge)
    for a, b in pattern.pairs[heads.all(axis=1)].tolist():
        places = (knowledge.cite(names[x], names[y]) for x, y in ((a, b), (b, a)))
        raise InputError(
            f"{_NO_MEMBER}, since each has an edge between '{names[a]}' and '{names[b]}', and it "
            "allows neither direction. Change one of them.",
            " and ".join(dict.fromkeys(filter(None, places))),
        )
    for a, b in np.vstack([pattern.pairs[heads[:, 1]], pattern.pairs[heads[:, 0], ::-1]]).tolist():
        if draft.at[b][a] == TAIL:
            cause, effect = (a, b) if knowledge.required[a, b] else (b, a)
            raise InputError(
                f"{_NO_MEMBER}, since the graph and the rest of it imply {names[b]} --> "
                f"{names[a]}. Change one of them.",
                knowledge.cite(names[cause], names[effect]),
            )
        if draft.at[b][a] == CIRCLE:
            direct(draft, a, b, rules)
    return draft


def poipg_under(graph: Graph, knowledge: Background) -> Graph:
    """The POIPG, with what follows from knowledge about its measured variables."""
    poipg = equivalence_class(graph)
    if knowledge.empty:
        return poipg
    if poipg.selection:
        raise InputError(NO_KNOWLEDGE)
    names, pairs, separation = poipg.nodes, poipg.pairs, poipg.separation
    draft = AncestralDraft.of(poipg, latents=True)
    _refuse_missing_edges(draft, knowledge, names)
    known = LatentKnowledge(knowledge, np.arange(len(names)), pairs)
    rules = complete_rules(lambda x, y, z: y not in (separation.separator([x], [z]) or ()))
    if not known.refine(draft, list(_unshielded(draft)), in_time(rules)):
        raise InputError(f"{_NO_MEMBER}. Change the graph or the knowledge.")
    known.withhold(draft)
    return draft.to_graph(names, latents=poipg.latents)


def _unshielded(draft: Draft) -> Iterator[list[int]]:
    """Each x - y - z with x < z and no edge between those. A clique costs only its edges."""
    near = [bits_of(ends) for ends in draft.at]
    for y, ends in enumerate(draft.at):
        if len(ends) > 100:
            current().check_time()
        for x in ends:
            yield from ([x, y, z] for z in nodes_in((near[y] & ~near[x]) >> x + 1 << x + 1))


def _refuse_missing_edges(draft: Draft, knowledge: Background, names: tuple[str, ...]) -> None:
    for a, b in () if knowledge.empty else np.argwhere(knowledge.required).tolist():
        if b not in draft.at[a]:
            raise InputError(
                f"{_NO_MEMBER}, since none has an edge between '{names[a]}' and '{names[b]}'. "
                "Add that edge, or do not require it.",
                knowledge.cite(names[a], names[b]),
            )


def direct(pattern: Draft, cause: int, effect: int, rules: tuple[Rule, ...] = MEEK) -> None:
    """Direct an open edge, and all that follows. Either way leaves a DAG in the pattern."""
    pattern.put(cause, effect, ARROW, ("a choice",))
    apply_rules(pattern, rules, near=(cause, effect))


def dags_in(pattern: Graph) -> Iterator[Graph]:
    """Every DAG of a pattern that is closed under Meek's rules, lazily."""
    draft = Draft.of(pattern, latents=False)
    open_edges = pattern.pairs[pattern.marks[:, 1] == TAIL].tolist()
    # The draft's grounds are the marks put so far, in order, which is all that undoing needs.
    choices: list[tuple[int, int]] = []
    first, rules = 0, in_time(MEEK)
    while True:
        for k in range(first, len(open_edges)):
            a, b = open_edges[k]
            if draft.at[b][a] == CIRCLE:
                choices.append((k, len(draft.grounds)))
                direct(draft, a, b, rules)
        yield draft.to_graph(pattern.nodes, latents=pattern.latents)
        if not choices:
            return
        first, kept = choices.pop()
        while len(draft.grounds) > kept:
            (a, b), _ = draft.grounds.popitem()
            draft.at[b][a] = CIRCLE
        direct(draft, *reversed(open_edges[first]))


def why_outside(dag: Graph, pattern: Graph) -> str:
    """Why a DAG is not in a pattern; empty if it is."""
    if dag.apparent_kind != "dag" or dag.kind == "poipg":
        return "it is not a DAG"
    if strays := sorted(set(dag.nodes) ^ set(pattern.nodes)):
        return f"only one of the two has the variable {strays[0]}"
    theirs = {(a, b) for a, _, b in dag.edges}
    for a, connector, b in pattern.edges:
        if (a, b) not in theirs and (connector == "-->" or (b, a) not in theirs):
            return f"it lacks the edge {Edge(a, connector, b)}"
    ours = {(a, b): connector for a, connector, b in pattern.edges}
    for edge in dag.edges:
        if (edge.a, edge.b) not in ours and (edge.b, edge.a) not in ours:
            return f"it has the further edge {edge}"
    for x, _, y in dag.edges:
        for z in () if ours.get((x, y)) == "-->" else dag.parents(y):
            if z != x and (x, z) not in theirs and (z, x) not in theirs:
                return f"it has the further collider {x} --> {y} <-- {z}"
    return ""
