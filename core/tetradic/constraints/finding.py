"""What a search for a graph gives back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import attrs

from tetradic.graph.mixed import Edge, Graph

if TYPE_CHECKING:
    from tetradic.constraints.adjacency import Skeleton
    from tetradic.constraints.tester import Tester
    from tetradic.interfaces import LocalScore


@attrs.frozen(eq=False)
class Finding:
    """A graph and the evidence for it."""

    graph: Graph
    contested: tuple[Edge, ...] = ()
    """The edges whose evidence conflicts."""
    skeleton: Skeleton | None = None
    """Holds the set that separated each pair."""
    reasons: Mapping[tuple[int, int], str] = attrs.Factory(dict)
    """For a POIPG, and columns (a, b): why the edge between them has its mark at b."""
    test: Tester | None = None
    """What to weigh each edge with, if the search has a test of its own that suits the data."""
    dag: Graph | None = None
    score: LocalScore | None = None
    """The DAG behind a pattern and its score, where equivalent DAGs would not score alike."""
