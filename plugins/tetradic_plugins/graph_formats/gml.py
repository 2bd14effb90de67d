"""GML, as networkx and DoWhy read it. A latent has `observed "no"`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import networkx as nx

from tetradic.errors import InputError
from tetradic.graph.classes import CLASSES, allows_latents
from tetradic.graph.mixed import Graph, Origin
from tetradic.graph.networkx_graphs import from_networkx
from tetradic.inputs import Inputs
from tetradic.io.exporting import check_marks, check_names
from tetradic.io.text import read_text

# networkx checks little, so a malformed file can raise any of these.
_MALFORMED = (nx.NetworkXError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
_UNPRINTABLE = re.compile('[^ -~]|[&"]')


def lines(graph: Graph) -> Iterator[str]:
    remedy = "It takes only -->. Settle their directions, or save as .dagitty or .json."
    check_marks(graph, "GML", ["-->"], remedy)
    if allows_latents(graph.kind):
        title = CLASSES[graph.kind].title
        raise InputError(f"GML would pass this {title} off as a DAG. Save as .dagitty or .json.")
    check_names(graph, "GML", {"()", "[]"}.__contains__, "networkx reads it as an empty list")
    latents, index = set(graph.latents), graph.index
    yield "graph [\n  directed 1"
    for v, name in enumerate(graph.nodes):
        label = _UNPRINTABLE.sub(lambda match: f"&#{ord(match[0])};", name)
        observed = "no" if name in latents else "yes"
        yield f'  node [ id {v} label "{label}" observed "{observed}" ]'
    for a, _, b in graph.edges:
        value = graph.coefficients.get((a, b))
        coefficient = "" if value is None else f" coefficient {_real(value)}"
        yield f"  edge [ source {index[a]} target {index[b]}{coefficient} ]"
    yield "]"


def _real(value: float) -> str:
    """GML wants a point in every real number."""
    text = repr(float(value))
    return text if "." in text else text.replace("e", ".0e")


def read(path: Path) -> Inputs:
    text = read_text(path)
    try:
        network = nx.parse_gml(text, label=None)  # type: ignore[call-overload, unused-ignore]
    except _MALFORMED as error:
        raise InputError(f"it is not valid GML: {error}.", str(path)) from None
    nodes = network.nodes(data=True)
    names = {key: str(node.get("label", node.get("name", key))) for key, node in nodes}
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(f"{count} nodes are labelled '{name}'. Rename one.", str(path))
    try:
        graph = from_networkx(nx.relabel_nodes(network, names), weight="coefficient")
    except (InputError, OverflowError) as error:
        raise InputError(str(error), str(path)) from None
    return Inputs(graph=graph.evolve(origin=Origin({(a, b): str(path) for a, _, b in graph.edges})))
