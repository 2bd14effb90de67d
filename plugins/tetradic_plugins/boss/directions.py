"""Directs the edges that a pattern leaves open, where curves or non-normal noise tell clearly."""

from __future__ import annotations

from tetradic.constraints.finding import Finding
from tetradic.graph.equivalence.cpdag import pattern_of
from tetradic.graph.mixed import ARROW, CIRCLE, Graph
from tetradic.graph.orientation import MEEK, apply_rules
from tetradic.graph.traversal import reach
from tetradic.running import current
from tetradic_plugins.boss.adaptive import Adaptation
from tetradic_plugins.boss.shapes import Likelihood, Parents

_STRONG = 4.0  # the least log-likelihood ratio that directs an edge
_FITS = 1e-3  # residuals that depend on the causes at this p do not bear the model out
_MUCH_LESS = 1 / 3  # unless they do so this much less than in the other direction


def directed_pattern(found: Adaptation) -> Finding:
    """The model's pattern. Each further direction is the model's own, so a DAG always fits them."""
    model, problem = found.model, found.model.ranked.problem
    dag, names = model.dag, problem.names
    draft = pattern_of(len(dag), model.arrows, problem.knowledge)
    rank = model.ranked.columns.argsort().tolist()
    undecided = [(a, b) for a, b in model.arrows.tolist() if draft.at[b][a] == CIRCLE]
    undecided.sort(key=lambda pair: (rank[pair[0]], rank[pair[1]]))
    likelihoods = list(
        (found.rivals | {model.scorer.transformed.tobytes(): model.likelihood}).values()
    )
    for a, b in undecided if model.shaped else ():
        if (
            draft.at[b][a] == CIRCLE
            and model.scorer.measured[[a, b]].all()
            and not current().expired()
        ):
            later = reach([a], lambda v: [u for u in draft.at[v] if v in dag[u]])
            if _is_clear(likelihoods, a, b, (dag[a] | dag[b]).difference(later)):
                draft.put(a, b, ARROW, ("shape",))
                apply_rules(draft, MEEK, near=(a, b))
    shaped = [(names[a], names[b]) for a, b in undecided if draft.at[b][a] == ARROW]
    graph = draft.to_graph(names).with_reasons("shape", shaped)
    chosen = Graph.from_arrays(names, model.arrows)
    return Finding(graph, test=model.scorer.tester(), dag=chosen, score=model.scorer)


def _is_clear(likelihoods: list[Likelihood], a: int, b: int, given: Parents) -> bool:
    """Whether a causes b, given their other causes. Each direction has the scale that suits it."""

    def best(x: int, y: int) -> tuple[float, Likelihood]:
        def total(own: Likelihood) -> float:
            families = (x, given), (y, given | {x})
            return sum(own(*f) + own.fit(*f).cost for f in families) / own.scorer.cases

        return max(((total(own), own) for own in likelihoods), key=lambda pair: pair[0])

    (forward, ours), (backward, theirs) = best(a, b), best(b, a)
    margin = (forward - backward) * ours.scorer.rows_with([a, b, *given])
    if margin < _STRONG:
        return False
    misfit, p = ours.misfit(b, given | {a})
    return p > _FITS or misfit < _MUCH_LESS * theirs.misfit(a, given | {b})[0]
