"""A graph in JSON, as the `json` exporter or any command's `--json` writes it, or Tetrad."""

import json
from pathlib import Path

from tetradic.errors import InputError
from tetradic.graph.classes import CLASSES
from tetradic.graph.mixed import NOTES, Graph, Origin
from tetradic.graph.origin import Found
from tetradic.inputs import FORMAT_VERSION, Inputs
from tetradic.io.text import read_text
from tetradic_plugins.graph_formats.tetrad_json import graph_in


def read(path: Path) -> Inputs:
    text = read_text(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}.", str(path)) from None
    match document:
        case {"graph": {"nodes": [*_], "edgesSet": [*_]} as theirs} | (
            {"nodes": [*_], "edgesSet": [*_]} as theirs
        ):
            return Inputs(graph=graph_in(theirs, str(path)))
        case {"format_version": v} | {"settings": {"format_version": v}} if v != FORMAT_VERSION:
            known = f"this tetradic reads the number {FORMAT_VERSION}"
            raise InputError(f"its format version is {v!r}, and {known}. Upgrade it.", str(path))
        case {"graph": {"nodes": [*nodes], "edges": [*edges]} as graph}:
            latents, values = graph.get("latents", []), document.get("coefficients", [])
            names = [nodes, latents, selected := graph.get("selected", [])]
            if _shaped(names, None) and _shaped(edges, 3) and isinstance(values, list):
                origin = Origin({(a, b): str(path) for a, _, b in edges})
                coefficients = dict(_coefficient(row, path) for row in values)
                if not (
                    isinstance(reasons := graph.get("directed_by", []), list)
                    and _shaped(reasons, 3)
                ):
                    raise InputError('"directed_by" must list [a, b, reason].', str(path))
                found = Graph(
                    nodes, edges, latents, coefficients, origin,
                    kind=graph["kind"] if graph.get("kind") in tuple(CLASSES) else None,
                    directed_by={(a, b): reason for a, b, reason in reasons},
                    selected=selected, selection=graph.get("selection") is True,
                    found=_found(document),
                    finished=not graph.get("unfinished") and document.get("finished") is not False,
                )  # fmt: skip
                for note in NOTES:
                    if isinstance(noted := document.get(note), list) and _shaped(noted, 3):
                        found = found.with_notes(note, noted)
                return Inputs(graph=found)
    raise InputError('it holds no "graph" with lists of "nodes" and "edges".', str(path))


def _found(document: object) -> Found | None:
    match document:
        case {"found": {"search": str(search), "data": str(data)} | [str(search), str(data)]}:
            return Found(search, data)
    return None


def _shaped(rows: list[object], length: int | None) -> bool:
    return all(
        isinstance(row, list) and length in (None, len(row)) and all(type(s) is str for s in row)
        for row in rows
    )


def _coefficient(row: object, path: Path) -> tuple[tuple[str, str], float]:
    match row:
        case [str(cause), str(effect), int(value) | float(value)] if abs(value) < 1e308:
            return (cause, effect), float(value)
    raise InputError(f"the coefficient {row} is not [cause, effect, number].", str(path))
