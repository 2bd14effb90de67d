"""How far a measurement model is from the true one, in latents and in indicators."""

from collections import Counter

import attrs

from tetradic.graph.measurement import indicators_of, linked_indicators
from tetradic.graph.mixed import Graph


@attrs.frozen
class ClusterErrors:
    """Shares from 0 to 1. A share of nothing is 0."""

    latent_omission: float
    """True latents that no found latent stands for."""
    latent_commission: float
    """Found latents that stand for no true latent."""
    indicator_omission: float
    """True pure indicators that are missing from their latent."""
    indicator_commission: float
    """Found loadings that are wrong, or that hide an impurity."""
    matches: dict[str, str]
    """The true latent that each found latent stands for."""

    def to_dict(self) -> dict[str, object]:
        return attrs.asdict(self)


def cluster_errors(found: Graph, true: Graph) -> ClusterErrors | None:
    """Compare two measurement models. None unless the true graph has latents with indicators.

    A found latent stands for the true one that causes most of its indicators, if that is more
    than half. Of several that stand for the same, only the one with the largest overlap counts.
    """
    ours, theirs = indicators_of(found), indicators_of(true)
    if not theirs:
        return None
    overlaps = sorted(
        (-len(set(own) & set(other)), len(own), name, target)
        for name, own in ours.items()
        for target, other in theirs.items()
    )
    matches: dict[str, str] = {}
    for overlap, size, name, target in overlaps:
        if -2 * overlap > size and name not in matches and target not in matches.values():
            matches[name] = target

    true_loadings = {(latent, x) for latent, own in theirs.items() for x in own}
    loadings = {(matches.get(latent, (latent,)), x) for latent, own in ours.items() for x in own}
    parents, links = Counter(x for _, x in true_loadings), linked_indicators(true)
    linked = set().union(*links)
    pure = {(latent, x) for latent, x in true_loadings if parents[x] == 1 and x not in linked}
    kept = {x for _, x in loadings}
    wrong = loadings - true_loadings
    misfits = {x for _, x in true_loadings - loadings}
    # Leaving out either end would have removed a link, so only one end is counted.
    misfits |= {max(pair) for pair in links - linked_indicators(found) if pair <= kept}
    wrong |= {loading for loading in loadings if loading[1] in misfits}
    return ClusterErrors(
        1 - len(matches) / len(theirs),
        1 - len(matches) / len(ours) if ours else 0.0,
        len(pure - loadings) / max(len(pure), 1),
        len(wrong) / max(len(loadings), 1),
        dict(sorted(matches.items())),
    )
