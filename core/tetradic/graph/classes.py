"""The classes of graph that a search can return. Nothing here loads numpy."""

from typing import Literal, NamedTuple

Kind = Literal["dag", "mixed", "cyclic", "pattern", "ancestral", "poipg", "cyclic-pag"]
"""A class, or `mixed` for an acyclic graph of `-->` and `<->` that states none."""

Coding = Literal[
    "tetradic", "pcalg", "pcalg-cpdag", "pcalg-pag", "causal-learn", "lingam", "gcastle"
]
"""The programs whose adjacency matrices can be read."""


class GraphClass(NamedTuple):
    title: str
    connectors: tuple[str, ...]
    """The kinds of edge that it may have."""
    latents: bool
    """Whether it allows for latent common causes that it does not name."""
    equivalence: bool
    """Whether it stands for a whole Markov equivalence class."""


CLASSES: dict[str, GraphClass] = {
    "dag": GraphClass("DAG", ("-->",), latents=False, equivalence=False),
    "cyclic": GraphClass("cyclic graph", ("-->",), latents=False, equivalence=False),
    "pattern": GraphClass("pattern", ("-->", "---", "<->"), latents=False, equivalence=True),
    "ancestral": GraphClass(
        "ancestral graph", ("-->", "<->", "---"), latents=True, equivalence=False
    ),
    "poipg": GraphClass(
        "POIPG", ("-->", "<->", "o->", "o-o", "---", "o--"), latents=True, equivalence=True
    ),
    "cyclic-pag": GraphClass(
        "cyclic PAG", ("-->", "o->", "o-o", "---", "o--"), latents=False, equivalence=True
    ),
}
"""A pattern is a CPDAG, in which `<->` marks a conflict. A POIPG is a PAG.

In a POIPG or an ancestral graph, `---` and `o--` stand for selection. In a cyclic PAG, `---` is
feedback.
"""


def allows_latents(kind: str | None) -> bool:
    return kind in CLASSES and CLASSES[kind].latents
