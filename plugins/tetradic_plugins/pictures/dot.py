"""A picture in Graphviz's DOT language."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

from tetradic.graph.mixed import ARROW, CIRCLE, CONNECTORS, TAIL, Edge
from tetradic.results.text import printable
from tetradic_plugins.pictures.picture import Picture
from tetradic_plugins.pictures.ranks import tier_rows
from tetradic_plugins.pictures.shapes import COLOURS, DOUBTS, FONTS, thickness

_ENDS = {TAIL: "none", ARROW: "normal", CIRCLE: "odot"}
_SAMPLES = {
    "": "",
    "contested": "Dashed: ",
    "arbitrary": "Dashed, grey: ",
    "latent": "Oval: ",
    "shape": "Blue: ",
} | {c: f"A {c} B: " for c in CONNECTORS}

Settings = Mapping[str, object]


def dot_lines(picture: Picture) -> Iterator[str]:
    """A file for Graphviz's own programs."""
    graph, latents = picture.graph, set(picture.graph.latents)

    def node(name: str) -> Settings:
        label = r"\n".join(map(_literal, picture.lines(name)))
        hidden = {"shape": "ellipse", "latent": "true"} if name in latents else {}
        selected = {"peripheries": 2, "selected": "true"} if name in graph.selected else {}
        return {"label": f'"{label}"', **hidden, **selected}

    def edge(edge: Edge) -> Settings:
        settings: dict[str, object] = {}
        if edge in picture.labels:
            settings["label"] = f'" {_literal(picture.labels[edge])}"'
        if edge in picture.strengths:
            settings["penwidth"] = f"{thickness(picture.strengths[edge]):.2f}"
        if picture.notes.get(edge) == "shape":
            settings |= {"color": f'"{COLOURS["shape"]}"', "directed_by": "shape"}
        elif edge in picture.notes:
            settings |= {"style": "dashed", "color": f'"{DOUBTS[picture.notes[edge]]}"'}
            settings["note"] = picture.notes[edge]
        if edge.connector == "-->" and (edge.a, edge.b) in graph.coefficients:
            settings["coefficient"] = f'"{float(graph.coefficients[edge.a, edge.b])!r}"'
        return settings

    legend = "".join(
        _literal(_SAMPLES[sample] + meaning) + r"\l" for sample, meaning in picture.keys
    )
    font = f"fontname={FONTS[0]}"
    head = [f'graph [{font}, label="{legend}"]', f"node [{font}, shape=box]", f"edge [{font}]"]
    head += [f'kind="{graph.unmarked_kind}"'] * bool(graph.unmarked_kind)
    head += ["selection=true"] * graph.unmarked_selection
    # DOT has no way to end a name in one backslash, so all are doubled.
    ids = {
        n: '"' + n.replace("\\", "\\\\").replace('"', '\\"').replace("\0", r"\0") + '"'
        for n in graph.nodes
    }
    return statements(picture, head, ids, node, edge)


def _literal(text: str) -> str:
    """Escape what Graphviz would expand in a label."""
    return printable(text).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")


def statements(
    picture: Picture,
    head: list[str],
    ids: Mapping[str, str],
    node: Callable[[str], Settings],
    edge: Callable[[Edge], Settings],
) -> Iterator[str]:
    """The nodes, the ranks that tiers impose and the edges, each with the caller's settings."""
    yield "digraph {"
    yield f"  rankdir={'TB' if picture.view.direction == 'down' else 'LR'}"
    yield from (f"  {line}" for line in head)
    yield from (f"  {ids[name]} {_listed(node(name))}" for name in picture.graph.nodes)
    rows = tier_rows(picture.graph, picture.tiers)
    rank = {name: r for r, row in enumerate(rows) for name in row}
    stem = "rank"
    while any(name.startswith(stem) for name in rank):
        stem += "_"
    for r, row in enumerate(rows):
        anchor = f'{stem}{r} [style=invis, label="", width=0, height=0]'
        yield f"  {{ rank=same; {anchor}; {'; '.join(ids[name] for name in row)} }}"
    yield from (f"  {stem}{r} -> {stem}{s} [style=invis]" for r, s in pairwise(range(len(rows))))
    for a, connector, b in picture.graph.edges:
        own = edge(Edge(a, connector, b))
        tail, tip = (_ENDS[mark] for mark in CONNECTORS[connector])
        if rank and rank[a] > rank[b]:  # an edge that ran upwards would fight the ranks
            own = {**own, "constraint": "false"}
        marks = {"dir": "both", "arrowtail": tail, "arrowhead": tip}
        plain = (tail, tip) == ("none", "normal")
        yield f"  {ids[a]} -> {ids[b]} {_listed(own if plain else {**marks, **own})}".rstrip()
    yield "}"


def _listed(settings: Settings) -> str:
    return f"[{', '.join(f'{key}={value}' for key, value in settings.items())}]" if settings else ""
