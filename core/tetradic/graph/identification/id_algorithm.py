"""The ID algorithm (Shpitser and Pearl), which is complete for the do-calculus."""

from collections.abc import Collection

from tetradic.errors import listed
from tetradic.graph.identification.diagram import Diagram
from tetradic.graph.identification.formula import Formula, Probability, marginal, product, quotient


class NotIdentifiedError(Exception):
    """The graph does not determine the effect. The message says why."""


def identify(diagram: Diagram, causes: Collection[str], outcomes: Collection[str]) -> Formula:
    """P(outcomes | do(causes)) in observed probabilities, or else NotIdentifiedError."""
    diagram = diagram.projected(diagram.ancestors(outcomes) - diagram.latents)
    order = diagram.order()
    relevant = diagram.ancestors(outcomes, diagram.nodes.difference(causes))
    factors: list[Formula] = []
    done: set[str] = set()
    for v in order:
        if v in relevant and v not in done:
            district = diagram.district(v, relevant)
            factors += _district_factors(diagram, order, district)
            done |= district
    factors = marginal(relevant.difference(outcomes), factors)
    # Any value of these gives the same answer; their average uses all the data.
    if idle := product(factors).free.difference(causes, outcomes):
        factors = marginal(idle, [Probability(idle), *factors])
    return product(factors)


def _district_factors(diagram: Diagram, order: list[str], wanted: set[str]) -> list[Formula]:
    """The distribution of a district when all other variables are set."""
    member = min(wanted)
    around = diagram.district(member, diagram.nodes)
    factors: list[Formula] = []
    for place, v in enumerate(order):
        if v in around:
            # Of all that precedes it, a variable depends only on its district and their parents.
            near = diagram.district(v, set(order[:place]) if diagram.spouses[v] else ())
            given = near.union(*(diagram.parents[u] for u in near)) - {v}
            factors.append(Probability(frozenset([v]), frozenset(given)))
    while (kept := diagram.ancestors(wanted, around)) != wanted:
        if kept == around:
            raise NotIdentifiedError(
                f"Latent common causes link {listed(sorted(around))}, of which "
                f"{listed(sorted(around - wanted))} also cause {listed(sorted(wanted))} within "
                "that group (a hedge). Models that agree on all observed probabilities can "
                "differ in this effect."
            )
        factors = marginal(around - kept, factors)
        around, conditionals = diagram.district(member, kept), []
        for v in reversed(order):
            if v in kept:
                earlier = marginal([v], factors)
                if v in around:
                    conditionals.append(quotient(factors, earlier))
                factors = earlier
        factors = conditionals[::-1]
    return marginal(around - wanted, factors)
