"""Graphviz places empty boxes and routes the edges. It sees no names and needs no fonts."""

from typing import Any, NamedTuple

from tetradic.graph.mixed import Edge
from tetradic.running.graphviz import GRAPHVIZ
from tetradic_plugins.pictures.dot import Settings, statements
from tetradic_plugins.pictures.picture import Picture
from tetradic_plugins.pictures.ranks import tier_rows
from tetradic_plugins.pictures.shapes import text_width

NAME_SIZE, LABEL_SIZE = 13, 10
_QUICK_FROM = 150  # edges, above which Graphviz searches less, and leaves no room for labels


class Estimand(NamedTuple):
    """An edge's path from `a` to `b`."""

    points: list[complex]
    tips: tuple[complex, complex]
    """Where each mark touches its variable."""
    label: complex = 0
    """The middle of its label, if it has one."""


class Layout(NamedTuple):
    boxes: dict[str, tuple[complex, complex]]
    """Each variable's centre and size."""
    routes: dict[Edge, Estimand]


def lay_out(picture: Picture) -> Layout:
    import pygraphviz

    graph, latents = picture.graph, set(picture.graph.latents)
    ids = {name: f"n{number}" for number, name in enumerate(graph.nodes)}
    numbers = {edge: number for number, edge in enumerate(graph.edges)}
    rank = {n: r for r, row in enumerate(tier_rows(graph, picture.tiers)) for n in row}
    quick = len(numbers) > _QUICK_FROM
    sizes = {name: _size(picture.lines(name), name in latents) for name in graph.nodes}

    def node(name: str) -> Settings:
        shape, inches = "ellipse" if name in latents else "box", sizes[name] / 72
        return {"shape": shape, "width": f"{inches.real:.3f}", "height": f"{inches.imag:.3f}"}

    def edge(edge: Edge) -> Settings:
        # A label on an edge within a rank can crash Graphviz.
        if quick or edge not in picture.labels or rank.get(edge.a, -1) == rank.get(edge.b, -2):
            return {"id": numbers[edge]}
        width = round(text_width(picture.labels[edge], LABEL_SIZE)) + 6
        room = f'width="{width}" height="{LABEL_SIZE + 4}"'
        return {"id": numbers[edge], "label": f"<<table {room}><tr><td></td></tr></table>>"}

    head = [
        'node [label="", fixedsize=true]',
        f"nodesep={0.7 if rank and picture.labels else 0.4}",
        f"ranksep={0.4 if picture.labels else 0.55}",
    ]
    if quick:
        head += ["nslimit=1", "mclimit=0.2", "splines=polyline"]
    with GRAPHVIZ:
        placed = pygraphviz.AGraph(string="\n".join(statements(picture, head, ids, node, edge)))
        placed.layout("dot")
        boxes = {n: (_point(placed.get_node(ids[n]).attr["pos"]), sizes[n]) for n in graph.nodes}
        routes = {}
        for line in placed.edges():
            if line.attr.get("id"):
                drawn = graph.edges[int(line.attr["id"])]
                routes[drawn] = _route(line.attr)
        placed.close()
    return Layout(boxes, {edge: routes[edge] for edge in graph.edges})


def _size(lines: list[str], oval: bool) -> complex:
    width = max(text_width(line, NAME_SIZE) for line in lines) + 16
    height = 16 + 12 * len(lines)
    return complex(max(width, 40) * 1.2, height * 1.25) if oval else complex(max(width, 40), height)


def _point(text: str) -> complex:
    x, y = text.split(",")[-2:]
    return complex(float(x), -float(y))


def _route(settings: Any) -> Estimand:
    words = settings["pos"].split()
    points = [_point(word) for word in words if word[0] not in "se"]
    marks = {word[0]: _point(word) for word in words if word[0] in "se"}
    start, end = marks.get("s", points[0]), marks.get("e", points[-1])
    middle = (points[len(points) // 2] + points[(len(points) - 1) // 2]) / 2
    level = abs((end - start).real) > 2 * abs((end - start).imag)
    label = _point(settings["lp"]) if settings.get("lp") else middle + (-9j if level else 16)
    return Estimand(points, (start, end), label)
