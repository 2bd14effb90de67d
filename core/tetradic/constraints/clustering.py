"""What a search for clusters returns: groups of columns, and why each other column was left out."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import attrs

Clusters = Sequence[Sequence[int]]


class Reason(NamedTuple):
    """Why a column was dropped."""

    words: str
    """Any `{}` stands for `other`."""
    other: int | None = None
    """A column."""
    latent: bool = False
    """Whether it is the latent of `other` that is meant."""
    p: float | None = None


TOO_FEW = Reason("too few indicators of its latent are left")
UNRELATED = Reason("it measures none of the latents")


@attrs.frozen
class Clustering:
    clusters: Clusters
    """Disjoint lists of column numbers, one a latent."""
    reasons: Mapping[int, Reason] = attrs.Factory(dict)


def members(clusters: Clusters) -> set[int]:
    return {column for cluster in clusters for column in cluster}


def without(clusters: Clusters, columns: Sequence[int] | set[int], least: int) -> list[list[int]]:
    """The clusters that have at least so many members apart from these columns."""
    left = [[x for x in cluster if x not in columns] for cluster in clusters]
    return [cluster for cluster in left if len(cluster) >= least]
