"""How results, graphs and models show themselves in Jupyter."""

from base64 import b64encode
from html import escape
from io import BytesIO
from typing import Any

import attrs

from tetradic.inputs import Inputs
from tetradic.interfaces import Exporter
from tetradic.registry import built_in
from tetradic.running import started

_MOST_LINES = 200


def bundle(shown: Any) -> dict[str, str]:
    """What `_repr_mimebundle_` returns: the picture, the text, and a page with both."""
    text = _shortened(repr(shown))
    warnings = [f"Warning: {warning}" for warning in getattr(shown, "warnings", ())]
    with started():  # a picture's own warnings are in its caption
        media = _finished(getattr(shown, "document", None) or b"") or _drawn(shown)
    if "text/html" not in media:
        picture = media.get("image/svg+xml", "")
        if "image/png" in media:
            picture = f'<img src="data:image/png;base64,{media["image/png"]}" alt="Plot">'
        words = "" if getattr(shown, "is_product", False) and picture else text
        words = escape("\n".join([*warnings, words]))
        media["text/html"] = f"<div>{picture}<pre>{words}</pre></div>"
    return {"text/plain": text, **media}


def _shortened(text: str) -> str:
    lines = text.split("\n")
    more = [f"... and {len(lines) - _MOST_LINES:,} more lines. Print the result to see them."]
    return "\n".join(lines[:_MOST_LINES] + (more if len(lines) > _MOST_LINES else []))


def _finished(document: bytes) -> dict[str, str]:
    """A file that a notebook can show as it is."""
    if document.startswith(b"\x89PNG"):
        return {"image/png": b64encode(document).decode()}
    if document.startswith((b"<svg", b"<?xml")) and b"<svg" in document:
        return {"image/svg+xml": document[document.index(b"<svg") :].decode()}
    if document.startswith(b"<!doctype html"):
        frame = 'sandbox="allow-scripts" style="width:100%;height:40em;border:0"'
        return {"text/html": f'<iframe {frame} srcdoc="{escape(document.decode())}"></iframe>'}
    return {}


def _drawn(shown: Any) -> dict[str, str]:
    """The plot of a result that has one, or else the picture of any graph."""
    content = getattr(shown, "product", Inputs(graph=shown)) or Inputs()
    content, file = attrs.evolve(content, result=shown), BytesIO()
    if hasattr(shown, "plot"):
        _exporter("png")(dpi=100).write(content, file)
    elif content.has_graph:
        _exporter("svg")().write(content, file)
    return _finished(file.getvalue())


def _exporter(name: str) -> Any:
    return built_in().get(Exporter, name)
