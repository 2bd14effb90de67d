"""Directs the edges that a pattern leaves open, where curves or non-normal noise tell clearly."""

from __future__ import annotations

from functools import cached_property

from tetradic.constraints.finding import Finding
from tetradic.graph.equivalence.cpdag import pattern_of
from tetradic.graph.mixed import ARROW, CIRCLE, Graph
from tetradic.graph.orientation import MEEK, apply_rules
from tetradic.graph.traversal import reach
from tetradic.running import current
from tetradic_plugins.boss.adaptive import Model
from tetradic_plugins.boss.shapes import Likelihood, Parents

_STRONG = 4.0  # the least log-likelihood ratio that directs an edge
_FITS = 1e-3  # residuals that depend on the causes at this p do not bear the model out
_MUCH_LESS = 1 / 3  # unless they do so this much less than in the other direction


def directed_pattern(model: Model) -> Finding:
    """The model's pattern. Each further direction is the model's own, so a DAG always fits them."""
    problem, dag, scorer = model.ranked.problem, model.dag, model.scorer
    names, rank = problem.names, model.ranked.columns.argsort().tolist()
    draft, judge = pattern_of(len(dag), model.arrows, problem.knowledge), _Judge(model.likelihood)
    undecided = [(a, b) for a, b in model.arrows.tolist() if draft.at[b][a] == CIRCLE]
    undecided.sort(key=lambda pair: (rank[pair[0]], rank[pair[1]]))
    for a, b in undecided if model.shaped else ():
        if draft.at[b][a] == CIRCLE and scorer.measured[[a, b]].all() and not current().expired():
            later = reach([a], lambda v: [u for u in draft.at[v] if v in dag[u]])
            if judge.is_clear(a, b, (dag[a] | dag[b]).difference(later)):
                draft.put(a, b, ARROW, ("shape",))
                apply_rules(draft, MEEK, near=(a, b))
    shaped = [(names[a], names[b]) for a, b in undecided if draft.at[b][a] == ARROW]
    graph = draft.to_graph(names).with_reasons("shape", shaped)
    chosen = Graph.from_arrays(names, model.arrows)
    return Finding(graph, test=scorer.tester(), dag=chosen, score=scorer)


class _Judge:
    """A direction must not hang on the choice of scale, so it is tried on the other one too."""

    def __init__(self, own: Likelihood) -> None:
        self._own = own

    @cached_property
    def _scales(self) -> list[Likelihood]:
        scorer = self._own.scorer
        other = scorer.skewed & (not scorer.transformed.any())
        masks = [scorer.transformed, other][: 1 + int(scorer.skewed.any())]
        return [
            self._own
            if scorer.curved and mask is masks[0]
            else Likelihood(scorer.refitted(mask, True))
            for mask in masks
        ]

    def is_clear(self, a: int, b: int, given: Parents) -> bool:
        """Whether a causes b, given their other causes."""
        rows = self._own.scorer.rows_with([a, b, *given])

        def total(own: Likelihood, x: int, y: int) -> float:
            families = (x, given), (y, given | {x})
            return sum(own(*f) + own.fit(*f).cost for f in families) * rows / own.scorer.cases

        if total(self._own, a, b) - total(self._own, b, a) < _STRONG:
            return False
        forward, backward = ([total(s, *pair) for s in self._scales] for pair in ((a, b), (b, a)))
        if max(forward) - max(backward) < _STRONG:
            return False
        ours, theirs = (self._scales[x.index(max(x))] for x in (forward, backward))
        misfit, p = ours.misfit(b, given | {a})
        return p > _FITS or misfit < _MUCH_LESS * theirs.misfit(a, given | {b})[0]
