"""Refuses a format that would lose a part of a model."""

from collections import Counter

from tetradic.errors import InputError, listed
from tetradic.graph.validation import check_held
from tetradic.inputs import Inputs
from tetradic.interfaces import Exporter

PICTURES = frozenset([".dot", ".gv", ".svg", ".png", ".pdf"])


def check_whole(content: Inputs, offer: Inputs, exporter: Exporter) -> None:
    """`offer` is the part of the content that the exporter takes. A table alone loses no model."""
    if not offer.has_graph:
        return
    check_held(offer.main_graph(), exporter.name, exporter.handles)
    if PICTURES.intersection(exporter.endings):
        return
    if lost := getattr(content.result, "beyond_product", None):
        raise InputError(
            f"the format '{exporter.name}' cannot hold this fit's {listed(lost)}. Keep them with "
            "--json, or save a picture or --factor-scores."
        )
    if content.priors and "priors" not in exporter.handles:
        raise InputError(f"the format '{exporter.name}' cannot hold priors. Save as .dat.")
    if offer.model is None and (lost := beyond_graph(content)):
        raise InputError(
            f"the format '{exporter.name}' cannot hold this model's {listed(lost)}. "
            "Save as .lav or .dat."
        )


def beyond_graph(content: Inputs) -> list[str]:
    """What a model without estimates says that its graph does not."""
    if content.kind != "specification":
        return []
    model = content.model
    uses = Counter(p.label for p in model.parameters if p.label)
    # A graph leaves out a path that is 0, and sets one value for each latent, as its scale.
    scales = Counter(
        p.edge.a if p.edge.a in model.latents and p.value == 1 and p.edge.b != p.edge.a else ""
        for p in model.parameters
        if p.value is not None and (p.value != 0 or p.is_variance)
    )
    features = {
        "fixed values": "" in scales or max(scales.values(), default=0) > 1,
        "equalities": max(uses.values(), default=0) > 1,
        "products": model.products,
    }
    return [name for name, present in features.items() if present] + [*model.beyond_covariances()]
