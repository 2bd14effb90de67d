"""From a graph to its class of equivalent graphs, and from a class to one of its members."""

from collections.abc import Iterator

import numpy as np

from tetradic.errors import InputError
from tetradic.graph.equivalence.cpdag import pattern_of
from tetradic.graph.equivalence.dag_extension import causal_order
from tetradic.graph.equivalence.latent_projection import mag_of
from tetradic.graph.equivalence.mag import AncestralDraft
from tetradic.graph.equivalence.pag import (
    apart_from_selection,
    arrowhead_rules,
    beside_a_tail,
    colliders_of,
    complete_rules,
    selection_rules,
)
from tetradic.graph.marks import ARROW, CIRCLE, TAIL
from tetradic.graph.mixed import Graph
from tetradic.graph.orientation import MEEK, Draft, apply_rules, in_time
from tetradic.graph.traversal import bits_of, nodes_in
from tetradic.graph.validation import refuse_cyclic_pag
from tetradic.running import current


def equivalence_class(graph: Graph) -> Graph:
    """The pattern of a DAG; or with latents or `<->`, the POIPG over the measured variables.

    A pattern or a POIPG is returned as it is. A directed cycle is an InputError.
    """
    if graph.kind in ("pattern", "poipg"):
        return graph
    if graph.kind == "dag" and not (graph.latents or graph.selected):
        return pattern_of(len(graph.nodes), graph.pairs, rules=in_time(MEEK)).to_graph(graph.nodes)
    return poipg_of(graph)


def poipg_of(graph: Graph) -> Graph:
    """The POIPG of an acyclic graph, even one with no latents."""
    refuse_cyclic_pag(graph)
    mag = mag_of(graph)
    return poipg_draft(mag).to_graph(mag.nodes)


def poipg_draft(mag: Graph) -> Draft:
    """The marks that all MAGs equivalent to this one share, with the grounds for each."""
    marks = Draft.of(mag, latents=True)
    draft = colliders_of(marks, mag.pairs, _colliders(marks))
    rules = selection_rules if mag.selection else complete_rules
    apply_rules(draft, in_time(rules(lambda _, y, z: marks.at[y][z] == ARROW)))
    return draft


def _colliders(draft: Draft) -> Iterator[list[int]]:
    """An unshielded collider x, y, z for each arrowhead at y, from x, that is part of one."""
    near = [bits_of([v, *ends]) for v, ends in enumerate(draft.at)]
    for y, ends in enumerate(draft.at):
        heads = bits_of(v for v, mark in ends.items() if mark == ARROW)
        for x in nodes_in(heads):
            if others := heads & ~near[x]:
                yield [x, y, next(nodes_in(others))]


def member(graph: Graph) -> Graph:
    """A DAG of a pattern, or a MAG of a POIPG. Any other graph is returned as it is."""
    refuse_cyclic_pag(graph)
    if graph.kind not in ("pattern", "poipg"):
        return graph
    graph.causal_order()
    plain = graph.kind == "pattern" and not (graph.marks[:, 0] == ARROW).any()
    if plain:
        places = np.argsort(causal_order(Draft.of(graph, latents=False)))[graph.pairs]
        arrows = np.where(places[:, :1] < places[:, 1:], graph.pairs, graph.pairs[:, ::-1])
        chosen = Graph.from_arrays(graph.nodes, arrows, latents=graph.latents)
    elif graph.selection:
        chosen = _member_under_selection(graph)
    else:
        draft = AncestralDraft.of(graph, latents=True)
        apply_rules(draft, in_time(arrowhead_rules(lambda *_: False)), draft.permits)
        draft.complete()
        chosen = Graph.from_arrays(graph.nodes, *draft.arrays(), graph.latents)
    if collider := _new_collider(graph, chosen):
        a, b, c = collider
        clash = (
            "the open edges cannot all be directed without a cycle or a new collider, "
            f"such as {a} --> {b} <-- {c}"
        )
        if plain:
            where = graph.origin.lines.get((a, b)) or graph.origin.lines.get((b, a), "")
            raise InputError(f"{clash}. Direct or remove one of those edges.", where)
        # Knowledge that excludes an edge can leave a POIPG so, and it must stay usable.
        current().warn(f"In this POIPG, {clash}. That collider is assumed.")
    return chosen.with_search(graph.found, graph.finished)


def _member_under_selection(poipg: Graph) -> Graph:
    """Make `o->` and `--o` into `-->`, and the rest into a DAG (Zhang 2008, theorem 2)."""
    draft = Draft.of(poipg, latents=True)
    rules = (apart_from_selection, beside_a_tail, *arrowhead_rules(lambda *_: False))
    apply_rules(draft, in_time(rules))
    pairs, marks = draft.arrays()
    circles = marks == CIRCLE
    marks[circles] = np.where(marks[:, ::-1] == TAIL, ARROW, TAIL)[circles]
    free = circles.all(axis=1)
    rest = Draft(len(poipg.nodes), pairs[free], np.full((free.sum(), 2), CIRCLE), latents=False)
    places = np.argsort(causal_order(rest))[pairs[free]]
    marks[free] = np.where(places < places[:, ::-1], TAIL, ARROW)
    return Graph.from_arrays(
        poipg.nodes, pairs, marks, poipg.latents, kind="ancestral", selection=True
    )


def noted_member(graph: Graph) -> Graph:
    """A member, with a note on each edge whose direction had to be chosen."""
    chosen, settled = member(graph), set(graph.edges)
    chosen = chosen.with_notes("contested", graph.noted("contested"))
    arbitrary = (edge for edge in chosen.edges if edge not in settled)
    return chosen.with_notes("arbitrary", (*graph.noted("arbitrary"), *arbitrary))


def _new_collider(graph: Graph, chosen: Graph) -> list[str]:
    before, after = (Draft.of(g, latents=True) for g in (graph, chosen))
    for x, y, z in _colliders(after):
        if before.at[y][x] != ARROW:
            return [graph.nodes[v] for v in (min(x, z), y, max(x, z))]
    return []
