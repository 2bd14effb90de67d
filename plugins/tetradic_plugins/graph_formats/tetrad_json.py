"""A graph in the JSON of Tetrad and causal-cmd. Older versions write an enum as its number."""

from typing import Any

from tetradic.errors import InputError
from tetradic.graph.mixed import ARROW, CIRCLE, SPELLINGS, TAIL, Graph, Origin

_MARKS = {"TAIL": TAIL, "ARROW": ARROW, "CIRCLE": CIRCLE}
_TYPES = ("MEASURED", "LATENT", "SELECTION")


def graph_in(document: dict[str, Any], source: str) -> Graph:
    types, edges, pag = {}, [], document.get("pag") is True
    for node in document["nodes"]:
        match node:
            case {"name": str(name), "selectionBias": True}:
                types[name] = "SELECTION"
            case {"name": str(name)}:
                types[name] = _enum(node.get("nodeType", "MEASURED"), _TYPES[:2])
                if types[name] not in _TYPES:
                    raise InputError(f"'{name}' is neither measured, latent nor selected.", source)
            case _:
                raise InputError('each of the "nodes" needs a "name".', source)
    for edge in document["edgesSet"]:
        match edge:
            case {"node1": {"name": str(a)}, "node2": {"name": str(b)}} if {a, b} <= {*types}:
                ends = [_enum(edge.get(f"endpoint{n}"), tuple(_MARKS)) for n in (1, 2)]
            case _:
                raise InputError('each edge needs two of the nodes as "node1" and "node2".', source)
        if ends == ["NULL", "NULL"]:  # a bootstrap's way to say that there is no edge
            continue
        if (marks := (_MARKS.get(ends[0], 0), _MARKS.get(ends[1], 0))) not in SPELLINGS:
            raise InputError(f"the endpoints at '{a}' and '{b}' are no kind of edge.", source)
        edges.append((a, SPELLINGS[marks], b))
        pag |= bool(edge.get("properties"))  # such as "possibly latent", which only a PAG has
    return Graph(
        types, edges, [name for name in types if types[name] == "LATENT"],
        origin=Origin({(a, b): source for a, _, b in edges}), kind="poipg" if pag else None,
        selected=[name for name in types if types[name] == "SELECTION"],
    )  # fmt: skip


def _enum(value: object, names: tuple[str, ...]) -> str:
    match value:
        case str(name) | {"name": str(name)}:
            return name.upper()
        case {"ordinal": int(number)} if 0 <= number < len(names):
            return names[number]
    return ""
